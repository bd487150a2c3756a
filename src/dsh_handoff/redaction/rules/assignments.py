"""A telling name, then its value: whether that is a secret, given how firmly the two are linked."""

import re
import string
from collections.abc import Iterable, Iterator

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.redaction.names import Holds, holds
from dsh_handoff.redaction.randomness import is_chosen, is_generated
from dsh_handoff.redaction.rules.links import LINE_END, NAME_THEN_LINK, SHORT_OR_PLAIN, linked_value
from dsh_handoff.redaction.rules.literals import (
    Value,
    is_literal,
    is_passphrase,
    is_plain_word,
    is_resource_name,
    stands_out,
)
from dsh_handoff.redaction.rules.rule import (
    Match,
    compiled,
    followed,
    line_before,
    rule,
)
from dsh_handoff.redaction.spans import Span
from dsh_handoff.redaction.values import is_digest, is_random, is_wordy, reads_as_code

_NAME_BYTES = (string.ascii_letters + string.digits + "_.-").encode()
_WORD_BEFORE = lazy_pattern(rb"[A-Za-z]{2,16} \Z")
_ENDS_LINE = compiled(LINE_END)
_IN_A_WORD = lazy_pattern(rb"(?<=[a-z])[a-z]")
_IN_A_LIST = lazy_pattern(rb"""["'], ?\\*["']\Z""")
_GENERATED = lazy_pattern(rb"(?:base64:)?[\w+/=%.~*-]+")
_LABELLED_ID = lazy_pattern(rb"(?:[A-Za-z][a-z]+[0-9]{0,3}|v[0-9]+)[-_/.]")
# What makes the next two words a name and its value: `ENV `, `#define `, `login ci `, `config set `.
_DIRECTIVE = compiled(
    r"(?i)(?:\A\s*(?:ENV|ARG|\#define|setx?(?:\ -\w+)?|setenv|export)"
    r"|\b(?:login|user)\ +\S+|\bconfig(?:ure)?\ set)\ \Z"
)
_AMBIGUOUS_NAME = lazy_pattern(rb"(?i)(?:.*[_.-])?(?:pass|pin|pw|pwd|mnemonic)")
# `arn:aws:secretsmanager:eu-west-1:123456789012:secret:name` names a secret and holds none.
_PART_OF_AN_ADDRESS = lazy_pattern(rb"\barn:\S*:\Z")


def _read(match: Match) -> Iterator[Span]:
    data = match.string
    line = line_before(data, match.start(), 80)
    before = line.rstrip(_NAME_BYTES)
    name = line[len(before) :] + match["rest"]
    # `Public key` and `API key` are one name.
    word = _WORD_BEFORE.search(before[-17:]) if name.isalpha() and before.endswith(b" ") else None
    meaning = holds(word[0] + name if word else name)
    if match.lastgroup == "argument" and name.isalpha() and _IN_A_LIST.search(before):
        return
    if match.lastgroup == "tag" and before.endswith(b"/"):
        return  # A closing tag, or the end of a link.
    if meaning is None or not (value := linked_value(match, before)):
        return
    if _means_something_else(match, name, before, value) or _is_variable(match, name, value):
        return
    is_guess = False
    if name.isupper() and value.quoted and _is_noise(value.text):
        is_secret = True
    elif meaning is Holds.MAYBE:
        is_secret, is_guess = _is_generated_key(value, name, before), True
    elif _is_firm(match, name, before):
        is_secret = _is_assigned_secret(value, meaning, name, _is_setting(match, value, name, before))
    else:
        is_secret, is_guess = _is_hinted_secret(value, meaning, name), not name.startswith(b"-")
    if is_secret:
        yield value.span(data, password=meaning is Holds.PASSWORD, is_guess=is_guess)


def _means_something_else(match: Match, name: bytes, before: bytes, value: Value) -> bool:
    """Whether the name, as it stands here, is another word of the same spelling."""
    if name.startswith(b"--") and match[0].rstrip().endswith(b":"):
        return match.string.startswith(b";", value.end) or name == b"--pass"  # A variable in CSS.
    if name in (b"PASS", b"Pass") and not match[0].endswith(b"="):
        is_verdict = before.endswith(b"--- ") or value.text.lower().startswith((b"test", b"pass"))
        return is_verdict or reads_as_code(value.text)
    if name == b"PWD" and not before.endswith(b";"):
        return is_wordy(value.text)  # The working directory.
    if name in (b"pin", b"Pin"):
        return not value.text.isdigit()  # A version that is pinned, or a pin of a chip.
    if b"mnemonic" in name.lower():
        return not is_passphrase(value.text)  # A menu's shortcut, or an instruction in assembly.
    return bool(_PART_OF_AN_ADDRESS.search(before)) and match[0].endswith(b":")


def _is_variable(match: Match, name: bytes, value: Value) -> bool:
    """Whether the value is a name in source code, where a literal would have quotes."""
    if value.quoted or match.lastgroup != "assigned" or not match[0].endswith(b" "):
        return False
    if b":=" in match["assigned"] and not name.isupper():  # In capitals it is a Makefile's.
        return True
    is_in_an_expression = match.string.startswith((b",", b";", b")", b" {", b" }"), value.end)
    return is_in_an_expression and reads_as_code(value.text)


def _is_firm(match: Match, name: bytes, before: bytes) -> bool:
    """Whether the value surely belongs to the name, and does not just follow it."""
    if match.lastgroup == "spaced":
        return bool(_DIRECTIVE.search(before)) or name in (b"requirepass", b"masterauth", b"auth_pass")
    if match.lastgroup == "argument":
        return match[0].endswith(b"(") and name.rpartition(b".")[2].lower().startswith((b"set", b"with"))
    return match.lastgroup != "fallback"


def _is_setting(match: Match, value: Value, name: bytes, before: bytes) -> bool:
    """Whether a bare word here is a literal, as in a config file, and not a variable, as in code."""
    if value.quoted or match.lastgroup != "assigned":
        return True
    if match["assigned"] == b"=" and (
        name.isupper() or name.startswith(b"-") or before.endswith((b";", b"?", b"&"))
    ):
        return not match.string.startswith((b",", b")"), value.end)
    is_whole_line = not before.strip(b" \t-") and bool(_ENDS_LINE.match(match.string, value.end))
    return is_whole_line and value.text.isalpha() and value.text.islower() and b" =" not in match["assigned"]


def _is_assigned_secret(value: Value, meaning: Holds, name: bytes, is_setting: bool) -> bool:
    text = value.text
    if meaning is Holds.SECRET:
        if is_passphrase(text):
            return (name.isupper() or b"secret" in name.lower()) and (value.quoted or b"_" not in text)
        if is_setting and name.isupper() and b"SECRET" in name and len(text) >= 12 and text.islower():
            return (
                b" " not in text
                and name.lower() not in text
                and not text.endswith(b"_key")
                and is_literal(value)
            )
        if not is_setting and reads_as_code(text) and not name.isupper():
            return False
        return stands_out(value, 12 if text.isdigit() else 8) and _is_more_than_a_name(value, is_setting)
    is_ambiguous = bool(_AMBIGUOUS_NAME.fullmatch(name))
    if text.isdigit():
        return len(text) >= (6 if name.lower() == b"pass" else 4)
    if is_passphrase(text):
        return is_setting or not (b"_" in text or b"." in text)
    if stands_out(value, 5):
        return _is_more_than_a_name(value, is_setting)
    if not is_setting or not is_literal(value) or (is_ambiguous and not name.isupper()):
        return False
    if not text.isascii():
        return len(text) <= 40 and bool(re.search(rb"[0-9]{3}", text))
    if b" " in text:
        # A sentence is a label or a message. A password with spaces in it also has digits or symbols.
        return len(text) <= 64 and any(stands_out(Value(0, word, True), 5) for word in text.split())
    if text.lower() in name.lower() or (text.isupper() and b"_" in text):
        return False
    return is_plain_word(text) or (name.isupper() and not value.quoted and name.lower() not in text.lower())


def _is_noise(text: bytes) -> bool:
    """Drawn from all of ASCII, spaces too, as WordPress's keys and salts are."""
    return len(text) == 64 and len(set(text)) >= 36 and len(re.findall(rb"[^\w ]", text)) >= 8


def _is_more_than_a_name(value: Value, is_setting: bool) -> bool:
    """Tells `password = password2` from `password = hunter2`."""
    stem = value.text.rstrip(string.digits.encode())
    return is_setting or len(value.text) - len(stem) > 1 or not (is_wordy(stem) and holds(stem))


def _is_hinted_secret(value: Value, meaning: Holds, name: bytes) -> bool:
    text = value.text
    if text.startswith(b"-") and is_wordy(text.partition(b"=")[0], numbers=True):
        return False
    is_flag = name.startswith(b"-")
    if not is_flag and reads_as_code(text) and not is_passphrase(text):
        return False
    is_id_in_brackets = text.startswith(b"(") and is_digest(text[1:-1])
    if not is_flag and (is_resource_name(text) or is_id_in_brackets):
        return False
    if meaning is Holds.PASSWORD and (is_flag or name.isupper() or not _AMBIGUOUS_NAME.fullmatch(name)):
        if name == b"PASS" and is_wordy(text, numbers=True):
            return False  # A test runner's verdict.
        return stands_out(value) or ((is_flag or value.quoted) and is_passphrase(text))
    if name.lower() == b"pass" and not is_generated(text, hinted=False):
        return False  # A verb.
    # In a sentence, a hash after `token` is most likely a commit.
    is_commit = name.isalpha() and name.islower() and not value.quoted and len(text) == 40 and is_digest(text)
    return stands_out(value, 12) and is_random(text, 12) and not is_commit and not _is_labelled_id(text)


def _is_generated_key(value: Value, name: bytes, before: bytes) -> bool:
    """Whether the value under a vague name, such as `key`, is a secret by its look."""
    text = value.text
    if name.lower().endswith(b"auth") and b":" in text:
        return stands_out(Value(0, text.partition(b":")[2], value.quoted))
    if is_chosen(text):
        return True
    is_mixed = not (text.islower() or text.isupper()) and text.isalnum() and not text.isalpha()
    is_named = len(name) > 6 and name.lower().endswith(b"key") and text.isalnum()
    shortest = 12 if is_mixed or is_named else 16
    if not _GENERATED.fullmatch(text) or not is_random(text, shortest) or not stands_out(value):
        return False
    if reads_as_code(text) or is_wordy(text.rstrip(string.digits.encode())):
        return False
    if name.isupper() and name.endswith((b"KEY", b"SALT")):
        return True
    if is_digest(text):
        # Caches and lists are keyed by hashes and UUIDs.
        is_bare = name.lower() in (b"key", b"keys", b"session")
        return (
            before.endswith((b"?", b"&"))
            or (not is_bare and b"-" not in text)
            or (len(text) == 32 and name != b"session")
        )
    return not _is_labelled_id(text)


def _is_labelled_id(text: bytes) -> bool:
    """A word and a hash, as in `deps-3f2a9c1d`."""
    return bool(_LABELLED_ID.match(text)) and any(map(is_digest, re.split(rb"[-_/.]", text)))


def _read_unless_in_a_word(match: Match) -> Iterable[Span]:
    """Reads a name that is a word of its own. As a look-behind, this would cost compiling a third pattern."""
    return () if _IN_A_WORD.match(match.string, match.start()) else _read(match)


RULES = [
    rule(
        "pass pwd psw psk bindpw rootpw masterauth cli_auth redis_auth keymaterial "
        "mima mnemonic phrase secret pin_code pincode access_code accesscode access-code",
        NAME_THEN_LINK,
        _read,
    ),
    # These are everywhere in code, and their secrets are generated: a short or plain value needs no look.
    rule(
        'token key auth cred salt pepper sessionid sessid session= session" sessdata jwt bearer cookie '
        "dockerc",
        rf"{NAME_THEN_LINK} (?!{SHORT_OR_PLAIN})",
        _read,
    ),
    # These are names only on their own: not the end of `task` or `mapping`.
    rule(
        followed("pw pin pat sk ak otp", '= : ( " \\" \' ␣= ␣: ： >'),
        NAME_THEN_LINK,
        _read_unless_in_a_word,
    ),
]
