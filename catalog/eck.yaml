apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: eck}
spec:
  operator: ECK
  read: elastic/cloud-on-k8s, files at 057c8e2d and 01eaa4d4
  owners:
  - resource: {group: elasticsearch.k8s.elastic.co, versions: [v1], kind: Elasticsearch, plural: elasticsearches}
    claims:
    - matchLabels:
        elasticsearch.k8s.elastic.co/cluster-name: ${owner.metadata.name}
    onDelete:
      byDefault: Owned
      # The operator adds the ownerReference some time after a claim is made, so a claim without one is not safe.
      deletesIf: owner.?spec.?volumeClaimDeletePolicy.orValue("") != "DeleteOnScaledownOnly"
      keepBy: set spec.volumeClaimDeletePolicy to DeleteOnScaledownOnly
    onScaleDown:
      replicas: >-
        (owner.?spec.?nodeSets.orValue([]).filter(it, owner.metadata.name + "-es-" + it.name
        == object.metadata.labels[?"elasticsearch.k8s.elastic.co/statefulset-name"].orValue("")).map(it, it.?count.orValue(0)) + [0])[0]
      deletesIf: "true"
    scaleDown: {}
