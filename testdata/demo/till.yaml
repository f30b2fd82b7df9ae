kind: Deployment
apiVersion: apps/v1
metadata:
  name: till

spec:
  # One for each counter.
  replicas: 2 # kpt-set: ${replicas}
  selector: { matchLabels: { app: till } }
  template:
    metadata: { labels: { app: till } }
    spec:
      containers:
        - name: till
          image: 'shop/till:1.4'  # kpt-set: shop/till:${tag}
