apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: redpanda}
spec:
  operator: Redpanda
  read: redpanda-data/redpanda-operator, a file at 05a532da
  owners:
  - resource: {group: cluster.redpanda.com, versions: [v1alpha2], kind: Redpanda, plural: redpandas}
    claims:
    - matchLabels:
        app.kubernetes.io/instance: ${owner.metadata.name}
        app.kubernetes.io/name: ${owner.?spec.?clusterSpec.?nameOverride.orValue("redpanda")}
      doubt: these labels are unconfirmed, and Redpanda's Helm chart gives the same
    scaleDown: {}
    policy: {}
