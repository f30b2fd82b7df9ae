# The results are starlib's, not Python's: `search` gives offsets, and `match` a list of tuples.

def _search(pattern, string, flags = 0):
    found = _matches(pattern, string)
    return [found[0][0], found[0][1]] if found else None

def _match(pattern, string, flags = 0):
    return [tuple(groups) for _, _, groups in _matches(pattern, string)]

def _findall(pattern, string, flags = 0):
    return tuple([groups[0] for _, _, groups in _matches(pattern, string)])

# `maxsplit` counts pieces. An empty match at either end gives no empty piece.
def _split(pattern, string, maxsplit = 0, flags = 0):
    if pattern and not string:
        return ("",)
    pieces, position, last_start = [], 0, 0
    for start, end, _ in _matches(pattern, string):
        if len(pieces) + 1 == maxsplit:
            break
        if end > 0:
            pieces.append(string[position:start])
        position, last_start = end, start
    return tuple(pieces + ([string[position:]] if last_start < len(string) else []))

# starlib takes a `count`, and replaces every match all the same.
def _sub(pattern, repl, string, count = 0, flags = 0):
    return _replace_matches(pattern, repl, string)

def _compile(pattern, flags = 0):
    _matches(pattern, "")
    bind = lambda function: lambda *args, **kwargs: function(pattern, *args, **kwargs)
    return struct(
        search = bind(_search),
        match = bind(_match),
        findall = bind(_findall),
        split = bind(_split),
        sub = bind(_sub),
    )

re = struct(
    compile = _compile,
    search = _search,
    match = _match,
    findall = _findall,
    split = _split,
    sub = _sub,
)
