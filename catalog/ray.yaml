apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: ray}
spec:
  operator: KubeRay
  users:
  - resource: {group: ray.io, versions: [v1], kind: RayCluster, plural: rayclusters}
  - resource: {group: ray.io, versions: [v1], kind: RayService, plural: rayservices}
  - resource: {group: ray.io, versions: [v1], kind: RayJob, plural: rayjobs}
