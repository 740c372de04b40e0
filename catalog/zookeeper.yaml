apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: zookeeper}
spec:
  operator: Pravega ZooKeeper
  read: pravega/zookeeper-operator 462635bc
  owners:
  - resource: {group: zookeeper.pravega.io, versions: [v1beta1], kind: ZookeeperCluster, plural: zookeeperclusters}
    claims:
    # A cluster that is made again takes its claims over, and they keep the old UID.
    - matchLabels:
        app: ${owner.metadata.name}
      matchExpressions: [{key: uid, operator: Exists}]
    onDelete:
      deletesIf: owner.?spec.?persistence.?reclaimPolicy.orValue("") == "Delete"
      keepBy: set spec.persistence.reclaimPolicy to Retain
      finalizers: [cleanUpZookeeperPVC]
    onScaleDown:
      replicas: owner.?spec.?replicas.orValue(3)
      deletesIf: owner.?spec.?persistence.?reclaimPolicy.orValue("") == "Delete"
    scaleDown: {}
    policy:
      overrides: "reclaimPolicy: Retain"
