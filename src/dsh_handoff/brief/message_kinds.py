"""Which of the user's messages to give up first, when not all of them fit."""

import re

from dsh_handoff.patterns import lazy_pattern

_RULE = lazy_pattern(
    r"\b(?:never|always|must|mustn['’]t|don['’]?t|do not|shall not|should(?:n['’]t)?|cannot|avoid|only"
    r"|prefer|instead|remember|important|rules?|make sure|ensure|from now on|every time|whenever|forbidden"
    r"|not allowed|no more|stick (?:to|with)|leave \S+ alone|requirements?|constraints?|ha(?:s|ve) to)\b"
    r"|(?:^|[.!:;,] |please )(?:use|keep|stop|no(?! problem| worries))\b(?! going| it up|[,.!]|$)"
    r"|不要|不能|不许|不准|不得|不可以|不用|禁止|严禁|切勿|请勿|避免|(?<![特区分类级识告性个差])别|必须|务必|一定"
    r"|始终|永远|总是|一律|统一|只能|只用|只许|记住|记得|注意|确保|保持|以后|今后|每次|规则|规定|要求|约定|优先",
    re.IGNORECASE | re.MULTILINE,
)
_SENTENCE = lazy_pattern(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
_SMALL_TALK = lazy_pattern(
    r"\b(?:ok(?:ay)?|k|y|yes|yep|yeah|sure|fine|good|great|nice|cool|perfect|awesome|excellent|thanks?|thx"
    r"|you|a lot|please|pls|go|on|ahead|going|keep|carry|continue|proceed|next|resume|looks?|sounds?|lgtm"
    r"|got|it|that|this|is|all|right|alright|so|far|very|well|done|work|job|to me|and|then|now|hi|hello)\b"
    r"|好的|好吧|好|嗯|哦|行|可以|继续|接着|谢谢|多谢|感谢|收到|明白|知道|了解|不错|很|没问题|是的|对|下一步"
    r"|辛苦|请|吧|了|啊|的|[\W\d_]",
    re.IGNORECASE,
)
_HANDOFF = lazy_pattern(r"hand\W?(?:\w+ ){0,2}(?:off|over)|交接", re.IGNORECASE)
_LONGEST_SMALL_TALK = 120


def states_rule(text: str) -> bool:
    return _RULE.search(text) is not None


def rule_sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE.split(text) if states_rule(sentence)]


def is_acknowledgement(text: str) -> bool:
    """ "ok, go on" is one; a bare "2" is a choice."""
    has_letters = any(map(str.isalpha, text[:_LONGEST_SMALL_TALK]))
    return len(text) <= _LONGEST_SMALL_TALK and has_letters and not _SMALL_TALK.sub("", text)


def sets_a_task(text: str) -> bool:
    asks_for_handoff = len(text) <= _LONGEST_SMALL_TALK and _HANDOFF.search(text)
    return not asks_for_handoff and not is_acknowledgement(text)


def shape(text: str) -> str:
    """Equal for messages that differ only in their numbers."""
    return re.sub(r"[\W\d]+", "", text[:200].lower())
