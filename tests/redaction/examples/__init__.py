"""Examples for the rules, one a line in the text files here. `⏎` stands for a line break."""

from pathlib import Path


def _lines(name):
    text = Path(__file__).with_name(name).read_text("utf-8")
    return [line.replace("⏎", "\n") for line in text.strip("\n").split("\n")]


# `§` stands for a made-up password and `¤` for a made-up token.
SECRET_CONTEXTS = _lines("secret_contexts.txt")
# Providers' published forms, as templates of `bench.secret_cases`. Unpublished lengths are guesses.
PROVIDER_FORMS = _lines("provider_forms.txt")
HARMLESS = _lines("harmless.txt")
