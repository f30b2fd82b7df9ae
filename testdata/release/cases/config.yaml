# `config` and `init`, and what project/configured/.yamlkeep.yaml resolves to.

- run: config
  stdout-has:
  - OPTION VALUE FROM
  - style keep default
  - indent 2 default
  - seq-indent auto default
  - max-blank-lines 1 default
  - comment-gap keep default
  - quotes keep default
  - flow keep default
  - brace-spacing true default
  - line-width 80 default
  - placement keep default
  - key-order keep default
  - document-start keep default
  - line-ending auto default
  - duplicate-keys warn default
  - templates skip default

- run:
  - config configured/app/a.yaml
  - config --config configured/.yamlkeep.yaml tidy.yaml
  stdout-has:
  - style prettier configured/.yamlkeep.yaml
  - indent 3 configured/.yamlkeep.yaml
  - seq-indent compact configured/.yamlkeep.yaml
  - max-blank-lines 0 configured/.yamlkeep.yaml
  - comment-gap 4 configured/.yamlkeep.yaml
  - quotes single configured/.yamlkeep.yaml
  - flow line configured/.yamlkeep.yaml
  - brace-spacing false configured/.yamlkeep.yaml
  - line-width 44 configured/.yamlkeep.yaml
  - placement kustomize configured/.yamlkeep.yaml
  - key-order alpha configured/.yamlkeep.yaml
  - document-start always configured/.yamlkeep.yaml
  - line-ending crlf configured/.yamlkeep.yaml
  - duplicate-keys allow configured/.yamlkeep.yaml
  - templates parse configured/.yamlkeep.yaml

- run: config configured/jobs/late.yaml
  stdout-has:
  - style kustomize configured/.yamlkeep.yaml:21 (overrides)
  - indent 8 configured/.yamlkeep.yaml:37 (overrides)
  - seq-indent keep configured/.yamlkeep.yaml:21 (overrides)
  - max-blank-lines keep configured/.yamlkeep.yaml:21 (overrides)
  - comment-gap keep configured/.yamlkeep.yaml:21 (overrides)
  - quotes double configured/.yamlkeep.yaml:21 (overrides)
  - flow wrap configured/.yamlkeep.yaml:21 (overrides)
  - brace-spacing true configured/.yamlkeep.yaml:21 (overrides)
  - line-width off configured/.yamlkeep.yaml:21 (overrides)
  - placement keep configured/.yamlkeep.yaml:21 (overrides)
  - key-order k8s configured/.yamlkeep.yaml:21 (overrides)
  - document-start never configured/.yamlkeep.yaml:21 (overrides)
  - line-ending auto configured/.yamlkeep.yaml:21 (overrides)
  - duplicate-keys error configured/.yamlkeep.yaml:21 (overrides)
  - templates skip configured/.yamlkeep.yaml:21 (overrides)

- run: config editor
  stdout-has:
  - indent 5 editor/.editorconfig
  - line-width 55 editor/.editorconfig
  - line-ending crlf editor/.editorconfig

# Flags beat the file.
- run: config configured/app/a.yaml --style keep --indent 6 --seq-indent wide --max-blank-lines 2 --comment-gap 1 --quotes keep --flow keep --brace-spacing true --line-width 99 --placement prettier --key-order keep --document-start keep --line-ending lf --duplicate-keys warn --templates skip
  stdout-has:
  - style keep flag
  - indent 6 flag
  - seq-indent wide flag
  - max-blank-lines 2 flag
  - comment-gap 1 flag
  - quotes keep flag
  - flow keep flag
  - brace-spacing true flag
  - line-width 99 flag
  - placement prettier flag
  - key-order keep flag
  - document-start keep flag
  - line-ending lf flag
  - duplicate-keys warn flag
  - templates skip flag

- run: fmt --check configured
  exit: 1
  stdout: |
    configured/app/a.yaml
    configured/b.yaml.in
    configured/jobs/late.yaml

- run: fmt configured/app/a.yaml
  writes:
    configured/app/a.yaml: "---\r\nm: {a: 1, b: 2}\r\nz:\r\n   l:\r\n   - 'x'    # c\r\n"

- run: config --schema
  stdout-has:
  - '"$schema"'
  - '"overrides"'
  - '"seq-indent"'

- run: init plain
  writes-data:
    plain/.yamlkeep.yaml:
      indent: 2
      seq-indent: auto

- run: init --force configured
  writes-data:
    configured/.yamlkeep.yaml:
      indent: 2
      seq-indent: wide
