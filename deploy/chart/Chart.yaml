apiVersion: v2
name: citebus
description: Retrieval pipelines that answer from your documents and show their evidence.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
