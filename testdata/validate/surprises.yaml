# An API server accepts each of these documents, though they look as if they broke a rule.
apiVersion: v1
kind: LimitRange
metadata: {}
spec: {limits: [{type: Container, max: {cpu: 0.0001}, default: {cpu: 0.0009}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: defaults, labels: {a: null}, creationTimestamp: null}
spec:
  restartPolicy: ""
  dnsPolicy: ""
  serviceAccountName: a
  serviceAccount: Not Used
  terminationGracePeriodSeconds: -1
  hostAliases: [{ip: 010.000.0.1}]
  containers:
    - name: a
      image: Any Text
      imagePullPolicy: ""
      ports: [{containerPort: 80, hostPort: 0, name: "", protocol: ""}, {containerPort: 80}]
      env: [{name: a}, {name: a, valueFrom: null}]
      envFrom: [{secretRef: {name: a-}}]
      livenessProbe: {exec: null, httpGet: {port: 80}, successThreshold: 0}
      resources: {requests: {memory: 1073741824, cpu: 1100m}, limits: {memory: 1Gi, cpu: 1.1}}
status: {conditions: [{}], qosClass: Any}
---
apiVersion: v1
kind: Service
metadata: {name: zeros}
spec: {type: "", clusterIP: "", ports: [{port: 80, targetPort: 0, nodePort: 0}], sessionAffinityConfig: {clientIP: {timeoutSeconds: 0}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: manual}
spec:
  updateStrategy: {type: OnDelete, rollingUpdate: {maxUnavailable: 0}}
  selector: {matchExpressions: [{key: a, operator: NotIn, values: [b]}]}
  template: {spec: {containers: [{name: a, image: a}]}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: every}
spec:
  schedule: "@every 5m"
  timeZone: Etc/GMT+1
  jobTemplate:
    metadata: {labels: {not checked: at all}}
    spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}
