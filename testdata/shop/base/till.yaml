apiVersion: apps/v1
kind: Deployment
metadata:
  name: till
spec:
  replicas: 2 # One for each counter.
  selector:
    matchLabels: {app: till}
  template:
    metadata:
      labels: {app: till}
    spec:
      containers:
        - name: till
          image: shop/till:1.4
