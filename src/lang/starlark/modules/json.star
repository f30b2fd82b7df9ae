def _object(pairs):
    for key, _ in pairs:
        if type(key) != "string":
            fail("json.encode: a key is not a string, but of type " + type(key))
    return "{%s}" % ",".join([_encode(key) + ":" + _encode(item) for key, item in pairs])

def _encode(value):
    kind = type(value)
    if kind == "string":
        return _json_string(value)
    if kind == "dict":
        return _object(sorted(value.items(), key = lambda pair: str(pair[0])))
    if kind == "struct":
        return _object([(name, getattr(value, name)) for name in sorted(dir(value))])
    if kind in ("list", "tuple", "set", "range"):
        return "[%s]" % ",".join([_encode(item) for item in value])
    if kind == "NoneType":
        return "null"
    if kind in ("bool", "int"):
        return str(value).lower()
    if kind == "float" and value - value == 0:
        return _repr(value).removesuffix(".0")
    fail("json.encode: JSON cannot hold this " + kind)

def _decode(x, *default, **named):
    fallback = list(default) + ([named.pop("default")] if named else [])
    return fallback[0] if fallback and not _is_json(x) else _json_decode(x)

# A string, an empty collection, a word or number, or a sign.
_TOKEN = r'"(?:\\.|[^"\\])*"|[{\[]\s*[}\]]|[\w.+-]+|\S'

def _indent(text, prefix = "", indent = "\t"):
    _json_decode(text)
    out, depth = [], 0
    for _, _, groups in _matches(_TOKEN, text):
        token = groups[0]
        if token in ("}", "]"):
            depth -= 1
            out.append("\n" + prefix + indent * depth + token)
        elif token in ("{", "[", ","):
            depth += 0 if token == "," else 1
            out.append(token + "\n" + prefix + indent * depth)
        elif token[0] in "{[":
            out.append(token[0] + token[-1])
        else:
            out.append(": " if token == ":" else token)
    return "".join(out) + text[len(text.rstrip(" \t\r\n")):]

json = struct(
    encode = _encode,
    decode = _decode,
    indent = _indent,
    dumps = _encode,
    loads = _json_decode,
)
