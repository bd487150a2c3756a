"""Secrets that give themselves away by their look, wherever they stand."""

import string
from collections.abc import Iterable, Iterator

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.redaction.fitted import RARE_PAIRS
from dsh_handoff.redaction.randomness import is_chosen, is_generated
from dsh_handoff.redaction.rules.generated import LONGEST_TOKEN, generated_token
from dsh_handoff.redaction.rules.hints import Hint, hint_for, is_minified
from dsh_handoff.redaction.rules.literals import Value, is_literal
from dsh_handoff.redaction.rules.rule import Match, compiled, followed, line_before, rule
from dsh_handoff.redaction.spans import Span

_LETTERS, _DIGITS = " ".join(string.ascii_lowercase), " ".join(string.digits)
# As cues, rare pairs find 98% of the random strings of 16 characters and nearly all longer ones, far faster
# than a look at every word would.
_RARE_PAIRS = " ".join([*RARE_PAIRS, followed("^", f"{_LETTERS} {_DIGITS}"), followed(_LETTERS, "^ % ~")])
_DRAWN = r"[\w!\#-&*+./;=?@^~-]"
# Not beside a number or a word. A random string has other cues where that is so by chance.
# Takes the `7q` in `Zk7qPw9xLm`, but not in `7q ` or `2024q1`.
_IN_A_LONG_WORD = rf"""(?<![0-9]{{4}}) (?<![A-Z_][a-z]{{4}}) (?!\w{{0,3}}[A-Z_][a-z]{{4}})
    (?: (?={_DRAWN}{{9}}) | (?<={_DRAWN}{{3}})(?={_DRAWN}{{5}}) | (?<={_DRAWN}{{7}}) )"""
# Read to its end, so that it is judged once and not at each of its cues.
# A very long run of base64, or lines of it: `iVBORw0KGgo...⏎AAAANSUhEUg...`.
_ENCODED_DATA = r"""[\w+/-]{300,}+ | [\w+/]++=(?![\w"'])
    | (?=[\w+/]{0,200}+\r?\n) [\w+/]++ (?>(?:\r?\n[\ \t]{0,40}+[A-Za-z0-9+/]{60,}+)+)"""
_ERRATIC = lazy_pattern(rb"[0-9][A-Za-z]|(?<![a-z]{2})[a-z]{1,2}[A-Z]")

_QUOTES = b"\"'`"
_WORD_BYTES = bytes(byte for byte in range(33, 127) if byte not in _QUOTES + b"\\")
# `sha512-...`, `h1:...`, `base64,...`
_LABELLED_AS_DATA = lazy_pattern(rb"\b(?:h1:|sha[0-9]{1,3}[-=]|base64,)[\w+/-]*\Z")
_WORD_REST = lazy_pattern(rb"[!#-&(-;=?-\[\]-_a-~]{1,48}+(?![!#-&(-;=?-\[\]-_a-~])")
# What stands before a value in its word: `--password=`, `(admin/`, `<td>`.
_NAME_FIRST = compiled(
    r"(?:.*>)? [(\[{*]*+ (?: [-/]{0,2} (?:[a-z][a-z_.-]*|[A-Z][A-Z_]{2,}|[A-Z][a-z]{2,}) [=:/] )*"
)
# Both cases and a symbol, as in `x7!Kq9#zLm`.
_WITH_SYMBOLS = compiled(r"(?=[^a-z]*[a-z]) (?=[^A-Z]*[A-Z]) (?=.*[!@\#$%^&*+~?.]) [A-Za-z0-9][!-~]{9,39}")
_SYMBOL = lazy_pattern(rb"[^A-Za-z0-9]")
_SYMBOL_OF_NO_NAME = lazy_pattern(rb"[^\w.-]")
# `a[0]`, `a==b`, `%2F%3D`, `%dx%d`, `main.py`
_CODE_OR_ADDRESS = compiled(
    r"""[\[\]{}<>|/:] | == | && | (?:%[0-9A-F]{2}.*){2} | (?:%[sdv].*){2}
    | \.(?:[jt]s|py|md|com|org|net|cn|io|[ch])\b"""
)
_CALL = lazy_pattern(rb"[a-z]\(|\)[.(]|\A[a-z]+\.\w{4,}\(")
_AFTER_A_USER = lazy_pattern(rb"(?:\w[:/]|://)([^:/]+)\Z")
_CAPITALISED = lazy_pattern(rb"(?<![\w.-])[A-Z][a-z]{2,15}\Z")


def _with_symbols(data: bytes, start: int, end: int) -> Value | None:
    """The word, less any name before it, if a password generator could have drawn it."""
    is_quoted = data[start - 1 : start] in _QUOTES and data[end : end + 1] in _QUOTES + b"\\"
    name = _NAME_FIRST.match(data, start, end)
    if name and name[0] and not (is_quoted and is_generated(name[0], hinted=False)):
        start = name.end()
    text = data[start:end] if is_quoted else data[start:end].rstrip(b",;.:)]}*")
    if not _WITH_SYMBOLS.fullmatch(text) or _CODE_OR_ADDRESS.search(text):
        return None
    if (not is_quoted and _CALL.search(text)) or 3 * len(_SYMBOL.findall(text)) > end - start:
        return None
    return Value(start, text, True) if is_generated(text, hinted=True) else None


def _is_password(data: bytes, value: Value) -> bool:
    hint = hint_for(data, value)
    if hint is None and not (
        is_generated(value.text, hinted=False) and _SYMBOL_OF_NO_NAME.search(value.text)
    ):
        return False
    return hint is not Hint.HARMLESS and not is_minified(data, value) and is_literal(value)


def generated_at(data: bytes, position: int) -> Iterator[Span]:
    """The word around this position, or a part of it, if that is a generated secret."""
    line = line_before(data, position, LONGEST_TOKEN)
    start = position - len(line) + len(line.rstrip(_WORD_BYTES))
    if _LABELLED_AS_DATA.search(data, start, position):
        return
    rest = _WORD_REST.match(data, position)
    if rest and (value := _with_symbols(data, start, rest.end())) and _is_password(data, value):
        yield value.span(data, password=True, is_guess=True)
    elif value := generated_token(data, start, position):
        yield Span(value.start, value.end, "secret", is_guess=True)


def _at_a_rare_pair(match: Match) -> Iterable[Span]:
    data, cue = match.string, match.start()
    return generated_at(data, cue) if _ERRATIC.search(data, max(0, cue - 12), cue + 14) else ()


def _before_a_host(match: Match) -> Iterator[Span]:
    end = match.start() + 1
    if (word := _AFTER_A_USER.search(line_before(match.string, end, 40))) and is_chosen(word[1]):
        yield Span(end - len(word[1]), end, "password")


def _word_symbol_digits(match: Match) -> Iterator[Span]:
    if (word := _CAPITALISED.search(line_before(match.string, match.start(), 20))) and is_chosen(
        word[0] + match[0]
    ):
        yield Span(match.start() - len(word[0]), match.end(), "password")


RULES = [
    rule(_RARE_PAIRS, rf"{_IN_A_LONG_WORD} (?:{_ENCODED_DATA} | [\w^%~]++)", _at_a_rare_pair, reread=0),
    # `app:maple2031@db`, but no package at a version.
    rule(followed(_DIGITS, "@"), r"(?<=[0-9]{2}) [0-9]@ (?!v?[0-9]+\.[0-9]+\.[0-9]+(?!\.))", _before_a_host),
    # `Admin@123`
    rule(
        followed("@ !", "1 2 6 8"),
        r"(?<=[a-z]{3}) [@!][0-9]{3,8}+ [!@\#$]{0,2}+ (?![\w/:-]|\.\w)",
        _word_symbol_digits,
    ),
]
