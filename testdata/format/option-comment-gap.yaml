# style: comment-gap=2
a: 1 # one
b:      # two
  - 3
