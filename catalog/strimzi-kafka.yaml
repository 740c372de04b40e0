apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: strimzi-kafka}
spec:
  operator: Strimzi
  read: strimzi/strimzi-kafka-operator, files at 058ec52a, 0f21fb66 and 03ac2d70
  owners:
  - resource: {group: kafka.strimzi.io, versions: [v1, v1beta2], kind: Kafka, plural: kafkas}
    claims:
    - matchLabels:
        strimzi.io/kind: Kafka
        strimzi.io/cluster: ${owner.metadata.name}
    # With deleteClaim: true a claim is owned by its pool, which the Kafka's delete leaves.
    onDelete:
      keepBy: set deleteClaim to false in the storage of its node pool
    policy:
      overrides: "deleteClaim: false"
      note: |-
        Leave deleteClaim false. With true the garbage collector takes the claims, whatever still needs them.
        The Kafka is held until its node pools are gone, since a pool would start a broker on the claims again.
      blockers:
      - name: pools
        objects:
          apiVersion: kafka.strimzi.io/v1
          kind: KafkaNodePool
          matchLabels:
            strimzi.io/cluster: ${owner.metadata.name}
  - resource: {group: kafka.strimzi.io, versions: [v1, v1beta2], kind: KafkaNodePool, plural: kafkanodepools}
    claims:
    - matchLabels:
        strimzi.io/kind: Kafka
        strimzi.io/pool-name: ${owner.metadata.name}
      where: >-
        object.metadata.labels[?"strimzi.io/cluster"].orValue("")
        == owner.metadata.labels[?"strimzi.io/cluster"].orValue("")
      example:
        labels: {strimzi.io/cluster: events}
        owner: {metadata: {labels: {strimzi.io/cluster: events}}}
    onDelete:
      keptIf: >-
        !owner.?spec.?storage.?deleteClaim.orValue(false)
        && !owner.?spec.?storage.?volumes.orValue([]).exists(it, it.?deleteClaim.orValue(false))
      keepBy: set deleteClaim to false in the storage of its node pool
    onScaleDown:
      replicas: owner.?spec.?replicas.orValue(0)
      member: object.metadata.name.substring(object.metadata.name.lastIndexOf("-") + 1)
      deletesIf: >-
        object.metadata.?annotations[?"strimzi.io/delete-claim"].orValue("") == "true"
        || owner.?spec.?storage.?deleteClaim.orValue(false)
      unforeseenIn: spec.storage.volumes
