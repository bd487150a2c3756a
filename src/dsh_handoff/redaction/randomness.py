"""Strings that are secrets by their look alone: drawn by a generator, or made up as people make passwords."""

import string
from collections import Counter
from functools import lru_cache

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.redaction.fitted import COMMON_PAIRS, WEIGHTS
from dsh_handoff.redaction.values import (
    JUDGED_BYTES,
    is_placeholder,
    is_random,
    is_wordy,
    reads_as_code,
    words_in,
)

# Also a commit behind a few letters, as `git describe` writes it.
_HEX = lazy_pattern(rb"(?:0x)?[\W_0-9a-fA-F]*|[a-z]{1,8}[0-9a-f]{40}")
_ALPHABET = lazy_pattern(rb"(?i)abcde|uvwxy|01234|12345|qwert")
_DIGITS_AMONG_LETTERS = lazy_pattern(rb"[0-9][A-Za-z].*[0-9][A-Za-z]")
_CLASSES = bytes.maketrans(
    (string.ascii_lowercase + string.ascii_uppercase + string.digits + "_.-!@#%^*+&()?,;=~$").encode(),
    b"a" * 26 + b"A" * 26 + b"0" * 10 + b"___" + b"!" * 16,
)
_CLASS_PAIRS = ("0A", "0a", "aA", "a0", "A0", "Aa", "AA", "aa", "00")
# Names far outnumber random strings, except beside a telling word.
_ODDS_WITH_A_HINT = -1.5
_ODDS_WITHOUT = 1.5
# With more it is a model's name, or a path in an SVG.
_MOST_DIGITS = 0.45

# `maple2031`, `Maple_2031`, `Admin@123!`
_WORD_AND_DIGITS = lazy_pattern(
    rb"[A-Za-z]{3,16}(?:[-_.]?[0-9]{3,8}|[!@#$%^&*+]{1,3}[0-9]{1,8})[A-Za-z]{0,3}[!@#$%^&*]{0,3}"
)
# `RFC7292`, `sha256`, `status404`
_STANDARD = lazy_pattern(
    rb"(?i)(?:rfc|pep|iso|cve|issue|bug|port|win(?:dows)?|err(?:or)?|code|http"
    rb"|[a-z]*(?:sha|aes|rsa|int|float))\W?[0-9]"
    rb"|[a-z]+(?:20[0-4]|30[1-8]|4[0-2][0-9]|50[0-49]|256|512)\Z"
)
# `user1234`, `python311`, `PROJ-1842`, `build-2031`
_NUMBERED_THING = lazy_pattern(
    rb"(?i:user|test|page|build|data|log|report|backup|table|node|file|te?mp|item|demo|app|web|server|order"
    rb"|ticket|project|python|java|ubuntu|centos|mysql|release|task|job|run|line|step|case)s?[-_.#]?[0-9]"
    rb"|(?:[A-Z]+[-_]?[0-9]+|[a-z]+[-_.][0-9]{3,4})\Z"
)


def features(value: bytes) -> dict[str, int]:
    """What `WEIGHTS` weighs. In `a0`, `a` stands for any lower-case letter and `0` for any digit."""
    classes, lower = value.translate(_CLASSES).decode("latin-1"), value.lower()
    class_pairs = Counter(classes[at : at + 2] for at in range(len(value) - 1))
    words = words_in(value)
    return {
        "constant": 1,
        **{pair: class_pairs[pair] for pair in _CLASS_PAIRS},
        "common pairs": sum(lower[at : at + 2] in COMMON_PAIRS for at in range(len(value) - 1)),
        "words": len(words),
        "letters in words": sum(map(len, words)),
        "separators": classes.count("_"),
        "symbols": classes.count("!"),
    }


@lru_cache(maxsize=4096)
def _odds(value: bytes) -> float:
    """The log odds that a string of both cases was drawn at random, and is no name in code."""
    return sum(WEIGHTS[name] * count for name, count in features(value).items())


def is_generated(value: bytes, *, hinted: bool) -> bool:
    """Random beyond doubt, and no hash or UUID. Names with acronyms in them can pass for merely random."""
    value = value[:JUDGED_BYTES]
    if _HEX.fullmatch(value) or 2 * value.count(b"A") > len(value):  # Zeros, in base64.
        return False
    if value.islower() or value.isupper():
        is_mixed = value.isalpha() or (value.isalnum() and _DIGITS_AMONG_LETTERS.search(value))
        is_likely = bool(is_mixed) and is_random(value, 8)
    else:
        odds = _odds(value)
        has_few_digits = value.translate(_CLASSES).count(b"0") < _MOST_DIGITS * len(value)
        is_likely = odds > _ODDS_WITH_A_HINT if hinted else odds > _ODDS_WITHOUT and has_few_digits
    return is_likely and not (_ALPHABET.search(value) or is_placeholder(value) or reads_as_code(value))


def is_chosen(value: bytes, *, called_a_password: bool = False) -> bool:
    """A word, then a year or a run of digits: how most people meet a password policy."""
    if not _WORD_AND_DIGITS.fullmatch(value) or _STANDARD.match(value) or reads_as_code(value):
        return False
    return called_a_password or not (_NUMBERED_THING.match(value) or _HEX.fullmatch(value))


def could_be_a_name(value: bytes) -> bool:
    """Made of words, and not as passwords usually are: `OAuth2Client`, but neither `maple2031` nor a hash."""
    return reads_as_code(value) or (is_wordy(value, numbers=True) and not is_chosen(value))
