literal:   |
      kept  
        deeper

      # no comment
stated:
    inner: |2
        two more
      base
keep: |+
    then blank lines


folded: >-   # c
    one
    two
plain: first
    second

    third
quoted: "joined\
    up"
below:
    'it''s'
quotes: ['a', "b", 'say "c"', "it's", 'back\slash', "tab\t"]
? explicit
: value
&anchor anchored: !tag   x
alias: *anchor
*anchor : keyed
