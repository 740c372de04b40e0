# Holds a LustreFileSystem while anything, in any namespace, uses one of its claims. Deletes nothing.
apiVersion: unmoor.dev/v1alpha1
kind: TeardownPolicy
metadata:
  name: lustre-in-use
spec:
  owner: {apiVersion: lus.cray.hpe.com/v1beta1, kind: LustreFileSystem}
  blockers:
  - name: mounts
    usersOf:
      apiVersion: v1
      kind: PersistentVolumeClaim
      allNamespaces: true
      # The claims have no labels. They are named <file system>-<namespace>-<mode>-pvc.
      where: >-
        object.metadata.name.startsWith(owner.metadata.name + "-") &&
        ["readwritemany", "readonlymany", "readwriteonce", "readwriteoncepod"].exists(mode,
        object.metadata.name ==
        owner.metadata.name + "-" + object.metadata.namespace + "-" + mode + "-pvc")
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    unmoor.dev/aggregate-to-operator: "true"
  name: unmoor-policy-lustre-in-use
rules:
- apiGroups:
  - lus.cray.hpe.com
  resources:
  - lustrefilesystems
  verbs:
  - get
  - list
  - watch
  - patch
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
  - persistentvolumeclaims
  - pods
  - replicationcontrollers
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - rbac.authorization.k8s.io
  resourceNames:
  - unmoor-policy-lustre-in-use
  resources:
  - clusterroles
  verbs:
  - patch
