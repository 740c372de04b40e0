# Removes the claims of a deleted StatefulSet that has opted in:
#   kubectl label statefulset db unmoor.dev/delete-claims=true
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
  # Not `stages`: the pods that use the claims go only after the StatefulSet has.
  afterwards:
  - name: claims
    # The default, in which a StatefulSet that is deleted and created again takes its claims over.
    # delay: 10m
    delete:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      # The name is <template>-<name>-<ordinal>, but `data` of `db-logs` and `data-db` of `logs` give
      # the same one. Kubernetes puts a set's matchLabels on the claims that it makes, which tells
      # them apart. A claim with no labels at all was made by hand, and goes by its name.
      where: >-
        owner.spec.?volumeClaimTemplates.orValue([])
        .map(t, t.metadata.name + "-" + owner.metadata.name + "-")
        .exists(stem, object.metadata.name.startsWith(stem)
        && object.metadata.name.substring(size(stem)).matches("^(0|[1-9][0-9]*)$"))
        && (size(object.metadata.labels) == 0
        || owner.spec.selector.?matchLabels.orValue({}).all(key, key in object.metadata.labels
        && object.metadata.labels[key] == owner.spec.selector.matchLabels[key]))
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
