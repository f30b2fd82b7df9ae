apiVersion: v1
kind: ConfigMap
metadata:
  name: till
  namespace: shop
  labels: {tier: web}
  annotations: {team: a}
