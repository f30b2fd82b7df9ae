a: "b"# c
