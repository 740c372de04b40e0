apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: milvus}
spec:
  operator: Milvus
  read: zilliztech/milvus-operator a6dcc63
  owners:
  # It has no ready policy: by default its dependencies' Helm releases stay, and go on using the claims.
  - resource: {group: milvus.io, versions: [v1beta1], kind: Milvus, plural: milvuses}
    claims:
    - matchExpressions:
      - key: app.kubernetes.io/instance
        operator: In
        values: &releases
        - ${owner.metadata.name}-etcd
        - ${owner.metadata.name}-minio
        - ${owner.metadata.name}-pulsar
        - ${owner.metadata.name}-kafka
      doubt: &doubt any Helm release of that name gives the same label
    - matchExpressions: [{key: release, operator: In, values: *releases}]
      doubt: *doubt
    - where: >-
        object.metadata.name == owner.metadata.name + "-data"
        && ["rocksmq", "natsmq", "woodpecker"].exists(queue, owner.?spec.?dependencies[?queue].?persistence.hasValue())
      example:
        name: NAME-data
        owner: {spec: {dependencies: {rocksmq: {persistence: {enabled: true}}}}}
    onDelete:
      deletesIf: >-
        object.metadata.name == owner.metadata.name + "-data"
        ? ["rocksmq", "natsmq", "woodpecker"].exists(queue,
        owner.?spec.?dependencies[?queue].?persistence.?pvcDeletion.orValue(false))
        : [["etcd", "-etcd"], ["storage", "-minio"], ["pulsar", "-pulsar"], ["kafka", "-kafka"]].exists(it,
        ["app.kubernetes.io/instance", "release"].exists(key, object.metadata.labels[?key].orValue("") == owner.metadata.name + it[1])
        && owner.?spec.?dependencies[?it[0]].?inCluster.?deletionPolicy.orValue("") == "Delete"
        && owner.?spec.?dependencies[?it[0]].?inCluster.?pvcDeletion.orValue(false))
      keepBy: set pvcDeletion to false for its dependency, under spec.dependencies
      finalizers: [milvus.milvus.io/finalizer]
    asleepIf: >-
      [owner.?spec.?components.orValue({})].exists(all,
      all.exists(name, type(all[name]) == map && all[name].?replicas.orValue(1) == 0)
      && all.all(name, type(all[name]) != map || all[name].?replicas.orValue(0) == 0))
