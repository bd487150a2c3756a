"""What the name of a variable, a field or a flag says about its value."""

from enum import Enum, auto
from functools import lru_cache

from dsh_handoff.patterns import lazy_pattern


class Holds(Enum):
    PASSWORD = auto()
    """Chosen by a person, so it can look like anything."""
    SECRET = auto()
    """Usually generated."""
    MAYBE = auto()
    """A name such as `key`, which far more often holds something else."""


WORD = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])"
_WORD = lazy_pattern(WORD.encode())
# Words after the telling one that leave its meaning alone: `PASSWORD_PROD`, but not `PASSWORD_FILE`.
_QUALIFIERS = (
    r"(?: (?:value|val|str|string|text|plain|plaintext|raw|base|hex|enc|encoded|encrypted|data|bytes|old"
    r"|new|current|prev|previous|prod|production|dev|test|stage|staging|qa|uat|live|local|default|primary"
    r"|secondary|backup|admin|root|ro|rw|read|write|confirm|confirmation|again|repeat|hash|[a-z]))*$"
)
# These match a name's words, in lower case with spaces: `db password`, `sshpass`, `seed phrase`.
_PASSWORD = lazy_pattern(
    r"(?:pass ?(?:word|wd|w|wort|phrase|code)s?|pwd|pswd|\b(?:pass|pw|psw|psk|pin|pin code|mima|mnemonic)"
    r"|(?:db|pg|ssh|store|key|require|root|admin|user|smtp|mail|ftp|bind|sql|redis|proxy)(?:pass|pw)"
    r"|masterauth|\baccess code|key material|seed phrase|recovery phrase|\b(?:redis|rediscli) auth)"
    + _QUALIFIERS
)
# `client secret`, `refresh token`, `signing key`
_SECRET = lazy_pattern(
    r"(?:secrets?|secret id|tokens?|credentials?|\b(?:creds?|sk|jwt|bearer|pepper|authorization)"
    r"|(?:api|app|application|access|secret|private|priv|auth|sign|signing|encrypt|encryption|enc|crypto|aes"
    r"|master|license|licence|client|account|shared|preshared|subscription|service|admin|server|consumer|role"
    r"|deploy|hmac|jwt|webhook|integration|ingest|write|security|mch|pay|functions|recovery|unseal|sdk|send)"
    r"(?: ?v)? ?keys?|auth code|authorization code|dockerconfigjson|dockercfg)" + _QUALIFIERS
)
# `key`, `session`, `salt`; and `token github`, but not `token url`.
_MAYBE = lazy_pattern(
    r"(?:keys?|cookie|\b(?:auth|salt|pat|ak|otp|totp|session|sessdata)|sessionid|sessid)" + _QUALIFIERS + "|"
    r"\b(?:password|secret|token|api key) (?!.*\b(?:id|ids|name|file|path|dir|url|uri|sha|digest|version|arn"
    r"|ref|type|uuid|guid|checksum|fingerprint|prefix|pattern|regex|re|address|contract|endpoint|chars"
    r"|count|limit|usage|budget"
    r"|py|js|ts|go|rs|md|txt|json|ya?ml)\b)"
)
# `cache key`, `next page token`, `second pass`, `pull secret`
HARMLESS_NAMES = (
    r"(?:\b(?:public|pub|publishable|site|cache|primary|foreign|partition|sort|row|idempotency|dedupe?|object"
    r"|lookup|index|hash|host|gpg|pgp|recv|translation|message|project|issue|unique|lock|group|item"
    r"|entry|node|file|kms|web ?socket|restore|query|table|tenant|start|end|release) ?keys?"
    r"|\b(?:page|next|prev|continuation|pagination|sync|cursor|resume|cancel|cancellation|idempotency|max|min"
    r"|num|total|input|output|prompt|completion|cached|reasoning|eos|bos|pad|unk|sep|cls|mask|stop|special"
    r"|public key|design|lock|change|starting|sequence|forward|backward) ?tokens?"
    r"|\b(?:first|second|last|next|single|multi|two|render|high|low|band|tests?|cs|led|gpio) (?:pass|pin)"
    r"|\b(?:existing|pull|tls|from) secrets?|^oldpwd|nopasswd|\bsigningkey)"
)
# Also a switch, such as `has password policy`.
_HARMLESS = lazy_pattern(
    rf"{HARMLESS_NAMES}$"
    r"|^(?:is|has|use|no|show|hide|allow|require|enable|disable|ask|skip|min|max|forgot|invalid|wrong) "
    r"(?!(?:.* )?(?:pass|password|secret|token|key)$)"
)
_ERROR_CONSTANT = lazy_pattern(rb"(?:INVALID|WRONG|MISSING|ERR|ERROR)_[A-Z_]*PASSWORD")


@lru_cache(maxsize=8192)
def holds(name: bytes) -> Holds | None:
    words = b" ".join(_WORD.findall(name)).decode().lower()
    if _HARMLESS.search(words) or _ERROR_CONSTANT.match(name):
        return None
    if _PASSWORD.search(words):
        return Holds.PASSWORD
    if _SECRET.search(words):
        return Holds.SECRET
    return Holds.MAYBE if _MAYBE.search(words) else None
