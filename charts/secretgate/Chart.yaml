apiVersion: v2
name: secretgate
description: An admission webhook that governs Kubernetes Secrets
type: application
version: 0.3.0
appVersion: 0.3.0
kubeVersion: '>=1.30.0-0'
