# The results are starlib's, not Python's: `search` gives offsets, and `match` a list of tuples.

def _search(pattern, text, flags = 0):
    found = _matches(pattern, text)
    return [found[0][0], found[0][1]] if found else None

def _match(pattern, text, flags = 0):
    return [tuple(groups) for _, _, groups in _matches(pattern, text)]

def _findall(pattern, text, flags = 0):
    return tuple([groups[0] for _, _, groups in _matches(pattern, text)])

def _split(pattern, text, maxsplit = 0, flags = 0):
    pieces, position = [], 0
    for start, end, _ in _matches(pattern, text):
        if maxsplit > 0 and len(pieces) == maxsplit:
            break
        pieces.append(text[position:start])
        position = end
    return tuple(pieces + [text[position:]])

def _sub(pattern, repl, text, count = 0, flags = 0):
    return _replace(pattern, repl, text, count)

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
