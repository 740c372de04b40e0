apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: moco}
spec:
  operator: MOCO
  read: cybozu-go/moco cdfed8a9
  owners:
  # It has no ready policy: a claim without its ownerReference was kept on purpose.
  - resource: {group: moco.cybozu.com, versions: [v1beta2], kind: MySQLCluster, plural: mysqlclusters}
    claims:
    - matchLabels:
        app.kubernetes.io/instance: ${owner.metadata.name}
        app.kubernetes.io/name: mysql
        app.kubernetes.io/created-by: moco
    onDelete:
      byDefault: Owned
      keepBy: remove its ownerReference
    asleepIf: owner.?spec.?offline.orValue(false)
    scaleDown:
      keptIf: size(object.metadata.?ownerReferences.orValue([])) == 0
