"""`handoff_recall` on chains that went through the digest and the store."""

import itertools
import re

import pytest

from dsh_handoff.brief.narrative import Narrative
from dsh_handoff.errors import BadInput
from dsh_handoff.recall.passages import PAGE_CHARS
from dsh_handoff.recall.present import RecallArguments, recall
from dsh_handoff.recall.search import stored_chunks
from dsh_handoff.sessions import events as ev

_ids = itertools.count()


def tool(name, arguments, output, **result):
    call = f"c{next(_ids)}"
    command = arguments if name == "bash" else None
    return [ev.ToolCalled(call, name, arguments, command), ev.ToolReturned(call, output, **result)]


@pytest.fixture
def ask(store):
    def ask(**arguments):
        return recall(stored_chunks(store, store.handoffs()[::-1]), RecallArguments(**arguments))

    return ask


def records(answer):
    return re.findall(r"(?s)```record\n(.*?)\n```", answer)


def tag_of(answer):
    return re.search(r"ref (\w+)#", answer)[1]


@pytest.mark.parametrize(
    "later", ["Set the port to 9090.", "On second thoughts, since the proxy is there, move the port to 9090."]
)
def test_the_later_statement_comes_first(brief_of, ask, later):
    brief_of([*tool("read", "app.py", "import os\n" * 50), ev.UserSaid("Set the port to 8080.")])
    brief_of([ev.UserSaid(later), *tool("bash", "ls", "report.txt"), ev.UserSaid("This is important.")])
    assert records(ask(query="port"))[:2] == [later, "Set the port to 8080."]


@pytest.mark.parametrize(
    ("question", "evidence"),
    [
        ("which tests are failing?", "FAILED tests/test_tax.py::test_vat"),
        ("why was rounding rejected", "because the ledger must add up"),
        ("what branch am I on", "On branch fix/vat"),
    ],
)
def test_a_question_finds_its_passage_before_file_dumps_and_sections(brief_of, ask, question, evidence):
    def source(name):
        body = (
            "def test_{0}_{1}(branch):\n    # What a failure is: a rejected value\n    return round({1})\n\n"
        )
        return "".join(body.format(name, number) for number in range(150))

    brief_of(
        [
            ev.UserSaid("Fix the tax."),
            ev.AssistantSaid("I reject the idea to round each line, because the ledger must add up."),
            *tool("bash", "git status", "On branch fix/vat\nnothing to commit", exit_code=0),
            *tool("bash", "pytest -q", "FAILED tests/test_tax.py::test_vat\n1 failed in 0.1s", exit_code=1),
            *(event for name in "abcdef" for event in tool("read", f"{name}.py", source(name))),
        ]
    )
    answer = ask(query=question)
    assert evidence in records(answer)[0]
    assert not re.search("#(words|standing|commands)", answer)


def test_the_narrative_is_searched(brief_of, ask):
    brief_of([ev.UserSaid("Go.")], Narrative(summary="Half done.", decisions=("Keep the quokka cache.",)))
    assert "Keep the quokka cache." in ask(query="quokka")


@pytest.mark.parametrize("name", ["handoff_recall", "mcp__dsh-handoff__handoff_recall"])
def test_recalls_own_results_are_not_searched(brief_of, ask, name):
    brief_of([ev.UserSaid("Go."), *tool(name, "query: quokka", "The quokka is in the cache.")])
    assert ask(query="quokka").startswith("Nothing")


def test_colour_codes_are_gone_from_excerpts_and_pages(brief_of, ask):
    brief_of([ev.UserSaid("Go."), *tool("bash", "make", "\x1b[1m\x1b[31mFAILED\x1b[0m test_vat\x1b[K")])
    answer = ask(query="failed test_vat")
    assert records(answer) == records(ask(ref=f"{tag_of(answer)}#3")) == ["FAILED test_vat"]


@pytest.mark.parametrize("spelling", ["{0}#2-4", "{0}#2..4", "ref {0}#2 - {0}#4", "{0}#4-2"])
def test_a_range(brief_of, ask, spelling):
    brief_of([ev.UserSaid(f"Message {number}") for number in range(1, 7)])
    answer = ask(ref=spelling.format(tag_of(ask(query="message"))))
    assert records(answer) == ["Message 2", "Message 3", "Message 4"]


def test_a_passage_names_its_neighbours_and_one_that_was_not_kept_gives_them(brief_of, ask):
    brief_of(
        [ev.AssistantSaid("1 or 2?"), ev.Reasoned("Hidden."), ev.UserSaid("Option 2")],
        transcript_reasoning=False,
    )
    tag = tag_of(ask(query="option"))
    around = ask(ref=f"{tag}#3").rpartition("Around it: ")[2]
    assert records(ask(ref=around)) == records(ask(ref=f"{tag}#2")) == ["1 or 2?", "Option 2"]
    with pytest.raises(BadInput, match="no passage"):
        ask(ref=f"{tag}#50-60")


def test_a_long_range_says_what_it_leaves_out(brief_of, ask):
    brief_of([ev.UserSaid("Short one."), *(ev.AssistantSaid(f"Long {n}. " * 2000) for n in range(30))])
    tag = tag_of(ask(query="short"))
    answer = ask(ref=f"{tag}#1-999")
    assert records(answer)[0] == "Short one."
    assert PAGE_CHARS * 0.9 < sum(map(len, records(answer))) <= PAGE_CHARS
    assert f"more characters: ref {tag}#2]" in answer
    assert answer.endswith(f"goes on from ref {tag}#21.")
