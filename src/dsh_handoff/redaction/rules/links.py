"""The syntax that links a name to its value, in config files, code, markup, query strings and flags."""

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.redaction.rules.literals import Value, value_at, with_following_words
from dsh_handoff.redaction.rules.rule import QUOTE, UNLIKE_A_WORD, Match

_SPACE = r"[\ \t]{0,40}+"
_NEXT_LINE = r"\r?\n[\ \t]{0,40}+"
LINE_END = r"[\ \t]*+(?:[\r\n\x80-\xff]|\Z|(?<=\ )\#)"
_STRING_START = rf"(?=[bruLN@]?{QUOTE})"
# What a string may be wrapped in: `SecretStr(`, `[]byte(`, `new String(`.
_WRAPPER = r"(?:(?:new\ )?[\w.:\[\]]{0,24}?(?:Str|String|Secret|byte|from|Some|of|b64decode|[sS]ensitive)\()"

# Most values in source code end here, before any Python runs.
# For example `None,`, `self.token` and `get_token()`.
_PLAINLY_CODE = r"""[\s{(\[]\s | (?:None|True|False|null|str|string|lambda)[\s,;)] | (?:self|this)\.
    | [a-z_]{2,40}+(?:\.[a-z_]{2,40}+){0,3} (?:[(\[][a-z_.]{0,40}+["'),\]\n][\s),]|,[\ \n]|\)[\s:])"""

# `"abc"`, `"userName"`, `the ` or `config.get(`
SHORT_OR_PLAIN = r"""(?>(?:[bfr]?\\*+["'])?)
    (?:[^\s"'\\]{1,7}+[\s"'] (?<![a-z]\ ) | (?:(?:[A-Z]?[a-z_.-]{4,15}+){1,3}|[A-Z_]{1,15}+) ["',;()\[\]\n])
    | [a-z]{1,15}+\  | [a-z_]{1,20}+\.[a-z_.]{1,40}+[(\[\s]"""

# The outer group that matches tells how firmly the name is tied to the value.
# From the cue, which may start in the middle of the name, up to the value:
#   field     `name: DB_PASSWORD⏎ value: `, `<key>Password</key><string>`
#   tag       `<password>`
#   assigned  `password = `, `"password": `, `password: String = `, `password: >-⏎ `
#   fallback  `env.PASSWORD || `, `password === `
#   argument  `setPassword(`, `getenv("PASSWORD", `
#   spaced    `--password `, `| password | `
NAME_THEN_LINK = rf"""
    (?P<rest>[\w.-]{{2,48}}+)
    (?!\) | ,(?!\ ?value:|ParameterValue) | [(\[][^"'`\\0-9\]] | \][^\ =:] | \ [a-z]{{1,15}}+[\ ,](?!:?=))
    (?! \ (?:in|[-+*/%]) \s | \ ?=\ ?(?:None\b(?![-@!])|self\.) )
    (?>
      (?P<field>
          (?:{QUOTE})? (?:[,\s]|:\ ?\{{) \s{{0,40}}+ (?:{QUOTE})?
          (?:(?:Parameter|\w{{1,12}}:)?[vV]alue|default|content) (?:{QUOTE})? \ ?[:=] {_SPACE}
        | (?:{QUOTE})? \ -Value[ ]
        | </(?:key|name|param-name)> \s{{0,40}}+ <(?:string|value|param-value)>
        | {QUOTE} \s*+ \{{ [^{{}}\xff]{{0,200}}? \bdefault {_SPACE} = {_SPACE}
        | {QUOTE} \r?\n\r?\n (?=[^\n]{{1,200}}\n--)
      )
    | (?P<tag> (?:{QUOTE})? (?:\ [\w:]{{1,20}}="[^"\n]{{0,120}}"){{0,3}} > \s{{0,40}}+
        (?=<!\[CDATA|[^<>\xff]{{1,8192}}+</) )
    | (?P<assigned>
        (?:{QUOTE}|&quot;|\*\*)? (?:\[[0-9]{{0,4}}\]|[\])]|\ [\[(][^\n\])]{{0,40}}+[\])](?=:)|\ [0-9](?=:))?
        (?: \ ?:\ ?&?(?:'static\ )?[A-Za-z][\w.\[\]<>|?\ ]{{1,30}}?\ =(?!=) {_SPACE} {_STRING_START}
          | \ (?:string|As\ String|text|N?VARCHAR\([0-9]+\))\ :?= {_SPACE}
          | {_SPACE} (?:=>|:=|\?=|\|\|=|<-\ |=(?![=~])|:(?![:/])|：|＝|%3[Dd]) (?:\*\*(?=\ ))? {_SPACE}
            (?: (?:[|>][-+]?|[(\[\\])? {_NEXT_LINE} (?:-\ )?
                (?: {_STRING_START} | (?=[\w+/.@!\#%^&*-]{{8,8192}}+={{0,2}}{LINE_END}) )
              | (?:!!str|&\w{{1,20}})\  (?![=|&])
              | (?:{_WRAPPER}|\[\ ?) {_STRING_START} )?
        )
        (?!{_PLAINLY_CODE})
      )
    | (?P<fallback> (?:{QUOTE}[\])])? \ (?:\|\||\?\?|\?:|or|[!=]==?)\ {_STRING_START} )
    | (?P<argument> (?:{QUOTE} ,\ ? (?:default(?:Value)?\ ?[=:]\ ?)? | \( ) {_STRING_START} )
    | (?P<spaced> (?:{QUOTE})? [\ \t]{{1,40}}+ (?:(?:\||│){_SPACE}|\\{_NEXT_LINE})?
        (?:{UNLIKE_A_WORD}|(?=[a-z]++{LINE_END})) )
    )
"""
_BRACED = lazy_pattern(rb"\{([^\n}]{0,200}[^A-Za-z_.\n}][^\n}]{0,200})\}")
# `read_secret()`, `dbPass);⏎` or `decode(raw)`
_NAME_IN_CODE = lazy_pattern(rb"[A-Za-z_.]{1,60}+(?:\(\)|\)*[,;)]\r?\n|\([A-Za-z_.]*[,)](?!\w))")
_SCHEME = lazy_pattern(rb"(?i)(?:bearer|basic|token) +")


def linked_value(match: Match, before: bytes) -> Value | None:
    """The value after a match of `NAME_THEN_LINK`. What stands before the name tells which syntax ends it."""
    data, position = match.string, match.end()
    if before.endswith(b"${") and data[position : position + 1] in b"-=?":
        if data[position : position + 1] == b"?":
            return None  # The error message of `${NAME:?message}`.
        position += 1
    value = value_at(data, position)
    if value is None:
        return None
    if value.quoted and (inner := value_at(data, value.start)) and inner.quoted:
        return inner  # A string literal inside another.
    if value.quoted:
        scheme = _SCHEME.match(value.text)
        return Value(value.start + scheme.end(), value.text[scheme.end() :], True) if scheme else value
    if match[0].endswith((b"%3D", b"%3d")):
        return value._replace(text=value.text.partition(b"%26")[0])
    if before.endswith((b"?", b"&", b"&amp;")):
        return value._replace(text=value.text.partition(b"&")[0])
    if before.endswith(b";"):
        braced = _BRACED.match(data, position)
        return (
            Value(position + 1, braced[1], True)
            if braced
            else value._replace(text=value.text.partition(b";")[0])
        )
    if match[0].endswith(b" ") and _NAME_IN_CODE.match(data, position):
        return None
    return with_following_words(data, value)
