apiVersion: v2
name: unmoor
description: Makes deleting storage on Kubernetes safe
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.33.0-0"
keywords: [storage, deletion, finalizers]
