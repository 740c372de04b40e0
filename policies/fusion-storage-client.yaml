# Uninstalls a Managed Fusion storage client in order: halts while Ceph volumes exist, then deletes
# the StorageClassClaims, then the StorageClient, and only then lets the offering go.
#
# These are the steps of Managed Fusion's own uninstall, so the offering needs no label. A StorageClassClaim's
# delete revokes its storage at the provider. To leave an offering alone:
#   kubectl label managedfusionoffering NAME unmoor.dev/delete-claims=false
apiVersion: unmoor.dev/v1alpha1
kind: TeardownPolicy
metadata:
  name: fusion-storage-client
spec:
  owner:
    apiVersion: misf.ibm.com/v1alpha1
    kind: ManagedFusionOffering
    where: object.spec.kind == "DFC" && object.metadata.labels[?"unmoor.dev/delete-claims"].orValue("true") == "true"
  # StorageClassClaims are cluster-scoped.
  allowOutsideNamespace: true
  blockers:
  - name: volumes
    volumesOf:
      provisioners: ["*.rbd.csi.ceph.com", "*.cephfs.csi.ceph.com"]
  stages:
  - name: claims
    delete:
    - apiVersion: ocs.openshift.io/v1alpha1
      kind: StorageClassClaim
      where: object.spec.storageClient.namespace == owner.metadata.namespace
  - name: client
    delete:
    - {apiVersion: ocs.openshift.io/v1alpha1, kind: StorageClient, name: ocs-storageclient}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    unmoor.dev/aggregate-to-operator: "true"
  name: unmoor-policy-fusion-storage-client
rules:
- apiGroups:
  - misf.ibm.com
  resources:
  - managedfusionofferings
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - ocs.openshift.io
  resources:
  - storageclassclaims
  - storageclients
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
  - unmoor-policy-fusion-storage-client
  resources:
  - clusterroles
  verbs:
  - patch
