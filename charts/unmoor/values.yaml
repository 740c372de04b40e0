image:
  # No image is published. `cargo xtask image` builds one of this name.
  repository: localhost/unmoor
  # The default is the chart's appVersion.
  tag: ""
  # sha256:…, which takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
  # Names of Secrets in the release's namespace.
  pullSecrets: []

logs:
  # json or text
  format: json
  # error, warn, info or debug
  level: info

operator:
  # One works, and the others stand by.
  replicas: 2
  maxConcurrentRequests: 32
  # 0 for no limit.
  maxRequestsPerSecond: 0
  # There is no memory limit, since memory grows with the objects that policies watch.
  resources:
    requests: {cpu: 50m, memory: 64Mi}
  nodeSelector: {kubernetes.io/os: linux}
  tolerations: []
  # The default prefers a node of its own for each replica.
  affinity: {}
  priorityClassName: ""
  podAnnotations: {}

# Ready policies to apply with their roles, such as [statefulset-claims]. `unmoor policies` lists them.
# A first install that has any needs --wait.
policies: []

# Local volumes: a privileged pod on each node.
agent:
  enabled: false
  # The records and the volumes' files. It must survive a reboot.
  stateDir: /var/lib/unmoor
  # The links that PersistentVolumes name, and jobs' mounts. A reboot must clear it.
  runDir: /run/unmoor
  # The node's LVM settings and metadata backups. Empty for nodes whose /etc is read-only.
  lvmConfigDir: /etc/lvm
  # Where the nodes mount the file systems that jobs have shared storage on, such as [/lus/kauai].
  sharedFileSystems: []
  resources:
    requests: {cpu: 10m, memory: 32Mi}
  nodeSelector: {kubernetes.io/os: linux}
  tolerations: []
  affinity: {}
  # After a reboot, no local volume can be mounted until the agent runs.
  priorityClassName: system-node-critical
  podAnnotations: {}

# Shared file systems and copies. Workers start once you create a DataMover.
movers:
  enabled: false

# Job workflows. They need the agent, and for copies the movers.
workflows:
  enabled: false
  # Existing namespaces in which the account unmoor-scheduler may run jobs.
  namespaces: []

# Both need the Prometheus operator. Give them the labels that your Prometheus selects by.
metrics:
  serviceMonitor:
    enabled: false
    labels: {}
  prometheusRule:
    enabled: false
    labels: {}
