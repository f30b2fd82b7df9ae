functions:
  example.com/relabel: set-labels:v0.2
  example.com/*: {exec: cat}
