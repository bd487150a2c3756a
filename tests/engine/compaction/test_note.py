"""What the model has after DSH compacted its session, with a summary that keeps nothing."""

import re

import pytest

from dsh_handoff.brief.budget import tokens
from dsh_handoff.sessions.marker import COMPACTION_KIND
from tests.engine.snapshot.helpers import NOTES, load, made_up_token, run, save
from tests.support import Reply, bash, call, wait_until
from tests.support.compactions import KEPT_NOTHING, compact, long_step, notes_in, only_note, steps_to
from tests.support.handoffs import hand_off, messages, recall, section

RULE = "Never touch migrations/."
REF = re.compile(r"\b[0-9a-f]{6}#\w+")


def test_the_very_next_request_holds_the_ledger(at_work, path):
    todos = call("todo_write", todos=[{"content": "Evict by age", "status": "pending"}])
    key = made_up_token()
    request = compact(
        at_work, path, f"Now add eviction, with the key {key}", todos, bash("make check; exit 2")
    )
    note = only_note(request, at_work)
    for kept in (RULE, "Now add eviction", "cache.py", "keyed by tenant", "Evict by age", "make check"):
        assert kept in note
    assert "compacted" in note and "handoff_recall" in note
    assert (
        "taking over" not in note
        and "Session handoff" not in note
        and KEPT_NOTHING not in note
        and key not in note
    )
    assert "keyed by tenant" in "".join(recall(at_work, *({"ref": ref} for ref in set(REF.findall(note)))))
    later = at_work.requests()[-1]
    assert later.texts[: len(request.texts)] == request.texts


def test_it_holds_the_whole_chain(at_work, path):
    successor = hand_off(at_work, decisions=["Redis was too slow."])
    note = only_note(compact(successor, path, "Use only the standard library."), successor)
    for kept in (RULE, "cache.py", "Redis was too slow.", "Use only the standard library."):
        assert kept in note


def test_it_does_not_repeat_what_the_kept_tail_shows(at_work):
    at_work.prompt("Read on.", long_step(25_000), long_step(20_000), "Read it all.")
    at_work.prompt("Tabs, not spaces.", "Tabs it is.")
    at_work.prompt("Format it.", Reply(calls=[bash("true")], input_tokens=58_000))
    request = at_work.requests()[-1]
    assert RULE in only_note(request, at_work)
    for once in ("Tabs, not spaces.", "Tabs it is.", "Read it all.", "Format it."):
        assert request.text.count(once) == 1, once


def test_the_last_answer_is_not_repeated_after_the_command(at_work):
    assert compact(at_work, "command").text.count("Paused.") == 1


def test_a_stale_note_in_the_kept_tail_is_retired(at_work):
    at_work.prompt("Read on.", *steps_to("pressure"))
    at_work.prompt("Log in UTC.", long_step(10_000, input_tokens=55_000))
    assert len(messages(at_work, COMPACTION_KIND)) == 2
    request = at_work.requests()[-1]
    assert only_note(request, at_work) == messages(at_work, COMPACTION_KIND)[-1]
    assert "A newer one follows" in request.text and RULE in request.text


def test_each_compaction_has_one_note_and_a_handoff_takes_none_for_the_users_words(at_work):
    rules = [RULE]
    for path in ("overflow", "pressure", "command"):
        rules.append(f"Always log the {path} case.")
        request = compact(at_work, path, rules[-1])
        assert all(rule in only_note(request, at_work) for rule in rules)
    successor = hand_off(at_work)
    words = section(successor.brief, "The user's own words")
    assert [words.count(rule) for rule in rules] == [1] * 4
    assert "compacted" not in successor.brief and "hop 1" in successor.brief


def test_its_budget_leaves_room_and_what_is_cut_can_be_recalled(host, at_work, path):
    host.configure(restoreMaxTokens=1000)
    rules = [
        f"Rule {number}: " + f"keep module {number} apart from the others; " * 12 for number in range(12)
    ]
    for rule in rules:
        at_work.prompt(rule)
    note = only_note(compact(at_work, path), at_work)
    assert tokens(note) <= 1000 and not all(rule.strip() in note for rule in rules)
    recalled = "".join(recall(at_work, *({"ref": ref} for ref in set(REF.findall(note)))))
    assert all(rule.strip() in note + recalled for rule in rules)
    cut = {"ref": re.search(r"\w+#words", note)[0]}
    before = recall(at_work, cut)
    compact(at_work, "command", "A rule that came later.")
    assert recall(at_work, cut) == before


def test_with_no_room_to_spare_it_only_points_and_sets_off_no_compaction(at_work):
    at_work.prompt(
        "Read on.", long_step(3000), long_step(20_000, input_tokens=57_000), bash("true"), bash("true")
    )
    note = only_note(at_work.requests()[-1], at_work)
    assert len(at_work.events("compaction/start")) == 1
    assert tokens(note) < 150
    assert RULE in recall(at_work, {"ref": REF.search(note)[0]})[0]


def test_its_pointers_work_in_a_fork_of_a_fork(at_work, path):
    note = only_note(compact(at_work, path), at_work)
    fork = at_work.fork().fork()
    recalled = "".join(recall(fork, *({"ref": ref} for ref in set(REF.findall(note)))))
    assert "keyed by tenant" in recalled
    assert notes_in(fork.requests()[-1], fork) == [note]


@pytest.mark.parametrize("preset", ["minimal", "ptc", "cordis"])
def test_every_preset(host, preset, path):
    session = host.session(preset=preset)
    action = call("run_code", code="return 1", description="Look") if preset == "ptc" else None
    assert RULE in only_note(compact(session, path, RULE, action=action), session)


@pytest.mark.parametrize("path", ["pressure", "overflow"])
def test_a_subagent_gets_its_own_task_back(host, at_work, path):
    host.model.script_next(*steps_to(path), "Audited.")
    at_work.prompt("Delegate.", call("subagent", description="Audit", prompt="Audit the auth module."))
    wait_until(lambda: messages(at_work, "subagent-settled"))
    child = at_work.events("subagent/catalog")[0]["data"]["childId"]
    last = host.model.requests(child)[-1].text
    assert KEPT_NOTHING in last and "Audit the auth module." in last
    assert RULE not in last and "Delegate." not in last


def test_a_subagent_gets_back_what_it_was_told_since(host, session):
    host.model.script_next("Audited.", *steps_to("overflow"))
    session.prompt("Delegate.", call("subagent", description="Audit", prompt="Audit the auth module."))
    wait_until(lambda: messages(session, "subagent-settled"))
    session.wait_idle()
    child = session.events("subagent/catalog")[0]["data"]["childId"]
    session.prompt("More.", call("send_message", agent_id=child, message="Now audit billing; edit nothing."))
    wait_until(lambda: len(messages(session, "subagent-settled")) == 2)
    last = host.model.requests(child)[-1].text
    assert KEPT_NOTHING in last and last.index("Audit the auth") < last.index(
        "Now audit billing; edit nothing."
    )


def test_a_loaded_document_is_given_back_without_the_order_to_wait(host, at_work, workspace):
    save(at_work)
    reader = host.session(workspace)
    load(reader)
    note = only_note(compact(reader, "overflow"), reader)
    assert "The migrations folder stays untouched." in note and "Call no tool" not in note


def test_where_dsh_only_prunes_the_model_learns_once_of_recall(at_work):
    output = bash("seq 1 4000")
    for _ in range(2):
        at_work.prompt("Count.", output, output, Reply(calls=[bash("true")], input_tokens=55_000))
        assert "handoff_recall" in only_note(at_work.requests()[-1], at_work)
    assert len(at_work.events("compaction/prune")) == 4 and not at_work.events("compaction/start")
    assert len(messages(at_work, COMPACTION_KIND)) == 1
    assert "\n2345\n" not in at_work.requests()[-1].text
    assert "\n2345\n" in recall(at_work, {"query": "2345"})[0]


def test_it_promises_no_output_that_recall_does_not_keep(host, at_work):
    host.configure(transcriptToolOutput=False)
    at_work.prompt("Count.", bash("seq 1 4000"), Reply(calls=[bash("true")], input_tokens=55_000))
    assert at_work.events("compaction/prune") and not messages(at_work, COMPACTION_KIND)


@pytest.mark.parametrize("word", ["save", "now", "copy"])
@pytest.mark.parametrize("restoring", [True, False], ids=["on", "off"])
def test_a_side_request_sees_the_rules_once(host, at_work, word, restoring):
    host.configure(restoreAfterCompaction=restoring)
    at_work.prompt("Read on.", *steps_to("command"))
    at_work.command("/compact")
    line = f"copy {host.workspace()}" if word == "copy" else word
    assert run(at_work, line, NOTES)["kind"] == "success"
    (side,) = (request for request in at_work.requests() if "Write handoff notes" in request.texts[-1])
    assert KEPT_NOTHING in side.text and side.text.count(RULE) == 1


@pytest.mark.parametrize("path", ["pressure", "overflow"])
def test_a_save_sees_the_rules_after_an_automatic_compaction(at_work, path):
    compact(at_work, path)
    save(at_work)
    side = at_work.requests()[-2]
    assert "Write handoff notes" in side.texts[-1] and RULE in only_note(side, at_work)


def test_one_setting_turns_it_off(host, at_work, path):
    host.configure(restoreAfterCompaction=False)
    assert RULE not in compact(at_work, path).text
    assert not messages(at_work, COMPACTION_KIND)


def test_it_is_in_the_users_language(session):
    note = only_note(compact(session, "overflow", "不要改动 migrations 目录。"), session)
    assert "不要改动 migrations 目录。" in note and "压缩" in note
