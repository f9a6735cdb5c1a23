# For `promtool test rules`. In each case, a healthy series beside the faulty one must raise no alert.
rule_files: [../../deploy/chart/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="citebus"}', values: 1x4 0x10}
    alert_rule_test:
      - {eval_time: 4m, alertname: CitebusDown}
      - eval_time: 10m
        alertname: CitebusDown
        exp_alerts: [{exp_labels: {severity: critical}, exp_annotations: {summary: No replica of Citebus answers Prometheus.}}]
  - interval: 1m
    input_series:
      - {series: 'citebus_capacity{service="dense", instance="a"}', values: 64x2 stale}
      - {series: 'citebus_capacity{service="rerank", instance="b"}', values: 64x2 stale}
      - {series: 'citebus_capacity{service="rerank", instance="c"}', values: 64x20}
    alert_rule_test:
      - eval_time: 10m
        alertname: CitebusServiceMissing
        exp_alerts:
          - {exp_labels: {severity: critical, service: dense}, exp_annotations: {summary: The dense service has no replica.}}
  - interval: 1m
    input_series:
      - {series: 'citebus_requests_total{service="answer", outcome="ok"}', values: 0+50x20}
      - {series: 'citebus_requests_total{service="answer", outcome="error"}', values: 0+10x20}
      - {series: 'citebus_requests_total{service="rerank", outcome="ok"}', values: 0+50x20}
      - {series: 'citebus_requests_total{service="rerank", outcome="error"}', values: 0+1x20}
      - {series: 'citebus_requests_total{service="rerank", outcome="busy"}', values: 0+10x20}
      - {series: 'citebus_stages_total{node_type="answer.compose", state="recovered"}', values: 0+5x20}
      - {series: 'citebus_stages_total{node_type="dense.search", state="finished"}', values: 0+5x20}
    alert_rule_test:
      - eval_time: 15m
        alertname: CitebusErrors
        exp_alerts:
          - exp_labels: {severity: critical, service: answer}
            exp_annotations: {summary: More than 5% of the requests to answer fail.}
      - eval_time: 15m
        alertname: CitebusBusy
        exp_alerts:
          - exp_labels: {severity: warning, service: rerank}
            exp_annotations: {summary: The rerank service refuses more than 5% of its requests. Add replicas.}
      - eval_time: 15m
        alertname: CitebusAnswersPartial
        exp_alerts:
          - exp_labels: {severity: warning, node_type: answer.compose}
            exp_annotations: {summary: "Runs go on without the stage answer.compose, or without its LLM."}
  - interval: 1m
    input_series:
      - {series: 'citebus_queue_depth{queue="bulk"}', values: 9x70}
      - {series: 'citebus_jobs_total{kind="ingest", outcome="done"}', values: 0+1x30 30x40}
    alert_rule_test:
      - {eval_time: 30m, alertname: CitebusIngestStuck}
      - eval_time: 65m
        alertname: CitebusIngestStuck
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Jobs wait and none is finished. `citebus status` says why.}
