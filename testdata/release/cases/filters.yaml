# `query` and `edit`.

- run: query .b sides/theirs.yaml
  stdout: |
    2

- run:
  - query --json . sides/theirs.yaml
  - query -c . sides/theirs.yaml
  stdout: |
    {"a":1,"b":2}

- run: query --locations .b sides/theirs.yaml
  stdout: |
    sides/theirs.yaml:2:4: 2

- run: query --locations --stdin-filename a.yaml .a -
  stdin: |
    a: 1
  stdout: |
    a.yaml:1:4: 1

- run:
  - query -e .c sides/base.yaml
  - query --exit-status .c sides/base.yaml
  exit: 1
  stdout: |
    null

- run:
  - query -s length kinds.yaml
  - query --slurp length kinds.yaml
  stdout: |
    2

- run:
  - query -n -c --arg a 1 --argjson b 1 '[$a, $b]'
  - query --null-input -c --arg a 1 --argjson b 1 '[$a, $b]'
  stdout: |
    ["1",1]

- run: query --match-api-version v1 --match-kind ConfigMap --match-name till --match-namespace shop --match-labels tier=web --match-annotations team=a .metadata.name mapped
  stdout: |
    till

- run: query -c -f sides/filter.jq sides/base.yaml
  stdout: |
    {"a":5,"b":1}

- run:
  - edit '.a = 5' sides/base.yaml
  - edit -f sides/filter.jq sides/base.yaml
  - edit --from-file sides/filter.jq sides/base.yaml
  - edit --arg k a --argjson v 5 '.[$k] = $v' sides/base.yaml
  writes:
    sides/base.yaml: |
      a: 5
      b: 1

- run: edit --stdin-filename a.yaml '.a = 5' -
  stdin: |
    a: 1 # why
  stdout: |
    a: 5 # why

- run: edit --check --match-api-version v1 --match-kind ConfigMap --match-name till --match-namespace shop --match-labels tier=web --match-annotations team=a '.a = 5' mapped
  exit: 1
  stdout: |
    mapped/till.yaml

- run: edit --diff '.a = 5' sides/base.yaml
  stdout: |
    --- a/sides/base.yaml
    +++ b/sides/base.yaml
    @@ -1,2 +1,2 @@
    -a: 1
    +a: 5
     b: 1

- run: edit --check --output-format json '.a = 5' sides/base.yaml
  exit: 1
  stdout-json: {
      "findings": [
        {
          "rule": "changed",
          "code": "changed",
          "severity": "error",
          "path": "sides/base.yaml",
          "line": 1,
          "column": 1,
          "field": null,
          "message": "this file would be changed by `yamlkeep edit`",
          "help": null
        }
      ],
      "summary": {
        "changed": 1,
        "unchanged": 0,
        "skipped": 0,
        "failed": 0
      }
    }

- run: edit '.a =' sides/base.yaml
  exit: 2
