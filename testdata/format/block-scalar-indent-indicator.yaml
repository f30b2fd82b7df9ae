a:
    b: |1
       lead
     base
    c:
        - >4-
              lead
