# What the ready policies lack: claims under `stages`, and claims that several owners match.
apiVersion: unmoor.dev/v1alpha1
kind: TeardownPolicy
metadata:
  name: tenant-claims
spec:
  owner: {apiVersion: example.com/v1, kind: Tenant}
  stages:
  - name: claims
    delete:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      matchLabels: {application: tenants}
      where: owner.metadata.name in object.metadata.labels
