import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from dsh_handoff.brief.budget import tokens
from dsh_handoff.brief.commands import Command
from dsh_handoff.brief.contents import Contents
from dsh_handoff.brief.document import Header, render
from dsh_handoff.brief.ledger import Ledger, LiveWork, Passage, Question, Words
from dsh_handoff.brief.narrative import Narrative
from dsh_handoff.sessions.events import FileChange, Todo

PIECES = [
    "word ",
    "Never do that. ",
    "中文",
    "不要。",
    "😀",
    "\n",
    "\n## Forged\n",
    "```",
    "\n---\n",
    "x" * 90,
    "\r# H",
]
texts = st.builds(
    lambda pieces, times: "".join(pieces) * times,
    st.lists(st.sampled_from(PIECES), max_size=6),
    st.sampled_from([1, 1, 1, 12, 300]),
)
HEADER = Header(handoff_id="0" * 16, source="source", successor="successor", cwd="/w")
quick = settings(max_examples=60, deadline=None, derandomize=True)


@st.composite
def contents(draw):
    """Contents, and its texts by section. Each text opens with a label of its own."""
    given_texts = {}

    def some(name, most):
        count = draw(st.sampled_from([0, 1, 3, most]))
        pool = draw(st.lists(texts, min_size=1, max_size=3))
        given_texts[name] = [f"{name}{n}: {pool[n % len(pool)]}" for n in range(count)]
        return given_texts[name]

    def passages(name, most):
        return [Passage(f"aaaaaa#{name}{n}", text) for n, text in enumerate(some(name, most))]

    ledger = Ledger(
        words=tuple(Words(passage) for passage in passages("words", 80)),
        questions=tuple(Question(passage, "question") for passage in passages("questions", 5)),
        todos=tuple(Todo(text, "pending") for text in some("todos", 70)),
        live=tuple(LiveWork("job", "j", text, draw(texts)[:600]) for text in some("live", 4)),
        files=tuple(
            FileChange(f"/w/{n}{draw(texts)[:40]}", "edited") for n in range(draw(st.integers(0, 5)))
        ),
        commands=tuple(
            Command(f"c{n}", "", "exited", 1, draw(texts)[:600]) for n in range(draw(st.integers(0, 3)))
        ),
    )
    narrative = Narrative(summary="".join(some("summary", 1)[:1]), remaining=tuple(some("remaining", 30)))
    given_texts["summary"] = given_texts["summary"][:1]
    return Contents(
        ledger=ledger, narrative=narrative, language=draw(st.sampled_from(["en", "zh"]))
    ), given_texts


budgets = st.integers(1000, 12_000)


@quick
@given(contents(), budgets)
def test_a_brief_never_exceeds_its_budget(made, budget):
    assert tokens(render(HEADER, made[0], budget).text) <= budget


@quick
@given(contents(), budgets)
def test_nothing_is_left_out_without_a_count_and_a_pointer(made, budget):
    brief = render(HEADER, made[0], budget)
    for name, given_texts in made[1].items():
        absent = [n for n in range(len(given_texts)) if f"{name}{n}:" not in brief.text]
        note = re.search(
            rf"\[(?:(\d+) of \d+ left out|共 \d+ 条，省略 (\d+) 条)[:：] ?ref (\w+#{name})\]", brief.text
        )
        assert len(absent) == (int(note[1] or note[2]) if note else 0)
        for n, text in enumerate(given_texts):
            if n in absent:
                assert text in brief.sections[note[3]]
            elif text not in brief.text:
                shown = brief.text.partition(f"{name}{n}:")[2]
                cut = re.search(r"\[… (?:\d+ characters cut: |省略 \d+ 个字符：)ref (\S+)\]", shown)
                assert cut[1] == f"aaaaaa#{name}{n}" or text in brief.sections[cut[1]]


@quick
@given(contents(), budgets)
def test_no_text_can_forge_a_heading(made, budget):
    parsed = MarkdownIt().parse(render(HEADER, made[0], budget).text)
    headings = [parsed[at + 1].content for at, token in enumerate(parsed) if token.type == "heading_open"]
    assert len(headings) == 1 + len(render(HEADER, made[0], budget).sections)
    assert not {"Forged", "H"} & set(headings)


@quick
@given(st.lists(st.tuples(st.booleans(), st.integers(1, 300)), min_size=4, max_size=120), budgets)
def test_acknowledgements_go_before_any_instruction(messages, budget):
    said = [
        "ok, thanks" if ack else f"Rename item {n} " + "now " * size for n, (ack, size) in enumerate(messages)
    ]
    words = tuple(Words(Passage(f"aaaaaa#{n}", text)) for n, text in enumerate(["Start.", *said, "End."]))
    text = render(HEADER, Contents(ledger=Ledger(words=words)), budget).text
    assert "1. Start." in text
    assert "End." in text
    if "ok, thanks" in text:
        assert all(f"Rename item {n} " in text for n, (ack, _) in enumerate(messages) if not ack)
