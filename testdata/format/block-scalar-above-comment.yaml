a:
    b: |
          text
        # not text
    c: 1
