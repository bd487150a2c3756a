"""What the words around a value say of it, where no syntax ties it to a name."""

from enum import Enum, auto
from functools import lru_cache

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.redaction.names import HARMLESS_NAMES, WORD
from dsh_handoff.redaction.rules.literals import Value
from dsh_handoff.redaction.rules.rule import HAN, compiled, line_before
from dsh_handoff.redaction.spans import BOUNDARY

REACH = 120


class Hint(Enum):
    HARMLESS = auto()
    PASSWORD = auto()
    ACCOUNT = auto()
    """Such as `login` or `admin`: a password often follows, and so does much else."""
    SECRET = auto()
    TOKEN = auto()
    """Such as `token` or `cookie`, which often stand beside ids."""
    KEY = auto()
    """Caches, lists and tables have keys too."""


_WORD = compiled(f"{WORD} | {HAN}+")
# For a line's words in lower case, with a space between them.
# `commit` and `request id` are HARMLESS, `login` is an ACCOUNT, and `api key` a SECRET.
_HINT = lazy_pattern(
    rf"(?P<HARMLESS>(?=[a-z])\b(?:{HARMLESS_NAMES}"
    r"|(?:(?:app|client|key|open|union|corp|[gu]u?|k)?ids?|sid|jti|identifier|hash\w*|sha|digest|\w*sums?"
    r"|integrity|etag|fingerprint|thumbprint|nonce|cursor|marker|public|pub|pubkey|publishable|sitekey|cert|certificate"
    r"|signature|(?:ssh|sk) (?:rsa|ed|dss)|version|commit|revision|serial|mappings|boundary|peer|constraint"
    r"|index|dkim|dnskey|verify keys?)\b)"
    r"|公钥|哈希|指纹|证书|编号|标识|序列号|版本|提交|订单|单号|流水号)"
    r"|(?P<PASSWORD>pass? ?(?:w[do]\w*|w\b|phrase|code)|(?:pwd|pswd|\bpw|pass|\bpsk|community)\b"
    r"|密码|密碼|口令|授权码)"
    r"|(?P<ACCOUNT>\b(?:auth|authenticat\w+|log ?in|sign ?in|cred(?:ential)?s?|admin\w*|root"
    r"|sa|sysdba|postgres|users?|username|smtp|ftp|wi ?fi|\w*login)\b"
    r"|登录|登陆|凭据|账号|帐号|账户|帐户|账密|管理员)"
    r"|(?P<SECRET>secret|(?:api|app|access|auth|private|license|master|bot|shared) ?(?:key|token)s?\b"
    r"|(?<=[^ -~] )key\b|authorization|密钥|秘钥|密鑰|密匙|金鑰|私钥|令牌|凭证)"
    r"|(?P<TOKEN>token|cookie|web ?hook|\w session\b(?! id)|\b(?:[acs]k|pat)\b|订阅|机器人)|(?P<KEY>keys?\b)"
)
# "pass it on", "the tests pass.", `--- PASS: TestLogin`, "bypass"
_PASS_AS_A_WORD = compiled(
    r"(?<![\w.$-])[pP]ass(?=\ [a-z]+\b|\ `|[.,;]) | \bPASS:?\ [tT]est | (?i:by|com|sub)pass"
)
_CLOSERS = r"""[\\"'`*\ ]*+"""
# The name just before a value: `region: "`, `--output=`.
_LABEL = compiled(rf"""(?<![\w.-]) ([\w.-]++) \]?{_CLOSERS} (?::?=|:(?=.)|=>|：) [\\"'`*(\[\ ]*+ \Z""")
_SAYS_NOTHING = lazy_pattern(
    rb"(?i)-[a-z]{1,2}|-*(?:value|default|string|str|text|code|content|plain|data|is)"
)
# `user `, `--database=`, `in `, `config.yaml `, `-h ` or `用户名是`
_NAMES_SOMETHING_ELSE = compiled(
    rf"""(?i) (?: (?:user|name|account|role|mail|host|server|port|database|db|table|bucket|model|file|path|dir
        |request|trace|job|task|tenant|project|connection|dataset|branch|tag|image|error|issue
        |\Wfor|\Win|\Won|\Wat|\Wof|\Wfrom|\Wsee|\Wby|\Was|(?<!\w)session)s?
      | \.(?:json|ya?ml|[jt]s|py|md|txt|zip|gz) | (?<!\S)-[uhdnfo] | \A(?:[nexy]|x5[ct])
      | (?:号|户|名|名称|库|表|在|见|分支|文件|目录)(?:是|为|：|:)? ) {_CLOSERS} \Z"""
)
# In Chinese, a noun that is not the telling word itself: `密码的实例是`, `笔记`.
_CHINESE_NOUN = compiled(
    rf"""(?: 的(?!值|明文|内容|是|为){HAN}{{1,6}}(?:是|为)
      | {HAN}(?<!是|为|為|成|用|填|到|了|的|下|值|个|入|置|认|始|和|与)) {_CLOSERS} \Z"""
)
# `密码是`, `管理员`
_CHINESE_HINT_AT_THE_END = compiled(rf"(?:码|碼|令|钥|鑰|匙|牌|证|据|录|陆|员|密)(?:是|为)? {_CLOSERS} \Z")
# ` -p `, or ` -u admin -w `
_PASSWORD_FLAG = compiled(
    r"""(?: \s(?:-[uU]|--user\w*)[\ =] .* \s-[wWa] | (?:\A|\s)-[pP] | ,p= | ;P: ) \ ?[\\"']*\Z"""
)
_TAKES_NO_PASSWORD = lazy_pattern(
    rb"(?<![\w/.-])(?:mkdir|cp|install|cargo|compose|pytest|tar|tsc|npx|mysql\w*)\b"
)
_FIELD_END = compiled(r"[,;&?] | ， | 。 | \ - | =\S++[ ]")
_NEXT_ARGUMENT = compiled(r"(?:,|\ -)(?![^\[]*\])")
_COMMENT = compiled(r"(?:\A|[\s\x80-\xff])(?:\#|//|;|/?\*|<!--|--\ )")
_OPENS_A_BLOCK = compiled(r"""(?:[:=(\[\]{|>"'\\]|：)\**\s*\Z""")
_TWO_SPACES_AND_MORE = lazy_pattern(rb"(?: [ *]|\t)\S")
_FENCE = lazy_pattern(rb"```\w*\s*\Z")
# ` # the admin password`, ` is my token`, ` | docker login`
_REMARK = compiled(
    r"""[\\"'`,;)*]{0,5}+ (?: [\ \t]++(?:\#|//|--\ |\(|is\ |as\ |<-|\||>) | \ ?(?=[\x80-\xfd]) )
    (?:(?!，|。)[^\n\xff]){1,64}"""
)


@lru_cache(maxsize=1024)
def _last_hint(text: bytes) -> Hint | None:
    """What the last telling word says: `password hash` is a hash, and `certificate password` a password."""
    words = b" ".join(_WORD.findall(_PASS_AS_A_WORD.sub(b" ", text))).decode().lower()
    kinds = [match.lastgroup for match in _HINT.finditer(words)]
    return Hint[kinds[-1]] if kinds and kinds[-1] else None


def _hint_of_line(line: bytes, *, is_named: bool) -> Hint | None:
    if is_named:
        # What other fields are called says nothing of one that has a name of its own.
        return _last_hint(_FIELD_END.split(line)[-1])
    hint = _last_hint(line)
    if hint is Hint.HARMLESS and b"[" not in line:
        # In `connect(app_id, "...")` the id is another argument.
        return _last_hint(_NEXT_ARGUMENT.split(line)[-1])
    if _CHINESE_NOUN.search(line[-40:]) and not _CHINESE_HINT_AT_THE_END.search(line[-16:]):
        return Hint.HARMLESS
    return hint


def _hint_from_remark(data: bytes, position: int) -> Hint | None:
    """The hint in a comment after the value, the rest of its sentence, or a command it is piped into."""
    remark = _REMARK.match(data, position)
    hint = remark and _last_hint(remark[0])
    return None if not remark or (hint is Hint.HARMLESS and b"|" in remark[0]) else hint


def _hint_from_above(data: bytes, line_start: int, *, is_alone: bool) -> Hint | None:
    before = data[max(0, line_start - REACH) : line_start]
    above = _FENCE.sub(b"", before).rstrip().rpartition(b"\n")[2] if before.endswith(b"\n") else b""
    return _last_hint(above) if is_alone or _COMMENT.search(above) or _OPENS_A_BLOCK.search(above) else None


def hint_for(data: bytes, value: Value) -> Hint | None:
    """The hint in the value's name, the rest of its line or the line above, in that order."""
    line = line_before(data, value.start, REACH)
    label = _LABEL.search(line[-48:])
    name = label[1] if label and not _SAYS_NOTHING.fullmatch(label[1]) else b""
    if _NAMES_SOMETHING_ELSE.search(name[-16:] or line[-20:]):
        return Hint.HARMLESS
    if _PASSWORD_FLAG.search(line):
        return None if _TAKES_NO_PASSWORD.search(line) and line.endswith(b" ") else Hint.PASSWORD
    # A checksum has its file's name after it.
    is_alone = not name and len(line) < 20 and not _TWO_SPACES_AND_MORE.match(data, value.end)
    return (
        _hint_of_line(line, is_named=bool(name))
        or _hint_from_remark(data, value.end)
        or _hint_from_above(data, value.start - len(line), is_alone=is_alone)
    )


def is_minified(data: bytes, value: Value) -> bool:
    """Whether the value stands in generated code or data, which are full of strings that look random."""
    before = data[max(0, value.start - 200) : value.start].rpartition(BOUNDARY)[2]
    around = before + data[value.end : value.end + 200].partition(BOUNDARY)[0]
    # Chinese has no spaces either.
    return len(around) >= 200 and around.isascii() and len(around.split()) < len(around) / 100
