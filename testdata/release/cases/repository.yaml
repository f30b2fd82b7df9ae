# Rendering all of a repository, without images, and for a cluster.

- run: render --all --check mapped
  exit: 1
  stdout: |
    mapped/Kptfile
    mapped/till.yaml

- run: render --check --skip example.com/relabel mapped

- run: render --verbose -o apply mapped
  stdout: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: till
      namespace: shop
      labels: {tier: web, app: shop}
      annotations: {team: a}

- run: source -o apply mapped
  stdout: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: till
      namespace: shop
      labels: {tier: web}
      annotations: {team: a}
