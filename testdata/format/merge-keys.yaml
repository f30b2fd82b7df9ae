a: &a
    x: 1
b: &b {y: 2}
c:
    <<:   *a
d:
    z: 3
    <<:   [*a,*b]
