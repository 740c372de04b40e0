apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: splunk}
spec:
  operator: Splunk
  read: splunk/splunk-operator 85b1dcca
  owners:
  - resource: {group: enterprise.splunk.com, versions: [v4], kind: Standalone, plural: standalones}
    claims:
    - matchLabels: {app.kubernetes.io/instance: "splunk-${owner.metadata.name}-standalone", app.kubernetes.io/managed-by: splunk-operator}
    onDelete: &on-delete
      deletesIf: owner.metadata.?finalizers.orValue([]).exists(name, name == "enterprise.splunk.com/delete-pvc")
      keepBy: remove the finalizer enterprise.splunk.com/delete-pvc
      finalizers: [enterprise.splunk.com/delete-pvc]
    onScaleDown: &on-scale-down
      replicas: owner.?spec.?replicas.orValue(1)
      deletesIf: "true"
    scaleDown: {}
    policy: &policy
      overrides: the absence of the finalizer enterprise.splunk.com/delete-pvc
  - resource: {group: enterprise.splunk.com, versions: [v4], kind: IndexerCluster, plural: indexerclusters}
    claims:
    - matchLabels: {app.kubernetes.io/instance: "splunk-${owner.metadata.name}-indexer", app.kubernetes.io/managed-by: splunk-operator}
    onDelete: *on-delete
    onScaleDown: *on-scale-down
    scaleDown: {}
    policy: *policy
  - resource: {group: enterprise.splunk.com, versions: [v4], kind: SearchHeadCluster, plural: searchheadclusters}
    claims:
    - matchLabels: {app.kubernetes.io/instance: "splunk-${owner.metadata.name}-search-head", app.kubernetes.io/managed-by: splunk-operator}
    - matchLabels: {app.kubernetes.io/instance: "splunk-${owner.metadata.name}-deployer", app.kubernetes.io/managed-by: splunk-operator}
    onDelete: *on-delete
    onScaleDown:
      replicas: >-
        object.metadata.labels["app.kubernetes.io/instance"].endsWith("-deployer") ? 1 : owner.?spec.?replicas.orValue(3)
      deletesIf: "true"
    scaleDown: {}
    policy: *policy
  - resource: {group: enterprise.splunk.com, versions: [v4], kind: ClusterManager, plural: clustermanagers}
    claims:
    - matchLabels: {app.kubernetes.io/instance: "splunk-${owner.metadata.name}-cluster-manager", app.kubernetes.io/managed-by: splunk-operator}
    onDelete: *on-delete
    scaleDown: {}
    policy: *policy
  - resource: {group: enterprise.splunk.com, versions: [v4], kind: LicenseManager, plural: licensemanagers}
    claims:
    - matchLabels: {app.kubernetes.io/instance: "splunk-${owner.metadata.name}-license-manager", app.kubernetes.io/managed-by: splunk-operator}
    onDelete: *on-delete
    scaleDown: {}
    policy: *policy
  - resource: {group: enterprise.splunk.com, versions: [v4], kind: MonitoringConsole, plural: monitoringconsoles}
    claims:
    - matchLabels: {app.kubernetes.io/instance: "splunk-${owner.metadata.name}-monitoring-console", app.kubernetes.io/managed-by: splunk-operator}
    onDelete: *on-delete
    scaleDown: {}
    policy: *policy
  - resource: {group: enterprise.splunk.com, versions: [v4], kind: IngestorCluster, plural: ingestorclusters}
    claims:
    - matchLabels: {app.kubernetes.io/instance: "splunk-${owner.metadata.name}-ingestor", app.kubernetes.io/managed-by: splunk-operator}
    onDelete: *on-delete
    onScaleDown: *on-scale-down
    scaleDown: {}
    policy: *policy
