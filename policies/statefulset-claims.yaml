# Kubernetes: removes the claims of a deleted StatefulSet that has opted in, 10 minutes after it has gone:
#   kubectl label statefulsets.apps NAME unmoor.dev/delete-claims=true
#
# The label is the consent. It overrides a default that cannot be told from a user's choice:
#   whenDeleted: Retain
#
# The label does not override what deleteIf tests, such as a keep that a user has set.
#
# To remove claims after a scale-down too:
#   kubectl annotate statefulsets.apps NAME unmoor.dev/delete-scaled-down-after=24h
#
# A set that has a controller keeps its claims. An operator may have copied the label, and may delete the
# set only to stop it or to make it again. Use that operator's own policy.
apiVersion: unmoor.dev/v1alpha1
kind: TeardownPolicy
metadata:
  name: statefulset-claims
spec:
  owner:
    apiVersion: apps/v1
    kind: StatefulSet
    matchLabels:
      unmoor.dev/delete-claims: "true"
  deleteIf: "!(owner.metadata.?ownerReferences.orValue([]).exists(it, it.?controller.orValue(false)))"
  afterwards:
  - name: claims
    # The default, in which an owner that is deleted and created again takes its claims over.
    # delay: 10m
    delete:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      where: >-
        owner.spec.?volumeClaimTemplates.orValue([]) .map(t, t.metadata.name + "-" +
        owner.metadata.name + "-") .exists(stem, object.metadata.name.startsWith(stem) &&
        object.metadata.name.substring(size(stem)).matches("^(0|[1-9][0-9]*)$")) &&
        (size(object.metadata.labels) == 0 ||
        owner.spec.selector.?matchLabels.orValue({}).all(key, key in object.metadata.labels && object.metadata.labels[key] ==
        owner.spec.selector.matchLabels[key]))
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    unmoor.dev/aggregate-to-operator: "true"
  name: unmoor-policy-statefulset-claims
rules:
- apiGroups:
  - apps
  resources:
  - statefulsets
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
  - unmoor-policy-statefulset-claims
  resources:
  - clusterroles
  verbs:
  - patch
