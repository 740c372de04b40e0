apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: zalando-postgres}
spec:
  operator: Zalando Postgres
  read: zalando/postgres-operator a7aaad0a
  owners:
  - resource: {group: acid.zalan.do, versions: [v1], kind: postgresql, plural: postgresqls}
    claims:
    # These are the defaults of the operator's cluster_labels and cluster_name_label.
    - matchLabels:
        application: spilo
        cluster-name: ${owner.metadata.name}
    onDelete:
      byDefault: Deleted
      keepBy: set enable_persistent_volume_claim_deletion to false in the operator's configuration
      doubt: the operator's settings, which decide that and the claims' labels, cannot be seen
      finalizers: [postgres-operator.acid.zalan.do]
    asleepIf: owner.?spec.?numberOfInstances.orValue(1) == 0
    onScaleDown:
      replicas: owner.?spec.?numberOfInstances.orValue(1)
    scaleDown: {}
    policy:
      note: |-
        Only such a cluster gets a finalizer, with which version 2 of that operator skips its own delete
        protection. To have a delete refused all the same, annotate the cluster with unmoor.dev/protect.

        Turn the operator's own claim deletion off first:
          enable_persistent_volume_claim_deletion: false
