{{- if .Values.prometheusOperator.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ .Release.Name }}
  labels: {{ toJson .Values.prometheusOperator.labels }}
spec:
  selector:
    matchLabels: {{- include "citebus.selector" . | nindent 6 }}
  # The alerts and the dashboards expect the job to be "citebus".
  jobLabel: app.kubernetes.io/name
  podMetricsEndpoints: [{port: monitor}]
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ .Release.Name }}
  labels: {{ toJson .Values.prometheusOperator.labels }}
spec: {{- .Files.Get "alerts.yaml" | nindent 2 }}
{{- end }}
