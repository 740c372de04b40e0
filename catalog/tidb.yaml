apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: tidb}
spec:
  operator: TiDB
  read: pingcap/tidb-operator v1, files at 0277d0f6, 0202d0c9 and 04e87ceb
  owners:
  - resource: {group: pingcap.com, versions: [v1alpha1], kind: TidbCluster, plural: tidbclusters}
    claims:
    # The owner's own instance label takes the place of its name, and the claims' names must then tell owners apart.
    - matchLabels:
        app.kubernetes.io/instance: ${owner.metadata.labels[?"app.kubernetes.io/instance"].orValue(owner.metadata.name)}
        app.kubernetes.io/name: tidb-cluster
        app.kubernetes.io/managed-by: tidb-operator
      matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [pd, tikv, tiflash, tidb, ticdc, pump, tiproxy]}
      where: >-
        !("app.kubernetes.io/instance" in owner.metadata.labels) || object.metadata.name.contains(
        "-" + owner.metadata.name + "-" + object.metadata.labels["app.kubernetes.io/component"] + "-")
    asleepIf: >-
      owner.?spec.?suspendAction.?suspendStatefulSet.orValue(false)
      || ["pd", "tikv", "tiflash", "tidb", "ticdc", "pump", "tiproxy"].exists(part,
      owner.?spec[?part].?suspendAction.?suspendStatefulSet.orValue(false))
    scaleDown: {}
    policy:
      note: The operator sets each volume to spec.pvReclaimPolicy. Under its default, Retain, the volumes stay.
    retainPatch: '{"spec":{"pvReclaimPolicy":"Retain"}}'
    unusedSinceAnnotation: tidb.pingcap.com/pvc-defer-deleting
