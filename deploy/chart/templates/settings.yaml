apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-settings
  labels: {{- include "citebus.selector" . | nindent 4 }}
data: {{- include "citebus.settings" . | trim | nindent 2 }}
