# `validate`, and the `validate` section of a config.

- run: validate judged/all.yaml

- run: validate --config judged/.yamlkeep.yaml --stdin-filename a.yaml -
  stdin: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: a}
    date: {}

- run: validate --kubernetes-version 1.30 --missing-schemas error --disable unknown-field --crds judged/crd.yaml --schemas judged/schemas -
  stdin: |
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

- run: validate --output-format json --stdin-filename a.yaml -
  stdin: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: a}
    date: {}
  exit: 1
  stdout-json: {
      "findings": [
        {
          "rule": "unknown-field",
          "code": "unknown-field",
          "severity": "error",
          "path": "a.yaml",
          "line": 4,
          "column": 1,
          "field": "date",
          "message": "unknown field `date`",
          "help": "did you mean `data`?"
        }
      ],
      "summary": {
        "checked": 1,
        "without-schema": 0,
        "invalid": 1,
        "skipped": 0,
        "failed": 0
      }
    }

- run: validate --output-format github --stdin-filename a.yaml -
  stdin: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: a}
    date: {}
  exit: 1
  stdout-has: "::error file=a.yaml,line=4,col=1,title=yamlkeep"

- run: validate --output-format gitlab --stdin-filename a.yaml -
  stdin: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: a}
    date: {}
  exit: 1
  stdout-json: [
      {
        "description": "date: unknown field `date` [unknown-field]",
        "check_name": "yamlkeep/unknown-field",
        "fingerprint": "443166e68673f9bb",
        "severity": "major",
        "location": {
          "path": "a.yaml",
          "lines": {
            "begin": 4
          },
          "positions": {
            "begin": {
              "line": 4,
              "column": 1
            }
          }
        }
      }
    ]
