"""What a string looks like: words, a stand-in for a secret, or something random."""

import re
from functools import lru_cache

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.redaction.fitted import COMMON_PAIRS, SHORT_WORDS
from dsh_handoff.redaction.spans import COVER

PIECE = lazy_pattern(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_WORD_CHARACTERS = lazy_pattern(rb"[\w.:/ -]+")
_SEPARATOR = lazy_pattern(rb"[-_./]")
# Digits that belong to a word: `sha256`, `Utf8`, `v2`, `k8s`.
_TECHNICAL = lazy_pattern(
    rb"(?-i:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?:sha|md|base|b|utf-?|u?int|float|aes|rsa|[hre]s|x|v|oauth|pkcs|pbkdf|argon|ipv|win|ed|ec|s|h|http)"
    rb"(?:1|2|3|4|5|6|8|12|16|32|64|128|256|384|509|512|2048|4096|25519)(?![0-9])|k8s|i18n|2fa|e2e|auth0",
    re.I,
)
# Random text changes between cases and digits every second or third character; camelCase far less often.
# Counts places such as `aBcD`, `ABc` and `7q`.
_ERRATIC = lazy_pattern(
    rb"(?=[a-z][A-Z][a-z]?(?![a-z])[A-Z0-9]|[A-Z]{2}[a-z]|(?<![a-z]{2})[a-z][A-Z]"
    rb"|[0-9][a-z]|(?<![a-z]{2})[a-z][0-9][A-Z])"
)

# `${TOKEN}`, `$TOKEN`, `{{ token }}`, `%TOKEN%`, `<your key>`, `op://vault/item`
_REFERENCE = lazy_pattern(
    rb"""
      \$\{[^}]*\}+ | \$\{[\w.]+(?::?[-?=].*)? | \$\(.* | \$\{?\{.* | \{\{.* | \{%.* | <%.* | [\#@]\{.*\}
    | \$(?:env:\w+ | [A-Z_][A-Z0-9_]* | [0-9]) | %\w+% | %\(\w+\)s | %[-0-9.]*[sdvqr] | @\w+@ | __\w+__
    | \{[\w.\[\]'"!:()]*\} | <[^<>]*> | \[[A-Za-z _-]*\] | \([A-Za-z _-]*\) | ENC[(\[].*
    | (?:op|vault|env|file|ssm|secretref|keyring|sm|ref\+\w+):\S+ | arn:aws\S+
    """,
    re.X | re.S,
)
# A reference inside a longer value: `app:${PASSWORD}@db`, `key_{name}`, `Bearer %s`.
_INTERPOLATION = lazy_pattern(
    rb"\$\{[A-Za-z_][\w.]*\}|\{\{ ?[\w.]+ ?\}\}|\{[a-z_.]{3,}\}|(?:^|[: ]|[a-z]{3}_)%s(?:$|[:_ @])"
)
# `***`, `xxxxx`, `...`, `…`, `•`
_MASK = lazy_pattern(rb"\*{3}|[xX]{5}|\.\.\.|\xe2\x80[\xa6\xa2]|\xe2\x97\x8f|0{12}|#{4}")
_UNMASKED = lazy_pattern(rb"(?![xX0]{5})[A-Za-z0-9]{16,}")
# `your-key-here`, `change_me`; and what tests use, such as `test-token-123` or `wrong-password`.
_FILLER = lazy_pattern(
    rb"(?:^|[^a-z])(?:your|example|placeholder|redacted|dummy|fake|sample|replace|insert|todo|tbd|fixme|here"
    rb"|change[-_ ]?(?:me|this)|hidden|masked|x{3,})(?![a-z])|^your"
    rb"|^(?:test|mock|stub|(?:in)?valid|expired|stale|bad|wrong)[-_]?(?:[a-z]+[-_])?(?:token|secret|key|jwt)"
    rb"|^(?:invalid|bad|wrong)[-_]?pass",
)
# `admin`, `postgres`, `my-test-password`, `123456`, `aaaaaa`
_DEFAULTS = lazy_pattern(
    rb"(?:my|test|admin|root|user|pass|password|secret|postgres(?:ql)?|mysql|minio|redis|guest|default|local"
    rb"|dev(?:elopment)?|production|token|key|api|access|db|foo|bar|[-_ ])+"
    rb"|0?123456(?:7(?:890?)?)?|(.)\1*",
    re.I,
)
UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_DIGEST = lazy_pattern(f"[0-9a-f]{{7,128}}|{UUID}".encode(), re.I)
# `userName`, `user_name`, `user.name` or `User2Name`, but not `UserName`.
_JOINED_AS_IN_CODE = lazy_pattern(rb"\A[a-z]+[A-Z]|[^A-Za-z!@#][A-Za-z]")
# `...2031`, `...123`, `...!` or `...@7`.
_ENDS_AS_A_PASSWORD = lazy_pattern(rb"(?:[0-9]{4}|123|[!@#$][0-9]*)\Z")
# Judging the start of a value is enough, and keeps the cost of a huge one flat.
JUDGED_BYTES = 96
_LONGEST_REFERENCE = 512


@lru_cache(maxsize=4096)
def oddness(word: bytes) -> float:
    """Rare letter pairs. Up to three letters may be an abbreviation, such as `cfg` or `jwt`."""
    word = word.lower()
    odd = sum(word[at : at + 2] not in COMMON_PAIRS for at in range(len(word) - 1))
    return odd if len(word) > 3 else 0.5 * (odd > 0 or len(word) == 1)


def words_in(value: bytes) -> list[bytes]:
    """The pieces that are words beyond doubt: `Auth`, `cfg` and `retries`, but not `Qux` or `iKs`."""
    return [
        piece
        for piece in PIECE.findall(value)
        if piece.lower() in SHORT_WORDS or (len(piece) > 4 and oddness(piece) <= len(piece) // 8)
    ]


def is_wordy(value: bytes, *, numbers: bool = False) -> bool:
    """Made of words, as names in code are. With `numbers`, also `user-1234` and `build_2024`."""
    return _is_wordy(value[:JUDGED_BYTES], numbers)


@lru_cache(maxsize=4096)
def _is_wordy(value: bytes, numbers: bool) -> bool:
    if not _WORD_CHARACTERS.fullmatch(value):
        return False
    pieces = PIECE.findall(value)
    if not value.isalpha():
        # Only so many: random text holds `s3` and `x2` by chance.
        pieces = min(pieces, PIECE.findall(_TECHNICAL.sub(b"_", value, count=2)), key=len)
    words = [piece for piece in pieces if not piece.isdigit()]
    if len(pieces) - len(words) > (1 + len(_SEPARATOR.findall(value)) if numbers else 0):
        return False
    letters = sum(map(len, words))
    odd = sum(map(oddness, words)) + len(_ERRATIC.findall(value)) / 2
    return odd <= max(1, letters / 7) and not value.isdigit()


def reads_as_code(value: bytes) -> bool:
    """Words joined as names and expressions join them: `retryOn401`, `s.cfg.DryRun`, `NO_PROMPT=0`.

    People make passwords of words too, so this decides only where little else speaks for a secret.
    """
    value = value[:JUDGED_BYTES]
    words = words_in(value)
    is_spelled = len(words) >= 2 and sum(map(len, words)) >= 0.55 * sum(map(len, PIECE.findall(value)))
    is_joined = len(words) >= 3 or _JOINED_AS_IN_CODE.search(value)
    return is_spelled and bool(is_joined) and not _ENDS_AS_A_PASSWORD.search(value)


def is_placeholder(value: bytes) -> bool:
    """A variable, a template, a masked value or `your-key-here`: it stands where a secret would."""
    is_reference = _REFERENCE.fullmatch(value[:_LONGEST_REFERENCE])
    value = value[:JUDGED_BYTES]
    if is_reference or _INTERPOLATION.search(value) or b"EXAMPLE" in value or COVER in value:
        return True
    if _MASK.search(value):
        # A secret that was merely cut short still gives too much away.
        return not any(len(set(run)) > 10 and not is_wordy(run) for run in _UNMASKED.findall(value))
    if value[:1] in b"$@:" and is_wordy(value[1:].replace(b"->", b".")):
        return True
    if _FILLER.search(value.lower()) and is_wordy(value.strip(b"<>[]!"), numbers=True):
        return True
    return len(set(value.lower())) == 1 and not value.isdigit()


def is_random(value: bytes, shortest: int) -> bool:
    """Looks generated, and is at least that long."""
    return (
        len(value) >= shortest
        and len(set(value[:JUDGED_BYTES])) >= min(7, shortest - 2)
        and not is_wordy(value, numbers=True)
        and not is_placeholder(value)
    )


def is_digest(value: bytes) -> bool:
    """Shaped like a hash or a UUID, which is a secret only where its context says so."""
    return bool(_DIGEST.fullmatch(value))


def is_distinctive(value: bytes, *, certain: bool) -> bool:
    """Unlikely to be anything but this secret, wherever it stands. A `certain` secret may be shorter."""
    if len(value) < (6 if value.isascii() else 9) or (len(value) < 40 and _DEFAULTS.fullmatch(value)):
        return False
    if value.replace(b".", b"").isdigit():
        return len(value) >= 8
    return not is_wordy(value) or len(value) >= (10 if certain else 12)
