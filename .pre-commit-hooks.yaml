# With `language: python`, pre-commit has pip install this checkout. That takes the release's wheel,
# or builds one: see .github/released.py.
- id: yamlkeep-fmt
  name: yamlkeep fmt
  description: Format YAML, keeping its data and comments
  entry: yamlkeep fmt --quiet
  language: python
  files: (\.ya?ml|(^|/)(Kptfile|Kustomization))$
  require_serial: true

- id: yamlkeep-render
  name: yamlkeep render
  description: Render every kpt package
  entry: yamlkeep render --quiet --all
  pass_filenames: false
  language: python
  files: (\.ya?ml|\.json|(^|/)(Kptfile|\.krmignore))$
  require_serial: true

- id: yamlkeep-validate
  name: yamlkeep validate
  description: Say what a Kubernetes API server would refuse
  entry: yamlkeep validate --quiet
  language: python
  files: \.ya?ml$
  require_serial: true
