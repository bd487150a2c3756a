"""All that a person typed in Codex and its apps is kept, and nothing else is theirs."""

import json

import pytest

from dsh_handoff.sessions import events as ev
from tests.sessions.samples import Codex, only, read, text

QUESTIONS = {"questions": [{"id": "db", "question": "Which?", "options": [{"label": "pg"}]}]}
ASKED = ev.Asked("a/db", "Which? (pg)")


@pytest.fixture
def words(tmp_path):
    kinds = (ev.UserSaid, ev.Asked, ev.Answered, ev.Unreadable)
    return lambda *records: only(read(tmp_path, [Codex.header(), *records]), *kinds)


def verified(call_id):
    questions = [{"question": "Which?\npg: a database", "answer": "pg\nuser_note: version 17"}]
    payload = {"type": "verified_answer", "call_id": call_id, "questions": questions}
    return {"type": "retained_context", "payload": payload}


def test_an_answer_and_its_note_are_kept_once(words):
    output = json.dumps({"answers": {"db": {"answers": ["pg", "user_note: version 17"]}}})
    call, result = Codex.tool("a", "request_user_input", QUESTIONS, output)
    assert words(call, verified("a"), result) == [ASKED, ev.Answered("a/db", "pg; version 17")]


def test_an_answer_that_only_the_retained_context_holds_comes_with_its_question(words):
    assert words(verified("a"), Codex.event("task_complete"), Codex.user("next")) == [
        ev.Asked("a", "Which?"),
        ev.Answered("a", "pg; version 17"),
        ev.UserSaid("next"),
    ]


def test_the_reply_to_a_question_asked_during_work_is_its_answer(words):
    asked = Codex.tool("a", "request_user_input_async", QUESTIONS, '{"accepted":true}')
    row = {"question": "Which?", "answer": "pg", "questionItemId": '["request_user_input_async","a",0]'}
    reply = f"<send_user_message_question_reply>\n{json.dumps([row])}\n</send_user_message_question_reply>"
    assert words(*asked) == [ASKED]
    assert words(*asked, Codex.user(reply))[1:] == [ev.Asked("a/db", "Which?"), ev.Answered("a/db", "pg")]


def test_a_dismissed_question_is_closed(words):
    dismissed = Codex.tool("a", "request_user_input", QUESTIONS, "aborted by user after 3.5s")
    assert words(*dismissed) == [ASKED, ev.Answered("a/db", "")]


def test_what_a_scheduler_or_another_session_sends_is_not_the_users(words):
    about = {"content_item_kinds": ["user.heartbeat"]}
    twin = Codex.item(
        "message", role="user", content=text("Look."), internal_chat_message_metadata_passthrough=about
    )
    found = words(
        Codex.user("<heartbeat>\n  <automation_id>watch</automation_id>\n</heartbeat>"),
        Codex.user("Automation: Nightly\nAutomation ID: nightly\n\nRestart it."),
        Codex.user("<codex_delegation><input>Do this.</input></codex_delegation>"),
        twin,
        Codex.user("Look."),
        Codex.user("typed"),
    )
    assert found == [ev.UserSaid("typed")]


@pytest.mark.parametrize(
    ("message", "typed"),
    [
        (
            '\n# Files pasted by the user:\n\n## "a: b…": /h/Pasted.txt\n\n## My request:\nwhy?',
            "[file: /h/Pasted.txt]\nwhy?",
        ),
        (
            "# Files mentioned by the user:\n\n## a.png: C:\\a.png\n\n## My request for Codex:\n",
            "[file: C:\\a.png]",
        ),
        ("# In app browser:\n- Current URL: x\n\n## My request for Codex:\nfix it", "fix it"),
        ("<realtime_delegation>\n<input>run the tests</input>\n</realtime_delegation>", "run the tests"),
        ("# My notes\n## My request:\nall mine", "# My notes\n## My request:\nall mine"),
        ("Implement the plan.", "Implement the plan."),
    ],
)
def test_what_was_typed_inside_an_apps_wrapper_is_the_users(words, message, typed):
    assert words(Codex.user(message)) == [ev.UserSaid(typed)]


def test_a_comment_on_an_answer_is_the_users_and_the_quoted_answer_is_not(words):
    rows = json.dumps([{"text": "I will drop it.", "annotation": "No, keep it."}, {"text": "Only selected."}])
    message = (
        f"# Response annotations:\n<response-annotations>{rows}</response-annotations>\n## My request:\ngo"
    )
    assert words(Codex.user(message)) == [
        ev.Asked("annotation", "I will drop it."),
        ev.Answered("annotation", "No, keep it."),
        ev.UserSaid("go"),
    ]


@pytest.mark.parametrize("sent", ["Implement the plan.", "PLEASE IMPLEMENT THIS PLAN:\n# Drop the table"])
def test_the_button_under_a_plan_is_an_answer(words, sent):
    plan = Codex.event("item_completed", item={"type": "Plan", "text": "# Drop the table"})
    assert words(plan, Codex.user(sent))[1:] == [ev.Answered("plan", "Implement the plan.")]


def test_a_command_is_the_users_and_the_prompt_that_codex_makes_of_it_is_not(words):
    found = words(
        Codex.event("entered_review_mode", target={"type": "uncommittedChanges"}),
        Codex.user("Review the current code changes and provide prioritized findings."),
        Codex.user("Review the docs too"),
    )
    assert found == [ev.UserSaid("/review"), ev.UserSaid("Review the docs too")]
