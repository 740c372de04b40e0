apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: minio}
spec:
  operator: MinIO
  read: minio/operator 0ee2c254
  owners:
  - resource: {group: minio.min.io, versions: [v2], kind: Tenant, plural: tenants}
    claims:
    - matchLabels:
        v1.min.io/tenant: ${owner.metadata.name}
    scaleDown: {}
    policy: {}
