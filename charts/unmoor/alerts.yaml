# A Prometheus rule file. The chart installs it as a PrometheusRule, and docs/monitoring.md explains it.
groups:
- name: unmoor
  rules:
  - alert: UnmoorNoLeader
    expr: absent(unmoor_leader == 1)
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No unmoor operator is at work, so nothing that it holds can be deleted.
      description: Check the pods of deployment/unmoor-operator, and that they are scraped.
  - alert: UnmoorStandingDown
    expr: max(unmoor_uninstalling) == 1
    for: 15m
    labels: {severity: critical}
    annotations:
      summary: An uninstall of unmoor has stopped partway, and the operator writes nothing.
      description: "`unmoor status` says how to finish it, and how to go on using unmoor."
  - alert: UnmoorCannotRead
    expr: max(unmoor_unreadable_kinds) > 0
    for: 10m
    labels: {severity: critical}
    annotations:
      summary: The unmoor operator cannot read a kind that it needs.
      description: Its log and /readyz name the missing definition or right.
  # The reasons that are left out end by themselves, and the two kinds have alerts of their own.
  - alert: UnmoorBlocked
    expr: >-
      max by (kind, reason) (
        unmoor_blocker_age_seconds{kind!~"TeardownPolicy|StorageNode", reason!~"Delayed|Copying|Wiping"}
      ) > 3600
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: A {{ $labels.kind }} has waited for over an hour, with the reason {{ $labels.reason }}.
      description: "`unmoor status` names it, and what is in its way."
  - alert: UnmoorPolicyNotReady
    expr: max(unmoor_policies{ready="false"}) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: A TeardownPolicy is not ready.
      description: "`unmoor status` names it, and its own status says why."
  - alert: UnmoorAgentDown
    expr: max(unmoor_blockers{kind="StorageNode", reason="AgentUnreachable"}) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: A node's unmoor agent is not running, so its volumes are neither prepared nor released.
      description: "`unmoor status` names the node."
  - alert: UnmoorErrors
    expr: sum by (job, category) (rate(unmoor_errors_total[5m])) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "{{ $labels.job }} keeps meeting errors of the category {{ $labels.category }}."
      description: See `unmoor status` for the blockers that they cause, and the pods' logs.
  - alert: UnmoorNotReady
    expr: unmoor_ready == 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: The unmoor pod {{ $labels.pod }} runs, and cannot do its work.
      description: Its log and /readyz say why.
  # One that dies is replaced, and is no cause for alarm.
  - alert: UnmoorWatchesDie
    expr: max by (job) (min_over_time(rate(unmoor_dead_watches_total[5m])[15m:1m])) > 0
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: Watches of {{ $labels.job }} keep falling silent, so it learns of changes late.
      description: Check the network, and any proxy before the API server. The pods' logs name the kinds.
  - alert: UnmoorClaimsNotCovered
    expr: max(unmoor_trash_uncovered_claims) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: Some claims ask for the trash, and their volumes would not go there.
      description: "`unmoor trash` lists them as NotCovered, and says why."
  - alert: UnmoorTrashRemoved
    expr: max by (storage_class) (unmoor_trash_removed) == 1
    for: 1m
    labels: {severity: warning}
    annotations:
      summary: The class {{ $labels.storage_class }} has lost its trash, so deleting a claim erases its data at once.
      description: Put unmoor.dev/delete-after back. If it was meant, remove the class's annotation unmoor.dev/trash-removed.
  - alert: UnmoorPurgeHangs
    expr: max(unmoor_trash_purge_overdue_seconds) > 3600
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: A volume should have been erased over an hour ago, and still takes up its storage.
      description: "`unmoor trash` names it, and what holds it up."
  # The limit spares a volume for its first hour.
  - alert: UnmoorTrashOverLimit
    expr: max by (claim_namespace) (unmoor_trash_over_limit_bytes) > 0
    for: 2h
    labels: {severity: warning}
    annotations:
      summary: The trash of namespace {{ $labels.claim_namespace }} stays above its class's limit.
      description: "`unmoor trash` lists what is kept there."
