# Zalando Postgres: removes the claims of a deleted postgresql that has opted in, 10 minutes after it has gone:
#   kubectl label postgresqls.acid.zalan.do NAME unmoor.dev/delete-claims=true
#
# To remove claims after a scale-down too:
#   kubectl annotate postgresqls.acid.zalan.do NAME unmoor.dev/delete-scaled-down-after=24h
#
# Only such a cluster gets a finalizer, with which version 2 of that operator skips its own delete
# protection. To have a delete refused all the same, annotate the cluster with unmoor.dev/protect.
#
# Turn the operator's own claim deletion off first:
#   enable_persistent_volume_claim_deletion: false
apiVersion: unmoor.dev/v1alpha1
kind: TeardownPolicy
metadata:
  name: zalando-postgres
spec:
  owner:
    apiVersion: acid.zalan.do/v1
    kind: postgresql
    matchLabels:
      unmoor.dev/delete-claims: "true"
  afterwards:
  - name: claims
    # The default, in which an owner that is deleted and created again takes its claims over.
    # delay: 10m
    delete:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      matchLabels:
        application: spilo
        cluster-name: ${owner.metadata.name}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    unmoor.dev/aggregate-to-operator: "true"
  name: unmoor-policy-zalando-postgres
rules:
- apiGroups:
  - acid.zalan.do
  resources:
  - postgresqls
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - ""
  resources:
  - persistentvolumeclaims
  verbs:
  - get
  - list
  - watch
  - delete
- apiGroups:
  - storage.k8s.io
  resources:
  - volumeattachments
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - snapshot.storage.k8s.io
  resources:
  - volumesnapshots
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - groupsnapshot.storage.k8s.io
  resources:
  - volumegroupsnapshots
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - batch
  resources:
  - jobs
  - cronjobs
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - apps
  resources:
  - statefulsets
  - deployments
  - replicasets
  - daemonsets
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - pods
  - replicationcontrollers
  - persistentvolumes
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - rbac.authorization.k8s.io
  resourceNames:
  - unmoor-policy-zalando-postgres
  resources:
  - clusterroles
  verbs:
  - patch
