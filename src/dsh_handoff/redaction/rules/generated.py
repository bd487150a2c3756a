"""A run of random letters and digits is a secret, unless something shows it to be an id or public data."""

import base64
import string

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.redaction.randomness import is_generated
from dsh_handoff.redaction.rules.hints import Hint, hint_for, is_minified
from dsh_handoff.redaction.rules.literals import Value
from dsh_handoff.redaction.rules.rule import compiled

LONGEST_TOKEN = 2048
_SHORTEST_TOKEN = 12
_LONGEST_WITHOUT_A_HINT = 512
# Ids are shorter than this.
_LONG = 32
_TOKEN_BYTES = (string.ascii_letters + string.digits + "_+/-").encode()
_TOKEN = lazy_pattern(rb"[\w+/-]++(?:={1,2}(?![\w=]))?")
_URL_SAFE_TO_PLAIN = bytes.maketrans(b"-_", b"+/")

# `cus_`, `order-prod-`, `FK_`
_LABEL = compiled(
    r"(?:[a-z]{2,12}[0-9]{0,3}|[A-Z][a-z]{2,11}|[A-Z]{4,8}|[UF]K|i) [-_] (?:[a-z]{2,8}[-_]|[0-9]{1,2}_)?"
)
_SECRET_LABEL = lazy_pattern(rb"(?:tk|tok|token|pat|secret|api|apikey|sess|ak|sk)[-_]")
# Labelled ids and hashes; then public keys and certificates, images, archives, GitHub's ids, and addresses.
# For example `req_`, `sha256-` and `iVBOR`.
_PUBLIC_OPENING = compiled(
    r"""(?:pk|pub|sha\d*|md5|req|resp|msg|call|(?:srv)?toolu|(?:chat)?cmpl|cs|o[cmnu])[-_]
    | MI[GI] | MF[kw] | MCow | AAAA[BCE] | LS0tL | iVBOR | /9j/ | R0lGOD | H4sI | UEsDB | AGFzb
    | [A-Z]{1,6}_k[gw][A-Z] | age1 | bc1 | baf[yk]"""
)
# `/cache/`, `build-output/`, `v2/`
_PATH = lazy_pattern(rb"/?(?:[a-z]{3,}|[A-Z]{4,}|v?[0-9]{1,20}|[A-Z][a-z]{3,})(?:[-_][a-z]{2,})*/")
# `https://`, `example.com/` or `arn:`
_ADDRESS = lazy_pattern(rb"(?:https?|file|s3|gs|oss|git|ssh)://|\barn:|www\.|\.(?:com|cn|org|net|io)/")
_ACCOUNT_AND_SLASH = lazy_pattern(rb"(?i)(?<![/\w])(?:admin|root|sys\w{0,3})/\Z")
# `/document/`, `/watch?`
_DOCUMENT = lazy_pattern(rb"/(?:d|docx?|docs|document|wiki|sheets|folders|file|watch|video)[/?]")
# A file, a function or a mailbox.
# What follows its name: `.png`, `(` or `@example.com`.
_NAMES_SOMETHING = compiled(
    r"\.[a-z][a-z0-9]{0,4}\b(?![.-]?[\w+/-]{12}) | [(\[] | @[a-z][\w-]{0,60}\.(?:com|org|net)\b"
)
# A line of base64 above or below, as in `...Qk1G" +⏎ "`.
_DATA_ABOVE = lazy_pattern(rb"""(?<=[A-Za-z0-9+/]{40})[ "'\\,+\r]*\n[\s"'#b]*\Z""")
_DATA_BELOW = compiled(
    r"""[\ "'\\,+]{0,40}+ \r?\n [\s"'\#b]{0,80} (?: [A-Za-z0-9+/]{40} | [A-Za-z0-9+/]*=*\s{0,80}-----END )"""
)
_STARTS_A_VALUE = lazy_pattern(rb"(?:\A|[=:(\[{}>|*#,]|\A\w\.)\Z")


def _token(data: bytes, word_start: int, position: int) -> Value | None:
    """The run of base64 around the position, or one part of it where it is a path."""
    before = data[word_start:position]
    front = before.rstrip(_TOKEN_BYTES)
    start = word_start + len(front)
    run = _TOKEN.match(data, start, start + LONGEST_TOKEN)
    if (
        not run
        or not _SHORTEST_TOKEN <= len(run[0]) < LONGEST_TOKEN
        or _NAMES_SOMETHING.match(data, run.end())
    ):
        return None
    if b"://" not in before and not _PATH.match(run[0]) and not front.endswith(b"."):
        return Value(start, run[0], False)
    start = max(start, data.rfind(b"/", start, position) + 1)
    return Value(start, data[start : run.end()].partition(b"/")[0], False)


def _is_public(data: bytes, value: Value, front: bytes) -> bool:
    return bool(
        _DOCUMENT.search(front)
        or _DATA_BELOW.match(data, value.end)
        or _DATA_ABOVE.search(data, max(0, value.start - 40), value.start)
    )


def _is_in_an_address(front: bytes) -> bool:
    """Pages, videos and builds have random addresses. A scheme of a program's own is for connecting."""
    is_address = _ADDRESS.search(front) or (front.endswith(b"/") and b"://" not in front)
    return bool(is_address) and not _ACCOUNT_AND_SLASH.search(front)


def _is_secret_by_itself(text: bytes, body: bytes) -> bool:
    if len(text) > _LONGEST_WITHOUT_A_HINT:
        return False
    digits = text.rstrip(b"=").translate(_URL_SAFE_TO_PLAIN)
    decoded = base64.b64decode(digits[: len(digits) // 4 * 4])
    if "\ufffd" not in decoded.decode(errors="replace")[:-1]:  # Text, which may be cut mid-character.
        return any(len(run) >= 24 and is_generated(run, hinted=False) for run in _TOKEN.findall(decoded))
    could_be_an_id = body != text or body.islower() or body.isupper()
    return len(body) >= (_LONG if could_be_an_id else 16)


def _is_secret(data: bytes, value: Value, front: bytes) -> bool:
    """Whether a token is a secret, by its look and its context. `front` stands before it in its word."""
    text = value.text
    label = _LABEL.match(text)
    body = text[label.end() :] if label else text
    if len(body) < _SHORTEST_TOKEN or _PUBLIC_OPENING.match(text) or not is_generated(body, hinted=True):
        return False
    if _is_public(data, value, front):
        return False
    if _SECRET_LABEL.match(text):
        return True
    hint = hint_for(data, value)
    if hint is Hint.HARMLESS or (
        hint not in (Hint.PASSWORD, Hint.SECRET) and not is_generated(body, hinted=False)
    ):
        return False
    if hint not in (None, Hint.ACCOUNT):
        return not label or len(body) >= _LONG
    is_before_a_host = data.startswith(b"@", value.end)
    if not is_before_a_host and _is_in_an_address(front):
        return False
    if (hint or is_before_a_host) and not label:
        return True
    is_a_value = _STARTS_A_VALUE.search(front) or b"://" in front
    return bool(is_a_value) and not is_minified(data, value) and _is_secret_by_itself(text, body)


def generated_token(data: bytes, word_start: int, position: int) -> Value | None:
    value = _token(data, word_start, position)
    return value if value and _is_secret(data, value, data[word_start : value.start]) else None
