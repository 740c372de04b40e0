{{- $operator := .Values.operator }}
{{- $labels := include "unmoor.labels" "operator" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: unmoor-operator
  namespace: {{ quote $.Release.Namespace }}
  labels: {{ $labels }}
spec:
  replicas: {{ int $operator.replicas }}
  selector:
    matchLabels: {{ $labels }}
  template:
    metadata:
      labels: {{ $labels }}
      {{- with $operator.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: unmoor-operator
      {{- include "unmoor.pod" (list . $operator) | nindent 6 }}
      {{- if not $operator.affinity }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 100
            podAffinityTerm:
              topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {{ $labels }}
      {{- end }}
      containers:
      - name: operator
        args:
        - operator
        - --features={{ include "unmoor.features" . }}
        - --listen=:8080
        - --log-format={{ .Values.logs.format }}
        - --max-concurrent-requests={{ int $operator.maxConcurrentRequests }}
        {{- with int $operator.maxRequestsPerSecond }}
        - --max-requests-per-second={{ . }}
        {{- end }}
        {{- include "unmoor.daemon" . | nindent 8 }}
        resources: {{ toJson $operator.resources }}
        {{- include "unmoor.unprivileged" . | nindent 8 }}
{{- if gt (int $operator.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: unmoor-operator
  namespace: {{ quote $.Release.Namespace }}
  labels: {{ $labels }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{ $labels }}
{{- end }}
