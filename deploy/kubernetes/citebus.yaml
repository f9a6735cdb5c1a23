# The gateway and the services. docs/cluster.md says which servers and secrets they need.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: citebus}
    data:
      CITEBUS_NATS__URL: nats://nats:4222
      CITEBUS_WEAVIATE__URL: http://weaviate:80
      CITEBUS_WEAVIATE__GRPC_URL: http://weaviate-grpc:50051
      CITEBUS_OPENSEARCH__URL: https://opensearch:9200
      CITEBUS_ORIGINALS__LOCATION: s3://citebus/originals
      CITEBUS_LLM__BASE_URL: ""
      CITEBUS_MODELS__THREADS: "2"
      OTEL_EXPORTER_OTLP_ENDPOINT: http://collector:4318

  - apiVersion: v1
    kind: Service
    metadata: {name: gateway}
    spec:
      selector: {citebus: gateway}
      ports: [{name: grpc, port: 50051, appProtocol: grpc}, {name: http, port: 8765}]

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: gateway}
    spec:
      selector: {matchLabels: {citebus: gateway}}
      template:
        metadata: {labels: {citebus: gateway}, annotations: &scraped {prometheus.io/scrape: "true", prometheus.io/port: "9464"}}
        spec: &pod
          terminationGracePeriodSeconds: 40
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext: {runAsNonRoot: true, fsGroup: 10001}
          volumes: [{name: data, emptyDir: {}}, {name: models, emptyDir: {}}, {name: tmp, emptyDir: {}}]
          containers:
            - &container
              name: citebus
              image: citebus:0.1.0
              ports: [{name: monitor, containerPort: 9464}]
              startupProbe: {httpGet: {path: /healthz, port: monitor}, periodSeconds: 5, failureThreshold: 60}
              livenessProbe: {httpGet: {path: /healthz, port: monitor}, timeoutSeconds: 5}
              readinessProbe: {httpGet: {path: /readyz, port: monitor}, periodSeconds: 5, timeoutSeconds: 5}
              securityContext: {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
              volumeMounts: [{name: data, mountPath: /data}, {name: models, mountPath: /models}, {name: tmp, mountPath: /tmp}]
              # Time for the gateway's Service to stop sending requests here.
              lifecycle: {preStop: {exec: {command: [sleep, "5"]}}}
              args: [serve, gateway]
              envFrom: [&settings {configMapRef: {name: citebus}}, &bus {secretRef: {name: citebus-nats}}, {secretRef: {name: citebus-catalog}}, {secretRef: {name: citebus-admin}}]
              resources: {requests: {cpu: "500m", memory: 512Mi}}
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: gateway}
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: gateway}
      minReplicas: 2
      maxReplicas: 6
      metrics: &busy [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}]

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: intent}
    spec:
      selector: {matchLabels: {citebus: intent}}
      template:
        metadata: {labels: {citebus: intent}, annotations: *scraped}
        spec:
          <<: *pod
          containers:
            - <<: *container
              args: [serve, intent]
              envFrom: [*settings, *bus]
              resources: {requests: {cpu: "250m", memory: 512Mi}}
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: intent}
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: intent}
      minReplicas: 2
      maxReplicas: 4
      metrics: *busy

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: planner}
    spec:
      selector: {matchLabels: {citebus: planner}}
      template:
        metadata: {labels: {citebus: planner}, annotations: *scraped}
        spec:
          <<: *pod
          containers:
            - <<: *container
              args: [serve, planner]
              envFrom: [*settings, *bus, {secretRef: {name: citebus-llm, optional: true}}]
              resources: {requests: {cpu: "100m", memory: 256Mi}}
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: planner}
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: planner}
      minReplicas: 2
      maxReplicas: 4
      metrics: *busy

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: research}
    spec:
      selector: {matchLabels: {citebus: research}}
      template:
        metadata: {labels: {citebus: research}, annotations: *scraped}
        spec:
          <<: *pod
          containers:
            - <<: *container
              args: [serve, research]
              envFrom:
                - *settings
                - *bus
                - {secretRef: {name: citebus-llm, optional: true}}
                - {secretRef: {name: citebus-providers, optional: true}}
              resources: {requests: {cpu: "250m", memory: 512Mi}}
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: research}
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: research}
      minReplicas: 2
      maxReplicas: 4
      metrics: *busy

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: dense}
    spec:
      selector: {matchLabels: {citebus: dense}}
      template:
        metadata: {labels: {citebus: dense}, annotations: *scraped}
        spec:
          <<: *pod
          containers:
            - <<: *container
              args: [serve, dense]
              envFrom: [*settings, *bus, {secretRef: {name: citebus-weaviate}}]
              resources: {requests: {cpu: "2", memory: 1Gi}}
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: dense}
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: dense}
      minReplicas: 2
      maxReplicas: 8
      metrics: *busy

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: sparse}
    spec:
      selector: {matchLabels: {citebus: sparse}}
      template:
        metadata: {labels: {citebus: sparse}, annotations: *scraped}
        spec:
          <<: *pod
          containers:
            - <<: *container
              args: [serve, sparse]
              envFrom: [*settings, *bus, {secretRef: {name: citebus-opensearch}}]
              resources: {requests: {cpu: "250m", memory: 256Mi}}
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: sparse}
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: sparse}
      minReplicas: 2
      maxReplicas: 4
      metrics: *busy

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: rerank}
    spec:
      selector: {matchLabels: {citebus: rerank}}
      template:
        metadata: {labels: {citebus: rerank}, annotations: *scraped}
        spec:
          <<: *pod
          containers:
            - <<: *container
              args: [serve, rerank]
              envFrom: [*settings, *bus, {secretRef: {name: citebus-llm, optional: true}}]
              resources: {requests: {cpu: "2", memory: 1Gi}}
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: rerank}
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: rerank}
      minReplicas: 2
      maxReplicas: 16
      metrics: *busy

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: answer}
    spec:
      selector: {matchLabels: {citebus: answer}}
      template:
        metadata: {labels: {citebus: answer}, annotations: *scraped}
        spec:
          <<: *pod
          containers:
            - <<: *container
              args: [serve, answer]
              envFrom: [*settings, *bus, {secretRef: {name: citebus-llm, optional: true}}]
              resources: {requests: {cpu: "2", memory: 1Gi}}
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: answer}
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: answer}
      minReplicas: 2
      maxReplicas: 8
      metrics: *busy

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: scan}
    spec:
      selector: {matchLabels: {citebus: scan}}
      template:
        metadata: {labels: {citebus: scan}, annotations: *scraped}
        spec:
          <<: *pod
          containers:
            - <<: *container
              args: [serve, scan]
              envFrom: [*settings, *bus, {secretRef: {name: citebus-llm, optional: true}}]
              resources: {requests: {cpu: "2", memory: 1Gi}}
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: scan}
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: scan}
      minReplicas: 2
      maxReplicas: 8
      metrics: *busy

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: ingest}
    spec:
      selector: {matchLabels: {citebus: ingest}}
      template:
        metadata: {labels: {citebus: ingest}, annotations: *scraped}
        spec:
          <<: *pod
          containers:
            - <<: *container
              args: [serve, ingest]
              envFrom: [*settings, *bus, {secretRef: {name: citebus-catalog}}]
              resources: {requests: {cpu: "1", memory: 2Gi}}
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: ingest}
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: ingest}
      minReplicas: 1
      maxReplicas: 8
      metrics: *busy
