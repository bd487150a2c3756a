import random

import pytest

from dsh_handoff.brief.narrative import Narrative, narrative_text, parse_narrative


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_narrative_can_be_edited_as_text(language):
    narrative = Narrative(summary="Two\nlines", goal="G", next_prompt="N", decisions=("a", "b\n  more"))
    assert parse_narrative(narrative_text(narrative, language)) == narrative
    assert parse_narrative("Just prose.\n## Unknown\nkept").summary == "Just prose.\n## Unknown\nkept"


def test_a_list_inside_an_entry_stays_in_it():
    text = "## Decisions\n- Use SQLite\n  - one file\n    - easy to copy\n  - no server\n"
    text += "10. Keep the API\n    as it is"
    assert parse_narrative(text).decisions == (
        "Use SQLite\n- one file\n  - easy to copy\n- no server",
        "Keep the API\nas it is",
    )


@pytest.mark.parametrize(
    "heading",
    [
        "## Next steps",
        "### 3. Next Step:",
        "## **Next step** ##",
        "**Next steps:**",
        "Next\n----",
        "## 下一步：",
    ],
)
def test_a_heading_is_known_as_models_write_it(heading):
    assert parse_narrative(f"## Done\n- Parser\n\n{heading}\nRun it.") == Narrative(
        completed=("Parser",), next_prompt="Run it."
    )


def test_code_holds_no_heading_and_no_bullet():
    script = "```sh\n# state\n- x\n```"
    assert parse_narrative(f"## Verification\n- Ran this:\n{script}\n- Then lint") == Narrative(
        verification=(f"Ran this:\n{script}", "Then lint")
    )


def test_an_unknown_section_is_not_taken_for_the_one_before_it():
    told = parse_narrative("## Done\n### Backend\n- Parser\n## Risks\n- May lose data")
    assert told == Narrative(completed=("Backend", "Parser"), summary="## Risks\n- May lose data")


@pytest.mark.parametrize("shape", ["```markdown\n{}\n```", "\ufeff{}", "\n\n{}\n"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_wrapping_of_a_reply_makes_no_difference(shape, line_end):
    text = shape.format("## Goal\nShip\n## Done\n* a\n* b").replace("\n", line_end)
    assert parse_narrative(text) == Narrative(goal="Ship", completed=("a", "b"))


def test_no_word_is_ever_dropped():
    chance = random.Random(1)
    shapes = ["## Done", "# Goal", "", "```", "---", "**State**"]
    shapes += [
        f"{start}w{{}}x" for start in ("", "- ", "  - ", "1. ", "> ", "> - ", "    ", "## ", "[a]: ", "<p>")
    ]
    for _ in range(300):
        lines = [chance.choice(shapes).format(number) for number in range(12)]
        kept = repr(parse_narrative("\n".join(lines)))
        assert all(f"w{number}x" in kept for number, line in enumerate(lines) if "w" in line), lines
