a: &name 1
b: *nmae
