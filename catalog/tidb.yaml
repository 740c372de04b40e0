apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: tidb}
spec:
  operator: TiDB
  read: pingcap/tidb-operator v1, files at 0277d0f6, 0202d0c9 and 04e87ceb
  owners:
  - resource: {group: pingcap.com, versions: [v1alpha1], kind: TidbCluster, plural: tidbclusters}
    claims:
    # An owner's own instance label takes the place of its name, so only the claims' names tell owners apart.
    - matchLabels: &labels
        app.kubernetes.io/instance: ${owner.metadata.labels[?"app.kubernetes.io/instance"].orValue(owner.metadata.name)}
        app.kubernetes.io/name: tidb-cluster
        app.kubernetes.io/managed-by: tidb-operator
      matchExpressions: &components
      - {key: app.kubernetes.io/component, operator: In, values: [pd, tikv, tiflash, tidb, ticdc, pump, tiproxy]}
      where: >-
        [object.metadata.labels["app.kubernetes.io/component"]].exists(part,
        object.metadata.name.startsWith(object.metadata.name.split("-")[0] + "-" + owner.metadata.name + "-" + part + "-")
        || [owner.?spec.?pd.?storageVolumes.orValue([]), owner.?spec.?tikv.?storageVolumes.orValue([]),
        owner.?spec.?tidb.?storageVolumes.orValue([]), owner.?spec.?ticdc.?storageVolumes.orValue([])].exists(more, more.exists(it,
        object.metadata.name.startsWith(part + "-" + it.name + "-" + owner.metadata.name + "-" + part + "-"))))
      example:
        name: pd-wal-NAME-pd-0
        owner: {spec: {pd: {storageVolumes: [{name: wal}]}}}
    - matchLabels: *labels
      matchExpressions: *components
      where: >-
        !("app.kubernetes.io/instance" in owner.metadata.labels) || object.metadata.name.contains(
        "-" + owner.metadata.name + "-" + object.metadata.labels["app.kubernetes.io/component"] + "-")
      spared: has a name that does not tell whose it is
      example: {name: pd-other-NAME-pd-0}
    asleepIf: >-
      owner.?spec.?suspendAction.?suspendStatefulSet.orValue(false)
      || ["pd", "tikv", "tiflash", "tidb", "ticdc", "pump", "tiproxy"].exists(part,
      owner.?spec[?part].?suspendAction.?suspendStatefulSet.orValue(false))
    onDelete:
      keptIf: owner.?spec.?pvReclaimPolicy.orValue("Retain") == "Retain"
    onScaleDown:
      replicas: owner.?spec[?object.metadata.labels["app.kubernetes.io/component"]].?replicas.orValue(0)
      deletesIf: owner.?spec.?enablePVReclaim.orValue(false)
    scaleDown: {}
    policy:
      note: The operator sets each volume to spec.pvReclaimPolicy. Under its default, Retain, the volumes stay.
    retainPatch: '{"spec":{"pvReclaimPolicy":"Retain"}}'
    unusedSinceAnnotation: tidb.pingcap.com/pvc-defer-deleting
