a: [   # opening
        1,   # one
        # above two
        2
        # closing
    ]   # after
