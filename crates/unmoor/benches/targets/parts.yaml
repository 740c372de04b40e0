apiVersion: unmoor.dev/v1alpha1
kind: TeardownPolicy
metadata: {name: parts}
spec:
  owner: {apiVersion: acid.zalan.do/v1, kind: postgresql}
  stages:
  - name: parts
    delete:
    - {apiVersion: v1, kind: ConfigMap, matchLabels: {part-of: "${owner.metadata.name}"}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unmoor-policy-parts
  labels: {unmoor.dev/aggregate-to-operator: "true"}
rules:
- {apiGroups: [acid.zalan.do], resources: [postgresqls], verbs: [get, list, watch, patch]}
- {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, delete]}
- {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], resourceNames: [unmoor-policy-parts], verbs: [patch]}
