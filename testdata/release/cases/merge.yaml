# `merge`.

- run: merge sides/base.yaml sides/ours.yaml sides/theirs.yaml
  stdout: |
    a: 2
    b: 2 # why

- run:
  - merge sides/base.yaml sides/ours.yaml sides/theirs.yaml --write
  - merge sides/base.yaml sides/ours.yaml sides/theirs.yaml -w --name a.yaml
  writes:
    sides/ours.yaml: |
      a: 2
      b: 2 # why

- run: merge sides/base.yaml sides/ours.yaml sides/rival.yaml
  exit: 1
  stdout: |
    <<<<<<< sides/ours.yaml
    a: 2
    =======
    a: 3
    >>>>>>> sides/rival.yaml
    b: 1

- run: merge sides/base.yaml sides/ours.yaml sides/rival.yaml --marker-size 3 --ours-label mine --theirs-label yours
  exit: 1
  stdout: |
    <<< mine
    a: 2
    ===
    a: 3
    >>> yours
    b: 1

- run: merge sides/base.yaml sides/ours.yaml sides/rival.yaml --prefer ours
  stdout: |
    a: 2
    b: 1

- run: merge sides/base.yaml sides/ours.yaml sides/rival.yaml --prefer theirs
  stdout: |
    a: 3
    b: 1
