{{- range $name, $service := include "citebus.services" . | fromYaml }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
  labels: {{- include "citebus.selector" $ | nindent 4 }}
spec:
  {{- if not $service.autoscaling.enabled }}
  replicas: {{ $service.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- include "citebus.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $name }}
  template:
    metadata:
      labels: {{- include "citebus.selector" $ | nindent 8 }}
        app.kubernetes.io/component: {{ $name }}
      annotations:
        # A change of the settings restarts the pods.
        checksum/settings: {{ include "citebus.settings" $ | sha256sum }}
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      terminationGracePeriodSeconds: 40
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      imagePullSecrets: {{ toJson $.Values.image.pullSecrets }}
      nodeSelector: {{ toJson $service.nodeSelector }}
      tolerations: {{ toJson $service.tolerations }}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        {{- if $.Values.modelsClaim }}
        - {name: models, persistentVolumeClaim: {claimName: {{ quote $.Values.modelsClaim }}}}
        {{- else }}
        - {name: models, emptyDir: {}}
        {{- end }}
        {{- if $.Values.natsTls.secret }}
        - {name: nats-tls, secret: {secretName: {{ quote $.Values.natsTls.secret }}}}
        {{- end }}
        {{- range $service.volumes }}
        - {{ toJson . }}
        {{- end }}
      containers:
        - name: citebus
          image: "{{ $.Values.image.repository }}:{{ $.Values.image.tag | default $.Chart.AppVersion }}"
          args: [serve, {{ $name }}]
          envFrom:
            - configMapRef: {name: {{ $.Release.Name }}-settings}
            {{- range prepend $service.secrets "nats" }}
            - secretRef: {{ required (printf "There is no secret %s among the values." .) (get $.Values.secrets .) | toJson }}
            {{- end }}
          {{- with $service.settings }}
          env:
            {{- range $setting, $value := . }}
            - {name: {{ $setting }}, value: {{ include "citebus.value" $value }}}
            {{- end }}
          {{- end }}
          ports:
            - {name: monitor, containerPort: 9464}
            {{- if eq $name "gateway" }}
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8765}
            {{- end }}
          startupProbe: {httpGet: {path: /healthz, port: monitor}, periodSeconds: 5, failureThreshold: 60}
          livenessProbe: {httpGet: {path: /healthz, port: monitor}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /readyz, port: monitor}, periodSeconds: 5, timeoutSeconds: 5}
          # Time for the gateway's Services to stop sending requests here.
          lifecycle: {preStop: {exec: {command: [sleep, "5"]}}}
          securityContext: {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          resources: {{ toJson $service.resources }}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            - {name: models, mountPath: /models}
            {{- if $.Values.natsTls.secret }}
            - {name: nats-tls, mountPath: /nats-tls, readOnly: true}
            {{- end }}
            {{- range $service.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
{{- end }}
