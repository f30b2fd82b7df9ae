def _literal(character):
    if len(character) != 1:
        fail("csv: `comma` and `comment` must be one character")
    return r"\x{%x}" % ord(character)

def _rows(text, comma, comment, lazy_quotes, trim_leading_space):
    separator = _literal(comma)
    quoted = r'"((?:[^"]|""%s)*?)"' % ('|"' if lazy_quotes else "")
    plain = r'((?:[^"\n%s][^%s\n%s]*)?)' % (separator, "" if lazy_quotes else '"', separator)
    space = r"[^\S\n]*" if trim_leading_space else ""
    skipped = r"(?m:^)(?:%s.*)?\n" % _literal(comment) if comment else r"(?m:^)\n"
    pattern = r"(%s)|%s(?:%s|%s)(%s|\n)" % (skipped, space, quoted, plain, separator)

    rows, row, position = [], [], 0
    for start, end, (_, skip, in_quotes, bare, ending) in _matches(pattern, text):
        if start != position:
            break
        position = end
        if not skip:
            row.append(bare or in_quotes.replace('""', '"'))
        if ending == "\n":
            rows.append(row)
            row = []
    if position != len(text):
        fail("csv.read_all: a quote is missing or out of place in record %d" % (len(rows) + 1))
    return rows

def _read_all(source, comma = ",", comment = "", lazy_quotes = False, trim_leading_space = False, fields_per_record = 0, skip = 0):
    text = source.replace("\r\n", "\n").replace("\r", "\n") + "\n"
    rows = _rows(text, comma or ",", comment, lazy_quotes, trim_leading_space)
    for index in range(skip, len(rows)):
        if fields_per_record >= 0 and len(rows[index]) != (fields_per_record or len(rows[0])):
            fail("csv.read_all: record %d has the wrong number of fields" % (index + 1))
    return rows[skip:]

def _field(value, comma):
    if type(value) != "string":
        words = {"None": "<nil>", "True": "true", "False": "false"}
        if type(value) not in ("NoneType", "bool", "int", "float"):
            fail("csv.write_all: a field cannot be a " + type(value))
        value = words.get(_repr(value), _repr(value).removesuffix(".0"))
    has_sign = any([sign in value for sign in (comma, '"', "\r", "\n")])
    if has_sign or value == r"\." or _lossy_text(value)[:1].isspace():
        return '"%s"' % value.replace('"', '""')
    return value

def _write_all(source, comma = ","):
    comma = comma or ","
    _literal(comma)
    return "".join([comma.join([_field(value, comma) for value in row]) + "\n" for row in source])

csv = struct(read_all = _read_all, write_all = _write_all)
