# Objects in the form that 0.1.0 stores. Every later version must read them, so never edit this file.
# Together they have every field, label, annotation and finalizer, in more combinations than occur at once.
apiVersion: v1
kind: List
items:
- apiVersion: unmoor.dev/v1alpha1
  kind: TeardownPolicy
  metadata:
    name: shop
    uid: 0a6f3c52-6f0e-4c0b-9d0a-000000000001
    generation: 2
    finalizers: [unmoor.dev/policy]
  spec:
    owner: &selector
      apiVersion: acid.zalan.do/v1
      kind: postgresql
      namespaceSelector:
        matchLabels: {team: shop}
        matchExpressions: [{key: frozen, operator: DoesNotExist}]
      where: object.spec.teamId == "shop"
    onBlocked: Wait
    mode: Enforce
    suspend: true
    allowOutsideNamespace: true
    blockers: &blockers
    - name: backups
      objects:
        apiVersion: batch/v1
        kind: Job
        allNamespaces: true
        matchExpressions: [{key: backup-of, operator: In, values: ["${owner.metadata.name}"]}]
    - name: readers
      usersOf: {apiVersion: v1, kind: PersistentVolumeClaim, namespace: reports, name: exports}
    - name: volumes
      volumesOf: {storageClasses: [fast], provisioners: ["*.rbd.csi.ceph.com"]}
    stages: &stages
    - name: settings
      delete: [{apiVersion: v1, kind: ConfigMap, all: true}]
    afterwards: &afterwards
    - name: claims
      delay: 1h30m
      delete:
      - apiVersion: v1
        kind: PersistentVolumeClaim
        matchLabels: {cluster-name: "${owner.metadata.name}"}
        where: "true"
  status:
    observedGeneration: 2
    conditions:
    - {type: Ready, status: "False", reason: Forbidden, message: may not list jobs, observedGeneration: 2, lastTransitionTime: "2026-12-01T10:00:00Z"}
    blockers:
    - {reason: Forbidden, apiVersion: batch/v1, kind: Job, message: may not list jobs, since: "2026-12-01T10:00:00Z"}
    blockerCount: 1

- apiVersion: unmoor.dev/v1alpha1
  kind: Teardown
  metadata:
    name: shop-db-5f74d03cd39e1a72
    uid: 0a6f3c52-6f0e-4c0b-9d0a-000000000002
    generation: 5
    labels:
      unmoor.dev/owner-uid: 41445a43-aec0-4acd-9b98-de3f8bd17368
      unmoor.dev/policy: shop
  spec:
    uid: 0a6f3c52-6f0e-4c0b-9d0a-000000000002
    policy: {name: shop, uid: 0a6f3c52-6f0e-4c0b-9d0a-000000000001, generation: 2}
    owner: &owner
      apiVersion: acid.zalan.do/v1
      kind: postgresql
      namespace: shop
      name: db
      uid: 41445a43-aec0-4acd-9b98-de3f8bd17368
      createdAt: "2026-12-01T09:00:00Z"
    ownerSelector: *selector
    ownerInDoubt: true
    ownerFields: {metadata: {name: db}}
    ownerDefinition: {name: postgresqls.acid.zalan.do, uid: 0a6f3c52-6f0e-4c0b-9d0a-000000000003}
    kinds:
    - {apiVersion: acid.zalan.do/v1, kind: postgresql, namespaced: true, definition: postgresqls.acid.zalan.do}
    - {apiVersion: v1, kind: PersistentVolumeClaim, namespaced: true}
    mode: Observe
    suspend: true
    allowOutsideNamespace: true
    blockers: *blockers
    stages: *stages
    afterwards: *afterwards
    repairs: [{from: 1b0c5e7a9d2f4c68, to: 6342bcdceb902a8c}]
    trackedSince: "2026-12-01T09:00:00.250000Z"
    keep: OwnerKept
    startedAt: "2026-12-01T10:00:00.000001Z"
    ownerGoneAt: "2026-12-01T10:00:02.500000Z"
    openedStages: 2
    finished: {outcome: Abandoned, at: "2026-12-01T12:00:00.123456Z"}
  status:
    observedGeneration: 5
    phase: Done
    stage: claims
    progress: {total: 3, gone: 1, kept: 2}
    blockers: &in-use
    - {reason: InUse, apiVersion: v1, kind: Pod, namespace: shop, name: db-0, message: mounts claim pgdata-db-0, since: "2026-12-01T10:00:00Z"}
    blockerCount: 1
    kept:
    - {reason: Retained, apiVersion: v1, kind: PersistentVolume, name: pv-1, message: has the reclaim policy Retain, since: "2026-12-01T11:00:00Z"}
    warnings:
    - {reason: NamespaceDeleted, apiVersion: v1, kind: Namespace, name: shop, message: is being deleted, since: "2026-12-01T10:00:00Z"}
    conditions:
    - {type: Done, status: "True", reason: Abandoned, message: the teardown was abandoned, observedGeneration: 5, lastTransitionTime: "2026-12-01T12:00:00Z"}

- apiVersion: unmoor.dev/v1alpha1
  kind: TeardownSlice
  metadata:
    name: shop-db-5f74d03cd39e1a72-0
    labels:
      unmoor.dev/owner-uid: 41445a43-aec0-4acd-9b98-de3f8bd17368
      unmoor.dev/teardown: shop-db-5f74d03cd39e1a72
      unmoor.dev/namespace: shop
  spec:
    teardown: shop-db-5f74d03cd39e1a72
    owner: *owner
    selector: 6342bcdceb902a8c
    ownerFields: {metadata: {name: db}}
    kind: PersistentVolumeClaim
    namespace: shop
    objects:
    - {name: pgdata-db-0, uid: 0a6f3c52-6f0e-4c0b-9d0a-000000000004, volume: pv-0}
    - {name: pgdata-db-1, uid: 0a6f3c52-6f0e-4c0b-9d0a-000000000005, late: true}
  status:
    observedGeneration: 1
    conditions: &ready
    - {type: Ready, status: "True", reason: Available, message: "", observedGeneration: 1, lastTransitionTime: "2026-12-01T09:00:00Z"}
    blockers: *in-use
    blockerCount: 1

- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    name: pvc-0a6f3c52-6f0e-4c0b-9d0a-000000000004
    uid: 7d1e9b40-2c55-4f7e-8a11-000000000001
    generation: 1
    finalizers: [unmoor.dev/volume, unmoor.dev/device]
    annotations:
      unmoor.dev/data: 7d1e9b40-2c55-4f7e-8a11-000000000001
      unmoor.dev/published: "true"
      unmoor.dev/keep: "true"
  spec:
    nodeName: node-1
    storageClassName: local
    mode: Filesystem
    sparseLoopDevice: {size: 10Gi}
    template:
      metadata: {labels: {app: db}}
      spec: {mountOptions: [noatime]}
    reclaimPolicy: Delete
    claimRef: {namespace: shop, name: pgdata-db-0, uid: 0a6f3c52-6f0e-4c0b-9d0a-000000000004}
  status:
    observedGeneration: 1
    phase: Available
    deviceName: loop3
    capacity: 10Gi
    reclaimPolicy: Delete
    conditions: *ready
    blockerCount: 0
    agent:
      uid: 7d1e9b40-2c55-4f7e-8a11-000000000001
      observedGeneration: 1
      device:
        uuid: 7d1e9b40-2c55-4f7e-8a11-000000000001
        path: /run/unmoor/volumes/7d1e9b40-2c55-4f7e-8a11-000000000001
        name: loop3
        bytes: 10737418240
        fsType: ext4

- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    name: archive
    uid: 7d1e9b40-2c55-4f7e-8a11-000000000012
    generation: 2
    finalizers: [unmoor.dev/device]
    annotations:
      unmoor.dev/data: 7d1e9b40-2c55-4f7e-8a11-000000000002
      unmoor.dev/release: reclaim:7d1e9b40-2c55-4f7e-8a11-000000000012
      unmoor.dev/abandoned: 7d1e9b40-2c55-4f7e-8a11-000000000012
  spec:
    nodeName: node-1
    storageClassName: local
    mode: Block
    rawBlockDevice: {devicePath: /dev/sdb}
    reclaimPolicy: Wipe
    adopt: {uuid: 7d1e9b40-2c55-4f7e-8a11-000000000002}
  status:
    observedGeneration: 2
    phase: Terminating
    reclaimPolicy: Wipe
    blockers:
    - {reason: Wiping, apiVersion: unmoor.dev/v1alpha1, kind: LocalVolume, name: archive, message: is being wiped, since: "2026-12-01T10:00:00Z"}
    blockerCount: 1
    agent:
      uid: 7d1e9b40-2c55-4f7e-8a11-000000000012
      observedGeneration: 2
      releasing: true
      reason: Wiping
      message: is being wiped
      wipedPercent: 25

- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    name: scratch-1f3a
    uid: 7d1e9b40-2c55-4f7e-8a11-000000000003
    generation: 2
    finalizers: [unmoor.dev/volume, unmoor.dev/device]
  spec:
    nodeName: node-1
    mode: Filesystem
    lvmLogicalVolume: {vgName: data, size: 1073741824}
    publish: false
    fsType: xfs
    mounts: [{id: job-1, name: scratch, userID: 1000, groupID: 4294967294}]
    holder: {kind: Workflow, namespace: default, name: job-1, uid: 5c2b8e77-90d4-4b3a-b6c2-000000000001}
  status:
    observedGeneration: 2
    phase: Failed
    conditions:
    - {type: Ready, status: "False", reason: UnavailableError, message: mount failed, observedGeneration: 2, lastTransitionTime: "2026-12-01T10:00:00Z"}
    blockerCount: 0
    agent:
      uid: 7d1e9b40-2c55-4f7e-8a11-000000000003
      observedGeneration: 2
      mounts: [{id: job-1, path: /run/unmoor/mounts/job-1/scratch, problem: mount failed}]

- apiVersion: unmoor.dev/v1alpha1
  kind: StorageNode
  metadata: {name: node-1, generation: 2}
  spec:
    abandoned:
    - {uuid: 7d1e9b40-2c55-4f7e-8a11-000000000002, name: archive, reason: Abandoned, location: /dev/sdb, mode: Block, bytes: 4398046511104}
  status:
    observedGeneration: 2
    conditions:
    - {type: Ready, status: "False", reason: AgentUnreachable, message: its Lease has lapsed, observedGeneration: 2, lastTransitionTime: "2026-12-01T10:00:00Z"}
    blockers:
    - {reason: AgentUnreachable, apiVersion: v1, kind: Node, name: node-1, message: its Lease has lapsed, since: "2026-12-01T10:00:00Z"}
    sparseFree: 80Gi
    sparseSize: 100Gi
    volumeGroups: [{name: data, free: 1Ti, size: 2Ti}]
    kept:
    - {uuid: 7d1e9b40-2c55-4f7e-8a11-000000000004, name: logs, reason: Retained, location: data/logs, mode: Filesystem, bytes: 1073741824}
    keptCount: 1

- apiVersion: unmoor.dev/v1alpha1
  kind: SharedFileSystem
  metadata:
    name: kauai
    uid: 9e40a1d3-1b7c-4d26-a5f8-000000000001
    generation: 1
    finalizers: [unmoor.dev/file-system]
  spec:
    lustre: {name: kauai, mgsNids: "10.1.0.1@tcp,10.1.0.2@tcp:10.1.0.3@tcp"}
    mountOptions: [flock]
    mountRoot: /lus/kauai
    namespaces: {default: {modes: [ReadWriteMany, ReadWriteOnce, ReadOnlyMany]}}
  status:
    observedGeneration: 1
    conditions: *ready
    blockers: *in-use
    blockerCount: 1
    claims:
    - {namespace: default, mode: ReadWriteMany, name: kauai-default-readwritemany-pvc, state: Ready}
    - {namespace: default, mode: ReadWriteOnce, name: kauai-default-readwriteonce-pvc, state: Pending}
    - {namespace: shop, mode: ReadOnlyMany, name: kauai-shop-readonlymany-pvc, state: Terminating}

- apiVersion: unmoor.dev/v1alpha1
  kind: SharedFileSystem
  metadata: {name: home}
  spec:
    nfs: {server: nfs.example.com, path: /export/home}
    mountRoot: /shared/home

- apiVersion: unmoor.dev/v1alpha1
  kind: SharedFileSystem
  metadata: {name: projects}
  spec:
    csi:
      driver: rook-ceph.cephfs.csi.ceph.com
      volumeHandle: projects
      fsType: ceph
      volumeAttributes: {staticVolume: "true"}
      controllerPublishSecretRef: {namespace: rook-ceph, name: attach}
      nodeStageSecretRef: {namespace: rook-ceph, name: stage}
      nodePublishSecretRef: {namespace: rook-ceph, name: mount}
    mountRoot: /shared/projects

- apiVersion: unmoor.dev/v1alpha1
  kind: SharedFileSystem
  metadata: {name: site}
  spec:
    hostPath: {path: /mnt/site}
    mountRoot: /shared/site

- apiVersion: unmoor.dev/v1alpha1
  kind: DataMover
  metadata: {name: default, generation: 1}
  spec:
    image: localhost/unmoor:0.1.0
    imagePullPolicy: IfNotPresent
    nodeSelector: {storage: "true"}
    tolerations: [{key: storage, operator: Equal, value: only, effect: NoExecute, tolerationSeconds: 30}]
    runDir: /run/storage
    allowRoot: true
  status:
    observedGeneration: 1
    conditions:
    - {type: Ready, status: "False", reason: Rollout, message: is not ready, observedGeneration: 1, lastTransitionTime: "2026-12-01T10:00:00Z"}
    blockers:
    - {reason: Rollout, apiVersion: v1, kind: Pod, namespace: unmoor-system, name: unmoor-mover-default-x7k2p, message: is not ready, since: "2026-12-01T10:00:00Z"}
    blockerCount: 1
    workers: 2
    readyWorkers: 1

- apiVersion: unmoor.dev/v1alpha1
  kind: DataMovement
  metadata:
    namespace: default
    name: results
    uid: 3b9d6f10-77aa-4e58-9c03-000000000001
    generation: 2
    finalizers: [unmoor.dev/movement]
    annotations: {unmoor.dev/accepted: 3b9d6f10-77aa-4e58-9c03-000000000001}
  spec:
    source: {volumeRef: {name: scratch-1f3a}, path: /output}
    destination: {path: /lus/kauai/results/}
    userID: 1000
    groupID: 1000
    cancel: true
  status:
    observedGeneration: 2
    state: Finished
    status: Cancelled
    message: the copy was cancelled
    startTime: "2026-12-01T10:00:00.100000Z"
    endTime: "2026-12-01T10:05:00.200000Z"
    restarts: 1
    progress: {files: 5, totalFiles: 10, bytes: 5368709120, totalBytes: 10737418240, percent: 50, bytesPerSecond: 17895697}
    conditions:
    - {type: Finished, status: "True", reason: Cancelled, message: the copy was cancelled, observedGeneration: 2, lastTransitionTime: "2026-12-01T10:05:00Z"}
    blockers:
    - {reason: WorkerPending, apiVersion: v1, kind: Pod, namespace: unmoor-system, name: unmoor-mover-default-x7k2p, message: has yet to stop the copy, since: "2026-12-01T10:04:59Z"}
    route:
      source: {uid: 7d1e9b40-2c55-4f7e-8a11-000000000003, nodeName: node-1, root: /run/unmoor/mounts/job-1/scratch}
      destination: {fileSystem: kauai, uid: 9e40a1d3-1b7c-4d26-a5f8-000000000001, root: /lus/kauai}
    worker: {name: unmoor-mover-default-x7k2p, uid: 3b9d6f10-77aa-4e58-9c03-000000000002, nodeName: node-1}
    target: results/output

- apiVersion: unmoor.dev/v1alpha1
  kind: Workflow
  metadata:
    namespace: default
    name: job-1
    uid: 5c2b8e77-90d4-4b3a-b6c2-000000000001
    generation: 7
    finalizers: [unmoor.dev/workflow]
    annotations:
      unmoor.dev/destroys: 5c2b8e77-90d4-4b3a-b6c2-000000000001:5c2b8e77-90d4-4b3a-b6c2-000000000002
  spec:
    desiredState: Teardown
    hurry: true
    wlmID: slurm
    jobID: 4711
    userID: 1000
    groupID: 1000
    dwDirectives:
    - "#DW jobdw type=xfs capacity=1GiB name=scratch profile=fast"
    - "#DW persistentdw name=genomes"
    - "#DW copy_in source=/lus/kauai/input destination=$DW_JOB_scratch/"
    - "#DW copy_out source=$DW_JOB_scratch/output destination=/lus/kauai/results/"
    nodeName: node-1
  status:
    observedGeneration: 7
    state: Teardown
    ready: false
    status: Error
    message: the copy was cancelled
    env: {DW_WORKFLOW_NAME: job-1, DW_JOB_scratch: /run/unmoor/mounts/job-1/scratch}
    drivers:
    - {driverID: unmoor, dwdIndex: 0, watchState: Teardown, status: Running, completed: false, message: has yet to be unmounted}
    - {driverID: unmoor, dwdIndex: 3, watchState: DataOut, status: Error, completed: false, error: the copy was cancelled}
    nodeName: node-1
    conditions:
    - {type: Ready, status: "False", reason: Error, message: the copy was cancelled, observedGeneration: 7, lastTransitionTime: "2026-12-01T10:05:00Z"}
    blockers:
    - {reason: StoragePending, apiVersion: unmoor.dev/v1alpha1, kind: LocalVolume, name: scratch-1f3a, message: has yet to be unmounted, since: "2026-12-01T10:05:00Z"}

- apiVersion: unmoor.dev/v1alpha1
  kind: Workflow
  metadata: {namespace: default, name: job-2}
  spec:
    desiredState: Proposal
    hurry: false
    wlmID: flux
    jobID: f2RkT9
    userID: 1000
    groupID: 1000
    dwDirectives: ["#DW destroy_persistent name=genomes"]

- apiVersion: unmoor.dev/v1alpha1
  kind: PersistentStorage
  metadata:
    namespace: default
    name: genomes
    uid: 5c2b8e77-90d4-4b3a-b6c2-000000000002
    generation: 1
    finalizers: [unmoor.dev/persistent-storage]
  spec:
    userID: 1000
    type: ext4
    capacity: 100Gi
    profile: fast
    nodeName: node-1
    volumeName: genomes-8c41
    state: Destroying
    owner: {name: job-2, uid: 5c2b8e77-90d4-4b3a-b6c2-000000000003}
    consumers: [{name: job-1, uid: 5c2b8e77-90d4-4b3a-b6c2-000000000001}]
  status:
    observedGeneration: 1
    state: Destroying
    conditions:
    - {type: Ready, status: "False", reason: InUse, message: is a consumer, observedGeneration: 1, lastTransitionTime: "2026-12-01T10:00:00Z"}
    blockers:
    - {reason: InUse, apiVersion: unmoor.dev/v1alpha1, kind: Workflow, namespace: default, name: job-1, message: is a consumer, since: "2026-12-01T10:00:00Z"}

# Of other kinds, only the marks that unmoor leaves on them.
- apiVersion: acid.zalan.do/v1
  kind: postgresql
  metadata: {namespace: shop, name: db, finalizers: [unmoor.dev/teardown]}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: unmoor-policy-shop
    finalizers: [unmoor.dev/policy]
    labels: {unmoor.dev/aggregate-to-operator: "true"}
    annotations: {unmoor.dev/waiting-for: "Teardown shop-db-5f74d03cd39e1a72: still needs this role"}
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    name: pvc-0a6f3c52-6f0e-4c0b-9d0a-000000000004
    finalizers: [unmoor.dev/volume]
    labels: {unmoor.dev/data: 7d1e9b40-2c55-4f7e-8a11-000000000001}
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    namespace: default
    name: kauai-default-readwritemany-pvc
    labels:
      unmoor.dev/file-system: kauai
      unmoor.dev/source: 8e1f0b6c3a7d5942
      unmoor.dev/mode: ReadWriteMany
      unmoor.dev/volume-uid: 9e40a1d3-1b7c-4d26-a5f8-000000000002
- apiVersion: v1
  kind: Pod
  metadata:
    namespace: unmoor-system
    name: unmoor-mover-default-x7k2p
    labels: {unmoor.dev/mover: default, unmoor.dev/template: c4d2a90e7b153f68, unmoor.dev/allow-root: "true"}
