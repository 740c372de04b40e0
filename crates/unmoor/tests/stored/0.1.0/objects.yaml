# What 0.1.0 stored in a run of `cargo xtask upgrade`. Never edit this file.
apiVersion: v1
items:
- apiVersion: unmoor.dev/v1alpha1
  kind: TeardownPolicy
  metadata:
    annotations:
      unmoor.dev/blocked: "Tenant teardowns/in-doubt has blockers, such as Tenant teardowns/in-doubt: spec.owner.where: `object.spec.tier == 'gold'` failed: No such key: tier; to delete the policy, first set its onBlocked to Wait"
    creationTimestamp: "2027-01-02T09:16:25Z"
    finalizers:
    - unmoor.dev/policy
    generation: 1
    name: guarded
    uid: f16509ed-9715-4310-b61a-ce447fb5684c
  spec:
    afterwards:
    - delay: 0s
      delete:
      - all: true
        apiVersion: v1
        kind: LimitRange
      name: rest
    allowOutsideNamespace: true
    blockers:
    - name: backups
      objects:
        allNamespaces: true
        apiVersion: v1
        kind: ConfigMap
        matchExpressions:
        - key: of
          operator: In
          values:
          - ${owner.metadata.name}
    - name: readers
      usersOf:
        apiVersion: v1
        kind: PersistentVolumeClaim
        name: exports
        namespace: teardowns
    - name: volumes
      volumesOf:
        provisioners:
        - "*.rbd.csi.ceph.com"
        storageClasses:
        - ceph
    mode: Enforce
    onBlocked: Refuse
    owner:
      apiVersion: example.com/v1
      kind: Tenant
      matchLabels:
        policy: guarded
      namespaceSelector:
        matchExpressions:
        - key: frozen
          operator: DoesNotExist
        matchLabels:
          kubernetes.io/metadata.name: teardowns
      where: object.spec.tier == 'gold'
    suspend: false
  status:
    blockerCount: 0
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:25Z"
      message: every kind can be read
      observedGeneration: 1
      reason: Valid
      status: "True"
      type: Ready
    observedGeneration: 1
- apiVersion: unmoor.dev/v1alpha1
  kind: TeardownPolicy
  metadata:
    creationTimestamp: "2027-01-02T09:16:28Z"
    finalizers:
    - unmoor.dev/policy
    generation: 3
    name: mended
    uid: 8e3dc3ef-283b-4c2f-8b68-c1f2d330450f
  spec:
    mode: Enforce
    onBlocked: Wait
    owner:
      apiVersion: example.com/v1
      kind: Tenant
      matchLabels:
        policy: mended
    stages:
    - delay: 0s
      delete:
      - apiVersion: v1
        kind: ConfigMap
        matchLabels:
          of: ${owner.metadata.name}
          part: settings
      name: settings
    suspend: false
  status:
    blockerCount: 0
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:28Z"
      message: every kind can be read
      observedGeneration: 3
      reason: Valid
      status: "True"
      type: Ready
    observedGeneration: 3
- apiVersion: unmoor.dev/v1alpha1
  kind: TeardownPolicy
  metadata:
    creationTimestamp: "2027-01-02T09:16:22Z"
    finalizers:
    - unmoor.dev/policy
    generation: 1
    name: sharing
    uid: d373ee7d-4561-4a15-9c5f-6e249e3beac2
  spec:
    mode: Enforce
    onBlocked: Refuse
    owner:
      apiVersion: example.com/v1
      kind: Tenant
      matchLabels:
        policy: sharing
    stages:
    - delay: 0s
      delete:
      - apiVersion: v1
        kind: ConfigMap
        matchLabels:
          of: ${owner.metadata.name}
          part: settings
      name: settings
    - delay: 0s
      delete:
      - apiVersion: v1
        kind: ConfigMap
        name: all-common
      name: common
    suspend: false
  status:
    blockerCount: 0
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:22Z"
      message: every kind can be read
      observedGeneration: 1
      reason: Valid
      status: "True"
      type: Ready
    observedGeneration: 1
- apiVersion: unmoor.dev/v1alpha1
  kind: TeardownPolicy
  metadata:
    creationTimestamp: "2027-01-02T09:16:18Z"
    finalizers:
    - unmoor.dev/policy
    generation: 1
    name: staged
    uid: 6b547371-abd3-48f0-9b17-88ce329c2527
  spec:
    mode: Enforce
    onBlocked: Wait
    owner:
      apiVersion: example.com/v1
      kind: Tenant
      matchLabels:
        policy: staged
    stages:
    - delay: 0s
      delete:
      - apiVersion: v1
        kind: ConfigMap
        matchLabels:
          of: ${owner.metadata.name}
          part: settings
      name: settings
    - delay: 0s
      delete:
      - apiVersion: v1
        kind: PersistentVolumeClaim
        matchLabels:
          cluster-name: ${owner.metadata.name}
      name: claims
    suspend: false
  status:
    blockerCount: 0
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:20Z"
      message: every kind can be read
      observedGeneration: 1
      reason: Valid
      status: "True"
      type: Ready
    observedGeneration: 1
- apiVersion: unmoor.dev/v1alpha1
  kind: TeardownPolicy
  metadata:
    creationTimestamp: "2027-01-02T09:16:18Z"
    finalizers:
    - unmoor.dev/policy
    generation: 1
    name: zalando-postgres
    uid: 32caaa27-0ce3-4fba-b611-6b6dbc33eaf3
  spec:
    afterwards:
    - delay: 0s
      delete:
      - apiVersion: v1
        kind: PersistentVolumeClaim
        matchLabels:
          application: spilo
          cluster-name: ${owner.metadata.name}
      name: claims
    mode: Enforce
    onBlocked: Wait
    owner:
      apiVersion: acid.zalan.do/v1
      kind: postgresql
    suspend: false
  status:
    blockerCount: 0
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:18Z"
      message: every kind can be read
      observedGeneration: 1
      reason: Valid
      status: "True"
      type: Ready
    observedGeneration: 1
- apiVersion: unmoor.dev/v1alpha1
  kind: TeardownPolicy
  metadata:
    creationTimestamp: "2027-01-02T09:16:18Z"
    finalizers:
    - unmoor.dev/policy
    generation: 1
    name: staged
    uid: 6b547371-abd3-48f0-9b17-88ce329c2527
  spec:
    mode: Enforce
    onBlocked: Wait
    owner:
      apiVersion: example.com/v1
      kind: Tenant
      matchLabels:
        policy: staged
    stages:
    - delay: 0s
      delete:
      - apiVersion: v1
        kind: ConfigMap
        matchLabels:
          of: ${owner.metadata.name}
          part: settings
      name: settings
    - delay: 0s
      delete:
      - apiVersion: v1
        kind: PersistentVolumeClaim
        matchLabels:
          cluster-name: ${owner.metadata.name}
      name: claims
    suspend: false
  status:
    blockerCount: 2
    blockers:
    - apiVersion: example.com/v1
      kind: Tenant
      message: >-
        unmoor may not list tenants.example.com; grant it get, list and watch, as the
        roles from `unmoor rbac` and `unmoor rbac -f POLICY` do
      reason: Forbidden
      since: "2027-01-02T09:16:18Z"
    - apiVersion: v1
      kind: ConfigMap
      message: >-
        unmoor may not list configmaps; grant it get, list and watch, as the roles from
        `unmoor rbac` and `unmoor rbac -f POLICY` do
      reason: Forbidden
      since: "2027-01-02T09:16:18Z"
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:18Z"
      message: "Tenant: unmoor may not list tenants.example.com; grant it get, list and watch, as the roles from `unmoor rbac` and `unmoor rbac -f POLICY` do (and 1 more)"
      observedGeneration: 1
      reason: Forbidden
      status: "False"
      type: Ready
    observedGeneration: 1
- apiVersion: unmoor.dev/v1alpha1
  kind: Teardown
  metadata:
    creationTimestamp: "2027-01-02T09:16:41Z"
    generation: 3
    labels:
      unmoor.dev/owner-uid: 00aed466-9cd4-451c-843d-da55e691b6c6
      unmoor.dev/policy: guarded
    name: guarded-in-doubt-2fe78217b8fd5ef6
    uid: b9e1e69e-0a6a-4a36-96e7-40f808957fe4
  spec:
    afterwards:
    - delay: 0s
      delete:
      - all: true
        apiVersion: v1
        kind: LimitRange
      name: rest
    allowOutsideNamespace: true
    blockers:
    - name: backups
      objects:
        allNamespaces: true
        apiVersion: v1
        kind: ConfigMap
        matchExpressions:
        - key: of
          operator: In
          values:
          - ${owner.metadata.name}
    - name: readers
      usersOf:
        apiVersion: v1
        kind: PersistentVolumeClaim
        name: exports
        namespace: teardowns
    - name: volumes
      volumesOf:
        provisioners:
        - "*.rbd.csi.ceph.com"
        storageClasses:
        - ceph
    kinds:
    - apiVersion: example.com/v1
      definition: tenants.example.com
      kind: Tenant
      namespaced: true
    - apiVersion: v1
      kind: ConfigMap
      namespaced: true
    - apiVersion: v1
      kind: LimitRange
      namespaced: true
    - apiVersion: v1
      kind: PersistentVolumeClaim
      namespaced: true
    mode: Enforce
    owner:
      apiVersion: example.com/v1
      createdAt: "2027-01-02T09:16:40Z"
      kind: Tenant
      name: in-doubt
      namespace: teardowns
      uid: 00aed466-9cd4-451c-843d-da55e691b6c6
    ownerDefinition:
      name: tenants.example.com
      uid: 471637bf-8696-4abc-bbaa-9def5e7c150f
    ownerFields:
      metadata:
        name: in-doubt
    ownerInDoubt: true
    ownerSelector:
      apiVersion: example.com/v1
      kind: Tenant
      matchLabels:
        policy: guarded
      namespaceSelector:
        matchExpressions:
        - key: frozen
          operator: DoesNotExist
        matchLabels:
          kubernetes.io/metadata.name: teardowns
      where: object.spec.tier == 'gold'
    policy:
      generation: 1
      name: guarded
      uid: f16509ed-9715-4310-b61a-ce447fb5684c
    suspend: false
    trackedSince: "2027-01-02T09:16:41.000000Z"
    uid: b9e1e69e-0a6a-4a36-96e7-40f808957fe4
  status:
    blockerCount: 1
    blockers:
    - apiVersion: example.com/v1
      kind: Tenant
      message: "spec.owner.where: `object.spec.tier == 'gold'` failed: No such key: tier"
      name: in-doubt
      namespace: teardowns
      reason: ExpressionFailed
      since: "2027-01-02T09:16:41Z"
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:41Z"
      message: "Tenant teardowns/in-doubt: spec.owner.where: `object.spec.tier == 'gold'` failed: No such key: tier"
      observedGeneration: 3
      reason: ExpressionFailed
      status: "False"
      type: Ready
    - lastTransitionTime: "2027-01-02T09:16:41Z"
      message: "Tenant teardowns/in-doubt: spec.owner.where: `object.spec.tier == 'gold'` failed: No such key: tier"
      observedGeneration: 3
      reason: ExpressionFailed
      status: "True"
      type: Blocked
    - lastTransitionTime: "2027-01-02T09:16:41Z"
      message: ""
      observedGeneration: 3
      reason: Clear
      status: "False"
      type: AtRisk
    - lastTransitionTime: "2027-01-02T09:16:41Z"
      message: ""
      observedGeneration: 3
      reason: NotFinished
      status: "False"
      type: Done
    kept: []
    observedGeneration: 3
    phase: Tracking
    progress:
      gone: 0
      kept: 0
      total: 0
- apiVersion: unmoor.dev/v1alpha1
  kind: Teardown
  metadata:
    creationTimestamp: "2027-01-02T09:16:40Z"
    generation: 2
    labels:
      unmoor.dev/owner-uid: ca65253c-5b24-487b-9d46-c41d01cb71ad
      unmoor.dev/policy: guarded
    name: guarded-refusing-1865b0f7ae31fd9d
    uid: 22e78632-0fee-449e-a3f9-9a6bb3cfb4d7
  spec:
    afterwards:
    - delay: 0s
      delete:
      - all: true
        apiVersion: v1
        kind: LimitRange
      name: rest
    allowOutsideNamespace: true
    blockers:
    - name: backups
      objects:
        allNamespaces: true
        apiVersion: v1
        kind: ConfigMap
        matchExpressions:
        - key: of
          operator: In
          values:
          - ${owner.metadata.name}
    - name: readers
      usersOf:
        apiVersion: v1
        kind: PersistentVolumeClaim
        name: exports
        namespace: teardowns
    - name: volumes
      volumesOf:
        provisioners:
        - "*.rbd.csi.ceph.com"
        storageClasses:
        - ceph
    kinds:
    - apiVersion: example.com/v1
      definition: tenants.example.com
      kind: Tenant
      namespaced: true
    - apiVersion: v1
      kind: ConfigMap
      namespaced: true
    - apiVersion: v1
      kind: LimitRange
      namespaced: true
    - apiVersion: v1
      kind: PersistentVolumeClaim
      namespaced: true
    mode: Enforce
    owner:
      apiVersion: example.com/v1
      createdAt: "2027-01-02T09:16:40Z"
      kind: Tenant
      name: refusing
      namespace: teardowns
      uid: ca65253c-5b24-487b-9d46-c41d01cb71ad
    ownerDefinition:
      name: tenants.example.com
      uid: 471637bf-8696-4abc-bbaa-9def5e7c150f
    ownerFields:
      metadata:
        name: refusing
    ownerSelector:
      apiVersion: example.com/v1
      kind: Tenant
      matchLabels:
        policy: guarded
      namespaceSelector:
        matchExpressions:
        - key: frozen
          operator: DoesNotExist
        matchLabels:
          kubernetes.io/metadata.name: teardowns
      where: object.spec.tier == 'gold'
    policy:
      generation: 1
      name: guarded
      uid: f16509ed-9715-4310-b61a-ce447fb5684c
    suspend: false
    trackedSince: "2027-01-02T09:16:40.445000Z"
    uid: 22e78632-0fee-449e-a3f9-9a6bb3cfb4d7
  status:
    blockerCount: 1
    blockers:
    - apiVersion: v1
      kind: ConfigMap
      message: matches blocker backups, until it is gone or stops matching
      name: refusing-backup
      namespace: teardowns
      reason: ObjectExists
      since: "2027-01-02T09:16:40Z"
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:40Z"
      message: ""
      observedGeneration: 2
      reason: Recorded
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T09:16:40Z"
      message: "ConfigMap teardowns/refusing-backup: matches blocker backups, until it is gone or stops matching"
      observedGeneration: 2
      reason: ObjectExists
      status: "True"
      type: Blocked
    - lastTransitionTime: "2027-01-02T09:16:40Z"
      message: ""
      observedGeneration: 2
      reason: Clear
      status: "False"
      type: AtRisk
    - lastTransitionTime: "2027-01-02T09:16:40Z"
      message: ""
      observedGeneration: 2
      reason: NotFinished
      status: "False"
      type: Done
    kept: []
    observedGeneration: 2
    phase: Tracking
    progress:
      gone: 0
      kept: 0
      total: 0
- apiVersion: unmoor.dev/v1alpha1
  kind: Teardown
  metadata:
    creationTimestamp: "2027-01-02T09:16:44Z"
    generation: 7
    labels:
      unmoor.dev/owner-uid: 47756c5f-a682-41d0-bdff-dbad8ee4f309
      unmoor.dev/policy: mended
    name: mended-mended-36a1e4070cf73b98
    uid: 5f2897f2-6486-4eea-b02c-7b2858dbccd3
  spec:
    finished:
      at: "2027-01-02T09:16:44.842000Z"
      outcome: Completed
    kinds:
    - apiVersion: example.com/v1
      definition: tenants.example.com
      kind: Tenant
      namespaced: true
    - apiVersion: v1
      kind: ConfigMap
      namespaced: true
    mode: Enforce
    owner:
      apiVersion: example.com/v1
      createdAt: "2027-01-02T09:16:43Z"
      kind: Tenant
      name: mended
      namespace: teardowns
      uid: 47756c5f-a682-41d0-bdff-dbad8ee4f309
    ownerDefinition:
      name: tenants.example.com
      uid: 471637bf-8696-4abc-bbaa-9def5e7c150f
    ownerFields:
      metadata:
        name: mended
    ownerGoneAt: "2027-01-02T09:16:44.794000Z"
    ownerSelector:
      apiVersion: example.com/v1
      kind: Tenant
      matchLabels:
        policy: mended
    policy:
      generation: 2
      name: mended
      uid: 8e3dc3ef-283b-4c2f-8b68-c1f2d330450f
    repairs:
    - from: 286d3219805eaf0a
      to: 3a59ea6efb111de1
    stages:
    - delay: 0s
      delete:
      - apiVersion: v1
        kind: ConfigMap
        matchLabels:
          of: ${owner.metadata.name}
          part: settings
      name: settings
    startedAt: "2027-01-02T09:16:44.291000Z"
    suspend: false
    trackedSince: "2027-01-02T09:16:44.003000Z"
    uid: 5f2897f2-6486-4eea-b02c-7b2858dbccd3
  status:
    blockerCount: 0
    blockers: []
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:44Z"
      message: ""
      observedGeneration: 7
      reason: Recorded
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T09:16:44Z"
      message: ""
      observedGeneration: 7
      reason: Clear
      status: "False"
      type: Blocked
    - lastTransitionTime: "2027-01-02T09:16:44Z"
      message: ""
      observedGeneration: 7
      reason: Clear
      status: "False"
      type: AtRisk
    - lastTransitionTime: "2027-01-02T09:16:44Z"
      message: every stage is done
      observedGeneration: 7
      reason: Completed
      status: "True"
      type: Done
    kept: []
    observedGeneration: 7
    phase: Done
    progress:
      gone: 1
      kept: 0
      total: 1
- apiVersion: unmoor.dev/v1alpha1
  kind: Teardown
  metadata:
    creationTimestamp: "2027-01-02T09:16:41Z"
    generation: 6
    labels:
      unmoor.dev/owner-uid: c4840234-c926-4e88-a72b-03a92a0c66aa
      unmoor.dev/policy: sharing
    name: sharing-one-35fbbbb311f4b639
    uid: b3057ef8-e9eb-4d08-b5cf-868da5655fc1
  spec:
    finished:
      at: "2027-01-02T09:16:43.694000Z"
      outcome: Completed
    kinds:
    - apiVersion: example.com/v1
      definition: tenants.example.com
      kind: Tenant
      namespaced: true
    - apiVersion: v1
      kind: ConfigMap
      namespaced: true
    mode: Enforce
    openedStages: 2
    owner:
      apiVersion: example.com/v1
      createdAt: "2027-01-02T09:16:41Z"
      kind: Tenant
      name: one
      namespace: teardowns
      uid: c4840234-c926-4e88-a72b-03a92a0c66aa
    ownerDefinition:
      name: tenants.example.com
      uid: 471637bf-8696-4abc-bbaa-9def5e7c150f
    ownerFields:
      metadata:
        name: one
    ownerGoneAt: "2027-01-02T09:16:43.596000Z"
    ownerSelector:
      apiVersion: example.com/v1
      kind: Tenant
      matchLabels:
        policy: sharing
    policy:
      generation: 1
      name: sharing
      uid: d373ee7d-4561-4a15-9c5f-6e249e3beac2
    stages:
    - delay: 0s
      delete:
      - apiVersion: v1
        kind: ConfigMap
        matchLabels:
          of: ${owner.metadata.name}
          part: settings
      name: settings
    - delay: 0s
      delete:
      - apiVersion: v1
        kind: ConfigMap
        name: all-common
      name: common
    startedAt: "2027-01-02T09:16:42.557000Z"
    suspend: false
    trackedSince: "2027-01-02T09:16:41.678000Z"
    uid: b3057ef8-e9eb-4d08-b5cf-868da5655fc1
  status:
    blockerCount: 0
    blockers: []
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:42Z"
      message: ""
      observedGeneration: 6
      reason: Recorded
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T09:16:43Z"
      message: ""
      observedGeneration: 6
      reason: Clear
      status: "False"
      type: Blocked
    - lastTransitionTime: "2027-01-02T09:16:42Z"
      message: ""
      observedGeneration: 6
      reason: Clear
      status: "False"
      type: AtRisk
    - lastTransitionTime: "2027-01-02T09:16:43Z"
      message: every stage is done
      observedGeneration: 6
      reason: Completed
      status: "True"
      type: Done
    kept: []
    observedGeneration: 6
    phase: Done
    progress:
      gone: 1
      kept: 0
      total: 1
- apiVersion: unmoor.dev/v1alpha1
  kind: Teardown
  metadata:
    creationTimestamp: "2027-01-02T09:16:42Z"
    generation: 6
    labels:
      unmoor.dev/owner-uid: faab0ddb-699d-498b-b1ea-b13f786ba49b
      unmoor.dev/policy: sharing
    name: sharing-other-c81a8bd9f283fbd2
    uid: b982f55a-3dac-4a8b-84d4-9217ac7b45e7
  spec:
    finished:
      at: "2027-01-02T09:16:43.672000Z"
      outcome: Completed
    kinds:
    - apiVersion: example.com/v1
      definition: tenants.example.com
      kind: Tenant
      namespaced: true
    - apiVersion: v1
      kind: ConfigMap
      namespaced: true
    mode: Enforce
    openedStages: 2
    owner:
      apiVersion: example.com/v1
      createdAt: "2027-01-02T09:16:41Z"
      kind: Tenant
      name: other
      namespace: teardowns
      uid: faab0ddb-699d-498b-b1ea-b13f786ba49b
    ownerDefinition:
      name: tenants.example.com
      uid: 471637bf-8696-4abc-bbaa-9def5e7c150f
    ownerFields:
      metadata:
        name: other
    ownerGoneAt: "2027-01-02T09:16:43.568000Z"
    ownerSelector:
      apiVersion: example.com/v1
      kind: Tenant
      matchLabels:
        policy: sharing
    policy:
      generation: 1
      name: sharing
      uid: d373ee7d-4561-4a15-9c5f-6e249e3beac2
    stages:
    - delay: 0s
      delete:
      - apiVersion: v1
        kind: ConfigMap
        matchLabels:
          of: ${owner.metadata.name}
          part: settings
      name: settings
    - delay: 0s
      delete:
      - apiVersion: v1
        kind: ConfigMap
        name: all-common
      name: common
    startedAt: "2027-01-02T09:16:42.627000Z"
    suspend: false
    trackedSince: "2027-01-02T09:16:42.062000Z"
    uid: b982f55a-3dac-4a8b-84d4-9217ac7b45e7
  status:
    blockerCount: 0
    blockers: []
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:42Z"
      message: ""
      observedGeneration: 6
      reason: Recorded
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T09:16:43Z"
      message: ""
      observedGeneration: 6
      reason: Clear
      status: "False"
      type: Blocked
    - lastTransitionTime: "2027-01-02T09:16:43Z"
      message: ""
      observedGeneration: 6
      reason: Clear
      status: "False"
      type: AtRisk
    - lastTransitionTime: "2027-01-02T09:16:43Z"
      message: every stage is done
      observedGeneration: 6
      reason: Completed
      status: "True"
      type: Done
    kept: []
    observedGeneration: 6
    phase: Done
    progress:
      gone: 2
      kept: 0
      total: 2
- apiVersion: unmoor.dev/v1alpha1
  kind: Teardown
  metadata:
    creationTimestamp: "2027-01-02T09:16:29Z"
    generation: 3
    labels:
      unmoor.dev/owner-uid: e996ae39-8b68-4065-b0cf-4b9918955710
      unmoor.dev/policy: staged
    name: staged-in-use-6311f2b66b32ca1e
    uid: f74c6119-0b60-435d-90c3-2e478c8ba1c4
  spec:
    kinds:
    - apiVersion: example.com/v1
      definition: tenants.example.com
      kind: Tenant
      namespaced: true
    - apiVersion: v1
      kind: ConfigMap
      namespaced: true
    - apiVersion: v1
      kind: PersistentVolumeClaim
      namespaced: true
    mode: Enforce
    owner:
      apiVersion: example.com/v1
      createdAt: "2027-01-02T09:16:28Z"
      kind: Tenant
      name: in-use
      namespace: teardowns
      uid: e996ae39-8b68-4065-b0cf-4b9918955710
    ownerDefinition:
      name: tenants.example.com
      uid: 471637bf-8696-4abc-bbaa-9def5e7c150f
    ownerFields:
      metadata:
        name: in-use
    ownerSelector:
      apiVersion: example.com/v1
      kind: Tenant
      matchLabels:
        policy: staged
    policy:
      generation: 1
      name: staged
      uid: 6b547371-abd3-48f0-9b17-88ce329c2527
    stages:
    - delay: 0s
      delete:
      - apiVersion: v1
        kind: ConfigMap
        matchLabels:
          of: ${owner.metadata.name}
          part: settings
      name: settings
    - delay: 0s
      delete:
      - apiVersion: v1
        kind: PersistentVolumeClaim
        matchLabels:
          cluster-name: ${owner.metadata.name}
      name: claims
    startedAt: "2027-01-02T09:16:39.661000Z"
    suspend: false
    trackedSince: "2027-01-02T09:16:29.489000Z"
    uid: f74c6119-0b60-435d-90c3-2e478c8ba1c4
  status:
    blockerCount: 1
    blockers:
    - apiVersion: v1
      kind: Pod
      message: mounts claim pgdata-in-use-0, until it is deleted
      name: visitor-3
      namespace: teardowns
      reason: InUse
      since: "2027-01-02T09:16:39Z"
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:31Z"
      message: ""
      observedGeneration: 3
      reason: Recorded
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T09:16:39Z"
      message: "Pod teardowns/visitor-3: mounts claim pgdata-in-use-0, until it is deleted"
      observedGeneration: 3
      reason: InUse
      status: "True"
      type: Blocked
    - lastTransitionTime: "2027-01-02T09:16:31Z"
      message: ""
      observedGeneration: 3
      reason: Clear
      status: "False"
      type: AtRisk
    - lastTransitionTime: "2027-01-02T09:16:31Z"
      message: ""
      observedGeneration: 3
      reason: NotFinished
      status: "False"
      type: Done
    kept: []
    observedGeneration: 3
    phase: Blocked
    progress:
      gone: 0
      kept: 0
      total: 1
    stage: claims
- apiVersion: unmoor.dev/v1alpha1
  kind: Teardown
  metadata:
    creationTimestamp: "2027-01-02T09:16:41Z"
    generation: 5
    labels:
      unmoor.dev/owner-uid: 82658692-587c-4dd2-a7ca-5ea77d42f79b
      unmoor.dev/policy: staged
    name: staged-kept-b4c958d56d744173
    uid: 24a0a299-9969-4954-b083-42a9b8068b8d
  spec:
    finished:
      at: "2027-01-02T09:16:43.048000Z"
      outcome: OwnerKept
    keep: OwnerKept
    kinds:
    - apiVersion: example.com/v1
      definition: tenants.example.com
      kind: Tenant
      namespaced: true
    - apiVersion: v1
      kind: ConfigMap
      namespaced: true
    - apiVersion: v1
      kind: PersistentVolumeClaim
      namespaced: true
    mode: Enforce
    owner:
      apiVersion: example.com/v1
      createdAt: "2027-01-02T09:16:41Z"
      kind: Tenant
      name: kept
      namespace: teardowns
      uid: 82658692-587c-4dd2-a7ca-5ea77d42f79b
    ownerDefinition:
      name: tenants.example.com
      uid: 471637bf-8696-4abc-bbaa-9def5e7c150f
    ownerFields:
      metadata:
        name: kept
    ownerGoneAt: "2027-01-02T09:16:42.933000Z"
    ownerSelector:
      apiVersion: example.com/v1
      kind: Tenant
      matchLabels:
        policy: staged
    policy:
      generation: 1
      name: staged
      uid: 6b547371-abd3-48f0-9b17-88ce329c2527
    stages:
    - delay: 0s
      delete:
      - apiVersion: v1
        kind: ConfigMap
        matchLabels:
          of: ${owner.metadata.name}
          part: settings
      name: settings
    - delay: 0s
      delete:
      - apiVersion: v1
        kind: PersistentVolumeClaim
        matchLabels:
          cluster-name: ${owner.metadata.name}
      name: claims
    startedAt: "2027-01-02T09:16:42.535000Z"
    suspend: false
    trackedSince: "2027-01-02T09:16:41.600000Z"
    uid: 24a0a299-9969-4954-b083-42a9b8068b8d
  status:
    blockerCount: 0
    blockers: []
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:42Z"
      message: ""
      observedGeneration: 5
      reason: Recorded
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T09:16:42Z"
      message: ""
      observedGeneration: 5
      reason: Clear
      status: "False"
      type: Blocked
    - lastTransitionTime: "2027-01-02T09:16:42Z"
      message: ""
      observedGeneration: 5
      reason: Clear
      status: "False"
      type: AtRisk
    - lastTransitionTime: "2027-01-02T09:16:43Z"
      message: the owner is annotated unmoor.dev/keep
      observedGeneration: 5
      reason: OwnerKept
      status: "True"
      type: Done
    kept:
    - apiVersion: v1
      kind: ConfigMap
      message: the owner is annotated unmoor.dev/keep
      name: kept-settings
      namespace: teardowns
      reason: NoConsent
      since: "2027-01-02T09:16:43Z"
    observedGeneration: 5
    phase: Done
    progress:
      gone: 0
      kept: 1
      total: 1
- apiVersion: unmoor.dev/v1alpha1
  kind: Teardown
  metadata:
    creationTimestamp: "2027-01-02T09:16:28Z"
    generation: 3
    labels:
      unmoor.dev/owner-uid: bfccf0ce-407f-46cd-9c6b-8743574e6898
      unmoor.dev/policy: staged
    name: staged-mid-stage-9cc0ad39e085c82b
    uid: ba092572-f015-439f-938c-8c9b8c4bda68
  spec:
    kinds:
    - apiVersion: example.com/v1
      definition: tenants.example.com
      kind: Tenant
      namespaced: true
    - apiVersion: v1
      kind: ConfigMap
      namespaced: true
    - apiVersion: v1
      kind: PersistentVolumeClaim
      namespaced: true
    mode: Enforce
    owner:
      apiVersion: example.com/v1
      createdAt: "2027-01-02T09:16:28Z"
      kind: Tenant
      name: mid-stage
      namespace: teardowns
      uid: bfccf0ce-407f-46cd-9c6b-8743574e6898
    ownerDefinition:
      name: tenants.example.com
      uid: 471637bf-8696-4abc-bbaa-9def5e7c150f
    ownerFields:
      metadata:
        name: mid-stage
    ownerSelector:
      apiVersion: example.com/v1
      kind: Tenant
      matchLabels:
        policy: staged
    policy:
      generation: 1
      name: staged
      uid: 6b547371-abd3-48f0-9b17-88ce329c2527
    stages:
    - delay: 0s
      delete:
      - apiVersion: v1
        kind: ConfigMap
        matchLabels:
          of: ${owner.metadata.name}
          part: settings
      name: settings
    - delay: 0s
      delete:
      - apiVersion: v1
        kind: PersistentVolumeClaim
        matchLabels:
          cluster-name: ${owner.metadata.name}
      name: claims
    startedAt: "2027-01-02T09:16:39.286000Z"
    suspend: false
    trackedSince: "2027-01-02T09:16:28.689000Z"
    uid: ba092572-f015-439f-938c-8c9b8c4bda68
  status:
    blockerCount: 1
    blockers:
    - apiVersion: v1
      kind: ConfigMap
      message: is being deleted; it goes when its controllers remove example.com/cleanup
      name: mid-stage-settings
      namespace: teardowns
      reason: Terminating
      since: "2027-01-02T09:16:39Z"
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:30Z"
      message: ""
      observedGeneration: 3
      reason: Recorded
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T09:16:39Z"
      message: "ConfigMap teardowns/mid-stage-settings: is being deleted; it goes when its controllers remove example.com/cleanup"
      observedGeneration: 3
      reason: Terminating
      status: "True"
      type: Blocked
    - lastTransitionTime: "2027-01-02T09:16:30Z"
      message: ""
      observedGeneration: 3
      reason: Clear
      status: "False"
      type: AtRisk
    - lastTransitionTime: "2027-01-02T09:16:30Z"
      message: ""
      observedGeneration: 3
      reason: NotFinished
      status: "False"
      type: Done
    kept: []
    observedGeneration: 3
    phase: Deleting
    progress:
      gone: 0
      kept: 0
      total: 3
    stage: settings
- apiVersion: unmoor.dev/v1alpha1
  kind: Teardown
  metadata:
    creationTimestamp: "2027-01-02T09:16:29Z"
    generation: 2
    labels:
      unmoor.dev/owner-uid: 6299f93d-f142-4f8f-a468-9d36733dd6b3
      unmoor.dev/policy: zalando-postgres
    name: zalando-postgres-not-begun-178f8bcf390f395c
    uid: d357ed84-668b-4511-84f8-5dab4669d6a9
  spec:
    afterwards:
    - delay: 0s
      delete:
      - apiVersion: v1
        kind: PersistentVolumeClaim
        matchLabels:
          application: spilo
          cluster-name: ${owner.metadata.name}
      name: claims
    kinds:
    - apiVersion: acid.zalan.do/v1
      definition: postgresqls.acid.zalan.do
      kind: postgresql
      namespaced: true
    - apiVersion: v1
      kind: PersistentVolumeClaim
      namespaced: true
    mode: Enforce
    owner:
      apiVersion: acid.zalan.do/v1
      createdAt: "2027-01-02T09:16:28Z"
      kind: postgresql
      name: not-begun
      namespace: teardowns
      uid: 6299f93d-f142-4f8f-a468-9d36733dd6b3
    ownerDefinition:
      name: postgresqls.acid.zalan.do
      uid: 67fa95b4-730a-47cb-8c5c-caffac65d5ac
    ownerFields:
      metadata:
        name: not-begun
    ownerSelector:
      apiVersion: acid.zalan.do/v1
      kind: postgresql
    policy:
      generation: 1
      name: zalando-postgres
      uid: 32caaa27-0ce3-4fba-b611-6b6dbc33eaf3
    suspend: false
    trackedSince: "2027-01-02T09:16:28.881000Z"
    uid: d357ed84-668b-4511-84f8-5dab4669d6a9
  status:
    blockerCount: 0
    blockers: []
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:30Z"
      message: ""
      observedGeneration: 2
      reason: Recorded
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T09:16:30Z"
      message: ""
      observedGeneration: 2
      reason: Clear
      status: "False"
      type: Blocked
    - lastTransitionTime: "2027-01-02T09:16:30Z"
      message: ""
      observedGeneration: 2
      reason: Clear
      status: "False"
      type: AtRisk
    - lastTransitionTime: "2027-01-02T09:16:30Z"
      message: ""
      observedGeneration: 2
      reason: NotFinished
      status: "False"
      type: Done
    kept: []
    observedGeneration: 2
    phase: Tracking
    progress:
      gone: 0
      kept: 0
      total: 1
- apiVersion: unmoor.dev/v1alpha1
  kind: Teardown
  metadata:
    creationTimestamp: "2027-01-02T09:16:29Z"
    generation: 4
    labels:
      unmoor.dev/owner-uid: a954765f-4231-480d-8039-4ce690fdbc1e
      unmoor.dev/policy: zalando-postgres
    name: zalando-postgres-released-5787df3c55bbf5a9
    uid: 8f734522-9fe8-404c-973e-be160bbf86b7
  spec:
    afterwards:
    - delay: 0s
      delete:
      - apiVersion: v1
        kind: PersistentVolumeClaim
        matchLabels:
          application: spilo
          cluster-name: ${owner.metadata.name}
      name: claims
    kinds:
    - apiVersion: acid.zalan.do/v1
      definition: postgresqls.acid.zalan.do
      kind: postgresql
      namespaced: true
    - apiVersion: v1
      kind: PersistentVolumeClaim
      namespaced: true
    mode: Enforce
    owner:
      apiVersion: acid.zalan.do/v1
      createdAt: "2027-01-02T09:16:29Z"
      kind: postgresql
      name: released
      namespace: teardowns
      uid: a954765f-4231-480d-8039-4ce690fdbc1e
    ownerDefinition:
      name: postgresqls.acid.zalan.do
      uid: 67fa95b4-730a-47cb-8c5c-caffac65d5ac
    ownerFields:
      metadata:
        name: released
    ownerGoneAt: "2027-01-02T09:16:40.050000Z"
    ownerSelector:
      apiVersion: acid.zalan.do/v1
      kind: postgresql
    policy:
      generation: 1
      name: zalando-postgres
      uid: 32caaa27-0ce3-4fba-b611-6b6dbc33eaf3
    startedAt: "2027-01-02T09:16:39.852000Z"
    suspend: false
    trackedSince: "2027-01-02T09:16:29.229000Z"
    uid: 8f734522-9fe8-404c-973e-be160bbf86b7
  status:
    blockerCount: 1
    blockers:
    - apiVersion: v1
      kind: Pod
      message: mounts claim pgdata-released-0, until it is deleted
      name: visitor-4
      namespace: teardowns
      reason: InUse
      since: "2027-01-02T09:16:40Z"
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:31Z"
      message: ""
      observedGeneration: 4
      reason: Recorded
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T09:16:40Z"
      message: "Pod teardowns/visitor-4: mounts claim pgdata-released-0, until it is deleted"
      observedGeneration: 4
      reason: InUse
      status: "True"
      type: Blocked
    - lastTransitionTime: "2027-01-02T09:16:31Z"
      message: ""
      observedGeneration: 4
      reason: Clear
      status: "False"
      type: AtRisk
    - lastTransitionTime: "2027-01-02T09:16:31Z"
      message: ""
      observedGeneration: 4
      reason: NotFinished
      status: "False"
      type: Done
    kept: []
    observedGeneration: 4
    phase: Blocked
    progress:
      gone: 0
      kept: 0
      total: 1
    stage: claims
- apiVersion: unmoor.dev/v1alpha1
  kind: Teardown
  metadata:
    creationTimestamp: "2027-01-02T09:16:29Z"
    generation: 2
    labels:
      unmoor.dev/owner-uid: 068cca93-9250-4a28-b2ee-4884114a7f12
      unmoor.dev/policy: zalando-postgres
    name: zalando-postgres-unlabelled-c11b10dc846e022f
    uid: 14a45cbe-0bd8-425d-ad1d-7bff17c43522
  spec:
    afterwards:
    - delay: 0s
      delete:
      - apiVersion: v1
        kind: PersistentVolumeClaim
        matchLabels:
          application: spilo
          cluster-name: ${owner.metadata.name}
      name: claims
    kinds:
    - apiVersion: acid.zalan.do/v1
      definition: postgresqls.acid.zalan.do
      kind: postgresql
      namespaced: true
    - apiVersion: v1
      kind: PersistentVolumeClaim
      namespaced: true
    mode: Enforce
    owner:
      apiVersion: acid.zalan.do/v1
      createdAt: "2027-01-02T09:16:29Z"
      kind: postgresql
      name: unlabelled
      namespace: teardowns
      uid: 068cca93-9250-4a28-b2ee-4884114a7f12
    ownerDefinition:
      name: postgresqls.acid.zalan.do
      uid: 67fa95b4-730a-47cb-8c5c-caffac65d5ac
    ownerFields:
      metadata:
        name: unlabelled
    ownerSelector:
      apiVersion: acid.zalan.do/v1
      kind: postgresql
    policy:
      generation: 1
      name: zalando-postgres
      uid: 32caaa27-0ce3-4fba-b611-6b6dbc33eaf3
    suspend: false
    trackedSince: "2027-01-02T09:16:29.070000Z"
    uid: 14a45cbe-0bd8-425d-ad1d-7bff17c43522
  status:
    blockerCount: 0
    blockers: []
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:30Z"
      message: ""
      observedGeneration: 2
      reason: Recorded
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T09:16:30Z"
      message: ""
      observedGeneration: 2
      reason: Clear
      status: "False"
      type: Blocked
    - lastTransitionTime: "2027-01-02T09:16:30Z"
      message: ""
      observedGeneration: 2
      reason: Clear
      status: "False"
      type: AtRisk
    - lastTransitionTime: "2027-01-02T09:16:30Z"
      message: ""
      observedGeneration: 2
      reason: NotFinished
      status: "False"
      type: Done
    kept: []
    observedGeneration: 2
    phase: Tracking
    progress:
      gone: 0
      kept: 0
      total: 1
- apiVersion: unmoor.dev/v1alpha1
  kind: Teardown
  metadata:
    creationTimestamp: "2027-01-02T09:16:42Z"
    generation: 4
    labels:
      unmoor.dev/owner-uid: faab0ddb-699d-498b-b1ea-b13f786ba49b
      unmoor.dev/policy: sharing
    name: sharing-other-c81a8bd9f283fbd2
    uid: b982f55a-3dac-4a8b-84d4-9217ac7b45e7
  spec:
    kinds:
    - apiVersion: example.com/v1
      definition: tenants.example.com
      kind: Tenant
      namespaced: true
    - apiVersion: v1
      kind: ConfigMap
      namespaced: true
    mode: Enforce
    openedStages: 2
    owner:
      apiVersion: example.com/v1
      createdAt: "2027-01-02T09:16:41Z"
      kind: Tenant
      name: other
      namespace: teardowns
      uid: faab0ddb-699d-498b-b1ea-b13f786ba49b
    ownerDefinition:
      name: tenants.example.com
      uid: 471637bf-8696-4abc-bbaa-9def5e7c150f
    ownerFields:
      metadata:
        name: other
    ownerSelector:
      apiVersion: example.com/v1
      kind: Tenant
      matchLabels:
        policy: sharing
    policy:
      generation: 1
      name: sharing
      uid: d373ee7d-4561-4a15-9c5f-6e249e3beac2
    stages:
    - delay: 0s
      delete:
      - apiVersion: v1
        kind: ConfigMap
        matchLabels:
          of: ${owner.metadata.name}
          part: settings
      name: settings
    - delay: 0s
      delete:
      - apiVersion: v1
        kind: ConfigMap
        name: all-common
      name: common
    startedAt: "2027-01-02T09:16:42.627000Z"
    suspend: false
    trackedSince: "2027-01-02T09:16:42.062000Z"
    uid: b982f55a-3dac-4a8b-84d4-9217ac7b45e7
  status:
    blockerCount: 0
    blockers: []
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:42Z"
      message: ""
      observedGeneration: 3
      reason: Recorded
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T09:16:42Z"
      message: ""
      observedGeneration: 3
      reason: Clear
      status: "False"
      type: Blocked
    - lastTransitionTime: "2027-01-02T09:16:42Z"
      message: "ConfigMap teardowns/all-common: depends on the owner, so a foreground delete takes it at once; remove its ownerReference"
      observedGeneration: 3
      reason: GarbageCollected
      status: "True"
      type: AtRisk
    - lastTransitionTime: "2027-01-02T09:16:42Z"
      message: ""
      observedGeneration: 3
      reason: NotFinished
      status: "False"
      type: Done
    kept: []
    observedGeneration: 3
    phase: Deleting
    progress:
      gone: 0
      kept: 0
      total: 2
    stage: settings
    warnings:
    - apiVersion: v1
      kind: ConfigMap
      message: >-
        depends on the owner, so a foreground delete takes it at once; remove its
        ownerReference
      name: all-common
      namespace: teardowns
      reason: GarbageCollected
      since: "2027-01-02T09:16:42Z"
- apiVersion: unmoor.dev/v1alpha1
  kind: TeardownSlice
  metadata:
    creationTimestamp: "2027-01-02T09:16:44Z"
    generation: 1
    labels:
      unmoor.dev/namespace: teardowns
      unmoor.dev/owner-uid: 47756c5f-a682-41d0-bdff-dbad8ee4f309
      unmoor.dev/teardown: mended-mended-36a1e4070cf73b98
    name: mended-mended-36a1e4070cf73b98-746e036d7dd458a4-0
    uid: 65300a65-af67-40ff-a94c-2c3f14fd5343
  spec:
    kind: ConfigMap
    namespace: teardowns
    objects:
    - late: true
      name: mended-settings
      uid: 9a4cb874-0f7c-4d41-9cb3-8088360a134a
    owner:
      apiVersion: example.com/v1
      createdAt: "2027-01-02T09:16:43Z"
      kind: Tenant
      name: mended
      namespace: teardowns
      uid: 47756c5f-a682-41d0-bdff-dbad8ee4f309
    ownerFields:
      metadata:
        name: mended
    selector: 3a59ea6efb111de1
    teardown: mended-mended-36a1e4070cf73b98
- apiVersion: unmoor.dev/v1alpha1
  kind: TeardownSlice
  metadata:
    creationTimestamp: "2027-01-02T09:16:42Z"
    generation: 1
    labels:
      unmoor.dev/namespace: teardowns
      unmoor.dev/owner-uid: c4840234-c926-4e88-a72b-03a92a0c66aa
      unmoor.dev/teardown: sharing-one-35fbbbb311f4b639
    name: sharing-one-35fbbbb311f4b639-2c96d8170484bdf5-0
    uid: 14972660-3f85-4a5f-b1a7-7786633241ea
  spec:
    kind: ConfigMap
    namespace: teardowns
    objects:
    - name: all-common
      uid: b77b9a69-3c33-43c0-bf10-a9ebff67db4a
    owner:
      apiVersion: example.com/v1
      createdAt: "2027-01-02T09:16:41Z"
      kind: Tenant
      name: one
      namespace: teardowns
      uid: c4840234-c926-4e88-a72b-03a92a0c66aa
    ownerFields: {}
    selector: 1e7b076a494fdb0d
    teardown: sharing-one-35fbbbb311f4b639
- apiVersion: unmoor.dev/v1alpha1
  kind: TeardownSlice
  metadata:
    creationTimestamp: "2027-01-02T09:16:42Z"
    generation: 1
    labels:
      unmoor.dev/namespace: teardowns
      unmoor.dev/owner-uid: faab0ddb-699d-498b-b1ea-b13f786ba49b
      unmoor.dev/teardown: sharing-other-c81a8bd9f283fbd2
    name: sharing-other-c81a8bd9f283fbd2-2c96d8170484bdf5-0
    uid: 729b9bcc-9cce-4a24-b2ff-709ee4a5e92f
  spec:
    kind: ConfigMap
    namespace: teardowns
    objects:
    - name: all-common
      uid: b77b9a69-3c33-43c0-bf10-a9ebff67db4a
    owner:
      apiVersion: example.com/v1
      createdAt: "2027-01-02T09:16:41Z"
      kind: Tenant
      name: other
      namespace: teardowns
      uid: faab0ddb-699d-498b-b1ea-b13f786ba49b
    ownerFields: {}
    selector: 1e7b076a494fdb0d
    teardown: sharing-other-c81a8bd9f283fbd2
- apiVersion: unmoor.dev/v1alpha1
  kind: TeardownSlice
  metadata:
    creationTimestamp: "2027-01-02T09:16:42Z"
    generation: 1
    labels:
      unmoor.dev/namespace: teardowns
      unmoor.dev/owner-uid: faab0ddb-699d-498b-b1ea-b13f786ba49b
      unmoor.dev/teardown: sharing-other-c81a8bd9f283fbd2
    name: sharing-other-c81a8bd9f283fbd2-a1004b798dce4337-0
    uid: 4bf0698c-967e-4e7d-834d-c9dbd3a84f9a
  spec:
    kind: ConfigMap
    namespace: teardowns
    objects:
    - name: other-settings
      uid: 91c7930c-72ad-49b4-b421-248695e8fc5f
    owner:
      apiVersion: example.com/v1
      createdAt: "2027-01-02T09:16:41Z"
      kind: Tenant
      name: other
      namespace: teardowns
      uid: faab0ddb-699d-498b-b1ea-b13f786ba49b
    ownerFields:
      metadata:
        name: other
    selector: 3a59ea6efb111de1
    teardown: sharing-other-c81a8bd9f283fbd2
- apiVersion: unmoor.dev/v1alpha1
  kind: TeardownSlice
  metadata:
    creationTimestamp: "2027-01-02T09:16:29Z"
    generation: 2
    labels:
      unmoor.dev/namespace: teardowns
      unmoor.dev/owner-uid: e996ae39-8b68-4065-b0cf-4b9918955710
      unmoor.dev/teardown: staged-in-use-6311f2b66b32ca1e
    name: staged-in-use-6311f2b66b32ca1e-e4dc41c0553dfa4b-0
    uid: 11015925-463e-41a8-a09b-427228df104d
  spec:
    kind: PersistentVolumeClaim
    namespace: teardowns
    objects:
    - name: pgdata-in-use-0
      uid: e99c2d03-832d-4c8c-a4d1-72434df97f02
      volume: pvc-e99c2d03-832d-4c8c-a4d1-72434df97f02
    owner:
      apiVersion: example.com/v1
      createdAt: "2027-01-02T09:16:28Z"
      kind: Tenant
      name: in-use
      namespace: teardowns
      uid: e996ae39-8b68-4065-b0cf-4b9918955710
    ownerFields:
      metadata:
        name: in-use
    selector: b49839f85fe2721f
    teardown: staged-in-use-6311f2b66b32ca1e
- apiVersion: unmoor.dev/v1alpha1
  kind: TeardownSlice
  metadata:
    creationTimestamp: "2027-01-02T09:16:42Z"
    generation: 1
    labels:
      unmoor.dev/namespace: teardowns
      unmoor.dev/owner-uid: 82658692-587c-4dd2-a7ca-5ea77d42f79b
      unmoor.dev/teardown: staged-kept-b4c958d56d744173
    name: staged-kept-b4c958d56d744173-6c72078a82d79af5-0
    uid: 939d350c-d32d-4316-8a09-6ec607f55b97
  spec:
    kind: ConfigMap
    namespace: teardowns
    objects:
    - name: kept-settings
      uid: 726b2d7e-7fc7-4877-a239-bf43faf47786
    owner:
      apiVersion: example.com/v1
      createdAt: "2027-01-02T09:16:41Z"
      kind: Tenant
      name: kept
      namespace: teardowns
      uid: 82658692-587c-4dd2-a7ca-5ea77d42f79b
    ownerFields:
      metadata:
        name: kept
    selector: 3a59ea6efb111de1
    teardown: staged-kept-b4c958d56d744173
- apiVersion: unmoor.dev/v1alpha1
  kind: TeardownSlice
  metadata:
    creationTimestamp: "2027-01-02T09:16:30Z"
    generation: 3
    labels:
      unmoor.dev/namespace: teardowns
      unmoor.dev/owner-uid: bfccf0ce-407f-46cd-9c6b-8743574e6898
      unmoor.dev/teardown: staged-mid-stage-9cc0ad39e085c82b
    name: staged-mid-stage-9cc0ad39e085c82b-0262b3ad5f64b805-0
    uid: 135f78fe-1e23-4f1d-b485-9deecf06088e
  spec:
    kind: PersistentVolumeClaim
    namespace: teardowns
    objects:
    - name: pgdata-mid-stage-0
      uid: 38a6c585-c51a-4c78-8d1f-de3f9a8152d2
      volume: pvc-38a6c585-c51a-4c78-8d1f-de3f9a8152d2
    - late: true
      name: pgdata-mid-stage-1
      uid: e9e97cc4-056c-43f1-a0b8-3f6c3428807d
    owner:
      apiVersion: example.com/v1
      createdAt: "2027-01-02T09:16:28Z"
      kind: Tenant
      name: mid-stage
      namespace: teardowns
      uid: bfccf0ce-407f-46cd-9c6b-8743574e6898
    ownerFields:
      metadata:
        name: mid-stage
    selector: b49839f85fe2721f
    teardown: staged-mid-stage-9cc0ad39e085c82b
- apiVersion: unmoor.dev/v1alpha1
  kind: TeardownSlice
  metadata:
    creationTimestamp: "2027-01-02T09:16:30Z"
    generation: 1
    labels:
      unmoor.dev/namespace: teardowns
      unmoor.dev/owner-uid: bfccf0ce-407f-46cd-9c6b-8743574e6898
      unmoor.dev/teardown: staged-mid-stage-9cc0ad39e085c82b
    name: staged-mid-stage-9cc0ad39e085c82b-a382bbfc8bdd5ff4-0
    uid: 02ae98f3-4f9c-4e46-bf59-b9d6e98a2623
  spec:
    kind: ConfigMap
    namespace: teardowns
    objects:
    - name: mid-stage-settings
      uid: c40a1fc0-faa7-47ad-b372-1eb91beab745
    owner:
      apiVersion: example.com/v1
      createdAt: "2027-01-02T09:16:28Z"
      kind: Tenant
      name: mid-stage
      namespace: teardowns
      uid: bfccf0ce-407f-46cd-9c6b-8743574e6898
    ownerFields:
      metadata:
        name: mid-stage
    selector: 3a59ea6efb111de1
    teardown: staged-mid-stage-9cc0ad39e085c82b
- apiVersion: unmoor.dev/v1alpha1
  kind: TeardownSlice
  metadata:
    creationTimestamp: "2027-01-02T09:16:30Z"
    generation: 2
    labels:
      unmoor.dev/namespace: teardowns
      unmoor.dev/owner-uid: 6299f93d-f142-4f8f-a468-9d36733dd6b3
      unmoor.dev/teardown: zalando-postgres-not-begun-178f8bcf390f395c
    name: zalando-postgres-not-begun-178f8bcf390f395c-f4da4ad2641102c4-0
    uid: 926f0f74-14ce-4edb-8aca-fa6120f342c5
  spec:
    kind: PersistentVolumeClaim
    namespace: teardowns
    objects:
    - name: pgdata-not-begun-0
      uid: b0e10144-5def-485d-bd76-41a3f8ae07cb
      volume: pvc-b0e10144-5def-485d-bd76-41a3f8ae07cb
    owner:
      apiVersion: acid.zalan.do/v1
      createdAt: "2027-01-02T09:16:28Z"
      kind: postgresql
      name: not-begun
      namespace: teardowns
      uid: 6299f93d-f142-4f8f-a468-9d36733dd6b3
    ownerFields:
      metadata:
        name: not-begun
    selector: 01ebd3c81d363d8c
    teardown: zalando-postgres-not-begun-178f8bcf390f395c
- apiVersion: unmoor.dev/v1alpha1
  kind: TeardownSlice
  metadata:
    creationTimestamp: "2027-01-02T09:16:31Z"
    generation: 2
    labels:
      unmoor.dev/namespace: teardowns
      unmoor.dev/owner-uid: a954765f-4231-480d-8039-4ce690fdbc1e
      unmoor.dev/teardown: zalando-postgres-released-5787df3c55bbf5a9
    name: zalando-postgres-released-5787df3c55bbf5a9-5c8fd457aa691afa-0
    uid: d1f10363-fbb4-4586-b089-a9e627f011e5
  spec:
    kind: PersistentVolumeClaim
    namespace: teardowns
    objects:
    - name: pgdata-released-0
      uid: d8653c29-9633-4bcf-90a3-7c1658e5edc5
      volume: pvc-d8653c29-9633-4bcf-90a3-7c1658e5edc5
    owner:
      apiVersion: acid.zalan.do/v1
      createdAt: "2027-01-02T09:16:29Z"
      kind: postgresql
      name: released
      namespace: teardowns
      uid: a954765f-4231-480d-8039-4ce690fdbc1e
    ownerFields:
      metadata:
        name: released
    selector: 01ebd3c81d363d8c
    teardown: zalando-postgres-released-5787df3c55bbf5a9
- apiVersion: unmoor.dev/v1alpha1
  kind: TeardownSlice
  metadata:
    creationTimestamp: "2027-01-02T09:16:30Z"
    generation: 2
    labels:
      unmoor.dev/namespace: teardowns
      unmoor.dev/owner-uid: 068cca93-9250-4a28-b2ee-4884114a7f12
      unmoor.dev/teardown: zalando-postgres-unlabelled-c11b10dc846e022f
    name: zalando-postgres-unlabelled-c11b10dc846e022f-7ab6b04d22de6261-0
    uid: a18ea38e-2020-40ca-a541-2d24352bdaf9
  spec:
    kind: PersistentVolumeClaim
    namespace: teardowns
    objects:
    - name: pgdata-unlabelled-0
      uid: 361bcc64-9a12-494a-a651-e5709e5a4cc2
      volume: pvc-361bcc64-9a12-494a-a651-e5709e5a4cc2
    owner:
      apiVersion: acid.zalan.do/v1
      createdAt: "2027-01-02T09:16:29Z"
      kind: postgresql
      name: unlabelled
      namespace: teardowns
      uid: 068cca93-9250-4a28-b2ee-4884114a7f12
    ownerFields:
      metadata:
        name: unlabelled
    selector: 01ebd3c81d363d8c
    teardown: zalando-postgres-unlabelled-c11b10dc846e022f
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/data: c04ae751-199c-4159-a22e-0454d1fbca78
    creationTimestamp: "2027-01-02T09:16:39Z"
    finalizers:
    - unmoor.dev/device
    - unmoor.dev/volume
    generation: 1
    name: adopted
    uid: a9cec3ec-9332-45b7-b91e-0f7c5b8c0344
  spec:
    adopt:
      uuid: c04ae751-199c-4159-a22e-0454d1fbca78
    mode: Filesystem
    nodeName: node-1
    reclaimPolicy: Delete
    sparseLoopDevice:
      size: 16Mi
    storageClassName: local
  status:
    agent:
      device:
        bytes: 16777216
        fsType: ext4
        name: loop11
        path: /run/unmoor/volumes/c04ae751-199c-4159-a22e-0454d1fbca78
        uuid: c04ae751-199c-4159-a22e-0454d1fbca78
      observedGeneration: 1
      uid: a9cec3ec-9332-45b7-b91e-0f7c5b8c0344
    blockerCount: 0
    capacity: 16Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:40Z"
      message: ""
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    deviceName: loop11
    observedGeneration: 1
    phase: Available
    reclaimPolicy: Delete
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/data: 8a5d977c-3dd0-4ece-ba2f-55eaa8260d6f
    creationTimestamp: "2027-01-02T09:16:18Z"
    finalizers:
    - unmoor.dev/device
    - unmoor.dev/volume
    generation: 1
    name: block
    uid: 8a5d977c-3dd0-4ece-ba2f-55eaa8260d6f
  spec:
    mode: Block
    nodeName: node-1
    reclaimPolicy: Wipe
    sparseLoopDevice:
      size: 16Mi
    storageClassName: local
  status:
    agent:
      device:
        bytes: 16777216
        name: loop10
        path: /run/unmoor/volumes/8a5d977c-3dd0-4ece-ba2f-55eaa8260d6f
        uuid: 8a5d977c-3dd0-4ece-ba2f-55eaa8260d6f
      observedGeneration: 1
      uid: 8a5d977c-3dd0-4ece-ba2f-55eaa8260d6f
    blockerCount: 0
    capacity: 16Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:20Z"
      message: ""
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    deviceName: loop10
    observedGeneration: 1
    phase: Available
    reclaimPolicy: Wipe
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/data: 7d3691a8-4df0-4906-afde-065c41c9b132
    creationTimestamp: "2027-01-02T09:16:20Z"
    finalizers:
    - unmoor.dev/device
    - unmoor.dev/volume
    generation: 1
    name: disk
    uid: 7d3691a8-4df0-4906-afde-065c41c9b132
  spec:
    mode: Filesystem
    nodeName: node-1
    rawBlockDevice:
      devicePath: /dev/loop1
    reclaimPolicy: Wipe
    storageClassName: local
  status:
    agent:
      device:
        bytes: 33554432
        fsType: ext4
        name: loop1
        path: /run/unmoor/volumes/7d3691a8-4df0-4906-afde-065c41c9b132
        uuid: 7d3691a8-4df0-4906-afde-065c41c9b132
      observedGeneration: 1
      uid: 7d3691a8-4df0-4906-afde-065c41c9b132
    blockerCount: 0
    capacity: 32Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:21Z"
      message: ""
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    deviceName: loop1
    observedGeneration: 1
    phase: Available
    reclaimPolicy: Wipe
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    creationTimestamp: "2027-01-02T09:16:40Z"
    finalizers:
    - unmoor.dev/device
    generation: 1
    name: failed
    uid: ebf08f93-1902-4861-9455-5fbef954cc3f
  spec:
    lvmLogicalVolume:
      size: 16777216
      vgName: absent
    mode: Filesystem
    nodeName: node-1
    storageClassName: local
  status:
    agent:
      message: there is no volume group absent on this node
      observedGeneration: 1
      reason: DeviceMissing
      uid: ebf08f93-1902-4861-9455-5fbef954cc3f
    blockerCount: 1
    blockers:
    - apiVersion: unmoor.dev/v1alpha1
      kind: StorageNode
      message: there is no volume group absent on this node
      name: node-1
      reason: DeviceMissing
      since: "2027-01-02T09:16:41Z"
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:40Z"
      message: "StorageNode node-1: there is no volume group absent on this node"
      observedGeneration: 1
      reason: CreationError
      status: "False"
      type: Ready
    observedGeneration: 1
    phase: Failed
    reclaimPolicy: Retain
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/data: 518c0463-a39e-4494-95b4-093626f2f83b
    creationTimestamp: "2027-01-02T09:16:17Z"
    finalizers:
    - unmoor.dev/device
    - unmoor.dev/volume
    generation: 1
    name: file
    uid: 518c0463-a39e-4494-95b4-093626f2f83b
  spec:
    mode: Filesystem
    nodeName: node-1
    sparseLoopDevice:
      size: 16Mi
    storageClassName: local
    template:
      metadata:
        labels:
          app: db
      spec:
        mountOptions:
        - noatime
  status:
    agent:
      device:
        bytes: 16777216
        fsType: ext4
        name: loop2
        path: /run/unmoor/volumes/518c0463-a39e-4494-95b4-093626f2f83b
        uuid: 518c0463-a39e-4494-95b4-093626f2f83b
      observedGeneration: 1
      uid: 518c0463-a39e-4494-95b4-093626f2f83b
    blockerCount: 0
    capacity: 16Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:18Z"
      message: ""
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    deviceName: loop2
    observedGeneration: 1
    phase: Available
    reclaimPolicy: Delete
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/data: a8567ede-1d2a-4e5f-a39e-22cd11be377f
    creationTimestamp: "2027-01-02T09:16:29Z"
    finalizers:
    - unmoor.dev/device
    - unmoor.dev/volume
    generation: 2
    name: job-0c613da1-efe5-4fbd-af71-7423e4bc1300-0
    uid: a8567ede-1d2a-4e5f-a39e-22cd11be377f
  spec:
    fsType: ext4
    holder:
      kind: PersistentStorage
      name: genomes
      namespace: physics
      uid: 4cb1d4eb-b376-4c50-bb7c-0714a9b64260
    mode: Filesystem
    mounts:
    - groupID: 1000
      id: 4bc0e41d-b339-4411-8c9f-5541e6e85b2f
      name: genomes
      userID: 1000
    nodeName: node-1
    publish: false
    reclaimPolicy: Delete
    sparseLoopDevice:
      size: 16Mi
    storageClassName: local
  status:
    agent:
      device:
        bytes: 16777216
        fsType: ext4
        name: loop15
        path: /run/unmoor/volumes/a8567ede-1d2a-4e5f-a39e-22cd11be377f
        uuid: a8567ede-1d2a-4e5f-a39e-22cd11be377f
      mounts:
      - id: 4bc0e41d-b339-4411-8c9f-5541e6e85b2f
        path: >-
          /run/unmoor/mounts/a8567ede-1d2a-4e5f-a39e-22cd11be377f.4bc0e41d-b339-4411-8c9f-5541e6e85b2f/genomes
      observedGeneration: 2
      uid: a8567ede-1d2a-4e5f-a39e-22cd11be377f
    blockerCount: 0
    capacity: 16Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:31Z"
      message: ""
      observedGeneration: 2
      reason: Available
      status: "True"
      type: Ready
    deviceName: loop15
    observedGeneration: 2
    phase: Available
    reclaimPolicy: Delete
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/data: 7c059451-8802-4b0d-9040-32005479ac62
    creationTimestamp: "2027-01-02T09:16:35Z"
    finalizers:
    - unmoor.dev/device
    - unmoor.dev/volume
    generation: 4
    name: job-4bc0e41d-b339-4411-8c9f-5541e6e85b2f-0
    uid: 7c059451-8802-4b0d-9040-32005479ac62
  spec:
    fsType: ext4
    holder:
      kind: Workflow
      name: job
      namespace: physics
      uid: 4bc0e41d-b339-4411-8c9f-5541e6e85b2f
    mode: Filesystem
    mounts:
    - groupID: 1000
      id: 4bc0e41d-b339-4411-8c9f-5541e6e85b2f
      name: scratch
      userID: 1000
    nodeName: node-1
    publish: false
    reclaimPolicy: Delete
    sparseLoopDevice:
      size: 16Mi
  status:
    agent:
      device:
        bytes: 16777216
        fsType: ext4
        name: loop7
        path: /run/unmoor/volumes/7c059451-8802-4b0d-9040-32005479ac62
        uuid: 7c059451-8802-4b0d-9040-32005479ac62
      mounts:
      - id: 4bc0e41d-b339-4411-8c9f-5541e6e85b2f
        path: >-
          /run/unmoor/mounts/7c059451-8802-4b0d-9040-32005479ac62.4bc0e41d-b339-4411-8c9f-5541e6e85b2f/scratch
      observedGeneration: 4
      uid: 7c059451-8802-4b0d-9040-32005479ac62
    blockerCount: 0
    capacity: 16Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:36Z"
      message: ""
      observedGeneration: 4
      reason: Available
      status: "True"
      type: Ready
    deviceName: loop7
    observedGeneration: 4
    phase: Available
    reclaimPolicy: Delete
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/data: 236e5aad-b671-438f-9418-ef110ea098e5
    creationTimestamp: "2027-01-02T09:16:39Z"
    finalizers:
    - unmoor.dev/device
    - unmoor.dev/volume
    generation: 3
    name: job-757bdc7c-c7d6-4510-a16e-be82e87d30e7-0
    uid: 236e5aad-b671-438f-9418-ef110ea098e5
  spec:
    fsType: ext4
    holder:
      kind: Workflow
      name: ended
      namespace: physics
      uid: 757bdc7c-c7d6-4510-a16e-be82e87d30e7
    mode: Filesystem
    nodeName: node-1
    publish: false
    reclaimPolicy: Delete
    sparseLoopDevice:
      size: 16Mi
  status:
    agent:
      device:
        bytes: 16777216
        fsType: ext4
        name: loop12
        path: /run/unmoor/volumes/236e5aad-b671-438f-9418-ef110ea098e5
        uuid: 236e5aad-b671-438f-9418-ef110ea098e5
      mounts:
      - id: 757bdc7c-c7d6-4510-a16e-be82e87d30e7
        path: >-
          /run/unmoor/mounts/236e5aad-b671-438f-9418-ef110ea098e5.757bdc7c-c7d6-4510-a16e-be82e87d30e7
        problem: "umount failed (exit status: 32): umount: /run/unmoor/mounts/236e5aad-b671-438f-9418-ef110ea098e5.757bdc7c-c7d6-4510-a16e-be82e87d30e7/tmp: target is busy.; its arguments were [\"/run/unmoor/mounts/236e5aad-b671-438f-9418-ef110ea098e5.757bdc7c-c7d6-4510-a16e-be82e87d30e7/tmp\"]"
      observedGeneration: 3
      uid: 236e5aad-b671-438f-9418-ef110ea098e5
    blockerCount: 0
    capacity: 16Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:40Z"
      message: ""
      observedGeneration: 3
      reason: Available
      status: "True"
      type: Ready
    deviceName: loop12
    observedGeneration: 3
    phase: Available
    reclaimPolicy: Delete
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/data: 36aacb2f-6eed-4342-b3dc-2ffa6fffad51
    creationTimestamp: "2027-01-02T09:17:01Z"
    finalizers:
    - unmoor.dev/device
    - unmoor.dev/volume
    generation: 1
    name: logical
    uid: 36aacb2f-6eed-4342-b3dc-2ffa6fffad51
  spec:
    lvmLogicalVolume:
      size: 16Mi
      vgName: data
    mode: Filesystem
    nodeName: guest
    reclaimPolicy: Delete
    storageClassName: local
  status:
    agent:
      device:
        bytes: 16777216
        fsType: ext4
        name: dm-0
        path: /run/unmoor/volumes/36aacb2f-6eed-4342-b3dc-2ffa6fffad51
        uuid: 36aacb2f-6eed-4342-b3dc-2ffa6fffad51
      observedGeneration: 1
      uid: 36aacb2f-6eed-4342-b3dc-2ffa6fffad51
    blockerCount: 1
    blockers:
    - apiVersion: unmoor.dev/v1alpha1
      kind: StorageNode
      message: its agent is not running; start `unmoor agent` there
      name: guest
      reason: AgentUnreachable
      since: "2027-01-02T09:18:19Z"
    capacity: 16Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:17:21Z"
      message: "StorageNode guest: its agent is not running; start `unmoor agent` there"
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    deviceName: dm-0
    observedGeneration: 1
    phase: Available
    reclaimPolicy: Delete
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/data: c50bf820-2ab7-4000-bb92-973e176a3422
    creationTimestamp: "2027-01-02T09:17:23Z"
    finalizers:
    - unmoor.dev/device
    - unmoor.dev/volume
    generation: 1
    name: logical-block
    uid: c50bf820-2ab7-4000-bb92-973e176a3422
  spec:
    lvmLogicalVolume:
      size: 16Mi
      vgName: data
    mode: Block
    nodeName: guest
    reclaimPolicy: Wipe
    storageClassName: local
  status:
    agent:
      device:
        bytes: 16777216
        name: dm-1
        path: /run/unmoor/volumes/c50bf820-2ab7-4000-bb92-973e176a3422
        uuid: c50bf820-2ab7-4000-bb92-973e176a3422
      observedGeneration: 1
      uid: c50bf820-2ab7-4000-bb92-973e176a3422
    blockerCount: 1
    blockers:
    - apiVersion: unmoor.dev/v1alpha1
      kind: StorageNode
      message: its agent is not running; start `unmoor agent` there
      name: guest
      reason: AgentUnreachable
      since: "2027-01-02T09:18:19Z"
    capacity: 16Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:17:33Z"
      message: "StorageNode guest: its agent is not running; start `unmoor agent` there"
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    deviceName: dm-1
    observedGeneration: 1
    phase: Available
    reclaimPolicy: Wipe
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/data: 5d1236b1-2661-49b0-a833-5cf7777202a2
    creationTimestamp: "2027-01-02T09:17:38Z"
    finalizers:
    - unmoor.dev/device
    - unmoor.dev/volume
    generation: 1
    name: partition
    uid: 5d1236b1-2661-49b0-a833-5cf7777202a2
  spec:
    mode: Block
    nodeName: guest
    rawBlockDevice:
      devicePath: /dev/vdd1
    reclaimPolicy: Wipe
    storageClassName: local
  status:
    agent:
      device:
        bytes: 18874368
        name: vdd1
        path: /run/unmoor/volumes/5d1236b1-2661-49b0-a833-5cf7777202a2
        uuid: 5d1236b1-2661-49b0-a833-5cf7777202a2
      observedGeneration: 1
      uid: 5d1236b1-2661-49b0-a833-5cf7777202a2
    blockerCount: 1
    blockers:
    - apiVersion: unmoor.dev/v1alpha1
      kind: StorageNode
      message: its agent is not running; start `unmoor agent` there
      name: guest
      reason: AgentUnreachable
      since: "2027-01-02T09:18:19Z"
    capacity: 18Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:17:40Z"
      message: "StorageNode guest: its agent is not running; start `unmoor agent` there"
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    deviceName: vdd1
    observedGeneration: 1
    phase: Available
    reclaimPolicy: Wipe
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/data: 5b692f3a-99ba-4404-9b6f-dc1fcb8407bb
      unmoor.dev/published: "true"
    creationTimestamp: "2027-01-02T09:16:30Z"
    finalizers:
    - unmoor.dev/device
    - unmoor.dev/volume
    generation: 1
    name: pvc-361bcc64-9a12-494a-a651-e5709e5a4cc2
    uid: 5b692f3a-99ba-4404-9b6f-dc1fcb8407bb
  spec:
    claimRef:
      name: pgdata-unlabelled-0
      namespace: teardowns
      uid: 361bcc64-9a12-494a-a651-e5709e5a4cc2
    mode: Filesystem
    nodeName: node-1
    reclaimPolicy: Delete
    sparseLoopDevice:
      size: 16Mi
    storageClassName: local
  status:
    agent:
      device:
        bytes: 16777216
        fsType: ext4
        name: loop19
        path: /run/unmoor/volumes/5b692f3a-99ba-4404-9b6f-dc1fcb8407bb
        uuid: 5b692f3a-99ba-4404-9b6f-dc1fcb8407bb
      observedGeneration: 1
      uid: 5b692f3a-99ba-4404-9b6f-dc1fcb8407bb
    blockerCount: 0
    capacity: 16Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:34Z"
      message: ""
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    deviceName: loop19
    observedGeneration: 1
    phase: Available
    reclaimPolicy: Delete
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/data: 0604fd32-13f7-4b88-ad20-758e73785a19
      unmoor.dev/published: "true"
    creationTimestamp: "2027-01-02T09:16:30Z"
    finalizers:
    - unmoor.dev/device
    - unmoor.dev/volume
    generation: 1
    name: pvc-38a6c585-c51a-4c78-8d1f-de3f9a8152d2
    uid: 0604fd32-13f7-4b88-ad20-758e73785a19
  spec:
    claimRef:
      name: pgdata-mid-stage-0
      namespace: teardowns
      uid: 38a6c585-c51a-4c78-8d1f-de3f9a8152d2
    mode: Filesystem
    nodeName: node-1
    reclaimPolicy: Delete
    sparseLoopDevice:
      size: 16Mi
    storageClassName: local
  status:
    agent:
      device:
        bytes: 16777216
        fsType: ext4
        name: loop17
        path: /run/unmoor/volumes/0604fd32-13f7-4b88-ad20-758e73785a19
        uuid: 0604fd32-13f7-4b88-ad20-758e73785a19
      observedGeneration: 1
      uid: 0604fd32-13f7-4b88-ad20-758e73785a19
    blockerCount: 0
    capacity: 16Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:33Z"
      message: ""
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    deviceName: loop17
    observedGeneration: 1
    phase: Available
    reclaimPolicy: Delete
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/data: 2f21167e-b864-4cc5-9031-d18f05a183d2
      unmoor.dev/published: "true"
    creationTimestamp: "2027-01-02T09:16:17Z"
    finalizers:
    - unmoor.dev/device
    - unmoor.dev/volume
    generation: 1
    name: pvc-3a9154c3-f574-4b4a-894c-b60af8723502
    uid: 2f21167e-b864-4cc5-9031-d18f05a183d2
  spec:
    claimRef:
      name: covered
      namespace: shop
      uid: 3a9154c3-f574-4b4a-894c-b60af8723502
    mode: Filesystem
    nodeName: node-1
    reclaimPolicy: Delete
    sparseLoopDevice:
      size: 16Mi
    storageClassName: with-trash
  status:
    agent:
      device:
        bytes: 16777216
        fsType: ext4
        name: loop3
        path: /run/unmoor/volumes/2f21167e-b864-4cc5-9031-d18f05a183d2
        uuid: 2f21167e-b864-4cc5-9031-d18f05a183d2
      observedGeneration: 1
      uid: 2f21167e-b864-4cc5-9031-d18f05a183d2
    blockerCount: 0
    capacity: 16Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:19Z"
      message: ""
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    deviceName: loop3
    observedGeneration: 1
    phase: Available
    reclaimPolicy: Delete
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/data: 7d175be6-ca62-4ca6-a749-b3671385f3f3
      unmoor.dev/published: "true"
    creationTimestamp: "2027-01-02T09:16:18Z"
    finalizers:
    - unmoor.dev/device
    - unmoor.dev/volume
    generation: 1
    name: pvc-5149653a-61e4-4621-ac34-c5beab2914a8
    uid: 7d175be6-ca62-4ca6-a749-b3671385f3f3
  spec:
    claimRef:
      name: restored
      namespace: shop
      uid: 5149653a-61e4-4621-ac34-c5beab2914a8
    mode: Filesystem
    nodeName: node-1
    reclaimPolicy: Delete
    sparseLoopDevice:
      size: 16Mi
    storageClassName: with-trash
  status:
    agent:
      device:
        bytes: 16777216
        fsType: ext4
        name: loop5
        path: /run/unmoor/volumes/7d175be6-ca62-4ca6-a749-b3671385f3f3
        uuid: 7d175be6-ca62-4ca6-a749-b3671385f3f3
      observedGeneration: 1
      uid: 7d175be6-ca62-4ca6-a749-b3671385f3f3
    blockerCount: 0
    capacity: 16Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:20Z"
      message: ""
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    deviceName: loop5
    observedGeneration: 1
    phase: Available
    reclaimPolicy: Delete
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/blocked: "PersistentVolumeClaim shop/protected is protected: the orders"
      unmoor.dev/data: 9540eb5d-a1f2-4017-a1a1-bd3b32bdd03e
      unmoor.dev/published: "true"
    creationTimestamp: "2027-01-02T09:16:18Z"
    finalizers:
    - unmoor.dev/device
    - unmoor.dev/volume
    generation: 1
    name: pvc-8e2a90f0-b6e6-44ad-8696-9b9328705ea9
    uid: 9540eb5d-a1f2-4017-a1a1-bd3b32bdd03e
  spec:
    claimRef:
      name: protected
      namespace: shop
      uid: 8e2a90f0-b6e6-44ad-8696-9b9328705ea9
    mode: Filesystem
    nodeName: node-1
    reclaimPolicy: Delete
    sparseLoopDevice:
      size: 16Mi
    storageClassName: local
  status:
    agent:
      device:
        bytes: 16777216
        fsType: ext4
        name: loop9
        path: /run/unmoor/volumes/9540eb5d-a1f2-4017-a1a1-bd3b32bdd03e
        uuid: 9540eb5d-a1f2-4017-a1a1-bd3b32bdd03e
      observedGeneration: 1
      uid: 9540eb5d-a1f2-4017-a1a1-bd3b32bdd03e
    blockerCount: 0
    capacity: 16Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:20Z"
      message: ""
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    deviceName: loop9
    observedGeneration: 1
    phase: Available
    reclaimPolicy: Delete
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/data: 9e09382c-7615-4178-b41c-36b374b43db3
      unmoor.dev/published: "true"
    creationTimestamp: "2027-01-02T09:16:31Z"
    finalizers:
    - unmoor.dev/device
    - unmoor.dev/volume
    generation: 1
    name: pvc-adb259a4-0b9d-460b-82dc-411acf9f45e9
    uid: 9e09382c-7615-4178-b41c-36b374b43db3
  spec:
    claimRef:
      name: mounted
      namespace: volumes
      uid: adb259a4-0b9d-460b-82dc-411acf9f45e9
    mode: Filesystem
    nodeName: node-1
    reclaimPolicy: Delete
    sparseLoopDevice:
      size: 300Mi
    storageClassName: xfs
  status:
    agent:
      device:
        bytes: 314572800
        fsType: xfs
        name: loop20
        path: /run/unmoor/volumes/9e09382c-7615-4178-b41c-36b374b43db3
        uuid: 9e09382c-7615-4178-b41c-36b374b43db3
      observedGeneration: 1
      uid: 9e09382c-7615-4178-b41c-36b374b43db3
    blockerCount: 0
    capacity: 300Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:34Z"
      message: ""
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    deviceName: loop20
    observedGeneration: 1
    phase: Available
    reclaimPolicy: Delete
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/data: e2ab21bb-8588-4cda-8eb9-e48b6ee3f3f1
      unmoor.dev/published: "true"
    creationTimestamp: "2027-01-02T09:16:30Z"
    finalizers:
    - unmoor.dev/device
    - unmoor.dev/volume
    generation: 1
    name: pvc-b0e10144-5def-485d-bd76-41a3f8ae07cb
    uid: e2ab21bb-8588-4cda-8eb9-e48b6ee3f3f1
  spec:
    claimRef:
      name: pgdata-not-begun-0
      namespace: teardowns
      uid: b0e10144-5def-485d-bd76-41a3f8ae07cb
    mode: Filesystem
    nodeName: node-1
    reclaimPolicy: Delete
    sparseLoopDevice:
      size: 16Mi
    storageClassName: local
  status:
    agent:
      device:
        bytes: 16777216
        fsType: ext4
        name: loop14
        path: /run/unmoor/volumes/e2ab21bb-8588-4cda-8eb9-e48b6ee3f3f1
        uuid: e2ab21bb-8588-4cda-8eb9-e48b6ee3f3f1
      observedGeneration: 1
      uid: e2ab21bb-8588-4cda-8eb9-e48b6ee3f3f1
    blockerCount: 0
    capacity: 16Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:32Z"
      message: ""
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    deviceName: loop14
    observedGeneration: 1
    phase: Available
    reclaimPolicy: Delete
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/data: 146bbad1-c1be-416b-a310-48b70b48d298
      unmoor.dev/published: "true"
    creationTimestamp: "2027-01-02T09:16:17Z"
    finalizers:
    - unmoor.dev/device
    - unmoor.dev/volume
    generation: 1
    name: pvc-c12b57b6-769a-4c1f-b30a-d44e96fb6325
    uid: 146bbad1-c1be-416b-a310-48b70b48d298
  spec:
    claimRef:
      name: retained
      namespace: shop
      uid: c12b57b6-769a-4c1f-b30a-d44e96fb6325
    mode: Filesystem
    nodeName: node-1
    reclaimPolicy: Delete
    sparseLoopDevice:
      size: 16Mi
    storageClassName: with-trash
  status:
    agent:
      device:
        bytes: 16777216
        fsType: ext4
        name: loop6
        path: /run/unmoor/volumes/146bbad1-c1be-416b-a310-48b70b48d298
        uuid: 146bbad1-c1be-416b-a310-48b70b48d298
      observedGeneration: 1
      uid: 146bbad1-c1be-416b-a310-48b70b48d298
    blockerCount: 0
    capacity: 16Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:20Z"
      message: ""
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    deviceName: loop6
    observedGeneration: 1
    phase: Available
    reclaimPolicy: Delete
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/data: 0f93e57a-6b95-45c7-b94b-db06946a910c
      unmoor.dev/published: "true"
    creationTimestamp: "2027-01-02T09:16:18Z"
    finalizers:
    - unmoor.dev/device
    - unmoor.dev/volume
    generation: 1
    name: pvc-d127be81-1873-41d1-9e57-fb1852f96e54
    uid: 0f93e57a-6b95-45c7-b94b-db06946a910c
  spec:
    claimRef:
      name: trashed
      namespace: shop
      uid: d127be81-1873-41d1-9e57-fb1852f96e54
    mode: Filesystem
    nodeName: node-1
    reclaimPolicy: Delete
    sparseLoopDevice:
      size: 16Mi
    storageClassName: with-trash
  status:
    agent:
      device:
        bytes: 16777216
        fsType: ext4
        name: loop8
        path: /run/unmoor/volumes/0f93e57a-6b95-45c7-b94b-db06946a910c
        uuid: 0f93e57a-6b95-45c7-b94b-db06946a910c
      observedGeneration: 1
      uid: 0f93e57a-6b95-45c7-b94b-db06946a910c
    blockerCount: 0
    capacity: 16Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:20Z"
      message: ""
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    deviceName: loop8
    observedGeneration: 1
    phase: Available
    reclaimPolicy: Delete
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/data: 7f421e20-c3be-4724-9b87-64dbae90d5e9
      unmoor.dev/published: "true"
    creationTimestamp: "2027-01-02T09:16:18Z"
    finalizers:
    - unmoor.dev/device
    - unmoor.dev/volume
    generation: 1
    name: pvc-d7d9f8ce-27b1-4345-a01a-be2eb5206b7e
    uid: 7f421e20-c3be-4724-9b87-64dbae90d5e9
  spec:
    claimRef:
      name: unwanted
      namespace: shop
      uid: d7d9f8ce-27b1-4345-a01a-be2eb5206b7e
    mode: Filesystem
    nodeName: node-1
    reclaimPolicy: Delete
    sparseLoopDevice:
      size: 16Mi
    storageClassName: with-trash
  status:
    agent:
      device:
        bytes: 16777216
        fsType: ext4
        name: loop4
        path: /run/unmoor/volumes/7f421e20-c3be-4724-9b87-64dbae90d5e9
        uuid: 7f421e20-c3be-4724-9b87-64dbae90d5e9
      observedGeneration: 1
      uid: 7f421e20-c3be-4724-9b87-64dbae90d5e9
    blockerCount: 0
    capacity: 16Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:20Z"
      message: ""
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    deviceName: loop4
    observedGeneration: 1
    phase: Available
    reclaimPolicy: Delete
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/data: 7b308271-4c25-4876-8a51-b2451dc83310
      unmoor.dev/published: "true"
    creationTimestamp: "2027-01-02T09:16:31Z"
    finalizers:
    - unmoor.dev/device
    - unmoor.dev/volume
    generation: 1
    name: pvc-d8653c29-9633-4bcf-90a3-7c1658e5edc5
    uid: 7b308271-4c25-4876-8a51-b2451dc83310
  spec:
    claimRef:
      name: pgdata-released-0
      namespace: teardowns
      uid: d8653c29-9633-4bcf-90a3-7c1658e5edc5
    mode: Filesystem
    nodeName: node-1
    reclaimPolicy: Delete
    sparseLoopDevice:
      size: 16Mi
    storageClassName: local
  status:
    agent:
      device:
        bytes: 16777216
        fsType: ext4
        name: loop18
        path: /run/unmoor/volumes/7b308271-4c25-4876-8a51-b2451dc83310
        uuid: 7b308271-4c25-4876-8a51-b2451dc83310
      observedGeneration: 1
      uid: 7b308271-4c25-4876-8a51-b2451dc83310
    blockerCount: 0
    capacity: 16Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:34Z"
      message: ""
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    deviceName: loop18
    observedGeneration: 1
    phase: Available
    reclaimPolicy: Delete
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/data: d5cec982-adb6-4081-9a9c-0808420ea14f
      unmoor.dev/published: "true"
    creationTimestamp: "2027-01-02T09:16:31Z"
    finalizers:
    - unmoor.dev/device
    - unmoor.dev/volume
    generation: 1
    name: pvc-e99c2d03-832d-4c8c-a4d1-72434df97f02
    uid: d5cec982-adb6-4081-9a9c-0808420ea14f
  spec:
    claimRef:
      name: pgdata-in-use-0
      namespace: teardowns
      uid: e99c2d03-832d-4c8c-a4d1-72434df97f02
    mode: Filesystem
    nodeName: node-1
    reclaimPolicy: Delete
    sparseLoopDevice:
      size: 16Mi
    storageClassName: local
  status:
    agent:
      device:
        bytes: 16777216
        fsType: ext4
        name: loop16
        path: /run/unmoor/volumes/d5cec982-adb6-4081-9a9c-0808420ea14f
        uuid: d5cec982-adb6-4081-9a9c-0808420ea14f
      observedGeneration: 1
      uid: d5cec982-adb6-4081-9a9c-0808420ea14f
    blockerCount: 0
    capacity: 16Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:33Z"
      message: ""
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    deviceName: loop16
    observedGeneration: 1
    phase: Available
    reclaimPolicy: Delete
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/data: 1c8ff727-c84c-4cc5-b960-a498b379456c
    creationTimestamp: "2027-01-02T09:17:35Z"
    finalizers:
    - unmoor.dev/device
    - unmoor.dev/volume
    generation: 1
    name: whole-disk
    uid: 1c8ff727-c84c-4cc5-b960-a498b379456c
  spec:
    mode: Filesystem
    nodeName: guest
    rawBlockDevice:
      devicePath: /dev/vdc
    reclaimPolicy: Wipe
    storageClassName: local
  status:
    agent:
      device:
        bytes: 16777216
        fsType: ext4
        name: vdc
        path: /run/unmoor/volumes/1c8ff727-c84c-4cc5-b960-a498b379456c
        uuid: 1c8ff727-c84c-4cc5-b960-a498b379456c
      observedGeneration: 1
      uid: 1c8ff727-c84c-4cc5-b960-a498b379456c
    blockerCount: 1
    blockers:
    - apiVersion: unmoor.dev/v1alpha1
      kind: StorageNode
      message: its agent is not running; start `unmoor agent` there
      name: guest
      reason: AgentUnreachable
      since: "2027-01-02T09:18:19Z"
    capacity: 16Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:17:36Z"
      message: "StorageNode guest: its agent is not running; start `unmoor agent` there"
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    deviceName: vdc
    observedGeneration: 1
    phase: Available
    reclaimPolicy: Wipe
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/data: 018943a8-3fa5-4513-9dc7-c894c32ec6ac
      unmoor.dev/release: reclaim:018943a8-3fa5-4513-9dc7-c894c32ec6ac
    creationTimestamp: "2027-01-02T09:17:58Z"
    deletionGracePeriodSeconds: 0
    deletionTimestamp: "2027-01-02T09:18:11Z"
    generation: 2
    name: wiped
    uid: 018943a8-3fa5-4513-9dc7-c894c32ec6ac
  spec:
    lvmLogicalVolume:
      size: 1100Mi
      vgName: data
    mode: Block
    nodeName: guest
    reclaimPolicy: Wipe
    storageClassName: local
  status:
    agent:
      message: 93% of 1.1 GiB is wiped
      observedGeneration: 2
      reason: Wiping
      releasing: true
      uid: 018943a8-3fa5-4513-9dc7-c894c32ec6ac
      wipedPercent: 93
    blockerCount: 1
    blockers:
    - apiVersion: unmoor.dev/v1alpha1
      kind: StorageNode
      message: 93% of 1.1 GiB is wiped
      name: guest
      reason: Wiping
      since: "2027-01-02T09:18:14Z"
    capacity: 1100Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:18:11Z"
      message: "StorageNode guest: 93% of 1.1 GiB is wiped"
      observedGeneration: 2
      reason: Terminating
      status: "False"
      type: Ready
    observedGeneration: 2
    phase: Terminating
    reclaimPolicy: Wipe
- apiVersion: unmoor.dev/v1alpha1
  kind: LocalVolume
  metadata:
    annotations:
      unmoor.dev/abandoned: 4af6d370-c17f-4427-b940-2905a2dd0793
      unmoor.dev/data: 4af6d370-c17f-4427-b940-2905a2dd0793
    creationTimestamp: "2027-01-02T09:16:23Z"
    deletionGracePeriodSeconds: 0
    deletionTimestamp: "2027-01-02T09:16:38Z"
    generation: 2
    name: abandoned
    uid: 4af6d370-c17f-4427-b940-2905a2dd0793
  spec:
    mode: Filesystem
    nodeName: node-1
    sparseLoopDevice:
      size: 16Mi
    storageClassName: local
  status:
    agent:
      device:
        bytes: 16777216
        fsType: ext4
        name: loop13
        path: /run/unmoor/volumes/4af6d370-c17f-4427-b940-2905a2dd0793
        uuid: 4af6d370-c17f-4427-b940-2905a2dd0793
      observedGeneration: 1
      uid: 4af6d370-c17f-4427-b940-2905a2dd0793
    blockerCount: 0
    capacity: 16Mi
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:38Z"
      message: ""
      observedGeneration: 2
      reason: Terminating
      status: "False"
      type: Ready
    deviceName: loop13
    observedGeneration: 2
    phase: Terminating
    reclaimPolicy: Retain
- apiVersion: unmoor.dev/v1alpha1
  kind: StorageNode
  metadata:
    creationTimestamp: "2027-01-02T09:17:09Z"
    generation: 1
    name: guest
    uid: 50fd5a0d-58bd-42b8-9b20-2ee05bb3309a
  spec: {}
  status:
    blockers:
    - apiVersion: unmoor.dev/v1alpha1
      kind: StorageNode
      message: its agent is not running
      name: guest
      reason: AgentUnreachable
      since: "2027-01-02T09:18:19Z"
    conditions:
    - lastTransitionTime: "2027-01-02T09:18:19Z"
      message: "StorageNode guest: its agent is not running"
      observedGeneration: 1
      reason: AgentUnreachable
      status: "False"
      type: Ready
    kept:
    - bytes: 16777216
      location: logical volume data/logical-kept
      mode: Filesystem
      name: logical-kept
      reason: Retained
      uuid: b3ea25e8-3cf1-44ca-8053-b90c67b44fb5
    keptCount: 1
    observedGeneration: 1
    sparseFree: 7488Mi
    sparseSize: 7936Mi
    volumeGroups:
    - free: 128Mi
      name: data
      size: 1276Mi
- apiVersion: unmoor.dev/v1alpha1
  kind: StorageNode
  metadata:
    creationTimestamp: "2027-01-02T09:16:16Z"
    generation: 2
    name: node-1
    uid: 8f5ac151-5dec-4ab5-b37f-946cc484a9f8
  spec:
    abandoned:
    - bytes: 16777216
      location: >-
        file volumes/4af6d370-c17f-4427-b940-2905a2dd0793.img in the agent's state
        folder
      mode: Filesystem
      name: abandoned
      reason: Abandoned
      uuid: 4af6d370-c17f-4427-b940-2905a2dd0793
  status:
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:16Z"
      message: ""
      observedGeneration: 2
      reason: AgentRunning
      status: "True"
      type: Ready
    kept:
    - bytes: 16777216
      location: >-
        file
        /var/lib/unmoor/volumes/4af6d370-c17f-4427-b940-2905a2dd0793.img
      mode: Filesystem
      name: abandoned
      reason: Abandoned
      uuid: 4af6d370-c17f-4427-b940-2905a2dd0793
    - bytes: 16777216
      location: >-
        file
        /var/lib/unmoor/volumes/65d5f6de-155c-438f-881c-2d409c567b74.img
      mode: Filesystem
      name: retained
      reason: Retained
      uuid: 65d5f6de-155c-438f-881c-2d409c567b74
    keptCount: 2
    observedGeneration: 2
    sparseFree: 3488Mi
    sparseSize: 4Gi
- apiVersion: unmoor.dev/v1alpha1
  kind: SharedFileSystem
  metadata:
    creationTimestamp: "2027-01-02T09:16:27Z"
    finalizers:
    - unmoor.dev/file-system
    generation: 1
    name: site
    uid: 01dbe487-e7fc-4e75-90db-fad98dae20bd
  spec:
    hostPath:
      path: /srv/site
    mountRoot: /shared/site
    namespaces:
      physics:
        modes:
        - ReadWriteMany
        - ReadWriteOnce
        - ReadOnlyMany
  status:
    blockerCount: 0
    claims:
    - mode: ReadWriteMany
      name: site-physics-readwritemany-pvc
      namespace: physics
      state: Ready
    - mode: ReadWriteOnce
      name: site-physics-readwriteonce-pvc
      namespace: physics
      state: Ready
    - mode: ReadOnlyMany
      name: site-physics-readonlymany-pvc
      namespace: physics
      state: Ready
    - mode: ReadWriteMany
      name: site-unmoor-system-readwritemany-pvc
      namespace: unmoor-system
      state: Ready
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:30Z"
      message: ""
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Ready
    observedGeneration: 1
- apiVersion: unmoor.dev/v1alpha1
  kind: SharedFileSystem
  metadata:
    creationTimestamp: "2027-01-02T09:16:27Z"
    finalizers:
    - unmoor.dev/file-system
    generation: 1
    name: site
    uid: 01dbe487-e7fc-4e75-90db-fad98dae20bd
  spec:
    hostPath:
      path: /srv/site
    mountRoot: /shared/site
    namespaces:
      physics:
        modes:
        - ReadWriteMany
        - ReadWriteOnce
        - ReadOnlyMany
  status:
    blockerCount: 1
    blockers:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      message: is not bound yet
      name: site-physics-readwritemany-pvc
      namespace: physics
      reason: Binding
      since: "2027-01-02T09:16:28Z"
    claims:
    - mode: ReadWriteMany
      name: site-physics-readwritemany-pvc
      namespace: physics
      state: Pending
    - mode: ReadWriteOnce
      name: site-physics-readwriteonce-pvc
      namespace: physics
      state: Ready
    - mode: ReadOnlyMany
      name: site-physics-readonlymany-pvc
      namespace: physics
      state: Ready
    - mode: ReadWriteMany
      name: site-unmoor-system-readwritemany-pvc
      namespace: unmoor-system
      state: Ready
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:28Z"
      message: "PersistentVolumeClaim physics/site-physics-readwritemany-pvc: is not bound yet"
      observedGeneration: 1
      reason: Binding
      status: "False"
      type: Ready
    observedGeneration: 1
- apiVersion: unmoor.dev/v1alpha1
  kind: SharedFileSystem
  metadata:
    creationTimestamp: "2027-01-02T09:16:24Z"
    deletionGracePeriodSeconds: 0
    deletionTimestamp: "2027-01-02T09:16:26Z"
    generation: 2
    name: projects
    uid: fc071d1b-f94f-43d1-ac79-cfc660644b42
  spec:
    csi:
      controllerPublishSecretRef:
        name: ceph
        namespace: physics
      driver: cephfs.csi.ceph.com
      fsType: ceph
      nodePublishSecretRef:
        name: ceph
        namespace: physics
      nodeStageSecretRef:
        name: ceph
        namespace: physics
      volumeAttributes:
        staticVolume: "true"
      volumeHandle: projects
    mountRoot: /shared/projects
    namespaces:
      physics:
        modes:
        - ReadWriteMany
        - ReadWriteOnce
        - ReadOnlyMany
  status:
    blockerCount: 1
    blockers:
    - apiVersion: v1
      kind: PersistentVolume
      message: >-
        is being deleted; it goes when its controllers remove
        kubernetes.io/pv-protection
      name: projects-physics-readwritemany-pv
      reason: Terminating
      since: "2027-01-02T09:16:27Z"
    claims:
    - mode: ReadWriteMany
      name: projects-physics-readwritemany-pvc
      namespace: physics
      state: Terminating
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:26Z"
      message: "PersistentVolume projects-physics-readwritemany-pv: is being deleted; it goes when its controllers remove kubernetes.io/pv-protection"
      observedGeneration: 2
      reason: Terminating
      status: "False"
      type: Ready
    observedGeneration: 2
- apiVersion: unmoor.dev/v1alpha1
  kind: SharedFileSystem
  metadata:
    creationTimestamp: "2027-01-02T09:16:21Z"
    deletionGracePeriodSeconds: 0
    deletionTimestamp: "2027-01-02T09:16:23Z"
    generation: 2
    name: home
    uid: 84cb8975-bdee-4126-a0d6-a4ccd5bb9728
  spec:
    mountRoot: /shared/home
    namespaces:
      physics:
        modes:
        - ReadWriteMany
        - ReadWriteOnce
        - ReadOnlyMany
    nfs:
      path: /home
      server: files.example
  status:
    blockerCount: 1
    blockers:
    - apiVersion: v1
      kind: PersistentVolume
      message: >-
        is being deleted; it goes when its controllers remove
        kubernetes.io/pv-protection
      name: home-physics-readonlymany-pv
      reason: Terminating
      since: "2027-01-02T09:16:24Z"
    claims:
    - mode: ReadOnlyMany
      name: home-physics-readonlymany-pvc
      namespace: physics
      state: Terminating
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:23Z"
      message: "PersistentVolume home-physics-readonlymany-pv: is being deleted; it goes when its controllers remove kubernetes.io/pv-protection"
      observedGeneration: 2
      reason: Terminating
      status: "False"
      type: Ready
    observedGeneration: 2
- apiVersion: unmoor.dev/v1alpha1
  kind: SharedFileSystem
  metadata:
    creationTimestamp: "2027-01-02T09:16:17Z"
    deletionGracePeriodSeconds: 0
    deletionTimestamp: "2027-01-02T09:16:19Z"
    generation: 2
    name: kauai
    uid: 205c823e-bbac-4c34-87fe-e542889e74c8
  spec:
    lustre:
      mgsNids: 192.0.2.1@tcp
      name: kauai
    mountOptions:
    - flock
    mountRoot: /shared/kauai
    namespaces:
      physics:
        modes:
        - ReadWriteMany
        - ReadWriteOnce
        - ReadOnlyMany
  status:
    blockerCount: 1
    blockers:
    - apiVersion: v1
      kind: PersistentVolume
      message: >-
        is being deleted; it goes when its controllers remove
        kubernetes.io/pv-protection
      name: kauai-physics-readwritemany-pv
      reason: Terminating
      since: "2027-01-02T09:16:20Z"
    claims:
    - mode: ReadWriteMany
      name: kauai-physics-readwritemany-pvc
      namespace: physics
      state: Terminating
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:19Z"
      message: "PersistentVolume kauai-physics-readwritemany-pv: is being deleted; it goes when its controllers remove kubernetes.io/pv-protection"
      observedGeneration: 2
      reason: Terminating
      status: "False"
      type: Ready
    observedGeneration: 2
- apiVersion: unmoor.dev/v1alpha1
  kind: DataMover
  metadata:
    creationTimestamp: "2027-01-02T09:16:27Z"
    generation: 1
    name: default
    uid: a843904a-61db-47fa-84a2-777414895a91
  spec:
    allowRoot: true
    image: localhost/unmoor:old
    imagePullPolicy: Never
    logFormat: json
    nodeSelector:
      kubernetes.io/os: linux
    runDir: /run/unmoor
    tolerations:
    - effect: NoExecute
      key: storage
      operator: Equal
      tolerationSeconds: 30
      value: only
  status:
    blockerCount: 0
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:33Z"
      message: ""
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Ready
    observedGeneration: 1
    readyWorkers: 1
    workers: 1
- apiVersion: unmoor.dev/v1alpha1
  kind: DataMover
  metadata:
    creationTimestamp: "2027-01-02T09:16:27Z"
    generation: 1
    name: default
    uid: a843904a-61db-47fa-84a2-777414895a91
  spec:
    allowRoot: true
    image: localhost/unmoor:old
    imagePullPolicy: Never
    logFormat: json
    nodeSelector:
      kubernetes.io/os: linux
    runDir: /run/unmoor
    tolerations:
    - effect: NoExecute
      key: storage
      operator: Equal
      tolerationSeconds: 30
      value: only
  status:
    blockerCount: 1
    blockers:
    - apiVersion: v1
      kind: Pod
      message: "is not ready: ContainerCreating"
      name: unmoor-mover-default-26x68
      namespace: unmoor-system
      reason: Rollout
      since: "2027-01-02T09:16:30Z"
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:28Z"
      message: "Pod unmoor-system/unmoor-mover-default-26x68: is not ready: ContainerCreating"
      observedGeneration: 1
      reason: Rollout
      status: "False"
      type: Ready
    observedGeneration: 1
    readyWorkers: 0
    workers: 1
- apiVersion: unmoor.dev/v1alpha1
  kind: DataMovement
  metadata:
    annotations:
      unmoor.dev/accepted: c9d03bcd-c8ba-46e6-b13a-a1d77e8b5045
    creationTimestamp: "2027-01-02T09:16:42Z"
    generation: 1
    name: cancelled
    namespace: physics
    uid: c9d03bcd-c8ba-46e6-b13a-a1d77e8b5045
  spec:
    cancel: true
    destination:
      path: /shared/site/a
    groupID: 1000
    source:
      path: /shared/site/input
    userID: 1000
  status:
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:42Z"
      message: cancelled while no worker had it
      observedGeneration: 1
      reason: Cancelled
      status: "True"
      type: Finished
    endTime: "2027-01-02T09:16:42.318000Z"
    message: cancelled while no worker had it
    observedGeneration: 1
    restarts: 0
    state: Finished
    status: Cancelled
- apiVersion: unmoor.dev/v1alpha1
  kind: DataMovement
  metadata:
    annotations:
      unmoor.dev/accepted: d83297c7-b335-42c0-bbc6-25ddbaa38417
    creationTimestamp: "2027-01-02T09:16:37Z"
    generation: 1
    labels:
      unmoor.dev/owner-uid: 4bc0e41d-b339-4411-8c9f-5541e6e85b2f
    name: job-4bc0e41d-b339-4411-8c9f-5541e6e85b2f-2
    namespace: physics
    ownerReferences:
    - apiVersion: unmoor.dev/v1alpha1
      controller: true
      kind: Workflow
      name: job
      uid: 4bc0e41d-b339-4411-8c9f-5541e6e85b2f
    uid: d83297c7-b335-42c0-bbc6-25ddbaa38417
  spec:
    cancel: false
    destination:
      path: /
      volumeRef:
        name: job-4bc0e41d-b339-4411-8c9f-5541e6e85b2f-0
    groupID: 1000
    source:
      path: /shared/site/input
    userID: 1000
  status:
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:37Z"
      message: 1 owners and other attributes could not be kept
      observedGeneration: 1
      reason: Success
      status: "True"
      type: Finished
    endTime: "2027-01-02T09:16:37.662000Z"
    message: 1 owners and other attributes could not be kept
    observedGeneration: 1
    progress:
      bytes: 1000000
      bytesPerSecond: 142677104
      files: 1
      percent: 100
      totalBytes: 1000000
      totalFiles: 1
    restarts: 0
    route:
      destination:
        nodeName: node-1
        root: >-
          /run/unmoor/mounts/7c059451-8802-4b0d-9040-32005479ac62.4bc0e41d-b339-4411-8c9f-5541e6e85b2f-copy/scratch
        uid: 7c059451-8802-4b0d-9040-32005479ac62
      source:
        fileSystem: site
        root: /shared/site
        uid: 01dbe487-e7fc-4e75-90db-fad98dae20bd
    startTime: "2027-01-02T09:16:37.564000Z"
    state: Finished
    status: Success
    target: /input
    worker:
      name: unmoor-mover-default-26x68
      nodeName: node-1
      uid: d49ef687-b20d-4941-8f1f-8a9ee85f0a69
- apiVersion: unmoor.dev/v1alpha1
  kind: DataMovement
  metadata:
    annotations:
      unmoor.dev/accepted: c9d03bcd-c8ba-46e6-b13a-a1d77e8b5045
    creationTimestamp: "2027-01-02T09:16:42Z"
    finalizers:
    - unmoor.dev/movement
    generation: 1
    name: cancelled
    namespace: physics
    uid: c9d03bcd-c8ba-46e6-b13a-a1d77e8b5045
  spec:
    cancel: true
    destination:
      path: /shared/site/a
    groupID: 1000
    source:
      path: /shared/site/input
    userID: 1000
  status:
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:42Z"
      message: cancelled while no worker had it
      observedGeneration: 1
      reason: Cancelled
      status: "True"
      type: Finished
    endTime: "2027-01-02T09:16:42.318000Z"
    message: cancelled while no worker had it
    observedGeneration: 1
    restarts: 0
    state: Finished
    status: Cancelled
- apiVersion: unmoor.dev/v1alpha1
  kind: DataMovement
  metadata:
    annotations:
      unmoor.dev/accepted: d83297c7-b335-42c0-bbc6-25ddbaa38417
    creationTimestamp: "2027-01-02T09:16:37Z"
    finalizers:
    - unmoor.dev/movement
    generation: 1
    labels:
      unmoor.dev/owner-uid: 4bc0e41d-b339-4411-8c9f-5541e6e85b2f
    name: job-4bc0e41d-b339-4411-8c9f-5541e6e85b2f-2
    namespace: physics
    ownerReferences:
    - apiVersion: unmoor.dev/v1alpha1
      controller: true
      kind: Workflow
      name: job
      uid: 4bc0e41d-b339-4411-8c9f-5541e6e85b2f
    uid: d83297c7-b335-42c0-bbc6-25ddbaa38417
  spec:
    cancel: false
    destination:
      path: /
      volumeRef:
        name: job-4bc0e41d-b339-4411-8c9f-5541e6e85b2f-0
    groupID: 1000
    source:
      path: /shared/site/input
    userID: 1000
  status:
    blockers:
    - apiVersion: v1
      kind: Pod
      message: has yet to start the copy
      name: unmoor-mover-default-26x68
      namespace: unmoor-system
      reason: WorkerPending
      since: "2027-01-02T09:16:37Z"
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:37Z"
      message: "Pod unmoor-system/unmoor-mover-default-26x68: has yet to start the copy"
      observedGeneration: 1
      reason: Starting
      status: "False"
      type: Finished
    message: "Pod unmoor-system/unmoor-mover-default-26x68: has yet to start the copy"
    observedGeneration: 1
    restarts: 0
    route:
      destination:
        nodeName: node-1
        root: >-
          /run/unmoor/mounts/7c059451-8802-4b0d-9040-32005479ac62.4bc0e41d-b339-4411-8c9f-5541e6e85b2f-copy/scratch
        uid: 7c059451-8802-4b0d-9040-32005479ac62
      source:
        fileSystem: site
        root: /shared/site
        uid: 01dbe487-e7fc-4e75-90db-fad98dae20bd
    state: Starting
    worker:
      name: unmoor-mover-default-26x68
      nodeName: node-1
      uid: d49ef687-b20d-4941-8f1f-8a9ee85f0a69
- apiVersion: unmoor.dev/v1alpha1
  kind: Workflow
  metadata:
    annotations:
      unmoor.dev/destroys: a30b90d9-0eeb-4bda-9a31-359a1bee3a1b:4cb1d4eb-b376-4c50-bb7c-0714a9b64260
    creationTimestamp: "2027-01-02T09:16:38Z"
    finalizers:
    - unmoor.dev/workflow
    generation: 7
    name: destroy
    namespace: physics
    uid: a30b90d9-0eeb-4bda-9a31-359a1bee3a1b
  spec:
    desiredState: Teardown
    dwDirectives:
    - "#DW destroy_persistent name=genomes"
    groupID: 1000
    hurry: false
    jobID: 1
    nodeName: node-1
    userID: 1000
    wlmID: slurm
  status:
    blockers:
    - apiVersion: unmoor.dev/v1alpha1
      kind: Workflow
      message: uses the persistent storage genomes, until its Teardown
      name: job
      namespace: physics
      reason: InUse
      since: "2027-01-02T09:16:39Z"
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:39Z"
      message: "Workflow physics/job: uses the persistent storage genomes, until its Teardown"
      observedGeneration: 7
      reason: DriverWait
      status: "False"
      type: Ready
    drivers:
    - completed: true
      driverID: unmoor
      dwdIndex: 0
      status: Completed
      watchState: Proposal
    - completed: false
      driverID: unmoor
      dwdIndex: 0
      message: "Workflow physics/job: uses the persistent storage genomes, until its Teardown"
      status: Running
      watchState: Teardown
    env:
      DW_WORKFLOW_NAME: destroy
      DW_WORKFLOW_NAMESPACE: physics
    message: "Workflow physics/job: uses the persistent storage genomes, until its Teardown"
    observedGeneration: 7
    ready: false
    state: Teardown
    status: DriverWait
- apiVersion: unmoor.dev/v1alpha1
  kind: Workflow
  metadata:
    creationTimestamp: "2027-01-02T09:16:39Z"
    finalizers:
    - unmoor.dev/workflow
    generation: 5
    name: ended
    namespace: physics
    uid: 757bdc7c-c7d6-4510-a16e-be82e87d30e7
  spec:
    desiredState: PostRun
    dwDirectives:
    - "#DW jobdw type=ext4 capacity=16MiB name=tmp"
    groupID: 1000
    hurry: false
    jobID: 1
    nodeName: node-1
    userID: 1000
    wlmID: slurm
  status:
    blockers:
    - apiVersion: unmoor.dev/v1alpha1
      kind: LocalVolume
      message: "umount failed (exit status: 32): umount: /run/unmoor/mounts/236e5aad-b671-438f-9418-ef110ea098e5.757bdc7c-c7d6-4510-a16e-be82e87d30e7/tmp: target is busy.; its arguments were [\"/run/unmoor/mounts/236e5aad-b671-438f-9418-ef110ea098e5.757bdc7c-c7d6-4510-a16e-be82e87d30e7/tmp\"]"
      name: job-757bdc7c-c7d6-4510-a16e-be82e87d30e7-0
      reason: DeviceBusy
      since: "2027-01-02T09:16:41Z"
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:41Z"
      message: "LocalVolume job-757bdc7c-c7d6-4510-a16e-be82e87d30e7-0: umount failed (exit status: 32): umount: /run/unmoor/mounts/236e5aad-b671-438f-9418-ef110ea098e5.757bdc7c-c7d6-4510-a16e-be82e87d30e7/tmp: target is busy.; its arguments were [\"/run/unmoor/mounts/236e5aad-b671-438f-9418-ef110ea098e5.757bdc7c-c7d6-4510-a16e-be82e87d30e7/tmp\"]"
      observedGeneration: 5
      reason: TransientCondition
      status: "False"
      type: Ready
    drivers:
    - completed: true
      driverID: unmoor
      dwdIndex: 0
      status: Completed
      watchState: Proposal
    - completed: true
      driverID: unmoor
      dwdIndex: 0
      status: Completed
      watchState: Setup
    - completed: true
      driverID: unmoor
      dwdIndex: 0
      status: Completed
      watchState: PreRun
    - completed: false
      driverID: unmoor
      dwdIndex: 0
      message: "LocalVolume job-757bdc7c-c7d6-4510-a16e-be82e87d30e7-0: umount failed (exit status: 32): umount: /run/unmoor/mounts/236e5aad-b671-438f-9418-ef110ea098e5.757bdc7c-c7d6-4510-a16e-be82e87d30e7/tmp: target is busy.; its arguments were [\"/run/unmoor/mounts/236e5aad-b671-438f-9418-ef110ea098e5.757bdc7c-c7d6-4510-a16e-be82e87d30e7/tmp\"]"
      status: TransientCondition
      watchState: PostRun
    - completed: false
      driverID: unmoor
      dwdIndex: 0
      status: Pending
      watchState: Teardown
    env:
      DW_JOB_tmp: >-
        /run/unmoor/mounts/236e5aad-b671-438f-9418-ef110ea098e5.757bdc7c-c7d6-4510-a16e-be82e87d30e7/tmp
      DW_WORKFLOW_NAME: ended
      DW_WORKFLOW_NAMESPACE: physics
    message: "LocalVolume job-757bdc7c-c7d6-4510-a16e-be82e87d30e7-0: umount failed (exit status: 32): umount: /run/unmoor/mounts/236e5aad-b671-438f-9418-ef110ea098e5.757bdc7c-c7d6-4510-a16e-be82e87d30e7/tmp: target is busy.; its arguments were [\"/run/unmoor/mounts/236e5aad-b671-438f-9418-ef110ea098e5.757bdc7c-c7d6-4510-a16e-be82e87d30e7/tmp\"]"
    nodeName: node-1
    observedGeneration: 5
    ready: false
    state: PostRun
    status: TransientCondition
- apiVersion: unmoor.dev/v1alpha1
  kind: Workflow
  metadata:
    creationTimestamp: "2027-01-02T09:16:34Z"
    finalizers:
    - unmoor.dev/workflow
    generation: 4
    name: job
    namespace: physics
    uid: 4bc0e41d-b339-4411-8c9f-5541e6e85b2f
  spec:
    desiredState: PreRun
    dwDirectives:
    - "#DW jobdw type=ext4 capacity=16MiB name=scratch"
    - "#DW persistentdw name=genomes"
    - "#DW copy_in source=/shared/site/input destination=$DW_JOB_scratch/"
    - "#DW copy_out source=$DW_JOB_scratch/output destination=/shared/site/results/"
    - "#DW copy_out source=$DW_PERSISTENT_genomes/index destination=/shared/site/results/"
    groupID: 1000
    hurry: false
    jobID: 1
    nodeName: node-1
    userID: 1000
    wlmID: slurm
  status:
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:38Z"
      message: ""
      observedGeneration: 4
      reason: Completed
      status: "True"
      type: Ready
    drivers:
    - completed: true
      driverID: unmoor
      dwdIndex: 0
      status: Completed
      watchState: Proposal
    - completed: true
      driverID: unmoor
      dwdIndex: 0
      status: Completed
      watchState: Setup
    - completed: true
      driverID: unmoor
      dwdIndex: 0
      status: Completed
      watchState: PreRun
    - completed: false
      driverID: unmoor
      dwdIndex: 0
      status: Pending
      watchState: PostRun
    - completed: false
      driverID: unmoor
      dwdIndex: 0
      status: Pending
      watchState: Teardown
    - completed: true
      driverID: unmoor
      dwdIndex: 1
      status: Completed
      watchState: Proposal
    - completed: true
      driverID: unmoor
      dwdIndex: 1
      status: Completed
      watchState: Setup
    - completed: true
      driverID: unmoor
      dwdIndex: 1
      status: Completed
      watchState: PreRun
    - completed: false
      driverID: unmoor
      dwdIndex: 1
      status: Pending
      watchState: PostRun
    - completed: false
      driverID: unmoor
      dwdIndex: 1
      status: Pending
      watchState: Teardown
    - completed: true
      driverID: unmoor
      dwdIndex: 2
      status: Completed
      watchState: Proposal
    - completed: true
      driverID: unmoor
      dwdIndex: 2
      status: Completed
      watchState: DataIn
    - completed: false
      driverID: unmoor
      dwdIndex: 2
      status: Pending
      watchState: Teardown
    - completed: true
      driverID: unmoor
      dwdIndex: 3
      status: Completed
      watchState: Proposal
    - completed: false
      driverID: unmoor
      dwdIndex: 3
      status: Pending
      watchState: DataOut
    - completed: false
      driverID: unmoor
      dwdIndex: 3
      status: Pending
      watchState: Teardown
    - completed: true
      driverID: unmoor
      dwdIndex: 4
      status: Completed
      watchState: Proposal
    - completed: false
      driverID: unmoor
      dwdIndex: 4
      status: Pending
      watchState: DataOut
    - completed: false
      driverID: unmoor
      dwdIndex: 4
      status: Pending
      watchState: Teardown
    env:
      DW_JOB_scratch: >-
        /run/unmoor/mounts/7c059451-8802-4b0d-9040-32005479ac62.4bc0e41d-b339-4411-8c9f-5541e6e85b2f/scratch
      DW_PERSISTENT_genomes: >-
        /run/unmoor/mounts/a8567ede-1d2a-4e5f-a39e-22cd11be377f.4bc0e41d-b339-4411-8c9f-5541e6e85b2f/genomes
      DW_WORKFLOW_NAME: job
      DW_WORKFLOW_NAMESPACE: physics
    nodeName: node-1
    observedGeneration: 4
    ready: true
    state: PreRun
    status: Completed
- apiVersion: unmoor.dev/v1alpha1
  kind: Workflow
  metadata:
    creationTimestamp: "2027-01-02T09:16:41Z"
    generation: 1
    name: refused
    namespace: physics
    uid: c0e03f38-a709-4723-87dc-6ac0b56e1d93
  spec:
    desiredState: Proposal
    dwDirectives:
    - "#DW persistentdw name=absent"
    groupID: 1000
    hurry: false
    jobID: 1
    userID: 1000
    wlmID: slurm
  status:
    blockers:
    - apiVersion: unmoor.dev/v1alpha1
      kind: Workflow
      message: "directive 0 (\"#DW persistentdw name=absent\"): there is no persistent storage absent"
      name: refused
      namespace: physics
      reason: DirectiveFailed
      since: "2027-01-02T09:16:42Z"
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:42Z"
      message: "directive 0 (\"#DW persistentdw name=absent\"): there is no persistent storage absent"
      observedGeneration: 1
      reason: Error
      status: "False"
      type: Ready
    drivers:
    - completed: false
      driverID: unmoor
      dwdIndex: 0
      error: "directive 0 (\"#DW persistentdw name=absent\"): there is no persistent storage absent"
      status: Error
      watchState: Proposal
    - completed: false
      driverID: unmoor
      dwdIndex: 0
      status: Pending
      watchState: Setup
    - completed: false
      driverID: unmoor
      dwdIndex: 0
      status: Pending
      watchState: PreRun
    - completed: false
      driverID: unmoor
      dwdIndex: 0
      status: Pending
      watchState: PostRun
    - completed: false
      driverID: unmoor
      dwdIndex: 0
      status: Pending
      watchState: Teardown
    env:
      DW_WORKFLOW_NAME: refused
      DW_WORKFLOW_NAMESPACE: physics
    message: "directive 0 (\"#DW persistentdw name=absent\"): there is no persistent storage absent"
    observedGeneration: 1
    ready: false
    state: Proposal
    status: Error
- apiVersion: unmoor.dev/v1alpha1
  kind: PersistentStorage
  metadata:
    creationTimestamp: "2027-01-02T09:16:28Z"
    finalizers:
    - unmoor.dev/persistent-storage
    generation: 4
    name: genomes
    namespace: physics
    uid: 4cb1d4eb-b376-4c50-bb7c-0714a9b64260
  spec:
    capacity: 16Mi
    consumers:
    - name: job
      uid: 4bc0e41d-b339-4411-8c9f-5541e6e85b2f
    nodeName: node-1
    owner:
      name: destroy
      uid: a30b90d9-0eeb-4bda-9a31-359a1bee3a1b
    profile: local
    state: Destroying
    type: ext4
    userID: 1000
    volumeName: job-0c613da1-efe5-4fbd-af71-7423e4bc1300-0
  status:
    blockers:
    - apiVersion: unmoor.dev/v1alpha1
      kind: Workflow
      message: uses the persistent storage genomes, until its Teardown
      name: job
      namespace: physics
      reason: InUse
      since: "2027-01-02T09:16:39Z"
    conditions:
    - lastTransitionTime: "2027-01-02T09:16:39Z"
      message: "Workflow physics/job: uses the persistent storage genomes, until its Teardown"
      observedGeneration: 4
      reason: InUse
      status: "False"
      type: Ready
    observedGeneration: 4
    state: Destroying
- apiVersion: v1
  kind: Namespace
  metadata:
    annotations:
      unmoor.dev/blocked: "PersistentVolumeClaim shop/protected is protected: the orders"
    creationTimestamp: "2027-01-02T09:16:17Z"
    labels:
      kubernetes.io/metadata.name: shop
    name: shop
    uid: fadd5664-d253-4fe3-aae9-9d654fe4693c
- apiVersion: v1
  kind: Namespace
  metadata:
    annotations:
      unmoor.dev/blocked: "Tenant teardowns/in-doubt has blockers, such as Tenant teardowns/in-doubt: spec.owner.where: `object.spec.tier == 'gold'` failed: No such key: tier"
    creationTimestamp: "2027-01-02T09:16:17Z"
    labels:
      kubernetes.io/metadata.name: teardowns
    name: teardowns
    uid: e7b51f4d-1f82-4d0a-a5ee-163ea3a17088
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/bound-by-controller: "yes"
    creationTimestamp: "2027-01-02T09:16:40Z"
    finalizers:
    - unmoor.dev/volume
    - kubernetes.io/pv-protection
    labels:
      unmoor.dev/data: c04ae751-199c-4159-a22e-0454d1fbca78
      unmoor.dev/owner-uid: a9cec3ec-9332-45b7-b91e-0f7c5b8c0344
    name: adopted
    uid: c36c3ee2-5773-4672-a01c-2775ff7ba5e2
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 16Mi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: adopted
      namespace: volumes
      resourceVersion: "1485"
      uid: 248f2701-5c1f-42b7-859b-9083991877a8
    local:
      fsType: ext4
      path: /run/unmoor/volumes/c04ae751-199c-4159-a22e-0454d1fbca78
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - node-1
    persistentVolumeReclaimPolicy: Retain
    storageClassName: local
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2027-01-02T09:16:40Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/bound-by-controller: "yes"
    creationTimestamp: "2027-01-02T09:16:20Z"
    finalizers:
    - unmoor.dev/volume
    - kubernetes.io/pv-protection
    labels:
      unmoor.dev/data: 8a5d977c-3dd0-4ece-ba2f-55eaa8260d6f
      unmoor.dev/owner-uid: 8a5d977c-3dd0-4ece-ba2f-55eaa8260d6f
    name: block
    uid: 13823d0e-0dc0-4090-8d8b-83fdce22977d
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 16Mi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: block
      namespace: volumes
      resourceVersion: "617"
      uid: f6ff8353-5b66-444b-bfb6-a1fc6e543dbf
    local:
      path: /run/unmoor/volumes/8a5d977c-3dd0-4ece-ba2f-55eaa8260d6f
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - node-1
    persistentVolumeReclaimPolicy: Retain
    storageClassName: local
    volumeMode: Block
  status:
    lastPhaseTransitionTime: "2027-01-02T09:16:21Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/bound-by-controller: "yes"
    creationTimestamp: "2027-01-02T09:16:21Z"
    finalizers:
    - unmoor.dev/volume
    - kubernetes.io/pv-protection
    labels:
      unmoor.dev/data: 7d3691a8-4df0-4906-afde-065c41c9b132
      unmoor.dev/owner-uid: 7d3691a8-4df0-4906-afde-065c41c9b132
    name: disk
    uid: 7194a565-2713-467f-a8ff-adad2385e663
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 32Mi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: disk
      namespace: volumes
      resourceVersion: "673"
      uid: e6798ee6-96ed-4773-9974-f04e4b8232f9
    local:
      fsType: ext4
      path: /run/unmoor/volumes/7d3691a8-4df0-4906-afde-065c41c9b132
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - node-1
    persistentVolumeReclaimPolicy: Retain
    storageClassName: local
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2027-01-02T09:16:21Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/bound-by-controller: "yes"
    creationTimestamp: "2027-01-02T09:16:18Z"
    finalizers:
    - unmoor.dev/volume
    - kubernetes.io/pv-protection
    labels:
      app: db
      unmoor.dev/data: 518c0463-a39e-4494-95b4-093626f2f83b
      unmoor.dev/owner-uid: 518c0463-a39e-4494-95b4-093626f2f83b
    name: file
    uid: 308a498b-2eef-4b62-a61d-71661b47f12a
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 16Mi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: file
      namespace: volumes
      resourceVersion: "515"
      uid: 4f40172f-ff47-4428-912a-4577ff6c614e
    local:
      fsType: ext4
      path: /run/unmoor/volumes/518c0463-a39e-4494-95b4-093626f2f83b
    mountOptions:
    - noatime
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - node-1
    persistentVolumeReclaimPolicy: Retain
    storageClassName: local
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2027-01-02T09:16:19Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    creationTimestamp: "2027-01-02T09:17:21Z"
    finalizers:
    - unmoor.dev/volume
    - kubernetes.io/pv-protection
    labels:
      unmoor.dev/data: 36aacb2f-6eed-4342-b3dc-2ffa6fffad51
      unmoor.dev/owner-uid: 36aacb2f-6eed-4342-b3dc-2ffa6fffad51
    name: logical
    uid: cba9e4c3-9c65-4f39-8c4a-74b740647b87
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 16Mi
    local:
      fsType: ext4
      path: /run/unmoor/volumes/36aacb2f-6eed-4342-b3dc-2ffa6fffad51
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - guest
    persistentVolumeReclaimPolicy: Retain
    storageClassName: local
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2027-01-02T09:17:21Z"
    phase: Available
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    creationTimestamp: "2027-01-02T09:17:33Z"
    finalizers:
    - unmoor.dev/volume
    - kubernetes.io/pv-protection
    labels:
      unmoor.dev/data: c50bf820-2ab7-4000-bb92-973e176a3422
      unmoor.dev/owner-uid: c50bf820-2ab7-4000-bb92-973e176a3422
    name: logical-block
    uid: 18e030bd-8bda-469c-8e29-f6d4a578bdf1
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 16Mi
    local:
      path: /run/unmoor/volumes/c50bf820-2ab7-4000-bb92-973e176a3422
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - guest
    persistentVolumeReclaimPolicy: Retain
    storageClassName: local
    volumeMode: Block
  status:
    lastPhaseTransitionTime: "2027-01-02T09:17:33Z"
    phase: Available
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    creationTimestamp: "2027-01-02T09:17:40Z"
    finalizers:
    - unmoor.dev/volume
    - kubernetes.io/pv-protection
    labels:
      unmoor.dev/data: 5d1236b1-2661-49b0-a833-5cf7777202a2
      unmoor.dev/owner-uid: 5d1236b1-2661-49b0-a833-5cf7777202a2
    name: partition
    uid: 124ecd2a-36e0-4833-8027-54c77933283e
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 18Mi
    local:
      path: /run/unmoor/volumes/5d1236b1-2661-49b0-a833-5cf7777202a2
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - guest
    persistentVolumeReclaimPolicy: Retain
    storageClassName: local
    volumeMode: Block
  status:
    lastPhaseTransitionTime: "2027-01-02T09:17:40Z"
    phase: Available
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: unmoor.dev/local
    creationTimestamp: "2027-01-02T09:16:33Z"
    finalizers:
    - unmoor.dev/volume
    - kubernetes.io/pv-protection
    labels:
      unmoor.dev/data: 5b692f3a-99ba-4404-9b6f-dc1fcb8407bb
      unmoor.dev/owner-uid: 5b692f3a-99ba-4404-9b6f-dc1fcb8407bb
    name: pvc-361bcc64-9a12-494a-a651-e5709e5a4cc2
    uid: 2e4ad5bf-44a6-437d-a305-0927d6acb9f4
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 16Mi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: pgdata-unlabelled-0
      namespace: teardowns
      uid: 361bcc64-9a12-494a-a651-e5709e5a4cc2
    local:
      fsType: ext4
      path: /run/unmoor/volumes/5b692f3a-99ba-4404-9b6f-dc1fcb8407bb
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - node-1
    persistentVolumeReclaimPolicy: Delete
    storageClassName: local
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2027-01-02T09:16:34Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: unmoor.dev/local
    creationTimestamp: "2027-01-02T09:16:33Z"
    finalizers:
    - unmoor.dev/volume
    - kubernetes.io/pv-protection
    labels:
      unmoor.dev/data: 0604fd32-13f7-4b88-ad20-758e73785a19
      unmoor.dev/owner-uid: 0604fd32-13f7-4b88-ad20-758e73785a19
    name: pvc-38a6c585-c51a-4c78-8d1f-de3f9a8152d2
    uid: b4c28ebe-a239-45bf-abe0-09ac99c891e5
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 16Mi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: pgdata-mid-stage-0
      namespace: teardowns
      uid: 38a6c585-c51a-4c78-8d1f-de3f9a8152d2
    local:
      fsType: ext4
      path: /run/unmoor/volumes/0604fd32-13f7-4b88-ad20-758e73785a19
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - node-1
    persistentVolumeReclaimPolicy: Delete
    storageClassName: local
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2027-01-02T09:16:33Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: unmoor.dev/local
      unmoor.dev/trash: "{\"claim\":{\"accessModes\":[\"ReadWriteOnce\"],\"annotations\":{\"meta.helm.sh/release-name\":\"shop\",\"meta.helm.sh/release-namespace\":\"shop\"},\"labels\":{\"app\":\"shop\"},\"storage\":\"16Mi\",\"uid\":\"3a9154c3-f574-4b4a-894c-b60af8723502\"},\"deleteAfter\":\"72h\",\"namespaceLabels\":{\"kubernetes.io/metadata.name\":\"shop\"},\"reclaimPolicy\":\"Delete\",\"volumeUID\":\"e43febeb-1bca-4b2e-897b-2a290420a198\"}"
    creationTimestamp: "2027-01-02T09:16:19Z"
    finalizers:
    - unmoor.dev/volume
    - kubernetes.io/pv-protection
    labels:
      unmoor.dev/data: 2f21167e-b864-4cc5-9031-d18f05a183d2
      unmoor.dev/owner-uid: 2f21167e-b864-4cc5-9031-d18f05a183d2
    name: pvc-3a9154c3-f574-4b4a-894c-b60af8723502
    uid: e43febeb-1bca-4b2e-897b-2a290420a198
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 16Mi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: covered
      namespace: shop
      uid: 3a9154c3-f574-4b4a-894c-b60af8723502
    local:
      fsType: ext4
      path: /run/unmoor/volumes/2f21167e-b864-4cc5-9031-d18f05a183d2
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - node-1
    persistentVolumeReclaimPolicy: Retain
    storageClassName: with-trash
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2027-01-02T09:16:20Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: unmoor.dev/local
      unmoor.dev/trash: "{\"claim\":{\"accessModes\":[\"ReadWriteOnce\"],\"annotations\":{\"meta.helm.sh/release-name\":\"shop\",\"meta.helm.sh/release-namespace\":\"shop\"},\"labels\":{\"app\":\"shop\"},\"storage\":\"16Mi\",\"uid\":\"874dbb15-49f7-4132-be38-9fc62a5487ec\"},\"deleteAfter\":\"72h\",\"namespaceLabels\":{\"kubernetes.io/metadata.name\":\"shop\"},\"reclaimPolicy\":\"Delete\",\"volumeUID\":\"c475c004-5a9e-4020-b078-9f75a1f084d6\"}"
    creationTimestamp: "2027-01-02T09:16:20Z"
    finalizers:
    - unmoor.dev/volume
    - kubernetes.io/pv-protection
    labels:
      unmoor.dev/data: 7d175be6-ca62-4ca6-a749-b3671385f3f3
      unmoor.dev/owner-uid: 7d175be6-ca62-4ca6-a749-b3671385f3f3
    name: pvc-5149653a-61e4-4621-ac34-c5beab2914a8
    uid: c475c004-5a9e-4020-b078-9f75a1f084d6
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 16Mi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: restored
      namespace: shop
      uid: 874dbb15-49f7-4132-be38-9fc62a5487ec
    local:
      fsType: ext4
      path: /run/unmoor/volumes/7d175be6-ca62-4ca6-a749-b3671385f3f3
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - node-1
    persistentVolumeReclaimPolicy: Retain
    storageClassName: with-trash
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2027-01-02T09:16:29Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: unmoor.dev/local
      unmoor.dev/blocked: "PersistentVolumeClaim shop/protected is protected: the orders"
    creationTimestamp: "2027-01-02T09:16:20Z"
    finalizers:
    - unmoor.dev/volume
    - kubernetes.io/pv-protection
    labels:
      unmoor.dev/data: 9540eb5d-a1f2-4017-a1a1-bd3b32bdd03e
      unmoor.dev/owner-uid: 9540eb5d-a1f2-4017-a1a1-bd3b32bdd03e
    name: pvc-8e2a90f0-b6e6-44ad-8696-9b9328705ea9
    uid: 5b51d226-1836-4766-814a-af61cb2f7de0
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 16Mi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: protected
      namespace: shop
      uid: 8e2a90f0-b6e6-44ad-8696-9b9328705ea9
    local:
      fsType: ext4
      path: /run/unmoor/volumes/9540eb5d-a1f2-4017-a1a1-bd3b32bdd03e
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - node-1
    persistentVolumeReclaimPolicy: Delete
    storageClassName: local
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2027-01-02T09:16:20Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: unmoor.dev/local
    creationTimestamp: "2027-01-02T09:16:33Z"
    finalizers:
    - unmoor.dev/volume
    - kubernetes.io/pv-protection
    labels:
      unmoor.dev/data: 9e09382c-7615-4178-b41c-36b374b43db3
      unmoor.dev/owner-uid: 9e09382c-7615-4178-b41c-36b374b43db3
    name: pvc-adb259a4-0b9d-460b-82dc-411acf9f45e9
    uid: c41d2295-2a26-4f80-81dc-0eee914a020d
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 300Mi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: mounted
      namespace: volumes
      uid: adb259a4-0b9d-460b-82dc-411acf9f45e9
    local:
      fsType: xfs
      path: /run/unmoor/volumes/9e09382c-7615-4178-b41c-36b374b43db3
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - node-1
    persistentVolumeReclaimPolicy: Delete
    storageClassName: xfs
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2027-01-02T09:16:34Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: unmoor.dev/local
    creationTimestamp: "2027-01-02T09:16:32Z"
    finalizers:
    - unmoor.dev/volume
    - kubernetes.io/pv-protection
    labels:
      unmoor.dev/data: e2ab21bb-8588-4cda-8eb9-e48b6ee3f3f1
      unmoor.dev/owner-uid: e2ab21bb-8588-4cda-8eb9-e48b6ee3f3f1
    name: pvc-b0e10144-5def-485d-bd76-41a3f8ae07cb
    uid: 908eb8da-1018-41ae-9e65-5c4bcadc5453
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 16Mi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: pgdata-not-begun-0
      namespace: teardowns
      uid: b0e10144-5def-485d-bd76-41a3f8ae07cb
    local:
      fsType: ext4
      path: /run/unmoor/volumes/e2ab21bb-8588-4cda-8eb9-e48b6ee3f3f1
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - node-1
    persistentVolumeReclaimPolicy: Delete
    storageClassName: local
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2027-01-02T09:16:32Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: unmoor.dev/local
      unmoor.dev/trash: "{\"claim\":{\"accessModes\":[\"ReadWriteOnce\"],\"annotations\":{\"meta.helm.sh/release-name\":\"shop\",\"meta.helm.sh/release-namespace\":\"shop\"},\"labels\":{\"app\":\"shop\"},\"storage\":\"16Mi\",\"uid\":\"c12b57b6-769a-4c1f-b30a-d44e96fb6325\"},\"deleteAfter\":\"72h\",\"namespaceLabels\":{\"kubernetes.io/metadata.name\":\"shop\"},\"reclaimPolicy\":\"Delete\",\"volumeUID\":\"394c0c93-0bd0-41ee-b99a-ec7acbb3b09e\"}"
    creationTimestamp: "2027-01-02T09:16:20Z"
    finalizers:
    - unmoor.dev/volume
    - kubernetes.io/pv-protection
    labels:
      unmoor.dev/data: 146bbad1-c1be-416b-a310-48b70b48d298
      unmoor.dev/owner-uid: 146bbad1-c1be-416b-a310-48b70b48d298
    name: pvc-c12b57b6-769a-4c1f-b30a-d44e96fb6325
    uid: 394c0c93-0bd0-41ee-b99a-ec7acbb3b09e
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 16Mi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: retained
      namespace: shop
      uid: c12b57b6-769a-4c1f-b30a-d44e96fb6325
    local:
      fsType: ext4
      path: /run/unmoor/volumes/146bbad1-c1be-416b-a310-48b70b48d298
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - node-1
    persistentVolumeReclaimPolicy: Retain
    storageClassName: with-trash
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2027-01-02T09:16:20Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: unmoor.dev/local
      unmoor.dev/trash: "{\"claim\":{\"accessModes\":[\"ReadWriteOnce\"],\"annotations\":{\"meta.helm.sh/release-name\":\"shop\",\"meta.helm.sh/release-namespace\":\"shop\"},\"labels\":{\"app\":\"shop\"},\"storage\":\"16Mi\",\"uid\":\"d127be81-1873-41d1-9e57-fb1852f96e54\"},\"deleteAfter\":\"72h\",\"deletedAt\":\"2027-01-02T09:16:27.015Z\",\"namespaceLabels\":{\"kubernetes.io/metadata.name\":\"shop\"},\"reclaimPolicy\":\"Delete\",\"volumeUID\":\"1ad2cf4b-f485-43b8-81cb-668bde8170a0\"}"
    creationTimestamp: "2027-01-02T09:16:20Z"
    finalizers:
    - unmoor.dev/volume
    - kubernetes.io/pv-protection
    labels:
      unmoor.dev/data: 0f93e57a-6b95-45c7-b94b-db06946a910c
      unmoor.dev/owner-uid: 0f93e57a-6b95-45c7-b94b-db06946a910c
    name: pvc-d127be81-1873-41d1-9e57-fb1852f96e54
    uid: 1ad2cf4b-f485-43b8-81cb-668bde8170a0
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 16Mi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: trashed
      namespace: shop
      uid: d127be81-1873-41d1-9e57-fb1852f96e54
    local:
      fsType: ext4
      path: /run/unmoor/volumes/0f93e57a-6b95-45c7-b94b-db06946a910c
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - node-1
    persistentVolumeReclaimPolicy: Retain
    storageClassName: with-trash
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2027-01-02T09:16:26Z"
    phase: Released
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: unmoor.dev/local
      unmoor.dev/trash: "{\"claim\":{\"accessModes\":[\"ReadWriteOnce\"],\"annotations\":{\"meta.helm.sh/release-name\":\"shop\",\"meta.helm.sh/release-namespace\":\"shop\"},\"labels\":{\"app\":\"shop\"},\"storage\":\"16Mi\",\"uid\":\"d7d9f8ce-27b1-4345-a01a-be2eb5206b7e\"},\"deleteAfter\":\"72h\",\"deletedAt\":\"2027-01-02T09:16:27.381Z\",\"namespaceLabels\":{\"kubernetes.io/metadata.name\":\"shop\"},\"reclaimPolicy\":\"Delete\",\"volumeUID\":\"2452630a-b144-4eb2-8c6e-3e540a1186af\"}"
    creationTimestamp: "2027-01-02T09:16:19Z"
    finalizers:
    - unmoor.dev/volume
    - kubernetes.io/pv-protection
    labels:
      unmoor.dev/data: 7f421e20-c3be-4724-9b87-64dbae90d5e9
      unmoor.dev/owner-uid: 7f421e20-c3be-4724-9b87-64dbae90d5e9
    name: pvc-d7d9f8ce-27b1-4345-a01a-be2eb5206b7e
    uid: 2452630a-b144-4eb2-8c6e-3e540a1186af
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 16Mi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: unwanted
      namespace: shop
      uid: d7d9f8ce-27b1-4345-a01a-be2eb5206b7e
    local:
      fsType: ext4
      path: /run/unmoor/volumes/7f421e20-c3be-4724-9b87-64dbae90d5e9
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - node-1
    persistentVolumeReclaimPolicy: Retain
    storageClassName: with-trash
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2027-01-02T09:16:27Z"
    phase: Released
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: unmoor.dev/local
    creationTimestamp: "2027-01-02T09:16:33Z"
    finalizers:
    - unmoor.dev/volume
    - kubernetes.io/pv-protection
    labels:
      unmoor.dev/data: 7b308271-4c25-4876-8a51-b2451dc83310
      unmoor.dev/owner-uid: 7b308271-4c25-4876-8a51-b2451dc83310
    name: pvc-d8653c29-9633-4bcf-90a3-7c1658e5edc5
    uid: 920ae084-5be2-4ba6-a43d-eaeea4bac239
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 16Mi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: pgdata-released-0
      namespace: teardowns
      uid: d8653c29-9633-4bcf-90a3-7c1658e5edc5
    local:
      fsType: ext4
      path: /run/unmoor/volumes/7b308271-4c25-4876-8a51-b2451dc83310
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - node-1
    persistentVolumeReclaimPolicy: Delete
    storageClassName: local
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2027-01-02T09:16:34Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: unmoor.dev/local
    creationTimestamp: "2027-01-02T09:16:33Z"
    finalizers:
    - unmoor.dev/volume
    - kubernetes.io/pv-protection
    labels:
      unmoor.dev/data: d5cec982-adb6-4081-9a9c-0808420ea14f
      unmoor.dev/owner-uid: d5cec982-adb6-4081-9a9c-0808420ea14f
    name: pvc-e99c2d03-832d-4c8c-a4d1-72434df97f02
    uid: 1af72397-3646-4990-a3b8-26196b42d9e2
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 16Mi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: pgdata-in-use-0
      namespace: teardowns
      uid: e99c2d03-832d-4c8c-a4d1-72434df97f02
    local:
      fsType: ext4
      path: /run/unmoor/volumes/d5cec982-adb6-4081-9a9c-0808420ea14f
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - node-1
    persistentVolumeReclaimPolicy: Delete
    storageClassName: local
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2027-01-02T09:16:33Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    creationTimestamp: "2027-01-02T09:16:28Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      unmoor.dev/file-system: site
      unmoor.dev/mode: ReadOnlyMany
      unmoor.dev/namespace: physics
      unmoor.dev/source: 83a312986f9311f9
    name: site-physics-readonlymany-pv
    uid: 15ff958c-2d86-401f-afff-9e0f939a800a
  spec:
    accessModes:
    - ReadOnlyMany
    capacity:
      storage: "1"
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: site-physics-readonlymany-pvc
      namespace: physics
      resourceVersion: "930"
      uid: b1b0e62d-e130-4c7c-bdbf-b83307a5c56e
    hostPath:
      path: /srv/site
      type: Directory
    persistentVolumeReclaimPolicy: Retain
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2027-01-02T09:16:28Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    creationTimestamp: "2027-01-02T09:16:28Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      unmoor.dev/file-system: site
      unmoor.dev/mode: ReadWriteMany
      unmoor.dev/namespace: physics
      unmoor.dev/source: 83a312986f9311f9
    name: site-physics-readwritemany-pv
    uid: c8fe5db0-515f-4d3a-a10e-3f527fae3f70
  spec:
    accessModes:
    - ReadWriteMany
    capacity:
      storage: "1"
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: site-physics-readwritemany-pvc
      namespace: physics
      resourceVersion: "933"
      uid: 00fcb490-9b5b-4bcd-b5ec-2b2b438eaffb
    hostPath:
      path: /srv/site
      type: Directory
    persistentVolumeReclaimPolicy: Retain
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2027-01-02T09:16:29Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    creationTimestamp: "2027-01-02T09:16:28Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      unmoor.dev/file-system: site
      unmoor.dev/mode: ReadWriteOnce
      unmoor.dev/namespace: physics
      unmoor.dev/source: 83a312986f9311f9
    name: site-physics-readwriteonce-pv
    uid: 0d17845e-8aeb-46c5-a313-05a00714cfdc
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: "1"
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: site-physics-readwriteonce-pvc
      namespace: physics
      resourceVersion: "932"
      uid: 363395f9-a3bb-4666-aa94-4b173153110b
    hostPath:
      path: /srv/site
      type: Directory
    persistentVolumeReclaimPolicy: Retain
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2027-01-02T09:16:28Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    creationTimestamp: "2027-01-02T09:16:28Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      unmoor.dev/file-system: site
      unmoor.dev/mode: ReadWriteMany
      unmoor.dev/namespace: unmoor-system
      unmoor.dev/source: 83a312986f9311f9
    name: site-unmoor-system-readwritemany-pv
    uid: d405634f-8087-4844-a01e-c391e7594171
  spec:
    accessModes:
    - ReadWriteMany
    capacity:
      storage: "1"
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: site-unmoor-system-readwritemany-pvc
      namespace: unmoor-system
      resourceVersion: "931"
      uid: c13954c7-dd5b-43cc-8739-e518c3dc9157
    hostPath:
      path: /srv/site
      type: Directory
    persistentVolumeReclaimPolicy: Retain
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2027-01-02T09:16:28Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    creationTimestamp: "2027-01-02T09:17:36Z"
    finalizers:
    - unmoor.dev/volume
    - kubernetes.io/pv-protection
    labels:
      unmoor.dev/data: 1c8ff727-c84c-4cc5-b960-a498b379456c
      unmoor.dev/owner-uid: 1c8ff727-c84c-4cc5-b960-a498b379456c
    name: whole-disk
    uid: 9f099788-7a60-49e4-b539-208807a9db74
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 16Mi
    local:
      fsType: ext4
      path: /run/unmoor/volumes/1c8ff727-c84c-4cc5-b960-a498b379456c
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - guest
    persistentVolumeReclaimPolicy: Retain
    storageClassName: local
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2027-01-02T09:17:36Z"
    phase: Available
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: unmoor.dev/local
      unmoor.dev/purged: "2027-01-02T09:16:31Z"
    creationTimestamp: "2027-01-02T09:16:19Z"
    deletionGracePeriodSeconds: 0
    deletionTimestamp: "2027-01-02T09:16:32Z"
    labels:
      unmoor.dev/data: 3022bb08-5b75-4c23-bd05-e6a9814b51e0
      unmoor.dev/owner-uid: 3022bb08-5b75-4c23-bd05-e6a9814b51e0
    name: pvc-fe8a5f9a-2517-4a16-aac4-368176f41879
    uid: 11de8c20-89c2-47c7-95d7-9c3c9183898e
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 16Mi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: purged
      namespace: shop
      uid: fe8a5f9a-2517-4a16-aac4-368176f41879
    local:
      fsType: ext4
      path: /run/unmoor/volumes/3022bb08-5b75-4c23-bd05-e6a9814b51e0
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: kubernetes.io/hostname
            operator: In
            values:
            - node-1
    persistentVolumeReclaimPolicy: Delete
    storageClassName: with-trash
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2027-01-02T09:16:27Z"
    phase: Released
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
    creationTimestamp: "2027-01-02T09:16:28Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      unmoor.dev/file-system: site
      unmoor.dev/mode: ReadOnlyMany
      unmoor.dev/namespace: physics
      unmoor.dev/source: 83a312986f9311f9
      unmoor.dev/volume-uid: 15ff958c-2d86-401f-afff-9e0f939a800a
    name: site-physics-readonlymany-pvc
    namespace: physics
    uid: b1b0e62d-e130-4c7c-bdbf-b83307a5c56e
  spec:
    accessModes:
    - ReadOnlyMany
    resources:
      requests:
        storage: "1"
    storageClassName: ""
    volumeMode: Filesystem
    volumeName: site-physics-readonlymany-pv
  status:
    accessModes:
    - ReadOnlyMany
    capacity:
      storage: "1"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
    creationTimestamp: "2027-01-02T09:16:28Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      unmoor.dev/file-system: site
      unmoor.dev/mode: ReadWriteMany
      unmoor.dev/namespace: physics
      unmoor.dev/source: 83a312986f9311f9
      unmoor.dev/volume-uid: c8fe5db0-515f-4d3a-a10e-3f527fae3f70
    name: site-physics-readwritemany-pvc
    namespace: physics
    uid: 00fcb490-9b5b-4bcd-b5ec-2b2b438eaffb
  spec:
    accessModes:
    - ReadWriteMany
    resources:
      requests:
        storage: "1"
    storageClassName: ""
    volumeMode: Filesystem
    volumeName: site-physics-readwritemany-pv
  status:
    accessModes:
    - ReadWriteMany
    capacity:
      storage: "1"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
    creationTimestamp: "2027-01-02T09:16:28Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      unmoor.dev/file-system: site
      unmoor.dev/mode: ReadWriteOnce
      unmoor.dev/namespace: physics
      unmoor.dev/source: 83a312986f9311f9
    name: site-physics-readwriteonce-pvc
    namespace: physics
    uid: 363395f9-a3bb-4666-aa94-4b173153110b
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: "1"
    storageClassName: ""
    volumeMode: Filesystem
    volumeName: site-physics-readwriteonce-pv
  status:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: "1"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      meta.helm.sh/release-name: shop
      meta.helm.sh/release-namespace: shop
      pv.kubernetes.io/bind-completed: "yes"
      pv.kubernetes.io/bound-by-controller: "yes"
      unmoor.dev/protect: the orders
      volume.beta.kubernetes.io/storage-provisioner: unmoor.dev/local
      volume.kubernetes.io/selected-node: node-1
      volume.kubernetes.io/storage-provisioner: unmoor.dev/local
    creationTimestamp: "2027-01-02T09:16:17Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: shop
    name: protected
    namespace: shop
    uid: 8e2a90f0-b6e6-44ad-8696-9b9328705ea9
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 16Mi
    storageClassName: local
    volumeMode: Filesystem
    volumeName: pvc-8e2a90f0-b6e6-44ad-8696-9b9328705ea9
  status:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 16Mi
    phase: Bound
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      meta.helm.sh/release-name: shop
      meta.helm.sh/release-namespace: shop
      pv.kubernetes.io/bind-completed: "yes"
      unmoor.dev/restored-from: c475c004-5a9e-4020-b078-9f75a1f084d6:1010
    creationTimestamp: "2027-01-02T09:16:28Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: shop
    name: restored
    namespace: shop
    uid: 874dbb15-49f7-4132-be38-9fc62a5487ec
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 16Mi
    storageClassName: with-trash
    volumeMode: Filesystem
    volumeName: pvc-5149653a-61e4-4621-ac34-c5beab2914a8
  status:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 16Mi
    phase: Bound
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
    creationTimestamp: "2027-01-02T09:16:28Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      unmoor.dev/file-system: site
      unmoor.dev/mode: ReadWriteMany
      unmoor.dev/namespace: unmoor-system
      unmoor.dev/source: 83a312986f9311f9
    name: site-unmoor-system-readwritemany-pvc
    namespace: unmoor-system
    uid: c13954c7-dd5b-43cc-8739-e518c3dc9157
  spec:
    accessModes:
    - ReadWriteMany
    resources:
      requests:
        storage: "1"
    storageClassName: ""
    volumeMode: Filesystem
    volumeName: site-unmoor-system-readwritemany-pv
  status:
    accessModes:
    - ReadWriteMany
    capacity:
      storage: "1"
    phase: Bound
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-02T09:16:30Z"
    generateName: unmoor-mover-default-
    generation: 1
    labels:
      controller-revision-hash: 7fdbb57975
      pod-template-generation: "2"
      unmoor.dev/allow-root: "true"
      unmoor.dev/mover: default
      unmoor.dev/template: 88125fcf49ace1b5
    name: unmoor-mover-default-26x68
    namespace: unmoor-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: unmoor-mover-default
      uid: 3b9be164-6669-4a0a-93e5-dfa4aa669797
    uid: d49ef687-b20d-4941-8f1f-8a9ee85f0a69
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata:
    annotations:
      unmoor.dev/delete-after: 72h
    creationTimestamp: "2027-01-02T09:16:17Z"
    name: with-trash
    uid: 0bc70004-807e-410f-b027-8441ed71f1b7
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata:
    annotations:
      unmoor.dev/delete-after: soon
      unmoor.dev/waiting-for: >-
        unmoor.dev/delete-after is "soon", which is not a duration such as 72h or 7d;
        nothing of this class is purged until it is
    creationTimestamp: "2027-01-02T09:16:17Z"
    name: misspelt
    uid: 4b093d00-fa93-4e54-9898-4132734c1073
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    annotations:
      meta.helm.sh/release-name: unmoor
      meta.helm.sh/release-namespace: unmoor-system
    creationTimestamp: "2027-01-02T09:16:14Z"
    labels:
      app.kubernetes.io/managed-by: Helm
      unmoor.dev/aggregate-to-operator: "true"
    name: unmoor-operator-base
    uid: 802bcdeb-79f9-410c-ad4f-f1855bd943c9
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    annotations:
      meta.helm.sh/release-name: unmoor
      meta.helm.sh/release-namespace: unmoor-system
    creationTimestamp: "2027-01-02T09:16:14Z"
    labels:
      app.kubernetes.io/managed-by: Helm
      unmoor.dev/aggregate-to-operator: "true"
    name: unmoor-operator-local-volumes
    uid: 28c7189b-c12d-401b-a8ab-ad398ad15d52
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    annotations:
      meta.helm.sh/release-name: unmoor
      meta.helm.sh/release-namespace: unmoor-system
    creationTimestamp: "2027-01-02T09:16:14Z"
    labels:
      app.kubernetes.io/managed-by: Helm
      unmoor.dev/aggregate-to-operator: "true"
    name: unmoor-operator-movers
    uid: fe772e83-9d59-4281-b1b7-80d00dec4770
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    annotations:
      meta.helm.sh/release-name: unmoor
      meta.helm.sh/release-namespace: unmoor-system
    creationTimestamp: "2027-01-02T09:16:14Z"
    labels:
      app.kubernetes.io/managed-by: Helm
      unmoor.dev/aggregate-to-operator: "true"
    name: unmoor-operator-volumes
    uid: b7d5d39d-0f0b-4cb4-944d-68ec2b684922
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    annotations:
      meta.helm.sh/release-name: unmoor
      meta.helm.sh/release-namespace: unmoor-system
    creationTimestamp: "2027-01-02T09:16:14Z"
    labels:
      app.kubernetes.io/managed-by: Helm
      unmoor.dev/aggregate-to-operator: "true"
    name: unmoor-operator-workflows
    uid: c905957f-c26f-46c6-b799-2e092576eae8
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    annotations:
      unmoor.dev/blocked: "Tenant teardowns/in-doubt has blockers, such as Tenant teardowns/in-doubt: spec.owner.where: `object.spec.tier == 'gold'` failed: No such key: tier; to delete the policy, first set its onBlocked to Wait"
    creationTimestamp: "2027-01-02T09:16:24Z"
    finalizers:
    - unmoor.dev/policy
    labels:
      unmoor.dev/aggregate-to-operator: "true"
    name: unmoor-policy-guarded
    uid: c0a97680-8a8e-499a-9927-80be067aeed7
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    creationTimestamp: "2027-01-02T09:16:27Z"
    finalizers:
    - unmoor.dev/policy
    labels:
      unmoor.dev/aggregate-to-operator: "true"
    name: unmoor-policy-mended
    uid: 6d7d1628-539b-4ca4-af1d-170e2586fe65
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    creationTimestamp: "2027-01-02T09:16:22Z"
    finalizers:
    - unmoor.dev/policy
    labels:
      unmoor.dev/aggregate-to-operator: "true"
    name: unmoor-policy-sharing
    uid: 3f2b9a23-40fb-41fd-a3a2-f5136345b326
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    creationTimestamp: "2027-01-02T09:16:20Z"
    finalizers:
    - unmoor.dev/policy
    labels:
      unmoor.dev/aggregate-to-operator: "true"
    name: unmoor-policy-staged
    uid: c7548a2e-2775-4f14-bc25-42a505185629
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    creationTimestamp: "2027-01-02T09:16:18Z"
    finalizers:
    - unmoor.dev/policy
    labels:
      unmoor.dev/aggregate-to-operator: "true"
    name: unmoor-policy-zalando-postgres
    uid: 50ade623-8a50-4934-b6f4-c055075a5dc6
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    annotations:
      meta.helm.sh/release-name: unmoor
      meta.helm.sh/release-namespace: unmoor-system
      unmoor.dev/blocked: "PersistentVolumeClaim shop/protected is protected: the orders"
    creationTimestamp: "2027-01-02T09:16:13Z"
    generation: 1
    labels:
      app.kubernetes.io/managed-by: Helm
    name: localvolumes.unmoor.dev
    uid: ff5d9b77-d6fe-4c34-8da4-a0a0f373ffd9
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    annotations:
      meta.helm.sh/release-name: unmoor
      meta.helm.sh/release-namespace: unmoor-system
      unmoor.dev/blocked: "Tenant teardowns/in-doubt has blockers, such as Tenant teardowns/in-doubt: spec.owner.where: `object.spec.tier == 'gold'` failed: No such key: tier; to delete the policy, first set its onBlocked to Wait"
    creationTimestamp: "2027-01-02T09:16:13Z"
    generation: 1
    labels:
      app.kubernetes.io/managed-by: Helm
    name: teardownpolicies.unmoor.dev
    uid: 6ef22582-1b04-4fa7-84c1-38cfa4083333
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    annotations:
      meta.helm.sh/release-name: unmoor
      meta.helm.sh/release-namespace: unmoor-system
      unmoor.dev/blocked: "Tenant teardowns/in-doubt has blockers, such as Tenant teardowns/in-doubt: spec.owner.where: `object.spec.tier == 'gold'` failed: No such key: tier; to delete the policy, first set its onBlocked to Wait"
    creationTimestamp: "2027-01-02T09:16:13Z"
    generation: 1
    labels:
      app.kubernetes.io/managed-by: Helm
    name: teardowns.unmoor.dev
    uid: d64b2f1d-c764-4a3f-b9ec-8ad742ef87cb
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    annotations:
      unmoor.dev/blocked: "Tenant teardowns/in-doubt has blockers, such as Tenant teardowns/in-doubt: spec.owner.where: `object.spec.tier == 'gold'` failed: No such key: tier"
    creationTimestamp: "2027-01-02T09:16:02Z"
    generation: 1
    name: tenants.example.com
    uid: 471637bf-8696-4abc-bbaa-9def5e7c150f
- apiVersion: acid.zalan.do/v1
  kind: postgresql
  metadata:
    creationTimestamp: "2027-01-02T09:16:28Z"
    finalizers:
    - unmoor.dev/teardown
    generation: 1
    name: not-begun
    namespace: teardowns
    uid: 6299f93d-f142-4f8f-a468-9d36733dd6b3
- apiVersion: acid.zalan.do/v1
  kind: postgresql
  metadata:
    creationTimestamp: "2027-01-02T09:16:29Z"
    finalizers:
    - unmoor.dev/teardown
    generation: 1
    name: unlabelled
    namespace: teardowns
    uid: 068cca93-9250-4a28-b2ee-4884114a7f12
- apiVersion: acid.zalan.do/v1
  kind: postgresql
  metadata:
    creationTimestamp: "2027-01-02T09:16:29Z"
    deletionGracePeriodSeconds: 0
    deletionTimestamp: "2027-01-02T09:16:39Z"
    generation: 2
    labels:
      unmoor.dev/delete-claims: "true"
    name: released
    namespace: teardowns
    uid: a954765f-4231-480d-8039-4ce690fdbc1e
- apiVersion: example.com/v1
  kind: Tenant
  metadata:
    annotations:
      unmoor.dev/blocked: "policy guarded has blockers: Tenant teardowns/in-doubt: spec.owner.where: `object.spec.tier == 'gold'` failed: No such key: tier"
    creationTimestamp: "2027-01-02T09:16:40Z"
    finalizers:
    - unmoor.dev/teardown
    generation: 2
    labels:
      policy: guarded
    name: in-doubt
    namespace: teardowns
    uid: 00aed466-9cd4-451c-843d-da55e691b6c6
- apiVersion: example.com/v1
  kind: Tenant
  metadata:
    creationTimestamp: "2027-01-02T09:16:28Z"
    deletionGracePeriodSeconds: 0
    deletionTimestamp: "2027-01-02T09:16:39Z"
    finalizers:
    - unmoor.dev/teardown
    generation: 2
    labels:
      policy: staged
    name: in-use
    namespace: teardowns
    uid: e996ae39-8b68-4065-b0cf-4b9918955710
- apiVersion: example.com/v1
  kind: Tenant
  metadata:
    creationTimestamp: "2027-01-02T09:16:28Z"
    deletionGracePeriodSeconds: 0
    deletionTimestamp: "2027-01-02T09:16:39Z"
    finalizers:
    - unmoor.dev/teardown
    generation: 2
    labels:
      policy: staged
    name: mid-stage
    namespace: teardowns
    uid: bfccf0ce-407f-46cd-9c6b-8743574e6898
- apiVersion: example.com/v1
  kind: Tenant
  metadata:
    annotations:
      unmoor.dev/blocked: "policy guarded has blockers: ConfigMap teardowns/refusing-backup: matches blocker backups, until it is gone or stops matching"
    creationTimestamp: "2027-01-02T09:16:40Z"
    finalizers:
    - unmoor.dev/teardown
    generation: 1
    labels:
      policy: guarded
    name: refusing
    namespace: teardowns
    uid: ca65253c-5b24-487b-9d46-c41d01cb71ad
- apiVersion: example.com/v1
  kind: Tenant
  metadata:
    annotations:
      unmoor.dev/keep: "true"
    creationTimestamp: "2027-01-02T09:16:41Z"
    deletionGracePeriodSeconds: 0
    deletionTimestamp: "2027-01-02T09:16:42Z"
    generation: 2
    labels:
      policy: staged
    name: kept
    namespace: teardowns
    uid: 82658692-587c-4dd2-a7ca-5ea77d42f79b
- apiVersion: example.com/v1
  kind: Tenant
  metadata:
    annotations:
      unmoor.dev/ordered: >-
        it would take ConfigMap teardowns/all-common out of order; leave
        --cascade=foreground out
    creationTimestamp: "2027-01-02T09:16:41Z"
    deletionGracePeriodSeconds: 0
    deletionTimestamp: "2027-01-02T09:16:42Z"
    finalizers:
    - unmoor.dev/teardown
    generation: 2
    labels:
      policy: sharing
    name: other
    namespace: teardowns
    uid: faab0ddb-699d-498b-b1ea-b13f786ba49b
kind: List
