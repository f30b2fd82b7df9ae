clé:    café   # é
名前:
    -   [値,🙂]
space:   a 
