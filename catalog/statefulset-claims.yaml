apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: statefulset-claims}
spec:
  operator: Kubernetes
  read: kubernetes/kubernetes 1.33
  owners:
  - resource: {group: apps, versions: [v1], kind: StatefulSet, plural: statefulsets}
    claims:
    # The name is <template>-<name>-<ordinal>, but `data` of `db-logs` and `data-db` of `logs` give the same one.
    # Kubernetes puts a set's matchLabels on the claims that it makes, which tells them apart. A claim with no
    # labels at all was made by hand, and goes by its name.
    - where: >-
        owner.spec.?volumeClaimTemplates.orValue([])
        .map(t, t.metadata.name + "-" + owner.metadata.name + "-")
        .exists(stem, object.metadata.name.startsWith(stem)
        && object.metadata.name.substring(size(stem)).matches("^(0|[1-9][0-9]*)$"))
        && (size(object.metadata.labels) == 0
        || owner.spec.selector.?matchLabels.orValue({}).all(key, key in object.metadata.labels
        && object.metadata.labels[key] == owner.spec.selector.matchLabels[key]))
      example:
        name: files-NAME-0
        labels: {set: NAME}
        owner:
          spec:
            replicas: 0
            selector: {matchLabels: {set: NAME}}
            template: {metadata: {labels: {set: NAME}}, spec: {containers: [{name: main, image: none}]}}
            volumeClaimTemplates:
            - {metadata: {name: files}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
    onDelete:
      keepBy: set spec.persistentVolumeClaimRetentionPolicy.whenDeleted to Retain
    scaleDown: {}
    policy:
      overrides: "whenDeleted: Retain"
      keptIf: owner.metadata.?ownerReferences.orValue([]).exists(it, it.?controller.orValue(false))
      note: |-
        A set that has a controller keeps its claims. An operator may have copied the label, and may delete the
        set only to stop it or to make it again. Use that operator's own policy.
