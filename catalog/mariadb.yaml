apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: mariadb}
spec:
  operator: MariaDB operator
  read: mariadb-operator/mariadb-operator 8970edf8
  owners:
  - resource: {group: k8s.mariadb.com, versions: [v1alpha1], kind: MariaDB, plural: mariadbs}
    claims:
    - matchLabels: &labels
        app.kubernetes.io/instance: ${owner.metadata.name}
        app.kubernetes.io/name: mariadb
      matchExpressions: [{key: pvc.k8s.mariadb.com/role, operator: In, values: [storage, config]}]
    # Early releases set no role.
    - matchLabels: *labels
      spared: lacks the label pvc.k8s.mariadb.com/role
      doubt: a MariaDB Helm chart may give the same labels (unconfirmed)
    onDelete:
      deletesIf: owner.?spec.?storage.?pvcRetentionPolicy.?whenDeleted.orValue("") == "Delete"
      keepBy: set spec.storage.pvcRetentionPolicy.whenDeleted to Retain
    asleepIf: owner.?spec.?replicas.orValue(1) == 0
    onScaleDown:
      replicas: owner.?spec.?replicas.orValue(1)
      deletesIf: owner.?spec.?storage.?pvcRetentionPolicy.?whenScaled.orValue("") == "Delete"
    scaleDown:
      keptIf: owner.?spec.?storage.?pvcRetentionPolicy.?whenScaled.orValue("") == "Retain"
    policy:
      keptIf: owner.?spec.?storage.?pvcRetentionPolicy.?whenDeleted.orValue("") == "Retain"
  - resource: {group: k8s.mariadb.com, versions: [v1alpha1], kind: MaxScale, plural: maxscales}
    claims:
    - matchLabels:
        app.kubernetes.io/instance: ${owner.metadata.name}
        app.kubernetes.io/name: maxscale
    asleepIf: owner.?spec.?replicas.orValue(1) == 0
    scaleDown: {}
    policy: {}
