"""Private keys: whole, cut off at either end, on one line, or behind line numbers and comment marks."""

import base64
from collections.abc import Iterator

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.redaction.rules.rule import Match, compiled, rule
from dsh_handoff.redaction.spans import Span
from dsh_handoff.redaction.values import is_random

# `RSA PRIVATE KEY-----`, `PGP PRIVATE KEY BLOCK-----`
_LABEL = r"[A-Z0-9\ ]{0,24}(?:PRIVATE\ KEY|NKEY\ SEED)(?:\ BLOCK)?\ ?-{0,5}"
_BASE64 = "[A-Za-z0-9+/=]"
# What stands between two lines of a key: quotes, `+`, comment marks, line numbers, a file name from grep.
_FRAME = r"""(?: [\s"'`\\,\#>*|;.-] | \+(?=[\s"']) | (?<=\n)\+ | //(?=\ ) | → | b(?=["'])
    | [0-9]{1,6}(?=[\t:|]|→|\ {1,4}[A-Za-z0-9+/|]) :? | (?<=\n)[0-9T:.Z-]{19,30}(?=\ )
    | (?<=\n)[\w./-]{1,80}(?::[0-9]+:|-[0-9]+-|:(?!\ )) )"""
_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment):[^\n]{0,120}"
_LINE = compiled(rf"(?>(?:{_FRAME}|{_HEADER}){{0,200}}) ({_BASE64}++)")
_END = compiled(rf"(?>{_FRAME}{{0,200}}) END\ {_LABEL}")
_LINE_END = lazy_pattern(rb"""[ \t]*(?:[\r\n"'\\\x80-\xff]|\.\.\.|-----|\Z)""")
_LONG_RUN = compiled(rf"(?<!{_BASE64}) {_BASE64}{{16,}}+")
# The largest keys in use, RSA with 16,384 bits, take 12.5 KB.
_LONGEST_KEY = 16 * 1024
# OpenVPN's lines are the shortest.
_FULL_LINE = 32


def _body_end(data: bytes, position: int) -> int | None:
    """Where the lines of base64 that follow `position` end; None if there are none."""
    end = None
    while not _END.match(data, position) and (line := _LINE.match(data, position)):
        position = line.end()
        if not is_random(line[1], _FULL_LINE):
            is_last = bool(_END.match(data, position)) or b"=" in line[1]
            if not (is_last and end) and not (is_random(line[1], 8) and _LINE_END.match(data, position)):
                break
        end = position
    return end


def _from_header(match: Match) -> Iterator[Span]:
    """Finds a key from its header on. A header with no key under it, as in code that parses keys, stays."""
    if end := _body_end(match.string, match.end()):
        footer = _END.match(match.string, end)
        start = match.start() - (4 if match.string.endswith(b"----", 0, match.start()) else 0)
        yield Span(start, footer.end() if footer else end, "private-key")


def _from_footer(match: Match) -> Iterator[Span]:
    """Takes the lines above a footer, whatever stands between them, unless the header found them all."""
    data, floor = match.string, max(0, match.start() - _LONGEST_KEY)
    floor = max(
        floor, data.rfind(b"PRIVATE KEY", floor, match.start()), data.rfind(b"\xff", floor, match.start())
    )
    start = match.start()
    for run in reversed(list(_LONG_RUN.finditer(data, floor, start))):
        if start - run.end() > 100 or not is_random(run[0], 16):
            break
        start = run.start()
    if start < match.start():
        yield Span(start, match.end(), "private-key")


def _body(match: Match) -> Iterator[Span]:
    if end := _body_end(match.string, match.end()):
        yield Span(match.end(), end, "private-key")


def _encoded_pem(match: Match) -> Iterator[Span]:
    if b"PRIVATE KEY" in base64.b64decode(match[1]):
        yield from _unframed(match)


def _unframed(match: Match) -> Iterator[Span]:
    if end := _body_end(match.string, match.start()):
        yield Span(match.start(), end, "private-key")


def _json_web_key(match: Match) -> Iterator[Span]:
    if b"kty" in match.string[max(0, match.start() - 4096) : match.end() + 4096]:
        yield Span(*match.span(1), "private-key")


RULES = [
    rule("-begin␣ -␣begin␣", rf"-\ ?BEGIN\ {_LABEL}", _from_header),
    rule("-end␣ -␣end␣", rf"-\ ?END\ {_LABEL}", _from_footer),
    rule("private-lines:", r"Private-Lines:\ [0-9]+", _body),
    rule("-begin␣openvpn", r"-BEGIN\ OpenVPN\ [\w\ -]{1,30}", _body),
    # `-----BEGIN ` in base64, as Kubernetes stores it.
    rule("ls0tls1crudjti", r"(?<![A-Za-z0-9+/]) (LS0tLS1CRUdJTi[A-Za-z0-9+/]{42})", _encoded_pem),
    # With no header: how OpenSSH's format and the DER of PKCS #1, PKCS #8, SEC 1 and Ed25519 begin.
    rule(
        "b3blbnnzac1rzxktdje mii mhccaqee mighageambmg mc4caqawbqydk2v",
        r"(?<![A-Za-z0-9+/]) (?:b3Bl | MII[\w+/]{3}IBA(?:AK|DAN) | MHcC | MIGH | MC4C)",
        _unframed,
    ),
    # The private members of a JSON Web Key: `"d": "..."`.
    rule(
        '"d" "p" "q" "k" "dp" "dq" "qi" "d\\" "p\\" "q\\" "k\\" "dp\\" "dq\\" "qi\\"',
        r""" "\w{1,2}\\{0,7}":\ ?\\{0,7}"([\w-]{22,1400}) """,
        _json_web_key,
    ),
]
