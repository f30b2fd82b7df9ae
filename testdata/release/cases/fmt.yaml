# `fmt`, and each value of each option.

- run:
  - fmt untidy.yaml tidy.yaml
  - format untidy.yaml
  writes:
    untidy.yaml: "a: 1\n"

- run: fmt untidy.yaml broken.yaml
  exit: 2
  writes:
    untidy.yaml: "a: 1\n"

- run: fmt --check tidy.yaml

- run:
  - fmt --check untidy.yaml
  - fmt --check --output-format text untidy.yaml
  exit: 1
  stdout: "untidy.yaml\n"

- run: fmt --diff untidy.yaml
  stdout: |
    --- a/untidy.yaml
    +++ b/untidy.yaml
    @@ -1,1 +1,1 @@
    -a:   1
    +a: 1

- run:
  - fmt --check --output-format json untidy.yaml
  - fmt --check --output-format github untidy.yaml
  - fmt --check --output-format gitlab untidy.yaml
  exit: 1
  stdout-has: would be changed by `yamlkeep fmt`

- run: fmt --check --diff untidy.yaml
  exit: 1
  stdout: |
    --- a/untidy.yaml
    +++ b/untidy.yaml
    @@ -1,1 +1,1 @@
    -a:   1
    +a: 1

- run: fmt -
  stdin: "a:   1\n"
  stdout: "a: 1\n"

- run:
  - fmt --stdin-filename x.yaml -
  - fmt --stdin-filepath x.yaml -
  stdin: "a: [\n"
  exit: 2
  stderr-has: x.yaml:1:4

- run: fmt --config four.txt -
  stdin: |
    a:
     b: 1
  stdout: |
    a:
        b: 1

- run: fmt --style keep -
  stdin: |
    a:
      - {b: 'c'}   # d
  stdout: |
    a:
      - {b: 'c'}   # d

- run: fmt --style prettier -
  stdin: |
    a:
      - {b: 'c'}   # d
  stdout: |
    a:
      - { b: "c" } # d

- run: fmt --style kustomize -
  stdin: |
    a:
      - {b: 'c'}   # d
  stdout: |
    a:
    - {b: 'c'} # d

- run: fmt --indent auto -
  stdin: |
    a:
       b: 1
  stdout: |
    a:
       b: 1

- run: fmt --indent 4 -
  stdin: |
    a:
       b: 1
  stdout: |
    a:
        b: 1

- run:
  - fmt --seq-indent auto -
  - fmt --seq-indent compact -
  stdin: |
    a:
    - 1
    b:
      - 2
  stdout: |
    a:
    - 1
    b:
    - 2

- run: fmt --seq-indent wide -
  stdin: |
    a:
    - 1
    b:
      - 2
  stdout: |
    a:
      - 1
    b:
      - 2

- run: fmt --seq-indent keep -
  stdin: |
    a:
    - 1
    b:
      - 2
  stdout: |
    a:
    - 1
    b:
      - 2

- run: fmt --max-blank-lines keep -
  stdin: |
    a: 1


    b: 2
  stdout: |
    a: 1


    b: 2

- run: fmt --max-blank-lines 0 -
  stdin: |
    a: 1


    b: 2
  stdout: |
    a: 1
    b: 2

- run: fmt --comment-gap keep -
  stdin: "a: 1    # c\n"
  stdout: "a: 1    # c\n"

- run: fmt --comment-gap 2 -
  stdin: "a: 1    # c\n"
  stdout: "a: 1  # c\n"

- run: fmt --quotes keep -
  stdin: "['a', \"b\"]\n"
  stdout: "['a', \"b\"]\n"

- run: fmt --quotes double -
  stdin: "['a', \"b\"]\n"
  stdout: "[\"a\", \"b\"]\n"

- run: fmt --quotes single -
  stdin: "['a', \"b\"]\n"
  stdout: "['a', 'b']\n"

- run: fmt --flow keep -
  stdin: |
    a: {b: 1,
      c: 2}
  stdout: |
    a: {b: 1,
      c: 2}

- run:
  - fmt --flow wrap -
  - fmt --flow line -
  stdin: |
    a: {b: 1,
      c: 2}
  stdout: "a: { b: 1, c: 2 }\n"

- run: fmt --flow wrap --brace-spacing true -
  stdin: "{a: 1}\n"
  stdout: "{ a: 1 }\n"

- run: fmt --flow wrap --brace-spacing false -
  stdin: "{a: 1}\n"
  stdout: "{a: 1}\n"

- run: fmt --flow wrap --line-width off -
  stdin: "[aaaaaa, bbbbbb]\n"
  stdout: "[aaaaaa, bbbbbb]\n"

- run: fmt --flow wrap --line-width 10 -
  stdin: "[aaaaaa, bbbbbb]\n"
  stdout: |
    [
      aaaaaa,
      bbbbbb,
    ]

- run: fmt --placement keep -
  stdin: |
    a:
      b
    c: d
      e
  stdout: |
    a:
      b
    c: d
      e

- run: fmt --placement prettier -
  stdin: |
    a:
      b
    c: d
      e
  stdout: |
    a: b
    c: d
      e

- run: fmt --placement kustomize -
  stdin: |
    a:
      b
    c: d
      e
  stdout: |
    a: b
    c: d e

- run: fmt --key-order keep -
  stdin: |
    kind: A
    b: 1
    apiVersion: v1
  stdout: |
    kind: A
    b: 1
    apiVersion: v1

- run: fmt --key-order k8s -
  stdin: |
    kind: A
    b: 1
    apiVersion: v1
  stdout: |
    apiVersion: v1
    kind: A
    b: 1

- run: fmt --key-order alpha -
  stdin: |
    kind: A
    b: 1
    apiVersion: v1
  stdout: |
    apiVersion: v1
    b: 1
    kind: A

- run: fmt --document-start keep -
  stdin: |
    ---
    a: 1
  stdout: |
    ---
    a: 1

- run: fmt --document-start never -
  stdin: |
    ---
    a: 1
  stdout: "a: 1\n"

- run: fmt --document-start always -
  stdin: "a: 1\n"
  stdout: |
    ---
    a: 1

- run: fmt --line-ending auto -
  stdin: "a: 1\r\n"
  stdout: "a: 1\r\n"

- run: fmt --line-ending lf -
  stdin: "a: 1\r\n"
  stdout: "a: 1\n"

- run: fmt --line-ending crlf -
  stdin: "a: 1\n"
  stdout: "a: 1\r\n"

- run: fmt --templates skip -
  stdin: "a:   {{ b }}\n"
  stdout: "a:   {{ b }}\n"

- run: fmt --templates parse -
  stdin: "a:   {{ b }}\n"
  stdout: "a: {{ b }}\n"

- run: fmt --duplicate-keys allow twice.yaml

- run: fmt --duplicate-keys warn twice.yaml
  stderr-has: warning

- run: fmt --duplicate-keys error twice.yaml
  exit: 2
  stderr-has: error
