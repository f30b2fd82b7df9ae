a:
    b:   |
            one
              two  


            # text
    c:
        -   |
             three
