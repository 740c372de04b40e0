apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: k8up}
spec:
  operator: K8up
  users:
  - resource: {group: k8up.io, versions: [v1], kind: Restore, plural: restores}
    fields: [{path: spec.restoreMethod.folder.claimName}]
  - resource: {group: k8up.io, versions: [v1], kind: Archive, plural: archives}
    fields: [{path: spec.restoreMethod.folder.claimName}]
  - resource: {group: k8up.io, versions: [v1], kind: Backup, plural: backups}
  - resource: {group: k8up.io, versions: [v1], kind: Check, plural: checks}
  - resource: {group: k8up.io, versions: [v1], kind: Prune, plural: prunes}
  - resource: {group: k8up.io, versions: [v1], kind: Schedule, plural: schedules}
