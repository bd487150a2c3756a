"""Choosing between English and Chinese."""

from collections.abc import Iterable
from typing import Literal

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.phrase import Language

_HAN = lazy_pattern(r"[\u4e00-\u9fff]")
_KANA = lazy_pattern(r"[\u3040-\u30ff]")
_WORD = lazy_pattern(r"[A-Za-z]{2,}")
# Code, paths and identifiers are of no language: `npm run dev`, /项目/说明.md, src/app, max_size.
_NOT_PROSE = lazy_pattern(
    r"`[^`\n]+`|(?<!\S)[~.]*/\S*\.[A-Za-z]+|(?<![!-~])[!-~]*(?:[/\\_]|\.[A-Za-z])[!-~]*"
)
# What a person types around a paste stands at its start.
_SAMPLE_CHARS = 200
_CHARS_BEFORE_CLEANING = 600


def choose_language(setting: Literal["auto", "zh", "en"], texts: Iterable[str]) -> Language:
    """Chinese if most of the texts are. Chinese about code is full of English words, so few signs count."""
    if setting != "auto":
        return setting
    votes = 0
    for text in texts:
        sample = _NOT_PROSE.sub(" ", text[:_CHARS_BEFORE_CLEANING])[:_SAMPLE_CHARS]
        signs, words = len(_HAN.findall(sample)), len(_WORD.findall(sample))
        if signs > words / 2 and not _KANA.search(sample):
            votes += 1
        elif words > 2:
            votes -= 1
    return "zh" if votes > 0 else "en"
