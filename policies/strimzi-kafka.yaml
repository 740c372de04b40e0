# Strimzi: removes the claims of a deleted Kafka that has opted in, 10 minutes after it has gone:
#   kubectl label kafkas.kafka.strimzi.io NAME unmoor.dev/delete-claims=true
#
# The label is the consent. It overrides a default that cannot be told from a user's choice:
#   deleteClaim: false
#
# Leave deleteClaim false. With true the garbage collector takes the claims, whatever still needs them.
# The Kafka is held until its node pools are gone, since a pool would start a broker on the claims again.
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
  - name: pools
    objects:
      apiVersion: kafka.strimzi.io/v1
      kind: KafkaNodePool
      matchLabels:
        strimzi.io/cluster: ${owner.metadata.name}
  afterwards:
  - name: claims
    # The default, in which an owner that is deleted and created again takes its claims over.
    # delay: 10m
    delete:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      matchLabels:
        strimzi.io/cluster: ${owner.metadata.name}
        strimzi.io/kind: Kafka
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
