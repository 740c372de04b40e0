{{- /* What the schema cannot say, or cannot say clearly. */}}
{{- $definition := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "teardownpolicies.unmoor.dev" }}
{{- $home := dig "metadata" "annotations" "unmoor.dev/installed-in" "unmoor-system" $definition }}
{{- if and $definition (ne $home .Release.Namespace) }}
{{- fail (printf "unmoor is installed in the namespace %s, and a cluster can have it only once; use that namespace, or first uninstall it" $home) }}
{{- end }}

{{- if and .Values.workflows.enabled (not .Values.agent.enabled) }}
{{- fail "workflows.enabled needs agent.enabled, since job storage is made of local volumes" }}
{{- end }}

{{- $state := printf "%s/" .Values.agent.stateDir }}
{{- $run := printf "%s/" .Values.agent.runDir }}
{{- if or (hasPrefix $state $run) (hasPrefix $run $state) }}
{{- fail "agent.stateDir and agent.runDir must not overlap: a reboot has to keep the first and clear the second" }}
{{- end }}

{{- /* Nothing would remove these objects' finalizers, or say why they stay. */}}
{{- $kinds := dict "agent" (list "LocalVolume") "movers" (list "SharedFileSystem" "DataMover" "DataMovement") "workflows" (list "Workflow" "PersistentStorage") }}
{{- range $feature, $own := $kinds }}
{{- range $kind := $own }}
{{- if and (not (get $.Values $feature).enabled) ($.Capabilities.APIVersions.Has (printf "unmoor.dev/v1alpha1/%s" $kind)) }}
{{- with get (lookup "unmoor.dev/v1alpha1" $kind "" "") "items" }}
{{- fail (printf "%s.enabled is false, but %s %s exists and needs it; set it to true, or first delete every %s" $feature $kind (first .).metadata.name $kind) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- if and .Values.agent.enabled (.Capabilities.APIVersions.Has "unmoor.dev/v1alpha1/LocalVolume") }}
{{- $folders := dict "state" .Values.agent.stateDir "run" .Values.agent.runDir }}
{{- range lookup "apps/v1" "DaemonSet" .Release.Namespace "unmoor-agent" | dig "spec" "template" "spec" "volumes" list }}
{{- if and (hasKey $folders .name) (ne .hostPath.path (get $folders .name)) (get (lookup "unmoor.dev/v1alpha1" "LocalVolume" "" "") "items") }}
{{- fail (printf "agent.%sDir must stay %s while any LocalVolume exists, or the agents lose track of their volumes" .name .hostPath.path) }}
{{- end }}
{{- end }}
{{- end }}
