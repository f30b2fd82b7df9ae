a:
    b:   >
            one
            two

              indented
            three
