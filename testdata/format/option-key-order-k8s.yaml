# style: key-order=k8s
data: {b: x, a: y}
metadata:
  namespace: shop
  name: till
kind: ConfigMap
apiVersion: v1
