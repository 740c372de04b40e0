apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: victoriametrics}
spec:
  operator: VictoriaMetrics
  read: VictoriaMetrics/operator d0d258c8
  owners:
  - resource: {group: operator.victoriametrics.com, versions: [v1beta1], kind: VMCluster, plural: vmclusters}
    claims:
    - matchLabels:
        app.kubernetes.io/instance: ${owner.metadata.name}
        app.kubernetes.io/name: vmstorage
        managed-by: vm-operator
    - matchLabels:
        app.kubernetes.io/instance: ${owner.metadata.name}
        app.kubernetes.io/name: vmselect
        managed-by: vm-operator
    onDelete:
      deletesIf: owner.?spec[?object.metadata.labels["app.kubernetes.io/name"]].?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue("") == "Delete"
      keepBy: set persistentVolumeClaimRetentionPolicy.whenDeleted to Retain under spec.vmstorage and spec.vmselect
      finalizers: [apps.victoriametrics.com/finalizer]
    onScaleDown:
      replicas: owner.?spec[?object.metadata.labels["app.kubernetes.io/name"]].?replicaCount.orValue(1)
      deletesIf: owner.?spec[?object.metadata.labels["app.kubernetes.io/name"]].?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue("") == "Delete"
    scaleDown:
      keptIf: owner.?spec[?object.metadata.labels["app.kubernetes.io/name"]].?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue("") == "Retain"
    policy:
      keptIf: >-
        owner.?spec.?vmstorage.?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue("") == "Retain"
        || owner.?spec.?vmselect.?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue("") == "Retain"
  - resource: {group: operator.victoriametrics.com, versions: [v1beta1], kind: VMSingle, plural: vmsingles}
    claims:
    - matchLabels:
        app.kubernetes.io/instance: ${owner.metadata.name}
        app.kubernetes.io/name: vmsingle
        managed-by: vm-operator
    onDelete:
      deletesIf: owner.?spec.?removePvcAfterDelete.orValue(false)
      disownsIf: "!owner.?spec.?removePvcAfterDelete.orValue(false)"
      keepBy: set spec.removePvcAfterDelete to false
      finalizers: [apps.victoriametrics.com/finalizer]
    policy:
      keptIf: "!owner.?spec.?removePvcAfterDelete.orValue(true)"
  - resource: {group: operator.victoriametrics.com, versions: [v1beta1], kind: VMAlertmanager, plural: vmalertmanagers}
    claims:
    - matchLabels:
        app.kubernetes.io/instance: ${owner.metadata.name}
        app.kubernetes.io/name: vmalertmanager
        managed-by: vm-operator
    onDelete: &on-delete
      deletesIf: owner.?spec.?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue("") == "Delete"
      keepBy: set spec.persistentVolumeClaimRetentionPolicy.whenDeleted to Retain
      finalizers: [apps.victoriametrics.com/finalizer]
    onScaleDown: &on-scale-down
      replicas: owner.?spec.?replicaCount.orValue(1)
      deletesIf: owner.?spec.?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue("") == "Delete"
    scaleDown: &scale
      keptIf: owner.?spec.?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue("") == "Retain"
    policy: &policy
      keptIf: owner.?spec.?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue("") == "Retain"
  - resource: {group: operator.victoriametrics.com, versions: [v1beta1], kind: VMAgent, plural: vmagents}
    claims:
    - matchLabels:
        app.kubernetes.io/instance: ${owner.metadata.name}
        app.kubernetes.io/name: vmagent
        managed-by: vm-operator
    onDelete: *on-delete
    onScaleDown: *on-scale-down
    scaleDown: *scale
    policy: *policy
  - resource: {group: operator.victoriametrics.com, versions: [v1], kind: VLSingle, plural: vlsingles}
    claims:
    - matchLabels:
        app.kubernetes.io/instance: ${owner.metadata.name}
        app.kubernetes.io/name: vlsingle
        managed-by: vm-operator
    onDelete: &owned
      byDefault: Owned
      finalizers: [apps.victoriametrics.com/finalizer]
  - resource: {group: operator.victoriametrics.com, versions: [v1], kind: VTSingle, plural: vtsingles}
    claims:
    - matchLabels:
        app.kubernetes.io/instance: ${owner.metadata.name}
        app.kubernetes.io/name: vtsingle
        managed-by: vm-operator
    onDelete: *owned
