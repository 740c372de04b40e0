apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: redis}
spec:
  operator: OT Redis
  read: OT-CONTAINER-KIT/redis-operator 5dd04e17
  owners:
  # An `app` label on an owner replaces the value on its claims, so only their names tell owners apart.
  # The operator deletes claims only up to the present size.
  - resource: {group: redis.redis.opstreelabs.in, versions: [v1beta2], kind: Redis, plural: redis}
    claims:
    - matchLabels: {redis_setup_type: standalone}
      matchExpressions: &standalone
      - key: app
        operator: In
        values:
        - ${owner.metadata.name}
        - ${owner.metadata.labels.?app.orValue(owner.metadata.name)}
      where: >-
        [owner.metadata.name].exists(set,
        [set, "node-conf", object.metadata.name.split("-")[0]].exists(template,
        object.metadata.name.startsWith(template + "-" + set + "-")
        && !object.metadata.name.substring(size(template + set) + 2).contains("-")))
      example: {name: standalone-NAME-0}
    - matchLabels: {redis_setup_type: standalone}
      matchExpressions: *standalone
      where: >-
        !has(owner.metadata.labels.app) || [owner.metadata.name].exists(set,
        object.metadata.name.split("-" + set + "-").exists(rest, object.metadata.name.endsWith("-" + set + "-" + rest) && !rest.contains("-")))
      spared: has a name that does not tell whose it is
      example: {name: other-standalone-NAME-0}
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
    - matchLabels: {redis_setup_type: replication}
      matchExpressions: &replication
      - key: app
        operator: In
        values:
        - ${owner.metadata.name}
        - ${owner.metadata.labels.?app.orValue(owner.metadata.name)}
      where: >-
        [owner.metadata.name].exists(set,
        [set, "node-conf", object.metadata.name.split("-")[0]].exists(template,
        object.metadata.name.startsWith(template + "-" + set + "-")
        && !object.metadata.name.substring(size(template + set) + 2).contains("-")))
      example: {name: replication-NAME-0}
    - matchLabels: {redis_setup_type: replication}
      matchExpressions: *replication
      where: >-
        !has(owner.metadata.labels.app) || [owner.metadata.name].exists(set,
        object.metadata.name.split("-" + set + "-").exists(rest, object.metadata.name.endsWith("-" + set + "-" + rest) && !rest.contains("-")))
      spared: has a name that does not tell whose it is
      example: {name: other-replication-NAME-0}
    onDelete:
      byDefault: Deleted
      deletesIf: >-
        owner.?spec.?kubernetesConfig.?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue("") == "Delete"
        || (!owner.?spec.?storage.?keepAfterDelete.orValue(false)
        && int(object.metadata.name.substring(object.metadata.name.lastIndexOf("-") + 1))
        < owner.?spec.?clusterSize.orValue(1000000))
      keepBy: set spec.storage.keepAfterDelete to true
      finalizers: [redisReplicationFinalizer]
    onScaleDown:
      replicas: owner.?spec.?clusterSize.orValue(1)
      deletesIf: owner.?spec.?kubernetesConfig.?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue("") == "Delete"
    scaleDown: *scale
    policy: *policy
  - resource: {group: redis.redis.opstreelabs.in, versions: [v1beta2], kind: RedisCluster, plural: redisclusters}
    claims:
    - matchLabels: {redis_setup_type: cluster}
      matchExpressions: &cluster
      - key: app
        operator: In
        values:
        - ${owner.metadata.name}-leader
        - ${owner.metadata.name}-follower
        - ${owner.metadata.labels.?app.orValue(owner.metadata.name + "-leader")}
      where: >-
        [owner.metadata.name + "-leader", owner.metadata.name + "-follower"].exists(set,
        [set, "node-conf", object.metadata.name.split("-")[0]].exists(template,
        object.metadata.name.startsWith(template + "-" + set + "-")
        && !object.metadata.name.substring(size(template + set) + 2).contains("-")))
      example: {name: cluster-NAME-leader-0}
    - matchLabels: {redis_setup_type: cluster}
      matchExpressions: *cluster
      where: >-
        !has(owner.metadata.labels.app) || [owner.metadata.name + "-leader", owner.metadata.name + "-follower"].exists(set,
        object.metadata.name.split("-" + set + "-").exists(rest, object.metadata.name.endsWith("-" + set + "-" + rest) && !rest.contains("-")))
      spared: has a name that does not tell whose it is
      example: {name: other-cluster-NAME-leader-0}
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
    onScaleDown:
      replicas: >-
        (object.metadata.name.contains("-follower-") ? owner.?spec.?redisFollower.?replicas : owner.?spec.?redisLeader.?replicas)
        .orValue(owner.?spec.?clusterSize.orValue(1))
      deletesIf: owner.?spec.?kubernetesConfig.?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue("") == "Delete"
    scaleDown: *scale
    policy: *policy
