apiVersion: apps/v1
kind: Deployment
metadata:
  name: till
spec:
  replica: 1
