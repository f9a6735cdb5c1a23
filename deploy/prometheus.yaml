global:
  scrape_interval: 15s
rule_files: [alerts.yaml]
scrape_configs:
  # A service's name resolves to each of its replicas.
  - job_name: citebus
    dns_sd_configs:
      - {type: A, port: 9464, names: [gateway, intent, planner, dense, sparse, rerank, answer, ingest, scan, research]}
