apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: mongodb-community}
spec:
  operator: MongoDB Community
  read: mongodb/mongodb-kubernetes-operator f6a53c96
  owners:
  - resource: {group: mongodbcommunity.mongodb.com, versions: [v1], kind: MongoDBCommunity, plural: mongodbcommunity}
    claims:
    # Two owners can name one service, so the claim's name counts too.
    - matchLabels:
        app: ${owner.?spec.?statefulSet.?spec.?serviceName.orValue(owner.metadata.name + "-svc")}
      where: >-
        ["data-volume-", "logs-volume-"].exists(template, ["-", "-arb-"].exists(set,
        object.metadata.name.startsWith(template + owner.metadata.name + set)
        && !object.metadata.name.substring(size(template + owner.metadata.name + set)).contains("-")))
      example: {name: data-volume-NAME-0}
    onScaleDown:
      replicas: >-
        object.metadata.name.contains(owner.metadata.name + "-arb-") ? owner.?spec.?arbiters.orValue(0) : owner.?spec.?members.orValue(0)
      deletesIf: owner.?spec.?statefulSet.?spec.?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue("") == "Delete"
    scaleDown:
      keptIf: owner.?spec.?statefulSet.?spec.?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue("") == "Retain"
    policy:
      keptIf: owner.?spec.?statefulSet.?spec.?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue("") == "Retain"
