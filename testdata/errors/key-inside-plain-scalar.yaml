a: b
  c: d
