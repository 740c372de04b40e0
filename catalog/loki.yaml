apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: loki}
spec:
  operator: Loki operator
  read: grafana/loki, files at 005e5ff4 and 00b2595d
  owners:
  - resource: {group: loki.grafana.com, versions: [v1], kind: LokiStack, plural: lokistacks}
    claims:
    - matchLabels:
        app.kubernetes.io/instance: ${owner.metadata.name}
        app.kubernetes.io/name: lokistack
        app.kubernetes.io/managed-by: lokistack-controller
    scaleDown: {}
    policy: {}
