apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: kserve}
spec:
  operator: KServe
  users:
  - resource: {group: serving.kserve.io, versions: [v1beta1], kind: InferenceService, plural: inferenceservices}
    fields:
    - {path: spec.*.*.storageUri, prefix: "pvc://"}
    - {path: spec.*.storageUris.uri, prefix: "pvc://"}
