# What starts another program. `docker` and `git` are those in testdata/stand-ins.

- run:
  - render exec
  - render exec --allow-exec=false
  exit: 2
  stderr-has: --allow-exec

# The annotations that a function is sent, and every key of a result.
- run:
  - render exec --allow-exec --results-dir results
  - render exec --allow-exec=true --results-dir results
  writes-data:
    results/results.yaml:
      apiVersion: kpt.dev/v1
      kind: FunctionResultList
      metadata:
        name: fnresults
      exitCode: 0
      items:
      - exec: sh report.sh
        stderr: a remark
        exitCode: 0
        results:
        - message: too small
          severity: warning
          resourceRef:
            apiVersion: v1
            kind: ConfigMap
            name: till
            namespace: shop
          field:
            path: data.size
            currentValue: small
            proposedValue: large
          file:
            path: till.yaml
            index: 1
          tags:
            rule: size
    sent.yaml:
      apiVersion: config.kubernetes.io/v1
      kind: ResourceList
      items:
      - apiVersion: kpt.dev/v1
        kind: Kptfile
        metadata:
          name: exec
          annotations:
            config.k8s.io/id: '1'
            config.kubernetes.io/index: '0'
            config.kubernetes.io/path: Kptfile
            internal.config.kubernetes.io/id: '1'
            internal.config.kubernetes.io/index: '0'
            internal.config.kubernetes.io/package-path: $PWD/exec
            internal.config.kubernetes.io/path: Kptfile
            internal.config.kubernetes.io/seqindent: compact
        pipeline:
          mutators:
          - exec: sh report.sh
      - apiVersion: v1
        kind: ConfigMap
        metadata:
          name: till
          namespace: shop
          annotations:
            config.k8s.io/id: '2'
            config.kubernetes.io/index: '0'
            config.kubernetes.io/path: till.yaml
            internal.config.kubernetes.io/id: '2'
            internal.config.kubernetes.io/index: '0'
            internal.config.kubernetes.io/package-path: $PWD/exec
            internal.config.kubernetes.io/path: till.yaml
            internal.config.kubernetes.io/seqindent: compact
        data:
          size: small

- run: eval exec --exec 'sh report.sh' --check --output-format json -- a=b
  stdout-json:
    findings:
    - rule: result
      severity: warning
      path: exec/till.yaml
      line: 7
      column: 1
      message: too small
      help: null
    summary:
      changed: 0
      unchanged: 2
      skipped: 0
      failed: 0
  writes-data:
    sent.yaml:
      apiVersion: config.kubernetes.io/v1
      kind: ResourceList
      items:
      - apiVersion: kpt.dev/v1
        kind: Kptfile
        metadata:
          name: exec
          annotations:
            config.k8s.io/id: '1'
            config.kubernetes.io/index: '0'
            config.kubernetes.io/path: Kptfile
            internal.config.kubernetes.io/id: '1'
            internal.config.kubernetes.io/index: '0'
            internal.config.kubernetes.io/path: Kptfile
            internal.config.kubernetes.io/seqindent: compact
        pipeline:
          mutators:
          - exec: sh report.sh
      - apiVersion: v1
        kind: ConfigMap
        metadata:
          name: till
          namespace: shop
          annotations:
            config.k8s.io/id: '2'
            config.kubernetes.io/index: '0'
            config.kubernetes.io/path: till.yaml
            internal.config.kubernetes.io/id: '2'
            internal.config.kubernetes.io/index: '0'
            internal.config.kubernetes.io/path: till.yaml
            internal.config.kubernetes.io/seqindent: compact
        data:
          size: small
      functionConfig:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: function-input
        data:
          a: b

- run: eval plain --exec 'sed s/small/huge/'
  writes:
    plain/till.yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: till
      data:
        size: huge

- run: eval plain --exec false
  exit: 1

- run:
  - render container
  - render container --allow-network=false
  - render container --image-pull-policy IfNotPresent
  - eval plain -i example.com/f:v1
  - eval plain -i example.com/f:v1 --network=false --as-current-user=false
  stderr-has:
  - --network none --user nobody
  - --pull missing
  - example.com/f:v1

- run:
  - render container --allow-network
  - render container --allow-network=true
  - eval plain -i example.com/f:v1 --network
  - eval plain -i example.com/f:v1 --network=true
  stderr-has: --network host

- run:
  - render container --image-pull-policy Always
  - eval plain -i example.com/f:v1 --image-pull-policy Always
  stderr-has: --pull always

- run:
  - render container --image-pull-policy Never
  - eval plain -i example.com/f:v1 --image-pull-policy Never
  stderr-has: --pull never

- run:
  - eval plain -i example.com/f:v1 --as-current-user
  - eval plain -i example.com/f:v1 --as-current-user=true
  stderr-has: --user UID:GID

- run:
  - eval plain -i example.com/f:v1 -e A=1
  - eval plain -i example.com/f:v1 --env A=1
  stderr-has: -e A=1

- run: eval plain -i example.com/f:v1 --mount type=volume,src=v,dst=/v
  stderr-has: --mount type=volume,source=v,target=/v,readonly

- run:
  - render failing --no-builtin
  - eval plain -i set-namespace --no-builtin
  stderr-has:
  - docker run
  - /set-namespace

- run:
  - render failing --no-builtin --image-prefix example.com/fns
  - eval plain -i set-namespace --no-builtin --image-prefix example.com/fns
  stderr-has: example.com/fns/set-namespace

- run: eval plain -i f
  env: {KPT_IMAGE_PREFIX: example.com/fns}
  stderr-has: example.com/fns/f

- run: eval plain -i example.com/f:v1
  env: {KRM_FN_RUNTIME: unknown}
  exit: 2
  stderr-has: KRM_FN_RUNTIME

- run: eval plain -i example.com/f:v1
  env: {KPT_FN_RUNTIME: unknown}
  exit: 2
  stderr-has: KPT_FN_RUNTIME

- run:
  - reconcile --git HEAD
  - reconcile --git HEAD edited.yaml
  writes:
    edited.yaml: "a:   2 # kept\n"
