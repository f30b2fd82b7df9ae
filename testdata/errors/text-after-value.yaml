a: "b" c
