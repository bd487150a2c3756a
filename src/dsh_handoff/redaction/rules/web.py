"""Credentials in URLs, connection strings, webhooks and HTTP headers."""

import base64
import re
from collections.abc import Iterator

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.redaction.rules.literals import Value, is_literal, stands_out
from dsh_handoff.redaction.rules.rule import (
    QUOTE,
    WORD_START,
    Match,
    Rule,
    compiled,
    group,
    line_before,
    rule,
)
from dsh_handoff.redaction.spans import Span
from dsh_handoff.redaction.values import is_placeholder, is_random, is_wordy

_URL_BYTE = r"""[^\x00-\x20"'`<>\\\x7f-\xff]"""
_TOKEN = r"[\w.~+/=:%|!*$-]"
# From a header's name to its value: `: `, `"] = "`, `", "`.
_HEADER_VALUE = rf"(?:{QUOTE})? \]? \ {{0,8}} (?:=>|[:=,]|：|\ ) \ {{0,8}} \[? (?:{QUOTE})?"
# ` sid=abc123;` or ` sid="abc123";`
_COOKIE = compiled(
    r"""\ ?([\w.$%-]{1,80})=(?:\\?"(?=[^\s;"]+\\?"))?
    ([^\x00-\x20;,"'`\\\x7f-\xff]{0,4096}+)(?:\\?"(?=;))?;?"""
)
_NEXT_HEADER = lazy_pattern(rb"(?i)cookie:|cookie=cookie=")
_HARMLESS_COOKIE = lazy_pattern(rb"(?i)path|domain|expires|max-age|samesite|lang|locale|theme|tz|timezone")
_SESSION_COOKIE = lazy_pattern(rb"(?i)sess|sid|auth|token|login")
_DSN_USER = lazy_pattern(rb"(?<![\w.-])[\w.-]+:([^\s\"'`]+)\Z")


def _is_password(text: bytes) -> bool:
    return is_literal(Value(0, text, True))


def _is_token(text: bytes) -> bool:
    return is_random(text, 12)


def _userinfo(match: Match) -> Iterator[Span]:
    user, password = match["user"], match["password"]
    if password and password != b"x-oauth-basic":
        if _is_password(password):
            yield Span(*match.span("password"), "password")
    elif is_random(user, 16):
        yield Span(*match.span("user"), "api-token")


def _go_dsn(match: Match) -> Iterator[Span]:
    line = line_before(match.string, match.start(), 160)
    if (found := _DSN_USER.search(line)) and _is_password(found[1]):
        yield Span(match.start() - len(found[1]), match.start(), "password")


def _authorization(match: Match) -> Iterator[Span]:
    text = match["credential"]
    if match.string.startswith((b"(", b"["), match.end()):
        return  # A call or a subscript in code.
    if match["scheme"] and not is_wordy(text):
        is_secret = stands_out(Value(0, text, False))
    else:
        is_secret = _is_token(text) and stands_out(Value(0, text, False))
    if is_secret:
        yield Span(*match.span("credential"), "authorization")


def _is_basic_credential(text: bytes) -> bool:
    digits = text.rstrip(b"=")
    return len(digits) % 4 != 1 and bool(re.fullmatch(rb"[ -~]*:[ -~]*", base64.b64decode(digits + b"==")))


def _cookies(match: Match) -> Iterator[Span]:
    position = match.end()
    # A browser keeps at most 180 cookies for a site.
    for _ in range(180):
        cookie = _COOKIE.match(match.string, position)
        if not cookie or _NEXT_HEADER.search(cookie[0]):
            return
        position = cookie.end()
        name, text = cookie.groups()
        shortest = 6 if _SESSION_COOKIE.search(name) else 16
        if not _HARMLESS_COOKIE.fullmatch(name) and stands_out(Value(0, text, False), shortest):
            yield Span(*cookie.span(2), "cookie")


def _webhook(cues: str, path: str) -> Rule:
    return rule(cues, rf"(?:{path}) ([\w-][\w/@.:-]{{11,400}}+)(?<![.:])", group("webhook", _is_token))


RULES = [
    # A password may hold `@` and, against the standard, `/`, `#` and `?`; `host:8080/a@b` holds none.
    rule(
        "://",
        rf"""://(?P<user>[\w.%+~$!=*{{}}-]{{0,256}}+(?:@[\w.-]{{1,60}}+(?=:(?![0-9]{{1,5}}\b)))?)
        (?: :(?![0-9]{{1,5}}[/?\#,]) (?P<password>(?:(?!://){_URL_BYTE}){{1,128}}?|[\w%.=+-]{{129,2048}}+) )?
        @(?=[\w\[$<{{/(-])(?![^\s/?"'`,@]{{0,40}}@)""",
        _userinfo,
    ),
    # Go's `app:PASSWORD@tcp(db:3306)/shop`.
    rule(
        "@tcp( @unix( @( @/",
        r"""@(?:tcp|unix|(?=\([\w.]{1,60}:[0-9]))\( | (?<=[^\s"'`(:])@/(?=\w)""",
        _go_dsn,
    ),
    # `sqlplus system/PASSWORD@orcl`
    rule(
        "sqlplus oracle:thin: expdp impdp sqlldr rman␣",
        r"""(?:oracle:thin:|\w{4,7}+(?:\ -\w{1,9}){0,3}\ )(?:userid=|target\ )?["']? \w{1,40} / \\?"?
        ([^\s"'\\\x80-\xff]{3,100}(?=\\?"?@)|[^\s"'\\\x80-\xff]{3,100})""",
        group("password", _is_password),
    ),
    _webhook("hooks.slack.com", r"hooks\.slack\.com/(?:services|workflows|triggers)/"),
    _webhook("/api/webhooks/ /api/v", r"/api/(?:v[0-9]{1,2}/)?webhooks/[0-9]{10,22}/"),
    _webhook("/bot/v2/hook/ /bot/hook/ /trigger-webhook/", r"/bot/(?:v2/)?hook/|/trigger-webhook/"),
    _webhook("/robot/send?", r"/robot/send\?access_token="),
    _webhook("/webhook/send?", r"/webhook/send\?key="),
    _webhook("/webhookb2/ office.com/webhook/", r"/webhookb2/|office\.com/webhook/"),
    _webhook("hooks.zapier.com", r"hooks\.zapier\.com/hooks/catch/"),
    _webhook("api.day.app/ hc-ping.com/ ftqq.com/", r"[\w.-]{8,12}/"),
    _webhook("/with/key/", r"/with/key/"),
    _webhook("/hooks/", r"/hooks/(?=[a-z0-9]{26}\b)"),
    rule("appid=", r"(?<=[?&])appid=([0-9a-f]{32})\b", group("api-token", _is_token)),
    rule("bearer,", r"bearer,\ ?([\w.-]{16,})", group("authorization", _is_token)),
    rule(
        "reset-password/ password-reset/ password/reset/ reset_password/",
        r"[\w/-]{14}/([\w-]{20,200})",
        group("secret", _is_token),
    ),
    rule("infura.io/ alchemy.com/", r"[\w.]++/(?:ws/)?v[23]/([\w-]{20,64})", group("api-token", _is_token)),
    # `?sig=...`, `&X-Amz-Signature=...`, `?code=...`
    rule(
        "sig= sign= signature= code= ticket=",
        r"(?: (?<=[?&;]) | (?<=[a-z]-)(?=Signature) | (?<=q-) | (?<=,\ )(?=Signature) | (?<=,)(?=Signature) )"
        r"\w++=([\w%+/=.~-]{16,2048})",
        group("secret", _is_token),
    ),
    # `Authorization: Token ...`, `headers["Authorization"] = "..."`
    rule(
        "authorization",
        rf"""\w{{13}} {_HEADER_VALUE} (?P<scheme>(?!AWS4|TC3|OAuth\ oauth|Digest)[A-Za-z][\w-]{{1,24}}\ )?
        (?:(?:token|key)=(?:{QUOTE})?)? (?P<credential>{_TOKEN}{{6,}})(?<![.:])""",
        _authorization,
    ),
    rule(
        "bearer␣ bearer%20",
        rf"{WORD_START} \w{{6}}(?:\ +|%20)({_TOKEN}{{12,}}+)",
        group("authorization", _is_token),
    ),
    rule("basic␣", r"\w{5}\ ([A-Za-z0-9+/]{8,2048}+={0,2})", group("authorization", _is_basic_credential)),
    # Digest authentication's `response="..."`.
    rule(
        "response=",
        rf"(?<=[,\ ])response={QUOTE}([0-9a-f]{{32,64}})\b",
        group("authorization", lambda text: not is_placeholder(text)),
    ),
    rule("cookie", rf"[A-Za-z]{{6,7}}+ {_HEADER_VALUE} (?=[\w.$%-]{{1,80}}=)", _cookies),
    rule("curl␣", rf"curl\ [^\n]{{0,300}}? (?<=\ )-b\ (?:{QUOTE})?", _cookies),
    # A cookie jar, as curl and wget write it.
    # `example.org⇥FALSE⇥/⇥TRUE⇥1900000000⇥sid⇥VALUE`
    rule(
        "true\t false\t",
        r"(?<=\t)(?:TRUE|FALSE)\t[0-9]{1,12}\t[^\s]{1,80}\t([!-~]{12,4096})",
        group("cookie", _is_token),
    ),
]
