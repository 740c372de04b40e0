# Written by `cargo xtask generate`. Do not edit.
---
apiVersion: v1
kind: Namespace
metadata:
  name: unmoor-system
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata:
  name: local.unmoor.dev
spec:
  attachRequired: false
  storageCapacity: true
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unmoor-agent
rules:
- apiGroups:
  - unmoor.dev
  resources:
  - localvolumes
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - unmoor.dev
  resources:
  - storagenodes
  verbs:
  - get
  - list
  - watch
  - create
- apiGroups:
  - unmoor.dev
  resources:
  - localvolumes/status
  - storagenodes/status
  verbs:
  - patch
- apiGroups:
  - storage.k8s.io
  resources:
  - storageclasses
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unmoor-catalog-readers
rules:
- apiGroups:
  - unmoor.dev
  resources:
  - catalogentries
  verbs:
  - get
  - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unmoor-mover
rules:
- apiGroups:
  - unmoor.dev
  resources:
  - datamovements
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - unmoor.dev
  resources:
  - datamovements/status
  verbs:
  - patch
---
aggregationRule:
  clusterRoleSelectors:
  - matchLabels:
      unmoor.dev/aggregate-to-operator: "true"
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unmoor-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    unmoor.dev/aggregate-to-operator: "true"
  name: unmoor-operator-base
rules:
- apiGroups:
  - unmoor.dev
  resources:
  - teardownpolicies
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - unmoor.dev
  resources:
  - teardowns
  - teardownslices
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - unmoor.dev
  resources:
  - trashrequests
  verbs:
  - get
  - list
  - watch
  - delete
- apiGroups:
  - unmoor.dev
  resources:
  - catalogentries
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - unmoor.dev
  resources:
  - teardownpolicies/status
  - teardowns/status
  - trashrequests/status
  verbs:
  - patch
- apiGroups:
  - apiextensions.k8s.io
  resources:
  - customresourcedefinitions
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - rbac.authorization.k8s.io
  resources:
  - clusterroles
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - namespaces
  - persistentvolumes
  - persistentvolumeclaims
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - storage.k8s.io
  resources:
  - storageclasses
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
  - apps
  resources:
  - statefulsets
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    unmoor.dev/aggregate-to-operator: "true"
  name: unmoor-operator-claim-users
rules:
- apiGroups:
  - apps.kruise.io
  resources:
  - clonesets
  - statefulsets
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - argoproj.io
  resources:
  - workflows
  - workflowtemplates
  - cronworkflows
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - cdi.kubevirt.io
  resources:
  - datavolumes
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - k8up.io
  resources:
  - restores
  - archives
  - backups
  - checks
  - prunes
  - schedules
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - kubeflow.org
  resources:
  - notebooks
  - workspaces
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - kubevirt.io
  resources:
  - virtualmachines
  - virtualmachineinstances
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ray.io
  resources:
  - rayclusters
  - rayservices
  - rayjobs
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - serving.kserve.io
  resources:
  - inferenceservices
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - sparkoperator.k8s.io
  resources:
  - sparkapplications
  - scheduledsparkapplications
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - tekton.dev
  resources:
  - pipelineruns
  - taskruns
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - velero.io
  resources:
  - datauploads
  - datadownloads
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - volsync.backube
  resources:
  - replicationsources
  - replicationdestinations
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    unmoor.dev/aggregate-to-operator: "true"
  name: unmoor-operator-local-volumes
rules:
- apiGroups:
  - unmoor.dev
  resources:
  - localvolumes
  - storagenodes
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - unmoor.dev
  resources:
  - localvolumes/status
  - storagenodes/status
  verbs:
  - patch
- apiGroups:
  - ""
  resources:
  - persistentvolumeclaims/status
  verbs:
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    unmoor.dev/aggregate-to-operator: "true"
  name: unmoor-operator-movers
rules:
- apiGroups:
  - unmoor.dev
  resources:
  - sharedfilesystems
  - datamovements
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - unmoor.dev
  resources:
  - datamovers
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - unmoor.dev
  resources:
  - sharedfilesystems/status
  - datamovers/status
  - datamovements/status
  verbs:
  - patch
- apiGroups:
  - unmoor.dev
  resources:
  - localvolumes
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    unmoor.dev/aggregate-to-operator: "true"
  name: unmoor-operator-volumes
rules:
- apiGroups:
  - ""
  resources:
  - persistentvolumes
  - persistentvolumeclaims
  verbs:
  - create
  - delete
- apiGroups:
  - ""
  resources:
  - pods
  - replicationcontrollers
  - persistentvolumeclaims
  - nodes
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
  - batch
  resources:
  - jobs
  - cronjobs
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
  - snapshot.storage.k8s.io
  resources:
  - volumesnapshots
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    unmoor.dev/aggregate-to-operator: "true"
  name: unmoor-operator-workflows
rules:
- apiGroups:
  - unmoor.dev
  resources:
  - workflows
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - unmoor.dev
  resources:
  - persistentstorages
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - unmoor.dev
  resources:
  - workflows/status
  - persistentstorages/status
  verbs:
  - patch
- apiGroups:
  - unmoor.dev
  resources:
  - sharedfilesystems
  - datamovers
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - unmoor.dev
  resources:
  - datamovements
  verbs:
  - get
  - list
  - watch
  - create
  - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unmoor-scheduler
rules:
- apiGroups:
  - unmoor.dev
  resources:
  - storagenodes
  verbs:
  - get
  - list
- apiGroups:
  - storage.k8s.io
  resources:
  - storageclasses
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unmoor-scheduler-jobs
rules:
- apiGroups:
  - unmoor.dev
  resources:
  - workflows
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - unmoor.dev
  resources:
  - persistentstorages
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - unmoor.dev
  resources:
  - datamovements
  verbs:
  - get
  - create
  - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
  name: unmoor-trash-requests
rules:
- apiGroups:
  - unmoor.dev
  resources:
  - trashrequests
  verbs:
  - get
  - list
  - watch
  - create
  - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: unmoor-agent
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: unmoor-agent
subjects:
- kind: ServiceAccount
  name: unmoor-agent
  namespace: unmoor-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: unmoor-catalog-readers
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: unmoor-catalog-readers
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: Group
  name: system:authenticated
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: unmoor-mover
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: unmoor-mover
subjects:
- kind: ServiceAccount
  name: unmoor-mover
  namespace: unmoor-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: unmoor-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: unmoor-operator
subjects:
- kind: ServiceAccount
  name: unmoor-operator
  namespace: unmoor-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: unmoor-scheduler
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: unmoor-scheduler
subjects:
- kind: ServiceAccount
  name: unmoor-scheduler
  namespace: unmoor-system
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: catalogentries.unmoor.dev
spec:
  group: unmoor.dev
  names:
    categories:
    - unmoor
    kind: CatalogEntry
    plural: catalogentries
    singular: catalogentry
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.operator
      name: Operator
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          What one operator does with claims. It takes the place of a built-in entry of
          the same name.
        properties:
          spec:
            properties:
              ignore:
                description: Kinds that never count as users, and are not searched, each as `PLURAL.GROUP`.
                items:
                  maxLength: 317
                  pattern: ^[a-z0-9-]+([.][a-z0-9-]+)+$
                  type: string
                maxItems: 1024
                type: array
              operator:
                description: The operator's name in messages. The default is the entry's.
                maxLength: 63
                minLength: 1
                nullable: true
                type: string
              owners:
                description: The kinds that have claims.
                items:
                  properties:
                    asleepIf:
                      description: "A CEL condition over `owner`: its pods are stopped on purpose."
                      maxLength: 1024
                      minLength: 1
                      nullable: true
                      type: string
                    claims:
                      description: >-
                        Finds an owner's claims in its namespace. Of those that match a claim, the
                        first counts.
                      items:
                        description: Every given field must match. Label values take `${CEL}` over `owner`.
                        properties:
                          doubt:
                            description: Why a claim that matches may still be something else's.
                            maxLength: 1024
                            minLength: 1
                            nullable: true
                            type: string
                          example:
                            description: What the labels do not tell of a claim that matches. Only tests read it.
                            nullable: true
                            properties:
                              labels:
                                additionalProperties:
                                  type: string
                                description: More labels of the claim.
                                type: object
                              name:
                                description: The claim's name.
                                nullable: true
                                type: string
                              owner:
                                description: Fields of the owner.
                                nullable: true
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                          matchExpressions:
                            description: Conditions that its labels must meet.
                            items:
                              properties:
                                key:
                                  description: The label's key.
                                  maxLength: 317
                                  minLength: 1
                                  type: string
                                operator:
                                  description: How the label is compared.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: For In and NotIn.
                                  items:
                                    maxLength: 1024
                                    type: string
                                  maxItems: 32
                                  type: array
                              required:
                              - key
                              - operator
                              type: object
                            maxItems: 16
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Labels that the claim must have.
                            type: object
                          spared:
                            description: "Why unmoor never deletes these claims, to follow \"it\": `holds backups`."
                            maxLength: 1024
                            minLength: 1
                            nullable: true
                            type: string
                          where:
                            description: A CEL condition over `object`, which is the claim, and `owner`.
                            maxLength: 1024
                            minLength: 1
                            nullable: true
                            type: string
                        type: object
                      maxItems: 16
                      minItems: 1
                      type: array
                    onDelete:
                      description: What the operator does when an owner is deleted.
                      properties:
                        alsoDeletes:
                          description: Other owners that the operator deletes with this one.
                          items:
                            description: |-
                              Picks objects of one kind. Every given field must match. Names, namespaces and label values
                              take `${CEL}` over `owner`.
                            properties:
                              all:
                                description: >-
                                  Confirms that a `delete` selector with no name, labels or `where` means every
                                  object.
                                type: boolean
                              allNamespaces:
                                description: Looks in every namespace.
                                type: boolean
                              apiVersion:
                                description: The group and version of the kind, such as `apps/v1`.
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z][-a-z0-9]*$
                                type: string
                              kind:
                                description: Any kind. Its definition may arrive later.
                                maxLength: 63
                                pattern: ^[A-Za-z][-A-Za-z0-9]*$
                                type: string
                              matchExpressions:
                                description: Conditions that its labels must meet.
                                items:
                                  properties:
                                    key:
                                      description: The label's key.
                                      maxLength: 317
                                      minLength: 1
                                      type: string
                                    operator:
                                      description: How the label is compared.
                                      enum:
                                      - In
                                      - NotIn
                                      - Exists
                                      - DoesNotExist
                                      type: string
                                    values:
                                      description: For In and NotIn.
                                      items:
                                        maxLength: 1024
                                        type: string
                                      maxItems: 32
                                      type: array
                                  required:
                                  - key
                                  - operator
                                  type: object
                                maxItems: 16
                                type: array
                              matchLabels:
                                additionalProperties:
                                  type: string
                                description: Labels that the object must have.
                                type: object
                              name:
                                description: Only the object of this name.
                                maxLength: 1024
                                minLength: 1
                                nullable: true
                                type: string
                              namespace:
                                description: Defaults to the owner's namespace.
                                maxLength: 1024
                                minLength: 1
                                nullable: true
                                type: string
                              namespaceSelector:
                                description: Looks in the namespaces that have these labels.
                                nullable: true
                                properties:
                                  matchExpressions:
                                    description: Conditions that its labels must meet.
                                    items:
                                      properties:
                                        key:
                                          description: The label's key.
                                          maxLength: 317
                                          minLength: 1
                                          type: string
                                        operator:
                                          description: How the label is compared.
                                          enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                          type: string
                                        values:
                                          description: For In and NotIn.
                                          items:
                                            maxLength: 1024
                                            type: string
                                          maxItems: 32
                                          type: array
                                      required:
                                      - key
                                      - operator
                                      type: object
                                    maxItems: 16
                                    type: array
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    description: Labels that the namespace must have.
                                    type: object
                                type: object
                              where:
                                description: A CEL condition over `object` and `owner`.
                                maxLength: 1024
                                minLength: 1
                                nullable: true
                                type: string
                            required:
                            - apiVersion
                            - kind
                            type: object
                          maxItems: 16
                          type: array
                        byDefault:
                          description: What becomes of the claims under the operator's defaults.
                          enum:
                          - Stay
                          - Owned
                          - Deleted
                          type: string
                        deletesIf:
                          description: |-
                            A CEL condition over `owner` and `object`: the operator has this claim deleted. Unset, it holds if
                            `byDefault` is Deleted.
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                        disownsIf:
                          description: >-
                            The same for a claim whose ownerReference the operator takes off, so that it
                            stays.
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                        doubt:
                          description: >-
                            Why it cannot be told whether the operator deletes a claim for which
                            `deletesIf` holds.
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                        elsewhereIf:
                          description: "A CEL condition over `owner`: the operator also deletes storage in another Kubernetes cluster."
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                        exceptWithDefinition:
                          description: The operator deletes nothing when the owner goes with its definition.
                          type: boolean
                        finalizers:
                          description: The finalizers whose effect on storage this entry describes.
                          items:
                            maxLength: 317
                            minLength: 1
                            type: string
                          maxItems: 16
                          type: array
                        keepBy:
                          description: The setting that keeps the claims, to follow "to keep it,".
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                        keptIf:
                          description: "A CEL condition over `owner`: a setting keeps the data, and `deletesIf` does not read it. Only `diff` does."
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                      type: object
                    onScaleDown:
                      description: >-
                        What the operator does when an owner asks for fewer members. Only `diff` reads
                        it.
                      nullable: true
                      properties:
                        deletesIf:
                          description: |-
                            A CEL condition: the operator has the claim deleted once its member has gone. Unset, that is up to
                            `whenScaled` in the claim's StatefulSet.
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                        member:
                          description: |-
                            CEL for the name of the claim's member, where the members are not numbered from 0. Those whose names end in
                            the highest numbers are taken to go first. Unset, the number at the end of the claim's name is its ordinal.
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                        replicas:
                          description: CEL for the number of members that the owner asks for in the claim's set.
                          maxLength: 1024
                          minLength: 1
                          type: string
                        setLabel:
                          description: "With `member`: the label of a claim that names its set, if an owner has several."
                          maxLength: 317
                          minLength: 1
                          nullable: true
                          type: string
                        unforeseenIn:
                          description: |-
                            The path of a part of the owner that `replicas` does not follow in full. A change that makes a number or a
                            list in it smaller cannot be judged.
                          maxLength: 1024
                          nullable: true
                          pattern: ^[^.\[\]]+([.][^.\[\]]+)*$
                          type: string
                      required:
                      - replicas
                      type: object
                    policy:
                      description: Given if it has a ready policy.
                      nullable: true
                      properties:
                        blockers:
                          description: The policy's blockers.
                          items:
                            properties:
                              name:
                                description: Names the blocker in messages.
                                maxLength: 63
                                pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                                type: string
                              objects:
                                description: Blocks while any object matches.
                                nullable: true
                                properties:
                                  all:
                                    description: >-
                                      Confirms that a `delete` selector with no name, labels or `where` means every
                                      object.
                                    type: boolean
                                  allNamespaces:
                                    description: Looks in every namespace.
                                    type: boolean
                                  apiVersion:
                                    description: The group and version of the kind, such as `apps/v1`.
                                    maxLength: 317
                                    pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z][-a-z0-9]*$
                                    type: string
                                  kind:
                                    description: Any kind. Its definition may arrive later.
                                    maxLength: 63
                                    pattern: ^[A-Za-z][-A-Za-z0-9]*$
                                    type: string
                                  matchExpressions:
                                    description: Conditions that its labels must meet.
                                    items:
                                      properties:
                                        key:
                                          description: The label's key.
                                          maxLength: 317
                                          minLength: 1
                                          type: string
                                        operator:
                                          description: How the label is compared.
                                          enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                          type: string
                                        values:
                                          description: For In and NotIn.
                                          items:
                                            maxLength: 1024
                                            type: string
                                          maxItems: 32
                                          type: array
                                      required:
                                      - key
                                      - operator
                                      type: object
                                    maxItems: 16
                                    type: array
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    description: Labels that the object must have.
                                    type: object
                                  name:
                                    description: Only the object of this name.
                                    maxLength: 1024
                                    minLength: 1
                                    nullable: true
                                    type: string
                                  namespace:
                                    description: Defaults to the owner's namespace.
                                    maxLength: 1024
                                    minLength: 1
                                    nullable: true
                                    type: string
                                  namespaceSelector:
                                    description: Looks in the namespaces that have these labels.
                                    nullable: true
                                    properties:
                                      matchExpressions:
                                        description: Conditions that its labels must meet.
                                        items:
                                          properties:
                                            key:
                                              description: The label's key.
                                              maxLength: 317
                                              minLength: 1
                                              type: string
                                            operator:
                                              description: How the label is compared.
                                              enum:
                                              - In
                                              - NotIn
                                              - Exists
                                              - DoesNotExist
                                              type: string
                                            values:
                                              description: For In and NotIn.
                                              items:
                                                maxLength: 1024
                                                type: string
                                              maxItems: 32
                                              type: array
                                          required:
                                          - key
                                          - operator
                                          type: object
                                        maxItems: 16
                                        type: array
                                      matchLabels:
                                        additionalProperties:
                                          type: string
                                        description: Labels that the namespace must have.
                                        type: object
                                    type: object
                                  where:
                                    description: A CEL condition over `object` and `owner`.
                                    maxLength: 1024
                                    minLength: 1
                                    nullable: true
                                    type: string
                                required:
                                - apiVersion
                                - kind
                                type: object
                              usersOf:
                                description: Blocks while anything uses a matching claim.
                                nullable: true
                                properties:
                                  all:
                                    description: >-
                                      Confirms that a `delete` selector with no name, labels or `where` means every
                                      object.
                                    type: boolean
                                  allNamespaces:
                                    description: Looks in every namespace.
                                    type: boolean
                                  apiVersion:
                                    description: The group and version of the kind, such as `apps/v1`.
                                    maxLength: 317
                                    pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z][-a-z0-9]*$
                                    type: string
                                  kind:
                                    description: Any kind. Its definition may arrive later.
                                    maxLength: 63
                                    pattern: ^[A-Za-z][-A-Za-z0-9]*$
                                    type: string
                                  matchExpressions:
                                    description: Conditions that its labels must meet.
                                    items:
                                      properties:
                                        key:
                                          description: The label's key.
                                          maxLength: 317
                                          minLength: 1
                                          type: string
                                        operator:
                                          description: How the label is compared.
                                          enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                          type: string
                                        values:
                                          description: For In and NotIn.
                                          items:
                                            maxLength: 1024
                                            type: string
                                          maxItems: 32
                                          type: array
                                      required:
                                      - key
                                      - operator
                                      type: object
                                    maxItems: 16
                                    type: array
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    description: Labels that the object must have.
                                    type: object
                                  name:
                                    description: Only the object of this name.
                                    maxLength: 1024
                                    minLength: 1
                                    nullable: true
                                    type: string
                                  namespace:
                                    description: Defaults to the owner's namespace.
                                    maxLength: 1024
                                    minLength: 1
                                    nullable: true
                                    type: string
                                  namespaceSelector:
                                    description: Looks in the namespaces that have these labels.
                                    nullable: true
                                    properties:
                                      matchExpressions:
                                        description: Conditions that its labels must meet.
                                        items:
                                          properties:
                                            key:
                                              description: The label's key.
                                              maxLength: 317
                                              minLength: 1
                                              type: string
                                            operator:
                                              description: How the label is compared.
                                              enum:
                                              - In
                                              - NotIn
                                              - Exists
                                              - DoesNotExist
                                              type: string
                                            values:
                                              description: For In and NotIn.
                                              items:
                                                maxLength: 1024
                                                type: string
                                              maxItems: 32
                                              type: array
                                          required:
                                          - key
                                          - operator
                                          type: object
                                        maxItems: 16
                                        type: array
                                      matchLabels:
                                        additionalProperties:
                                          type: string
                                        description: Labels that the namespace must have.
                                        type: object
                                    type: object
                                  where:
                                    description: A CEL condition over `object` and `owner`.
                                    maxLength: 1024
                                    minLength: 1
                                    nullable: true
                                    type: string
                                required:
                                - apiVersion
                                - kind
                                type: object
                              volumesOf:
                                description: Blocks while a matching PersistentVolume exists, in any phase.
                                nullable: true
                                properties:
                                  provisioners:
                                    description: >-
                                      Compared with a volume's CSI driver, with what provisioned it, and with its
                                      class's provisioner.
                                    items:
                                      maxLength: 1024
                                      minLength: 1
                                      type: string
                                    maxItems: 32
                                    type: array
                                  storageClasses:
                                    description: Compared with a volume's `storageClassName`.
                                    items:
                                      maxLength: 1024
                                      minLength: 1
                                      type: string
                                    maxItems: 32
                                    type: array
                                  trace:
                                    description: >-
                                      Narrows the matches to the volumes of the owner's namespace, for those that can
                                      be traced to one.
                                    nullable: true
                                    properties:
                                      attribute:
                                        description: The key of the ID in the volume's `spec.csi.volumeAttributes`.
                                        maxLength: 317
                                        minLength: 1
                                        type: string
                                      to:
                                        description: The kinds whose objects have such an ID.
                                        items:
                                          properties:
                                            apiVersion:
                                              description: The group and version of the kind.
                                              maxLength: 317
                                              pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z][-a-z0-9]*$
                                              type: string
                                            fields:
                                              description: Where its objects may have the ID, such as `status.info.clusterID`.
                                              items:
                                                maxLength: 1024
                                                pattern: ^[^.]+([.][^.]+)*$
                                                type: string
                                              maxItems: 16
                                              minItems: 1
                                              type: array
                                            kind:
                                              description: The kind's name.
                                              maxLength: 63
                                              pattern: ^[A-Za-z][-A-Za-z0-9]*$
                                              type: string
                                          required:
                                          - apiVersion
                                          - fields
                                          - kind
                                          type: object
                                        maxItems: 16
                                        minItems: 1
                                        type: array
                                    required:
                                    - attribute
                                    - to
                                    type: object
                                  where:
                                    description: "Narrows the other matches: a CEL condition over `object`, which is the volume, and `owner`."
                                    maxLength: 1024
                                    minLength: 1
                                    nullable: true
                                    type: string
                                type: object
                            required:
                            - name
                            type: object
                          maxItems: 16
                          type: array
                        keptIf:
                          description: "A CEL condition over `owner`: a user has told the operator to keep its claims, which the label does not override."
                          maxLength: 1000
                          minLength: 1
                          nullable: true
                          type: string
                        note:
                          description: More lines for the policy's header.
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                        overrides:
                          description: >-
                            The operator's default that keeps claims and cannot be told from a user's
                            choice. The label overrides it.
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                      type: object
                    resource:
                      description: The owners' kind.
                      properties:
                        group:
                          description: Its API group.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        kind:
                          description: Its name.
                          maxLength: 63
                          pattern: ^[A-Za-z][-A-Za-z0-9]*$
                          type: string
                        plural:
                          description: The name of its resource.
                          maxLength: 63
                          pattern: ^[a-z][-a-z0-9]*$
                          type: string
                        versions:
                          description: The versions for which the entry holds, the newest first.
                          items:
                            maxLength: 63
                            pattern: ^[a-z][-a-z0-9]*$
                            type: string
                          maxItems: 16
                          minItems: 1
                          type: array
                      required:
                      - group
                      - kind
                      - plural
                      - versions
                      type: object
                    retainPatch:
                      description: "For an operator that sets its volumes' reclaim policy: the merge patch of an owner that makes it `Retain`."
                      maxLength: 1024
                      minLength: 1
                      nullable: true
                      type: string
                    scaleDown:
                      description: Given if its pods are a StatefulSet's, so that claims can go after a scale-down.
                      nullable: true
                      properties:
                        keptIf:
                          description: "A CEL condition over `owner` and `object`: a user has told the operator to keep this claim after a scale-down."
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                      type: object
                    unusedSinceAnnotation:
                      description: An annotation in which the operator notes on a claim when it stopped using it.
                      maxLength: 317
                      minLength: 1
                      nullable: true
                      type: string
                  required:
                  - claims
                  - resource
                  type: object
                maxItems: 16
                type: array
              read:
                description: The source and the version that these facts were read from.
                maxLength: 1024
                nullable: true
                type: string
              sameClaimsAs:
                description: >-
                  Other entries whose owners rightly have the same claims, as when one operator
                  builds on another.
                items:
                  maxLength: 63
                  type: string
                maxItems: 16
                type: array
              users:
                description: The kinds that use claims without a pod.
                items:
                  description: >-
                    Its objects use each `persistentVolumeClaim.claimName` outside their metadata
                    and status, and what `fields` name.
                  properties:
                    ended:
                      description: Tells an object that has ended for good, and uses nothing.
                      nullable: true
                      properties:
                        path:
                          description: A field that is set once the object has ended.
                          maxLength: 1024
                          pattern: ^[^.\[\]]+([.][^.\[\]]+)*$
                          type: string
                        values:
                          description: If given, it must be set to one of these.
                          items:
                            maxLength: 63
                            minLength: 1
                            type: string
                          maxItems: 16
                          type: array
                      required:
                      - path
                      type: object
                    fields:
                      description: Other places where an object names claims.
                      items:
                        properties:
                          keySuffix:
                            description: The path leads to a map, and the names stand under the keys that end so.
                            maxLength: 1024
                            minLength: 1
                            nullable: true
                            type: string
                          namespacePath:
                            description: The path of the claim's namespace, if that can be another than the object's.
                            maxLength: 1024
                            nullable: true
                            pattern: ^[^.\[\]]+([.][^.\[\]]+)*$
                            type: string
                          path:
                            description: >-
                              Keys with dots between them. It leads through every item of a list, and `*` is
                              any key.
                            maxLength: 1024
                            pattern: ^[^.\[\]]+([.][^.\[\]]+)*$
                            type: string
                          prefix:
                            description: "The text starts with this, and the name follows up to a slash: `pvc://`."
                            maxLength: 63
                            minLength: 1
                            nullable: true
                            type: string
                        required:
                        - path
                        type: object
                      maxItems: 16
                      type: array
                    hasOrdinals:
                      description: >-
                        Like a StatefulSet, an object uses `<template>-<name>-<ordinal>` for each of
                        `spec.volumeClaimTemplates`.
                      type: boolean
                    resource:
                      description: The users' kind.
                      properties:
                        group:
                          description: Its API group.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        kind:
                          description: Its name.
                          maxLength: 63
                          pattern: ^[A-Za-z][-A-Za-z0-9]*$
                          type: string
                        plural:
                          description: The name of its resource.
                          maxLength: 63
                          pattern: ^[a-z][-a-z0-9]*$
                          type: string
                        versions:
                          description: The versions for which the entry holds, the newest first.
                          items:
                            maxLength: 63
                            pattern: ^[a-z][-a-z0-9]*$
                            type: string
                          maxItems: 16
                          minItems: 1
                          type: array
                      required:
                      - group
                      - kind
                      - plural
                      - versions
                      type: object
                  required:
                  - resource
                  type: object
                maxItems: 16
                type: array
            type: object
        required:
        - spec
        title: CatalogEntry
        type: object
        x-kubernetes-validations:
        - message: metadata.name must have at most 63 characters
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: datamovements.unmoor.dev
spec:
  group: unmoor.dev
  names:
    categories:
    - unmoor
    kind: DataMovement
    plural: datamovements
    singular: datamovement
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.state
      name: State
      type: string
    - jsonPath: .status.status
      name: Status
      type: string
    - jsonPath: .status.progress.percent
      name: Percent
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: One copy, run by a worker of a DataMover.
        properties:
          spec:
            properties:
              cancel:
                default: false
                description: Stops the copy. Files that are complete stay.
                type: boolean
              destination:
                description: Where to copy it, as for `cp -a`.
                properties:
                  path:
                    description: Within `volumeRef`, or else under the `mountRoot` of a SharedFileSystem.
                    maxLength: 4095
                    pattern: ^/[^\x00]*$
                    type: string
                  volumeRef:
                    description: Job storage of the same namespace, while it is mounted for the same user.
                    nullable: true
                    properties:
                      name:
                        description: A LocalVolume.
                        maxLength: 253
                        type: string
                    required:
                    - name
                    type: object
                required:
                - path
                type: object
              exact:
                description: The destination is the copy itself, as for `cp -T`.
                type: boolean
              folder:
                description: |-
                  Makes or removes the folder of shared job storage, and copies nothing. The operator sets it, in unmoor's
                  own namespace.
                nullable: true
                properties:
                  action:
                    description: What to do.
                    enum:
                    - Make
                    - Remove
                    type: string
                  of:
                    description: The PersistentStorage whose folder it is.
                    properties:
                      kind:
                        description: The holder's kind.
                        enum:
                        - Workflow
                        - PersistentStorage
                        type: string
                      name:
                        description: Its name.
                        maxLength: 253
                        type: string
                      namespace:
                        description: Its namespace.
                        maxLength: 63
                        type: string
                      uid:
                        description: Its UID.
                        maxLength: 64
                        type: string
                    required:
                    - kind
                    - name
                    - namespace
                    - uid
                    type: object
                required:
                - action
                - of
                type: object
              groupID:
                description: The copy runs in this group.
                format: int64
                maximum: 4294967294.0
                minimum: 0.0
                type: integer
              source:
                description: The file or tree to copy.
                properties:
                  path:
                    description: Within `volumeRef`, or else under the `mountRoot` of a SharedFileSystem.
                    maxLength: 4095
                    pattern: ^/[^\x00]*$
                    type: string
                  volumeRef:
                    description: Job storage of the same namespace, while it is mounted for the same user.
                    nullable: true
                    properties:
                      name:
                        description: A LocalVolume.
                        maxLength: 253
                        type: string
                    required:
                    - name
                    type: object
                required:
                - path
                type: object
              supplementaryGroupIDs:
                description: It also runs in those of these groups that the grants allow.
                items:
                  format: int64
                  maximum: 4294967294.0
                  minimum: 0.0
                  type: integer
                maxItems: 1024
                type: array
              text:
                description: Writes this text as the destination, and copies nothing.
                maxLength: 16384
                nullable: true
                type: string
              userID:
                description: The copy runs as this user.
                format: int64
                maximum: 4294967294.0
                minimum: 0.0
                type: integer
            required:
            - destination
            - groupID
            - source
            - userID
            type: object
            x-kubernetes-validations:
            - message: source cannot be changed
              rule: >-
                has(self.source) == has(oldSelf.source) && (!has(self.source) || self.source ==
                oldSelf.source)
            - message: destination cannot be changed
              rule: >-
                has(self.destination) == has(oldSelf.destination) && (!has(self.destination) ||
                self.destination == oldSelf.destination)
            - message: userID cannot be changed
              rule: >-
                has(self.userID) == has(oldSelf.userID) && (!has(self.userID) || self.userID ==
                oldSelf.userID)
            - message: groupID cannot be changed
              rule: >-
                has(self.groupID) == has(oldSelf.groupID) && (!has(self.groupID) ||
                self.groupID == oldSelf.groupID)
            - message: supplementaryGroupIDs cannot be changed
              rule: >-
                has(self.supplementaryGroupIDs) == has(oldSelf.supplementaryGroupIDs) &&
                (!has(self.supplementaryGroupIDs) || self.supplementaryGroupIDs ==
                oldSelf.supplementaryGroupIDs)
            - message: exact cannot be changed
              rule: >-
                has(self.exact) == has(oldSelf.exact) && (!has(self.exact) || self.exact ==
                oldSelf.exact)
            - message: text cannot be changed
              rule: >-
                has(self.text) == has(oldSelf.text) && (!has(self.text) || self.text ==
                oldSelf.text)
            - message: folder cannot be changed
              rule: >-
                has(self.folder) == has(oldSelf.folder) && (!has(self.folder) || self.folder ==
                oldSelf.folder)
            - message: cancel cannot be taken back
              rule: self.cancel || !oldSelf.cancel
          status:
            nullable: true
            properties:
              blockers:
                description: "What it waits for: the first 20."
                items:
                  description: One object that is in the way, was kept, or is at risk.
                  properties:
                    apiVersion:
                      description: The object's API version.
                      type: string
                    kind:
                      description: The object's kind.
                      type: string
                    message:
                      description: >-
                        What the object has to do with it, and what would clear it. It is for people,
                        and its wording may change.
                      type: string
                    name:
                      description: The object's name. Empty when a whole kind could not be looked at.
                      type: string
                    namespace:
                      description: The object's namespace, if it has one.
                      type: string
                    reason:
                      description: The cause, in one word such as `InUse`. A later version may add others.
                      type: string
                    since:
                      description: When this was first reported.
                      format: date-time
                      nullable: true
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - message
                  - reason
                  type: object
                type: array
              conditions:
                description: "`Finished` is true once it has ended, well or not."
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              endTime:
                description: When it ended.
                format: date-time
                nullable: true
                type: string
              message:
                description: What it waits for, or the path and cause of a failure.
                type: string
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                nullable: true
                type: integer
              progress:
                description: Updated about once a second.
                nullable: true
                properties:
                  bytes:
                    default: 0
                    description: Bytes done so far.
                    format: int64
                    type: integer
                  bytesPerSecond:
                    default: 0
                    description: The speed of the copy.
                    format: int64
                    type: integer
                  files:
                    default: 0
                    description: Files done so far.
                    format: int64
                    type: integer
                  percent:
                    default: 0
                    description: 100 only once all is synced.
                    format: int32
                    type: integer
                  totalBytes:
                    default: 0
                    description: Bytes in the source.
                    format: int64
                    type: integer
                  totalFiles:
                    default: 0
                    description: Files in the source.
                    format: int64
                    type: integer
                type: object
              restarts:
                default: 0
                description: How often a worker has taken the copy up again.
                format: int32
                type: integer
              route:
                description: >-
                  Set once the movement has been accepted. From then on it holds these file
                  systems until it ends.
                nullable: true
                properties:
                  destination:
                    description: The storage that is written.
                    properties:
                      fileSystem:
                        description: The SharedFileSystem's name. Empty for job storage.
                        type: string
                      nodeName:
                        description: "For job storage: where it lies."
                        nullable: true
                        type: string
                      root:
                        description: Where the worker sees it.
                        type: string
                      uid:
                        description: The file system's, or the LocalVolume's.
                        type: string
                    required:
                    - root
                    - uid
                    type: object
                  groupIDs:
                    description: The supplementary groups that the grants allow.
                    items:
                      format: int64
                      type: integer
                    type: array
                  source:
                    description: The storage that is read.
                    properties:
                      fileSystem:
                        description: The SharedFileSystem's name. Empty for job storage.
                        type: string
                      nodeName:
                        description: "For job storage: where it lies."
                        nullable: true
                        type: string
                      root:
                        description: Where the worker sees it.
                        type: string
                      uid:
                        description: The file system's, or the LocalVolume's.
                        type: string
                    required:
                    - root
                    - uid
                    type: object
                required:
                - destination
                - source
                type: object
              spareMounts:
                description: >-
                  The file systems that a spare worker is to mount, since those that mount every
                  one are not ready.
                items:
                  type: string
                nullable: true
                type: array
              startTime:
                description: When the copy began.
                format: date-time
                nullable: true
                type: string
              state:
                description: How far the copy has come.
                enum:
                - Starting
                - Running
                - Finished
                - null
                nullable: true
                type: string
              status:
                description: How it ended.
                enum:
                - Success
                - Failed
                - Invalid
                - Cancelled
                - null
                nullable: true
                type: string
              target:
                description: |-
                  Where the copy lands, from the destination's root. It is fixed before the first try, which changes
                  what the destination means.
                nullable: true
                type: string
              worker:
                description: The worker that has the copy.
                nullable: true
                properties:
                  name:
                    description: A pod in unmoor's namespace.
                    type: string
                  nodeName:
                    description: The pod's node.
                    type: string
                  uid:
                    description: The pod's UID.
                    type: string
                required:
                - name
                - nodeName
                - uid
                type: object
            type: object
        required:
        - spec
        title: DataMovement
        type: object
    selectableFields:
    - jsonPath: .status.worker.nodeName
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: datamovers.unmoor.dev
spec:
  group: unmoor.dev
  names:
    categories:
    - unmoor
    kind: DataMover
    plural: datamovers
    singular: datamover
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.workers
      name: Workers
      type: integer
    - jsonPath: .status.readyWorkers
      name: Ready
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A DaemonSet of workers that mount every SharedFileSystem, and run DataMovements.
        properties:
          spec:
            properties:
              allowRoot:
                description: Lets a DataMovement of any namespace run with user or group ID 0.
                type: boolean
              image:
                description: An image whose entry point is `unmoor`.
                maxLength: 1024
                minLength: 1
                type: string
              imagePullPolicy:
                description: As in a container.
                nullable: true
                pattern: ^(Always|IfNotPresent|Never)$
                type: string
              logFormat:
                description: "How workers write their logs: `text`, the default, or `json`."
                nullable: true
                pattern: ^(text|json)$
                type: string
              nodeSelector:
                additionalProperties:
                  type: string
                description: The labels of the nodes that get a worker.
                type: object
              runDir:
                description: >-
                  The agents' `--run-dir`, under which workers find job storage. The default is
                  `/run/unmoor`.
                maxLength: 1024
                nullable: true
                pattern: ^/
                type: string
              seLinuxType:
                description: >-
                  The workers' SELinux type. Where SELinux is enforced, as on OpenShift, they
                  need `spc_t` to reach host paths.
                maxLength: 128
                nullable: true
                pattern: ^[A-Za-z0-9_.]+$
                type: string
              tolerations:
                description: The workers' tolerations.
                items:
                  description: >-
                    The pod this Toleration is attached to tolerates any taint that matches the
                    triple <key,value,effect> using the matching operator <operator>.
                  properties:
                    effect:
                      description: >-
                        Effect indicates the taint effect to match. Empty means match all taint
                        effects. When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                      type: string
                    key:
                      description: >-
                        Key is the taint key that the toleration applies to. Empty means match all
                        taint keys. If the key is empty, operator must be Exists; this combination means to
                        match all values and all keys.
                      type: string
                    operator:
                      description: >-
                        Operator represents a key's relationship to the value. Valid operators are
                        Exists and Equal. Defaults to Equal. Exists is equivalent to wildcard for value, so
                        that a pod can tolerate all taints of a particular category.
                      type: string
                    tolerationSeconds:
                      description: >-
                        TolerationSeconds represents the period of time the toleration (which must be
                        of effect NoExecute, otherwise this field is ignored) tolerates the taint. By
                        default, it is not set, which means tolerate the taint forever (do not evict). Zero
                        and negative values will be treated as 0 (evict immediately) by the system.
                      format: int64
                      type: integer
                    value:
                      description: >-
                        Value is the taint value the toleration matches to. If the operator is Exists,
                        the value should be empty, otherwise just a regular string.
                      type: string
                  type: object
                type: array
            required:
            - image
            type: object
          status:
            nullable: true
            properties:
              blockerCount:
                default: 0
                description: How many blockers there are in all.
                format: int64
                type: integer
              blockers:
                description: "What the rollout waits for: the first 20."
                items:
                  description: One object that is in the way, was kept, or is at risk.
                  properties:
                    apiVersion:
                      description: The object's API version.
                      type: string
                    kind:
                      description: The object's kind.
                      type: string
                    message:
                      description: >-
                        What the object has to do with it, and what would clear it. It is for people,
                        and its wording may change.
                      type: string
                    name:
                      description: The object's name. Empty when a whole kind could not be looked at.
                      type: string
                    namespace:
                      description: The object's namespace, if it has one.
                      type: string
                    reason:
                      description: The cause, in one word such as `InUse`. A later version may add others.
                      type: string
                    since:
                      description: When this was first reported.
                      format: date-time
                      nullable: true
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - message
                  - reason
                  type: object
                type: array
              conditions:
                description: "`Ready` says whether it can be used, and if not, why."
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                nullable: true
                type: integer
              readyWorkers:
                default: 0
                description: How many are ready, and run the present template.
                format: int64
                type: integer
              workers:
                default: 0
                description: How many workers there should be.
                format: int64
                type: integer
            type: object
        required:
        - spec
        title: DataMover
        type: object
        x-kubernetes-validations:
        - message: metadata.name must have at most 50 characters
          rule: size(self.metadata.name) <= 50
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: localvolumes.unmoor.dev
spec:
  group: unmoor.dev
  names:
    categories:
    - unmoor
    kind: LocalVolume
    plural: localvolumes
    singular: localvolume
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.nodeName
      name: Node
      type: string
    - jsonPath: .spec.storageClassName
      name: Class
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.deviceName
      name: Device
      type: string
    - jsonPath: .status.capacity
      name: Capacity
      type: string
    - jsonPath: .status.reclaimPolicy
      name: Reclaim
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          Storage on one node. Its agent prepares the device, and the operator publishes
          a PersistentVolume.
        properties:
          spec:
            properties:
              adopt:
                description: Takes over existing data, and never formats.
                nullable: true
                properties:
                  unmarked:
                    description: >-
                      Takes a raw device in Block mode as it is, if it has no signature to check. Any
                      new UUID will then do.
                    type: boolean
                  uuid:
                    description: >-
                      As the StorageNode lists it, or the UUID of a file system that unmoor did not
                      make.
                    maxLength: 64
                    pattern: ^[0-9A-Za-z][-0-9A-Za-z]*$
                    type: string
                required:
                - uuid
                type: object
              claimRef:
                description: >-
                  The only claim that may be bound to this volume. Adopted data is not published
                  without one.
                nullable: true
                properties:
                  name:
                    description: Its name.
                    maxLength: 253
                    type: string
                  namespace:
                    description: The claim's namespace.
                    maxLength: 63
                    type: string
                  uid:
                    description: >-
                      Its UID, if the volume was provisioned for it, and so goes with it. The
                      operator sets it.
                    maxLength: 64
                    nullable: true
                    type: string
                required:
                - name
                - namespace
                type: object
              fsType:
                description: Overrides the class's `fsType`.
                maxLength: 4
                nullable: true
                pattern: ^(ext4|xfs)$
                type: string
              growTo:
                description: >-
                  The size that the storage is growing to. The operator sets it from the claim,
                  and removes it afterwards.
                maxLength: 24
                nullable: true
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: must be a positive size of at most 1Ei, such as 10Gi
                  rule: "type(self) == int ? self > 0 && self <= 1152921504606846976 : self.matches('^[+]?[0-9]*[.]?[0-9]+([KMGTPE]i|[kMGTPE]|[eE][+]?[0-9]{1,2})?$') && quantity(self).isGreaterThan(quantity('0')) && !quantity(self).isGreaterThan(quantity('1Ei'))"
              holder:
                description: The object that this is job storage of. The operator sets it.
                nullable: true
                properties:
                  kind:
                    description: The holder's kind.
                    enum:
                    - Workflow
                    - PersistentStorage
                    type: string
                  name:
                    description: Its name.
                    maxLength: 253
                    type: string
                  namespace:
                    description: Its namespace.
                    maxLength: 63
                    type: string
                  uid:
                    description: Its UID.
                    maxLength: 64
                    type: string
                required:
                - kind
                - name
                - namespace
                - uid
                type: object
              lvmLogicalVolume:
                description: A new logical volume, with the name of this object.
                nullable: true
                properties:
                  size:
                    description: Rounded up to whole extents.
                    maxLength: 24
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: must be a positive size of at most 1Ei, such as 10Gi
                      rule: "type(self) == int ? self > 0 && self <= 1152921504606846976 : self.matches('^[+]?[0-9]*[.]?[0-9]+([KMGTPE]i|[kMGTPE]|[eE][+]?[0-9]{1,2})?$') && quantity(self).isGreaterThan(quantity('0')) && !quantity(self).isGreaterThan(quantity('1Ei'))"
                  vgName:
                    description: A volume group that exists on the node.
                    maxLength: 127
                    pattern: ^[A-Za-z0-9+_.][-A-Za-z0-9+_.]*$
                    type: string
                required:
                - size
                - vgName
                type: object
              mode:
                default: Filesystem
                description: Whether it has a file system.
                enum:
                - Filesystem
                - Block
                type: string
              mounts:
                description: The agent makes these on the node, and removes any other.
                items:
                  properties:
                    folder:
                      description: Where it lies in the agent's `mounts` folder. The default is `<uuid>.<id>`.
                      maxLength: 400
                      nullable: true
                      pattern: ^[a-z0-9][-a-z0-9]*(/[a-z0-9][-a-z0-9.]*){2}$
                      type: string
                    groupID:
                      description: The group that gets it.
                      format: int64
                      maximum: 4294967294.0
                      minimum: 0.0
                      type: integer
                    id:
                      description: Tells this mount from the volume's others.
                      maxLength: 63
                      pattern: ^[a-z0-9][-a-z0-9]*$
                      type: string
                    name:
                      description: The last part of its path.
                      maxLength: 63
                      pattern: ^[a-z0-9][-a-z0-9]*$
                      type: string
                    userID:
                      description: The user that gets the top folder, or in Block mode the device.
                      format: int64
                      maximum: 4294967294.0
                      minimum: 0.0
                      type: integer
                  required:
                  - groupID
                  - id
                  - name
                  - userID
                  type: object
                type: array
              nodeName:
                description: The node, whose agent prepares the device.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
              publish:
                description: "`false` makes no PersistentVolume. The storage is then reached through `mounts`."
                nullable: true
                type: boolean
              rawBlockDevice:
                description: A blank disk or partition.
                nullable: true
                properties:
                  devicePath:
                    description: Read once. From then on the device is found by its identity.
                    maxLength: 1024
                    pattern: ^/
                    type: string
                  zero:
                    description: "In Block mode: zero whatever it holds first. Without this it must be all zeros already."
                    type: boolean
                required:
                - devicePath
                type: object
              reclaimPolicy:
                description: >-
                  What deleting this object does to the data. The default is Delete for a sparse
                  file, else Retain.
                enum:
                - Retain
                - Delete
                - Wipe
                - null
                nullable: true
                type: string
              sharedFolder:
                description: >-
                  A job's folder on a shared file system, which the agent only mounts. The
                  operator sets it.
                nullable: true
                properties:
                  path:
                    description: The folder, below `unmoor-scratch` in that.
                    maxLength: 320
                    pattern: ^[a-z0-9][-a-z0-9.]*/[a-z0-9][-a-z0-9]*$
                    type: string
                  root:
                    description: Where the node has the file system mounted.
                    maxLength: 1024
                    pattern: ^/
                    type: string
                required:
                - path
                - root
                type: object
              sparseLoopDevice:
                description: A file in the agent's state folder, on a loop device.
                nullable: true
                properties:
                  allocated:
                    description: >-
                      Takes all of its room at once, so that a write in it does not fail when the
                      node's disk is full.
                    type: boolean
                  size:
                    description: Rounded up to 4 KiB.
                    maxLength: 24
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: must be a positive size of at most 1Ei, such as 10Gi
                      rule: "type(self) == int ? self > 0 && self <= 1152921504606846976 : self.matches('^[+]?[0-9]*[.]?[0-9]+([KMGTPE]i|[kMGTPE]|[eE][+]?[0-9]{1,2})?$') && quantity(self).isGreaterThan(quantity('0')) && !quantity(self).isGreaterThan(quantity('1Ei'))"
                required:
                - size
                type: object
              storageClassName:
                description: "Gives the parameters `fsType` and `mkfsOptions`, and `mountOptions`. Optional with `publish: false`."
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
              template:
                description: What the PersistentVolume starts from.
                nullable: true
                properties:
                  metadata:
                    description: Its labels and annotations are used.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  spec:
                    description: A PersistentVolume's spec. What unmoor sets itself overrides it.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
            required:
            - nodeName
            type: object
            x-kubernetes-validations:
            - message: give exactly one of sparseLoopDevice, rawBlockDevice and lvmLogicalVolume
              rule: >-
                ([has(self.sparseLoopDevice), has(self.rawBlockDevice),
                has(self.lvmLogicalVolume)].exists_one(given, given)) || has(self.sharedFolder)
            - message: sharedFolder needs a holder, and takes the place of a device
              rule: "!has(self.sharedFolder) || has(self.holder) && ![has(self.sparseLoopDevice), has(self.rawBlockDevice), has(self.lvmLogicalVolume)].exists(given, given)"
            - message: storageClassName is required
              rule: has(self.storageClassName) || (has(self.publish) && !self.publish)
            - message: "mounts and holder need publish: false"
              rule: "!has(self.mounts) && !has(self.holder) || (has(self.publish) && !self.publish)"
            - message: nodeName cannot be changed
              rule: >-
                has(self.nodeName) == has(oldSelf.nodeName) && (!has(self.nodeName) ||
                self.nodeName == oldSelf.nodeName)
            - message: mode cannot be changed
              rule: >-
                has(self.mode) == has(oldSelf.mode) && (!has(self.mode) || self.mode ==
                oldSelf.mode)
            - message: sparseLoopDevice cannot be changed
              rule: >-
                has(self.sparseLoopDevice) == has(oldSelf.sparseLoopDevice) &&
                (!has(self.sparseLoopDevice) || self.sparseLoopDevice == oldSelf.sparseLoopDevice)
            - message: rawBlockDevice cannot be changed
              rule: >-
                has(self.rawBlockDevice) == has(oldSelf.rawBlockDevice) &&
                (!has(self.rawBlockDevice) || self.rawBlockDevice == oldSelf.rawBlockDevice)
            - message: lvmLogicalVolume cannot be changed
              rule: >-
                has(self.lvmLogicalVolume) == has(oldSelf.lvmLogicalVolume) &&
                (!has(self.lvmLogicalVolume) || self.lvmLogicalVolume == oldSelf.lvmLogicalVolume)
            - message: sharedFolder cannot be changed
              rule: >-
                has(self.sharedFolder) == has(oldSelf.sharedFolder) && (!has(self.sharedFolder)
                || self.sharedFolder == oldSelf.sharedFolder)
            - message: adopt cannot be changed
              rule: >-
                has(self.adopt) == has(oldSelf.adopt) && (!has(self.adopt) || self.adopt ==
                oldSelf.adopt)
            - message: publish cannot be changed
              rule: >-
                has(self.publish) == has(oldSelf.publish) && (!has(self.publish) ||
                self.publish == oldSelf.publish)
            - message: fsType cannot be changed
              rule: >-
                has(self.fsType) == has(oldSelf.fsType) && (!has(self.fsType) || self.fsType ==
                oldSelf.fsType)
            - message: claimRef cannot be changed if it has a uid, nor be given one
              rule: >-
                (has(self.claimRef) == has(oldSelf.claimRef) && (!has(self.claimRef) ||
                self.claimRef == oldSelf.claimRef)) || !(has(self.claimRef) && has(self.claimRef.uid))
                && !(has(oldSelf.claimRef) && has(oldSelf.claimRef.uid))
            - message: holder cannot be changed
              rule: >-
                (has(self.holder) == has(oldSelf.holder) && (!has(self.holder) || self.holder
                == oldSelf.holder)) || has(self.holder) && has(oldSelf.holder) &&
                oldSelf.holder.kind == 'Workflow' && self.holder.kind == 'PersistentStorage' &&
                self.holder.__namespace__ == oldSelf.holder.__namespace__
          status:
            nullable: true
            properties:
              agent:
                description: The agent writes this, and the operator the rest.
                nullable: true
                properties:
                  device:
                    description: Set while the device is ready.
                    nullable: true
                    properties:
                      bytes:
                        description: Its size.
                        format: int64
                        type: integer
                      fsType:
                        description: Empty in Block mode.
                        type: string
                      growth:
                        description: What has come of `spec.growTo`.
                        nullable: true
                        properties:
                          message:
                            description: The cause, in words.
                            type: string
                          reason:
                            description: Why they have not, as a blocker's reason.
                            type: string
                        type: object
                      name:
                        description: The kernel's name for it.
                        type: string
                      path:
                        description: The link that leads to the device.
                        type: string
                      uuid:
                        description: Names the data for as long as it exists, whichever object holds it.
                        type: string
                    required:
                    - bytes
                    - name
                    - path
                    - uuid
                    type: object
                  message:
                    description: The cause, in words.
                    type: string
                  mounts:
                    description: Each that exists, or was asked for and has failed.
                    items:
                      properties:
                        id:
                          description: As in `spec.mounts`.
                          type: string
                        path:
                          description: Where it is on the node.
                          type: string
                        problem:
                          description: Why it could not be made, or removed.
                          type: string
                      required:
                      - id
                      - path
                      type: object
                    type: array
                  observedGeneration:
                    description: The generation that the agent acted on.
                    format: int64
                    type: integer
                  reason:
                    description: Why it is not, as a blocker's reason.
                    type: string
                  releasing:
                    description: It has seen the order to release the device.
                    type: boolean
                  uid:
                    description: The UID of the object that the agent acted on. A restored status has another.
                    type: string
                  wipedPercent:
                    description: How far a wipe has come.
                    format: int32
                    nullable: true
                    type: integer
                required:
                - observedGeneration
                - uid
                type: object
              blockerCount:
                default: 0
                description: How many blockers there are in all.
                format: int64
                type: integer
              blockers:
                description: "What the volume waits for, or why it has failed: the first 20."
                items:
                  description: One object that is in the way, was kept, or is at risk.
                  properties:
                    apiVersion:
                      description: The object's API version.
                      type: string
                    kind:
                      description: The object's kind.
                      type: string
                    message:
                      description: >-
                        What the object has to do with it, and what would clear it. It is for people,
                        and its wording may change.
                      type: string
                    name:
                      description: The object's name. Empty when a whole kind could not be looked at.
                      type: string
                    namespace:
                      description: The object's namespace, if it has one.
                      type: string
                    reason:
                      description: The cause, in one word such as `InUse`. A later version may add others.
                      type: string
                    since:
                      description: When this was first reported.
                      format: date-time
                      nullable: true
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - message
                  - reason
                  type: object
                type: array
              capacity:
                description: The size of the device.
                type: string
              conditions:
                description: "`Ready` says whether it can be used, and if not, why."
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              deviceName:
                description: The kernel's name for the device, which a reboot may change.
                type: string
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                nullable: true
                type: integer
              phase:
                description: A Failed volume recovers when the cause is mended.
                enum:
                - Pending
                - Available
                - Terminating
                - Failed
                - null
                nullable: true
                type: string
              reclaimPolicy:
                description: What deleting this object does to the data, with the default filled in.
                enum:
                - Retain
                - Delete
                - Wipe
                - null
                nullable: true
                type: string
            type: object
        required:
        - spec
        title: LocalVolume
        type: object
    selectableFields:
    - jsonPath: .spec.nodeName
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: persistentstorages.unmoor.dev
spec:
  group: unmoor.dev
  names:
    categories:
    - unmoor
    kind: PersistentStorage
    plural: persistentstorages
    singular: persistentstorage
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.userID
      name: User
      type: integer
    - jsonPath: .spec.type
      name: Type
      type: string
    - jsonPath: .spec.capacity
      name: Capacity
      type: string
    - jsonPath: .spec.nodeName
      name: Node
      type: string
    - jsonPath: .spec.state
      name: State
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Job storage that outlives the workflow that creates it. Workflows write it.
        properties:
          spec:
            properties:
              capacity:
                description: Its size, on each of its nodes.
                maxLength: 24
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: must be a positive size of at most 1Ei, such as 10Gi
                  rule: "type(self) == int ? self > 0 && self <= 1152921504606846976 : self.matches('^[+]?[0-9]*[.]?[0-9]+([KMGTPE]i|[kMGTPE]|[eE][+]?[0-9]{1,2})?$') && quantity(self).isGreaterThan(quantity('0')) && !quantity(self).isGreaterThan(quantity('1Ei'))"
              consumers:
                description: The workflows that use it. It is not destroyed while it has any.
                items:
                  properties:
                    name:
                      description: The workflow's name.
                      type: string
                    uid:
                      description: The workflow's UID.
                      type: string
                  required:
                  - name
                  - uid
                  type: object
                type: array
              createdBy:
                description: >-
                  The name of the workflow that created it. A job that is requeued finds its
                  storage by this.
                maxLength: 253
                nullable: true
                type: string
              folder:
                description: What shared storage has in place of a LocalVolume.
                nullable: true
                properties:
                  groupID:
                    description: The group that it is made and removed in.
                    format: int64
                    maximum: 4294967294.0
                    minimum: 0.0
                    type: integer
                  name:
                    description: The last part of its path.
                    maxLength: 63
                    pattern: ^[a-z0-9][-a-z0-9]*$
                    type: string
                required:
                - groupID
                - name
                type: object
              moreParts:
                description: Its parts on other nodes, if it comes from a job that had several.
                items:
                  properties:
                    nodeName:
                      description: The node that it lies on.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    volumeName:
                      description: Its LocalVolume.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                  required:
                  - nodeName
                  - volumeName
                  type: object
                maxItems: 1024
                type: array
              nodeName:
                description: The node that it lies on. Shared storage has none.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
              owner:
                description: |-
                  The workflow whose Teardown deletes it: its creator until it is complete, and later its destroyer. The
                  shared storage of a `jobdw` keeps its creator.
                nullable: true
                properties:
                  name:
                    description: The workflow's name.
                    type: string
                  uid:
                    description: The workflow's UID.
                    type: string
                required:
                - name
                - uid
                type: object
              profile:
                description: >-
                  The StorageClass whose parameters it is made with, or for `lustre` its
                  SharedFileSystem.
                maxLength: 253
                nullable: true
                type: string
              resultsOf:
                description: >-
                  The workflow whose `jobdw` storage this was. It was kept since its results were
                  not copied out.
                maxLength: 253
                nullable: true
                type: string
              state:
                description: Only Active storage takes new consumers.
                enum:
                - Creating
                - Active
                - Destroying
                type: string
              type:
                description: >-
                  A file system, `raw` for a block device, or `lustre` for a folder that all
                  nodes share.
                enum:
                - raw
                - xfs
                - ext4
                - lustre
                type: string
              userID:
                description: Its user. Nobody else's workflow may use or destroy it.
                format: int64
                type: integer
              volumeName:
                description: Its LocalVolume, whose name also tells which workflow created it.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
            required:
            - capacity
            - state
            - type
            - userID
            - volumeName
            type: object
            x-kubernetes-validations:
            - message: userID cannot be changed
              rule: >-
                has(self.userID) == has(oldSelf.userID) && (!has(self.userID) || self.userID ==
                oldSelf.userID)
            - message: type cannot be changed
              rule: >-
                has(self.type) == has(oldSelf.type) && (!has(self.type) || self.type ==
                oldSelf.type)
            - message: capacity cannot be changed
              rule: >-
                has(self.capacity) == has(oldSelf.capacity) && (!has(self.capacity) ||
                self.capacity == oldSelf.capacity)
            - message: profile cannot be changed
              rule: >-
                has(self.profile) == has(oldSelf.profile) && (!has(self.profile) ||
                self.profile == oldSelf.profile)
            - message: nodeName cannot be changed
              rule: >-
                has(self.nodeName) == has(oldSelf.nodeName) && (!has(self.nodeName) ||
                self.nodeName == oldSelf.nodeName)
            - message: volumeName cannot be changed
              rule: >-
                has(self.volumeName) == has(oldSelf.volumeName) && (!has(self.volumeName) ||
                self.volumeName == oldSelf.volumeName)
            - message: moreParts cannot be changed
              rule: >-
                has(self.moreParts) == has(oldSelf.moreParts) && (!has(self.moreParts) ||
                self.moreParts == oldSelf.moreParts)
            - message: folder cannot be changed
              rule: >-
                has(self.folder) == has(oldSelf.folder) && (!has(self.folder) || self.folder ==
                oldSelf.folder)
            - message: state cannot go back to Creating
              rule: self.state != 'Creating' || oldSelf.state == 'Creating'
          status:
            nullable: true
            properties:
              blockers:
                description: "What it waits for: the first 20."
                items:
                  description: One object that is in the way, was kept, or is at risk.
                  properties:
                    apiVersion:
                      description: The object's API version.
                      type: string
                    kind:
                      description: The object's kind.
                      type: string
                    message:
                      description: >-
                        What the object has to do with it, and what would clear it. It is for people,
                        and its wording may change.
                      type: string
                    name:
                      description: The object's name. Empty when a whole kind could not be looked at.
                      type: string
                    namespace:
                      description: The object's namespace, if it has one.
                      type: string
                    reason:
                      description: The cause, in one word such as `InUse`. A later version may add others.
                      type: string
                    since:
                      description: When this was first reported.
                      format: date-time
                      nullable: true
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - message
                  - reason
                  type: object
                type: array
              conditions:
                description: "`Ready` says whether it can be used, and if not, why."
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                nullable: true
                type: integer
              state:
                description: That of the spec, or Destroying once the object is being deleted.
                enum:
                - Creating
                - Active
                - Destroying
                - null
                nullable: true
                type: string
            type: object
        required:
        - spec
        title: PersistentStorage
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sharedfilesystems.unmoor.dev
spec:
  group: unmoor.dev
  names:
    categories:
    - unmoor
    kind: SharedFileSystem
    plural: sharedfilesystems
    singular: sharedfilesystem
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.mountRoot
      name: Mount Root
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          A file system that exists already, and the namespaces that get a claim on it.
          Only the folders that unmoor made on it are ever erased.
        properties:
          spec:
            properties:
              csi:
                description: A volume of any CSI driver.
                nullable: true
                properties:
                  controllerPublishSecretRef:
                    description: The Secret for attaching the volume to a node.
                    nullable: true
                    properties:
                      name:
                        description: The Secret's name.
                        type: string
                      namespace:
                        description: The Secret's namespace.
                        type: string
                    required:
                    - name
                    - namespace
                    type: object
                  driver:
                    description: The driver's name.
                    maxLength: 63
                    minLength: 1
                    type: string
                  fsType:
                    description: The type of file system to mount.
                    nullable: true
                    type: string
                  nodePublishSecretRef:
                    description: The Secret for mounting it in a pod.
                    nullable: true
                    properties:
                      name:
                        description: The Secret's name.
                        type: string
                      namespace:
                        description: The Secret's namespace.
                        type: string
                    required:
                    - name
                    - namespace
                    type: object
                  nodeStageSecretRef:
                    description: The Secret for staging it on a node.
                    nullable: true
                    properties:
                      name:
                        description: The Secret's name.
                        type: string
                      namespace:
                        description: The Secret's namespace.
                        type: string
                    required:
                    - name
                    - namespace
                    type: object
                  volumeAttributes:
                    additionalProperties:
                      type: string
                    description: Passed to the driver.
                    type: object
                  volumeHandle:
                    description: What the driver knows the volume by.
                    maxLength: 4096
                    minLength: 1
                    type: string
                required:
                - driver
                - volumeHandle
                type: object
              hostPath:
                description: A folder that every node has mounted already.
                nullable: true
                properties:
                  path:
                    description: The folder's path on the nodes.
                    maxLength: 1024
                    pattern: ^/
                    type: string
                    x-kubernetes-validations:
                    - message: must have no ..
                      rule: "!self.matches('/[.][.](/|$)')"
                required:
                - path
                type: object
              lustre:
                description: A Lustre file system, mounted by the driver `lustre-csi.hpe.com`.
                nullable: true
                properties:
                  mgsNids:
                    description: >-
                      Each is `host@net`. A comma joins those of one server, and a colon joins
                      servers.
                    maxLength: 1024
                    type: string
                    x-kubernetes-validations:
                    - message: "must be NIDs such as 10.1.0.1@tcp, joined by , or :"
                      rule: >-
                        self.matches('^[A-Za-z0-9][-A-Za-z0-9.]*@[a-z][a-z0-9]*([,:][A-Za-z0-9][-A-Za-z0-9.]*@[a-z][a-z0-9]*)*$') && !self.matches('(^|[,:])[0-9.]*([0-9]{4}|[3-9][0-9]{2}|2[6-9][0-9]|25[6-9])[0-9.]*@(tcp|o2ib)')
                  name:
                    description: The file system's name in Lustre.
                    maxLength: 8
                    minLength: 1
                    pattern: ^[-A-Za-z0-9_]+$
                    type: string
                required:
                - mgsNids
                - name
                type: object
              mountOptions:
                description: Given to each PersistentVolume.
                items:
                  maxLength: 256
                  type: string
                maxItems: 32
                type: array
              mountRoot:
                description: Where workers mount it, and so how a DataMovement names its files.
                maxLength: 255
                type: string
                x-kubernetes-validations:
                - message: must be an absolute path below /, with no ., .., colon or trailing slash
                  rule: self.matches('^(/[^/:[:cntrl:]]+)+$') && !self.matches('/[.][.]?(/|$)')
                - message: must not be a system folder
                  rule: "!self.matches('^/(bin|boot|dev|etc|lib|lib32|lib64|proc|root|run|sbin|sys|usr|var/run)(/|$)') && self != '/var'"
              namespaces:
                additionalProperties:
                  properties:
                    groupIDs:
                      description: The same for group IDs.
                      items:
                        minimum: 0.0
                        pattern: ^[0-9]{1,10}(-[0-9]{1,10})?$
                        x-kubernetes-int-or-string: true
                      maxItems: 256
                      nullable: true
                      type: array
                    modes:
                      description: The access modes that the namespace may use.
                      items:
                        enum:
                        - ReadWriteMany
                        - ReadWriteOnce
                        - ReadOnlyMany
                        type: string
                      maxItems: 3
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: set
                    uid:
                      description: >-
                        The UID of the namespace. The default is that of the first one of this name
                        that the operator sees.
                      maxLength: 64
                      minLength: 1
                      nullable: true
                      type: string
                    userIDs:
                      description: >-
                        The user IDs that its movements may take. The default is any from 1000 up but
                        65534.
                      items:
                        minimum: 0.0
                        pattern: ^[0-9]{1,10}(-[0-9]{1,10})?$
                        x-kubernetes-int-or-string: true
                      maxItems: 256
                      nullable: true
                      type: array
                  required:
                  - modes
                  type: object
                description: Each namespace gets a claim for each of its modes.
                maxProperties: 1000
                type: object
                x-kubernetes-validations:
                - message: each key must be the name of a namespace
                  rule: self.all(name, name.matches('^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$'))
              nfs:
                description: An NFS export.
                nullable: true
                properties:
                  path:
                    description: The exported folder.
                    maxLength: 1024
                    pattern: ^/
                    type: string
                  server:
                    description: Its host name or address.
                    maxLength: 253
                    pattern: ^[A-Za-z0-9\[:][-A-Za-z0-9._:\]]*$
                    type: string
                required:
                - path
                - server
                type: object
            required:
            - mountRoot
            type: object
            x-kubernetes-validations:
            - message: give exactly one of lustre, nfs, csi and hostPath
              rule: "[has(self.lustre), has(self.nfs), has(self.csi), has(self.hostPath)].exists_one(given, given)"
            - message: the kubelet takes no mountOptions for a hostPath
              rule: "!has(self.hostPath) || !has(self.mountOptions)"
            - message: lustre cannot be changed
              rule: >-
                has(self.lustre) == has(oldSelf.lustre) && (!has(self.lustre) || self.lustre ==
                oldSelf.lustre)
            - message: nfs cannot be changed
              rule: has(self.nfs) == has(oldSelf.nfs) && (!has(self.nfs) || self.nfs == oldSelf.nfs)
            - message: csi cannot be changed
              rule: has(self.csi) == has(oldSelf.csi) && (!has(self.csi) || self.csi == oldSelf.csi)
            - message: hostPath cannot be changed
              rule: >-
                has(self.hostPath) == has(oldSelf.hostPath) && (!has(self.hostPath) ||
                self.hostPath == oldSelf.hostPath)
            - message: mountOptions cannot be changed
              rule: >-
                has(self.mountOptions) == has(oldSelf.mountOptions) && (!has(self.mountOptions)
                || self.mountOptions == oldSelf.mountOptions)
            - message: mountRoot cannot be changed
              rule: >-
                has(self.mountRoot) == has(oldSelf.mountRoot) && (!has(self.mountRoot) ||
                self.mountRoot == oldSelf.mountRoot)
          status:
            nullable: true
            properties:
              blockerCount:
                default: 0
                description: How many blockers there are in all.
                format: int64
                type: integer
              blockers:
                description: "What a claim's creation or removal waits for: the first 20."
                items:
                  description: One object that is in the way, was kept, or is at risk.
                  properties:
                    apiVersion:
                      description: The object's API version.
                      type: string
                    kind:
                      description: The object's kind.
                      type: string
                    message:
                      description: >-
                        What the object has to do with it, and what would clear it. It is for people,
                        and its wording may change.
                      type: string
                    name:
                      description: The object's name. Empty when a whole kind could not be looked at.
                      type: string
                    namespace:
                      description: The object's namespace, if it has one.
                      type: string
                    reason:
                      description: The cause, in one word such as `InUse`. A later version may add others.
                      type: string
                    since:
                      description: When this was first reported.
                      format: date-time
                      nullable: true
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - message
                  - reason
                  type: object
                type: array
              claims:
                description: The workers' own claim is among them.
                items:
                  properties:
                    mode:
                      description: Its access mode.
                      enum:
                      - ReadWriteMany
                      - ReadWriteOnce
                      - ReadOnlyMany
                      type: string
                    name:
                      description: Its name.
                      type: string
                    namespace:
                      description: The claim's namespace.
                      type: string
                    state:
                      description: Ready once it is bound.
                      enum:
                      - Pending
                      - Ready
                      - Terminating
                      type: string
                  required:
                  - mode
                  - name
                  - namespace
                  - state
                  type: object
                type: array
              conditions:
                description: "`Ready` says whether it can be used, and if not, why."
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                nullable: true
                type: integer
            type: object
        required:
        - spec
        title: SharedFileSystem
        type: object
        x-kubernetes-validations:
        - message: metadata.name must have at most 63 characters
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: storagenodes.unmoor.dev
spec:
  group: unmoor.dev
  names:
    categories:
    - unmoor
    kind: StorageNode
    plural: storagenodes
    singular: storagenode
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.sparseFree
      name: Free
      type: string
    - jsonPath: .status.keptCount
      name: Kept
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.blockers[0].message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: One agent's free room, and the storage that was kept or abandoned on its node.
        properties:
          spec:
            properties:
              abandoned:
                description: >-
                  What `unmoor abandon` left on the node. An entry goes when its data is adopted,
                  or by hand.
                items:
                  description: Storage that no LocalVolume holds.
                  properties:
                    bytes:
                      description: Its size.
                      format: int64
                      type: integer
                    location:
                      description: Where the data lies.
                      type: string
                    mode:
                      description: The mode to adopt it in.
                      enum:
                      - Filesystem
                      - Block
                      type: string
                    name:
                      description: The LocalVolume that held it last.
                      type: string
                    reason:
                      description: Retained, NotErased, Abandoned or Orphaned.
                      type: string
                    uuid:
                      description: What to give as `spec.adopt.uuid`.
                      type: string
                  required:
                  - location
                  - mode
                  - name
                  - reason
                  - uuid
                  type: object
                type: array
            type: object
          status:
            nullable: true
            properties:
              agentTrouble:
                description: Why the agent refused to start, or cannot write its Lease.
                type: string
              blockers:
                description: "Why it is not ready: the first 20."
                items:
                  description: One object that is in the way, was kept, or is at risk.
                  properties:
                    apiVersion:
                      description: The object's API version.
                      type: string
                    kind:
                      description: The object's kind.
                      type: string
                    message:
                      description: >-
                        What the object has to do with it, and what would clear it. It is for people,
                        and its wording may change.
                      type: string
                    name:
                      description: The object's name. Empty when a whole kind could not be looked at.
                      type: string
                    namespace:
                      description: The object's namespace, if it has one.
                      type: string
                    reason:
                      description: The cause, in one word such as `InUse`. A later version may add others.
                      type: string
                    since:
                      description: When this was first reported.
                      format: date-time
                      nullable: true
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - message
                  - reason
                  type: object
                type: array
              conditions:
                description: "`Ready` says whether the agent is there."
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              kept:
                description: "What the agent has on its node that no LocalVolume holds: the first 2,000."
                items:
                  description: Storage that no LocalVolume holds.
                  properties:
                    bytes:
                      description: Its size.
                      format: int64
                      type: integer
                    location:
                      description: Where the data lies.
                      type: string
                    mode:
                      description: The mode to adopt it in.
                      enum:
                      - Filesystem
                      - Block
                      type: string
                    name:
                      description: The LocalVolume that held it last.
                      type: string
                    reason:
                      description: Retained, NotErased, Abandoned or Orphaned.
                      type: string
                    uuid:
                      description: What to give as `spec.adopt.uuid`.
                      type: string
                  required:
                  - location
                  - mode
                  - name
                  - reason
                  - uuid
                  type: object
                type: array
              keptCount:
                default: 0
                description: How many there are in all.
                format: int64
                type: integer
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                nullable: true
                type: integer
              runDir:
                description: Its `--run-dir`, likewise.
                type: string
              sparseFree:
                description: Room for new sparse files, once the present ones have grown to their full size.
                type: string
              sparseSize:
                description: The size of the file system that holds the sparse files.
                type: string
              stateDir:
                description: >-
                  The agent's `--state-dir`. An agent with another refuses to start while that
                  would lose it a volume.
                type: string
              volumeGroups:
                description: The node's LVM volume groups.
                items:
                  properties:
                    free:
                      description: Its room for new logical volumes.
                      type: string
                    name:
                      description: The group's name.
                      type: string
                    size:
                      default: ""
                      description: Its whole size.
                      type: string
                  required:
                  - free
                  - name
                  type: object
                type: array
            type: object
        required:
        - spec
        title: StorageNode
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    unmoor.dev/installed-in: unmoor-system
  name: teardownpolicies.unmoor.dev
spec:
  group: unmoor.dev
  names:
    categories:
    - unmoor
    kind: TeardownPolicy
    plural: teardownpolicies
    singular: teardownpolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.owner.kind
      name: Owner
      type: string
    - jsonPath: .spec.mode
      name: Mode
      type: string
    - jsonPath: .spec.suspend
      name: Suspend
      type: boolean
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.blockers[0].message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Says what must happen when an object of any kind, the owner, is deleted.
        properties:
          spec:
            properties:
              afterwards:
                description: Run in order, once the owner is gone.
                items:
                  properties:
                    delay:
                      description: |-
                        Deletes nothing until this long after the owner has gone (under `stages`: after the teardown
                        began). For example `10m`, `1h30m` or `7d`. Unset, it is `10m` for a stage under `afterwards` that
                        deletes claims, volumes or namespaces, and `0s` for any other.
                      maxLength: 28
                      nullable: true
                      pattern: ^([0-9]{1,5}(ms|s|m|h|d)){1,4}$
                      type: string
                    delete:
                      description: Whatever one of these matches is deleted.
                      items:
                        description: |-
                          Picks objects of one kind. Every given field must match. Names, namespaces and label values
                          take `${CEL}` over `owner`.
                        properties:
                          all:
                            description: >-
                              Confirms that a `delete` selector with no name, labels or `where` means every
                              object.
                            type: boolean
                          allNamespaces:
                            description: Looks in every namespace.
                            type: boolean
                          apiVersion:
                            description: The group and version of the kind, such as `apps/v1`.
                            maxLength: 317
                            pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z][-a-z0-9]*$
                            type: string
                          kind:
                            description: Any kind. Its definition may arrive later.
                            maxLength: 63
                            pattern: ^[A-Za-z][-A-Za-z0-9]*$
                            type: string
                          matchExpressions:
                            description: Conditions that its labels must meet.
                            items:
                              properties:
                                key:
                                  description: The label's key.
                                  maxLength: 317
                                  minLength: 1
                                  type: string
                                operator:
                                  description: How the label is compared.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: For In and NotIn.
                                  items:
                                    maxLength: 1024
                                    type: string
                                  maxItems: 32
                                  type: array
                              required:
                              - key
                              - operator
                              type: object
                              x-kubernetes-validations:
                              - message: values must be given for In and NotIn, and left out for Exists and DoesNotExist
                                rule: >-
                                  (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                                  0)
                            maxItems: 16
                            type: array
                          matchLabels:
                            additionalProperties:
                              maxLength: 1024
                              type: string
                            description: Labels that the object must have.
                            maxProperties: 16
                            type: object
                          name:
                            description: Only the object of this name.
                            maxLength: 1024
                            minLength: 1
                            nullable: true
                            type: string
                          namespace:
                            description: Defaults to the owner's namespace.
                            maxLength: 1024
                            minLength: 1
                            nullable: true
                            type: string
                          namespaceSelector:
                            description: Looks in the namespaces that have these labels.
                            nullable: true
                            properties:
                              matchExpressions:
                                description: Conditions that its labels must meet.
                                items:
                                  properties:
                                    key:
                                      description: The label's key.
                                      maxLength: 317
                                      minLength: 1
                                      type: string
                                    operator:
                                      description: How the label is compared.
                                      enum:
                                      - In
                                      - NotIn
                                      - Exists
                                      - DoesNotExist
                                      type: string
                                    values:
                                      description: For In and NotIn.
                                      items:
                                        maxLength: 1024
                                        type: string
                                      maxItems: 32
                                      type: array
                                  required:
                                  - key
                                  - operator
                                  type: object
                                  x-kubernetes-validations:
                                  - message: values must be given for In and NotIn, and left out for Exists and DoesNotExist
                                    rule: >-
                                      (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                                      0)
                                maxItems: 16
                                type: array
                              matchLabels:
                                additionalProperties:
                                  maxLength: 1024
                                  type: string
                                description: Labels that the namespace must have.
                                maxProperties: 16
                                type: object
                            type: object
                          where:
                            description: A CEL condition over `object` and `owner`.
                            maxLength: 1024
                            minLength: 1
                            nullable: true
                            type: string
                        required:
                        - apiVersion
                        - kind
                        type: object
                        x-kubernetes-validations:
                        - message: give at most one of namespace, namespaceSelector and allNamespaces
                          rule: "(has(self.__namespace__) ? 1 : 0) + (has(self.namespaceSelector) ? 1 : 0) + (has(self.allNamespaces) && self.allNamespaces ? 1 : 0) <= 1"
                        - message: "this would delete every object of its kind: narrow it by name, matchLabels, matchExpressions or where, or set all: true"
                          rule: >-
                            has(self.name) || has(self.where) || (has(self.matchLabels) &&
                            size(self.matchLabels) > 0) || (has(self.matchExpressions) && size(self.matchExpressions) > 0) ||
                            (has(self.all) && self.all)
                      maxItems: 16
                      minItems: 1
                      type: array
                    name:
                      description: Names the stage in a Teardown's status.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                      type: string
                  required:
                  - delete
                  - name
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              allowOutsideNamespace:
                description: Lets a namespaced owner's stages delete beyond its namespace.
                type: boolean
              blockers:
                description: While any of these finds something, the owner is held and no stage runs.
                items:
                  properties:
                    name:
                      description: Names the blocker in messages.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                      type: string
                    objects:
                      description: Blocks while any object matches.
                      nullable: true
                      properties:
                        all:
                          description: >-
                            Confirms that a `delete` selector with no name, labels or `where` means every
                            object.
                          type: boolean
                        allNamespaces:
                          description: Looks in every namespace.
                          type: boolean
                        apiVersion:
                          description: The group and version of the kind, such as `apps/v1`.
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z][-a-z0-9]*$
                          type: string
                        kind:
                          description: Any kind. Its definition may arrive later.
                          maxLength: 63
                          pattern: ^[A-Za-z][-A-Za-z0-9]*$
                          type: string
                        matchExpressions:
                          description: Conditions that its labels must meet.
                          items:
                            properties:
                              key:
                                description: The label's key.
                                maxLength: 317
                                minLength: 1
                                type: string
                              operator:
                                description: How the label is compared.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: For In and NotIn.
                                items:
                                  maxLength: 1024
                                  type: string
                                maxItems: 32
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                            x-kubernetes-validations:
                            - message: values must be given for In and NotIn, and left out for Exists and DoesNotExist
                              rule: >-
                                (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                                0)
                          maxItems: 16
                          type: array
                        matchLabels:
                          additionalProperties:
                            maxLength: 1024
                            type: string
                          description: Labels that the object must have.
                          maxProperties: 16
                          type: object
                        name:
                          description: Only the object of this name.
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                        namespace:
                          description: Defaults to the owner's namespace.
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                        namespaceSelector:
                          description: Looks in the namespaces that have these labels.
                          nullable: true
                          properties:
                            matchExpressions:
                              description: Conditions that its labels must meet.
                              items:
                                properties:
                                  key:
                                    description: The label's key.
                                    maxLength: 317
                                    minLength: 1
                                    type: string
                                  operator:
                                    description: How the label is compared.
                                    enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                    type: string
                                  values:
                                    description: For In and NotIn.
                                    items:
                                      maxLength: 1024
                                      type: string
                                    maxItems: 32
                                    type: array
                                required:
                                - key
                                - operator
                                type: object
                                x-kubernetes-validations:
                                - message: values must be given for In and NotIn, and left out for Exists and DoesNotExist
                                  rule: >-
                                    (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                                    0)
                              maxItems: 16
                              type: array
                            matchLabels:
                              additionalProperties:
                                maxLength: 1024
                                type: string
                              description: Labels that the namespace must have.
                              maxProperties: 16
                              type: object
                          type: object
                        where:
                          description: A CEL condition over `object` and `owner`.
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                      required:
                      - apiVersion
                      - kind
                      type: object
                      x-kubernetes-validations:
                      - message: give at most one of namespace, namespaceSelector and allNamespaces
                        rule: "(has(self.__namespace__) ? 1 : 0) + (has(self.namespaceSelector) ? 1 : 0) + (has(self.allNamespaces) && self.allNamespaces ? 1 : 0) <= 1"
                    usersOf:
                      description: Blocks while anything uses a matching claim.
                      nullable: true
                      properties:
                        all:
                          description: >-
                            Confirms that a `delete` selector with no name, labels or `where` means every
                            object.
                          type: boolean
                        allNamespaces:
                          description: Looks in every namespace.
                          type: boolean
                        apiVersion:
                          description: The group and version of the kind, such as `apps/v1`.
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z][-a-z0-9]*$
                          type: string
                        kind:
                          description: Any kind. Its definition may arrive later.
                          maxLength: 63
                          pattern: ^[A-Za-z][-A-Za-z0-9]*$
                          type: string
                        matchExpressions:
                          description: Conditions that its labels must meet.
                          items:
                            properties:
                              key:
                                description: The label's key.
                                maxLength: 317
                                minLength: 1
                                type: string
                              operator:
                                description: How the label is compared.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: For In and NotIn.
                                items:
                                  maxLength: 1024
                                  type: string
                                maxItems: 32
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                            x-kubernetes-validations:
                            - message: values must be given for In and NotIn, and left out for Exists and DoesNotExist
                              rule: >-
                                (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                                0)
                          maxItems: 16
                          type: array
                        matchLabels:
                          additionalProperties:
                            maxLength: 1024
                            type: string
                          description: Labels that the object must have.
                          maxProperties: 16
                          type: object
                        name:
                          description: Only the object of this name.
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                        namespace:
                          description: Defaults to the owner's namespace.
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                        namespaceSelector:
                          description: Looks in the namespaces that have these labels.
                          nullable: true
                          properties:
                            matchExpressions:
                              description: Conditions that its labels must meet.
                              items:
                                properties:
                                  key:
                                    description: The label's key.
                                    maxLength: 317
                                    minLength: 1
                                    type: string
                                  operator:
                                    description: How the label is compared.
                                    enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                    type: string
                                  values:
                                    description: For In and NotIn.
                                    items:
                                      maxLength: 1024
                                      type: string
                                    maxItems: 32
                                    type: array
                                required:
                                - key
                                - operator
                                type: object
                                x-kubernetes-validations:
                                - message: values must be given for In and NotIn, and left out for Exists and DoesNotExist
                                  rule: >-
                                    (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                                    0)
                              maxItems: 16
                              type: array
                            matchLabels:
                              additionalProperties:
                                maxLength: 1024
                                type: string
                              description: Labels that the namespace must have.
                              maxProperties: 16
                              type: object
                          type: object
                        where:
                          description: A CEL condition over `object` and `owner`.
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                      required:
                      - apiVersion
                      - kind
                      type: object
                      x-kubernetes-validations:
                      - message: give at most one of namespace, namespaceSelector and allNamespaces
                        rule: "(has(self.__namespace__) ? 1 : 0) + (has(self.namespaceSelector) ? 1 : 0) + (has(self.allNamespaces) && self.allNamespaces ? 1 : 0) <= 1"
                      - message: "usersOf selects claims: use apiVersion v1 and kind PersistentVolumeClaim"
                        rule: self.apiVersion == 'v1' && self.kind == 'PersistentVolumeClaim'
                    volumesOf:
                      description: Blocks while a matching PersistentVolume exists, in any phase.
                      nullable: true
                      properties:
                        provisioners:
                          description: >-
                            Compared with a volume's CSI driver, with what provisioned it, and with its
                            class's provisioner.
                          items:
                            maxLength: 1024
                            minLength: 1
                            type: string
                          maxItems: 32
                          type: array
                        storageClasses:
                          description: Compared with a volume's `storageClassName`.
                          items:
                            maxLength: 1024
                            minLength: 1
                            type: string
                          maxItems: 32
                          type: array
                        trace:
                          description: >-
                            Narrows the matches to the volumes of the owner's namespace, for those that can
                            be traced to one.
                          nullable: true
                          properties:
                            attribute:
                              description: The key of the ID in the volume's `spec.csi.volumeAttributes`.
                              maxLength: 317
                              minLength: 1
                              type: string
                            to:
                              description: The kinds whose objects have such an ID.
                              items:
                                properties:
                                  apiVersion:
                                    description: The group and version of the kind.
                                    maxLength: 317
                                    pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z][-a-z0-9]*$
                                    type: string
                                  fields:
                                    description: Where its objects may have the ID, such as `status.info.clusterID`.
                                    items:
                                      maxLength: 1024
                                      pattern: ^[^.]+([.][^.]+)*$
                                      type: string
                                    maxItems: 16
                                    minItems: 1
                                    type: array
                                  kind:
                                    description: The kind's name.
                                    maxLength: 63
                                    pattern: ^[A-Za-z][-A-Za-z0-9]*$
                                    type: string
                                required:
                                - apiVersion
                                - fields
                                - kind
                                type: object
                              maxItems: 16
                              minItems: 1
                              type: array
                          required:
                          - attribute
                          - to
                          type: object
                        where:
                          description: "Narrows the other matches: a CEL condition over `object`, which is the volume, and `owner`."
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: give storageClasses or provisioners
                        rule: >-
                          (has(self.storageClasses) && size(self.storageClasses) > 0) ||
                          (has(self.provisioners) && size(self.provisioners) > 0)
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: give exactly one of objects, usersOf and volumesOf
                    rule: "[has(self.objects), has(self.usersOf), has(self.volumesOf)].exists_one(given, given)"
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              deleteIf:
                description: >-
                  A CEL condition over `owner`. Unless it holds, no stage deletes anything.
                  Blockers still hold the owner.
                maxLength: 1024
                minLength: 1
                nullable: true
                type: string
              mode:
                default: Enforce
                description: Observe records and reports, but holds and deletes nothing.
                enum:
                - Enforce
                - Observe
                type: string
              onBlocked:
                default: Wait
                description: |-
                  What happens to a DELETE of an owner that has blockers: Wait holds the owner, and Refuse rejects
                  the request.
                enum:
                - Wait
                - Refuse
                type: string
              owner:
                description: The objects that this policy governs.
                properties:
                  all:
                    description: >-
                      Confirms that a `delete` selector with no name, labels or `where` means every
                      object.
                    type: boolean
                  allNamespaces:
                    description: Looks in every namespace.
                    type: boolean
                  apiVersion:
                    description: The group and version of the kind, such as `apps/v1`.
                    maxLength: 317
                    pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z][-a-z0-9]*$
                    type: string
                  kind:
                    description: Any kind. Its definition may arrive later.
                    maxLength: 63
                    pattern: ^[A-Za-z][-A-Za-z0-9]*$
                    type: string
                  matchExpressions:
                    description: Conditions that its labels must meet.
                    items:
                      properties:
                        key:
                          description: The label's key.
                          maxLength: 317
                          minLength: 1
                          type: string
                        operator:
                          description: How the label is compared.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: For In and NotIn.
                          items:
                            maxLength: 1024
                            type: string
                          maxItems: 32
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: values must be given for In and NotIn, and left out for Exists and DoesNotExist
                        rule: >-
                          (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                          0)
                    maxItems: 16
                    type: array
                  matchLabels:
                    additionalProperties:
                      maxLength: 1024
                      type: string
                    description: Labels that the object must have.
                    maxProperties: 16
                    type: object
                  name:
                    description: Only the object of this name.
                    maxLength: 1024
                    minLength: 1
                    nullable: true
                    type: string
                  namespace:
                    description: Defaults to the owner's namespace.
                    maxLength: 1024
                    minLength: 1
                    nullable: true
                    type: string
                  namespaceSelector:
                    description: Looks in the namespaces that have these labels.
                    nullable: true
                    properties:
                      matchExpressions:
                        description: Conditions that its labels must meet.
                        items:
                          properties:
                            key:
                              description: The label's key.
                              maxLength: 317
                              minLength: 1
                              type: string
                            operator:
                              description: How the label is compared.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: For In and NotIn.
                              items:
                                maxLength: 1024
                                type: string
                              maxItems: 32
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                          x-kubernetes-validations:
                          - message: values must be given for In and NotIn, and left out for Exists and DoesNotExist
                            rule: >-
                              (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                              0)
                        maxItems: 16
                        type: array
                      matchLabels:
                        additionalProperties:
                          maxLength: 1024
                          type: string
                        description: Labels that the namespace must have.
                        maxProperties: 16
                        type: object
                    type: object
                  where:
                    description: A CEL condition over `object` and `owner`.
                    maxLength: 1024
                    minLength: 1
                    nullable: true
                    type: string
                required:
                - apiVersion
                - kind
                type: object
                x-kubernetes-validations:
                - message: give at most one of namespace, namespaceSelector and allNamespaces
                  rule: "(has(self.__namespace__) ? 1 : 0) + (has(self.namespaceSelector) ? 1 : 0) + (has(self.allNamespaces) && self.allNamespaces ? 1 : 0) <= 1"
              stages:
                description: Run in order, while the owner is held.
                items:
                  properties:
                    delay:
                      description: |-
                        Deletes nothing until this long after the owner has gone (under `stages`: after the teardown
                        began). For example `10m`, `1h30m` or `7d`. Unset, it is `10m` for a stage under `afterwards` that
                        deletes claims, volumes or namespaces, and `0s` for any other.
                      maxLength: 28
                      nullable: true
                      pattern: ^([0-9]{1,5}(ms|s|m|h|d)){1,4}$
                      type: string
                    delete:
                      description: Whatever one of these matches is deleted.
                      items:
                        description: |-
                          Picks objects of one kind. Every given field must match. Names, namespaces and label values
                          take `${CEL}` over `owner`.
                        properties:
                          all:
                            description: >-
                              Confirms that a `delete` selector with no name, labels or `where` means every
                              object.
                            type: boolean
                          allNamespaces:
                            description: Looks in every namespace.
                            type: boolean
                          apiVersion:
                            description: The group and version of the kind, such as `apps/v1`.
                            maxLength: 317
                            pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z][-a-z0-9]*$
                            type: string
                          kind:
                            description: Any kind. Its definition may arrive later.
                            maxLength: 63
                            pattern: ^[A-Za-z][-A-Za-z0-9]*$
                            type: string
                          matchExpressions:
                            description: Conditions that its labels must meet.
                            items:
                              properties:
                                key:
                                  description: The label's key.
                                  maxLength: 317
                                  minLength: 1
                                  type: string
                                operator:
                                  description: How the label is compared.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: For In and NotIn.
                                  items:
                                    maxLength: 1024
                                    type: string
                                  maxItems: 32
                                  type: array
                              required:
                              - key
                              - operator
                              type: object
                              x-kubernetes-validations:
                              - message: values must be given for In and NotIn, and left out for Exists and DoesNotExist
                                rule: >-
                                  (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                                  0)
                            maxItems: 16
                            type: array
                          matchLabels:
                            additionalProperties:
                              maxLength: 1024
                              type: string
                            description: Labels that the object must have.
                            maxProperties: 16
                            type: object
                          name:
                            description: Only the object of this name.
                            maxLength: 1024
                            minLength: 1
                            nullable: true
                            type: string
                          namespace:
                            description: Defaults to the owner's namespace.
                            maxLength: 1024
                            minLength: 1
                            nullable: true
                            type: string
                          namespaceSelector:
                            description: Looks in the namespaces that have these labels.
                            nullable: true
                            properties:
                              matchExpressions:
                                description: Conditions that its labels must meet.
                                items:
                                  properties:
                                    key:
                                      description: The label's key.
                                      maxLength: 317
                                      minLength: 1
                                      type: string
                                    operator:
                                      description: How the label is compared.
                                      enum:
                                      - In
                                      - NotIn
                                      - Exists
                                      - DoesNotExist
                                      type: string
                                    values:
                                      description: For In and NotIn.
                                      items:
                                        maxLength: 1024
                                        type: string
                                      maxItems: 32
                                      type: array
                                  required:
                                  - key
                                  - operator
                                  type: object
                                  x-kubernetes-validations:
                                  - message: values must be given for In and NotIn, and left out for Exists and DoesNotExist
                                    rule: >-
                                      (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                                      0)
                                maxItems: 16
                                type: array
                              matchLabels:
                                additionalProperties:
                                  maxLength: 1024
                                  type: string
                                description: Labels that the namespace must have.
                                maxProperties: 16
                                type: object
                            type: object
                          where:
                            description: A CEL condition over `object` and `owner`.
                            maxLength: 1024
                            minLength: 1
                            nullable: true
                            type: string
                        required:
                        - apiVersion
                        - kind
                        type: object
                        x-kubernetes-validations:
                        - message: give at most one of namespace, namespaceSelector and allNamespaces
                          rule: "(has(self.__namespace__) ? 1 : 0) + (has(self.namespaceSelector) ? 1 : 0) + (has(self.allNamespaces) && self.allNamespaces ? 1 : 0) <= 1"
                        - message: "this would delete every object of its kind: narrow it by name, matchLabels, matchExpressions or where, or set all: true"
                          rule: >-
                            has(self.name) || has(self.where) || (has(self.matchLabels) &&
                            size(self.matchLabels) > 0) || (has(self.matchExpressions) && size(self.matchExpressions) > 0) ||
                            (has(self.all) && self.all)
                      maxItems: 16
                      minItems: 1
                      type: array
                    name:
                      description: Names the stage in a Teardown's status.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                      type: string
                  required:
                  - delete
                  - name
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              suspend:
                default: false
                description: "The brake: keep holding owners, and delete nothing."
                type: boolean
            required:
            - owner
            type: object
            x-kubernetes-validations:
            - message: give at least one of blockers, stages and afterwards
              rule: >-
                (has(self.blockers) && size(self.blockers) > 0) || (has(self.stages) &&
                size(self.stages) > 0) || (has(self.afterwards) && size(self.afterwards) > 0)
            - message: a name in stages is used again in afterwards
              rule: "!has(self.stages) || !has(self.afterwards) || self.stages.all(s, !self.afterwards.exists(a, a.name == s.name))"
          status:
            nullable: true
            properties:
              blockerCount:
                default: 0
                description: How many blockers there are in all.
                format: int64
                type: integer
              blockers:
                description: "Why the policy is not ready, or what its deletion waits for: the first 20."
                items:
                  description: One object that is in the way, was kept, or is at risk.
                  properties:
                    apiVersion:
                      description: The object's API version.
                      type: string
                    kind:
                      description: The object's kind.
                      type: string
                    message:
                      description: >-
                        What the object has to do with it, and what would clear it. It is for people,
                        and its wording may change.
                      type: string
                    name:
                      description: The object's name. Empty when a whole kind could not be looked at.
                      type: string
                    namespace:
                      description: The object's namespace, if it has one.
                      type: string
                    reason:
                      description: The cause, in one word such as `InUse`. A later version may add others.
                      type: string
                    since:
                      description: When this was first reported.
                      format: date-time
                      nullable: true
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - message
                  - reason
                  type: object
                type: array
              conditions:
                description: |-
                  `Ready` says whether it can be used, and if not, why. `Costly` is there while its expressions take
                  much work to evaluate.
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                nullable: true
                type: integer
            type: object
        required:
        - spec
        title: TeardownPolicy
        type: object
        x-kubernetes-validations:
        - message: metadata.name must have at most 63 characters
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: teardowns.unmoor.dev
spec:
  group: unmoor.dev
  names:
    categories:
    - unmoor
    kind: Teardown
    plural: teardowns
    singular: teardown
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.policy.name
      name: Policy
      priority: 1
      type: string
    - jsonPath: .spec.owner.kind
      name: Kind
      priority: 1
      type: string
    - jsonPath: .spec.owner.namespace
      name: Namespace
      type: string
    - jsonPath: .spec.owner.name
      name: Owner
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.stage
      name: Stage
      type: string
    - jsonPath: .status.progress.total
      name: Total
      type: integer
    - jsonPath: .status.progress.gone
      name: Gone
      type: integer
    - jsonPath: .status.progress.kept
      name: Kept
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Blocked")].message
      name: Blocker
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: The durable record of one owner under one policy. The operator writes it.
        properties:
          spec:
            properties:
              afterwards:
                description: Run in order, once the owner is gone.
                items:
                  properties:
                    delay:
                      description: |-
                        Deletes nothing until this long after the owner has gone (under `stages`: after the teardown
                        began). For example `10m`, `1h30m` or `7d`. Unset, it is `10m` for a stage under `afterwards` that
                        deletes claims, volumes or namespaces, and `0s` for any other.
                      maxLength: 28
                      nullable: true
                      pattern: ^([0-9]{1,5}(ms|s|m|h|d)){1,4}$
                      type: string
                    delete:
                      description: Whatever one of these matches is deleted.
                      items:
                        description: |-
                          Picks objects of one kind. Every given field must match. Names, namespaces and label values
                          take `${CEL}` over `owner`.
                        properties:
                          all:
                            description: >-
                              Confirms that a `delete` selector with no name, labels or `where` means every
                              object.
                            type: boolean
                          allNamespaces:
                            description: Looks in every namespace.
                            type: boolean
                          apiVersion:
                            description: The group and version of the kind, such as `apps/v1`.
                            maxLength: 317
                            pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z][-a-z0-9]*$
                            type: string
                          kind:
                            description: Any kind. Its definition may arrive later.
                            maxLength: 63
                            pattern: ^[A-Za-z][-A-Za-z0-9]*$
                            type: string
                          matchExpressions:
                            description: Conditions that its labels must meet.
                            items:
                              properties:
                                key:
                                  description: The label's key.
                                  maxLength: 317
                                  minLength: 1
                                  type: string
                                operator:
                                  description: How the label is compared.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: For In and NotIn.
                                  items:
                                    maxLength: 1024
                                    type: string
                                  maxItems: 32
                                  type: array
                              required:
                              - key
                              - operator
                              type: object
                            maxItems: 16
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Labels that the object must have.
                            type: object
                          name:
                            description: Only the object of this name.
                            maxLength: 1024
                            minLength: 1
                            nullable: true
                            type: string
                          namespace:
                            description: Defaults to the owner's namespace.
                            maxLength: 1024
                            minLength: 1
                            nullable: true
                            type: string
                          namespaceSelector:
                            description: Looks in the namespaces that have these labels.
                            nullable: true
                            properties:
                              matchExpressions:
                                description: Conditions that its labels must meet.
                                items:
                                  properties:
                                    key:
                                      description: The label's key.
                                      maxLength: 317
                                      minLength: 1
                                      type: string
                                    operator:
                                      description: How the label is compared.
                                      enum:
                                      - In
                                      - NotIn
                                      - Exists
                                      - DoesNotExist
                                      type: string
                                    values:
                                      description: For In and NotIn.
                                      items:
                                        maxLength: 1024
                                        type: string
                                      maxItems: 32
                                      type: array
                                  required:
                                  - key
                                  - operator
                                  type: object
                                maxItems: 16
                                type: array
                              matchLabels:
                                additionalProperties:
                                  type: string
                                description: Labels that the namespace must have.
                                type: object
                            type: object
                          where:
                            description: A CEL condition over `object` and `owner`.
                            maxLength: 1024
                            minLength: 1
                            nullable: true
                            type: string
                        required:
                        - apiVersion
                        - kind
                        type: object
                      maxItems: 16
                      minItems: 1
                      type: array
                    name:
                      description: Names the stage in a Teardown's status.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                      type: string
                  required:
                  - delete
                  - name
                  type: object
                maxItems: 16
                type: array
              allowOutsideNamespace:
                description: Lets a namespaced owner's stages delete beyond its namespace.
                type: boolean
              blockers:
                description: While any of these finds something, the owner is held and no stage runs.
                items:
                  properties:
                    name:
                      description: Names the blocker in messages.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                      type: string
                    objects:
                      description: Blocks while any object matches.
                      nullable: true
                      properties:
                        all:
                          description: >-
                            Confirms that a `delete` selector with no name, labels or `where` means every
                            object.
                          type: boolean
                        allNamespaces:
                          description: Looks in every namespace.
                          type: boolean
                        apiVersion:
                          description: The group and version of the kind, such as `apps/v1`.
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z][-a-z0-9]*$
                          type: string
                        kind:
                          description: Any kind. Its definition may arrive later.
                          maxLength: 63
                          pattern: ^[A-Za-z][-A-Za-z0-9]*$
                          type: string
                        matchExpressions:
                          description: Conditions that its labels must meet.
                          items:
                            properties:
                              key:
                                description: The label's key.
                                maxLength: 317
                                minLength: 1
                                type: string
                              operator:
                                description: How the label is compared.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: For In and NotIn.
                                items:
                                  maxLength: 1024
                                  type: string
                                maxItems: 32
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                          maxItems: 16
                          type: array
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: Labels that the object must have.
                          type: object
                        name:
                          description: Only the object of this name.
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                        namespace:
                          description: Defaults to the owner's namespace.
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                        namespaceSelector:
                          description: Looks in the namespaces that have these labels.
                          nullable: true
                          properties:
                            matchExpressions:
                              description: Conditions that its labels must meet.
                              items:
                                properties:
                                  key:
                                    description: The label's key.
                                    maxLength: 317
                                    minLength: 1
                                    type: string
                                  operator:
                                    description: How the label is compared.
                                    enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                    type: string
                                  values:
                                    description: For In and NotIn.
                                    items:
                                      maxLength: 1024
                                      type: string
                                    maxItems: 32
                                    type: array
                                required:
                                - key
                                - operator
                                type: object
                              maxItems: 16
                              type: array
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: Labels that the namespace must have.
                              type: object
                          type: object
                        where:
                          description: A CEL condition over `object` and `owner`.
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                      required:
                      - apiVersion
                      - kind
                      type: object
                    usersOf:
                      description: Blocks while anything uses a matching claim.
                      nullable: true
                      properties:
                        all:
                          description: >-
                            Confirms that a `delete` selector with no name, labels or `where` means every
                            object.
                          type: boolean
                        allNamespaces:
                          description: Looks in every namespace.
                          type: boolean
                        apiVersion:
                          description: The group and version of the kind, such as `apps/v1`.
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z][-a-z0-9]*$
                          type: string
                        kind:
                          description: Any kind. Its definition may arrive later.
                          maxLength: 63
                          pattern: ^[A-Za-z][-A-Za-z0-9]*$
                          type: string
                        matchExpressions:
                          description: Conditions that its labels must meet.
                          items:
                            properties:
                              key:
                                description: The label's key.
                                maxLength: 317
                                minLength: 1
                                type: string
                              operator:
                                description: How the label is compared.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: For In and NotIn.
                                items:
                                  maxLength: 1024
                                  type: string
                                maxItems: 32
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                          maxItems: 16
                          type: array
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: Labels that the object must have.
                          type: object
                        name:
                          description: Only the object of this name.
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                        namespace:
                          description: Defaults to the owner's namespace.
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                        namespaceSelector:
                          description: Looks in the namespaces that have these labels.
                          nullable: true
                          properties:
                            matchExpressions:
                              description: Conditions that its labels must meet.
                              items:
                                properties:
                                  key:
                                    description: The label's key.
                                    maxLength: 317
                                    minLength: 1
                                    type: string
                                  operator:
                                    description: How the label is compared.
                                    enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                    type: string
                                  values:
                                    description: For In and NotIn.
                                    items:
                                      maxLength: 1024
                                      type: string
                                    maxItems: 32
                                    type: array
                                required:
                                - key
                                - operator
                                type: object
                              maxItems: 16
                              type: array
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: Labels that the namespace must have.
                              type: object
                          type: object
                        where:
                          description: A CEL condition over `object` and `owner`.
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                      required:
                      - apiVersion
                      - kind
                      type: object
                    volumesOf:
                      description: Blocks while a matching PersistentVolume exists, in any phase.
                      nullable: true
                      properties:
                        provisioners:
                          description: >-
                            Compared with a volume's CSI driver, with what provisioned it, and with its
                            class's provisioner.
                          items:
                            maxLength: 1024
                            minLength: 1
                            type: string
                          maxItems: 32
                          type: array
                        storageClasses:
                          description: Compared with a volume's `storageClassName`.
                          items:
                            maxLength: 1024
                            minLength: 1
                            type: string
                          maxItems: 32
                          type: array
                        trace:
                          description: >-
                            Narrows the matches to the volumes of the owner's namespace, for those that can
                            be traced to one.
                          nullable: true
                          properties:
                            attribute:
                              description: The key of the ID in the volume's `spec.csi.volumeAttributes`.
                              maxLength: 317
                              minLength: 1
                              type: string
                            to:
                              description: The kinds whose objects have such an ID.
                              items:
                                properties:
                                  apiVersion:
                                    description: The group and version of the kind.
                                    maxLength: 317
                                    pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z][-a-z0-9]*$
                                    type: string
                                  fields:
                                    description: Where its objects may have the ID, such as `status.info.clusterID`.
                                    items:
                                      maxLength: 1024
                                      pattern: ^[^.]+([.][^.]+)*$
                                      type: string
                                    maxItems: 16
                                    minItems: 1
                                    type: array
                                  kind:
                                    description: The kind's name.
                                    maxLength: 63
                                    pattern: ^[A-Za-z][-A-Za-z0-9]*$
                                    type: string
                                required:
                                - apiVersion
                                - fields
                                - kind
                                type: object
                              maxItems: 16
                              minItems: 1
                              type: array
                          required:
                          - attribute
                          - to
                          type: object
                        where:
                          description: "Narrows the other matches: a CEL condition over `object`, which is the volume, and `owner`."
                          maxLength: 1024
                          minLength: 1
                          nullable: true
                          type: string
                      type: object
                  required:
                  - name
                  type: object
                maxItems: 16
                type: array
              deleteIf:
                description: >-
                  A CEL condition over `owner`. Unless it holds, no stage deletes anything.
                  Blockers still hold the owner.
                maxLength: 1024
                minLength: 1
                nullable: true
                type: string
              finished:
                description: Set once it has ended. From then on nothing is deleted.
                nullable: true
                properties:
                  at:
                    description: When it ended.
                    format: date-time
                    type: string
                  outcome:
                    description: Only Completed stands for a teardown that ran to its end.
                    enum:
                    - Completed
                    - OwnerKept
                    - Orphaned
                    - NoRecord
                    - Observed
                    - PolicyDeleted
                    - PolicyChanged
                    - NoLongerMatches
                    - DefinitionDeleted
                    - Restored
                    - Abandoned
                    - NotReleased
                    - NotConfirmed
                    type: string
                required:
                - at
                - outcome
                type: object
              keep:
                description: Set when nothing may be deleted, with the cause. Blockers still hold the owner.
                enum:
                - Completed
                - OwnerKept
                - Orphaned
                - NoRecord
                - Observed
                - PolicyDeleted
                - PolicyChanged
                - NoLongerMatches
                - DefinitionDeleted
                - Restored
                - Abandoned
                - NotReleased
                - NotConfirmed
                - null
                nullable: true
                type: string
              kinds:
                description: What discovery said of the selectors' kinds.
                items:
                  properties:
                    apiVersion:
                      description: The kind's group and version.
                      type: string
                    definition:
                      description: The name of its CustomResourceDefinition. Once that is gone, so are its objects.
                      nullable: true
                      type: string
                    kind:
                      description: Its name.
                      type: string
                    namespaced:
                      description: Whether its objects lie in namespaces.
                      type: boolean
                  required:
                  - apiVersion
                  - kind
                  - namespaced
                  type: object
                type: array
              mode:
                default: Enforce
                description: Observe records and reports, but holds and deletes nothing.
                enum:
                - Enforce
                - Observe
                type: string
              openedStages:
                description: >-
                  How many stages have been opened. Written only for teardowns that share an
                  object.
                format: int32
                type: integer
              owner:
                description: The object whose deletion this is about.
                properties:
                  apiVersion:
                    description: The owner's group and version.
                    type: string
                  createdAt:
                    description: Its `creationTimestamp`.
                    format: date-time
                    nullable: true
                    type: string
                  kind:
                    description: Its kind.
                    type: string
                  name:
                    description: Its name.
                    type: string
                  namespace:
                    description: Empty for a cluster-scoped owner.
                    type: string
                  uid:
                    description: Tells it from a successor of the same name.
                    type: string
                required:
                - apiVersion
                - kind
                - name
                - uid
                type: object
              ownerDefinition:
                description: The owner's CustomResourceDefinition, if it has one.
                nullable: true
                properties:
                  name:
                    description: The definition's name.
                    type: string
                  uid:
                    description: A definition that was replaced has another.
                    type: string
                required:
                - name
                - uid
                type: object
              ownerFields:
                default: {}
                description: The owner's fields that expressions read.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              ownerGoneAt:
                description: When the owner was seen to be gone.
                format: date-time
                nullable: true
                type: string
              ownerInDoubt:
                description: Set while it cannot be told whether the owner matches that selector.
                type: boolean
              ownerSelector:
                description: The policy's `owner` selector.
                properties:
                  all:
                    description: >-
                      Confirms that a `delete` selector with no name, labels or `where` means every
                      object.
                    type: boolean
                  allNamespaces:
                    description: Looks in every namespace.
                    type: boolean
                  apiVersion:
                    description: The group and version of the kind, such as `apps/v1`.
                    maxLength: 317
                    pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z][-a-z0-9]*$
                    type: string
                  kind:
                    description: Any kind. Its definition may arrive later.
                    maxLength: 63
                    pattern: ^[A-Za-z][-A-Za-z0-9]*$
                    type: string
                  matchExpressions:
                    description: Conditions that its labels must meet.
                    items:
                      properties:
                        key:
                          description: The label's key.
                          maxLength: 317
                          minLength: 1
                          type: string
                        operator:
                          description: How the label is compared.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: For In and NotIn.
                          items:
                            maxLength: 1024
                            type: string
                          maxItems: 32
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                    maxItems: 16
                    type: array
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: Labels that the object must have.
                    type: object
                  name:
                    description: Only the object of this name.
                    maxLength: 1024
                    minLength: 1
                    nullable: true
                    type: string
                  namespace:
                    description: Defaults to the owner's namespace.
                    maxLength: 1024
                    minLength: 1
                    nullable: true
                    type: string
                  namespaceSelector:
                    description: Looks in the namespaces that have these labels.
                    nullable: true
                    properties:
                      matchExpressions:
                        description: Conditions that its labels must meet.
                        items:
                          properties:
                            key:
                              description: The label's key.
                              maxLength: 317
                              minLength: 1
                              type: string
                            operator:
                              description: How the label is compared.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: For In and NotIn.
                              items:
                                maxLength: 1024
                                type: string
                              maxItems: 32
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                        maxItems: 16
                        type: array
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: Labels that the namespace must have.
                        type: object
                    type: object
                  where:
                    description: A CEL condition over `object` and `owner`.
                    maxLength: 1024
                    minLength: 1
                    nullable: true
                    type: string
                required:
                - apiVersion
                - kind
                type: object
              policy:
                description: The policy that the rules were copied from.
                properties:
                  generation:
                    description: The generation that was copied.
                    format: int64
                    type: integer
                  name:
                    description: The policy's name.
                    type: string
                  uid:
                    description: The policy's UID.
                    type: string
                required:
                - generation
                - name
                - uid
                type: object
              releasedAt:
                description: >-
                  When unmoor resolved to remove its finalizer. An owner that loses it sooner
                  gives no consent.
                format: date-time
                nullable: true
                type: string
              repairs:
                description: Selectors that were replaced after the teardown began.
                items:
                  description: What was recorded under selector `from` is now judged by selector `to`.
                  properties:
                    from:
                      description: The identity of the selector that failed.
                      type: string
                    to:
                      description: The identity of the one that replaced it.
                      type: string
                  required:
                  - from
                  - to
                  type: object
                type: array
              stages:
                description: Run in order, while the owner is held.
                items:
                  properties:
                    delay:
                      description: |-
                        Deletes nothing until this long after the owner has gone (under `stages`: after the teardown
                        began). For example `10m`, `1h30m` or `7d`. Unset, it is `10m` for a stage under `afterwards` that
                        deletes claims, volumes or namespaces, and `0s` for any other.
                      maxLength: 28
                      nullable: true
                      pattern: ^([0-9]{1,5}(ms|s|m|h|d)){1,4}$
                      type: string
                    delete:
                      description: Whatever one of these matches is deleted.
                      items:
                        description: |-
                          Picks objects of one kind. Every given field must match. Names, namespaces and label values
                          take `${CEL}` over `owner`.
                        properties:
                          all:
                            description: >-
                              Confirms that a `delete` selector with no name, labels or `where` means every
                              object.
                            type: boolean
                          allNamespaces:
                            description: Looks in every namespace.
                            type: boolean
                          apiVersion:
                            description: The group and version of the kind, such as `apps/v1`.
                            maxLength: 317
                            pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z][-a-z0-9]*$
                            type: string
                          kind:
                            description: Any kind. Its definition may arrive later.
                            maxLength: 63
                            pattern: ^[A-Za-z][-A-Za-z0-9]*$
                            type: string
                          matchExpressions:
                            description: Conditions that its labels must meet.
                            items:
                              properties:
                                key:
                                  description: The label's key.
                                  maxLength: 317
                                  minLength: 1
                                  type: string
                                operator:
                                  description: How the label is compared.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: For In and NotIn.
                                  items:
                                    maxLength: 1024
                                    type: string
                                  maxItems: 32
                                  type: array
                              required:
                              - key
                              - operator
                              type: object
                            maxItems: 16
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Labels that the object must have.
                            type: object
                          name:
                            description: Only the object of this name.
                            maxLength: 1024
                            minLength: 1
                            nullable: true
                            type: string
                          namespace:
                            description: Defaults to the owner's namespace.
                            maxLength: 1024
                            minLength: 1
                            nullable: true
                            type: string
                          namespaceSelector:
                            description: Looks in the namespaces that have these labels.
                            nullable: true
                            properties:
                              matchExpressions:
                                description: Conditions that its labels must meet.
                                items:
                                  properties:
                                    key:
                                      description: The label's key.
                                      maxLength: 317
                                      minLength: 1
                                      type: string
                                    operator:
                                      description: How the label is compared.
                                      enum:
                                      - In
                                      - NotIn
                                      - Exists
                                      - DoesNotExist
                                      type: string
                                    values:
                                      description: For In and NotIn.
                                      items:
                                        maxLength: 1024
                                        type: string
                                      maxItems: 32
                                      type: array
                                  required:
                                  - key
                                  - operator
                                  type: object
                                maxItems: 16
                                type: array
                              matchLabels:
                                additionalProperties:
                                  type: string
                                description: Labels that the namespace must have.
                                type: object
                            type: object
                          where:
                            description: A CEL condition over `object` and `owner`.
                            maxLength: 1024
                            minLength: 1
                            nullable: true
                            type: string
                        required:
                        - apiVersion
                        - kind
                        type: object
                      maxItems: 16
                      minItems: 1
                      type: array
                    name:
                      description: Names the stage in a Teardown's status.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                      type: string
                  required:
                  - delete
                  - name
                  type: object
                maxItems: 16
                type: array
              startedAt:
                description: When the owner's deletion was accepted as consent.
                format: date-time
                nullable: true
                type: string
              suspend:
                default: false
                description: "The brake: keep holding owners, and delete nothing."
                type: boolean
              trackedSince:
                description: When the record was made.
                format: date-time
                type: string
              uid:
                description: This record's own UID. A copy restored from a backup has another, and is inert.
                nullable: true
                type: string
            required:
            - owner
            - ownerSelector
            - policy
            - trackedSince
            type: object
          status:
            nullable: true
            properties:
              blockerCount:
                default: 0
                description: How many blockers there are in all.
                format: int64
                type: integer
              blockers:
                default: []
                description: "What is in the way (while Tracking: what would be). The first 20."
                items:
                  description: One object that is in the way, was kept, or is at risk.
                  properties:
                    apiVersion:
                      description: The object's API version.
                      type: string
                    kind:
                      description: The object's kind.
                      type: string
                    message:
                      description: >-
                        What the object has to do with it, and what would clear it. It is for people,
                        and its wording may change.
                      type: string
                    name:
                      description: The object's name. Empty when a whole kind could not be looked at.
                      type: string
                    namespace:
                      description: The object's namespace, if it has one.
                      type: string
                    reason:
                      description: The cause, in one word such as `InUse`. A later version may add others.
                      type: string
                    since:
                      description: When this was first reported.
                      format: date-time
                      nullable: true
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - message
                  - reason
                  type: object
                type: array
              conditions:
                description: "`Ready`, `Blocked`, `AtRisk` and `Done`."
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              kept:
                default: []
                description: What stays, and why. The first 20 until Done, then the first 1,000.
                items:
                  description: One object that is in the way, was kept, or is at risk.
                  properties:
                    apiVersion:
                      description: The object's API version.
                      type: string
                    kind:
                      description: The object's kind.
                      type: string
                    message:
                      description: >-
                        What the object has to do with it, and what would clear it. It is for people,
                        and its wording may change.
                      type: string
                    name:
                      description: The object's name. Empty when a whole kind could not be looked at.
                      type: string
                    namespace:
                      description: The object's namespace, if it has one.
                      type: string
                    reason:
                      description: The cause, in one word such as `InUse`. A later version may add others.
                      type: string
                    since:
                      description: When this was first reported.
                      format: date-time
                      nullable: true
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - message
                  - reason
                  type: object
                type: array
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                nullable: true
                type: integer
              phase:
                default: Tracking
                description: Tracking while the owner is alive.
                enum:
                - Tracking
                - Blocked
                - Deleting
                - Done
                type: string
              progress:
                default:
                  gone: 0
                  kept: 0
                  total: 0
                description: Counts of recorded objects.
                properties:
                  gone:
                    description: Those that were seen to be gone.
                    format: int64
                    type: integer
                  kept:
                    description: Those that stay.
                    format: int64
                    type: integer
                  total:
                    description: All that were recorded.
                    format: int64
                    type: integer
                required:
                - gone
                - kept
                - total
                type: object
              stage:
                description: The stage that it has reached.
                nullable: true
                type: string
              takenByForeground:
                description: |-
                  An object that a foreground delete of the owner would take out of order, or empty for none. It is
                  worked out over all objects, and is set whenever there are warnings.
                nullable: true
                type: string
              warnings:
                description: |-
                  What Kubernetes itself may delete, whatever the order or `keep`, and selectors that match nothing.
                  The first 20.
                items:
                  description: One object that is in the way, was kept, or is at risk.
                  properties:
                    apiVersion:
                      description: The object's API version.
                      type: string
                    kind:
                      description: The object's kind.
                      type: string
                    message:
                      description: >-
                        What the object has to do with it, and what would clear it. It is for people,
                        and its wording may change.
                      type: string
                    name:
                      description: The object's name. Empty when a whole kind could not be looked at.
                      type: string
                    namespace:
                      description: The object's namespace, if it has one.
                      type: string
                    reason:
                      description: The cause, in one word such as `InUse`. A later version may add others.
                      type: string
                    since:
                      description: When this was first reported.
                      format: date-time
                      nullable: true
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - message
                  - reason
                  type: object
                type: array
            type: object
        required:
        - spec
        title: Teardown
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: teardownslices.unmoor.dev
spec:
  group: unmoor.dev
  names:
    categories:
    - unmoor
    kind: TeardownSlice
    plural: teardownslices
    singular: teardownslice
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.teardown
      name: Teardown
      type: string
    - jsonPath: .spec.kind
      name: Kind
      type: string
    - jsonPath: .spec.namespace
      name: Namespace
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          Up to 500 objects of one kind and namespace that a Teardown has recorded. The
          operator writes it, and gives it no status.
        properties:
          spec:
            properties:
              kind:
                description: The objects' kind.
                type: string
              namespace:
                description: Their namespace, empty for cluster-scoped ones.
                type: string
              objects:
                description: What was recorded.
                items:
                  properties:
                    late:
                      description: Recorded after the teardown began.
                      type: boolean
                    name:
                      description: The object's name.
                      type: string
                    uid:
                      description: Only the object with this UID is deleted.
                      type: string
                    volume:
                      description: "For a claim: the PersistentVolume that it is bound to."
                      nullable: true
                      type: string
                  required:
                  - name
                  - uid
                  type: object
                type: array
              owner:
                description: That Teardown's owner.
                properties:
                  apiVersion:
                    description: The owner's group and version.
                    type: string
                  createdAt:
                    description: Its `creationTimestamp`.
                    format: date-time
                    nullable: true
                    type: string
                  kind:
                    description: Its kind.
                    type: string
                  name:
                    description: Its name.
                    type: string
                  namespace:
                    description: Empty for a cluster-scoped owner.
                    type: string
                  uid:
                    description: Tells it from a successor of the same name.
                    type: string
                required:
                - apiVersion
                - kind
                - name
                - uid
                type: object
              ownerFields:
                default: {}
                description: The owner's fields that the selector read at that time.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              selector:
                description: Identifies the selector that the objects were recorded under.
                type: string
              teardown:
                description: The name of the Teardown that this is part of.
                type: string
            required:
            - kind
            - objects
            - owner
            - selector
            - teardown
            type: object
          status:
            nullable: true
            properties:
              blockerCount:
                default: 0
                description: How many blockers there are in all.
                format: int64
                type: integer
              blockers:
                description: "Why the policy is not ready, or what its deletion waits for: the first 20."
                items:
                  description: One object that is in the way, was kept, or is at risk.
                  properties:
                    apiVersion:
                      description: The object's API version.
                      type: string
                    kind:
                      description: The object's kind.
                      type: string
                    message:
                      description: >-
                        What the object has to do with it, and what would clear it. It is for people,
                        and its wording may change.
                      type: string
                    name:
                      description: The object's name. Empty when a whole kind could not be looked at.
                      type: string
                    namespace:
                      description: The object's namespace, if it has one.
                      type: string
                    reason:
                      description: The cause, in one word such as `InUse`. A later version may add others.
                      type: string
                    since:
                      description: When this was first reported.
                      format: date-time
                      nullable: true
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - message
                  - reason
                  type: object
                type: array
              conditions:
                description: |-
                  `Ready` says whether it can be used, and if not, why. `Costly` is there while its expressions take
                  much work to evaluate.
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                nullable: true
                type: integer
            type: object
        required:
        - spec
        title: TeardownSlice
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: trashrequests.unmoor.dev
spec:
  group: unmoor.dev
  names:
    kind: TrashRequest
    plural: trashrequests
    singular: trashrequest
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.restore.volume
      name: Volume
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          One question about a namespace's trash, from someone with no right on volumes.
          unmoor's commands write it, and the operator answers it once and deletes it after
          two minutes.
        properties:
          spec:
            properties:
              dryRun:
                description: Only checks the restore.
                type: boolean
              only:
                description: Lists only the volumes of claims with this name, and the volume with this name.
                maxLength: 253
                nullable: true
                type: string
              restore:
                description: A restore to take further. Without it, the trash is listed.
                nullable: true
                properties:
                  claim:
                    description: That claim's name.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  displaces:
                    description: "With `replace`: the UID of the claim that has the name now, and may go."
                    maxLength: 64
                    nullable: true
                    type: string
                  moves:
                    description: "For a move: the `namespace/name` of the claim that gives the volume up."
                    maxLength: 317
                    nullable: true
                    type: string
                  namespace:
                    description: The namespace of the claim that is to have it.
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  replace:
                    description: Reserves the volume for that name.
                    type: boolean
                  volume:
                    description: The PersistentVolume.
                    maxLength: 253
                    type: string
                  volumeUID:
                    description: Its UID. It can be left out for a move.
                    maxLength: 64
                    nullable: true
                    type: string
                required:
                - claim
                - namespace
                - volume
                type: object
            type: object
          status:
            nullable: true
            properties:
              answered:
                description: The request's UID, once it has been answered.
                nullable: true
                type: string
              next:
                description: What the command does next, with its user's own rights.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              omitted:
                description: How many more there are.
                format: uint32
                minimum: 0.0
                type: integer
              volumes:
                description: "The volumes: the 1,000 whose claims were deleted last."
                items:
                  properties:
                    boundAt:
                      description: Since when it had held the claim's data.
                      nullable: true
                      type: string
                    bytes:
                      description: Its capacity.
                      format: uint64
                      minimum: 0.0
                      type: integer
                    claim:
                      description: That claim's name.
                      type: string
                    claimUID:
                      description: That claim's UID.
                      type: string
                    deletedAt:
                      description: When its claim was deleted.
                      nullable: true
                      type: string
                    expires:
                      description: When it is purged.
                      nullable: true
                      type: string
                    leftOut:
                      description: Why a restore of the whole namespace leaves it out.
                      nullable: true
                      type: string
                    namespace:
                      description: The namespace of its claim.
                      type: string
                    note:
                      description: What else there is to know. It is for people, and its wording may change.
                      type: string
                    secrets:
                      description: The Secrets that mounting or erasing it takes, each as `namespace/name`.
                      items:
                        type: string
                      type: array
                    state:
                      description: Where it stands.
                      enum:
                      - InTrash
                      - Held
                      - Restoring
                      - Retained
                      - Purged
                      - NotCovered
                      type: string
                    storageClass:
                      description: The volume's class.
                      type: string
                    volume:
                      description: The PersistentVolume.
                      type: string
                    volumeUID:
                      description: Its UID.
                      type: string
                  required:
                  - bytes
                  - claim
                  - namespace
                  - state
                  - storageClass
                  - volume
                  - volumeUID
                  type: object
                type: array
            type: object
        required:
        - spec
        title: TrashRequest
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workflows.unmoor.dev
spec:
  group: unmoor.dev
  names:
    categories:
    - unmoor
    kind: Workflow
    plural: workflows
    singular: workflow
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.desiredState
      name: Desired
      type: string
    - jsonPath: .status.state
      name: State
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: boolean
    - jsonPath: .status.status
      name: Status
      type: string
    - jsonPath: .status.nodeName
      name: Node
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: One batch job's storage, which its scheduler walks through seven states.
        properties:
          spec:
            properties:
              deferNodes:
                description: |-
                  For a scheduler that allocates nodes only after DataIn. All that needs a node is then done in PreRun,
                  which waits for `nodeNames`.
                type: boolean
              desiredState:
                description: The state that the scheduler asks for.
                enum:
                - Proposal
                - Setup
                - DataIn
                - PreRun
                - PostRun
                - DataOut
                - Teardown
                type: string
              dwDirectives:
                default: []
                description: The job's `#DW` lines.
                items:
                  maxLength: 1024
                  type: string
                  x-kubernetes-validations:
                  - message: "expected #DW COMMAND key=value ..., where COMMAND is one of jobdw, create_persistent, persistentdw, destroy_persistent, copy_in, copy_out, container"
                    rule: >-
                      self.matches(r'^\s*#DW\s+(jobdw|create_persistent|persistentdw|destroy_persistent|copy_in|copy_out|container)(\s+[a-zA-Z_][^\s=]*=\S+)*\s*$')
                  - message: >-
                      expected type=raw|xfs|ext4|lustre, capacity=10GiB (KB to TB, or KiB to TiB), an
                      optional profile=CLASS, and name=NAME; a name has 2 to 63 lower-case letters,
                      digits and hyphens, and starts with a letter
                    rule: "!self.matches(r'^\\s*#DW\\s+(jobdw|create_persistent)(\\s|$)') || (self.matches(r'^\\s*#DW\\s+\\S+(\\s+(name=[a-z][a-z0-9-]{1,62}|type=(raw|xfs|ext4|gfs2|lustre)|capacity=[0-9]+[KMGT]i?B|profile=\\S+|requires=\\S+|pool=\\S+))*\\s*$') && self.matches(r'\\stype=') && self.matches(r'\\scapacity=') && self.matches(r'\\sname='))"
                  - message: >-
                      expected only name=NAME; a name has 2 to 63 lower-case letters, digits and
                      hyphens, and starts with a letter
                    rule: "!self.matches(r'^\\s*#DW\\s+(persistentdw|destroy_persistent)(\\s|$)') || (self.matches(r'^\\s*#DW\\s+\\S+(\\s+(name=[a-z][a-z0-9-]{1,62}|requires=\\S+))*\\s*$') && self.matches(r'\\sname='))"
                  - message: expected source=PATH and destination=PATH
                    rule: "!self.matches(r'^\\s*#DW\\s+(copy_in|copy_out)(\\s|$)') || (self.matches(r'^\\s*#DW\\s+\\S+(\\s+(profile=\\S+|(source|destination)=\\S+))*\\s*$') && self.matches(r'\\ssource=') && self.matches(r'\\sdestination='))"
                  - message: expected each key only once
                    rule: "!self.matches(r'(?s)\\stype=.*\\stype=|\\scapacity=.*\\scapacity=|\\sname=.*\\sname=|\\sprofile=.*\\sprofile=|\\ssource=.*\\ssource=|\\sdestination=.*\\sdestination=|\\srequires=.*\\srequires=|\\spool=.*\\spool=')"
                maxItems: 100
                type: array
              forceReady:
                description: >-
                  Completes a state without the nodes whose agent is down. `status.lostNodes`
                  names them.
                type: boolean
              groupID:
                description: That user's group.
                format: int64
                maximum: 4294967294.0
                minimum: 0.0
                type: integer
              hurry:
                default: false
                description: "With Teardown: abandon copies, and erase results that were not copied out."
                type: boolean
              jobID:
                description: The job's ID in that scheduler.
                maxLength: 253
                x-kubernetes-int-or-string: true
              nodeName:
                description: Where its storage is to lie. The default is the node with most room.
                maxLength: 253
                nullable: true
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
              nodeNames:
                description: >-
                  The nodes that the scheduler allocated, each of which gets the storage. It is
                  set once.
                items:
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                  type: string
                maxItems: 1024
                minItems: 1
                type: array
                x-kubernetes-list-type: set
              supplementaryGroupIDs:
                description: The user's other groups, for copies.
                items:
                  format: int64
                  maximum: 4294967294.0
                  minimum: 0.0
                  type: integer
                maxItems: 1024
                type: array
              userID:
                description: The user that gets the storage, and that copies run as.
                format: int64
                maximum: 4294967294.0
                minimum: 0.0
                type: integer
              userLimit:
                description: The most persistent and kept storage that the user may have in this namespace.
                maxLength: 24
                nullable: true
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: must be a positive size of at most 1Ei, such as 10Gi
                  rule: "type(self) == int ? self > 0 && self <= 1152921504606846976 : self.matches('^[+]?[0-9]*[.]?[0-9]+([KMGTPE]i|[kMGTPE]|[eE][+]?[0-9]{1,2})?$') && quantity(self).isGreaterThan(quantity('0')) && !quantity(self).isGreaterThan(quantity('1Ei'))"
              wlmID:
                description: Names the scheduler.
                maxLength: 253
                type: string
            required:
            - desiredState
            - groupID
            - jobID
            - userID
            - wlmID
            type: object
            x-kubernetes-validations:
            - message: a workflow starts with desiredState Proposal
              optionalOldSelf: true
              rule: oldSelf.hasValue() || self.desiredState == 'Proposal'
            - message: hurry is allowed only with desiredState Teardown
              rule: "!self.hurry || self.desiredState == 'Teardown'"
            - message: wlmID cannot be changed
              rule: >-
                has(self.wlmID) == has(oldSelf.wlmID) && (!has(self.wlmID) || self.wlmID ==
                oldSelf.wlmID)
            - message: jobID cannot be changed
              rule: >-
                has(self.jobID) == has(oldSelf.jobID) && (!has(self.jobID) || self.jobID ==
                oldSelf.jobID)
            - message: userID cannot be changed
              rule: >-
                has(self.userID) == has(oldSelf.userID) && (!has(self.userID) || self.userID ==
                oldSelf.userID)
            - message: groupID cannot be changed
              rule: >-
                has(self.groupID) == has(oldSelf.groupID) && (!has(self.groupID) ||
                self.groupID == oldSelf.groupID)
            - message: dwDirectives cannot be changed
              rule: >-
                has(self.dwDirectives) == has(oldSelf.dwDirectives) && (!has(self.dwDirectives)
                || self.dwDirectives == oldSelf.dwDirectives)
            - message: nodeName cannot be changed
              rule: >-
                has(self.nodeName) == has(oldSelf.nodeName) && (!has(self.nodeName) ||
                self.nodeName == oldSelf.nodeName)
            - message: supplementaryGroupIDs cannot be changed
              rule: >-
                has(self.supplementaryGroupIDs) == has(oldSelf.supplementaryGroupIDs) &&
                (!has(self.supplementaryGroupIDs) || self.supplementaryGroupIDs ==
                oldSelf.supplementaryGroupIDs)
            - message: deferNodes cannot be changed
              rule: >-
                has(self.deferNodes) == has(oldSelf.deferNodes) && (!has(self.deferNodes) ||
                self.deferNodes == oldSelf.deferNodes)
            - message: nodeNames is set once
              rule: "!has(oldSelf.nodeNames) || has(self.nodeNames) && self.nodeNames == oldSelf.nodeNames"
            - message: nodeNames must be set by Setup, unless the workflow has deferNodes
              rule: "!has(self.nodeNames) || has(oldSelf.nodeNames) || oldSelf.desiredState == 'Proposal' || has(self.deferNodes) && self.deferNodes"
            - message: give nodeName or nodeNames, not both
              rule: "!has(self.nodeNames) || !has(self.nodeName)"
            - message: give nodeName or deferNodes, not both
              rule: "!has(self.deferNodes) || !has(self.nodeName)"
          status:
            nullable: true
            properties:
              blockers:
                description: "What the state waits for: the first 20."
                items:
                  description: One object that is in the way, was kept, or is at risk.
                  properties:
                    apiVersion:
                      description: The object's API version.
                      type: string
                    kind:
                      description: The object's kind.
                      type: string
                    message:
                      description: >-
                        What the object has to do with it, and what would clear it. It is for people,
                        and its wording may change.
                      type: string
                    name:
                      description: The object's name. Empty when a whole kind could not be looked at.
                      type: string
                    namespace:
                      description: The object's namespace, if it has one.
                      type: string
                    reason:
                      description: The cause, in one word such as `InUse`. A later version may add others.
                      type: string
                    since:
                      description: When this was first reported.
                      format: date-time
                      nullable: true
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - message
                  - reason
                  type: object
                type: array
              conditions:
                description: "`Ready` is true when the state is complete."
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              drivers:
                description: One for each directive and each state in which it has work.
                items:
                  properties:
                    completed:
                      description: Whether it is done.
                      type: boolean
                    driverID:
                      description: Names what does the work.
                      type: string
                    dwdIndex:
                      description: The directive's position in `dwDirectives`, from 0.
                      format: int32
                      type: integer
                    error:
                      description: Why it has failed.
                      type: string
                    message:
                      description: What it waits for.
                      type: string
                    status:
                      description: Pending, Running, Completed, TransientCondition or Error.
                      type: string
                    watchState:
                      description: The state in which the work is done.
                      enum:
                      - Proposal
                      - Setup
                      - DataIn
                      - PreRun
                      - PostRun
                      - DataOut
                      - Teardown
                      type: string
                  required:
                  - completed
                  - driverID
                  - dwdIndex
                  - status
                  - watchState
                  type: object
                type: array
              env:
                additionalProperties:
                  type: string
                description: For the job's environment.
                type: object
              lostNodes:
                description: The nodes that the present state does without, under `forceReady`.
                items:
                  type: string
                type: array
              message:
                description: >-
                  What it waits for, which directive failed and why, or how to fetch results that
                  were kept.
                type: string
              nodeName:
                description: "Without `spec.nodeNames`: the node that has the storage, and so must run the job."
                nullable: true
                type: string
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                nullable: true
                type: integer
              ready:
                default: false
                description: Whether that state is complete.
                type: boolean
              state:
                description: The state that work has started on.
                enum:
                - Proposal
                - Setup
                - DataIn
                - PreRun
                - PostRun
                - DataOut
                - Teardown
                - null
                nullable: true
                type: string
              status:
                description: How the work stands. A TransientCondition may pass.
                enum:
                - Completed
                - DriverWait
                - TransientCondition
                - Error
                - null
                nullable: true
                type: string
            type: object
        required:
        - spec
        title: Workflow
        type: object
        x-kubernetes-validations:
        - message: desiredState moves one state on or to Teardown, and never back
          rule: "self.spec.desiredState in [oldSelf.spec.desiredState, 'Teardown'] || self.spec.desiredState == {'Proposal': 'Setup', 'Setup': 'DataIn', 'DataIn': 'PreRun', 'PreRun': 'PostRun', 'PostRun': 'DataOut', 'DataOut': 'Teardown', 'Teardown': 'Teardown'}[oldSelf.spec.desiredState]"
        - message: desiredState moves on only when the present state is ready
          rule: >-
            self.spec.desiredState in [oldSelf.spec.desiredState, 'Teardown'] ||
            (has(oldSelf.status) && has(oldSelf.status.state) && oldSelf.status.ready &&
            oldSelf.status.state == oldSelf.spec.desiredState)
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/component: operator
    app.kubernetes.io/name: unmoor
  name: unmoor-operator
  namespace: unmoor-system
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: operator
      app.kubernetes.io/name: unmoor
  unhealthyPodEvictionPolicy: AlwaysAllow
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: unmoor-critical-pods
  namespace: unmoor-system
spec:
  scopeSelector:
    matchExpressions:
    - operator: In
      scopeName: PriorityClass
      values:
      - system-node-critical
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: unmoor-agent
  namespace: unmoor-system
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - create
  - update
- apiGroups:
  - security.openshift.io
  resourceNames:
  - privileged
  resources:
  - securitycontextconstraints
  verbs:
  - use
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: unmoor-mover
  namespace: unmoor-system
rules:
- apiGroups:
  - security.openshift.io
  resourceNames:
  - privileged
  resources:
  - securitycontextconstraints
  verbs:
  - use
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: unmoor-operator
  namespace: unmoor-system
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
- apiGroups:
  - apps
  resources:
  - daemonsets
  verbs:
  - create
  - patch
  - delete
- apiGroups:
  - storage.k8s.io
  resources:
  - csistoragecapacities
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: unmoor-agent
  namespace: unmoor-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: unmoor-agent
subjects:
- kind: ServiceAccount
  name: unmoor-agent
  namespace: unmoor-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: unmoor-mover
  namespace: unmoor-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: unmoor-mover
subjects:
- kind: ServiceAccount
  name: unmoor-mover
  namespace: unmoor-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: unmoor-operator
  namespace: unmoor-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: unmoor-operator
subjects:
- kind: ServiceAccount
  name: unmoor-operator
  namespace: unmoor-system
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/name: unmoor
  name: unmoor-agent
  namespace: unmoor-system
spec:
  clusterIP: None
  ports:
  - name: metrics
    port: 8080
    targetPort: http
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: agent
    app.kubernetes.io/name: unmoor
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: mover
    app.kubernetes.io/name: unmoor
  name: unmoor-mover
  namespace: unmoor-system
spec:
  clusterIP: None
  ports:
  - name: metrics
    port: 8080
    targetPort: http
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: mover
    app.kubernetes.io/name: unmoor
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: operator
    app.kubernetes.io/name: unmoor
  name: unmoor-operator
  namespace: unmoor-system
spec:
  clusterIP: None
  ports:
  - name: metrics
    port: 8080
    targetPort: http
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: operator
    app.kubernetes.io/name: unmoor
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: unmoor-agent
  namespace: unmoor-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: unmoor-mover
  namespace: unmoor-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: unmoor-operator
  namespace: unmoor-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: unmoor-scheduler
  namespace: unmoor-system
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: unmoor-agent-own-node
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: request.userInfo.username == 'system:serviceaccount:unmoor-system:unmoor-agent'
    name: by-an-agent
  matchConstraints:
    resourceRules:
    - apiGroups:
      - unmoor.dev
      apiVersions:
      - "*"
      operations:
      - "*"
      resources:
      - localvolumes
      - localvolumes/status
      - storagenodes
      - storagenodes/status
    - apiGroups:
      - coordination.k8s.io
      apiVersions:
      - "*"
      operations:
      - "*"
      resources:
      - leases
  validations:
  - expression: "variables.node != '' && (variables.resource == 'localvolumes' ? oldObject.spec.nodeName == variables.node : variables.resource == 'leases' ? object.metadata.name == 'unmoor-agent-' + variables.node : object.metadata.name == variables.node)"
    messageExpression: "variables.node == '' ? 'an agent needs a token that is bound to its pod or its node' : 'the agent of node ' + variables.node + ' may change only the objects of that node'"
    reason: Forbidden
  - expression: >-
      variables.resource != 'localvolumes' || (object.?spec == oldObject.?spec &&
      object.metadata.?labels == oldObject.metadata.?labels &&
      object.metadata.?annotations == oldObject.metadata.?annotations && object.metadata.?ownerReferences ==
      oldObject.metadata.?ownerReferences &&
      object.metadata.?finalizers.orValue([]).filter(name, name != 'unmoor.dev/device') ==
      oldObject.metadata.?finalizers.orValue([]).filter(name, name != 'unmoor.dev/device'))
    message: an agent may change only the status of a LocalVolume, and unmoor.dev/device
    reason: Forbidden
  variables:
  - expression: >-
      request.userInfo.?extra[?'authentication.kubernetes.io/node-name'].orValue([''])[0]
    name: node
  - expression: request.resource.resource
    name: resource
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: unmoor-check-marks
spec:
  failurePolicy: Ignore
  matchConditions:
  - expression: >-
      ((has(object.metadata.annotations) && object.metadata.annotations.exists(key,
      (key.startsWith('unmoor.') || key.startsWith('unmoor/')) && (oldObject == null ||
      oldObject.metadata.?annotations[?key] != object.metadata.?annotations[?key]))) ||
      (has(object.metadata.labels) && object.metadata.labels.exists(key,
      (key.startsWith('unmoor.') || key.startsWith('unmoor/')) && (oldObject == null ||
      oldObject.metadata.?labels[?key] != object.metadata.?labels[?key]))) ||
      (request.resource.resource == 'storageclasses' && oldObject != null &&
      (((has(oldObject.metadata.annotations) && 'unmoor.dev/delete-after' in oldObject.metadata.annotations &&
      [oldObject.metadata.annotations['unmoor.dev/delete-after']].exists(value,
      !value.matches('^(0+(ms|s|m|h|d))+$'))) || (has(oldObject.metadata.labels) &&
      'unmoor.dev/delete-after' in oldObject.metadata.labels &&
      [oldObject.metadata.labels['unmoor.dev/delete-after']].exists(value, !value.matches('^(0+(ms|s|m|h|d))+$'))))) &&
      !(((has(object.metadata.annotations) && 'unmoor.dev/delete-after' in
      object.metadata.annotations &&
      [object.metadata.annotations['unmoor.dev/delete-after']].exists(value, !value.matches('^(0+(ms|s|m|h|d))+$'))) || (has(object.metadata.labels) &&
      'unmoor.dev/delete-after' in object.metadata.labels &&
      [object.metadata.labels['unmoor.dev/delete-after']].exists(value, !value.matches('^(0+(ms|s|m|h|d))+$')))))))
      &&
      !request.userInfo.username.startsWith('system:serviceaccount:unmoor-system:unmoor-')
    name: marked
  matchConstraints:
    excludeResourceRules:
    - apiGroups:
      - ""
      apiVersions:
      - "*"
      operations:
      - CREATE
      - UPDATE
      resources:
      - events
      - endpoints
      - bindings
    - apiGroups:
      - apps
      apiVersions:
      - "*"
      operations:
      - CREATE
      - UPDATE
      resources:
      - replicasets
      - controllerrevisions
    - apiGroups:
      - unmoor.dev
      apiVersions:
      - "*"
      operations:
      - CREATE
      - UPDATE
      resources:
      - teardownslices
    - apiGroups:
      - authentication.k8s.io
      - authorization.k8s.io
      - coordination.k8s.io
      - discovery.k8s.io
      - events.k8s.io
      apiVersions:
      - "*"
      operations:
      - CREATE
      - UPDATE
      resources:
      - "*"
    resourceRules:
    - apiGroups:
      - "*"
      apiVersions:
      - "*"
      operations:
      - CREATE
      - UPDATE
      resources:
      - "*"
  validations:
  - expression: "!(size(variables.unknown) > 0)"
    messageExpression: "variables.unknown.map(key, string(key)).join(', ') + ': unknown to unmoor, so it does nothing. The marks are unmoor.dev/keep, unmoor.dev/protect, unmoor.dev/delete-after, unmoor.dev/trash-limit, unmoor.dev/delete-scaled-down-after and unmoor.dev/delete-claims'"
  - expression: "!(size(variables.notLabels) > 0)"
    messageExpression: >-
      variables.notLabels.map(key, string(key)).join(', ') + ' counts only as a
      label, and does nothing as an annotation'
  - expression: "!(size(variables.notAnnotations) > 0)"
    messageExpression: >-
      variables.notAnnotations.map(key, string(key)).join(', ') + ' counts only as an
      annotation, and does nothing as a label'
  - expression: "!(size(variables.misplaced) > 0)"
    messageExpression: variables.misplaced.map(key, string(key)).join(', ') + ', and does nothing here'
  - expression: "!('unmoor.dev/delete-after' in variables.changed && ((has(object.metadata.annotations) && 'unmoor.dev/delete-after' in object.metadata.annotations && [object.metadata.annotations['unmoor.dev/delete-after']].exists(value, !value.matches('^([0-9]{1,11}(ms|s|m|h|d))+$'))) || (has(object.metadata.labels) && 'unmoor.dev/delete-after' in object.metadata.labels && [object.metadata.labels['unmoor.dev/delete-after']].exists(value, !value.matches('^([0-9]{1,11}(ms|s|m|h|d))+$')))))"
    messageExpression: "'unmoor.dev/delete-after is not a duration such as 72h or 7d'"
  - expression: "!('unmoor.dev/delete-scaled-down-after' in variables.changed && ((has(object.metadata.annotations) && 'unmoor.dev/delete-scaled-down-after' in object.metadata.annotations && [object.metadata.annotations['unmoor.dev/delete-scaled-down-after']].exists(value, !value.matches('^([0-9]{1,11}(ms|s|m|h|d))+$'))) || (has(object.metadata.labels) && 'unmoor.dev/delete-scaled-down-after' in object.metadata.labels && [object.metadata.labels['unmoor.dev/delete-scaled-down-after']].exists(value, !value.matches('^([0-9]{1,11}(ms|s|m|h|d))+$')))))"
    messageExpression: "'unmoor.dev/delete-scaled-down-after is not a duration such as 72h or 7d'"
  - expression: "!('unmoor.dev/delete-scaled-down-after' in variables.annotations && !(oldObject == null && variables.controlled) && (variables.resource == 'statefulsets.apps' ? object.metadata.?labels[?'unmoor.dev/delete-claims'].orValue('') != 'true' : !variables.watched))"
    messageExpression: "'unmoor.dev/delete-scaled-down-after does nothing here yet: ' + (variables.resource == 'statefulsets.apps' ? 'it needs the label unmoor.dev/delete-claims=true, and the policy statefulset-claims' : 'the operator of unmoor may not read this kind. Apply its ready policy, if `unmoor policies` has one, or run: ' + 'kubectl create clusterrole ' + 'unmoor-read-' + variables.resource + ' --verb=get,list,watch --resource=' + variables.resource + ' && kubectl label clusterrole ' + 'unmoor-read-' + variables.resource + ' unmoor.dev/aggregate-to-operator=true')"
  - expression: "!('unmoor.dev/trash-limit' in variables.changed && ((has(object.metadata.annotations) && 'unmoor.dev/trash-limit' in object.metadata.annotations && [object.metadata.annotations['unmoor.dev/trash-limit']].exists(value, !value.matches('^[+]?[0-9]*[.]?[0-9]+([KMGTPE]i|[kMGTPE]|[eE][+]?[0-9]{1,2})?$'))) || (has(object.metadata.labels) && 'unmoor.dev/trash-limit' in object.metadata.labels && [object.metadata.labels['unmoor.dev/trash-limit']].exists(value, !value.matches('^[+]?[0-9]*[.]?[0-9]+([KMGTPE]i|[kMGTPE]|[eE][+]?[0-9]{1,2})?$')))))"
    messageExpression: "'unmoor.dev/trash-limit is not a size such as 500Gi, so it limits nothing'"
  - expression: "!(request.resource.resource == 'storageclasses' && oldObject != null && (((has(oldObject.metadata.annotations) && 'unmoor.dev/delete-after' in oldObject.metadata.annotations && [oldObject.metadata.annotations['unmoor.dev/delete-after']].exists(value, !value.matches('^(0+(ms|s|m|h|d))+$'))) || (has(oldObject.metadata.labels) && 'unmoor.dev/delete-after' in oldObject.metadata.labels && [oldObject.metadata.labels['unmoor.dev/delete-after']].exists(value, !value.matches('^(0+(ms|s|m|h|d))+$'))))) && !(((has(object.metadata.annotations) && 'unmoor.dev/delete-after' in object.metadata.annotations && [object.metadata.annotations['unmoor.dev/delete-after']].exists(value, !value.matches('^(0+(ms|s|m|h|d))+$'))) || (has(object.metadata.labels) && 'unmoor.dev/delete-after' in object.metadata.labels && [object.metadata.labels['unmoor.dev/delete-after']].exists(value, !value.matches('^(0+(ms|s|m|h|d))+$'))))))"
    messageExpression: "'this takes the trash off the class: from now on, deleting one of its claims erases the data at once'"
  - expression: "!('unmoor.dev/delete-claims' in variables.changed && ((has(object.metadata.annotations) && 'unmoor.dev/delete-claims' in object.metadata.annotations && [object.metadata.annotations['unmoor.dev/delete-claims']].exists(value, !(value in ['true', 'false']))) || (has(object.metadata.labels) && 'unmoor.dev/delete-claims' in object.metadata.labels && [object.metadata.labels['unmoor.dev/delete-claims']].exists(value, !(value in ['true', 'false'])))))"
    messageExpression: "'unmoor.dev/delete-claims counts only with the value true'"
  - expression: "!('unmoor.dev/keep' in variables.changed && ((has(object.metadata.annotations) && 'unmoor.dev/keep' in object.metadata.annotations && [object.metadata.annotations['unmoor.dev/keep']].exists(value, !value.matches('^\\\\s*[Ff][Aa][Ll][Ss][Ee]\\\\s*$'))) || (has(object.metadata.labels) && 'unmoor.dev/keep' in object.metadata.labels && [object.metadata.labels['unmoor.dev/keep']].exists(value, !value.matches('^\\\\s*[Ff][Aa][Ll][Ss][Ee]\\\\s*$')))) && (variables.resource in ['namespaces', 'storageclasses.storage.k8s.io'] || (variables.temporary && oldObject != null)))"
    messageExpression: "'unmoor.dev/keep keeps no data here from any delete but that of a teardown: ' + (variables.temporary ? 'this claim is temporary' : 'mark the claims, or give their Namespace unmoor.dev/protect')"
  - expression: "!(variables.protects && !variables.heeded && !variables.standalone && !(oldObject == null && (variables.controlled || variables.temporary)))"
    messageExpression: "'unmoor.dev/protect does nothing here: ' + (variables.temporary ? 'this claim is temporary' : variables.controlled ? 'this object has a controller. Protect that, or the claims' : 'it holds on claims, volumes, Namespaces, CRDs, StatefulSets and custom resources')"
  - expression: "!(variables.protects && !variables.heeded && variables.standalone && !variables.watched)"
    messageExpression: "'it is protected, but its Namespace and CRD are not guarded, and deleting either takes it along: the operator of unmoor may not read ' + variables.resource + '. To guard them: ' + 'kubectl create clusterrole ' + 'unmoor-read-' + variables.resource + ' --verb=get,list,watch --resource=' + variables.resource + ' && kubectl label clusterrole ' + 'unmoor-read-' + variables.resource + ' unmoor.dev/aggregate-to-operator=true'"
  variables:
  - expression: "request.resource.resource + (request.resource.group == '' ? '' : '.' + request.resource.group)"
    name: resource
  - expression: "variables.resource == 'persistentvolumeclaims' && (object.metadata.name.matches('^(prime|tmp-pvc|tmp-source-pvc)-[0-9a-f-]{36}$') || (has(object.metadata.ownerReferences) && object.metadata.ownerReferences.exists(owner, has(owner.controller) && owner.controller && (owner.kind == 'Pod' ? owner.apiVersion == 'v1' && (object.metadata.name.endsWith('-scratch') || (object.metadata.name.startsWith(owner.name + '-') && !(object.metadata.name.matches('-[0-9]+$') && object.metadata.name.endsWith('-' + owner.name)))) : owner.kind in ['DataUpload', 'DataDownload'] && owner.apiVersion.startsWith('velero.io/')))))"
    name: temporary
  - expression: "!variables.temporary && (request.resource.group == 'unmoor.dev' || variables.resource in ['persistentvolumeclaims', 'persistentvolumes', 'namespaces', 'customresourcedefinitions.apiextensions.k8s.io'] || object.metadata.?finalizers.orValue([]).exists(name, name.startsWith('unmoor.dev/')))"
    name: heeded
  - expression: >-
      object.metadata.?ownerReferences.orValue([]).exists(owner,
      has(owner.controller) && owner.controller)
    name: controlled
  - expression: "!variables.controlled && (variables.resource == 'statefulsets.apps' || (request.resource.group.contains('.') && !(request.resource.group in [\"admissionregistration.k8s.io\",\"apiextensions.k8s.io\",\"apiregistration.k8s.io\",\"authentication.k8s.io\",\"authorization.k8s.io\",\"certificates.k8s.io\",\"coordination.k8s.io\",\"discovery.k8s.io\",\"events.k8s.io\",\"flowcontrol.apiserver.k8s.io\",\"internal.apiserver.k8s.io\",\"networking.k8s.io\",\"node.k8s.io\",\"rbac.authorization.k8s.io\",\"resource.k8s.io\",\"scheduling.k8s.io\",\"storage.k8s.io\",\"storagemigration.k8s.io\"])))"
    name: standalone
  - expression: >-
      authorizer.serviceAccount('unmoor-system',
      'unmoor-operator').group(request.resource.group).resource(request.resource.resource).check('list').allowed() &&
      authorizer.serviceAccount('unmoor-system',
      'unmoor-operator').group(request.resource.group).resource(request.resource.resource).check('watch').allowed()
    name: watched
  - expression: >-
      object.metadata.?annotations.orValue({}).filter(key, (key.startsWith('unmoor.')
      || key.startsWith('unmoor/')) && (oldObject == null ||
      oldObject.metadata.?annotations[?key] != object.metadata.?annotations[?key]))
    name: annotations
  - expression: >-
      object.metadata.?labels.orValue({}).filter(key, (key.startsWith('unmoor.') ||
      key.startsWith('unmoor/')) && (oldObject == null ||
      oldObject.metadata.?labels[?key] != object.metadata.?labels[?key]))
    name: labels
  - expression: variables.annotations + variables.labels
    name: changed
  - expression: "{\"unmoor.dev/abandoned\":[\"localvolumes.unmoor.dev\"],\"unmoor.dev/accepted\":[\"datamovements.unmoor.dev\"],\"unmoor.dev/blocked\":[\"*\"],\"unmoor.dev/cover\":[\"persistentvolumeclaims\",\"storageclasses.storage.k8s.io\"],\"unmoor.dev/data\":[\"localvolumes.unmoor.dev\"],\"unmoor.dev/delete-after\":[\"persistentvolumeclaims\",\"storageclasses.storage.k8s.io\"],\"unmoor.dev/delete-pending\":[\"*\"],\"unmoor.dev/delete-scaled-down-after\":[\"*\"],\"unmoor.dev/destroys\":[\"workflows.unmoor.dev\"],\"unmoor.dev/emptied\":[\"persistentstorages.unmoor.dev\"],\"unmoor.dev/granted\":[\"sharedfilesystems.unmoor.dev\"],\"unmoor.dev/held-since\":[\"persistentvolumeclaims\"],\"unmoor.dev/installed-in\":[\"customresourcedefinitions.apiextensions.k8s.io\"],\"unmoor.dev/keep\":[\"*\"],\"unmoor.dev/leaving\":[\"persistentvolumeclaims\"],\"unmoor.dev/let-go\":[\"persistentvolumeclaims\"],\"unmoor.dev/moved-from\":[\"persistentvolumeclaims\"],\"unmoor.dev/note\":[\"workflows.unmoor.dev\",\"persistentstorages.unmoor.dev\"],\"unmoor.dev/ordered\":[\"*\"],\"unmoor.dev/origin\":[\"persistentvolumes\"],\"unmoor.dev/protect\":[\"*\"],\"unmoor.dev/published\":[\"localvolumes.unmoor.dev\"],\"unmoor.dev/purged\":[\"persistentvolumes\"],\"unmoor.dev/purged-for\":[\"persistentvolumes\"],\"unmoor.dev/put-off\":[\"*\"],\"unmoor.dev/release\":[\"localvolumes.unmoor.dev\"],\"unmoor.dev/restored-from\":[\"persistentvolumeclaims\"],\"unmoor.dev/scaled-down\":[\"persistentvolumeclaims\"],\"unmoor.dev/starting\":[\"workflows.unmoor.dev\"],\"unmoor.dev/trash\":[\"persistentvolumes\"],\"unmoor.dev/trash-limit\":[\"storageclasses.storage.k8s.io\"],\"unmoor.dev/trash-removed\":[\"storageclasses.storage.k8s.io\"],\"unmoor.dev/uninstalling\":[\"customresourcedefinitions.apiextensions.k8s.io\"],\"unmoor.dev/unsaved\":[\"workflows.unmoor.dev\"],\"unmoor.dev/waiting-for\":[\"*\"]}"
    name: annotationsKnown
  - expression: "{\"unmoor.dev/aggregate-to-operator\":[\"clusterroles.rbac.authorization.k8s.io\"],\"unmoor.dev/allow-root\":[\"*\"],\"unmoor.dev/data\":[\"*\"],\"unmoor.dev/delete-after\":[\"persistentvolumeclaims\",\"storageclasses.storage.k8s.io\"],\"unmoor.dev/delete-claims\":[\"*\"],\"unmoor.dev/file-system\":[\"*\"],\"unmoor.dev/folder\":[\"*\"],\"unmoor.dev/keep\":[\"*\"],\"unmoor.dev/mode\":[\"*\"],\"unmoor.dev/mover\":[\"*\"],\"unmoor.dev/namespace\":[\"*\"],\"unmoor.dev/owner-uid\":[\"*\"],\"unmoor.dev/policy\":[\"*\"],\"unmoor.dev/protect\":[\"*\"],\"unmoor.dev/source\":[\"*\"],\"unmoor.dev/teardown\":[\"*\"],\"unmoor.dev/template\":[\"*\"],\"unmoor.dev/trash-limit\":[\"storageclasses.storage.k8s.io\"],\"unmoor.dev/volume-uid\":[\"*\"]}"
    name: labelsKnown
  - expression: >-
      variables.changed.filter(key, !(key in variables.annotationsKnown) && !(key in
      variables.labelsKnown))
    name: unknown
  - expression: >-
      variables.annotations.filter(key, !(key in variables.annotationsKnown) && key
      in variables.labelsKnown)
    name: notLabels
  - expression: >-
      variables.labels.filter(key, !(key in variables.labelsKnown) && key in
      variables.annotationsKnown)
    name: notAnnotations
  - expression: >-
      variables.annotations.filter(key, key in variables.annotationsKnown &&
      !variables.annotationsKnown[key].exists(place, place in ['*',
      variables.resource])).map(key, string(key) + ' counts only on ' + variables.annotationsKnown[key].join(' and
      ')) + variables.labels.filter(key, key in variables.labelsKnown &&
      !variables.labelsKnown[key].exists(place, place in ['*', variables.resource])).map(key,
      string(key) + ' counts only on ' + variables.labelsKnown[key].join(' and '))
    name: misplaced
  - expression: "'unmoor.dev/protect' in variables.changed && ((has(object.metadata.annotations) && 'unmoor.dev/protect' in object.metadata.annotations && [object.metadata.annotations['unmoor.dev/protect']].exists(value, !value.matches('^\\\\s*[Ff][Aa][Ll][Ss][Ee]\\\\s*$'))) || (has(object.metadata.labels) && 'unmoor.dev/protect' in object.metadata.labels && [object.metadata.labels['unmoor.dev/protect']].exists(value, !value.matches('^\\\\s*[Ff][Aa][Ll][Ss][Ee]\\\\s*$'))))"
    name: protects
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: unmoor-cover
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: "has(oldObject.metadata.deletionTimestamp) ? object != null && ('unmoor.dev/trash' in oldObject.metadata.?finalizers.orValue([])) && !('unmoor.dev/trash' in object.metadata.?finalizers.orValue([])) : object == null && !('unmoor.dev/trash' in oldObject.metadata.?finalizers.orValue([])) && (((has(oldObject.metadata.annotations) && 'unmoor.dev/keep' in oldObject.metadata.annotations && [oldObject.metadata.annotations['unmoor.dev/keep']].exists(value, !value.matches('^\\\\s*[Ff][Aa][Ll][Ss][Ee]\\\\s*$'))) || (has(oldObject.metadata.labels) && 'unmoor.dev/keep' in oldObject.metadata.labels && [oldObject.metadata.labels['unmoor.dev/keep']].exists(value, !value.matches('^\\\\s*[Ff][Aa][Ll][Ss][Ee]\\\\s*$')))) || ((has(oldObject.metadata.annotations) && 'unmoor.dev/delete-after' in oldObject.metadata.annotations && [oldObject.metadata.annotations['unmoor.dev/delete-after']].exists(value, !value.matches('^(0+(ms|s|m|h|d))+$'))) || (has(oldObject.metadata.labels) && 'unmoor.dev/delete-after' in oldObject.metadata.labels && [oldObject.metadata.labels['unmoor.dev/delete-after']].exists(value, !value.matches('^(0+(ms|s|m|h|d))+$')))))"
    name: uncovered
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - UPDATE
      - DELETE
      resources:
      - persistentvolumeclaims
  validations:
  - expression: object != null || variables.free
    message: >-
      the trash has yet to cover this claim, so deleting it now could erase its data.
      Try again once unmoor's operator runs, or run one of these first.
    messageExpression: "\"the trash has yet to cover this claim, so deleting it now could erase its data. Try again once unmoor's operator runs, or run one of these first. To keep the data: `kubectl patch pv/\" + variables.claim.spec.volumeName + \" -p '{\\\"metadata\\\":{\\\"annotations\\\":{\\\"unmoor.dev/trash\\\":null}},\\\"spec\\\":{\\\"persistentVolumeReclaimPolicy\\\":\\\"Retain\\\"}}' && kubectl patch pvc/\" + variables.claim.metadata.name + \" -n \" + variables.claim.metadata.namespace + \" -p '{\\\"metadata\\\":{\\\"$deleteFromPrimitiveList/finalizers\\\":[\\\"unmoor.dev/trash\\\"],\\\"annotations\\\":{\\\"unmoor.dev/let-go\\\":\\\"\" + variables.claim.metadata.uid + \"\\\"}}}'`. To skip the trash\" + (variables.kept ? ', once you have removed unmoor.dev/keep' : '') + (variables.volumeKept ? ' from its volume, and unmoor.dev/cover from the claim' : '') + \": `kubectl patch pvc/\" + variables.claim.metadata.name + \" -n \" + variables.claim.metadata.namespace + \" -p '{\\\"metadata\\\":{\\\"$deleteFromPrimitiveList/finalizers\\\":[\\\"unmoor.dev/trash\\\"],\\\"annotations\\\":{\\\"unmoor.dev/delete-after\\\":\\\"0s\\\"},\\\"labels\\\":{\\\"unmoor.dev/delete-after\\\":null}}}'`\""
    reason: Forbidden
  - expression: object == null || variables.free
    message: >-
      unmoor holds this claim until its volume is in the trash, and removing its
      finalizer could erase the data. Let unmoor's operator finish, or do without it.
    messageExpression: "\"unmoor holds this claim until its volume is in the trash, and removing its finalizer could erase the data. Let unmoor's operator finish, or do without it. To keep the data: `kubectl patch pv/\" + variables.claim.spec.volumeName + \" -p '{\\\"metadata\\\":{\\\"annotations\\\":{\\\"unmoor.dev/trash\\\":null}},\\\"spec\\\":{\\\"persistentVolumeReclaimPolicy\\\":\\\"Retain\\\"}}' && kubectl patch pvc/\" + variables.claim.metadata.name + \" -n \" + variables.claim.metadata.namespace + \" -p '{\\\"metadata\\\":{\\\"$deleteFromPrimitiveList/finalizers\\\":[\\\"unmoor.dev/trash\\\"],\\\"annotations\\\":{\\\"unmoor.dev/let-go\\\":\\\"\" + variables.claim.metadata.uid + \"\\\"}}}'`. To skip the trash\" + (variables.kept ? ', once you have removed unmoor.dev/keep' : '') + (variables.volumeKept ? ' from its volume, and unmoor.dev/cover from the claim' : '') + \": `kubectl patch pvc/\" + variables.claim.metadata.name + \" -n \" + variables.claim.metadata.namespace + \" -p '{\\\"metadata\\\":{\\\"$deleteFromPrimitiveList/finalizers\\\":[\\\"unmoor.dev/trash\\\"],\\\"annotations\\\":{\\\"unmoor.dev/delete-after\\\":\\\"0s\\\"},\\\"labels\\\":{\\\"unmoor.dev/delete-after\\\":null}}}'`\""
    reason: Forbidden
  variables:
  - expression: "dyn(object == null ? oldObject : object)"
    name: claim
  - expression: oldObject.?status.?phase.orValue('') == 'Bound'
    name: bound
  - expression: variables.claim.metadata.?annotations[?'unmoor.dev/cover'].orValue('') == 'kept'
    name: volumeKept
  - expression: >-
      variables.volumeKept || ((has(variables.claim.metadata.annotations) &&
      'unmoor.dev/keep' in variables.claim.metadata.annotations &&
      [variables.claim.metadata.annotations['unmoor.dev/keep']].exists(value,
      !value.matches('^\\s*[Ff][Aa][Ll][Ss][Ee]\\s*$'))) || (has(variables.claim.metadata.labels) && 'unmoor.dev/keep' in
      variables.claim.metadata.labels &&
      [variables.claim.metadata.labels['unmoor.dev/keep']].exists(value, !value.matches('^\\s*[Ff][Aa][Ll][Ss][Ee]\\s*$'))))
    name: kept
  - expression: "!variables.bound || variables.claim.metadata.?annotations[?'unmoor.dev/let-go'].orValue('') == oldObject.metadata.uid || (((has(variables.claim.metadata.annotations) && 'unmoor.dev/delete-after' in variables.claim.metadata.annotations && [variables.claim.metadata.annotations['unmoor.dev/delete-after']].exists(value, value.matches('^(0+(ms|s|m|h|d))+$'))) || (has(variables.claim.metadata.labels) && 'unmoor.dev/delete-after' in variables.claim.metadata.labels && [variables.claim.metadata.labels['unmoor.dev/delete-after']].exists(value, value.matches('^(0+(ms|s|m|h|d))+$')))) && !((has(variables.claim.metadata.annotations) && 'unmoor.dev/delete-after' in variables.claim.metadata.annotations && [variables.claim.metadata.annotations['unmoor.dev/delete-after']].exists(value, !value.matches('^(0+(ms|s|m|h|d))+$'))) || (has(variables.claim.metadata.labels) && 'unmoor.dev/delete-after' in variables.claim.metadata.labels && [variables.claim.metadata.labels['unmoor.dev/delete-after']].exists(value, !value.matches('^(0+(ms|s|m|h|d))+$')))) && !variables.kept) || (oldObject.metadata.name.matches('^(prime|tmp-pvc|tmp-source-pvc)-[0-9a-f-]{36}$') || (has(oldObject.metadata.ownerReferences) && oldObject.metadata.ownerReferences.exists(owner, has(owner.controller) && owner.controller && (owner.kind == 'Pod' ? owner.apiVersion == 'v1' && (oldObject.metadata.name.endsWith('-scratch') || (oldObject.metadata.name.startsWith(owner.name + '-') && !(oldObject.metadata.name.matches('-[0-9]+$') && oldObject.metadata.name.endsWith('-' + owner.name)))) : owner.kind in ['DataUpload', 'DataDownload'] && owner.apiVersion.startsWith('velero.io/')))))"
    name: free
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: unmoor-cover-class
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: >-
      oldObject.metadata.?annotations[?'volume.beta.kubernetes.io/storage-class'].orValue(oldObject.spec.?storageClassName.orValue('')) == params.metadata.name && !has(oldObject.metadata.deletionTimestamp) && !('unmoor.dev/trash' in oldObject.metadata.?finalizers.orValue([])) && ((has(params.metadata.annotations) && 'unmoor.dev/delete-after' in params.metadata.annotations && [params.metadata.annotations['unmoor.dev/delete-after']].exists(value, !value.matches('^(0+(ms|s|m|h|d))+$'))) || (has(params.metadata.labels) && 'unmoor.dev/delete-after' in params.metadata.labels && [params.metadata.labels['unmoor.dev/delete-after']].exists(value, !value.matches('^(0+(ms|s|m|h|d))+$'))))
    name: class-has-a-trash
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - DELETE
      resources:
      - persistentvolumeclaims
      - persistentvolumes
  paramKind:
    apiVersion: storage.k8s.io/v1
    kind: StorageClass
  validations:
  - expression: "!(request.resource.resource == 'persistentvolumeclaims') || variables.free"
    message: >-
      the trash has yet to cover this claim, so deleting it now could erase its data.
      Try again once unmoor's operator runs, or run one of these first.
    messageExpression: "\"the trash has yet to cover this claim, so deleting it now could erase its data. Try again once unmoor's operator runs, or run one of these first. To keep the data: `kubectl patch pv/\" + variables.claim.spec.volumeName + \" -p '{\\\"metadata\\\":{\\\"annotations\\\":{\\\"unmoor.dev/trash\\\":null}},\\\"spec\\\":{\\\"persistentVolumeReclaimPolicy\\\":\\\"Retain\\\"}}' && kubectl patch pvc/\" + variables.claim.metadata.name + \" -n \" + variables.claim.metadata.namespace + \" -p '{\\\"metadata\\\":{\\\"$deleteFromPrimitiveList/finalizers\\\":[\\\"unmoor.dev/trash\\\"],\\\"annotations\\\":{\\\"unmoor.dev/let-go\\\":\\\"\" + variables.claim.metadata.uid + \"\\\"}}}'`. To skip the trash\" + (variables.kept ? ', once you have removed unmoor.dev/keep' : '') + (variables.volumeKept ? ' from its volume, and unmoor.dev/cover from the claim' : '') + \": `kubectl patch pvc/\" + variables.claim.metadata.name + \" -n \" + variables.claim.metadata.namespace + \" -p '{\\\"metadata\\\":{\\\"$deleteFromPrimitiveList/finalizers\\\":[\\\"unmoor.dev/trash\\\"],\\\"annotations\\\":{\\\"unmoor.dev/delete-after\\\":\\\"0s\\\"},\\\"labels\\\":{\\\"unmoor.dev/delete-after\\\":null}}}'`\""
    reason: Forbidden
  - expression: >-
      request.resource.resource == 'persistentvolumeclaims' || !variables.bound ||
      dyn(oldObject).spec.persistentVolumeReclaimPolicy != 'Delete'
    messageExpression: "'its class has a trash, which cannot hold a volume that is deleted. Delete its claim instead: kubectl delete pvc/' + dyn(oldObject).spec.claimRef.name + ' -n ' + dyn(oldObject).spec.claimRef['namespace']"
    reason: Forbidden
  variables:
  - expression: "dyn(object == null ? oldObject : object)"
    name: claim
  - expression: oldObject.?status.?phase.orValue('') == 'Bound'
    name: bound
  - expression: variables.claim.metadata.?annotations[?'unmoor.dev/cover'].orValue('') == 'kept'
    name: volumeKept
  - expression: >-
      variables.volumeKept || ((has(variables.claim.metadata.annotations) &&
      'unmoor.dev/keep' in variables.claim.metadata.annotations &&
      [variables.claim.metadata.annotations['unmoor.dev/keep']].exists(value,
      !value.matches('^\\s*[Ff][Aa][Ll][Ss][Ee]\\s*$'))) || (has(variables.claim.metadata.labels) && 'unmoor.dev/keep' in
      variables.claim.metadata.labels &&
      [variables.claim.metadata.labels['unmoor.dev/keep']].exists(value, !value.matches('^\\s*[Ff][Aa][Ll][Ss][Ee]\\s*$'))))
    name: kept
  - expression: "!variables.bound || variables.claim.metadata.?annotations[?'unmoor.dev/let-go'].orValue('') == oldObject.metadata.uid || (((has(variables.claim.metadata.annotations) && 'unmoor.dev/delete-after' in variables.claim.metadata.annotations && [variables.claim.metadata.annotations['unmoor.dev/delete-after']].exists(value, value.matches('^(0+(ms|s|m|h|d))+$'))) || (has(variables.claim.metadata.labels) && 'unmoor.dev/delete-after' in variables.claim.metadata.labels && [variables.claim.metadata.labels['unmoor.dev/delete-after']].exists(value, value.matches('^(0+(ms|s|m|h|d))+$')))) && !((has(variables.claim.metadata.annotations) && 'unmoor.dev/delete-after' in variables.claim.metadata.annotations && [variables.claim.metadata.annotations['unmoor.dev/delete-after']].exists(value, !value.matches('^(0+(ms|s|m|h|d))+$'))) || (has(variables.claim.metadata.labels) && 'unmoor.dev/delete-after' in variables.claim.metadata.labels && [variables.claim.metadata.labels['unmoor.dev/delete-after']].exists(value, !value.matches('^(0+(ms|s|m|h|d))+$')))) && !variables.kept) || (oldObject.metadata.name.matches('^(prime|tmp-pvc|tmp-source-pvc)-[0-9a-f-]{36}$') || (has(oldObject.metadata.ownerReferences) && oldObject.metadata.ownerReferences.exists(owner, has(owner.controller) && owner.controller && (owner.kind == 'Pod' ? owner.apiVersion == 'v1' && (oldObject.metadata.name.endsWith('-scratch') || (oldObject.metadata.name.startsWith(owner.name + '-') && !(oldObject.metadata.name.matches('-[0-9]+$') && oldObject.metadata.name.endsWith('-' + owner.name)))) : owner.kind in ['DataUpload', 'DataDownload'] && owner.apiVersion.startsWith('velero.io/')))))"
    name: free
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: unmoor-movement-status
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups:
      - unmoor.dev
      apiVersions:
      - "*"
      operations:
      - UPDATE
      resources:
      - datamovements/status
  validations:
  - expression: >-
      authorizer.group('unmoor.dev').resource('datamovements').subresource('status').check('patch').allowed()
    message: the status of a DataMovement takes the right to write it in every namespace
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: unmoor-operator-marks-only
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: >-
      request.userInfo.username ==
      'system:serviceaccount:unmoor-system:unmoor-operator' && !(request.resource.resource in ['daemonsets', 'csistoragecapacities'] &&
      request.resource.group in ['apps', 'storage.k8s.io'] && request.namespace ==
      'unmoor-system')
    name: by-the-operator
  matchConstraints:
    excludeResourceRules:
    - apiGroups:
      - ""
      apiVersions:
      - "*"
      operations:
      - UPDATE
      resources:
      - persistentvolumeclaims
      - persistentvolumes
      - events
    - apiGroups:
      - unmoor.dev
      - coordination.k8s.io
      - events.k8s.io
      apiVersions:
      - "*"
      operations:
      - UPDATE
      resources:
      - "*"
    resourceRules:
    - apiGroups:
      - "*"
      apiVersions:
      - "*"
      operations:
      - UPDATE
      resources:
      - "*"
  validations:
  - expression: >-
      object.metadata.?finalizers.orValue([]).all(name,
      name.startsWith('unmoor.dev/') || name in oldObject.metadata.?finalizers.orValue([])) &&
      oldObject.metadata.?finalizers.orValue([]).all(name, name.startsWith('unmoor.dev/') || name in
      object.metadata.?finalizers.orValue([])) && object.metadata.?ownerReferences ==
      oldObject.metadata.?ownerReferences && ((has(oldObject.metadata.deletionTimestamp) &&
      oldObject.metadata.?finalizers.orValue([]).exists(name,
      name.startsWith('unmoor.dev/') && !(name in object.metadata.?finalizers.orValue([])))) ||
      (object.metadata.?labels == oldObject.metadata.?labels &&
      object.metadata.?annotations.orValue({}).all(key, key.startsWith('unmoor.dev/') || oldObject.metadata.?annotations[?key] ==
      object.metadata.?annotations[?key]) && dyn(object).all(field, field ==
      'metadata' || (field in dyn(oldObject) && dyn(oldObject)[field] == dyn(object)[field])) &&
      oldObject.metadata.?annotations.orValue({}).all(key,
      key.startsWith('unmoor.dev/') || object.metadata.?annotations[?key] ==
      oldObject.metadata.?annotations[?key]) && dyn(oldObject).all(field, field == 'metadata' || (field in dyn(object) &&
      dyn(object)[field] == dyn(oldObject)[field]))))
    message: >-
      unmoor may change only the annotations and finalizers under unmoor.dev/ here.
      If a mutating webhook changed more, update the object once yourself
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: unmoor-orphaning-delete
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: >-
      oldObject != null && has(oldObject.metadata.finalizers) &&
      'unmoor.dev/teardown' in oldObject.metadata.finalizers
    name: held-by-unmoor
  matchConstraints:
    resourceRules:
    - apiGroups:
      - "*"
      apiVersions:
      - "*"
      operations:
      - DELETE
      resources:
      - "*"
  validations:
  - expression: "!(request.options != null && has(request.options.propagationPolicy) ? request.options.propagationPolicy == 'Orphan' : request.options != null && has(request.options.orphanDependents) ? request.options.orphanDependents : 'orphan' in oldObject.metadata.finalizers || request.resource.group + '/' + request.resource.resource in ['batch/jobs', '/replicationcontrollers']) || ((has(oldObject.metadata.annotations) && 'unmoor.dev/keep' in oldObject.metadata.annotations && [oldObject.metadata.annotations['unmoor.dev/keep']].exists(value, !value.matches('^\\\\s*[Ff][Aa][Ll][Ss][Ee]\\\\s*$'))) || (has(oldObject.metadata.labels) && 'unmoor.dev/keep' in oldObject.metadata.labels && [oldObject.metadata.labels['unmoor.dev/keep']].exists(value, !value.matches('^\\\\s*[Ff][Aa][Ll][Ss][Ee]\\\\s*$'))))"
    messageExpression: "'unmoor cannot tell an orphaning delete from consent to delete what this object has. To keep it all, first run: kubectl annotate ' + request.resource.resource + (request.resource.group == '' ? '' : '.' + request.resource.group) + '/' + oldObject.metadata.name + (has(oldObject.metadata.namespace) ? ' -n ' + oldObject.metadata.namespace : '') + ' --overwrite unmoor.dev/keep=true'"
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: unmoor-read-only-grant
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: "has(object.spec.volumes) && object.spec.volumes.exists(volume, (has(volume.ephemeral) ? object.metadata.name + '-' + volume.name : has(volume.persistentVolumeClaim) && !volume.persistentVolumeClaim.?readOnly.orValue(false) ? volume.persistentVolumeClaim.claimName : '').endsWith('-' + request.namespace + '-readonlymany-pvc'))"
    name: names-a-read-only-claim
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - pods
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - UPDATE
      resources:
      - pods/ephemeralcontainers
  validations:
  - expression: size(variables.written) == 0
    messageExpression: "'the claim of volume ' + variables.written[0].name + ' is granted as ReadOnlyMany; set readOnly: true beside its claimName'"
    reason: Forbidden
  variables:
  - expression: "object.spec.volumes.filter(volume, (has(volume.ephemeral) ? object.metadata.name + '-' + volume.name : has(volume.persistentVolumeClaim) && !volume.persistentVolumeClaim.?readOnly.orValue(false) ? volume.persistentVolumeClaim.claimName : '').endsWith('-' + request.namespace + '-readonlymany-pvc') && (object.spec.?containers.orValue([]).exists(container, container.?volumeMounts.orValue([]).exists(mount, mount.name == volume.name && !mount.?readOnly.orValue(false))) || object.spec.?initContainers.orValue([]).exists(container, container.?volumeMounts.orValue([]).exists(mount, mount.name == volume.name && !mount.?readOnly.orValue(false))) || object.spec.?ephemeralContainers.orValue([]).exists(container, container.?volumeMounts.orValue([]).exists(mount, mount.name == volume.name && !mount.?readOnly.orValue(false)))))"
    name: written
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: unmoor-refuse-delete
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: >-
      oldObject != null && ((has(oldObject.metadata.annotations) &&
      ('unmoor.dev/protect' in oldObject.metadata.annotations || 'unmoor.dev/blocked' in
      oldObject.metadata.annotations || 'unmoor.dev/ordered' in oldObject.metadata.annotations)) ||
      (has(oldObject.metadata.labels) && 'unmoor.dev/protect' in
      oldObject.metadata.labels) || (request.resource.resource == 'persistentvolumeclaims' &&
      request.resource.group == '' && oldObject.?status.?phase.orValue('') == 'Bound'))
    name: marked
  matchConstraints:
    resourceRules:
    - apiGroups:
      - "*"
      apiVersions:
      - "*"
      operations:
      - DELETE
      resources:
      - "*"
  validations:
  - expression: >-
      size(variables.reasons) == 0 || has(oldObject.metadata.deletionTimestamp) ||
      variables.restoring || !(variables.heeded || (variables.standalone &&
      !(namespaceObject != null && has(namespaceObject.metadata.deletionTimestamp) &&
      !variables.watched)))
    message: unmoor refuses this delete; see unmoor.dev/protect
    messageExpression: "'it is protected: ' + (size(variables.reasons[0]) > 2000 || variables.reasons[0].replace('\\r', '').replace('\\n', ' ').replace('\\t', ' ').trim().matches(r'[\\p{Cc}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]') ? 'see its annotation' : variables.reasons[0].replace('\\r', '').replace('\\n', ' ').replace('\\t', ' ').trim()) + '. To lift that: ' + (size(variables.labelled) == 0 ? 'kubectl annotate ' + variables.target + ' unmoor.dev/protect-' : size(variables.annotated) == 0 ? 'kubectl label ' + variables.target + ' unmoor.dev/protect-' : 'kubectl annotate ' + variables.target + ' unmoor.dev/protect-' + ' && ' + 'kubectl label ' + variables.target + ' unmoor.dev/protect-')"
    reason: Forbidden
  - expression: "!(request.resource.resource == 'persistentvolumeclaims' && request.resource.group == '' && oldObject.?status.?phase.orValue('') == 'Bound') || size(variables.inherited) == 0 || has(oldObject.metadata.deletionTimestamp) || 'unmoor.dev/protect' in variables.marks || 'unmoor.dev/protect' in variables.labels || 'unmoor.dev/file-system' in variables.labels || variables.temporary"
    message: unmoor refuses this delete; see unmoor.dev/protect
    messageExpression: "'its namespace is protected: ' + (size(variables.inherited[0]) > 2000 || variables.inherited[0].replace('\\r', '').replace('\\n', ' ').replace('\\t', ' ').trim().matches(r'[\\p{Cc}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]') ? 'see its annotation' : variables.inherited[0].replace('\\r', '').replace('\\n', ' ').replace('\\t', ' ').trim()) + '. To lift that for this claim: kubectl annotate ' + variables.target + ' unmoor.dev/protect=false'"
    reason: Forbidden
  - expression: "!('unmoor.dev/blocked' in variables.marks) || !variables.heeded || variables.restoring || has(oldObject.metadata.deletionTimestamp)"
    message: unmoor refuses this delete; see unmoor.dev/blocked
    messageExpression: "'unmoor refuses this delete: ' + (size(variables.marks['unmoor.dev/blocked']) > 2000 || variables.marks['unmoor.dev/blocked'].replace('\\r', '').replace('\\n', ' ').replace('\\t', ' ').trim().matches(r'[\\p{Cc}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]') ? 'see its annotation' : variables.marks['unmoor.dev/blocked'].replace('\\r', '').replace('\\n', ' ').replace('\\t', ' ').trim()) + '. Only while the operator is down, overrule it with: kubectl annotate ' + variables.target + ' unmoor.dev/blocked-'"
    reason: Forbidden
  - expression: "!('unmoor.dev/ordered' in variables.marks) || !variables.heeded || variables.restoring || !(request.options != null && has(request.options.propagationPolicy) ? request.options.propagationPolicy == 'Foreground' : 'foregroundDeletion' in oldObject.metadata.?finalizers.orValue([]))"
    message: unmoor refuses this delete; see unmoor.dev/ordered
    messageExpression: "'unmoor refuses a foreground delete: ' + (size(variables.marks['unmoor.dev/ordered']) > 2000 || variables.marks['unmoor.dev/ordered'].replace('\\r', '').replace('\\n', ' ').replace('\\t', ' ').trim().matches(r'[\\p{Cc}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]') ? 'see its annotation' : variables.marks['unmoor.dev/ordered'].replace('\\r', '').replace('\\n', ' ').replace('\\t', ' ').trim()) + '. Only while the operator is down, overrule it with: kubectl annotate ' + variables.target + ' unmoor.dev/ordered-'"
    reason: Forbidden
  variables:
  - expression: "request.resource.resource + (request.resource.group == '' ? '' : '.' + request.resource.group)"
    name: resource
  - expression: "variables.resource == 'persistentvolumeclaims' && (oldObject.metadata.name.matches('^(prime|tmp-pvc|tmp-source-pvc)-[0-9a-f-]{36}$') || (has(oldObject.metadata.ownerReferences) && oldObject.metadata.ownerReferences.exists(owner, has(owner.controller) && owner.controller && (owner.kind == 'Pod' ? owner.apiVersion == 'v1' && (oldObject.metadata.name.endsWith('-scratch') || (oldObject.metadata.name.startsWith(owner.name + '-') && !(oldObject.metadata.name.matches('-[0-9]+$') && oldObject.metadata.name.endsWith('-' + owner.name)))) : owner.kind in ['DataUpload', 'DataDownload'] && owner.apiVersion.startsWith('velero.io/')))))"
    name: temporary
  - expression: "!variables.temporary && (request.resource.group == 'unmoor.dev' || variables.resource in ['persistentvolumeclaims', 'persistentvolumes', 'namespaces', 'customresourcedefinitions.apiextensions.k8s.io'] || oldObject.metadata.?finalizers.orValue([]).exists(name, name.startsWith('unmoor.dev/')))"
    name: heeded
  - expression: >-
      oldObject.metadata.?ownerReferences.orValue([]).exists(owner,
      has(owner.controller) && owner.controller)
    name: controlled
  - expression: "!variables.controlled && (variables.resource == 'statefulsets.apps' || (request.resource.group.contains('.') && !(request.resource.group in [\"admissionregistration.k8s.io\",\"apiextensions.k8s.io\",\"apiregistration.k8s.io\",\"authentication.k8s.io\",\"authorization.k8s.io\",\"certificates.k8s.io\",\"coordination.k8s.io\",\"discovery.k8s.io\",\"events.k8s.io\",\"flowcontrol.apiserver.k8s.io\",\"internal.apiserver.k8s.io\",\"networking.k8s.io\",\"node.k8s.io\",\"rbac.authorization.k8s.io\",\"resource.k8s.io\",\"scheduling.k8s.io\",\"storage.k8s.io\",\"storagemigration.k8s.io\"])))"
    name: standalone
  - expression: >-
      authorizer.serviceAccount('unmoor-system',
      'unmoor-operator').group(request.resource.group).resource(request.resource.resource).check('list').allowed() &&
      authorizer.serviceAccount('unmoor-system',
      'unmoor-operator').group(request.resource.group).resource(request.resource.resource).check('watch').allowed()
    name: watched
  - expression: oldObject.metadata.?annotations.orValue({})
    name: marks
  - expression: oldObject.metadata.?labels.orValue({})
    name: labels
  - expression: "variables.resource + '/' + oldObject.metadata.name + (has(oldObject.metadata.namespace) ? ' -n ' + oldObject.metadata.namespace : '')"
    name: target
  - expression: "'unmoor.dev/restored-from' in variables.marks && request.resource.resource == 'persistentvolumeclaims' && request.resource.group == '' && oldObject.?status.?phase.orValue('') == 'Pending'"
    name: restoring
  - expression: "(has(oldObject.metadata.annotations) && 'unmoor.dev/protect' in oldObject.metadata.annotations ? [oldObject.metadata.annotations['unmoor.dev/protect']].filter(value, !value.matches('^\\\\s*[Ff][Aa][Ll][Ss][Ee]\\\\s*$')) : [])"
    name: annotated
  - expression: "(has(oldObject.metadata.labels) && 'unmoor.dev/protect' in oldObject.metadata.labels ? [oldObject.metadata.labels['unmoor.dev/protect']].filter(value, !value.matches('^\\\\s*[Ff][Aa][Ll][Ss][Ee]\\\\s*$')) : [])"
    name: labelled
  - expression: variables.annotated + variables.labelled
    name: reasons
  - expression: "namespaceObject == null ? [] : (has(namespaceObject.metadata.annotations) && 'unmoor.dev/protect' in namespaceObject.metadata.annotations ? [namespaceObject.metadata.annotations['unmoor.dev/protect']].filter(value, !value.matches('^\\\\s*[Ff][Aa][Ll][Ss][Ee]\\\\s*$')) : []) + (has(namespaceObject.metadata.labels) && 'unmoor.dev/protect' in namespaceObject.metadata.labels ? [namespaceObject.metadata.labels['unmoor.dev/protect']].filter(value, !value.matches('^\\\\s*[Ff][Aa][Ll][Ss][Ee]\\\\s*$')) : [])"
    name: inherited
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: unmoor-trash
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: >-
      oldObject.metadata.?annotations[?'unmoor.dev/trash'].orValue('') != '' ||
      oldObject.metadata.?annotations[?'unmoor.dev/purged'].orValue('') != ''
    name: marked
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - UPDATE
      - DELETE
      resources:
      - persistentvolumes
  validations:
  - expression: object != null || !variables.marked || has(oldObject.metadata.deletionTimestamp)
    messageExpression: "variables.unclaimed ? 'this volume is in the trash. ' + 'To erase it now: unmoor trash purge pv/' + oldObject.metadata.name + '. ' + 'To take it out of the trash and keep its data for good: kubectl annotate pv/' + oldObject.metadata.name + ' unmoor.dev/trash-' : 'the trash covers this volume, and deleting it would leak its disk. Delete its claim instead'"
    reason: Forbidden
  - expression: >-
      object == null || !variables.marked || !variables.unclaimed ||
      object.spec.persistentVolumeReclaimPolicy == 'Retain' ||
      !(object.metadata.?annotations[?'unmoor.dev/purged'].orValue('') in ['',
      oldObject.metadata.?annotations[?'unmoor.dev/purged'].orValue('')])
    messageExpression: "'this volume is in the trash, and any reclaim policy but Retain would erase it unchecked. ' + 'To erase it now: unmoor trash purge pv/' + oldObject.metadata.name + '. ' + 'To take it out of the trash and keep its data for good: kubectl annotate pv/' + oldObject.metadata.name + ' unmoor.dev/trash-'"
    reason: Forbidden
  - expression: >-
      object == null || !variables.marked || object.spec.?claimRef.?name.orValue('')
      != '' || object.metadata.?annotations[?'unmoor.dev/trash'].orValue('') == ''
    messageExpression: "'this would let any claim bind a volume in the trash. Use unmoor restore, or leave a name in its claimRef. ' + 'To take it out of the trash and keep its data for good: kubectl annotate pv/' + oldObject.metadata.name + ' unmoor.dev/trash-'"
    reason: Forbidden
  - expression: >-
      oldObject.metadata.?annotations[?'unmoor.dev/purged'].orValue('') == '' ||
      variables.retained || variables.has == variables.had
    message: >-
      this volume has been purged, and its provisioner may be erasing it, so no claim
      may have it
    reason: Forbidden
  variables:
  - expression: oldObject.spec.persistentVolumeReclaimPolicy == 'Retain'
    name: retained
  - expression: >-
      variables.retained &&
      oldObject.metadata.?annotations[?'unmoor.dev/trash'].orValue('').contains(oldObject.metadata.uid) &&
      oldObject.metadata.?annotations[?'unmoor.dev/trash'].orValue('').contains('"reclaimPolicy":"Delete"')
    name: marked
  - expression: >-
      oldObject.status.?phase.orValue('') != 'Bound' ||
      (oldObject.metadata.?annotations[?'unmoor.dev/trash'].orValue('').contains('"claimDeleted":true') &&
      !oldObject.metadata.?annotations[?'unmoor.dev/trash'].orValue('').contains('"restoredTo":'))
    name: unclaimed
  - expression: oldObject.spec.?claimRef.?uid.orValue('')
    name: had
  - expression: "object == null ? variables.had : object.spec.?claimRef.?uid.orValue('')"
    name: has
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: unmoor-agent-own-node
spec:
  policyName: unmoor-agent-own-node
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: unmoor-check-marks
spec:
  policyName: unmoor-check-marks
  validationActions:
  - Warn
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: unmoor-cover
spec:
  policyName: unmoor-cover
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: unmoor-cover-class
spec:
  paramRef:
    parameterNotFoundAction: Allow
    selector: {}
  policyName: unmoor-cover-class
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: unmoor-movement-status
spec:
  policyName: unmoor-movement-status
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: unmoor-operator-marks-only
spec:
  policyName: unmoor-operator-marks-only
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: unmoor-orphaning-delete
spec:
  policyName: unmoor-orphaning-delete
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: unmoor-read-only-grant
spec:
  policyName: unmoor-read-only-grant
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: unmoor-refuse-delete
spec:
  policyName: unmoor-refuse-delete
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: unmoor-trash
spec:
  policyName: unmoor-trash
  validationActions:
  - Deny
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/name: unmoor
  name: unmoor-agent
  namespace: unmoor-system
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: agent
      app.kubernetes.io/name: unmoor
  template:
    metadata:
      labels:
        app.kubernetes.io/component: agent
        app.kubernetes.io/name: unmoor
    spec:
      containers:
      - args:
        - agent
        - --state-dir=/var/lib/unmoor
        - --run-dir=/run/unmoor
        - --listen=:8080
        - --log-format=json
        env:
        - name: RUST_LOG
          value: info,kube=off
        - name: UNMOOR_NAMESPACE
          value: unmoor-system
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: POD_UID
          valueFrom:
            fieldRef:
              fieldPath: metadata.uid
        - name: NODE_NAME
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        image: localhost/unmoor:0.1.0
        imagePullPolicy: IfNotPresent
        livenessProbe:
          failureThreshold: 6
          httpGet:
            path: /healthz
            port: http
          timeoutSeconds: 5
        name: agent
        ports:
        - containerPort: 8080
          name: http
        readinessProbe:
          httpGet:
            path: /readyz
            port: http
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          privileged: true
          readOnlyRootFilesystem: true
          runAsGroup: 0
          runAsUser: 0
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /dev
          name: dev
        - mountPath: /var/lib/unmoor
          name: state
        - mountPath: /run/unmoor
          mountPropagation: Bidirectional
          name: run
        - mountPath: /run/lock/lvm
          name: lvm-locks
        - mountPath: /run/lvm
          name: lvm-run
        - mountPath: /etc/lvm
          name: lvm-config
      enableServiceLinks: false
      hostPID: true
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-node-critical
      serviceAccountName: unmoor-agent
      volumes:
      - hostPath:
          path: /dev
          type: Directory
        name: dev
      - hostPath:
          path: /var/lib/unmoor
          type: DirectoryOrCreate
        name: state
      - hostPath:
          path: /run/unmoor
          type: DirectoryOrCreate
        name: run
      - hostPath:
          path: /run/lock/lvm
          type: DirectoryOrCreate
        name: lvm-locks
      - hostPath:
          path: /run/lvm
          type: DirectoryOrCreate
        name: lvm-run
      - hostPath:
          path: /etc/lvm
          type: DirectoryOrCreate
        name: lvm-config
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: operator
    app.kubernetes.io/name: unmoor
  name: unmoor-operator
  namespace: unmoor-system
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/component: operator
      app.kubernetes.io/name: unmoor
  template:
    metadata:
      labels:
        app.kubernetes.io/component: operator
        app.kubernetes.io/name: unmoor
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app.kubernetes.io/component: operator
                  app.kubernetes.io/name: unmoor
              topologyKey: kubernetes.io/hostname
            weight: 100
      containers:
      - args:
        - operator
        - --features=volumes,movers,workflows
        - --listen=:8080
        - --log-format=json
        - --max-concurrent-requests=32
        env:
        - name: RUST_LOG
          value: info,kube=off
        - name: UNMOOR_NAMESPACE
          value: unmoor-system
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: POD_UID
          valueFrom:
            fieldRef:
              fieldPath: metadata.uid
        image: localhost/unmoor:0.1.0
        imagePullPolicy: IfNotPresent
        livenessProbe:
          failureThreshold: 6
          httpGet:
            path: /healthz
            port: http
          timeoutSeconds: 5
        name: operator
        ports:
        - containerPort: 8080
          name: http
        readinessProbe:
          httpGet:
            path: /readyz
            port: http
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          requests:
            cpu: 50m
            memory: 64Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
          runAsNonRoot: true
          seccompProfile:
            type: RuntimeDefault
        terminationMessagePolicy: FallbackToLogsOnError
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      serviceAccountName: unmoor-operator
