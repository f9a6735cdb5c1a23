{{- if .Values.networkPolicy.enabled }}
# The services talk only through NATS, so nothing needs to reach them but Prometheus.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "citebus.selector" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "citebus.selector" . | nindent 6 }}
  policyTypes: [Ingress{{ if .Values.networkPolicy.egress }}, Egress{{ end }}]
  ingress:
    - ports: [{port: monitor}]
      from: {{ toJson .Values.networkPolicy.monitorFrom }}
  {{- with .Values.networkPolicy.egress }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- range . }}
    - {{ toJson . }}
    {{- end }}
  {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ .Release.Name }}-gateway
  labels: {{- include "citebus.selector" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "citebus.selector" . | nindent 6 }}
      app.kubernetes.io/component: gateway
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: http}, {port: grpc}]
      from: {{ toJson .Values.networkPolicy.gatewayFrom }}
{{- end }}
