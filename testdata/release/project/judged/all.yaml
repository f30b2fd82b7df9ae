apiVersion: example.com/v1
kind: Till
metadata: {name: a}
---
apiVersion: example.com/v1
kind: Safe
metadata: {name: a}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: a}
date: {}
