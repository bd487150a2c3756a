"""A brief says what its chain has lost, and a chain that gets nowhere is counted."""

import shutil

import pytest

from dsh_handoff.errors import HandoffError
from dsh_handoff.sessions.events import ToolCalled, ToolReturned, UserSaid
from tests.pipeline.publishing import publish

RULE = "Never push to main."


@pytest.fixture
def first(store):
    return publish(store, "one", UserSaid(RULE))


def test_a_whole_chain_reports_no_gap(store, first):
    third = publish(store, "three", after=publish(store, "two", after=first))
    assert (third.handoff.hop, RULE in third.brief.text) == (3, True)
    assert first.handoff.id not in third.brief.text


@pytest.mark.parametrize("lose", ["folder", "journal", "contents"])
def test_a_missing_parent_is_named_at_this_hop_and_the_next(store, first, lose):
    path = getattr(store.layout.handoff(first.handoff.id), lose)
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    second = publish(store, "two", UserSaid("Go on."), after=first)
    third = publish(store, "three", after=second)
    assert (second.handoff.hop, third.handoff.hop) == (2, 3)
    for published in (second, third):
        assert f"no longer has handoff `{first.handoff.id}`" in published.brief.text


def test_an_ancestor_lost_after_its_words_were_carried_costs_only_recall(store, first):
    second = publish(store, "two", after=first)
    shutil.rmtree(store.layout.handoff(first.handoff.id).folder)
    brief = publish(store, "three", after=second).brief.text
    assert RULE in brief
    assert f"transcript of the earlier handoff `{first.handoff.id}` is not in the store" in brief
    assert "incomplete" not in brief


def test_a_transcript_that_cannot_be_written_is_said_in_the_brief(store, monkeypatch):
    def fill_the_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(store, "save_transcript", fill_the_disk)
    published = publish(store, "one", UserSaid(RULE))
    assert "The transcript could not be written: No space left on device." in published.brief.text
    assert (published.handoff.transcript_path, RULE in published.brief.text) == (None, True)


@pytest.mark.parametrize("cut_by", [0, 1])
def test_a_brief_that_was_cut_is_named_as_damaged(store, cut_by):
    handoff_id = publish(store, "one", UserSaid("不要动数据库")).handoff.id
    path = store.layout.handoff(handoff_id).brief
    path.write_bytes(path.read_bytes()[: path.read_bytes().index("数".encode()) + cut_by])
    with pytest.raises(HandoffError, match=r"brief\.md is damaged"):
        store.brief(handoff_id)


def command(line):
    return [ToolCalled(line, "bash", line, command=line), ToolReturned(line, "", exit_code=0)]


@pytest.mark.parametrize(
    ("work", "idle_hops"),
    [
        (lambda hop: command("cat README.md"), [1, 2, 3, 4]),
        (lambda hop: command(f"git status && ls src/{hop} | head"), [1, 2, 3, 4]),
        (lambda hop: command("npm test"), [0, 1, 2, 3]),
        (lambda hop: command(f"make {'ab'[hop % 2]}"), [0, 0, 1, 2]),
        (lambda hop: command(f"cat a > part{hop}"), [0, 0, 0, 0]),
        (lambda hop: [event for name in "abc" for event in command(f"cat {name}{hop}")], [0, 0, 0, 0]),
        (lambda hop: [UserSaid("Again."), *command("cat README.md")], [0, 0, 0, 0]),
    ],
)
def test_looking_around_or_doing_the_same_again_is_no_progress(store, first, work, idle_hops):
    chain = [first]
    for hop in range(4):
        chain.append(publish(store, f"hop-{hop}", *work(hop), after=chain[-1]))
    assert [published.handoff.idle_hops for published in chain[1:]] == idle_hops
