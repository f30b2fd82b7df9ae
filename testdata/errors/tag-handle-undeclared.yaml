a: !e!b 1
