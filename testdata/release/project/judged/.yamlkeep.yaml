validate:
  kubernetes-version: "1.33"
  crds: [crd.yaml]
  schemas: [schemas]
  missing-schemas: error
  disable: [unknown-field]
