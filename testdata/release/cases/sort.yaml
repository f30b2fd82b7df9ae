# `sort`.

- run:
  - sort kinds.yaml
  - sort --keys k8s kinds.yaml
  writes:
    kinds.yaml: |
      kind: Role
      ---
      kind: Job

- run:
  - sort --check kinds.yaml
  - sort --check --output-format text kinds.yaml
  exit: 1
  stdout: "kinds.yaml\n"

- run: sort --diff kinds.yaml
  stdout: |
    --- a/kinds.yaml
    +++ b/kinds.yaml
    @@ -1,3 +1,3 @@
    -kind: Job
    ----
     kind: Role
    +---
    +kind: Job

- run:
  - sort --check --output-format json kinds.yaml
  - sort --check --output-format github kinds.yaml
  - sort --check --output-format gitlab kinds.yaml
  exit: 1
  stdout-has: would be changed by `yamlkeep sort`

- run:
  - sort --first C,B -
  - sort --order-first C,B -
  - sort --last B,A -
  - sort --order-last B,A -
  stdin: |
    kind: A
    ---
    kind: B
    ---
    kind: C
  stdout: |
    kind: C
    ---
    kind: B
    ---
    kind: A

- run: sort --keys k8s -
  stdin: |
    kind: A
    b: 1
    apiVersion: v1
  stdout: |
    apiVersion: v1
    kind: A
    b: 1

- run: sort --keys alpha -
  stdin: |
    kind: A
    b: 1
    apiVersion: v1
  stdout: |
    apiVersion: v1
    b: 1
    kind: A

- run:
  - sort --stdin-filename x.yaml -
  - sort --stdin-filepath x.yaml -
  stdin: "a: [\n"
  exit: 2
  stderr-has: x.yaml:1:4

- run: sort --config four.txt kinds.yaml
