"""The panel's routes in the real host, without a browser."""

import http.client
import json
import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_handoff.config import Config
from dsh_handoff.engine.panel.actions import MAX_TYPED_CHARS
from dsh_handoff.engine.panel.status import bars_of
from dsh_handoff.pipeline.pressure import LEVELS, Gauge
from dsh_handoff.sessions import events as ev
from dsh_handoff.store.store import Store
from tests.engine.panel.routes import answer, ask
from tests.support import Reply, bash, wait_until
from tests.support.handoffs import hand_off, journal, section, started, successors, until_asked


@pytest.mark.parametrize(("method", "path"), [("POST", "handOff"), ("GET", "client/main.js")])
def test_routes_need_the_sign_in(host, method, path):
    connection = http.client.HTTPConnection(urlsplit(host.url).netloc)
    connection.request(method, f"/api/handoff/{path}")
    assert connection.getresponse().status == 401
    connection.close()


@pytest.mark.parametrize(
    ("params", "named"),
    [
        ({"focus": 3}, "`focus`"),
        ({"narrative": "x" * (MAX_TYPED_CHARS + 1)}, "`narrative`"),
        ({"model": {"provider": "p"}}, "`model`"),
        ({"preset": "none-such", "narrative": ""}, "names no usable preset"),
    ],
)
def test_bad_request_is_refused_by_name(host, source, params, named):
    assert named in answer(host, "handOff", sessionId=source.id, **params)["error"]
    assert not successors(source)


@settings(derandomize=True, max_examples=300)
@given(st.integers(0, 2_000_000), st.integers(0, 500_000), st.floats(0.01, 1), st.integers(1, 500_000))
def test_context_bar_has_the_level_of_the_marks_that_it_has_passed(window, used, share, count):
    gauge = Gauge()
    gauge.add(ev.WindowSet(window))
    gauge.add(ev.ModelAnswered(used, 0, 0))
    reading = gauge.reading(Config(context_soft=share, tokens_urgent=count))
    context = bars_of(reading)[0]
    passed = [level for level, mark in zip(LEVELS[1:], context.thresholds, strict=True) if used >= mark]
    assert context.level == reading.level == ["low", *passed][-1]


def test_saving_is_the_context_less_what_a_successor_starts_with(host, session):
    session.prompt("Fix the login bug.", Reply("Done.", input_tokens=90_000, output_tokens=0))
    saving = ask(host, "saving", sessionId=session.id)
    sent = started(host, ask(host, "handOff", sessionId=session.id, narrative="")).first_request().body
    sent_tokens = len(json.dumps([sent["system"], sent["tools"], sent["messages"]])) / 4
    assert saving["freed"] + saving["startsWith"] == 90_000
    assert saving["startsWith"] == pytest.approx(sent_tokens, rel=0.25)


def test_preview_writes_nothing_and_shows_no_secret(host, session):
    token = f"ghp_{secrets.token_hex(18)}"
    session.prompt(f"Deploy with {token}.")
    messages = session.events("user/message"), session.events("assistant/message")
    session.script(f"## State\nUsed {token}.")
    ask(host, "writeNarrative", sessionId=session.id)
    preview = ask(host, "preview", sessionId=session.id, focus=f"Rotate {token}")
    narrative = ask(host, "status", sessionId=session.id)["narrative"]
    assert token not in json.dumps([preview, narrative])
    assert narrative["text"].startswith("## State\nUsed <redacted:")
    quoted_again = section(preview["brief"], "Where things stand").count("<redacted:api")
    assert sum(preview["redacted"].values()) == preview["brief"].count("<redacted:api") - quoted_again >= 3
    assert (session.events("user/message"), session.events("assistant/message")) == messages
    assert not journal(host, session)
    assert not (session.workspace / ".dsh").exists()
    assert [row["sessionId"] for row in host.sessions(session.workspace)] == [session.id]


def test_preview_during_a_turn_lets_the_turn_go_on(host, source):
    gate = threading.Event()
    source.send("Go on.", Reply(calls=[bash("echo step")], gate=gate))
    until_asked(source, 2)
    host.model.default = lambda request: "Half done." if "handoff notes" in request.text else "Finished."
    with ThreadPoolExecutor() as beside:
        writing = beside.submit(ask, host, "writeNarrative", sessionId=source.id)
        wait_until(lambda: ask(host, "status", sessionId=source.id)["underWay"], "the preview to wait")
        gate.set()
        writing.result()
    assert "Half done." in ask(host, "preview", sessionId=source.id)["brief"]
    source.wait_idle()
    assert "Finished." in json.dumps(source.events("assistant/message")[-1])


def test_cancel_that_comes_after_the_narrative_still_starts_no_session(host, source):
    def stages():
        return [(each["id"], each["stage"]) for each in ask(host, "status", sessionId=source.id)["underWay"]]

    with ThreadPoolExecutor() as beside:
        with Store(host.home / "dsh-handoff").lock(source.id):
            handing = beside.submit(answer, host, "handOff", sessionId=source.id)
            until_asked(source, 2)
            (working,) = wait_until(lambda: [id for id, stage in stages() if stage == "working"], "the reply")
            ask(host, "cancel", sessionId=source.id, id=working)
        assert "No new session was started" in handing.result()["error"]
    assert ask(host, "status", sessionId=source.id)["ended"]["outcome"] == "cancelled"
    assert [record["step"] for record in journal(host, source)] == ["cancelled"]
    assert not successors(source)


def test_retry_makes_no_second_successor_but_asking_again_does(host, source):
    def hand(**params):
        return ask(host, "handOff", sessionId=source.id, narrative="Half done.", **params)["newSessionId"]

    first = hand()
    assert hand() == first
    seen = ask(host, "status", sessionId=source.id)["successor"]["handoffId"]
    second = hand(after=seen)
    assert second != first
    assert hand(after=seen) == second


def test_chain_is_the_same_from_each_of_its_sessions(host, source):
    second = hand_off(source)
    ids = [source.id, second.id, hand_off(second).id]
    for session_id in ids:
        assert [link["sessionId"] for link in ask(host, "chain", sessionId=session_id)] == ids


def test_brief_that_the_store_lacks_has_no_origin(host):
    assert ask(host, "origin", handoffId="0" * 16) is None
