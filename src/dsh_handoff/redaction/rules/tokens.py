"""Tokens that announce themselves with a prefix.

Kingfisher knows many of these too, but only at their exact length, with a valid checksum and before white
space or a quote. Here a token that is cut short or ends in other punctuation is still a token.
"""

import re
from collections.abc import Callable, Iterator

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.redaction.rules.rule import (
    WORD_START,
    Match,
    Rule,
    compiled,
    followed,
    group,
    line_before,
    rule,
)
from dsh_handoff.redaction.spans import Span
from dsh_handoff.redaction.values import is_digest, is_random

_URL_SAFE = r"[\w-]"
_DOTTED = r"[\w=+/.~-]"
_ALPHANUMERIC = "[A-Za-z0-9]"
_HEX_DIGITS = " ".join("0123456789abcdef")
_ALONE = r"(?<![\w/.-])"
# The next run of 30 to 66 characters of base64, as in `AKIA... / wJalrXUt...`.
_PAIRED_SECRET = lazy_pattern(rb"[^\xff]{1,80}?(?<![\w+/%.-])([A-Za-z0-9+/]{30,66}+={0,2})(?![\w%.-])")
_RUN = lazy_pattern(rb"[A-Za-z0-9]{8,}")


def _is_token(text: bytes) -> bool:
    return is_random(text, 12) and any(is_random(run, 8) for run in _RUN.findall(text[:256]))


def _prefixed(prefixes: str, body: str, shortest: int, is_token: Callable[[bytes], bool] = _is_token) -> Rule:
    """A rule for tokens of a prefix and at least `shortest` characters of the class `body`."""
    choices = "|".join(map(re.escape, prefixes.split()))
    cues = " ".join(dict.fromkeys(prefixes.lower().split()))
    looks_generated = (
        rf"(?={body}{{0,80}}?(?:[0-9][A-Za-z]|[a-z][A-Z]{{2}}|[A-Za-z][0-9]|[A-Za-z]{{20}}|[A-Z]{{12}}))"
    )
    pattern = rf"{WORD_START} (?:{choices}) {looks_generated} {body}{{{shortest},8192}} (?<![.])"
    return rule(cues, pattern, group("api-token", is_token))


def _shaped(cues: str, pattern: str) -> Rule:
    return rule(cues, pattern, group("api-token", _is_token))


def _marked(cues: str, offset: int, pattern: str) -> Rule:
    token = compiled(pattern)

    def read(mark: Match) -> Iterator[Span]:
        if (match := token.match(mark.string, max(0, mark.start() - offset))) and _is_token(match[0]):
            yield Span(*match.span(), "api-token")

    return rule(cues, "", read)


def _paired_secret(key_id: Match) -> Iterator[Span]:
    """Finds an access key's secret, which has no prefix but is usually given right after the key's id."""
    secret = _PAIRED_SECRET.match(key_id.string, key_id.end())
    if secret and not is_digest(secret[1]) and _is_token(secret[1]):
        yield Span(*secret.span(1), "secret")


def _telegram(match: Match) -> Iterator[Span]:
    """Finds a bot's token, of which the number before the colon is a part."""
    line = line_before(match.string, match.start(), 16)
    if _is_token(match[0]):
        yield Span(match.start() - len(line) + len(line.rstrip(b"0123456789")), match.end(), "api-token")


RULES = [
    # DeepSeek, OpenAI, Anthropic, Moonshot, Alibaba's DashScope, SiliconFlow, OpenRouter and many more.
    _prefixed("sk- sk_ rk_live_ rk_test_ whsec_", _URL_SAFE, 16),
    # DashScope's newer keys and GitHub's installation tokens hold dots.
    _prefixed("sk-sp- sk-ws- ghs_", r"[\w.-]", 16),
    _prefixed("ghp_ gho_ ghu_ ghr_", r"\w", 16),
    _prefixed("npm_ hf_ gsk_ r8_ shpat_ shpss_ shpca_ shppa_", _ALPHANUMERIC, 16),
    _prefixed("github_pat_ dckr_pat_ dckr_oat_ pypi-Ag rubygems_ dop_v1_ doo_v1_ dor_v1_", _URL_SAFE, 16),
    # GitLab's are short enough that dashes and underscores can leave no long run.
    _prefixed(
        "glpat- gldt- glrt- glrtr- glptt- glcbt- gloas- glsoat- glagent- glft- glimt- glwt- glffct-",
        r"[\w.-]",
        16,
        lambda text: is_random(text, 12),
    ),
    _prefixed("xoxa- xoxb- xoxc- xoxd- xoxe- xoxe. xoxp- xoxr- xoxs- xapp- xwfp-", r"[\w%.-]", 16),
    _prefixed("AIza GOCSPX- xai- pplx- nvapi- tvly- csk- lsv2_ pcsk_ sbp_ sb_secret_ jina_", _URL_SAFE, 24),
    _prefixed("lin_api_ ntn_ figd_ PMAK- NRAK- glsa_ sntryu_ tskey- pscale_ napi_ nfp_ phx_", _URL_SAFE, 24),
    _prefixed("sq0atp- sq0csp- xkeysib- xsmtpsib- pul- sgp_ squ_ sqp_ sqa_ pat-na1- pat-eu1-", _URL_SAFE, 22),
    _prefixed("ya29. 1//0 hvs. hvb. hvr. dp.pt. dp.st. dp.sa. glc_ sntrys_ ATATT ATCTT fm2_", _DOTTED, 24),
    _prefixed("SG. sl. sk.eyJ ops_eyJ ABSK IQoJb3JpZ2lu FwoGZXIvYXdz", _DOTTED, 60),
    _prefixed("secret_ EAA AKCp cmVmdGtu oy2", _ALPHANUMERIC, 43),
    _prefixed("AQ.", _URL_SAFE, 30),
    _prefixed("AGE-SECRET-KEY-1", "[A-Z0-9]", 20),
    # Access keys of AWS, Alibaba Cloud, Tencent Cloud, Volcengine, JD Cloud and Baidu AI Cloud.
    rule("akia asia", rf"{WORD_START} A[KS]IA[A-Z0-9]{{16}} (?![A-Za-z0-9])", group("api-token", _is_token)),
    _prefixed("LTAI JDC_ ALTAK", _ALPHANUMERIC, 12),
    _prefixed("AKID AKLT AKTP", _URL_SAFE, 12),
    _prefixed("STS.", _ALPHANUMERIC, 20),
    _prefixed("bce-v3/ CAIS STS2eyJ bedrock-api-key-", r"[\w/+=-]", 40),
    # DingTalk's signing secret, ServerChan and Coze.
    rule(
        followed("sec", _HEX_DIGITS),
        rf"{WORD_START} SEC[0-9a-f]{{40,64}}",
        group("api-token", _is_token),
    ),
    rule("sct", rf"{WORD_START} SCT[0-9]{{3,8}}T[A-Za-z0-9]{{16,40}}", group("api-token", _is_token)),
    _shaped("sctp", rf"{WORD_START} sctp[0-9]{{1,10}}t[\w-]{{16,64}}"),
    _prefixed("pat_ sat_", _ALPHANUMERIC, 40),
    # A JSON Web Token: `eyJ....eyJ....signature`.
    rule(
        "eyj",
        rf"{WORD_START} eyJ[\w-]{{8,2048}}+ (?:\.[\w-]*+){{1,4}} (?<![.])",
        group("api-token", _is_token),
    ),
    # Feishu's access and refresh tokens.
    # `t-g1044...`, `u-7f1b.Qx...`, `t-<40 hex digits>`
    _shaped("t-g u- ur-", rf"(?:{_ALONE}|(?<=%3D)) [a-z]++-(?=[\w.]{{0,40}}[A-Z])[\w.]{{30,200}}(?<![.])"),
    _shaped(followed("t- a-", _HEX_DIGITS), rf"{_ALONE} [ta]-[0-9a-f]{{30,40}}(?!\.?[\w-])"),
    # DashScope's temporary keys and Xiaomi MiMo.
    _shaped("st- tp-", rf"{_ALONE} (?:st|tp)-[A-Za-z0-9]{{30,200}}"),
    # ModelScope, Volcengine Ark, Dify, Baidu's access and refresh tokens, Mailgun, Firecrawl and Databricks.
    # `ms-<UUID>`, `app-<24 characters>`, `24.<32 hex digits>.2592000.<time>.<ids>`, `key-<32 hex digits>`
    _shaped("ms- ark-", rf"{_ALONE} [a-z]++-[0-9a-f]{{8}}(?:-[0-9a-f]{{4,12}}){{4,5}}"),
    _shaped("app- dataset-", rf"{_ALONE} [a-z]++-(?=\w{{0,23}}[A-Z])[A-Za-z0-9]{{24}}(?![\w.])"),
    _shaped("24. 25.", r"2[45]\.[0-9a-f]{32}\.[0-9]{7,9}\.[0-9]{10}\.[0-9-]{1,30}"),
    _shaped("key- fc- dapi", rf"{_ALONE} (?:key-|fc-|dapi)[0-9a-f]{{32}}\b"),
    # Discord, whose tokens start with a numeric id in base64, and Telegram.
    # `MTA....G4x9Qz....`, `123456789:AA...`
    _shaped(
        followed("mt", "a e i m q u y c g k"), rf"{WORD_START} MT[\w-]{{22,26}}\.[\w-]{{6}}\.[\w-]{{27,40}}"
    ),
    rule(":aa", r"(?<=[0-9]{6}):AA[\w-]{30,40}", _telegram),
    _shaped("telegram.org/", r"telegram\.org/(?:file/)?bot([0-9]{5,16}:[\w-]{30,50})"),
    # Microsoft Entra, Azure, Mailchimp and HCP Terraform put their mark in the middle.
    _marked("7q~ 8q~", 3, r"[\w~.-]{3}[78]Q~[\w~.-]{31,34}"),
    _marked("jqqj9", 52, r"[A-Za-z0-9]{52}JQQJ9[9H][A-Za-z0-9]{18,30}"),
    _marked("-us", 32, r"[0-9a-f]{32}-us[0-9]{1,2}\b"),
    _marked(".atlasv1.", 14, r"[A-Za-z0-9]{14}\.atlasv1\.[\w-]{60,100}"),
    rule("akia asia ltai akid aklt aktp", r"(?:AKIA|ASIA|LTAI|AKID|AKLT|AKTP)[\w-]{12,64}+", _paired_secret),
]
