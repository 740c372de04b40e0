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
    # Unconfirmed. It is built on Crunchy's operator, which does this.
    onScaleDown:
      replicas: >-
        (owner.?spec.?instances.orValue([]).filter(it, it.?name.orValue("") in
        ["", object.metadata.labels[?"postgres-operator.crunchydata.com/instance-set"].orValue("")]).map(it, it.?replicas.orValue(1)) + [0])[0]
      member: object.metadata.labels[?"postgres-operator.crunchydata.com/instance"].orValue(object.metadata.name)
      setLabel: postgres-operator.crunchydata.com/instance-set
      deletesIf: "true"
    policy:
      overrides: the absence of the finalizer percona.com/delete-pvc
