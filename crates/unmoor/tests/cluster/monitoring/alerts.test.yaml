# For `promtool test rules`. Each case lists every alert that fires, so a stray one fails it too.
rule_files: [../../../../../charts/unmoor/alerts.yaml]
tests:
- name: a failover, long waits that end by themselves and a single error are no cause for alarm
  interval: 1m
  input_series:
  - {series: 'unmoor_leader{pod="a"}', values: 1x9 stale}
  - {series: 'unmoor_leader{pod="b"}', values: 0x12 1x30}
  - {series: 'unmoor_uninstalling', values: 0x15 1x5 0x20}
  - {series: 'unmoor_unreadable_kinds', values: _x13 19 0x30}
  - {series: 'unmoor_policies{ready="true"}', values: 3x40}
  - {series: 'unmoor_policies{ready="false"}', values: 0x40}
  - {series: 'unmoor_blockers{kind="StorageNode", reason="AgentUnreachable"}', values: 1x10 stale}
  - {series: 'unmoor_blocker_age_seconds{kind="Teardown", reason="Delayed"}', values: 7200+60x40}
  - {series: 'unmoor_blocker_age_seconds{kind="LocalVolume", reason="Wiping"}', values: 7200+60x40}
  - {series: 'unmoor_blocker_age_seconds{kind="SharedFileSystem", reason="Copying"}', values: 7200+60x40}
  - {series: 'unmoor_blocker_age_seconds{kind="Teardown", reason="InUse"}', values: 0+60x40}
  - {series: 'unmoor_errors_total{category="server"}', values: 0x5 1x35}
  - {series: 'unmoor_ready{pod="a"}', values: 0x5 1x35}
  - {series: 'unmoor_dead_watches_total{job="unmoor-agent", pod="a"}', values: 0x15 4x25}
  - {series: 'unmoor_dead_watches_total{job="unmoor-agent", pod="b"}', values: 0x19 4x21}
  - {series: 'unmoor_trash_uncovered_claims', values: 0x5 3x5 0x30}
  - {series: 'unmoor_trash_purge_overdue_seconds', values: 0+60x40}
  - {series: 'unmoor_trash_over_limit_bytes{claim_namespace="shop"}', values: 5x40}
  promql_expr_test:
  - {eval_time: 40m, expr: 'last_over_time(ALERTS{alertstate="firing"}[40m])', exp_samples: []}

- name: standbys alone are no leader
  interval: 1m
  input_series:
  - {series: 'unmoor_leader{pod="a"}', values: 0x10}
  promql_expr_test: &no-leader
  - eval_time: 6m
    expr: &firing count by (alertname, kind, reason, category) (ALERTS{alertstate="firing"})
    exp_samples: [{labels: '{alertname="UnmoorNoLeader"}', value: 1}]

- name: nor is an operator that is not scraped
  interval: 1m
  input_series:
  - {series: up, values: 1x10}
  promql_expr_test: *no-leader

- name: each lasting trouble fires once, even with two operators at work
  interval: 1m
  input_series:
  - {series: 'unmoor_leader{pod="a"}', values: 1x20}
  - {series: 'unmoor_leader{pod="b"}', values: 1x20}
  - {series: 'unmoor_uninstalling{pod="a"}', values: 1x20}
  - {series: 'unmoor_uninstalling{pod="b"}', values: 1x20}
  - {series: 'unmoor_unreadable_kinds', values: 1x20}
  - {series: 'unmoor_policies{ready="false"}', values: 1x20}
  - {series: 'unmoor_blocker_age_seconds{kind="TeardownPolicy", reason="Forbidden"}', values: 7200+60x20}
  - {series: 'unmoor_blockers{kind="StorageNode", reason="AgentUnreachable"}', values: 2x20}
  - {series: 'unmoor_blocker_age_seconds{kind="StorageNode", reason="AgentUnreachable"}', values: 7200+60x20}
  - {series: 'unmoor_blocker_age_seconds{pod="a", kind="Teardown", reason="InUse"}', values: 3000+60x20}
  - {series: 'unmoor_blocker_age_seconds{pod="b", kind="Teardown", reason="InUse"}', values: 3000+60x20}
  - {series: 'unmoor_errors_total{category="forbidden"}', values: 0+4x20}
  - {series: 'unmoor_errors_total{category="server"}', values: 7x20}
  - {series: 'unmoor_ready{pod="a"}', values: 0x20}
  - {series: 'unmoor_dead_watches_total{job="unmoor-agent"}', values: 0+2x20}
  promql_expr_test:
  - eval_time: 20m
    expr: *firing
    exp_samples:
    - {labels: '{alertname="UnmoorStandingDown"}', value: 1}
    - {labels: '{alertname="UnmoorCannotRead"}', value: 1}
    - {labels: '{alertname="UnmoorBlocked", kind="Teardown", reason="InUse"}', value: 1}
    - {labels: '{alertname="UnmoorPolicyNotReady"}', value: 1}
    - {labels: '{alertname="UnmoorAgentDown"}', value: 1}
    - {labels: '{alertname="UnmoorErrors", category="forbidden"}', value: 1}
    - {labels: '{alertname="UnmoorNotReady"}', value: 1}
    - {labels: '{alertname="UnmoorWatchesDie"}', value: 1}
  alert_rule_test:
  - {eval_time: 15m, alertname: UnmoorBlocked, exp_alerts: []}
  - eval_time: 16m
    alertname: UnmoorBlocked
    exp_alerts:
    - exp_labels: {severity: warning, kind: Teardown, reason: InUse}
      exp_annotations:
        summary: A Teardown has waited for over an hour, with the reason InUse.
        description: "`unmoor status` names it, and what is in its way."

- name: the trash fails to do its job
  interval: 1m
  input_series:
  - {series: 'unmoor_leader', values: 1x130}
  - {series: 'unmoor_trash_uncovered_claims', values: 2x130}
  - {series: 'unmoor_trash_removed{storage_class="fast"}', values: 1x130}
  - {series: 'unmoor_trash_purge_overdue_seconds', values: 0+60x130}
  - {series: 'unmoor_trash_over_limit_bytes{claim_namespace="shop"}', values: 5x130}
  - {series: 'unmoor_trash_over_limit_bytes{claim_namespace="bank"}', values: 0x130}
  promql_expr_test:
  - eval_time: 125m
    expr: *firing
    exp_samples:
    - {labels: '{alertname="UnmoorClaimsNotCovered"}', value: 1}
    - {labels: '{alertname="UnmoorTrashRemoved"}', value: 1}
    - {labels: '{alertname="UnmoorPurgeHangs"}', value: 1}
    - {labels: '{alertname="UnmoorTrashOverLimit"}', value: 1}
