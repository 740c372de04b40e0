apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: cassandra}
spec:
  operator: cass-operator
  read: k8ssandra/cass-operator d5697290
  owners:
  # It has no ready policy: the operator clears every finalizer, so none can hold this owner.
  - resource: {group: cassandra.datastax.com, versions: [v1beta1], kind: CassandraDatacenter, plural: cassandradatacenters}
    claims:
    - matchLabels:
        cassandra.datastax.com/datacenter: ${owner.metadata.name}
        app.kubernetes.io/managed-by: cass-operator
    # Before v1.23.0 the label held spec.datacenterName, which only the cluster's name makes unique.
    - matchLabels:
        cassandra.datastax.com/datacenter: >-
          ${owner.?spec.?datacenterName.orValue(owner.metadata.name)
          .split("").filter(it, "abcdefghijklmnopqrstuvwxyz0123456789-_.".contains(it.lowerAscii())).join("")}
        app.kubernetes.io/managed-by: cass-operator
      where: >-
        object.metadata.labels[?"cassandra.datastax.com/cluster"].orValue("")
        == owner.?spec.?clusterName.orValue("")
        .split("").filter(it, "abcdefghijklmnopqrstuvwxyz0123456789-_.".contains(it.lowerAscii())).join("")
      example:
        labels: {cassandra.datastax.com/cluster: ProdEU}
        owner: {spec: {clusterName: Prod (EU), datacenterName: NAME East}}
    onDelete:
      byDefault: Deleted
      deletesIf: >-
        owner.metadata.?annotations[?"cassandra.datastax.com/delete-pvc"].orValue("") != "false"
        && ("finalizer.cassandra.datastax.com" in owner.metadata.?finalizers.orValue([])
        || !owner.metadata.?annotations[?"cassandra.datastax.com/no-finalizer"].hasValue())
      keepBy: annotate the CassandraDatacenter with cassandra.datastax.com/delete-pvc=false
      finalizers: [finalizer.cassandra.datastax.com]
    asleepIf: owner.?spec.?stopped.orValue(false)
    # The first racks get the nodes that are left over.
    onScaleDown:
      replicas: >-
        [owner.?spec.?racks.orValue([])].map(racks, size(racks) == 0 ? owner.?spec.?size.orValue(1) : owner.?spec.?size.orValue(1) / size(racks)
        + ([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].exists(place, place < owner.?spec.?size.orValue(1) % size(racks)
        && racks[place].name == object.metadata.labels[?"cassandra.datastax.com/rack"].orValue("")) ? 1 : 0))[0]
      deletesIf: "true"
    scaleDown:
      keptIf: owner.metadata.?annotations[?"cassandra.datastax.com/delete-pvc"].orValue("") == "false"
