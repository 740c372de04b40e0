apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: vitess}
spec:
  operator: Vitess
  read: planetscale/vitess-operator 6b0a1b8c
  owners:
  - resource: {group: planetscale.com, versions: [v2], kind: VitessCluster, plural: vitessclusters}
    claims:
    - matchLabels:
        planetscale.com/cluster: ${owner.metadata.name}
      matchExpressions: [{key: planetscale.com/component, operator: In, values: [vttablet, etcd]}]
    onDelete:
      # By way of its keyspaces and shards, or of its EtcdLockserver.
      byDefault: Owned
    onScaleDown:
      replicas: >-
        !("planetscale.com/keyspace" in object.metadata.labels)
        || owner.?spec.?keyspaces.orValue([]).exists(it, it.name == object.metadata.labels["planetscale.com/keyspace"]) ? 1 : 0
      member: object.metadata.name
      setLabel: planetscale.com/keyspace
      deletesIf: "true"
      unforeseenIn: spec.keyspaces
