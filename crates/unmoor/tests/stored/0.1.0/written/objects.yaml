# Only the test of the health check reads these. The samples of 0.1.0 are in the folder above.
items:
- kind: LocalVolume
  metadata: {generation: 1}
  status: {observedGeneration: 1, phase: Available, conditions: [{type: Ready, status: 'True', message: ''}]}
- kind: SharedFileSystem
  metadata: {generation: 1}
  status: {observedGeneration: 1, conditions: [{type: Ready, status: 'True', message: ''}]}
- kind: DataMover
  metadata: {generation: 1}
  status: {observedGeneration: 1, conditions: [{type: Ready, status: 'False', message: is not ready}]}
- kind: StorageNode
  metadata: {generation: 2}
  status: {observedGeneration: 2, conditions: [{type: Ready, status: 'False', message: its Lease has lapsed}]}
- kind: PersistentStorage
  metadata: {generation: 1}
  status: {observedGeneration: 1, conditions: [{type: Ready, status: 'False', message: is a consumer}]}
- kind: Workflow
  metadata: {generation: 7}
  status: {observedGeneration: 7, status: Error, message: the copy was cancelled, conditions: [{type: Ready, status: 'False', message: the copy was cancelled}]}
- kind: DataMovement
  metadata: {generation: 2}
  status: {observedGeneration: 2, status: Cancelled, message: the copy was cancelled, conditions: [{type: Finished, status: 'True', message: the copy was cancelled}]}
