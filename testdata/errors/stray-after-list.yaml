- a
b: 1
