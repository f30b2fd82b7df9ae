# prettier-ignore
a:   [1,    2]
b:   [1,    2]
c:
    # prettier-ignore
    -   d:    1
    -   e:    2
