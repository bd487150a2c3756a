"""Text for the user in English and in Chinese, whose language is chosen only where it is shown."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Language = Literal["en", "zh"]


class Phrase(NamedTuple):
    en: str
    zh: str

    def __call__(self, language: Language, **values: object) -> str:
        """Fills in the `{fields}`. A value that is a phrase itself is put in the same language."""
        chosen = {
            name: value.text(language) if isinstance(value, Phrase) else value
            for name, value in values.items()
        }
        return self.text(language).format(**chosen)

    def filled(self, **values: object) -> "Phrase":
        """Fills in the `{fields}` of both languages, for text whose language is chosen later."""
        return Phrase(self("en", **values), self("zh", **values))

    def text(self, language: Language) -> str:
        """Returns one language as it stands. A filled phrase may hold braces of the user's."""
        return self.zh if language == "zh" else self.en


def lines(phrases: Iterable[Phrase]) -> Phrase:
    """Joins filled phrases into one, each on a line of its own."""
    kept = list(phrases)
    return Phrase("\n".join(phrase.en for phrase in kept), "\n".join(phrase.zh for phrase in kept))
