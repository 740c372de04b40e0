apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: kubevirt}
spec:
  operator: KubeVirt
  users:
  - resource: {group: kubevirt.io, versions: [v1], kind: VirtualMachine, plural: virtualmachines}
    fields:
    - path: spec.template.spec.volumes.dataVolume.name
    - path: spec.template.spec.volumes.memoryDump.claimName
    - path: spec.dataVolumeTemplates.metadata.name
  - resource: {group: kubevirt.io, versions: [v1], kind: VirtualMachineInstance, plural: virtualmachineinstances}
    fields:
    - path: spec.volumes.dataVolume.name
    - path: spec.volumes.memoryDump.claimName
  - resource: {group: cdi.kubevirt.io, versions: [v1beta1], kind: DataVolume, plural: datavolumes}
    fields:
    - path: metadata.name
    # It is unconfirmed that a clone is done with its source once it has succeeded.
    - {path: spec.source.pvc.name, namespacePath: spec.source.pvc.namespace}
