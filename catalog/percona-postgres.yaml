apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: percona-postgres}
spec:
  operator: Percona PostgreSQL
  read: percona/percona-postgresql-operator, files at 0ab31181, 0fcaea79 and 01952ab3
  sameClaimsAs: [crunchy-postgres]
  owners:
  - resource: {group: pgv2.percona.com, versions: [v2], kind: PerconaPGCluster, plural: perconapgclusters}
    claims:
    - matchLabels:
        postgres-operator.crunchydata.com/cluster: ${owner.metadata.name}
        postgres-operator.crunchydata.com/data: postgres
    - matchLabels:
        postgres-operator.crunchydata.com/cluster: ${owner.metadata.name}
      spared: holds backups
    onDelete:
      deletesIf: owner.metadata.?finalizers.orValue([]).exists(name, name == "percona.com/delete-pvc")
      keepBy: remove the finalizer percona.com/delete-pvc
      finalizers: [percona.com/delete-pvc]
    asleepIf: owner.?spec.?pause.orValue(false)
    policy:
      overrides: the absence of the finalizer percona.com/delete-pvc
