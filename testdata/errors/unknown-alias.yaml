a: *.yaml
