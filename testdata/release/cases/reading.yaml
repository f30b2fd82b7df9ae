# `reconcile` and `inspect`.

- run: reconcile untidy.yaml edited.yaml
  stdout: "a:   2\n"

- run: reconcile untidy.yaml -
  stdin: "{\"a\": 2}"
  stdout: "a:   2\n"

- run:
  - reconcile --check untidy.yaml edited.yaml
  - reconcile --check --output-format text untidy.yaml edited.yaml
  exit: 1
  stdout: "edited.yaml\n"

- run: reconcile --diff untidy.yaml edited.yaml
  stdout: |
    --- a/edited.yaml
    +++ b/edited.yaml
    @@ -1,1 +1,1 @@
    -a: 2
    +a:   2

- run:
  - reconcile --check --output-format json untidy.yaml edited.yaml
  - reconcile --check --output-format github untidy.yaml edited.yaml
  - reconcile --check --output-format gitlab untidy.yaml edited.yaml
  exit: 1
  stdout-has: would be changed by `yamlkeep reconcile`

- run:
  - inspect tidy.yaml
  - inspect --tree tidy.yaml
  stdout: |
    1:1     Document
    1:1       BlockMap
    1:1         Plain "a"
    1:4         Plain "1"

- run: inspect --events tidy.yaml
  stdout: |
    +STR
    +DOC
    +MAP
    =VAL :a
    =VAL :1
    -MAP
    -DOC
    -STR

- run:
  - inspect --json
  - inspect --json -
  stdin: "a: [1, b]\n"
  stdout: |
    {
      "a": [
        1,
        "b"
      ]
    }

- run: inspect --stdin-filename x.yaml
  stdin: "a: [\n"
  exit: 2
  stderr-has: x.yaml:1:4
