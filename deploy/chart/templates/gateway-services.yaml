apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-gateway
  labels: {{- include "citebus.selector" . | nindent 4 }}
spec:
  selector: {{- include "citebus.selector" . | nindent 4 }}
    app.kubernetes.io/component: gateway
  ports:
    - {name: http, port: 8765, targetPort: http}
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: grpc}
---
# A gRPC client keeps its connection, so it spreads its calls only if it learns the address of each gateway.
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-grpc
  labels: {{- include "citebus.selector" . | nindent 4 }}
spec:
  clusterIP: None
  selector: {{- include "citebus.selector" . | nindent 4 }}
    app.kubernetes.io/component: gateway
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: grpc}
