?   a
:   1
?   no value
?   - list
    - key
:   - 2
?   map: key
:   b: 3
?   |
     block key
:   4
