# Written samples of the marks that no release in `stored` has left. Add samples, and never edit one.
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    name: covered-with-no-duration
    annotations:
      unmoor.dev/trash: >-
        {"volumeUID":"9e40a1d3-1b7c-4d26-a5f8-000000000012","reclaimPolicy":"Retain",
        "claim":{"uid":"0a6f3c52-6f0e-4c0b-9d0a-000000000012"}}
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: teardownpolicies.unmoor.dev
    annotations: {unmoor.dev/uninstalling: "true"}
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    namespace: shop
    name: covered
    finalizers: [unmoor.dev/trash]
    annotations:
      unmoor.dev/cover: 72h
      unmoor.dev/held-since: "2027-01-05T10:00:00Z"
      unmoor.dev/let-go: 0a6f3c52-6f0e-4c0b-9d0a-000000000013
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    name: kept-and-being-restored
    annotations:
      unmoor.dev/keep: its claim was marked to be kept
      unmoor.dev/trash: >-
        {"volumeUID":"9e40a1d3-1b7c-4d26-a5f8-000000000013","reclaimPolicy":"Delete",
        "claim":{"uid":"0a6f3c52-6f0e-4c0b-9d0a-000000000013","annotations":{"unmoor.dev/keep":"true"}},
        "claimDeleted":true,"noExpiry":"its claim was marked unmoor.dev/keep",
        "restoredTo":"0a6f3c52-6f0e-4c0b-9d0a-000000000014","provisionerFinalizer":true}
- apiVersion: unmoor.dev/v1alpha1
  kind: Workflow
  metadata:
    name: ran
    namespace: physics
    annotations: {unmoor.dev/unsaved: 5c2b8e77-90d4-4b3a-b6c2-000000000011}
- apiVersion: unmoor.dev/v1alpha1
  kind: Workflow
  metadata:
    name: about-to-run
    namespace: physics
    annotations: {unmoor.dev/starting: 5c2b8e77-90d4-4b3a-b6c2-000000000013}
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    name: mounts-a-folder
    labels: {unmoor.dev/folder: 3f9c0a51d27e48b6}
- apiVersion: unmoor.dev/v1alpha1
  kind: PersistentStorage
  metadata:
    name: removed
    namespace: physics
    annotations:
      unmoor.dev/emptied: 5c2b8e77-90d4-4b3a-b6c2-000000000012
      unmoor.dev/note: '{"file":"/home/alice/unmoor-7.txt","text":"kept","group":4001}'
- apiVersion: unmoor.dev/v1alpha1
  kind: SharedFileSystem
  metadata:
    name: granted
    annotations:
      unmoor.dev/granted: '7d1e4b09-3a52-4f68-8c7d-000000000011:{"physics":"7d1e4b09-3a52-4f68-8c7d-000000000012"}'
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata:
    name: lost-its-trash
    annotations: {unmoor.dev/trash-limit: 500Gi, unmoor.dev/trash-removed: "2027-01-05T10:00:00Z"}
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    namespace: shop
    name: moved-and-displaced
    annotations:
      unmoor.dev/moved-from: audit/data
      unmoor.dev/leaving: 0a6f3c52-6f0e-4c0b-9d0a-000000000016:displaced
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    name: purged-by-the-limit
    annotations: {unmoor.dev/purged: "2027-01-08T10:00:00Z", unmoor.dev/purged-for: limit}
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    name: given-up-and-reserved
    annotations:
      unmoor.dev/origin: 9e40a1d3-1b7c-4d26-a5f8-000000000015:original
      unmoor.dev/trash: >-
        {"volumeUID":"9e40a1d3-1b7c-4d26-a5f8-000000000015","reclaimPolicy":"Delete","deleteAfter":"7d",
        "claim":{"uid":"0a6f3c52-6f0e-4c0b-9d0a-000000000015"},"claimDeleted":true,
        "namespaceUID":"7d1e4b09-3a52-4f68-8c7d-000000000015","withNamespace":true,"boundAt":"2026-03-01T10:00:00Z",
        "claimDeletedAt":"2027-01-05T10:00:00Z","onPurpose":true,"givenUp":true,
        "reservation":{"claim":"shop/data","namespaceUID":"7d1e4b09-3a52-4f68-8c7d-000000000016",
        "since":"2027-01-05T11:00:00Z","displaces":"0a6f3c52-6f0e-4c0b-9d0a-000000000016","bytes":1073741824}}
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    namespace: shop
    name: db
    annotations: {unmoor.dev/delete-scaled-down-after: 24h}
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    namespace: shop
    name: data-db-3
    annotations:
      unmoor.dev/scaled-down: >-
        {"claimUid":"0a6f3c52-6f0e-4c0b-9d0a-000000000017","setUid":"3c8b7a10-52d4-4e7f-b1c6-000000000017",
        "generation":4,"unusedSince":"2027-01-05T10:00:00Z","goesAt":"2027-01-06T10:00:00Z"}
- apiVersion: acid.zalan.do/v1
  kind: postgresql
  metadata:
    name: held-again
    namespace: shop
    annotations: {unmoor.dev/put-off: "2027-01-05T10:00:00.123456Z"}
