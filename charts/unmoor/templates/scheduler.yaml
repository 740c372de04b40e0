{{- if .Values.workflows.enabled }}
{{- range .Values.workflows.namespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: unmoor-scheduler, namespace: {{ quote . }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: unmoor-scheduler-jobs}
subjects:
- {kind: ServiceAccount, name: unmoor-scheduler, namespace: {{ quote $.Release.Namespace }}}
{{- end }}
{{- end }}
