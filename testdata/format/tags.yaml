a:   !!str   1
b:   !Ref   x
c:   !<tag:example.com,2000:t>   y
d:   !   2
e:   !!map
    f:   !t   &g   [1]
!!str   h:   !!null
