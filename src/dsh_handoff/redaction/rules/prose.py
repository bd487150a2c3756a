"""Secrets that a sentence gives away, in English or Chinese."""

from collections.abc import Iterator

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.redaction.rules.literals import (
    Value,
    is_literal,
    is_passphrase,
    is_resource_name,
    likely_password_after,
    stands_out,
    stands_out_from_code,
    value_at,
    with_following_words,
)
from dsh_handoff.redaction.rules.rule import (
    HAN,
    UNLIKE_A_WORD,
    WORD_START,
    Match,
    followed,
    line_before,
    rule,
)
from dsh_handoff.redaction.spans import Span
from dsh_handoff.redaction.values import is_digest, is_random, reads_as_code

_PASSWORD_WORDS = "密码 密碼 口令 授权码 パスワード 비밀번호"
_SECRET_WORDS = "密钥 秘钥 密匙 密鑰 金鑰 私钥 令牌 凭证 凭据"
_CHINESE_WORDS = f"{_PASSWORD_WORDS} {_SECRET_WORDS}"
# `是`, `改成了`, `：`
_CHINESE_LINK = rf"""(?P<link>是|为|為|成|：|:|=|は|는|\|\ |填|用)
    (?>(?:了|这个|：|:|，|\*\*(?=\ )|\s){{0,6}}) (?!{HAN})"""
_IS_PASSWORD = lazy_pattern(f"(?i)pass|pw|pin|{_PASSWORD_WORDS.replace(' ', '|')}".encode())
# The sentence is about something that a secret has, or about a key that is no secret.
# `password length is`, `密钥的算法是`
_ABOUT_SOMETHING_ELSE = lazy_pattern(
    r"(?i)\b(?:id|hash|commit|sha\w*|fingerprint|checksum|digest|file|path|name|field|length|count|limit|budget"
    r"|version|format|prefix|type|usage|bug|fix|branch|page|policy|request|error|nonce|cursor|\w+_id|sid|identifier|connection)\b"
    r"|长度|位数|文件|路径|字段|算法|哈希|指纹|提交|版本|格式|数量|上限|有效期|编号|名称|分支|规则|策略|错误|方式|消耗|用量|数是|数为|学|框"
    r"|序列号|单号|模块|的(?!值|明文|内容|话|[是为]).{3,18}?(?:是|为)|在 ?\Z".encode()
)
# `public `, `cache `, `缓存`
_NOT_SECRET_BEFORE = lazy_pattern(
    r"(?i)(?:public|primary|foreign|cache|host|idempotency|partition|sort|gpg|page|next|object|缓存|公钥|幂等)\W{0,2}\Z".encode()
)
_LAST_WORD = lazy_pattern(rb"(?<![!#-&(-_a-~])[!#-&(-_a-~]+(?=[ `\"']*\Z)")
_CODE_NAME = lazy_pattern(rb"[A-Z]{1,8}-?[0-9]+-|v?[0-9]+\.[0-9]")
_USED = lazy_pattern(r"用 ?[!-~]{8,64} ?\Z".encode())
# No longer than `password is `: nothing stands between the word and its value.
_STATED_PLAINLY = 12
_SAYS_WHAT_IT_IS = lazy_pattern("is|was|now|to|:|是|为|為|成|：".encode())
_ACCOUNT = r"[\w.@\\-]{2,60}+"


def _is_about_something_else(match: Match, value_start: int) -> bool:
    return bool(
        _ABOUT_SOMETHING_ELSE.search(match.string, match.start(), value_start)
        or _NOT_SECRET_BEFORE.search(line_before(match.string, match.start(), 16))
    )


def _read(match: Match) -> Iterator[Span]:
    data = match.string
    value = value_at(data, match.end())
    if value is None or _is_about_something_else(match, value.start):
        return
    value = with_following_words(data, value)
    text = value.text
    is_password = bool(_IS_PASSWORD.match(match[0]))
    is_plain = len(match[0]) <= _STATED_PLAINLY
    if is_resource_name(text) and not is_plain:
        return
    is_guess = not (is_password and _SAYS_WHAT_IT_IS.search(match["link"] or b"")) and not is_passphrase(text)
    if (is_guess and reads_as_code(text)) or (match[0].startswith(b"pin ") and not text.isdigit()):
        return
    if is_password:
        is_stated = bool(match["link"])
        if text.isdigit():
            is_secret = len(text) >= (4 if match[0][:3].lower() == b"pin" else 6) and (
                is_stated or len(match[0]) <= 7
            )
        else:
            is_secret = stands_out(value) or (is_stated and is_passphrase(text) and is_literal(value))
        if is_secret and (is_stated or not is_digest(text) or len(text) not in (7, 40)):
            yield value.span(data, password=True, is_guess=is_guess)
    elif stands_out(value, 12) and is_random(text, 12) and not text.isdigit():
        yield value.span(data, password=False, is_guess=is_guess)


def _introduced(match: Match) -> Iterator[Span]:
    """Finds a generated string after a sentence about a secret. Mixed case rules out hashes and UUIDs."""
    text = match["value"]
    if (
        not (text.islower() or text.isupper())
        and is_random(text, 20)
        and stands_out_from_code(Value(0, text, False))
        and not is_resource_name(text)
        and not _is_about_something_else(match, match.start("value"))
    ):
        yield Span(*match.span("value"), "secret", is_guess=True)


def _used_as_password(match: Match) -> Iterator[Span]:
    return (
        _password_before(match) if _USED.search(line_before(match.string, match.start(), 100)) else iter(())
    )


def _password_before(match: Match) -> Iterator[Span]:
    line = line_before(match.string, match.start(), 100)
    if (word := _LAST_WORD.search(line)) and stands_out_from_code(Value(0, word[0], False)):
        start = match.start() - len(line) + word.start()
        yield Span(start, start + len(word[0]), "password")


def _after_an_account(match: Match) -> Iterator[Span]:
    """Finds the password in `admin / ...`. `feature/PROJ-1842` and `auth:v1.8.2` have the same form."""
    for span in likely_password_after(match):
        text = match.string[span.start : span.end]
        if not _CODE_NAME.match(text) and (is_passphrase(text) or not reads_as_code(text)):
            yield span


RULES = [
    # "The password for staging is ..."
    rule(
        "password␣ passphrase␣ passcode␣ passwd␣ pwd␣ pw␣ pin␣ token␣ key␣ secret␣ password's",
        rf"""{WORD_START} \w{{2,10}}+ (?:\ [\w.@'`/()-]{{1,60}}+){{0,10}}?
        (?P<link>\ (?:is|was|be|to|as|now|reads|remains|use|try|->|-|—|→)|'s|:|,)
        (?:\ (?:now|still|just|actually|currently|set\ to))? :? \s{{1,6}}+
        (?:{UNLIKE_A_WORD}|(?<=is\ )(?=(?:[a-z]{{3,12}}\ ){{3}}))""",
        _read,
    ),
    # "密码改成了..."
    rule(
        _CHINESE_WORDS,
        rf"""(?:{_CHINESE_WORDS.replace(" ", "|")})
        (?: (?>{HAN}|[\ "*]|，|（[^\n]{{1,30}}?）|\([^\n)]{{1,30}}\)){{0,12}}? {_CHINESE_LINK}
          | (?>{HAN}{{0,3}}) \ {{0,3}}+ )""",
        _read,
    ),
    # "我的token是..."
    rule(
        followed(
            "password pwd token key secret sk password␣ token␣ key␣ secret␣",
            "是 为 就 的 值 设 改 换 填 用 如 已",
        ),
        rf"[A-Za-z]{{2,8}}+ \ ? {HAN}{{0,8}}? {_CHINESE_LINK}",
        _read,
    ),
    # "Use ... as the password"
    rule(
        "as␣the␣password as␣your␣password for␣the␣password 这个密码 作为密码",
        r"[af\xe4\xe8]",
        _password_before,
    ),
    # "使用 ... 密码登录"
    rule("密码 口令", r"[\xe5]", _used_as_password),
    # A generated string at the end of a sentence about a secret, or on the line under it.
    # "Here is the key I use on staging: ..."
    rule(
        followed("key token secret password", "␣ \n") + f" {_SECRET_WORDS}",
        rf"""(?:{WORD_START}[A-Za-z]{{3,8}}+|{HAN}{{2}})
        (?>(?:[\ ,'(]{{1,2}}+[A-Za-z]{{1,14}}+\b|[\x80-\xfd]{{1,30}}+){{0,12}})
        [):.]{{0,2}}+ \s{{0,4}}+ (?:```\w*\n|[`"'])?
        (?![A-Za-z][a-z]+[0-9]{{0,3}}[_/.-]) (?P<value>[A-Za-z0-9][\w+/.~-]{{19,600}}={{0,2}})(?<![.])""",
        _introduced,
    ),
    # "用admin/...登录"
    rule(
        "admin/ administrator/ root/",
        r"""(?:(?<=[\x80-\xbf])|(?<=[\x80-\xbf]\ )) [A-Za-z]{4,13}+/
        (?=[^/\s\x80-\xff]{6,60}+\ ?(?:登录|登陆|登入|这个账|账号))""",
        likely_password_after,
    ),
    # "Log in with admin / ..."
    rule(
        "login␣ login: log␣in sign␣in credentials␣ credentials: creds account␣ account: password: "
        "账号 帐号 账户 密码 登录 凭据",
        rf"""(?: (?i:log\ ?in|sign\ in|credentials?|creds|account|password) (?:\ [a-z]{{2,12}}){{0,4}}? :?[ ]
          | (?>(?:{HAN}|/){{2,10}}) (?:：|:|（|\()? \ ? )
        `?{_ACCOUNT}`? (?:\ /\ |[/:](?=[^/\s]{{6,100}}+(?:\s|\Z))(?![0-9]+\b))""",
        _after_an_account,
    ),
]
