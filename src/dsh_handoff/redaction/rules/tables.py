"""Values named from afar: by a column's heading, by a Kubernetes Secret, or by their place in `.pgpass`."""

import re
from collections.abc import Iterator

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.redaction.names import Holds, holds
from dsh_handoff.redaction.rules.literals import Value, stands_out
from dsh_handoff.redaction.rules.rule import Match, compiled, followed, group, line_before, rule
from dsh_handoff.redaction.spans import Span

_ROW = lazy_pattern(rb"\r?\n([^\n\xff]{1,2000})")
_RULER = lazy_pattern(rb"[-+|: \r]+")
_HEADING = lazy_pattern(rb'[ "`]*+(?:[A-Za-z\x80-\xf4][\w \x80-\xf4-]{0,40})?[ "`\r]*')
_CHINESE_HEADINGS = ("密码".encode(), "密钥".encode())
# A row of an INSERT: `, ('admin', 'a(b', now())`.
_TUPLE = compiled(r"\s{0,40},?\s{0,40}\( ((?>(?:'[^'\xff]{0,500}'|\(\)|[^()'\xff]){1,1000})) \)")
_SQL_VALUE = lazy_pattern(rb"(?:'[^']*'|[^,'])+")
# `⏎  tls.key: "value"`
_ENTRY = lazy_pattern(rb"""\r?\n[ \t]+["']?[\w.-]+["']?: ["']?([^\s"']*)[^\n\xff]*""")
_SECRET_OBJECT = lazy_pattern(rb"""kind"?: "?Secret\b""")
_PADDING = b" \t\r\"'`"


def _is_secret_column(heading: bytes) -> bool:
    heading = heading.strip(_PADDING)
    return heading in _CHINESE_HEADINGS or holds(heading) in (Holds.PASSWORD, Holds.SECRET)


def _cell(start: int, cell: bytes) -> Iterator[Span]:
    value = Value(start + len(cell) - len(cell.lstrip(_PADDING)), cell.strip(_PADDING), False)
    if stands_out(value):
        yield Span(value.start, value.end, "secret")


def _column(match: Match) -> Iterator[Span]:
    data = match.string
    before = line_before(data, match.start(), 300)
    line = before + match[0]
    delimiter = next((mark for mark in (b"|", b"\t", b",") if mark in line), None)
    if delimiter is None or b", " in line:
        return
    headings, column = line.split(delimiter), before.count(delimiter)
    if not all(map(_HEADING.fullmatch, headings)) or not _is_secret_column(headings[column]):
        return
    position = match.end()
    while row := _ROW.match(data, position):
        position = row.end()
        if _RULER.fullmatch(row[1]):
            continue
        cells = row[1].split(delimiter)
        if len(cells) != len(headings):
            return
        found = list(_cell(row.start(1) + sum(len(cell) + 1 for cell in cells[:column]), cells[column]))
        # A row that could be a heading has its own turn, which keeps a page of them linear.
        if not found and any(_is_secret_column(cell[:60]) for cell in cells):
            return
        yield from found


def _inserted(match: Match) -> Iterator[Span]:
    is_secret = [_is_secret_column(name) for name in match["columns"].split(b",")]
    position = match.end()
    while any(is_secret) and (row := _TUPLE.match(match.string, position)):
        position = row.end()
        for wanted, cell in zip(is_secret, _SQL_VALUE.finditer(match.string, *row.span(1)), strict=False):
            if wanted:
                yield from _cell(cell.start(), cell[0])


def _kubernetes_data(match: Match) -> Iterator[Span]:
    data, position = match.string, match.end()
    entries: list[Match] = []
    while (entry := _ENTRY.match(data, position)) and entry[1] and len(entries) < 200:
        entries.append(entry)
        position = entry.end()
    # `kubectl get` prints the kind after the data.
    above = re.split(rb"\n---|\xff", data[max(0, match.start() - 1000) : match.start()])[-1]
    if _SECRET_OBJECT.search(above + data[position : position + 24]):
        for entry in entries:
            yield from _cell(entry.start(1), entry[1])


RULES = [
    # A heading, such as `| user | password |` or `user,password`.
    rule(
        followed(
            "password passwd secret token api_key access␣key secret␣key 密码 密钥", '| ␣| ␣␣ , " \t \n \r'
        ),
        r"""(?:\w{5,8}(?:\ [Kk]ey)?|(?:[\xe4-\xe9][\x80-\xbf]{2}){2}) "?
        (?: \ {0,60}+ [|\t] | ,(?=[\w"]) | (?=\r?\n[^\n]{0,100}?[|\t,]) )
        [^\n\xff]{0,300}+ (?=\n)""",
        _column,
    ),
    # `INSERT INTO users (name, password) VALUES`
    rule(
        "insert␣into",
        r"""(?i:insert\ into\ [\w."`]{1,80}\ ?\( (?P<columns>[\w\s,"`]{1,600}) \)\s{0,20}values)""",
        _inserted,
    ),
    # `data:` or `stringData:`
    rule("data:\n data:\r", r"(?:(?<!\w)data|(?<=string)Data):", _kubernetes_data),
    # `db.internal:5432:orders:app:PASSWORD`
    rule(
        ":5432: :5433: :6432: :*:",
        r"(?<=[\w*]):(?:[0-9]{4}|\*):[\w*-]{1,63}:[\w*.@-]{1,63}:([!-~]{4,200})",
        group("password", lambda text: stands_out(Value(0, text, False), 4)),
    ),
]
