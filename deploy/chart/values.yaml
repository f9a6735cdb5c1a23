# docs/cluster.md says which servers and secrets the chart needs.
image:
  repository: citebus
  # The default is the chart's appVersion.
  tag: ""
  pullSecrets: []

# For every service. They are described in docs/settings.md. A value that is a map or a list is passed as JSON.
settings:
  CITEBUS_NATS__URL: nats://nats:4222
  CITEBUS_WEAVIATE__URL: http://weaviate:80
  CITEBUS_WEAVIATE__GRPC_URL: http://weaviate-grpc:50051
  CITEBUS_OPENSEARCH__URL: https://opensearch:9200
  CITEBUS_ORIGINALS__LOCATION: s3://citebus/originals
  CITEBUS_MODELS__THREADS: 2

# The names of the secrets that hold further settings. A service gets only those that it lists below.
secrets:
  nats: {name: citebus-nats}
  catalog: {name: citebus-catalog}
  admin: {name: citebus-admin}
  weaviate: {name: citebus-weaviate}
  opensearch: {name: citebus-opensearch}
  llm: {name: citebus-llm, optional: true}
  providers: {name: citebus-providers, optional: true}
  oidc: {name: citebus-oidc, optional: true}

# A secret with ca.crt, the private authority of NATS. With clientCertificate, also with tls.crt and tls.key.
natsTls:
  secret: ""
  clientCertificate: false

# A claim that many pods can mount, so that a new pod need not download the models.
modelsClaim: ""

# What each of the services below has unless it says otherwise.
defaults:
  # With autoscaling, this is the fewest.
  replicas: 2
  autoscaling: {enabled: true, maxReplicas: 4, cpuPercent: 70, metrics: []}
  disruptionBudget: {enabled: true, maxUnavailable: 1}
  resources: {requests: {cpu: 250m, memory: 512Mi}}
  secrets: []
  settings: {}
  volumes: []
  volumeMounts: []
  nodeSelector: {}
  tolerations: []

services:
  gateway:
    secrets: [catalog, admin, oidc]
    autoscaling: {maxReplicas: 6}
    resources: {requests: {cpu: 500m}}
  intent: {}
  planner:
    secrets: [llm]
    resources: {requests: {cpu: 100m, memory: 256Mi}}
  dense:
    secrets: [weaviate]
    autoscaling: {maxReplicas: 8}
    resources: {requests: {cpu: "2", memory: 1Gi}}
  sparse:
    secrets: [opensearch]
    resources: {requests: {memory: 256Mi}}
  rerank:
    secrets: [llm]
    autoscaling: {maxReplicas: 16}
    resources: {requests: {cpu: "2", memory: 1Gi}}
  answer:
    secrets: [llm]
    autoscaling: {maxReplicas: 8}
    resources: {requests: {cpu: "2", memory: 1Gi}}
  scan:
    secrets: [llm]
    autoscaling: {maxReplicas: 8}
    resources: {requests: {cpu: "2", memory: 1Gi}}
  research:
    secrets: [llm, providers]
    resources: {requests: {cpu: "1", memory: 1Gi}}
  ingest:
    secrets: [catalog]
    replicas: 1
    autoscaling: {maxReplicas: 8}
    resources: {requests: {cpu: "1", memory: 2Gi}}

# For the HTTP port: the Studio, the HTTP API, /v1 and /mcp. Its host is also the default of CITEBUS_PUBLIC_URL.
ingress:
  enabled: false
  host: ""
  className: ""
  tlsSecret: ""
  # Allow large bodies and long, unbuffered replies here, in the way that your controller takes.
  annotations: {}

networkPolicy:
  enabled: true
  # Who may call the gateway, and who may read the metrics. Each is a list of a policy's peers. Empty allows anyone.
  gatewayFrom: []
  monitorFrom: []
  # If there are rules here, the pods may reach only DNS and what these allow.
  egress: []

# A PodMonitor, and a PrometheusRule with alerts.yaml. They need the Prometheus Operator.
prometheusOperator:
  enabled: false
  labels: {}
