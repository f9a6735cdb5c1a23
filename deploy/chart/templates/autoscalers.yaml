{{- range $name, $service := include "citebus.services" . | fromYaml }}
{{- if $service.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
  labels: {{- include "citebus.selector" $ | nindent 4 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ $.Release.Name }}-{{ $name }}}
  minReplicas: {{ $service.replicas }}
  maxReplicas: {{ max $service.replicas $service.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: {{ $service.autoscaling.cpuPercent }}}}
    {{- range $service.autoscaling.metrics }}
    - {{ toJson . }}
    {{- end }}
{{- end }}
{{- end }}
