apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: tekton}
spec:
  operator: Tekton
  users:
  - resource: {group: tekton.dev, versions: [v1], kind: PipelineRun, plural: pipelineruns}
    ended: &ended {path: status.completionTime}
  - resource: {group: tekton.dev, versions: [v1], kind: TaskRun, plural: taskruns}
    ended: *ended
