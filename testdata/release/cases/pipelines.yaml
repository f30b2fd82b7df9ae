# `render`, `eval`, `source`, `sink` and `function`, with built-in functions.

# All but the first have a flag that makes no difference to this package.
- run:
  - render shop
  - render shop/Kptfile
  - render --outermost shop/till.yaml
  - render shop --verbose
  - render shop --allow-exec
  - render shop --allow-network
  - render shop --truncate-output
  - render shop --truncate-output=false
  - render shop --stack-trace
  - render shop --stack-trace=true
  - render shop --allow-alpha-wasm
  - render shop --allow-alpha-wasm=false
  - render shop -v 2
  - render shop --v 2
  - render shop --timeout 1m30s
  writes:
    shop/till.yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: till
      data:
        size: large # kpt-set: ${size}

- run:
  - render --check shop
  - render --check --output-format text shop
  exit: 1
  stdout: "shop/till.yaml\n"

- run: render --diff shop
  stdout: |
    --- a/shop/till.yaml
    +++ b/shop/till.yaml
    @@ -3,4 +3,4 @@
     metadata:
       name: till
     data:
    -  size: small # kpt-set: ${size}
    +  size: large # kpt-set: ${size}

- run:
  - render --check --output-format json shop
  - render --check --output-format github shop
  - render --check --output-format gitlab shop
  exit: 1
  stdout-has: would be changed by `yamlkeep render`

- run:
  - render failing
  - render --check failing
  - eval plain -i set-namespace
  exit: 1

- run: render shop --write-status
  writes:
    shop/Kptfile: |
      apiVersion: kpt.dev/v1
      kind: Kptfile
      metadata:
        name: shop
      pipeline:
        mutators:
        - image: apply-setters:v0.2
          configMap:
            size: large
      status:
        conditions:
        - type: Rendered
          status: "True"
          reason: RenderSuccess
        renderStatus:
          mutationSteps:
          - image: ghcr.io/kptdev/krm-functions-catalog/apply-setters:v0.2
            exitCode: 0
            results:
            - message: set field value to "large"
              field:
                path: data.size
              file:
                path: till.yaml
    shop/till.yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: till
      data:
        size: large # kpt-set: ${size}

- run:
  - render shop -o unwrap
  - render shop --output unwrap
  stdout: |
    apiVersion: kpt.dev/v1
    kind: Kptfile
    metadata:
      name: shop
    pipeline:
      mutators:
      - image: apply-setters:v0.2
        configMap:
          size: large
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: till
    data:
      size: large # kpt-set: ${size}

- run: render shop -o out
  writes:
    out/Kptfile: |
      apiVersion: kpt.dev/v1
      kind: Kptfile
      metadata:
        name: shop
      pipeline:
        mutators:
        - image: apply-setters:v0.2
          configMap:
            size: large
    out/till.yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: till
      data:
        size: large # kpt-set: ${size}

- run: render shop -o stdout
  stdout-data:
    apiVersion: config.kubernetes.io/v1
    kind: ResourceList
    items:
    - apiVersion: kpt.dev/v1
      kind: Kptfile
      metadata:
        name: shop
        annotations:
          config.kubernetes.io/index: '0'
          config.kubernetes.io/path: Kptfile
          internal.config.kubernetes.io/index: '0'
          internal.config.kubernetes.io/path: Kptfile
          internal.config.kubernetes.io/seqindent: compact
      pipeline:
        mutators:
        - image: apply-setters:v0.2
          configMap:
            size: large
    - apiVersion: v1
      kind: ConfigMap
      metadata:
        name: till
        annotations:
          config.kubernetes.io/index: '0'
          config.kubernetes.io/path: till.yaml
          internal.config.kubernetes.io/index: '0'
          internal.config.kubernetes.io/path: till.yaml
          internal.config.kubernetes.io/seqindent: compact
      data:
        size: large

- run:
  - eval plain -i search-replace -- by-value=small put-value=huge
  - eval plain --image search-replace:v0.2.0 -- by-value=small put-value=huge
  - eval plain -i search-replace --tag v0.2.0 -- by-value=small put-value=huge
  - eval plain -i search-replace --fn-config settings.yaml
  - eval plain -i search-replace -- ConfigMap by-value=small put-value=huge
  - eval plain -i search-replace --truncate-output -- by-value=small put-value=huge
  - eval plain -i search-replace --truncate-output=false -- by-value=small put-value=huge
  - eval plain -i search-replace --stack-trace -- by-value=small put-value=huge
  - eval plain -i search-replace --stack-trace=true -- by-value=small put-value=huge
  - eval plain -i search-replace --allow-alpha-wasm -- by-value=small put-value=huge
  - eval plain -i search-replace --allow-alpha-wasm=false -- by-value=small put-value=huge
  - eval plain -i search-replace -v 2 -- by-value=small put-value=huge
  - eval plain -i search-replace --v 2 -- by-value=small put-value=huge
  - eval plain -i search-replace --timeout 1m30s -- by-value=small put-value=huge
  writes:
    plain/till.yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: till
      data:
        size: huge

- run:
  - eval --check plain -i set-labels -- a=b
  - eval --check --output-format text plain -i set-labels -- a=b
  exit: 1
  stdout: "plain/till.yaml\n"

- run: eval --diff plain -i set-labels -- a=b
  stdout: |
    --- a/plain/till.yaml
    +++ b/plain/till.yaml
    @@ -2,5 +2,7 @@
     kind: ConfigMap
     metadata:
       name: till
    +  labels:
    +    a: b
     data:
       size: small

- run:
  - eval --check --output-format json plain -i set-labels -- a=b
  - eval --check --output-format github plain -i set-labels -- a=b
  - eval --check --output-format gitlab plain -i set-labels -- a=b
  exit: 1
  stdout-has: would be changed by `yamlkeep eval`

- run:
  - eval plain -i no-op -o unwrap
  - eval plain -i no-op --output unwrap
  - source plain -o unwrap
  - source plain --output unwrap
  stdout: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: till
    data:
      size: small

- run: eval plain -i no-op -o out
  writes:
    out/till.yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: till
      data:
        size: small

- run:
  - eval plain -i no-op -o stdout
  - source plain
  - source plain -o stdout
  stdout-data:
    apiVersion: config.kubernetes.io/v1
    kind: ResourceList
    items:
    - apiVersion: v1
      kind: ConfigMap
      metadata:
        name: till
        annotations:
          config.kubernetes.io/index: '0'
          config.kubernetes.io/path: till.yaml
          internal.config.kubernetes.io/index: '0'
          internal.config.kubernetes.io/path: till.yaml
          internal.config.kubernetes.io/seqindent: compact
      data:
        size: small

- run: source plain --fn-config settings.yaml
  stdout-data:
    apiVersion: config.kubernetes.io/v1
    kind: ResourceList
    items:
    - apiVersion: v1
      kind: ConfigMap
      metadata:
        name: till
        annotations:
          config.kubernetes.io/index: '0'
          config.kubernetes.io/path: till.yaml
          internal.config.kubernetes.io/index: '0'
          internal.config.kubernetes.io/path: till.yaml
          internal.config.kubernetes.io/seqindent: compact
      data:
        size: small
    functionConfig:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: settings
      data:
        by-value: small
        put-value: huge

- run: eval - -i set-labels -o unwrap -- a=b
  stdin: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: a
  stdout: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: a
      labels:
        a: b

- run:
  - eval shop -i no-op -s
  - eval shop -i no-op --save
  - eval shop -i no-op --save=true
  - eval shop -i no-op --save --type mutator
  writes:
    shop/Kptfile: |
      apiVersion: kpt.dev/v1
      kind: Kptfile
      metadata:
        name: shop
      pipeline:
        mutators:
        - image: apply-setters:v0.2
          configMap:
            size: large
        - image: ghcr.io/kptdev/krm-functions-catalog/no-op

- run:
  - eval shop -i no-op -s -t validator
  - eval shop -i no-op -s --type validator
  writes:
    shop/Kptfile: |
      apiVersion: kpt.dev/v1
      kind: Kptfile
      metadata:
        name: shop
      pipeline:
        mutators:
        - image: apply-setters:v0.2
          configMap:
            size: large
        validators:
        - image: ghcr.io/kptdev/krm-functions-catalog/no-op

- run: eval shop -i no-op --save=false

- run:
  - eval pair -i search-replace --match-api-version a/v1 -- by-value=old put-value=new
  - eval pair -i search-replace --match-kind A -- by-value=old put-value=new
  - eval pair -i search-replace --match-name a -- by-value=old put-value=new
  - eval pair -i search-replace --match-namespace a -- by-value=old put-value=new
  - eval pair -i search-replace --match-labels l=a -- by-value=old put-value=new
  - eval pair -i search-replace --match-annotations k=a -- by-value=old put-value=new
  writes:
    pair/all.yaml: |
      apiVersion: a/v1
      kind: A
      metadata: {name: a, namespace: a, labels: {l: a}, annotations: {k: a}}
      v: new
      ---
      apiVersion: b/v1
      kind: B
      metadata: {name: b}
      v: old

- run:
  - eval pair -i search-replace --exclude-api-version a/v1 -- by-value=old put-value=new
  - eval pair -i search-replace --exclude-kind A -- by-value=old put-value=new
  - eval pair -i search-replace --exclude-name a -- by-value=old put-value=new
  - eval pair -i search-replace --exclude-namespace a -- by-value=old put-value=new
  - eval pair -i search-replace --exclude-labels l=a -- by-value=old put-value=new
  - eval pair -i search-replace --exclude-annotations k=a -- by-value=old put-value=new
  writes:
    pair/all.yaml: |
      apiVersion: a/v1
      kind: A
      metadata: {name: a, namespace: a, labels: {l: a}, annotations: {k: a}}
      v: old
      ---
      apiVersion: b/v1
      kind: B
      metadata: {name: b}
      v: new

- run: sink out
  stdin: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: a
  writes:
    out/configmap_a.yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: a

- run:
  - function set-labels a=b
  - function set-labels:v0.2.1 a=b
  stdin: |
    apiVersion: config.kubernetes.io/v1
    kind: ResourceList
    items:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
  stdout-data:
    apiVersion: config.kubernetes.io/v1
    kind: ResourceList
    items:
    - apiVersion: v1
      kind: ConfigMap
      metadata:
        name: a
        labels:
          a: b
    results:
    - message: set 1 labels in total
      severity: info

- run: function set-namespace
  stdin: |
    apiVersion: config.kubernetes.io/v1
    kind: ResourceList
    items: []
  exit: 1
  stdout-data:
    apiVersion: config.kubernetes.io/v1
    kind: ResourceList
    items: []
    results:
    - message: FunctionConfig is missing. Expect `ConfigMap` or `SetNamespace`
      severity: error

- run: function --list
  stdout-has:
  - apply-replacements v0.1.2
  - apply-setters v0.1.1 v0.2.1
  - create-setters v0.1.0
  - ensure-name-substring v0.1.1 v0.2.0
  - format v0.1.0
  - gen-pkg-context
  - list-setters v0.1.0
  - no-op v0.1.0
  - remove-local-config-resources v0.1.0
  - search-replace v0.2.0
  - set-annotations v0.1.4
  - set-enforcement-action v0.1.0
  - set-image v0.1.1
  - set-labels v0.1.5 v0.2.1
  - set-namespace v0.1.4 v0.2.0
  - v0.4.1 latest Move
  - set-project-id v0.2.0
  - upsert-resource v0.2.0
  - yamlkeep/fmt
  - yamlkeep/sort
