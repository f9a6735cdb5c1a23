# make secrets && docker compose up --build --wait
name: citebus

x-service: &service
  image: citebus:0.1.0
  pull_policy: never
  restart: unless-stopped
  stop_grace_period: 35s
  read_only: true
  tmpfs: [/tmp, "/data:uid=10001"]
  cap_drop: [ALL]
  volumes: ["models:/models"]
  # Any further setting, as CITEBUS_NAME=VALUE. What is named under `environment` beats it.
  env_file: [{path: citebus.env, required: false}]
  environment: &environment
    CITEBUS_NATS__URL: nats://nats:4222
    CITEBUS_NATS__TOKEN: ${NATS_TOKEN:?Run make secrets}
    CITEBUS_LLM__BASE_URL: ${LLM_URL:-}
    CITEBUS_LLM__MODEL: ${LLM_MODEL:-}
    CITEBUS_LLM__API_KEY: ${LLM_KEY:-}
    OTEL_EXPORTER_OTLP_ENDPOINT: http://collector:4318
  healthcheck:
    test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:9464/readyz')"]
    interval: 10s
    # The first start downloads the models.
    start_period: 5m
  depends_on:
    nats: &healthy {condition: service_healthy}

x-catalog: &catalog
  CITEBUS_CATALOG__URL: postgresql://citebus:${POSTGRES_PASSWORD:?Run make secrets}@postgres/citebus
  CITEBUS_ORIGINALS__LOCATION: /originals

x-check: &check {interval: 10s, start_period: 2m}

services:
  gateway:
    <<: *service
    # The services use the image that this builds.
    build: {context: ., dockerfile: deploy/Dockerfile}
    command: [serve, gateway]
    environment:
      <<: [*environment, *catalog]
      CITEBUS_ADMIN_KEY: ${ADMIN_KEY:?Run make secrets}
      CITEBUS_TRACE_URL: http://127.0.0.1:16686/trace/{trace_id}
    volumes: ["originals:/originals"]
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:8765:8765"]
    depends_on: {nats: *healthy, postgres: *healthy}
  ingest:
    <<: *service
    command: [serve, ingest]
    environment:
      <<: [*environment, *catalog]
    volumes: ["originals:/originals", "models:/models"]
    depends_on: {nats: *healthy, postgres: *healthy}
  dense:
    <<: *service
    command: [serve, dense]
    environment:
      <<: *environment
      CITEBUS_WEAVIATE__URL: http://weaviate:8080
      CITEBUS_WEAVIATE__API_KEY: ${WEAVIATE_KEY:?Run make secrets}
    depends_on: {nats: *healthy, weaviate: *healthy}
  sparse:
    <<: *service
    command: [serve, sparse]
    environment:
      <<: *environment
      CITEBUS_OPENSEARCH__URL: http://opensearch:9200
      CITEBUS_OPENSEARCH__PASSWORD: ${OPENSEARCH_PASSWORD:?Run make secrets}
    depends_on: {nats: *healthy, opensearch: *healthy}
  intent: {<<: *service, command: [serve, intent]}
  planner: {<<: *service, command: [serve, planner]}
  rerank: {<<: *service, command: [serve, rerank]}
  answer: {<<: *service, command: [serve, answer]}
  scan: {<<: *service, command: [serve, scan]}
  research:
    <<: *service
    command: [serve, research]
    environment:
      <<: *environment
      CITEBUS_RESEARCH__PROVIDERS__OPENALEX__API_KEY: ${OPENALEX_KEY:-}
      CITEBUS_RESEARCH__PROVIDERS__SEMANTIC_SCHOLAR__API_KEY: ${SEMANTIC_SCHOLAR_KEY:-}
      CITEBUS_RESEARCH__PROVIDERS__PUBMED__API_KEY: ${PUBMED_KEY:-}

  nats:
    image: nats:2.11.8-alpine
    restart: unless-stopped
    command: [--jetstream, --store_dir, /data, --http_port, "8222", --auth, "${NATS_TOKEN:?Run make secrets}"]
    volumes: ["nats:/data"]
    healthcheck: {<<: *check, test: [CMD, wget, -qO-, "http://127.0.0.1:8222/healthz"]}
  postgres:
    image: postgres:17.6-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: citebus
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Run make secrets}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck: {<<: *check, test: [CMD, pg_isready, -h, 127.0.0.1, -U, citebus]}
  weaviate:
    image: semitechnologies/weaviate:1.39.0
    restart: unless-stopped
    environment:
      AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED: "false"
      AUTHENTICATION_APIKEY_ENABLED: "true"
      AUTHENTICATION_APIKEY_USERS: citebus
      AUTHENTICATION_APIKEY_ALLOWED_KEYS: ${WEAVIATE_KEY:?Run make secrets}
      AUTOSCHEMA_ENABLED: "false"
      CLUSTER_HOSTNAME: weaviate
      DISABLE_TELEMETRY: "true"
      PERSISTENCE_DATA_PATH: /var/lib/weaviate
    volumes: ["weaviate:/var/lib/weaviate"]
    healthcheck: {<<: *check, test: [CMD, wget, -qO-, "http://127.0.0.1:8080/v1/.well-known/ready"]}
  opensearch:
    image: opensearchproject/opensearch:3.5.0
    restart: unless-stopped
    environment:
      discovery.type: single-node
      # The password is still asked for. The port is not published, and the demo certificate would not verify.
      plugins.security.ssl.http.enabled: "false"
      OPENSEARCH_INITIAL_ADMIN_PASSWORD: ${OPENSEARCH_PASSWORD:?Run make secrets}
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
    volumes: ["opensearch:/usr/share/opensearch/data"]
    healthcheck:
      <<: *check
      test: [CMD-SHELL, 'curl -fsu "admin:$$OPENSEARCH_INITIAL_ADMIN_PASSWORD" http://127.0.0.1:9200/_cluster/health']

  # LLM_URL=http://vllm:8000/v1 docker compose --profile llm up. It needs an NVIDIA GPU with 16 GB.
  vllm:
    image: vllm/vllm-openai:v0.35.0
    profiles: [llm]
    restart: unless-stopped
    command: >-
      ${LLM_MODEL:-Qwen/Qwen3-4B-Instruct-2507} --max-model-len 16384
      ${LLM_REASONING_PARSER:+--reasoning-parser ${LLM_REASONING_PARSER}} ${VLLM_OPTIONS:-}
    environment: {VLLM_API_KEY: "${LLM_KEY:-}", VLLM_NO_USAGE_STATS: "1", HF_HUB_DISABLE_TELEMETRY: "1"}
    ipc: host
    volumes: ["vllm:/root/.cache/huggingface"]
    deploy: {resources: {reservations: {devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]}}}
    healthcheck: {test: [CMD, curl, -fs, "http://127.0.0.1:8000/health"], interval: 10s, start_period: 30m}

  collector:
    # The image holds no program that could check its health, and Citebus goes on without it.
    image: otel/opentelemetry-collector:0.135.0
    restart: unless-stopped
    volumes: ["./deploy/collector.yaml:/etc/otelcol/config.yaml:ro"]
  jaeger:
    image: jaegertracing/jaeger:2.10.0
    restart: unless-stopped
    ports: ["127.0.0.1:16686:16686"]
    healthcheck: {<<: *check, test: [CMD, wget, -qO-, "http://127.0.0.1:16686/api/services"]}
  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    volumes:
      - ./deploy/prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/chart/alerts.yaml:/etc/prometheus/alerts.yaml:ro
      - prometheus:/prometheus
    healthcheck: {<<: *check, test: [CMD, wget, -qO-, "http://127.0.0.1:9090/-/ready"]}
  grafana:
    image: grafana/grafana:12.1.1
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?Run make secrets}
      GF_SECURITY_DISABLE_GRAVATAR: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]
    healthcheck: {<<: *check, test: [CMD, wget, -qO-, "http://127.0.0.1:3000/api/health"]}

volumes: {models: {}, originals: {}, nats: {}, postgres: {}, weaviate: {}, opensearch: {}, vllm: {}, prometheus: {}, grafana: {}}
