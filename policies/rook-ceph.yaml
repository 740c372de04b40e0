# Uninstalls a Rook cluster in order. Its delete is refused while it has volumes, buckets, mirrors or
# multisite objects. Then what is built on its pools is deleted, then the pools, and then it goes.
#
# Nothing is deleted without Rook's own confirmation on the CephCluster:
#   spec.cleanupPolicy.confirmation: yes-really-destroy-data
# Without it, Rook waits until you have deleted the pools yourself.
# Clients that have no volume or bucket in this cluster (NFS, S3, another cluster) do not block.
apiVersion: unmoor.dev/v1alpha1
kind: TeardownPolicy
metadata:
  name: rook-ceph
spec:
  owner: {apiVersion: ceph.rook.io/v1, kind: CephCluster}
  onBlocked: Refuse
  deleteIf: owner.?spec.?cleanupPolicy.?confirmation.orValue("") == "yes-really-destroy-data"
  blockers:
  - name: volumes
    volumesOf:
      provisioners: ["*.csi.ceph.com"]
      # Each subvolume group and RADOS namespace has a clusterID of its own.
      trace:
        attribute: clusterID
        to:
        - apiVersion: ceph.rook.io/v1
          kind: CephFilesystemSubVolumeGroup
          fields: [spec.clusterID, status.info.clusterID]
        - apiVersion: ceph.rook.io/v1
          kind: CephBlockPoolRadosNamespace
          fields: [spec.clusterID, status.info.clusterID]
      # Any other clusterID is a cluster's namespace, or its fsid. A volume also blocks if it has none,
      # or one that Rook generated for a group that is not to be found.
      where: >-
        [object.spec.?csi.?volumeAttributes.?clusterID.orValue("")].exists(id,
        id in ["", owner.metadata.namespace, owner.?status.?ceph.?fsid.orValue("")]
        || (size(id) == 32 && id.matches("^[0-9a-f]+$")))
  - name: buckets
    objects:
      apiVersion: objectbucket.io/v1alpha1
      kind: ObjectBucket
      where: >-
        object.?spec.?additionalState.?objectStoreNamespace.orValue("") in ["", owner.metadata.namespace]
  - name: topics
    objects:
      apiVersion: ceph.rook.io/v1
      kind: CephBucketTopic
      allNamespaces: true
      where: >-
        owner.metadata.namespace in [object.metadata.namespace, object.?spec.?objectStoreNamespace.orValue("")]
  # A namespace has at most one CephCluster, so from here on all that is in it is that one's.
  - {name: notifications, objects: {apiVersion: ceph.rook.io/v1, kind: CephBucketNotification}}
  - {name: block-mirrors, objects: {apiVersion: ceph.rook.io/v1, kind: CephRBDMirror}}
  - {name: file-mirrors, objects: {apiVersion: ceph.rook.io/v1, kind: CephFilesystemMirror}}
  - {name: realms, objects: {apiVersion: ceph.rook.io/v1, kind: CephObjectRealm}}
  - {name: zone-groups, objects: {apiVersion: ceph.rook.io/v1, kind: CephObjectZoneGroup}}
  - {name: zones, objects: {apiVersion: ceph.rook.io/v1, kind: CephObjectZone}}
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
  - ceph.rook.io
  resources:
  - cephbuckettopics
  - cephbucketnotifications
  - cephrbdmirrors
  - cephfilesystemmirrors
  - cephobjectrealms
  - cephobjectzonegroups
  - cephobjectzones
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
