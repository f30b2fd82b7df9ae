# `pkg`. With no repository to fetch from, most cases show only that their flags are known.

- run: pkg init --diff --description Tills --keywords a,b --site https://example.com plain
  stdout-has: ["site: https://example.com", "description: Tills", "- b"]

- run: pkg init --check plain
  exit: 1
  stdout: |
    plain/Kptfile
    plain/README.md
    plain/package-context.yaml

- run: pkg tree shop
  stdout: |
    Package "shop"
    ├── [Kptfile]  Kptfile shop
    └── [till.yaml]  ConfigMap till

- run:
  - pkg update --strategy resource-merge --conflicts mark --check shop@v2
  - pkg update --strategy fast-forward --conflicts ours --diff shop@v2
  - pkg update --strategy force-delete-replace --conflicts theirs shop@v2
  exit: 2
  stderr-has: upstream

- run:
  - pkg diff --diff-type local --diff-tool diff --diff-tool-opts=-r --debug shop
  - pkg diff --diff-type remote --diff-tool diff --diff-tool-opts=-r --debug shop
  - pkg diff --diff-type combined --diff-tool diff --diff-tool-opts=-r --debug shop
  - pkg diff --diff-type 3way --diff-tool diff --diff-tool-opts=-r --debug shop
  exit: 2
  stderr-has: upstream
