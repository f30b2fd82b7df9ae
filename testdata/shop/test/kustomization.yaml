namespace: test
resources:
  - ../base
patches:
  - path: fewer.yaml
