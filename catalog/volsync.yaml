apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: volsync}
spec:
  operator: VolSync
  users:
  - resource: {group: volsync.backube, versions: [v1alpha1], kind: ReplicationSource, plural: replicationsources}
    fields: [{path: spec.sourcePVC}]
  - resource: {group: volsync.backube, versions: [v1alpha1], kind: ReplicationDestination, plural: replicationdestinations}
    fields: [{path: spec.*.destinationPVC}]
