# Every key, each with a value that it would not have otherwise.
style: prettier
indent: 3
seq-indent: compact
max-blank-lines: 0
comment-gap: 4
quotes: single
flow: line
brace-spacing: false
line-width: 44
placement: kustomize
key-order: alpha
document-start: always
line-ending: crlf
duplicate-keys: allow
templates: parse
include: [app/**, jobs/**, "*.yaml.in"]
exclude:
  - app/made.yaml
overrides:
  - files: jobs/**
    style: kustomize
    indent: auto
    seq-indent: keep
    max-blank-lines: keep
    comment-gap: keep
    quotes: double
    flow: wrap
    brace-spacing: true
    line-width: off
    placement: keep
    key-order: k8s
    document-start: never
    line-ending: auto
    duplicate-keys: error
    templates: skip
  - files: [jobs/late.yaml]
    indent: 8
