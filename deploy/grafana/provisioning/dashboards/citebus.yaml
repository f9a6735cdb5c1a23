apiVersion: 1
providers:
  - {name: Citebus, type: file, options: {path: /etc/grafana/dashboards}}
