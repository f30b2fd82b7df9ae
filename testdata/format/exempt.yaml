outer:
    # yamlkeep: ignore
    grid:   [1,  0,
             0, 10]
    tidied:   [1,  0]
# yamlkeep: off
a:     1


b:
      -   2
# yamlkeep: on
c:     3   # yamlkeep: ignore
d:     4
