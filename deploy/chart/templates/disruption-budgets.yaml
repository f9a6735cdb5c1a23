{{- range $name, $service := include "citebus.services" . | fromYaml }}
{{- if $service.disruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
  labels: {{- include "citebus.selector" $ | nindent 4 }}
spec:
  maxUnavailable: {{ $service.disruptionBudget.maxUnavailable }}
  selector:
    matchLabels: {{- include "citebus.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $name }}
{{- end }}
{{- end }}
