apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: koperator}
spec:
  operator: Koperator
  read: banzaicloud/koperator 9b59b315
  owners:
  - resource: {group: kafka.banzaicloud.io, versions: [v1beta1], kind: KafkaCluster, plural: kafkaclusters}
    claims:
    - matchLabels:
        app: kafka
        kafka_cr: ${owner.metadata.name}
    onDelete:
      byDefault: Owned
    onScaleDown:
      replicas: >-
        owner.?spec.?brokers.orValue([]).exists(it, string(it.id) == object.metadata.labels[?"brokerId"].orValue("")) ? 1 : 0
      member: object.metadata.labels[?"brokerId"].orValue(object.metadata.name)
      setLabel: brokerId
      deletesIf: "true"
