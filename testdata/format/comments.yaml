# header

--- # on the marker
a:
    b: 1  # a remark
          # that goes on
      # between levels
    # level with b
# level with c
c:   # after a key
    # above the first item
    - x
    -  # an empty item
    -
        # above a map
        d: 1

    # detached

e: [
    one, # why
    # two,
]
f: [ # about them all
    one, two ]
g: last
    # deeper than its key
...
# after the end
