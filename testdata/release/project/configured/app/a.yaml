z:
  l:
    - "x" # c

m: { a: 1,
  b: 2 }
