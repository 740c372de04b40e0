# An account for `unmoor diff` in CI. It reads no Secrets and no ConfigMaps; add those if one owns a claim.
# Leave out the groups of operators that you do not have, and add those of your other custom resources.
apiVersion: v1
kind: ServiceAccount
metadata: {name: unmoor-diff, namespace: ci}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: unmoor-diff}
rules:
- apiGroups: [""]
  resources: [namespaces, persistentvolumeclaims, persistentvolumes, pods, replicationcontrollers]
  verbs: [get, list]
- apiGroups: [
    apps, batch, storage.k8s.io, snapshot.storage.k8s.io, groupsnapshot.storage.k8s.io, apiextensions.k8s.io,
    admissionregistration.k8s.io, unmoor.dev, kustomize.toolkit.fluxcd.io, helm.toolkit.fluxcd.io,
    acid.zalan.do, apps.kruise.io, argoproj.io, cassandra.datastax.com, cdi.kubevirt.io, clickhouse-keeper.altinity.com,
    clickhouse.altinity.com, cluster.redpanda.com, crdb.cockroachlabs.com, elasticsearch.k8s.elastic.co,
    enterprise.splunk.com, k8s.mariadb.com, k8ssandra.io, k8up.io, kafka.banzaicloud.io, kafka.strimzi.io, kubeflow.org,
    kubevirt.io, loki.grafana.com, milvus.io, minio.min.io, moco.cybozu.com, mongodbcommunity.mongodb.com,
    monitoring.coreos.com, opensearch.opster.io, opensearch.org, operator.victoriametrics.com, pgv2.percona.com, pingcap.com,
    planetscale.com, postgres-operator.crunchydata.com, postgresql.cnpg.io, psmdb.percona.com, pxc.percona.com, rabbitmq.com,
    ray.io, redis.redis.opstreelabs.in, scylla.scylladb.com, serving.kserve.io, solr.apache.org, sparkoperator.k8s.io,
    tekton.dev, velero.io, volsync.backube, zookeeper.pravega.io]
  resources: ["*"]
  verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: unmoor-diff}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: unmoor-diff}
subjects: [{kind: ServiceAccount, name: unmoor-diff, namespace: ci}]
