{{- /* The value of --features, which also chooses the roles. */}}
{{- define "unmoor.features" -}}
{{- $volumes := ternary "volumes" "" .Values.agent.enabled }}
{{- $movers := ternary "movers" "" .Values.movers.enabled }}
{{- $workflows := ternary "workflows" "" .Values.workflows.enabled }}
{{- list $volumes $movers $workflows | compact | join "," | default "none" }}
{{- end }}

{{- define "unmoor.image" -}}
{{- $image := .Values.image }}
{{- if $image.digest }}
{{- printf "%s@%s" $image.repository $image.digest }}
{{- else }}
{{- printf "%s:%s" $image.repository ($image.tag | default .Chart.AppVersion) }}
{{- end }}
{{- end }}

{{- /* Takes a component's name. */}}
{{- define "unmoor.labels" -}}
{app.kubernetes.io/name: unmoor, app.kubernetes.io/component: {{ . }}}
{{- end }}

{{- /* Where a pod runs. Takes a list of the root and a component's values. */}}
{{- define "unmoor.pod" -}}
enableServiceLinks: false
{{- range $field, $value := pick (last .) "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
{{- if $value }}
{{ $field }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- with (first .).Values.image.pullSecrets }}
imagePullSecrets:
{{- range . }}
- name: {{ quote . }}
{{- end }}
{{- end }}
{{- end }}

{{- define "unmoor.container" -}}
image: {{ include "unmoor.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
{{- end }}

{{- /* Ends in the list of variables, so that a container can add its own. */}}
{{- define "unmoor.daemon" -}}
{{ include "unmoor.container" . }}
ports:
- {name: http, containerPort: 8080}
livenessProbe:
  httpGet: {path: /healthz, port: http}
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /readyz, port: http}
  timeoutSeconds: 5
  periodSeconds: 5
env:
- {name: RUST_LOG, value: "{{ .Values.logs.level }},kube=off"}
- {name: UNMOOR_NAMESPACE, value: {{ quote .Release.Namespace }}}
# With these the pod owns its Lease, which then goes with it.
- {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
- {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
- {name: POD_UID, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}
{{- end }}

{{- /* Meets the restricted Pod Security Standard. */}}
{{- define "unmoor.unprivileged" -}}
securityContext:
  runAsNonRoot: true
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}
  seccompProfile: {type: RuntimeDefault}
{{- end }}
