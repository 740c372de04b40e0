{{- $isLive := .Capabilities.APIVersions.Has "batch/v1/Job" }}
{{- $isDefined := .Capabilities.APIVersions.Has "unmoor.dev/v1alpha1/TeardownPolicy" }}
{{- $byHook := "chart.unmoor.dev/made-by-hook" }}
{{- $policies := list }}
{{- $roles := list }}
{{- $names := list }}
{{- range $name := uniq (.Values.policies | default list) }}
{{- $file := $.Files.Get (printf "policies/%s.yaml" $name) }}
{{- if not $file }}
{{- fail (printf "policies: there is no ready policy %q; `unmoor policies` lists them" $name) }}
{{- end }}
{{- range splitList "\n---\n" $file }}
{{- $object := fromYaml . }}
{{- if eq $object.kind "TeardownPolicy" }}
{{- $policies = append $policies $object }}
{{- $names = append $names $object.metadata.name }}
{{- else }}
{{- $roles = append $roles $object }}
{{- end }}
{{- end }}
{{- end }}

{{- /* Helm does not remove what a hook made, and would take only its role away. */}}
{{- if $isDefined }}
{{- range (lookup "unmoor.dev/v1alpha1" "TeardownPolicy" "" "").items }}
{{- if and (eq (get (.metadata.annotations | default dict) $byHook) "true") (not (has .metadata.name $names)) }}
{{- fail (printf "the policy %s has been there since the install. To drop it from `policies`, first run: kubectl delete teardownpolicy %s" .metadata.name .metadata.name) }}
{{- end }}
{{- end }}
{{- end }}

{{- if not $isLive }}
{{- range concat $policies $roles }}
---
{{ toYaml . }}
{{- end }}
{{- else if $policies }}
{{- range $policies }}
{{- $owned := dict "meta.helm.sh/release-name" $.Release.Name "meta.helm.sh/release-namespace" $.Release.Namespace }}
{{- $_ := set .metadata "annotations" (set $owned $byHook (toString (not $isDefined))) }}
{{- $_ = set .metadata "labels" (dict "app.kubernetes.io/managed-by" $.Release.Service) }}
{{- end }}
{{- if not $isDefined }}
{{- /* Helm cannot create an object together with its definition. With --wait, that is served before this
hook runs. The next upgrade takes these over. */}}
---
apiVersion: v1
kind: List
metadata:
  name: unmoor-policies
  annotations: {helm.sh/hook: "post-install,post-upgrade,post-rollback"}
items: {{ toJson $policies }}
{{- end }}
{{- /* At an uninstall their kind is gone before Helm comes to them, so it must skip this list. An upgrade goes by
the objects' own annotations, and removes those that are dropped. */}}
---
apiVersion: v1
kind: List
metadata:
  name: unmoor-policies-unless-the-hook-removed-them
  annotations: {helm.sh/resource-policy: keep}
items: {{ toJson (ternary (concat $policies $roles) $roles $isDefined) }}
{{- end }}
