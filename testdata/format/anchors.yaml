a:   &scalar   1
b:   &map
    c: 2
d:
    &list
    - &item   e: 3
f:   &empty
g:   [ *scalar ,*map ]
*scalar   :   *list
