groups:
  - name: citebus
    rules:
      - alert: CitebusDown
        expr: absent(up{job="citebus"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: No replica of Citebus answers Prometheus.}
      - alert: CitebusServiceMissing
        expr: count by (service) (max_over_time(citebus_capacity[6h])) unless count by (service) (citebus_capacity)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "The {{ $labels.service }} service has no replica."}
      - alert: CitebusErrors
        expr: >-
          sum by (service) (rate(citebus_requests_total{outcome="error"}[5m]))
          / sum by (service) (rate(citebus_requests_total[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations: {summary: "More than 5% of the requests to {{ $labels.service }} fail."}
      - alert: CitebusBusy
        expr: >-
          sum by (service) (rate(citebus_requests_total{outcome="busy"}[5m]))
          / sum by (service) (rate(citebus_requests_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The {{ $labels.service }} service refuses more than 5% of its requests. Add replicas."}
      - alert: CitebusAnswersPartial
        expr: >-
          sum by (node_type) (rate(citebus_stages_total{state=~"recovered|failed"}[5m]))
          / sum by (node_type) (rate(citebus_stages_total[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Runs go on without the stage {{ $labels.node_type }}, or without its LLM."}
      - alert: CitebusIngestStuck
        expr: max(citebus_queue_depth) > 0 unless sum(increase(citebus_jobs_total{outcome="done"}[15m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: Jobs wait and none is finished. `citebus status` says why.}
