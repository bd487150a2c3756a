"""Reading the value at a position, and deciding whether it is a secret or code, prose or a setting."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.redaction.rules.rule import QUOTE, Match, compiled
from dsh_handoff.redaction.spans import Span
from dsh_handoff.redaction.values import is_placeholder, is_wordy, reads_as_code, words_in

# `"value"`, `b'value'`, `\"value\"`, `“value”` or `<![CDATA[value]]>`
_QUOTED = compiled(
    rf"""
      (?:[bfruLN@$]|u8)? (?P<quote>"{{3}}|'{{3}}|{QUOTE})
      (?P<value>[^\n]{{0,8192}}?) (?<!\\) (?P=quote) (?!(?<=')'|(?<=\w'{{2}})\w)
    | (?:“|‘|「|『|【|&quot;|<!\[CDATA\[|\*\*)
      (?P<wrapped>[ -~]{{1,200}}?) (?:”|’|」|』|】|&quot;|\]\]>|\*\*)
    """
)
# A quote or a backslash inside a word belongs to it. `&name=` and `</` start whatever comes next.
_BARE_PART = r"""[A-Za-z0-9_!\#-%(-+\--:=-\[\]^{-~] | [&;,](?![A-Za-z_][\w.\ -]{1,30}=|amp;) | <(?!/|br)
    | (?<=\w)["'`](?=\w) | \\(?=[!-&(-~])(?!\\*+")"""
_BARE_LIMIT = 128
_BARE = compiled(rf"(?:{QUOTE}(?=\w))? ((?:{_BARE_PART}){{1,{_BARE_LIMIT}}})")
# `pass}...`, where a word ends a structure, and `...)](`, where a link in Markdown ends.
_ENDS_AT_A_CLOSER = lazy_pattern(rb"[a-z]{4,}(?=[)\]}])|[^()]+(?=\)\]\()")
_BARE_REST = lazy_pattern(rb"[\w+/=.%~-]*")
# ` + typed + ` or `, name: `
_BETWEEN_STRINGS = compiled(r"\s.* | .*\s | [+.&,].*[+.&,(] | [,;)\]}].*[\s(\[{:=,].* | [,:;)\]}>]+")
_PUNCTUATION_AS_SPACE = bytes.maketrans(b"()[]<>\\=,;|", b" " * 11)
_CLOSERS = {ord(")"): b"(", ord("]"): b"[", ord("}"): b"{", ord(">"): b"<"}

# `user.password`, `*ptr`, `args[0]`, `Vault::read(`
_EXPRESSION = compiled(
    r"""[*&!+~@-]{0,2} [A-Za-z_$][\w$]*+ (?: (?:[?!&]?\.|::|->)\#?[A-Za-z_$] | [(\[<,;)}|?=] | &&) .*
    | [(\[{/].* | [*&!][A-Za-z_]\w* | \w+[?*]"""
)
# `getpass()`, `request.form[key]`
_CALL = compiled(r"[a-z_]{2,}(?:\.[A-Za-z_]\w*)* [(\[] (?:[a-z_.(\[,]*|[0-9]*) [)\]]*")
# The start of a call, a subscript or a structure: `v.AddArg3(x`, `&lineWriter{w`, `Gem::URI.new(`.
_OPENS_A_BRACKET = compiled(r"[*&!]? ([A-Za-z_](?>(?:\w|\.|::|->){1,80})) [(\[{] (?:[\w@&*].*)?")
_MEMBER = lazy_pattern(rb"[A-Z]?[a-z]*(?:\.|::|->)\w{4}")
# `t.a(n)`, `e.b||c`
_MINIFIED = lazy_pattern(rb".{1,7}|[\w$.,;:()\[\]{}|&?!=]*[a-z][.(][a-z][\w$.,;:()\[\]{}|&?!=]*")
_IDENTIFIER = lazy_pattern(rb"\w+")
# Signs of a regular expression: `\w+`, `[a-z`, `(?=`.
_PATTERN = lazy_pattern(rb"\A(?:/\^|\.\*)|\\[dwsbWS][+*{]|\[\^|\[a-z|\[A-Z|0-9\]|\(\?[:P=!<i]|\.[*+][?)$]")
# `https://vault/x`, `~/.netrc`, `/run/secrets/db`, `certs/tls.key`
_LOCATION = compiled(
    r"""[a-z][a-z0-9+.-]*://.* | (?:~|\.\.?|\$\w+)/.* | [A-Za-z]:[\\/].*
    | /[a-z.][a-z_.-]+[0-9]?(?:/[\w.@*-]*)*
    | [\w./@-]+ \. (?:pem|key|crt|pub|p12|pfx|jks|json|ya?ml|toml|ini|conf|env|txt|md|log|py|[jt]sx?|go|rs
        |java|rb|php|sh|html|xml|sql|csv|properties|gpg|com|org|net|io|cn|internal|local) (?:[:\#]L?[0-9]+)*
    """
)
# Versions, dates, amounts, algorithms, column types and ticket numbers.
# `1.2.3`, `2024-05-01`, `30s`, `12k/128k`, `AES-256-GCM`, `varchar(255)`, `PROJ-1842`, `#22c55e`
_MEASURE = compiled(
    r"""(?i: [v^~]?[0-9]{1,4} (?:[.,:/~-][0-9]{1,4})+ (?:T[0-9:.]+Z?|-?[a-z]{1,5}\.?[0-9]{0,3}|\(.*)?
    | -?0x[0-9a-f]{1,8}u?l{0,2} | \#(?:[0-9a-f]{2}){3,4}
    | [0-9.,]{1,9}[km]?/[0-9.,]{1,9}[km]? | (?:[bs]crypt|argon2\w*)\(.*
    | (?![0-9]{5,}[dh]\Z) [0-9.,]{1,7}-?
      (?:m?s|sec(?:ond)?s?|min(?:ute)?s?|h|hours?|d|days?|[kmg]b?|bits?|bytes?|chars?|px|%|\+)
    | (?:aes|rsa|sha|hs|rs|es|utf|iso|rfc|cve|pkcs|pbkdf|argon|tls|chacha|ed|secp|sm|scram|hmac|base|oauth
        |socks)
      [-_\#]?(?:sha-?)?[0-9]{1,5}(?:id|[kr]1)?(?:[-_/.+][a-z]{0,8}[0-9]{0,5}(?:padding)?){0,3}
    | \w{0,8}(?:char2?|binary|string|text)\([0-9]+\) | (?-i:[A-Z]{2,8})-[0-9]{1,5} | \#[0-9]+ )"""
)
# Keywords, types and states, as in `password: required` or `password: str`.
_NOT_A_PASSWORD = compiled(
    r"""(?i: true|false|yes|no|on|off|null|nil|none|undefined|nan|n/a|empty|blank|unset|unknown|default|auto
    | str|string|text|bytes|int|integer|number|float|bool|boolean|any|object|dict|list|array|char|varchar|void
    | required|optional|missing|invalid|incorrect|wrong|expired|changed|updated|reset|set|ok|failed|error
    | valid|enabled|disabled|prompt|ask|stdin|env|file|include|omit|same-origin|inherit|always|never|read
    | write|value|hash(?:ed)?|encrypted|plain(?:text)?|bcrypt|md5|trust|pass(?:word|wd|phrase|wort)?|pwd?
    | secret|token|key|input|data|args?|lambda|await|new|function|not|self|this|and|the|for|with|from|via|is
    | was|below|above|then|else|end|foo|bar|baz|0x[0-9a-f]{1,4}|(?:required|nullable|sometimes)\|.* )"""
)
_MENTIONS_CREDENTIAL = lazy_pattern(rb"pass|pwd|secret|token|key|cred|auth", re.I)
# `plum-ladder-orbit`, `Plum ladder7 orbit comet`
_PASSPHRASE = compiled(
    r"[A-Za-z][a-z]{2,11}[0-9]{0,4} ([-\ ._+]) (?:[A-Za-z][a-z]{2,11}[0-9]{0,4}(?:\1|\Z)){2,23}"
)
# Words that make `enter your new password` a sentence.
_SENTENCE_WORD = compiled(
    r"""(?i)(?<![a-z]) (?:the|and|for|not|you|your|are|was|must|should|can|cannot|will|with|this|that|from|has
    |enter|please|required|invalid|incorrect|wrong|missing|empty|too|does|use|used|see|new|self|config|env
    |settings|user|name|value|field|pass\w*|pwd|secrets?|tokens?|keys?|credentials?|auth|string|optional|none
    |when|only|least|being|never|always|every|after|before|into|using|via|\w{3,}(?:ed|ly)) (?![a-z])"""
)
_RESOURCE_NAME = lazy_pattern(
    rb"(?!sk-|pk-|ak-)(?:[a-z]{1,12}[-/+_]){2}.+|[a-z]{1,12}[-/][a-z0-9.-]+|[a-z_]+I[Dd]=.*|\w+@sha.*"
)
_WORDS_TO_A_STOP = lazy_pattern(rb"""[a-z ]{1,300}+(?<! )(?=[\r\n"'.,<\\\x80-\xff]|\Z)""")


class Value(NamedTuple):
    start: int
    text: bytes
    quoted: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def span(self, data: bytes, *, password: bool, is_guess: bool = False) -> Span:
        """The span to remove. A long bare value was judged by its start, and is now read to its end."""
        end = self.end
        if not self.quoted and len(self.text) > _BARE_LIMIT - 8 and (rest := _BARE_REST.match(data, end)):
            end = rest.end()
        return Span(self.start, end, "password" if password else "secret", is_guess)


def value_at(data: bytes, position: int) -> Value | None:
    if quoted := _QUOTED.match(data, position):
        name = "value" if quoted["quote"] else "wrapped"
        # In `"password: " + typed + "!"` the first quote closes a string.
        if _BETWEEN_STRINGS.fullmatch(quoted[name][:_BARE_LIMIT]) or not quoted[name]:
            return None
        return Value(quoted.start(name), quoted[name], True)
    if not (bare := _BARE.match(data, position)):
        return None
    closed = _ENDS_AT_A_CLOSER.match(bare[1])
    text = (closed[0] if closed else bare[1]).rstrip(b",;.:")
    while text and text[-1] in _CLOSERS and text.count(text[-1]) > text.count(_CLOSERS[text[-1]]):
        text = text[:-1].rstrip(b",;.:")
    return Value(bare.start(1), text, False) if text else None


def with_following_words(data: bytes, value: Value) -> Value:
    """Extends a passphrase without quotes to the end of its line or clause."""
    words = _WORDS_TO_A_STOP.match(data, value.start)
    if words and not value.quoted and b" " in words[0] and is_passphrase(words[0]):
        return Value(value.start, words[0], True)
    return value


def _is_code(value: Value) -> bool:
    if _PATTERN.search(value.text):
        return True
    opening = not value.quoted and _OPENS_A_BRACKET.fullmatch(value.text)
    if opening and (
        _MEMBER.match(opening[1]) or 2 * sum(map(len, words_in(opening[1]))) >= len(opening[1]) + 3
    ):
        return True
    if value.quoted or not _EXPRESSION.fullmatch(value.text):
        return False
    if _CALL.fullmatch(value.text) or value.text.startswith((b"[]", b"&&")):
        return True
    names = _IDENTIFIER.findall(value.text)
    if value.text[-1:] in b"([{" and len(names) == 1:
        return True
    spelled = [name for name in names if len(name) > 2 and not name.isdigit()]
    if not spelled:
        return bool(_MINIFIED.fullmatch(value.text))
    is_mostly_spelled = 2 * sum(map(len, spelled)) >= len(value.text) or _MINIFIED.fullmatch(value.text)
    return bool(is_mostly_spelled) and is_wordy(b" ".join(spelled), numbers=True)


def is_literal(value: Value) -> bool:
    """Something typed out, as opposed to a reference, an expression, a path or a keyword."""
    text = value.text
    if text.count(b"/") >= 3 and is_wordy(text, numbers=True):
        return False
    return not (
        _NOT_A_PASSWORD.fullmatch(text)
        or _is_code(value)
        or is_placeholder(text)
        or _LOCATION.fullmatch(text)
    )


def is_passphrase(text: bytes) -> bool:
    """Unrelated words in a row, as opposed to a sentence or a name in code."""
    match = _PASSPHRASE.fullmatch(text)
    return bool(
        match and text.count(match[1]) >= (2 if match[1] == b"-" else 3)
    ) and not _SENTENCE_WORD.search(text)


def is_plain_word(text: bytes) -> bool:
    """Could be a weak password, and is not the name of a field that holds one."""
    return (
        len(text) >= 3
        and b" " not in text
        and ((text.isalpha() and text.islower()) or not _MENTIONS_CREDENTIAL.search(text))
    )


def stands_out(value: Value, shortest: int = 6) -> bool:
    """No word, name, measure or date: enough to take it for a secret where the context only hints at one."""
    text = value.text[:_BARE_LIMIT]
    return (
        len(text) >= shortest
        and text.isascii()
        and b" " not in text
        and not is_wordy(text)
        and 3 * sum(map(len, _IDENTIFIER.findall(text))) >= len(text)
        and not is_wordy(text.translate(_PUNCTUATION_AS_SPACE).strip(b"!?*%"))
        and not _MEASURE.fullmatch(text)
        and is_literal(value)
    )


def stands_out_from_code(value: Value, shortest: int = 6) -> bool:
    """Stands out, and is no name either: in talk about code, names follow every telling word."""
    return stands_out(value, shortest) and not reads_as_code(value.text)


def is_resource_name(text: bytes) -> bool:
    """Such as `db-backup-x7k2` or `cdb-8fk2m1x0`, which sentences about secrets are full of."""
    return bool(_RESOURCE_NAME.fullmatch(text)) and not is_passphrase(text)


def password_after(match: Match) -> Iterator[Span]:
    """Finds whatever is typed out after the match, for contexts that leave no doubt of a password."""
    value = value_at(match.string, match.end())
    if value and len(value.text) >= 3 and not value.text.startswith(b"-") and is_literal(value):
        yield value.span(match.string, password=True)


def likely_password_after(match: Match) -> Iterator[Span]:
    """Finds the value after the match if it looks like a password, for contexts that only hint at one."""
    value = value_at(match.string, match.end())
    if value and not value.text.startswith(b"--") and (stands_out(value) or is_passphrase(value.text)):
        yield value.span(match.string, password=True)
