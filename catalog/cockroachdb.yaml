apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: cockroachdb}
spec:
  operator: CockroachDB
  read: cockroachdb/cockroach-operator f019f0eb
  owners:
  - resource: {group: crdb.cockroachlabs.com, versions: [v1alpha1], kind: CrdbCluster, plural: crdbclusters}
    claims:
    - matchLabels:
        app.kubernetes.io/instance: ${owner.metadata.name}
        app.kubernetes.io/name: cockroachdb
        app.kubernetes.io/component: database
      doubt: CockroachDB's Helm chart may give the same labels (unconfirmed)
    scaleDown: {}
    policy: {}
