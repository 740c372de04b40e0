# Uninstalls a Rook cluster in order: halts while Ceph volumes or buckets exist, then deletes what
# is built on its pools, then the pools, and only then lets the CephCluster go.
#
# Rook by itself waits until you have deleted the pools. With this policy, deleting the CephCluster
# is the consent to that. Annotate a pool with unmoor.dev/keep to withhold it.
# Clients that have no volume or bucket in this cluster (NFS, S3, another cluster) do not block.
apiVersion: unmoor.dev/v1alpha1
kind: TeardownPolicy
metadata:
  name: rook-ceph
spec:
  owner: {apiVersion: ceph.rook.io/v1, kind: CephCluster}
  blockers:
  # A driver's name starts with the namespace of Rook's operator, or with CSI_DRIVER_NAME_PREFIX,
  # and the CephCluster shows neither. So the volumes of any Ceph cluster block.
  - name: volumes
    volumesOf:
      provisioners: ["*.csi.ceph.com"]
  - name: buckets
    objects: {apiVersion: objectbucket.io/v1alpha1, kind: ObjectBucket}
  # A namespace has at most one CephCluster, so all of these in it are that one's.
  stages:
  - name: consumers
    delete:
    - {apiVersion: ceph.rook.io/v1, kind: CephClient, all: true}
    - {apiVersion: ceph.rook.io/v1, kind: CephNFS, all: true}
    - {apiVersion: ceph.rook.io/v1, kind: CephObjectStoreUser, all: true}
    - {apiVersion: ceph.rook.io/v1, kind: CephFilesystemSubVolumeGroup, all: true}
    - {apiVersion: ceph.rook.io/v1, kind: CephBlockPoolRadosNamespace, all: true}
  - name: pools
    delete:
    - {apiVersion: ceph.rook.io/v1, kind: CephObjectStore, all: true}
    - {apiVersion: ceph.rook.io/v1, kind: CephFilesystem, all: true}
    - {apiVersion: ceph.rook.io/v1, kind: CephBlockPool, all: true}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    unmoor.dev/aggregate-to-operator: "true"
  name: unmoor-policy-rook-ceph
rules:
- apiGroups:
  - ceph.rook.io
  resources:
  - cephclusters
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - ceph.rook.io
  resources:
  - cephclients
  - cephnfses
  - cephobjectstoreusers
  - cephfilesystemsubvolumegroups
  - cephblockpoolradosnamespaces
  - cephobjectstores
  - cephfilesystems
  - cephblockpools
  verbs:
  - get
  - list
  - watch
  - delete
- apiGroups:
  - storage.k8s.io
  resources:
  - storageclasses
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - objectbucket.io
  resources:
  - objectbuckets
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - persistentvolumes
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - rbac.authorization.k8s.io
  resourceNames:
  - unmoor-policy-rook-ceph
  resources:
  - clusterroles
  verbs:
  - patch
