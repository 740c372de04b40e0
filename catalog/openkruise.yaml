apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: openkruise}
spec:
  operator: OpenKruise
  users:
  - resource: {group: apps.kruise.io, versions: [v1alpha1], kind: CloneSet, plural: clonesets}
  - resource: {group: apps.kruise.io, versions: [v1beta1], kind: StatefulSet, plural: statefulsets}
    hasOrdinals: true
