apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: percona-xtradb}
spec:
  operator: Percona XtraDB Cluster
  read: percona/percona-xtradb-cluster-operator b3b0b10a7
  owners:
  - resource: {group: pxc.percona.com, versions: [v1], kind: PerconaXtraDBCluster, plural: perconaxtradbclusters}
    claims:
    - matchLabels: &labels
        app.kubernetes.io/instance: ${owner.metadata.name}
        app.kubernetes.io/name: percona-xtradb-cluster
        app.kubernetes.io/managed-by: percona-xtradb-cluster-operator
      matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [pxc, proxysql]}]
    - matchLabels: *labels
      matchExpressions: [{key: app.kubernetes.io/component, operator: DoesNotExist}]
      spared: holds a backup
    onDelete:
      deletesIf: >-
        owner.metadata.?finalizers.orValue([]).exists(name, name.replace("percona.com/", "")
        == "delete-" + object.metadata.labels[?"app.kubernetes.io/component"].orValue("") + "-pvc")
      keepBy: remove the finalizers percona.com/delete-pxc-pvc and percona.com/delete-proxysql-pvc
      finalizers: [percona.com/delete-pxc-pvc, percona.com/delete-proxysql-pvc, delete-pxc-pvc, delete-proxysql-pvc]
    asleepIf: owner.?spec.?pause.orValue(false)
    scaleDown: {}
    policy:
      overrides: the absence of the finalizers percona.com/delete-pxc-pvc and percona.com/delete-proxysql-pvc
