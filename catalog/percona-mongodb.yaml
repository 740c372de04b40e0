apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: percona-mongodb}
spec:
  operator: Percona Server for MongoDB
  read: percona/percona-server-mongodb-operator b15af5003
  owners:
  - resource: {group: psmdb.percona.com, versions: [v1], kind: PerconaServerMongoDB, plural: perconaservermongodbs}
    claims:
    - matchLabels:
        app.kubernetes.io/instance: ${owner.metadata.name}
        app.kubernetes.io/name: percona-server-mongodb
        app.kubernetes.io/managed-by: percona-server-mongodb-operator
    onDelete:
      deletesIf: owner.metadata.?finalizers.orValue([]).exists(name, name in ["percona.com/delete-psmdb-pvc", "delete-psmdb-pvc"])
      keepBy: remove the finalizer percona.com/delete-psmdb-pvc
      finalizers: [percona.com/delete-psmdb-pvc, delete-psmdb-pvc]
    asleepIf: owner.?spec.?pause.orValue(false)
    onScaleDown:
      replicas: >-
        (owner.?spec.?replsets.orValue([]).filter(it, it.name == object.metadata.labels[?"app.kubernetes.io/replset"].orValue(""))
        + (object.metadata.labels[?"app.kubernetes.io/replset"].orValue("") == "cfg" ? [owner.?spec.?sharding.?configsvrReplSet.orValue({})] : []) + [{}])
        .map(set, [object.metadata.labels[?"app.kubernetes.io/component"].orValue("").lowerAscii()]
        .map(part, part in ["nonvoting", "hidden"] ? set[?part].orValue({}) : set)[0].?size.orValue(0))[0]
      deletesIf: owner.metadata.?finalizers.orValue([]).exists(name, name in ["percona.com/delete-psmdb-pvc", "delete-psmdb-pvc"])
    scaleDown: {}
    policy:
      overrides: the absence of the finalizer percona.com/delete-psmdb-pvc
