---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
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
                        began). For example `10m`, `1h30m` or `7d`.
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
                        began). For example `10m`, `1h30m` or `7d`.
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
                        began). For example `10m`, `1h30m` or `7d`.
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
                      type: object
                  required:
                  - name
                  type: object
                maxItems: 16
                type: array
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
                        began). For example `10m`, `1h30m` or `7d`.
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
              warnings:
                description: What Kubernetes itself may delete, whatever the order or `keep`. The first 20.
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
                description: The claim that this volume was provisioned for. The operator sets it.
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
                    description: Its UID.
                    maxLength: 64
                    type: string
                required:
                - name
                - namespace
                - uid
                type: object
              fsType:
                description: Overrides the class's `fsType`.
                maxLength: 4
                nullable: true
                pattern: ^(ext4|xfs)$
                type: string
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
              sparseLoopDevice:
                description: A sparse file in the agent's state folder, on a loop device.
                nullable: true
                properties:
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
              rule: "[has(self.sparseLoopDevice), has(self.rawBlockDevice), has(self.lvmLogicalVolume)].exists_one(given, given)"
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
            - message: adopt cannot be changed
              rule: >-
                has(self.adopt) == has(oldSelf.adopt) && (!has(self.adopt) || self.adopt ==
                oldSelf.adopt)
            - message: claimRef cannot be changed
              rule: >-
                has(self.claimRef) == has(oldSelf.claimRef) && (!has(self.claimRef) ||
                self.claimRef == oldSelf.claimRef)
            - message: publish cannot be changed
              rule: >-
                has(self.publish) == has(oldSelf.publish) && (!has(self.publish) ||
                self.publish == oldSelf.publish)
            - message: holder cannot be changed
              rule: >-
                has(self.holder) == has(oldSelf.holder) && (!has(self.holder) || self.holder ==
                oldSelf.holder)
            - message: fsType cannot be changed
              rule: >-
                has(self.fsType) == has(oldSelf.fsType) && (!has(self.fsType) || self.fsType ==
                oldSelf.fsType)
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
              sparseFree:
                description: Room for new sparse files, once the present ones have grown to their full size.
                type: string
              sparseSize:
                description: The size of the file system that holds the sparse files.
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
          Its data is never erased.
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
              groupID:
                description: The copy runs in this group, and in no other.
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
                      expected type=raw|xfs|ext4, capacity=10GiB (KB to TB, or KiB to TiB), an
                      optional profile=CLASS, and name=NAME; a name has 2 to 63 lower-case letters, digits
                      and hyphens, and starts with a letter
                    rule: "!self.matches(r'^\\s*#DW\\s+(jobdw|create_persistent)(\\s|$)') || (self.matches(r'^\\s*#DW\\s+\\S+(\\s+(name=[a-z][a-z0-9-]{1,62}|type=(raw|xfs|ext4|gfs2|lustre)|capacity=[0-9]+[KMGT]i?B|profile=\\S+))*\\s*$') && self.matches(r'\\stype=') && self.matches(r'\\scapacity=') && self.matches(r'\\sname='))"
                  - message: >-
                      expected only name=NAME; a name has 2 to 63 lower-case letters, digits and
                      hyphens, and starts with a letter
                    rule: "!self.matches(r'^\\s*#DW\\s+(persistentdw|destroy_persistent)(\\s|$)') || (self.matches(r'^\\s*#DW\\s+\\S+(\\s+(name=[a-z][a-z0-9-]{1,62}))*\\s*$') && self.matches(r'\\sname='))"
                  - message: expected source=PATH and destination=PATH
                    rule: "!self.matches(r'^\\s*#DW\\s+(copy_in|copy_out)(\\s|$)') || (self.matches(r'^\\s*#DW\\s+\\S+(\\s+((source|destination)=\\S+))*\\s*$') && self.matches(r'\\ssource=') && self.matches(r'\\sdestination='))"
                  - message: expected each key only once
                    rule: "!self.matches(r'(?s)\\stype=.*\\stype=|\\scapacity=.*\\scapacity=|\\sname=.*\\sname=|\\sprofile=.*\\sprofile=|\\ssource=.*\\ssource=|\\sdestination=.*\\sdestination=')"
                maxItems: 100
                type: array
              groupID:
                description: That user's group.
                format: int64
                maximum: 4294967294.0
                minimum: 0.0
                type: integer
              hurry:
                default: false
                description: "With Teardown: abandon copies."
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
              userID:
                description: The user that gets the storage, and that copies run as.
                format: int64
                maximum: 4294967294.0
                minimum: 0.0
                type: integer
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
              message:
                description: What it waits for, or which directive failed and why.
                type: string
              nodeName:
                description: The node that has the storage, and so must run the job.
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
                description: Its size.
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
              nodeName:
                description: The node that it lies on.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
              owner:
                description: "The workflow whose Teardown deletes it: its creator until it is complete, and later its destroyer."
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
                description: The StorageClass whose parameters it is made with.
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
                description: A file system, or `raw` for a block device.
                enum:
                - raw
                - xfs
                - ext4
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
            - nodeName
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
  - expression: "!(request.options != null && has(request.options.propagationPolicy) ? request.options.propagationPolicy == 'Orphan' : request.options != null && has(request.options.orphanDependents) ? request.options.orphanDependents : 'orphan' in oldObject.metadata.finalizers || request.resource.group + '/' + request.resource.resource in ['batch/jobs', '/replicationcontrollers']) || oldObject.metadata.?annotations[?'unmoor.dev/keep'].orValue('') == 'true'"
    messageExpression: "'unmoor cannot tell an orphaning delete from consent to delete what this object has. To keep it all, first run: kubectl annotate ' + request.resource.resource + (request.resource.group == '' ? '' : '.' + request.resource.group) + '/' + oldObject.metadata.name + (has(oldObject.metadata.namespace) ? ' -n ' + oldObject.metadata.namespace : '') + ' --overwrite unmoor.dev/keep=true'"
    reason: Forbidden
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
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: unmoor-agent-own-node
spec:
  policyName: unmoor-agent-own-node
  validationActions:
  - Deny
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
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: unmoor-movement-status
spec:
  policyName: unmoor-movement-status
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: unmoor-refuse-delete
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: >-
      oldObject != null && has(oldObject.metadata.annotations) &&
      ('unmoor.dev/protect' in oldObject.metadata.annotations || 'unmoor.dev/blocked' in
      oldObject.metadata.annotations || 'unmoor.dev/ordered' in oldObject.metadata.annotations) &&
      (request.resource.group == 'unmoor.dev' || request.resource.group + '/' +
      request.resource.resource in ['/persistentvolumeclaims', '/persistentvolumes', '/namespaces',
      'apiextensions.k8s.io/customresourcedefinitions'] ||
      oldObject.metadata.?finalizers.orValue([]).exists(name, name.startsWith('unmoor.dev/')))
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
  - expression: "!('unmoor.dev/protect' in variables.marks) || has(oldObject.metadata.deletionTimestamp) || variables.marks['unmoor.dev/protect'] == 'false'"
    message: unmoor refuses this delete; see the annotation unmoor.dev/protect
    messageExpression: "'it is protected: ' + (size(variables.marks['unmoor.dev/protect']) > 2000 || variables.marks['unmoor.dev/protect'].matches('\\\\p{Cc}') ? 'see its annotation' : variables.marks['unmoor.dev/protect']) + '. To lift that: ' + variables.annotate + ' unmoor.dev/protect-'"
    reason: Forbidden
  - expression: "!('unmoor.dev/blocked' in variables.marks) || has(oldObject.metadata.deletionTimestamp)"
    message: unmoor refuses this delete; see the annotation unmoor.dev/blocked
    messageExpression: "'unmoor refuses this delete: ' + (size(variables.marks['unmoor.dev/blocked']) > 2000 || variables.marks['unmoor.dev/blocked'].matches('\\\\p{Cc}') ? 'see its annotation' : variables.marks['unmoor.dev/blocked']) + '. Only while the operator is down, overrule it with: ' + variables.annotate + ' unmoor.dev/blocked-'"
    reason: Forbidden
  - expression: "!('unmoor.dev/ordered' in variables.marks) || !(request.options != null && has(request.options.propagationPolicy) ? request.options.propagationPolicy == 'Foreground' : 'foregroundDeletion' in oldObject.metadata.?finalizers.orValue([]))"
    message: unmoor refuses this delete; see the annotation unmoor.dev/ordered
    messageExpression: "'unmoor refuses a foreground delete: ' + (size(variables.marks['unmoor.dev/ordered']) > 2000 || variables.marks['unmoor.dev/ordered'].matches('\\\\p{Cc}') ? 'see its annotation' : variables.marks['unmoor.dev/ordered']) + '. Only while the operator is down, overrule it with: ' + variables.annotate + ' unmoor.dev/ordered-'"
    reason: Forbidden
  variables:
  - expression: oldObject.metadata.annotations
    name: marks
  - expression: "'kubectl annotate ' + request.resource.resource + (request.resource.group == '' ? '' : '.' + request.resource.group) + '/' + oldObject.metadata.name + (has(oldObject.metadata.namespace) ? ' -n ' + oldObject.metadata.namespace : '')"
    name: annotate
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
  - expression: >-
      object != null || !variables.covered ||
      has(oldObject.metadata.deletionTimestamp)
    messageExpression: "oldObject.status.?phase.orValue('') == 'Bound' ? 'the trash covers this volume, and deleting it would leak its disk. Delete its claim instead' : 'this volume is in the trash. To erase it now: unmoor trash purge pv/' + oldObject.metadata.name + '. ' + 'To take it out of the trash and keep its data for good: kubectl annotate pv/' + oldObject.metadata.name + ' unmoor.dev/trash-'"
    reason: Forbidden
  - expression: "!variables.covered || variables.had == '' || variables.has != '' || object.metadata.?annotations[?'unmoor.dev/trash'].orValue('') == ''"
    messageExpression: "'this would let any claim bind a volume in the trash. Use unmoor restore. ' + 'To take it out of the trash and keep its data for good: kubectl annotate pv/' + oldObject.metadata.name + ' unmoor.dev/trash-'"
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
      oldObject.metadata.?annotations[?'unmoor.dev/trash'].orValue('').contains(oldObject.metadata.uid)
    name: covered
  - expression: oldObject.spec.?claimRef.?uid.orValue('')
    name: had
  - expression: "object == null ? variables.had : object.spec.?claimRef.?uid.orValue('')"
    name: has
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
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: unmoor-operator-marks-only
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: >-
      request.userInfo.username ==
      'system:serviceaccount:unmoor-system:unmoor-operator'
    name: by-the-operator
  - expression: request.resource.group != 'apps' || !has(oldObject.metadata.deletionTimestamp)
    name: not-a-deleted-set
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ""
      apiVersions:
      - "*"
      operations:
      - UPDATE
      resources:
      - namespaces
    - apiGroups:
      - apiextensions.k8s.io
      apiVersions:
      - "*"
      operations:
      - UPDATE
      resources:
      - customresourcedefinitions
    - apiGroups:
      - storage.k8s.io
      apiVersions:
      - "*"
      operations:
      - UPDATE
      resources:
      - storageclasses
    - apiGroups:
      - apps
      apiVersions:
      - "*"
      operations:
      - UPDATE
      resources:
      - statefulsets
  validations:
  - expression: >-
      object.metadata.?labels == oldObject.metadata.?labels &&
      object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences && object.metadata.?generation
      == oldObject.metadata.?generation && object.?mountOptions ==
      oldObject.?mountOptions && object.?allowVolumeExpansion == oldObject.?allowVolumeExpansion &&
      object.?allowedTopologies == oldObject.?allowedTopologies &&
      object.metadata.?annotations.orValue({}).all(key, key.startsWith('unmoor.dev/') ||
      oldObject.metadata.?annotations[?key] == object.metadata.?annotations[?key]) &&
      object.metadata.?finalizers.orValue([]).all(name, name.startsWith('unmoor.dev/') || name in
      oldObject.metadata.?finalizers.orValue([])) &&
      oldObject.metadata.?annotations.orValue({}).all(key, key.startsWith('unmoor.dev/') || object.metadata.?annotations[?key] ==
      oldObject.metadata.?annotations[?key]) &&
      oldObject.metadata.?finalizers.orValue([]).all(name, name.startsWith('unmoor.dev/') || name in
      object.metadata.?finalizers.orValue([]))
    message: unmoor may change only the annotations and finalizers under unmoor.dev/ here
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: unmoor-operator-marks-only
spec:
  policyName: unmoor-operator-marks-only
  validationActions:
  - Deny
