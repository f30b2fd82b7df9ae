apiVersion: a/v1
kind: A
metadata: {name: a, namespace: a, labels: {l: a}, annotations: {k: a}}
v: old
---
apiVersion: b/v1
kind: B
metadata: {name: b}
v: old
