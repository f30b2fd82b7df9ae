a: | text
