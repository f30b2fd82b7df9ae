# The machine-readable reports, with each kind of finding.

- run: fmt --check --output-format json untidy.yaml tidy.yaml broken.yaml twice.yaml template.yaml
  exit: 2
  stdout-json:
    findings:
    - rule: problem
      severity: error
      path: broken.yaml
      line: 1
      column: 4
      message: 'unclosed bracket: it begins here and is never closed'
      help: add the closing ], or indent the lines that continue this value
    - rule: skipped
      severity: info
      path: template.yaml
      line: null
      column: null
      message: skipped, because it is a Go or Jinja template
      help: null
    - rule: problem
      severity: warning
      path: twice.yaml
      line: 2
      column: 1
      message: the key `a` occurs twice in this map
      help: most tools use the last value, and some refuse the file
    - rule: changed
      severity: error
      path: untidy.yaml
      line: 1
      column: 1
      message: this file would be changed by `yamlkeep fmt`
      help: null
    summary:
      changed: 1
      unchanged: 2
      skipped: 1
      failed: 1

- run: fmt --check --output-format gitlab untidy.yaml tidy.yaml broken.yaml twice.yaml template.yaml
  exit: 2
  stdout-json:
    - description: 'unclosed bracket: it begins here and is never closed'
      check_name: yamlkeep/problem
      fingerprint: da5005fe80fbbf58
      severity: major
      location:
        path: broken.yaml
        lines:
          begin: 1
    - description: the key `a` occurs twice in this map
      check_name: yamlkeep/problem
      fingerprint: 3b3854016d7407cc
      severity: minor
      location:
        path: twice.yaml
        lines:
          begin: 2
    - description: this file would be changed by `yamlkeep fmt`
      check_name: yamlkeep/changed
      fingerprint: fa4caf2f3e024ea0
      severity: major
      location:
        path: untidy.yaml
        lines:
          begin: 1

- run: fmt --check --output-format github untidy.yaml tidy.yaml broken.yaml twice.yaml template.yaml
  exit: 2
  stdout-has:
  - ::error file=broken.yaml,line=1,col=4,
  - "title=yamlkeep::unclosed bracket: it begins here and is never closed%0Aadd the closing ], or indent the lines that continue this value"
  - ::warning file=twice.yaml,line=2,col=1,
  - title=yamlkeep::the key `a` occurs twice in this map%0Amost tools use the last value, and some refuse the file
  - ::error file=untidy.yaml,line=1,col=1,
  - title=yamlkeep::this file would be changed by `yamlkeep fmt`

- run: fmt --output-format json untidy.yaml
  stdout-json:
    findings:
    - rule: changed
      severity: info
      path: untidy.yaml
      line: 1
      column: 1
      message: this file was changed by `yamlkeep fmt`
      help: null
    summary:
      changed: 1
      unchanged: 0
      skipped: 0
      failed: 0
  writes:
    untidy.yaml: "a: 1\n"

- run: render --check --output-format json creating failing
  exit: 1
  stdout-json:
    findings:
    - rule: created
      severity: error
      path: creating/package-context.yaml
      line: 1
      column: 1
      message: this file would be created by `yamlkeep render`
      help: null
    - rule: problem
      severity: error
      path: failing/Kptfile
      line: 7
      column: 5
      message: 'step `ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1` failed: FunctionConfig is missing. Expect `ConfigMap` or `SetNamespace`'
      help: null
    summary:
      changed: 1
      unchanged: 2
      skipped: 0
      failed: 1

- run: render --check shop failing --results-dir results
  exit: 1
  stdout: "shop/till.yaml\n"
  writes-data:
    results/results.yaml:
      apiVersion: kpt.dev/v1
      kind: FunctionResultList
      metadata:
        name: fnresults
      exitCode: 1
      items:
      - image: ghcr.io/kptdev/krm-functions-catalog/apply-setters:v0.2
        exitCode: 0
        results:
        - message: set field value to "large"
          field:
            path: data.size
          file:
            path: till.yaml
      - image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1
        exitCode: 1
        results:
        - message: 'step `ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1` failed: FunctionConfig is missing. Expect `ConfigMap` or `SetNamespace`'
          severity: error

- run: eval plain -i search-replace --results-dir results -- by-value=small
  writes-data:
    results/results.yaml:
      apiVersion: kpt.dev/v1
      kind: FunctionResultList
      metadata:
        name: fnresults
      exitCode: 0
      items:
      - image: ghcr.io/kptdev/krm-functions-catalog/search-replace
        exitCode: 0
        results:
        - message: Matched field value "small"
          severity: info
          field:
            path: data.size
          file:
            path: till.yaml
