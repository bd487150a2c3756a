"""Our own rules. One pass finds every rule's cues, and a rule's pattern runs only where a cue stands."""

from dsh_handoff.redaction.finder import Finder
from dsh_handoff.redaction.rules import (
    assignments,
    code,
    commands,
    hinted,
    keys,
    prose,
    shapes,
    tables,
    tokens,
    web,
)
from dsh_handoff.redaction.spans import Span

# Where two rules find the same span, the earlier one names it.
_RULES = [
    rule
    for module in (keys, web, tokens, commands, assignments, code, tables, prose, hinted, shapes)
    for rule in module.RULES
]
_RULE_OF_CUE = [number for number, rule in enumerate(_RULES) for _ in rule.cues]
_CUES = Finder([cue.encode() for rule in _RULES for cue in rule.cues], ignore_case=True, cache_as="cues")


def find(data: bytes) -> list[Span]:
    found: list[list[Span]] = [[] for _ in _RULES]
    # Skipping the cues inside what a rule has already read keeps `sk-sk-sk-...` linear.
    resume = [0] * len(_RULES)
    for cue, start in _CUES.find(data):
        number = _RULE_OF_CUE[cue]
        rule = _RULES[number]
        if start >= resume[number] and (match := rule.pattern.match(data, start)):
            resume[number] = match.end() - rule.reread
            for span in rule.read(match):
                found[number].append(span)
                resume[number] = span.end
    return [span for spans in found for span in spans]
