{{- /* Not in crds/, which Helm never upgrades. Read as a file, so that nothing in it is taken for a template. */}}
{{ .Files.Get "definitions.yaml" | replace ": unmoor-system" ": 'unmoor-system'" | replace "unmoor-system" .Release.Namespace }}
