a:   'it''s'
b:
     'one

        two  '
