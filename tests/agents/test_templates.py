"""A template's text is not the user's, and what they typed into it is."""

import random

import pytest

from dsh_handoff.agents.templates import Template, prompt_events, templates_in
from tests.sessions.samples import said

REVIEW = Template("review", "Review the staged changes. Focus on ${1:-errors}.\n\n!`git diff`\nBe brief: $2")


@pytest.mark.parametrize(
    ("prompt", "typed"),
    [
        ("Review the staged changes. Focus on locks.\n\n+a = 1\nBe brief: very", "/review locks very"),
        ("Review the staged changes. Focus on errors.\n\n\nBe brief:", "/review"),
        ("Review the staged changes. Focus on nothing else.", None),
        ("Fix the parser", None),
    ],
)
def test_only_a_whole_expansion_is_taken_for_its_command(prompt, typed):
    assert said(prompt_events(prompt, [REVIEW, Template("fix", "Fix $ARGUMENTS")])) == [typed or prompt]


def test_a_template_is_read_however_it_was_saved(tmp_path):
    text = "---\ndescription: d\n---\nTidy up whatever is named:\n$1\n"
    (tmp_path / "tidy.md").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    (tmp_path / "broken.md").write_bytes(b"\xff\xfe\x00")
    assert said(prompt_events("Tidy up whatever is named:\nsrc", templates_in(tmp_path, "*.md"))) == [
        "/tidy src"
    ]


def test_no_typed_word_is_lost():
    rng = random.Random(18)
    fixed = ["Go through the following:", "and", ".", "\n\n", " then stop."]
    for _ in range(300):
        text = "Go through the following: " + " ".join(rng.choices([*fixed, "$1", "$ARGUMENTS"], k=6))
        words = [f"word{number}" for number in range(rng.randrange(1, 5))]
        argument = rng.choice([" ", " and ", ". ", "\n\n"]).join(words)
        prompt = text.replace("$1", argument).replace("$ARGUMENTS", argument) + f"\n\n{argument}"
        (typed,) = said(prompt_events(prompt, [Template("go", text)]))
        assert typed.startswith("/go ") and all(word in typed for word in words)
