# KYAML.

- run: fmt --style kyaml -
  stdin: |
    a: b # why
  stdout: |
    ---
    {
      a: "b", # why
    }

- run: fmt --collections kyaml -
  stdin: |
    a: [1]
  stdout: |
    ---
    {
      a: [
        1,
      ],
    }

- run: fmt --collections block -
  stdin: |
    {"a": [1]}
  stdout: |
    a:
    - 1
