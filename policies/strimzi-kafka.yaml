# Removes the claims of a deleted Strimzi Kafka cluster that has opted in, once its node pools are gone:
#   kubectl label kafka events unmoor.dev/delete-claims=true
#
# Leave `deleteClaim: false` on its storage. With `true` the garbage collector takes the claims,
# whatever still needs them. Before Strimzi 0.49, write v1beta2 for v1 in both places.
apiVersion: unmoor.dev/v1alpha1
kind: TeardownPolicy
metadata:
  name: strimzi-kafka
spec:
  owner:
    apiVersion: kafka.strimzi.io/v1
    kind: Kafka
    matchLabels:
      unmoor.dev/delete-claims: "true"
  blockers:
  # A pool outlives its cluster, and would start a broker on the claims again.
  - name: pools
    objects:
      apiVersion: kafka.strimzi.io/v1
      kind: KafkaNodePool
      matchLabels:
        strimzi.io/cluster: ${owner.metadata.name}
  afterwards:
  - name: claims
    # The default, in which a cluster that is deleted and created again takes its claims over.
    # delay: 10m
    delete:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      matchLabels:
        strimzi.io/kind: Kafka
        strimzi.io/cluster: ${owner.metadata.name}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    unmoor.dev/aggregate-to-operator: "true"
  name: unmoor-policy-strimzi-kafka
rules:
- apiGroups:
  - kafka.strimzi.io
  resources:
  - kafkas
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
  - kafka.strimzi.io
  resources:
  - kafkanodepools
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
  - unmoor-policy-strimzi-kafka
  resources:
  - clusterroles
  verbs:
  - patch
