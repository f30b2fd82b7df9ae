a:   |
    text