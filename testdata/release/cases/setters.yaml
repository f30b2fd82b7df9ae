# `set` and `setters`.

- run: set shop size=huge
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
            size: huge
    shop/till.yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: till
      data:
        size: huge # kpt-set: ${size}

- run:
  - set --check shop/till.yaml size=huge
  - set --check --output-format text shop/till.yaml size=huge
  exit: 1
  stdout: "shop/till.yaml\n"

- run: set --diff shop/till.yaml size=huge
  stdout: |
    --- a/shop/till.yaml
    +++ b/shop/till.yaml
    @@ -3,4 +3,4 @@
     metadata:
       name: till
     data:
    -  size: small # kpt-set: ${size}
    +  size: huge # kpt-set: ${size}

- run:
  - set --check --output-format json shop/till.yaml size=huge
  - set --check --output-format github shop/till.yaml size=huge
  - set --check --output-format gitlab shop/till.yaml size=huge
  exit: 1
  stdout-has: would be changed by `yamlkeep set`

- run: set - a=2
  stdin: "a: 1 # kpt-set: ${a}\n"
  stdout: "a: 2 # kpt-set: ${a}\n"

- run:
  - set --stdin-filename x.yaml - a=2
  - setters create --stdin-filename x.yaml - a=2
  stdin: "a: [\n"
  exit: 2
  stderr-has: x.yaml:1:4

- run: set image.yaml --image-policy ops:shop=shop:2
  writes:
    image.yaml: "image: shop:2 # {\"$imagepolicy\": \"ops:shop\"}\n"

- run: setters create plain size=small
  writes:
    plain/till.yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: till
      data:
        size: small # kpt-set: ${size}

- run:
  - setters create --check plain size=small
  - setters create --check --output-format text plain size=small
  exit: 1
  stdout: "plain/till.yaml\n"

- run: setters create --diff plain size=small
  stdout: |
    --- a/plain/till.yaml
    +++ b/plain/till.yaml
    @@ -3,4 +3,4 @@
     metadata:
       name: till
     data:
    -  size: small
    +  size: small # kpt-set: ${size}

- run:
  - setters create --check --output-format json plain size=small
  - setters create --check --output-format github plain size=small
  - setters create --check --output-format gitlab plain size=small
  exit: 1
  stdout-has: would be changed by `yamlkeep setters create`

- run:
  - setters list shop
  - setters list --output-format text shop
  stdout-has:
  - NAME VALUE TYPE COUNT
  - size large str 1

- run:
  - setters list -v shop
  - setters list --verbose shop
  stdout-has: shop/till.yaml:6

- run:
  - setters list --json shop
  - setters list --output-format json shop
  stdout-json:
    setters:
    - name: size
      value: large
      type: str
      count: 1
      uses:
      - path: shop/till.yaml
        line: 6
    warnings:
    - rule: problem
      severity: warning
      path: shop/till.yaml
      line: 6
      column: 3
      message: this field has drifted from its setter, which gives `large`
      help: null
