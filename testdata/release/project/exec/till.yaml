apiVersion: v1
kind: ConfigMap
metadata:
  name: till
  namespace: shop
data:
  size: small
