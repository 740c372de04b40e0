apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: argo-workflows}
spec:
  operator: Argo Workflows
  users:
  # A claim's name may be an expression, so each parameter counts as a name too.
  - resource: {group: argoproj.io, versions: [v1alpha1], kind: Workflow, plural: workflows}
    fields: [{path: spec.arguments.parameters.value}]
    ended: {path: status.phase, values: [Succeeded, Failed, Error]}
  - resource: {group: argoproj.io, versions: [v1alpha1], kind: WorkflowTemplate, plural: workflowtemplates}
    fields: [{path: spec.arguments.parameters.value}]
  - resource: {group: argoproj.io, versions: [v1alpha1], kind: CronWorkflow, plural: cronworkflows}
    fields: [{path: spec.workflowSpec.arguments.parameters.value}]
