apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: spark}
spec:
  operator: Spark operator
  users:
  - resource: {group: sparkoperator.k8s.io, versions: [v1beta2], kind: SparkApplication, plural: sparkapplications}
    fields: [{path: spec.sparkConf, keySuffix: .options.claimName}]
    ended: {path: status.terminationTime}
  - resource: {group: sparkoperator.k8s.io, versions: [v1beta2], kind: ScheduledSparkApplication, plural: scheduledsparkapplications}
    fields: [{path: spec.template.sparkConf, keySuffix: .options.claimName}]
