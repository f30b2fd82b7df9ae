a: - b
