apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: crunchy-postgres}
spec:
  operator: Crunchy PGO
  read: CrunchyData/postgres-operator 0fbac3062
  owners:
  - resource: {group: postgres-operator.crunchydata.com, versions: [v1, v1beta1], kind: PostgresCluster, plural: postgresclusters}
    claims:
    - matchLabels:
        postgres-operator.crunchydata.com/cluster: ${owner.metadata.name}
        postgres-operator.crunchydata.com/data: postgres
    # The backup repository's claim is owned too, so it goes with the cluster.
    - matchLabels:
        postgres-operator.crunchydata.com/cluster: ${owner.metadata.name}
      spared: holds backups
    onDelete:
      byDefault: Owned
      finalizers: [postgres-operator.crunchydata.com/finalizer]
    asleepIf: owner.?spec.?shutdown.orValue(false)
    onScaleDown:
      replicas: >-
        (owner.?spec.?instances.orValue([]).filter(it, it.?name.orValue("") in
        ["", object.metadata.labels[?"postgres-operator.crunchydata.com/instance-set"].orValue("")]).map(it, it.?replicas.orValue(1)) + [0])[0]
      member: object.metadata.labels[?"postgres-operator.crunchydata.com/instance"].orValue(object.metadata.name)
      setLabel: postgres-operator.crunchydata.com/instance-set
      deletesIf: "true"
