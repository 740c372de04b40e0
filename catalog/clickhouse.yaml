apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: clickhouse}
spec:
  operator: Altinity ClickHouse
  read: Altinity/clickhouse-operator 50e8d0490 (0.25.6)
  owners:
  - resource: {group: clickhouse.altinity.com, versions: [v1], kind: ClickHouseInstallation, plural: clickhouseinstallations}
    claims:
    - matchLabels:
        clickhouse.altinity.com/app: chop
        clickhouse.altinity.com/chi: "${size(owner.metadata.name) > 63 ? owner.metadata.name.substring(0, 63) : owner.metadata.name}"
    onDelete:
      byDefault: Deleted
      deletesIf: object.metadata.labels[?"clickhouse.altinity.com/reclaimPolicy"].orValue("") != "Retain"
      keptIf: &retains >-
        owner.?spec.?defaults.?storageManagement.?reclaimPolicy.orValue("") == "Retain"
        || owner.?spec.?templates.?volumeClaimTemplates.orValue([]).exists(it, it.?reclaimPolicy.orValue("") == "Retain")
      keepBy: set reclaimPolicy to Retain in spec.defaults.storageManagement or in its claim template
      finalizers: [finalizer.clickhouseinstallation.altinity.com]
      exceptWithDefinition: true
    asleepIf: string(owner.?spec.?stop.orValue("")).lowerAscii() in ["1", "true", "yes", "on", "enable", "enabled"]
    # Each host has a StatefulSet of one pod.
    onScaleDown:
      replicas: >-
        owner.?spec.?configuration.?clusters.orValue([]).exists(cluster, cluster.name == object.metadata.labels[?"clickhouse.altinity.com/cluster"].orValue("")
        && [[object.metadata.labels[?"clickhouse.altinity.com/shard"].orValue(""), "shards"], [object.metadata.labels[?"clickhouse.altinity.com/replica"].orValue(""), "replicas"]].all(axis,
        ([cluster.?layout.orValue({})] + cluster.?layout.?shards.orValue([]) + cluster.?layout.?replicas.orValue([])).exists(layout,
        layout[?axis[1]].orValue([]).exists(it, it.?name.orValue("") == axis[0])
        || axis[0].matches("^[0-9]+$") && (int(axis[0]) < layout[?(axis[1] + "Count")].orValue(1) || int(axis[0]) < size(layout[?axis[1]].orValue([]))))))
        || size(owner.?spec.?configuration.?clusters.orValue([])) == 0 && object.metadata.labels[?"clickhouse.altinity.com/cluster"].orValue("") == "cluster" ? 1 : 0
      deletesIf: object.metadata.labels[?"clickhouse.altinity.com/reclaimPolicy"].orValue("") != "Retain"
    scaleDown:
      keptIf: object.metadata.labels[?"clickhouse.altinity.com/reclaimPolicy"].orValue("") == "Retain"
  - resource: {group: clickhouse-keeper.altinity.com, versions: [v1], kind: ClickHouseKeeperInstallation, plural: clickhousekeeperinstallations}
    claims:
    - matchLabels:
        clickhouse-keeper.altinity.com/app: chop
        clickhouse-keeper.altinity.com/chk: "${size(owner.metadata.name) > 63 ? owner.metadata.name.substring(0, 63) : owner.metadata.name}"
    onDelete:
      byDefault: Deleted
      deletesIf: object.metadata.labels[?"clickhouse-keeper.altinity.com/reclaimPolicy"].orValue("") != "Retain"
      keptIf: *retains
      keepBy: set reclaimPolicy to Retain in spec.defaults.storageManagement or in its claim template
    asleepIf: string(owner.?spec.?stop.orValue("")).lowerAscii() in ["1", "true", "yes", "on", "enable", "enabled"]
    onScaleDown:
      replicas: >-
        owner.?spec.?configuration.?clusters.orValue([]).exists(cluster, cluster.name == object.metadata.labels[?"clickhouse-keeper.altinity.com/cluster"].orValue("")
        && [[object.metadata.labels[?"clickhouse-keeper.altinity.com/shard"].orValue(""), "shards"], [object.metadata.labels[?"clickhouse-keeper.altinity.com/replica"].orValue(""), "replicas"]].all(axis,
        ([cluster.?layout.orValue({})] + cluster.?layout.?shards.orValue([]) + cluster.?layout.?replicas.orValue([])).exists(layout,
        layout[?axis[1]].orValue([]).exists(it, it.?name.orValue("") == axis[0])
        || axis[0].matches("^[0-9]+$") && (int(axis[0]) < layout[?(axis[1] + "Count")].orValue(1) || int(axis[0]) < size(layout[?axis[1]].orValue([]))))))
        || size(owner.?spec.?configuration.?clusters.orValue([])) == 0 && object.metadata.labels[?"clickhouse-keeper.altinity.com/cluster"].orValue("") == "cluster" ? 1 : 0
      deletesIf: object.metadata.labels[?"clickhouse-keeper.altinity.com/reclaimPolicy"].orValue("") != "Retain"
    scaleDown:
      keptIf: object.metadata.labels[?"clickhouse-keeper.altinity.com/reclaimPolicy"].orValue("") == "Retain"
