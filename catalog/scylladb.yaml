apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: scylladb}
spec:
  operator: ScyllaDB
  read: scylladb/scylla-operator, files at 110646f6, 015f41fe and 024a8516
  owners:
  - resource: {group: scylla.scylladb.com, versions: [v1], kind: ScyllaCluster, plural: scyllaclusters}
    claims: &claims
    - matchLabels:
        scylla/cluster: ${owner.metadata.name}
        app.kubernetes.io/name: scylla
        app.kubernetes.io/managed-by: scylla-operator
    onDelete: &on-delete
      deletesIf: "true"
      doubt: it is unconfirmed that the operator leaves the claims
    onScaleDown:
      replicas: >-
        (owner.?spec.?datacenter.?racks.orValue([]).filter(it, it.name == object.metadata.labels[?"scylla/rack"].orValue(""))
        .map(it, it.?members.orValue(0)) + [0])[0]
      deletesIf: "true"
    scaleDown: {}
    policy: {}
  - resource: {group: scylla.scylladb.com, versions: [v1alpha1], kind: ScyllaDBDatacenter, plural: scylladbdatacenters}
    claims: *claims
    onDelete: *on-delete
    onScaleDown:
      replicas: >-
        (owner.?spec.?racks.orValue([]).filter(it, it.name == object.metadata.labels[?"scylla/rack"].orValue(""))
        .map(it, it.?nodes.orValue(owner.spec.?rackTemplate.?nodes.orValue(0))) + [0])[0]
      deletesIf: "true"
    scaleDown: {}
    policy: {}
