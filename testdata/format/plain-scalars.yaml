url:   http://example.com/a#b
dash:   -x
colon:   a:b
inner:   a   b
?x:   :y
