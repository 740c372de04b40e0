{{- if .Values.agent.enabled }}
{{- $agent := .Values.agent }}
{{- $labels := include "unmoor.labels" "agent" }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: unmoor-agent
  namespace: {{ quote $.Release.Namespace }}
  labels: {{ $labels }}
spec:
  selector:
    matchLabels: {{ $labels }}
  updateStrategy:
    # Pods keep their volumes while an agent restarts.
    rollingUpdate: {maxUnavailable: 10%}
  template:
    metadata:
      labels: {{ $labels }}
      {{- with $agent.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: unmoor-agent
      # To see who has a device open.
      hostPID: true
      {{- include "unmoor.pod" (list . $agent) | nindent 6 }}
      containers:
      - name: agent
        args:
        - agent
        - --state-dir={{ $agent.stateDir }}
        - --run-dir={{ $agent.runDir }}
        - --listen=:8080
        - --log-format={{ .Values.logs.format }}
        {{- include "unmoor.daemon" . | nindent 8 }}
        - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
        resources: {{ toJson $agent.resources }}
        securityContext: {privileged: true, runAsUser: 0, runAsGroup: 0, readOnlyRootFilesystem: true}
        volumeMounts:
        - {name: dev, mountPath: /dev}
        - {name: state, mountPath: {{ $agent.stateDir }}}
        - {name: run, mountPath: {{ $agent.runDir }}, mountPropagation: Bidirectional}
        # Shared with the node's own LVM, so that the two take turns.
        - {name: lvm-locks, mountPath: /run/lock/lvm}
        - {name: lvm-run, mountPath: /run/lvm}
        - {name: lvm-config, mountPath: /etc/lvm}
        {{- range $index, $path := $agent.sharedFileSystems }}
        - {name: shared-{{ $index }}, mountPath: {{ $path }}, mountPropagation: HostToContainer}
        {{- end }}
      volumes:
      {{- range $index, $path := $agent.sharedFileSystems }}
      - {name: shared-{{ $index }}, hostPath: {path: {{ $path }}}}
      {{- end }}
      - {name: dev, hostPath: {path: /dev, type: Directory}}
      - {name: state, hostPath: {path: {{ $agent.stateDir }}, type: DirectoryOrCreate}}
      - {name: run, hostPath: {path: {{ $agent.runDir }}, type: DirectoryOrCreate}}
      - {name: lvm-locks, hostPath: {path: /run/lock/lvm, type: DirectoryOrCreate}}
      - {name: lvm-run, hostPath: {path: /run/lvm, type: DirectoryOrCreate}}
      {{- if $agent.lvmConfigDir }}
      - {name: lvm-config, hostPath: {path: {{ $agent.lvmConfigDir }}, type: DirectoryOrCreate}}
      {{- else }}
      - {name: lvm-config, emptyDir: {}}
      {{- end }}
{{- end }}
