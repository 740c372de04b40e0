{{- $scraped := dict "operator" true "agent" .Values.agent.enabled "mover" .Values.movers.enabled }}
{{- range $component, $enabled := $scraped }}
{{- if $enabled }}
{{- $labels := include "unmoor.labels" $component }}
---
apiVersion: v1
kind: Service
metadata:
  name: unmoor-{{ $component }}
  namespace: {{ quote $.Release.Namespace }}
  labels: {{ $labels }}
spec:
  # Each pod is scraped by itself, and most of all one that is not ready.
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{ $labels }}
  ports:
  - {name: metrics, port: 8080, targetPort: http}
{{- if $.Values.metrics.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: unmoor-{{ $component }}
  namespace: {{ quote $.Release.Namespace }}
  labels: {{ merge (fromYaml $labels) ($.Values.metrics.serviceMonitor.labels | default dict) | toJson }}
spec:
  selector:
    matchLabels: {{ $labels }}
  endpoints:
  - port: metrics
    honorLabels: true
    {{- if ne $component "operator" }}
    relabelings:
    - {sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: node}
    {{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- if .Values.metrics.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: unmoor
  namespace: {{ quote $.Release.Namespace }}
  labels: {{ merge (include "unmoor.labels" "operator" | fromYaml) (.Values.metrics.prometheusRule.labels | default dict) | toJson }}
spec:
  {{- .Files.Get "alerts.yaml" | required "metrics.prometheusRule.enabled needs the chart's alerts.yaml" | nindent 2 }}
{{- end }}
