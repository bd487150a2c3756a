import os
import signal
import sys

import psutil
import pytest

from tests.support import bash, wait_until
from tests.support.handoffs import attempt, hand_off, handoff_call, held, messages, until_asked


def takes_a_turn(session, text):
    session.prompt(text, f"Heard: {text}")
    assert text in session.requests()[-1].text
    return session.last_turn_completed()


def has_ended(pid):
    return not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_both_sessions_go_on_after_a_restart_and_after_uninstall(new_host):
    host = new_host()
    source = host.session()
    source.prompt("Start.", bash("echo one"))
    successor = hand_off(source)

    engine = host.engine_pid()
    host.restart()
    assert has_ended(engine)
    for session in (source, successor):
        assert takes_a_turn(session, "After the restart.")
        assert takes_a_turn(session, "Once more.")
        assert len(messages(session, "session-pressure")) == 1

    engine = host.engine_pid()
    host.uninstall()
    wait_until(lambda: has_ended(engine), "the engine to end with its plugin")
    host.restart()
    for session in (source, successor):
        assert takes_a_turn(session, "After uninstalling.")
        assert "session_handoff" not in [tool["name"] for tool in session.requests()[-1].body["tools"]]
    assert "Half done." in successor.requests()[-1].text


def test_killing_the_engine_loses_no_prompt(new_host):
    host = new_host()
    session = host.session()
    prompts = [f"Prompt number {word}." for word in ("one", "two", "three", "four")]
    for prompt in prompts:
        engine = host.engine_pid()
        reply = held(bash("echo working"))
        asked = len(session.requests())
        session.send(prompt, reply)
        until_asked(session, asked + 1)
        psutil.Process(engine).kill()
        reply.gate.set()
        session.wait_idle()
        assert takes_a_turn(session, f"Straight after {prompt}")
        wait_until(lambda engine=engine: host.engine_pid() != engine)

    brief = hand_off(session).brief
    assert all(f". {prompt}" in brief and f"Straight after {prompt}" in brief for prompt in prompts)

    engine = host.engine_pid()
    host.kill()
    wait_until(lambda: has_ended(engine), "the engine to end with DSH")


@pytest.mark.skipif(sys.platform == "win32", reason="Needs SIGSTOP.")
def test_a_frozen_engine_costs_no_turn_and_is_replaced(new_host):
    host = new_host()
    session = host.session()
    session.prompt("Start.")
    frozen = host.engine_pid()
    os.kill(frozen, signal.SIGSTOP)

    assert takes_a_turn(session, "While it is frozen.")
    assert psutil.Process(frozen).status() == psutil.STATUS_STOPPED
    session.prompt("Hand off.", handoff_call())
    assert "engine stopped or did not answer" in session.tool_results()[-1]["text"]
    assert attempt(session)["meta"]["status"] == "created"
