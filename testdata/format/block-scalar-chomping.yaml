strip:   |-
    a


clip:   |
    b


keep:   |+
    c


last:   >+
    d

