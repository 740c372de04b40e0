apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: rabbitmq}
spec:
  operator: RabbitMQ
  read: rabbitmq/cluster-operator 06cda8e8 and v2.22.3
  owners:
  - resource: {group: rabbitmq.com, versions: [v1beta1], kind: RabbitmqCluster, plural: rabbitmqclusters}
    claims:
    - matchLabels:
        app.kubernetes.io/name: ${owner.metadata.name}
        app.kubernetes.io/component: rabbitmq
        app.kubernetes.io/part-of: rabbitmq
    onDelete:
      # Up to v2.22.3 by the cluster itself, and since then by its StatefulSet.
      byDefault: Owned
      keptIf: owner.?spec.?override.?statefulSet.?spec.?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue("") == "Retain"
      keepBy: >-
        set spec.override.statefulSet.spec.persistentVolumeClaimRetentionPolicy.whenDeleted to Retain,
        and remove any ownerReference to the cluster itself
    asleepIf: owner.?spec.?replicas.orValue(1) == 0
    scaleDown:
      keptIf: owner.?spec.?override.?statefulSet.?spec.?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue("") == "Retain"
