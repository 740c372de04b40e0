{{- /* Its account exists only while `helm uninstall` runs. A Job that failed stays, for its log. */}}
{{- define "unmoor.hook" -}}
labels: {{ include "unmoor.labels" "uninstall" }}
annotations:
  helm.sh/hook: pre-delete
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded,hook-failed
{{- end }}
{{- /* Only a renderer that has asked a cluster knows its kinds: Helm's install and upgrade, and Argo CD.
A plain `helm template` does not, so applying its output makes neither the Job nor its account. */}}
{{- if .Capabilities.APIVersions.Has "batch/v1/Job" }}
{{- /* A rollback brings this hook back under a later revision. */}}
{{- $revisions := untilStep (int .Release.Revision) (int (add .Release.Revision 100)) 1 }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: unmoor-uninstall
  namespace: {{ quote $.Release.Namespace }}
  {{- include "unmoor.hook" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unmoor-uninstall
  {{- include "unmoor.hook" . | nindent 2 }}
rules:
{{- $definitions := list }}
{{- $policies := list }}
{{- range .Files.Get "definitions.yaml" | splitList "\n---\n" | rest }}
{{- $object := fromYaml . }}
{{- if eq $object.kind "CustomResourceDefinition" }}
{{- $definitions = append $definitions $object.metadata.name }}
{{- else if hasPrefix "ValidatingAdmission" $object.kind }}
{{- $policies = append $policies $object.metadata.name }}
{{- end }}
{{- end }}
# Whatever the features are now, an earlier release may have left objects of any kind.
- apiGroups: [unmoor.dev]
  resources: {{ $definitions | toJson | replace ".unmoor.dev" "" }}
  verbs: [get, list, patch, delete]
# A volume whose agent is gone is noted on its StorageNode.
- apiGroups: [unmoor.dev]
  resources: [storagenodes]
  verbs: [create]
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: {{ toJson $definitions }}
  verbs: [delete]
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
  resourceNames: {{ uniq $policies | toJson }}
  verbs: [delete]
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
  verbs: [get, list]
- apiGroups: [storage.k8s.io]
  resources: [csidrivers]
  resourceNames: [local.unmoor.dev]
  verbs: [get, delete]
- apiGroups: [storage.k8s.io]
  resources: [csistoragecapacities]
  verbs: [list, delete]
# Policies' roles, whose names the chart cannot know.
- apiGroups: [rbac.authorization.k8s.io]
  resources: [clusterroles]
  verbs: [delete]
# To see that the release is being removed. Its records may be in any namespace.
- apiGroups: [""]
  resources: [secrets, configmaps]
  resourceNames:
  {{- range $revisions }}
  - sh.helm.release.v1.{{ $.Release.Name }}.v{{ . }}
  {{- end }}
  verbs: [list]
- apiGroups: [argoproj.io]
  resources: [applications]
  verbs: [list]
# If it is not, the hook removes its Job and its rights.
- apiGroups: [batch]
  resources: [jobs]
  resourceNames: [unmoor-uninstall]
  verbs: [get, delete]
- apiGroups: [rbac.authorization.k8s.io]
  resources: [clusterrolebindings, rolebindings]
  resourceNames: [unmoor-uninstall, unmoor-uninstall-as-operator]
  verbs: [delete]
{{- range $role := list "unmoor-uninstall" "unmoor-operator" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ ternary $role "unmoor-uninstall-as-operator" (eq $role "unmoor-uninstall") }}
  {{- include "unmoor.hook" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $role }}}
subjects:
- {kind: ServiceAccount, name: unmoor-uninstall, namespace: {{ quote $.Release.Namespace }}}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: unmoor-uninstall-as-operator
  namespace: {{ quote $.Release.Namespace }}
  {{- include "unmoor.hook" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: unmoor-operator}
subjects:
- {kind: ServiceAccount, name: unmoor-uninstall, namespace: {{ quote $.Release.Namespace }}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: unmoor-uninstall
  namespace: {{ quote $.Release.Namespace }}
  labels: {{ include "unmoor.labels" "uninstall" }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-weight: "1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-succeeded,hook-failed
spec:
  # Within Helm's default timeout, so that a pod which starts late does not uninstall unasked.
  activeDeadlineSeconds: 280
  # A refusal would only be repeated.
  backoffLimit: 0
  template:
    metadata:
      labels: {{ include "unmoor.labels" "uninstall" }}
    spec:
      serviceAccountName: unmoor-uninstall
      restartPolicy: Never
      {{- include "unmoor.pod" (list . (omit .Values.operator "affinity")) | nindent 6 }}
      containers:
      - name: uninstall
        args:
        - uninstall
        - --yes
        - --unmoor-namespace={{ .Release.Namespace }}
        - --hook-of={{ .Release.Name }}
        - --first-revision={{ first $revisions }}
        - --last-revision={{ last $revisions }}
        {{- include "unmoor.container" . | nindent 8 }}
        resources: {{ toJson .Values.operator.resources }}
        {{- include "unmoor.unprivileged" . | nindent 8 }}
{{- end }}
