apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: kubeflow}
spec:
  operator: Kubeflow
  users:
  - resource: {group: kubeflow.org, versions: [v1], kind: Notebook, plural: notebooks}
  - resource: {group: kubeflow.org, versions: [v1beta1], kind: Workspace, plural: workspaces}
    fields:
    - path: spec.podTemplate.volumes.home
    - path: spec.podTemplate.volumes.data.pvcName
