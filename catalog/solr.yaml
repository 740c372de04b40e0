apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: solr}
spec:
  operator: Solr
  read: apache/solr-operator ed5c5c7d
  owners:
  - resource: {group: solr.apache.org, versions: [v1beta1], kind: SolrCloud, plural: solrclouds}
    claims:
    - matchLabels:
        solr.apache.org/instance: ${owner.metadata.name}
        solr.apache.org/technology: solr-cloud
        solr.apache.org/storage: data
    onDelete:
      deletesIf: owner.?spec.?dataStorage.?persistent.?reclaimPolicy.orValue("") == "Delete"
      keepBy: set spec.dataStorage.persistent.reclaimPolicy to Retain
      finalizers: [storage.finalizers.solr.apache.org]
    asleepIf: owner.?spec.?replicas.orValue(1) == 0
    onScaleDown:
      replicas: owner.?spec.?replicas.orValue(3)
      deletesIf: owner.?spec.?dataStorage.?persistent.?reclaimPolicy.orValue("") == "Delete"
    scaleDown: {}
    policy:
      overrides: "reclaimPolicy: Retain"
      note: A ZooKeeper that the operator provides is an owner of its own, under the policy zookeeper.
