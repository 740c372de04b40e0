{{- /* Written by `cargo xtask generate`. Do not edit. */}}
{{- $features := include "unmoor.features" . }}
{{- if has $features (list "volumes" "volumes,movers" "volumes,workflows" "volumes,movers,workflows") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unmoor-agent
rules:
- apiGroups:
  - unmoor.dev
  resources:
  - localvolumes
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - unmoor.dev
  resources:
  - storagenodes
  verbs:
  - get
  - list
  - watch
  - create
- apiGroups:
  - unmoor.dev
  resources:
  - localvolumes/status
  - storagenodes/status
  verbs:
  - patch
- apiGroups:
  - storage.k8s.io
  resources:
  - storageclasses
  verbs:
  - get
  - list
  - watch
{{- end }}
{{- if has $features (list "volumes" "volumes,movers" "volumes,workflows" "volumes,movers,workflows") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: unmoor-agent
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: unmoor-agent
subjects:
- kind: ServiceAccount
  name: unmoor-agent
  namespace: {{ quote $.Release.Namespace }}
{{- end }}
{{- if has $features (list "volumes" "volumes,movers" "volumes,workflows" "volumes,movers,workflows") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: unmoor-agent
  namespace: {{ quote $.Release.Namespace }}
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - create
  - update
- apiGroups:
  - security.openshift.io
  resourceNames:
  - privileged
  resources:
  - securitycontextconstraints
  verbs:
  - use
{{- end }}
{{- if has $features (list "volumes" "volumes,movers" "volumes,workflows" "volumes,movers,workflows") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: unmoor-agent
  namespace: {{ quote $.Release.Namespace }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: unmoor-agent
subjects:
- kind: ServiceAccount
  name: unmoor-agent
  namespace: {{ quote $.Release.Namespace }}
{{- end }}
{{- if has $features (list "volumes" "volumes,movers" "volumes,workflows" "volumes,movers,workflows") }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: unmoor-agent
  namespace: {{ quote $.Release.Namespace }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unmoor-catalog-readers
rules:
- apiGroups:
  - unmoor.dev
  resources:
  - catalogentries
  verbs:
  - get
  - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: unmoor-catalog-readers
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: unmoor-catalog-readers
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: Group
  name: system:authenticated
{{- if has $features (list "movers" "volumes,movers" "volumes,movers,workflows") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unmoor-mover
rules:
- apiGroups:
  - unmoor.dev
  resources:
  - datamovements
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - unmoor.dev
  resources:
  - datamovements/status
  verbs:
  - patch
{{- end }}
{{- if has $features (list "movers" "volumes,movers" "volumes,movers,workflows") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: unmoor-mover
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: unmoor-mover
subjects:
- kind: ServiceAccount
  name: unmoor-mover
  namespace: {{ quote $.Release.Namespace }}
{{- end }}
{{- if has $features (list "movers" "volumes,movers" "volumes,movers,workflows") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: unmoor-mover
  namespace: {{ quote $.Release.Namespace }}
rules:
- apiGroups:
  - security.openshift.io
  resourceNames:
  - privileged
  resources:
  - securitycontextconstraints
  verbs:
  - use
{{- end }}
{{- if has $features (list "movers" "volumes,movers" "volumes,movers,workflows") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: unmoor-mover
  namespace: {{ quote $.Release.Namespace }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: unmoor-mover
subjects:
- kind: ServiceAccount
  name: unmoor-mover
  namespace: {{ quote $.Release.Namespace }}
{{- end }}
{{- if has $features (list "movers" "volumes,movers" "volumes,movers,workflows") }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: unmoor-mover
  namespace: {{ quote $.Release.Namespace }}
{{- end }}
---
aggregationRule:
  clusterRoleSelectors:
  - matchLabels:
      unmoor.dev/aggregate-to-operator: "true"
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unmoor-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: unmoor-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: unmoor-operator
subjects:
- kind: ServiceAccount
  name: unmoor-operator
  namespace: {{ quote $.Release.Namespace }}
{{- if has $features (list "none") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: unmoor-operator
  namespace: {{ quote $.Release.Namespace }}
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
{{- end }}
{{- if has $features (list "movers") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: unmoor-operator
  namespace: {{ quote $.Release.Namespace }}
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
- apiGroups:
  - apps
  resources:
  - daemonsets
  verbs:
  - create
  - patch
  - delete
{{- end }}
{{- if has $features (list "volumes,movers" "volumes,movers,workflows") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: unmoor-operator
  namespace: {{ quote $.Release.Namespace }}
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
- apiGroups:
  - apps
  resources:
  - daemonsets
  verbs:
  - create
  - patch
  - delete
- apiGroups:
  - storage.k8s.io
  resources:
  - csistoragecapacities
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
{{- end }}
{{- if has $features (list "volumes" "volumes,workflows") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: unmoor-operator
  namespace: {{ quote $.Release.Namespace }}
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
- apiGroups:
  - storage.k8s.io
  resources:
  - csistoragecapacities
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: unmoor-operator
  namespace: {{ quote $.Release.Namespace }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: unmoor-operator
subjects:
- kind: ServiceAccount
  name: unmoor-operator
  namespace: {{ quote $.Release.Namespace }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: unmoor-operator
  namespace: {{ quote $.Release.Namespace }}
---
apiVersion: v1
items:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    labels:
      unmoor.dev/aggregate-to-operator: "true"
    name: unmoor-operator-base
  rules:
  - apiGroups:
    - unmoor.dev
    resources:
    - teardownpolicies
    verbs:
    - get
    - list
    - watch
    - patch
  - apiGroups:
    - unmoor.dev
    resources:
    - teardowns
    - teardownslices
    verbs:
    - get
    - list
    - watch
    - create
    - patch
    - delete
  - apiGroups:
    - unmoor.dev
    resources:
    - trashrequests
    verbs:
    - get
    - list
    - watch
    - delete
  - apiGroups:
    - unmoor.dev
    resources:
    - catalogentries
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - unmoor.dev
    resources:
    - teardownpolicies/status
    - teardowns/status
    - trashrequests/status
    verbs:
    - patch
  - apiGroups:
    - apiextensions.k8s.io
    resources:
    - customresourcedefinitions
    verbs:
    - get
    - list
    - watch
    - patch
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - clusterroles
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - namespaces
    - persistentvolumes
    - persistentvolumeclaims
    verbs:
    - get
    - list
    - watch
    - patch
  - apiGroups:
    - storage.k8s.io
    resources:
    - storageclasses
    verbs:
    - get
    - list
    - watch
    - patch
  - apiGroups:
    - storage.k8s.io
    resources:
    - volumeattachments
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - apps
    resources:
    - statefulsets
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - events.k8s.io
    resources:
    - events
    verbs:
    - create
kind: List
metadata:
  name: unmoor-operator-base
---
apiVersion: v1
items:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    labels:
      unmoor.dev/aggregate-to-operator: "true"
    name: unmoor-operator-claim-users
  rules:
  - apiGroups:
    - apps.kruise.io
    resources:
    - clonesets
    - statefulsets
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - argoproj.io
    resources:
    - workflows
    - workflowtemplates
    - cronworkflows
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - cdi.kubevirt.io
    resources:
    - datavolumes
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - k8up.io
    resources:
    - restores
    - archives
    - backups
    - checks
    - prunes
    - schedules
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - kubeflow.org
    resources:
    - notebooks
    - workspaces
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - kubevirt.io
    resources:
    - virtualmachines
    - virtualmachineinstances
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - ray.io
    resources:
    - rayclusters
    - rayservices
    - rayjobs
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - serving.kserve.io
    resources:
    - inferenceservices
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - sparkoperator.k8s.io
    resources:
    - sparkapplications
    - scheduledsparkapplications
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - tekton.dev
    resources:
    - pipelineruns
    - taskruns
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - velero.io
    resources:
    - datauploads
    - datadownloads
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - volsync.backube
    resources:
    - replicationsources
    - replicationdestinations
    verbs:
    - get
    - list
    - watch
kind: List
metadata:
  name: unmoor-operator-claim-users
{{- if has $features (list "volumes" "volumes,movers" "volumes,workflows" "volumes,movers,workflows") }}
---
apiVersion: v1
items:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    labels:
      unmoor.dev/aggregate-to-operator: "true"
    name: unmoor-operator-local-volumes
  rules:
  - apiGroups:
    - unmoor.dev
    resources:
    - localvolumes
    - storagenodes
    verbs:
    - get
    - list
    - watch
    - create
    - patch
    - delete
  - apiGroups:
    - unmoor.dev
    resources:
    - localvolumes/status
    - storagenodes/status
    verbs:
    - patch
  - apiGroups:
    - ""
    resources:
    - persistentvolumeclaims/status
    verbs:
    - patch
kind: List
metadata:
  name: unmoor-operator-local-volumes
{{- end }}
{{- if has $features (list "movers" "volumes,movers" "volumes,movers,workflows") }}
---
apiVersion: v1
items:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    labels:
      unmoor.dev/aggregate-to-operator: "true"
    name: unmoor-operator-movers
  rules:
  - apiGroups:
    - unmoor.dev
    resources:
    - sharedfilesystems
    - datamovements
    verbs:
    - get
    - list
    - watch
    - patch
  - apiGroups:
    - unmoor.dev
    resources:
    - datamovers
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - unmoor.dev
    resources:
    - sharedfilesystems/status
    - datamovers/status
    - datamovements/status
    verbs:
    - patch
  - apiGroups:
    - unmoor.dev
    resources:
    - localvolumes
    verbs:
    - get
    - list
    - watch
kind: List
metadata:
  name: unmoor-operator-movers
{{- end }}
{{- if has $features (list "volumes,movers" "volumes,movers,workflows") }}
---
apiVersion: v1
items:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    labels:
      unmoor.dev/aggregate-to-operator: "true"
    name: unmoor-operator-volumes
  rules:
  - apiGroups:
    - ""
    resources:
    - persistentvolumes
    - persistentvolumeclaims
    verbs:
    - create
    - delete
  - apiGroups:
    - ""
    resources:
    - pods
    - replicationcontrollers
    - persistentvolumeclaims
    - nodes
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - apps
    resources:
    - statefulsets
    - deployments
    - replicasets
    - daemonsets
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - batch
    resources:
    - jobs
    - cronjobs
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - groupsnapshot.storage.k8s.io
    resources:
    - volumegroupsnapshots
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - snapshot.storage.k8s.io
    resources:
    - volumesnapshots
    verbs:
    - get
    - list
    - watch
kind: List
metadata:
  name: unmoor-operator-volumes
{{- end }}
{{- if has $features (list "movers") }}
---
apiVersion: v1
items:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    labels:
      unmoor.dev/aggregate-to-operator: "true"
    name: unmoor-operator-volumes
  rules:
  - apiGroups:
    - ""
    resources:
    - persistentvolumes
    - persistentvolumeclaims
    verbs:
    - create
    - delete
  - apiGroups:
    - ""
    resources:
    - pods
    - replicationcontrollers
    - persistentvolumeclaims
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - apps
    resources:
    - statefulsets
    - deployments
    - replicasets
    - daemonsets
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - batch
    resources:
    - jobs
    - cronjobs
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - groupsnapshot.storage.k8s.io
    resources:
    - volumegroupsnapshots
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - snapshot.storage.k8s.io
    resources:
    - volumesnapshots
    verbs:
    - get
    - list
    - watch
kind: List
metadata:
  name: unmoor-operator-volumes
{{- end }}
{{- if has $features (list "volumes" "volumes,workflows") }}
---
apiVersion: v1
items:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    labels:
      unmoor.dev/aggregate-to-operator: "true"
    name: unmoor-operator-volumes
  rules:
  - apiGroups:
    - ""
    resources:
    - persistentvolumes
    verbs:
    - create
    - delete
  - apiGroups:
    - ""
    resources:
    - pods
    - replicationcontrollers
    - persistentvolumeclaims
    - nodes
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - apps
    resources:
    - statefulsets
    - deployments
    - replicasets
    - daemonsets
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - batch
    resources:
    - jobs
    - cronjobs
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - groupsnapshot.storage.k8s.io
    resources:
    - volumegroupsnapshots
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - snapshot.storage.k8s.io
    resources:
    - volumesnapshots
    verbs:
    - get
    - list
    - watch
kind: List
metadata:
  name: unmoor-operator-volumes
{{- end }}
{{- if has $features (list "volumes,workflows" "volumes,movers,workflows") }}
---
apiVersion: v1
items:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    labels:
      unmoor.dev/aggregate-to-operator: "true"
    name: unmoor-operator-workflows
  rules:
  - apiGroups:
    - unmoor.dev
    resources:
    - workflows
    verbs:
    - get
    - list
    - watch
    - patch
  - apiGroups:
    - unmoor.dev
    resources:
    - persistentstorages
    verbs:
    - get
    - list
    - watch
    - create
    - patch
    - delete
  - apiGroups:
    - unmoor.dev
    resources:
    - workflows/status
    - persistentstorages/status
    verbs:
    - patch
  - apiGroups:
    - unmoor.dev
    resources:
    - sharedfilesystems
    - datamovers
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - unmoor.dev
    resources:
    - datamovements
    verbs:
    - get
    - list
    - watch
    - create
    - delete
kind: List
metadata:
  name: unmoor-operator-workflows
{{- end }}
{{- if has $features (list "volumes,workflows" "volumes,movers,workflows") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unmoor-scheduler
rules:
- apiGroups:
  - unmoor.dev
  resources:
  - storagenodes
  verbs:
  - get
  - list
- apiGroups:
  - storage.k8s.io
  resources:
  - storageclasses
  verbs:
  - get
{{- end }}
{{- if has $features (list "volumes,workflows" "volumes,movers,workflows") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: unmoor-scheduler
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: unmoor-scheduler
subjects:
- kind: ServiceAccount
  name: unmoor-scheduler
  namespace: {{ quote $.Release.Namespace }}
{{- end }}
{{- if has $features (list "volumes,workflows" "volumes,movers,workflows") }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: unmoor-scheduler
  namespace: {{ quote $.Release.Namespace }}
{{- end }}
{{- if has $features (list "volumes,workflows" "volumes,movers,workflows") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unmoor-scheduler-jobs
rules:
- apiGroups:
  - unmoor.dev
  resources:
  - workflows
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - unmoor.dev
  resources:
  - persistentstorages
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - unmoor.dev
  resources:
  - datamovements
  verbs:
  - get
  - create
  - delete
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
  name: unmoor-trash-requests
rules:
- apiGroups:
  - unmoor.dev
  resources:
  - trashrequests
  verbs:
  - get
  - list
  - watch
  - create
  - delete
