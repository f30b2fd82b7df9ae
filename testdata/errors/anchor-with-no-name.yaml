a: & b
