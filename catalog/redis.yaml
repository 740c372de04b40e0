apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: redis}
spec:
  operator: OT Redis
  read: OT-CONTAINER-KIT/redis-operator 5dd04e17
  owners:
  # An `app` label on the owner replaces the value on its claims, whose names must then tell owners apart.
  # The operator deletes claims only up to the present size.
  - resource: {group: redis.redis.opstreelabs.in, versions: [v1beta2], kind: Redis, plural: redis}
    claims:
    - matchLabels:
        app: ${owner.metadata.labels.?app.orValue(owner.metadata.name)}
        redis_setup_type: standalone
      where: &named '!has(owner.metadata.labels.app) || object.metadata.name.contains("-" + owner.metadata.name + "-")'
    onDelete:
      byDefault: Deleted
      deletesIf: >-
        owner.?spec.?kubernetesConfig.?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue("") == "Delete"
        || (!owner.?spec.?storage.?keepAfterDelete.orValue(false)
        && int(object.metadata.name.substring(object.metadata.name.lastIndexOf("-") + 1))
        < 1)
      keepBy: set spec.storage.keepAfterDelete to true
      finalizers: [redisFinalizer]
    scaleDown: &scale
      keptIf: owner.?spec.?kubernetesConfig.?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue("") == "Retain"
    policy: &policy
      keptIf: >-
        owner.?spec.?storage.?keepAfterDelete.orValue(false)
        || owner.?spec.?kubernetesConfig.?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue("") == "Retain"
      note: The operator deletes its claims itself, at once, but not those that are left from a scale-down.
  - resource: {group: redis.redis.opstreelabs.in, versions: [v1beta2], kind: RedisReplication, plural: redisreplications}
    claims:
    - matchLabels:
        app: ${owner.metadata.labels.?app.orValue(owner.metadata.name)}
        redis_setup_type: replication
      where: *named
    onDelete:
      byDefault: Deleted
      deletesIf: >-
        owner.?spec.?kubernetesConfig.?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue("") == "Delete"
        || (!owner.?spec.?storage.?keepAfterDelete.orValue(false)
        && int(object.metadata.name.substring(object.metadata.name.lastIndexOf("-") + 1))
        < owner.?spec.?clusterSize.orValue(1000000))
      keepBy: set spec.storage.keepAfterDelete to true
      finalizers: [redisReplicationFinalizer]
    scaleDown: *scale
    policy: *policy
  - resource: {group: redis.redis.opstreelabs.in, versions: [v1beta2], kind: RedisCluster, plural: redisclusters}
    claims:
    - matchLabels:
        app: ${owner.metadata.labels.?app.orValue(owner.metadata.name + "-leader")}
        redis_setup_type: cluster
      where: *named
    - matchLabels:
        app: ${owner.metadata.labels.?app.orValue(owner.metadata.name + "-follower")}
        redis_setup_type: cluster
      where: *named
    onDelete:
      byDefault: Deleted
      deletesIf: >-
        owner.?spec.?kubernetesConfig.?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue("") == "Delete"
        || (!owner.?spec.?storage.?keepAfterDelete.orValue(false)
        && int(object.metadata.name.substring(object.metadata.name.lastIndexOf("-") + 1))
        < (object.metadata.name.contains("-follower-") ? owner.?spec.?redisFollower.?replicas : owner.?spec.?redisLeader.?replicas)
        .orValue(owner.?spec.?clusterSize.orValue(1000000)))
      keepBy: set spec.storage.keepAfterDelete to true
      finalizers: [redisClusterFinalizer]
    scaleDown: *scale
    policy: *policy
