# Removes the claims of a deleted Zalando postgres-operator cluster.
#
# Turn the operator's own claim deletion off first:
#   enable_persistent_volume_claim_deletion: false
apiVersion: unmoor.dev/v1alpha1
kind: TeardownPolicy
metadata:
  name: zalando-postgres
spec:
  owner: {apiVersion: acid.zalan.do/v1, kind: postgresql}
  # Not `stages`: the StatefulSet that uses the claims goes only after the cluster has.
  afterwards:
  - name: claims
    # Gives a cluster that is deleted and created again the time to take its claims over.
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
