# An API server accepts each of these documents.
apiVersion: v1
kind: Pod
metadata:
  name: shop.web
  namespace: shop
  labels: {app.kubernetes.io/name: web, empty: ""}
  annotations: {Example.com/Note: any text}
  finalizers: [example.com/keep, orphan]
  ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: a1, controller: true}
    - {apiVersion: v1, kind: ConfigMap, name: web, uid: a2, controller: false}
spec:
  initContainers:
    - {name: setup, image: setup}
    - {name: proxy, image: proxy, restartPolicy: Always, startupProbe: {grpc: {port: 9000}}}
  containers:
    - name: web
      image: web:1
      imagePullPolicy: Always
      terminationMessagePolicy: File
      ports:
        - {name: http, containerPort: 80, hostPort: 8080, protocol: TCP}
        - {name: dns, containerPort: 80, hostPort: 8080, protocol: UDP}
      env:
        - {name: A, value: a}
        - {name: B, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: "metadata.labels['app']"}}}
        - {name: C, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
        - {name: D, valueFrom: {configMapKeyRef: {name: web, key: d.txt}}}
        - {name: E, valueFrom: {secretKeyRef: {name: web, key: e}}}
        - {name: F, value: "", valueFrom: {fieldRef: {fieldPath: status.podIP}}}
      envFrom: [{prefix: A_, configMapRef: {name: web}}, {secretRef: {name: web}}]
      resources:
        requests: {cpu: 100m, memory: 1Gi, example.com/gpu: 1}
        limits: {cpu: 0.1, memory: 2Gi, example.com/gpu: 1, hugepages-2Mi: 4Mi}
      livenessProbe:
        httpGet: {path: /, port: http, scheme: HTTP, httpHeaders: [{name: X-Probe, value: a}]}
        initialDelaySeconds: 1
        timeoutSeconds: 1
        periodSeconds: 1
        successThreshold: 1
        failureThreshold: 1
        terminationGracePeriodSeconds: 1
      readinessProbe: {tcpSocket: {port: 80}, successThreshold: 2}
      lifecycle: {postStart: {exec: {command: [a]}}, preStop: {sleep: {seconds: 5}}}
      volumeMounts:
        - {name: scratch, mountPath: /a, subPath: a/b, mountPropagation: None}
        - {name: host, mountPath: /b, subPathExpr: $(A)}
      volumeDevices: [{name: claim, devicePath: /dev/a}]
      securityContext:
        runAsUser: 1
        runAsGroup: 1
        privileged: false
        allowPrivilegeEscalation: false
        capabilities: {add: [SYS_ADMIN], drop: [ALL]}
        seccompProfile: {type: Localhost, localhostProfile: a.json}
        appArmorProfile: {type: Localhost, localhostProfile: a}
  volumes:
    - {name: scratch, emptyDir: {medium: Memory, sizeLimit: 1Gi}}
    - {name: host, hostPath: {path: /var, type: Directory}}
    - {name: claim, persistentVolumeClaim: {claimName: web}}
---
apiVersion: v1
kind: Pod
metadata: {generateName: volumes-}
spec:
  hostNetwork: true
  serviceAccountName: a
  containers:
    - name: a
      image: a
      ports: [{containerPort: 80, hostPort: 80}, {containerPort: 81}]
      securityContext: {privileged: true}
      volumeMounts: [{name: bare, mountPath: a, mountPropagation: Bidirectional}]
  volumes:
    - {name: bare}
    - {name: a, secret: {secretName: a, defaultMode: 0400, items: [{key: a, path: a/b, mode: 256}]}}
    - {name: b, configMap: {name: a, defaultMode: 420}}
    - {name: c, nfs: {server: a, path: /a}}
    - {name: d, csi: {driver: csi.example.com, nodePublishSecretRef: {name: a}}}
    - name: e
      downwardAPI:
        defaultMode: 420
        items:
          - {path: a, mode: 420, fieldRef: {fieldPath: metadata.labels}}
          - {path: b, resourceFieldRef: {containerName: a, resource: requests.memory, divisor: 1Mi}}
    - name: f
      projected:
        defaultMode: 420
        sources:
          - secret: {name: a, items: [{key: a, path: a}]}
          - configMap: {name: a, items: [{key: a, path: b}]}
          - downwardAPI: {items: [{path: c, fieldRef: {fieldPath: metadata.name}}]}
          - serviceAccountToken: {path: token, expirationSeconds: 3600}
    - name: g
      ephemeral:
        volumeClaimTemplate:
          metadata: {labels: {a: b}, annotations: {a: b}}
          spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
    - {name: h, gcePersistentDisk: {pdName: a, partition: 1}}
    - {name: i, awsElasticBlockStore: {volumeID: a, partition: 1}}
    - {name: j, azureFile: {secretName: a, shareName: a}}
    - {name: k, iscsi: {targetPortal: a, iqn: "iqn.2001-04.com.example:a", lun: 0}}
    - {name: l, cephfs: {monitors: [a]}}
    - {name: m, rbd: {monitors: [a], image: a}}
    - {name: o, flexVolume: {driver: a}}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: placement}
template:
  metadata: {name: Any Name, labels: {a: b}, annotations: {a: b}}
  spec:
    containers: [{name: a, image: a}]
    restartPolicy: Never
    activeDeadlineSeconds: 5
    terminationGracePeriodSeconds: 5
    serviceAccountName: a
    serviceAccount: a
    nodeName: a
    hostname: a
    subdomain: a
    priorityClassName: a
    runtimeClassName: a
    preemptionPolicy: Never
    shareProcessNamespace: true
    hostPID: false
    os: {name: linux}
    imagePullSecrets: [{name: a}]
    nodeSelector: {kubernetes.io/os: linux}
    readinessGates: [{conditionType: example.com/a}]
    schedulingGates: [{name: a}]
    hostAliases: [{ip: 10.0.0.1, hostnames: [a.example]}]
    dnsPolicy: None
    dnsConfig: {nameservers: [10.0.0.1, "fd00::1", 10.0.0.3], searches: [a.example.], options: [{name: ndots}]}
    securityContext:
      runAsUser: 1
      runAsGroup: 1
      fsGroup: 1
      supplementalGroups: [1]
      fsGroupChangePolicy: Always
      sysctls: [{name: net.core.somaxconn, value: "1"}]
      seccompProfile: {type: RuntimeDefault}
    tolerations:
      - {operator: Exists}
      - {key: a, operator: Equal, value: b, effect: NoExecute, tolerationSeconds: 1}
    topologySpreadConstraints:
      - maxSkew: 1
        minDomains: 1
        topologyKey: zone
        whenUnsatisfiable: DoNotSchedule
        nodeAffinityPolicy: Honor
        nodeTaintsPolicy: Honor
        labelSelector: {matchLabels: {a: b}}
        matchLabelKeys: [c]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
            - matchExpressions: [{key: a, operator: In, values: [b]}, {key: c, operator: Gt, values: ["1"]}]
              matchFields: [{key: metadata.name, operator: In, values: [a]}]
        preferredDuringSchedulingIgnoredDuringExecution:
          - {weight: 1, preference: {matchExpressions: [{key: a, operator: Exists}, {key: b, operator: NotIn, values: [c]}]}}
      podAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: zone, namespaces: [a], namespaceSelector: {matchLabels: {a: b}}}
      podAntiAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 100
            podAffinityTerm:
              topologyKey: zone
              labelSelector: {matchExpressions: [{key: a, operator: In, values: [b]}]}
