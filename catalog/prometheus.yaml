apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: prometheus}
spec:
  operator: Prometheus operator
  read: prometheus-operator/prometheus-operator, files at 018eadd7 and 007cd779
  owners:
  - resource: {group: monitoring.coreos.com, versions: [v1], kind: Prometheus, plural: prometheuses}
    claims:
    - matchLabels:
        app.kubernetes.io/instance: ${owner.metadata.name}
        app.kubernetes.io/managed-by: prometheus-operator
        app.kubernetes.io/name: prometheus
    asleepIf: owner.?spec.?replicas.orValue(1) == 0
    onDelete: &on-delete
      deletesIf: owner.?spec.?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue("") == "Delete"
      keepBy: set spec.persistentVolumeClaimRetentionPolicy.whenDeleted to Retain
    onScaleDown: &on-scale-down
      unforeseenIn: spec.shards
      replicas: owner.?spec.?replicas.orValue(1)
      deletesIf: owner.?spec.?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue("") == "Delete"
    scaleDown: &scale
      keptIf: owner.?spec.?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue("") == "Retain"
    policy: &policy
      keptIf: owner.?spec.?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue("") == "Retain"
  - resource: {group: monitoring.coreos.com, versions: [v1], kind: Alertmanager, plural: alertmanagers}
    claims:
    - matchLabels:
        app.kubernetes.io/instance: ${owner.metadata.name}
        app.kubernetes.io/managed-by: prometheus-operator
        app.kubernetes.io/name: alertmanager
    asleepIf: owner.?spec.?replicas.orValue(1) == 0
    onDelete: *on-delete
    onScaleDown: *on-scale-down
    scaleDown: *scale
    policy: *policy
  - resource: {group: monitoring.coreos.com, versions: [v1], kind: ThanosRuler, plural: thanosrulers}
    claims:
    - matchLabels:
        app.kubernetes.io/instance: ${owner.metadata.name}
        app.kubernetes.io/managed-by: prometheus-operator
        thanos-ruler: ${owner.metadata.name}
    asleepIf: owner.?spec.?replicas.orValue(1) == 0
    onDelete: *on-delete
    onScaleDown: *on-scale-down
    scaleDown: *scale
    policy: *policy
