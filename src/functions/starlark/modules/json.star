def _encode(value):
    return _json_encode(value, 0)

def _indent(text, prefix = "", indent = "\t"):
    lines = _json_encode(_json_decode(text), 1).split("\n")
    indented = [indent * (len(line) - len(line.lstrip(" "))) + line.lstrip(" ") for line in lines]
    return ("\n" + prefix).join(indented)

json = struct(
    encode = _encode,
    decode = _json_decode,
    indent = _indent,
    dumps = _encode,
    loads = _json_decode,
)
