_FLOAT_FUNCTIONS = """acos acosh asin asinh atan atan2 atanh copysign cos cosh degrees exp fabs hypot
    mod pow radians remainder round sin sinh sqrt tan tanh""".split()

def _native(name):
    return lambda *args: _math(name, *args)

def _log(x, base = None):
    return _math("log", x) if base == None else _math("log", x) / _math("log", base)

math = struct(
    ceil = lambda x: x if type(x) == "int" else int(_math("ceil", x)),
    floor = lambda x: x if type(x) == "int" else int(_math("floor", x)),
    log = _log,
    e = 2.718281828459045,
    pi = 3.141592653589793,
    phi = 1.618033988749895,
    **{name: _native(name) for name in _FLOAT_FUNCTIONS}
)
