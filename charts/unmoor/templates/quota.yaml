{{- $classes := list .Values.operator.priorityClassName (ternary .Values.agent.priorityClassName "" .Values.agent.enabled) }}
{{- $critical := list }}
{{- range uniq $classes }}
{{- if has . (list "system-node-critical" "system-cluster-critical") }}
{{- $critical = append $critical . }}
{{- end }}
{{- end }}
{{- if $critical }}
# GKE admits these priority classes only where a quota has them in its scope. This one limits nothing.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: unmoor-critical-pods
  namespace: {{ quote .Release.Namespace }}
spec:
  scopeSelector:
    matchExpressions:
    - {scopeName: PriorityClass, operator: In, values: {{ toJson $critical }}}
{{- end }}
