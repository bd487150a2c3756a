"""Values that would pass for a name or a hash, were it not for a telling word near them."""

from collections.abc import Iterator

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.redaction.randomness import is_chosen, is_generated
from dsh_handoff.redaction.rules.hints import REACH, Hint, hint_for
from dsh_handoff.redaction.rules.literals import Value, stands_out_from_code
from dsh_handoff.redaction.rules.rule import Match, compiled, line_before, rule
from dsh_handoff.redaction.rules.shapes import generated_at
from dsh_handoff.redaction.spans import Span
from dsh_handoff.redaction.values import UUID, is_random

# The rest of the line and the next one, which may be in a fence: `password:⏎```⏎value`.
_TWO_LINES = rf"[^\n\xff]{{0,{REACH}}}+ \s{{0,40}}+ (?:```\w{{0,20}}+\s{{0,40}}+)? [^\n\xff]{{0,{REACH}}}+"
# Far cheaper than looking at each word, and most code has none.
# Looks ahead for `maple2031`, `x7Kq9z` or `3f2a9c1d`.
_DIGIT_IN_A_WORD = rf"""(?= [^0-9\xff]{{0,{REACH + 40}}}+ (?:[0-9]++[^0-9\xff]{{1,60}}+){{0,8}}?
    (?: (?<=[A-Za-z]{{2}}[!-~])[0-9]{{3}} | (?<=\w{{5}})[0-9]\w{{2}} | (?=\w{{8}})[0-9] ))"""
_DIGEST = f"(?P<digest>(?i:{UUID}|[0-9a-f]{{24,2048}}+))"
# A whole word that could be a secret: a hash, a UUID, `maple2031` or `Admin@123!`.
_CANDIDATE = compiled(
    r"""(?<![^\s=:,(\[{>|*/"'`\x80-\xff]) (?=[!-~]{8}) (?=[A-Za-z]*+[!-~]{0,3}[0-9]|[a-z]{16})"""
    f"(?: (?<!/) {_DIGEST}"
    r"""| [A-Za-z0-9]{3,24}+ (?:[-_.!@\#$%^&*+]{1,3}[0-9]{1,8}+[A-Za-z]{0,3}+)? [!@\#$%^]{0,3}+ )
    (?= [\s,;&)\]}<|*"'`\\>\x80-\xff] | \.(?!\w) | @(?![\w-]{1,60}\.(?:com|org|net|cn)\b(?![:/])) | \Z )"""
)
# A random string here is judged even if it holds none of the rare pairs.
# Finds `7q` and `kZQ` in a word.
_ERRATIC_WORD = compiled(r"(?:[0-9][A-Za-z]|[a-z][A-Z]{2}) (?:(?<=[!-~]{6})|(?=[!-~]{5})) [!\#-&(-_a-~]*+")
_COMMIT_LENGTH = 40
_WORD_BEFORE = lazy_pattern(rb"(?<![\w-])[A-Za-z]+ \(?\Z")
_LEADS_TO_A_SECRET = lazy_pattern(rb"(?i)(?:key|token|secret|password|\b(?:is|was|to|use|now|value)) \Z")


def _is_secret_digest(data: bytes, value: Value) -> bool:
    if len(value.text) == _COMMIT_LENGTH:
        return False
    # Logs are full of UUIDs, each after a word for what it identifies.
    word = _WORD_BEFORE.search(line_before(data, value.start, 24))
    if word and b"-" in value.text and not _LEADS_TO_A_SECRET.search(word[0]):
        return False
    hint = hint_for(data, value)
    is_hinted = hint in (Hint.PASSWORD, Hint.SECRET) or (hint is Hint.TOKEN and len(value.text) >= 32)
    return is_hinted and is_random(value.text, 24)


def _is_password(data: bytes, value: Value) -> bool:
    text = value.text
    if not (is_chosen(text, called_a_password=True) or (text.isalnum() and is_generated(text, hinted=True))):
        return False
    hint = hint_for(data, value)
    if hint in (Hint.ACCOUNT, Hint.SECRET):
        return is_chosen(text) or (len(text) >= 12 and text.isalnum() and is_generated(text, hinted=False))
    return hint is Hint.PASSWORD and len(text) >= 8


def _read(match: Match) -> Iterator[Span]:
    data = match.string
    start = match.start() - len(line_before(data, match.start(), REACH))
    for erratic in _ERRATIC_WORD.finditer(data, start, match.end()):
        yield from generated_at(data, erratic.start())
    for found in _CANDIDATE.finditer(data, start, match.end()):
        # Read again without the limit, which can fall inside a word.
        if word := _CANDIDATE.match(data, found.start()):
            value = Value(word.start(), word[0], False)
            if (_is_secret_digest if word["digest"] else _is_password)(data, value) and stands_out_from_code(
                value
            ):
                yield value.span(data, password=not word["digest"], is_guess=True)


RULES = [
    rule(
        'passw pasw passphrase passcode pass" pass> pwd pswd pw␣ pw_ community credential '
        "auth␣ auth= auth: auth-pass authentica login log␣in admin username user␣ smtp wifi "
        'root: root/ root␣/ "root" \'root\' "root\\" ␣-u␣ ␣-p␣ --user --pat␣ '
        "secret apikey api_key api-key api␣key accesskey appkey shared-key "
        'token␣ token: token" token( tokens␣{ cookie _session',
        _DIGIT_IN_A_WORD + _TWO_LINES,
        _read,
        reread=REACH,
    ),
    # These are rare, and also follow the value that they speak of.
    rule(
        "#␣passw //␣passw (passw 密码 密碼 口令 授权码 登录 登陆 凭据 账号 帐号 账户 帐户 账密 管理员 "
        "密钥 秘钥 密匙 的key 私钥 令牌 凭证",
        _TWO_LINES,
        _read,
        reread=REACH,
    ),
]
