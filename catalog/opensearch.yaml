apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: opensearch}
spec:
  operator: OpenSearch
  read: opensearch-project/opensearch-k8s-operator ef6502ab
  owners:
  - resource: {group: opensearch.org, versions: [v1], kind: OpenSearchCluster, plural: opensearchclusters}
    claims: &claims
    - matchLabels:
        opensearch.org/opensearch-cluster: ${owner.metadata.name}
    # Nothing relabels the claims from before the change of group.
    - matchLabels:
        opster.io/opensearch-cluster: ${owner.metadata.name}
    onDelete:
      alsoDeletes:
      - apiVersion: opensearch.opster.io/v1
        kind: OpenSearchCluster
        name: ${owner.metadata.name}
    scaleDown: {}
    policy:
      note: An owner in the older group opensearch.opster.io gets no policy, since its cluster lives on in a twin.
  - resource: {group: opensearch.opster.io, versions: [v1], kind: OpenSearchCluster, plural: opensearchclusters}
    claims: *claims
    scaleDown: {}
