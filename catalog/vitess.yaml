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
