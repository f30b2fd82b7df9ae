apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  by-value: small
  put-value: huge
