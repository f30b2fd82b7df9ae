a:   "\t\x41\u00e9\"\\"
b:
     "one \
        \ two

        three"
