# The built-in functions and methods in which starlark-go differs from our interpreter.
# A string holds a character for each byte. `_text` and `_lossy_text` read those bytes as UTF-8, and
# `_string` is the way back.

def _question(name):
    return lambda string: getattr(_lossy_text(string), name)()

def _recasing(name):
    return lambda string: _string(getattr(_lossy_text(string), name)())

def _recasing_each_letter(name):
    def recase_letter(letter):
        # Go never makes two letters of one, as `SS` of `ß`.
        recased = getattr(letter, name)()
        return recased if len(recased) == 1 else letter

    def recase(string):
        text = _lossy_text(string)
        if text == string:
            return getattr(string, name)()
        return _string("".join([recase_letter(letter) for letter in text.elems()]))

    return recase

def _stripping(name):
    def strip(string, characters = ""):
        method = getattr(_text(string), name)
        return _string(method(_text(characters)) if characters else method())

    return strip

def _splitting(name):
    def split(string, separator = None, most = -1):
        if separator == "":
            fail(name + ": empty separator")
        if separator != None:
            return getattr(string, name)(separator, most)
        return [_string(word) for word in getattr(_text(string), name)(None, most)]

    return split

def _splitlines(string, keepends = False):
    lines = string.split("\n")
    last = lines.pop()
    return [line + "\n" if keepends else line for line in lines] + ([last] if last else [])

def _replace(string, old, new, most = -1):
    limit = [most] if most >= 0 else []
    if old == "":
        return _string(_text(string).replace("", _text(new), *limit))
    return string.replace(old, new, *limit)

def _count(string, part, start = None, end = None):
    searched = string[start or 0:len(string) if end == None else end]
    return searched.count(part) if part else len(_lossy_text(searched)) + 1

def _ords(string):
    return [ord(byte) for byte in string.elems()]

def _pop(items, index = -1):
    return items.pop(index + len(items) if -len(items) <= index and index < 0 else index)

def _table(make, names):
    return {name: make(name) for name in names.split()}

_METHODS = {
    "bytes": {"elems": _ords},
    "list": {"pop": _pop},
    "string": (
        _table(_question, "isalnum isalpha isdigit islower isspace istitle isupper") |
        _table(_recasing, "capitalize title") |
        _table(_recasing_each_letter, "lower upper") |
        _table(_stripping, "lstrip rstrip strip") |
        _table(_splitting, "rsplit split") |
        {
            "codepoint_ords": lambda string: [ord(it) for it in _lossy_text(string).elems()],
            "codepoints": lambda string: [_string(it) for it in _lossy_text(string).elems()],
            "count": _count,
            "elem_ords": _ords,
            "elems": lambda string: list(string.elems()),
            "format": _format,
            "replace": _replace,
            "splitlines": _splitlines,
        }
    ),
}

def _attribute(value, name):
    kind = type(value)
    if kind in _METHODS and name in _METHODS[kind]:
        return partial(_METHODS[kind][name], value)
    return getattr(value, name)

def _hasattr(value, name):
    return hasattr(value, name) or name in _METHODS.get(type(value), ())

def _getattr(value, name, *default):
    return _attribute(value, name) if _hasattr(value, name) else getattr(value, name, *default)

def _dir(value):
    return sorted(set(dir(value) + _METHODS.get(type(value), {}).keys()))

def _str(value):
    if type(value) == "bytes":
        return _string(_lossy_text("".join([chr(byte) for byte in _ords(value)])))
    return value if type(value) == "string" else _repr(value)

def _as_text(value):
    return _lossy_text(value) if type(value) == "string" else value

def _joined(values, separator):
    return _lossy_text(separator.join([_str(value) for value in values]))

def _sorted(iterable, key = None, reverse = False):
    return sorted(iterable, reverse = reverse, **({"key": key} if key else {}))

REPLACED_METHODS = [name for methods in _METHODS.values() for name in methods]

BUILT_INS = {
    "bytes": lambda value: bytes(_ords(value) if type(value) == "string" else value),
    "chr": lambda code: _string(chr(code)),
    "dir": _dir,
    "fail": lambda *values, sep = " ": fail(_joined(values, sep)),
    "getattr": _getattr,
    "hasattr": _hasattr,
    "hash": lambda value: hash(_as_text(value)),
    "ord": lambda value: ord(_as_text(value)),
    "print": lambda *values, sep = " ": print(_joined(values, sep)),
    "repr": _repr,
    "sorted": _sorted,
    "str": _str,
    # A respelled script uses these.
    "_go_forever": range(2147483647),
    "_go_getattr": _attribute,
    "_go_percent": _percent,
}
