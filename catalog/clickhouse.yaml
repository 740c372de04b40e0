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
      keepBy: set reclaimPolicy to Retain in spec.defaults.storageManagement or in its claim template
      finalizers: [finalizer.clickhouseinstallation.altinity.com]
      exceptWithDefinition: true
    asleepIf: string(owner.?spec.?stop.orValue("")).lowerAscii() in ["1", "true", "yes", "on", "enable", "enabled"]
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
      keepBy: set reclaimPolicy to Retain in spec.defaults.storageManagement or in its claim template
    asleepIf: string(owner.?spec.?stop.orValue("")).lowerAscii() in ["1", "true", "yes", "on", "enable", "enabled"]
    scaleDown:
      keptIf: object.metadata.labels[?"clickhouse-keeper.altinity.com/reclaimPolicy"].orValue("") == "Retain"
