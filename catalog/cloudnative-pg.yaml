apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: cloudnative-pg}
spec:
  operator: CloudNativePG
  read: cloudnative-pg/cloudnative-pg a95a534db
  owners:
  - resource: {group: postgresql.cnpg.io, versions: [v1], kind: Cluster, plural: clusters}
    claims:
    - matchLabels:
        cnpg.io/cluster: ${owner.metadata.name}
    onDelete:
      byDefault: Owned
      keepBy: detach its instance with kubectl cnpg destroy --keep-pvc
    asleepIf: owner.metadata.?annotations[?"cnpg.io/hibernation"].orValue("") == "on"
    # It never removes the primary.
    onScaleDown:
      replicas: owner.?spec.?instances.orValue(1)
      member: >-
        object.metadata.labels[?"cnpg.io/instanceRole"].orValue("") == "primary"
        ? "primary" : object.metadata.labels[?"cnpg.io/instanceName"].orValue(object.metadata.name)
      deletesIf: "true"
