# style: key-order=alpha
c: &c 1
b: *c
# above a
a: 2 # beside a

z: 3
y: 4
