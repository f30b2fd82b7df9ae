apiVersion: v1
kind: ConfigMap
metadata:
  name: till
data:
  size: small # kpt-set: ${size}
