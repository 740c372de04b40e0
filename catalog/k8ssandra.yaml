apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: k8ssandra}
spec:
  operator: K8ssandra
  read: k8ssandra/k8ssandra-operator 9e3d1b51
  sameClaimsAs: [cassandra]
  owners:
  - resource: {group: k8ssandra.io, versions: [v1alpha1], kind: K8ssandraCluster, plural: k8ssandraclusters}
    claims:
    - matchLabels:
        app.kubernetes.io/managed-by: cass-operator
      where: >-
        owner.?spec.?cassandra.?datacenters.orValue([]).exists(it,
        it.metadata.name == object.metadata.labels[?"cassandra.datastax.com/datacenter"].orValue("")
        && it.metadata.?namespace.orValue(owner.metadata.namespace) == object.metadata.namespace)
      example:
        labels: {cassandra.datastax.com/datacenter: NAME-dc}
        owner: {spec: {cassandra: {datacenters: [{metadata: {name: NAME-dc}}]}}}
    onDelete:
      byDefault: Deleted
      # It deletes the datacenters, and cass-operator their claims.
      deletesIf: "false"
      alsoDeletes:
      - apiVersion: cassandra.datastax.com/v1beta1
        kind: CassandraDatacenter
        allNamespaces: true
        where: >-
          owner.?spec.?cassandra.?datacenters.orValue([]).exists(it, it.metadata.name == object.metadata.name
          && it.metadata.?namespace.orValue(owner.metadata.namespace) == object.metadata.namespace)
      elsewhereIf: owner.?spec.?cassandra.?datacenters.orValue([]).exists(it, it.?k8sContext.orValue("") != "")
      keepBy: annotate each CassandraDatacenter with cassandra.datastax.com/delete-pvc=false
      finalizers: [k8ssandracluster.k8ssandra.io/finalizer]
    asleepIf: owner.?spec.?cassandra.?datacenters.orValue([]).exists(it, it.?stopped.orValue(false))
    onScaleDown:
      replicas: >-
        (owner.?spec.?cassandra.?datacenters.orValue([])
        .filter(dc, dc.metadata.name == object.metadata.labels[?"cassandra.datastax.com/datacenter"].orValue("")).map(dc,
        [dc.?racks.orValue(owner.spec.cassandra.?racks.orValue([]))].map(racks, size(racks) == 0 ? dc.?size.orValue(1) : dc.?size.orValue(1) / size(racks)
        + ([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].exists(place, place < dc.?size.orValue(1) % size(racks)
        && racks[place].name == object.metadata.labels[?"cassandra.datastax.com/rack"].orValue("")) ? 1 : 0))[0]) + [0])[0]
      deletesIf: "true"
