a: @b
