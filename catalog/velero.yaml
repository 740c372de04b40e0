apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: velero}
spec:
  operator: Velero
  users:
  - resource: {group: velero.io, versions: [v2alpha1], kind: DataUpload, plural: datauploads}
    fields: [{path: spec.sourcePVC, namespacePath: spec.sourceNamespace}]
    ended: &ended {path: status.phase, values: [Completed, Failed, Canceled]}
  - resource: {group: velero.io, versions: [v2alpha1], kind: DataDownload, plural: datadownloads}
    fields: [{path: spec.targetVolume.pvc, namespacePath: spec.targetVolume.namespace}]
    ended: *ended
