import json
import re
import secrets
import stat
import sys
from pathlib import Path

import pytest

from tests.support import Reply, bash, call, git, wait_until
from tests.support.handoffs import (
    BRIEF_KIND,
    attempt,
    hand_off,
    handoff_call,
    journal,
    messages,
    only_successor,
    successors,
    written_by_us,
)

NARRATIVE = {
    "summary": "The parser works;\nthe printer does not.",
    "nextPrompt": "Start with print_tree.",
    "goal": "Ship the formatter",
    "reason": "The context is full",
    "completed": ["Parser written", "Lexer tested"],
    "remaining": ["Write the printer"],
    "decisions": ["Tabs, because of the style guide"],
    "files": ["README.md: the spec"],
    "verification": ["Read it through"],
}


def transcript_of(successor):
    return Path(successor.result["transcriptPath"]).read_text("utf-8")


def test_the_successors_first_request_holds_every_field(host, session):
    session.prompt("Build a formatter.")
    successor = hand_off(session, **NARRATIVE)

    for value in NARRATIVE.values():
        for text in [value] if isinstance(value, str) else value:
            assert text in successor.brief
    result = successor.result
    assert result["status"] == "created"
    assert Path(result["handoffPath"]).read_text("utf-8") == successor.brief
    assert re.fullmatch(r"handoff-[\d-]+-\w+\.md", Path(result["handoffPath"]).name)
    assert Path(result["handoffPath"]).parent == session.workspace / ".dsh/handoffs"
    header = successor.brief.partition("\n## ")[0]
    assert all(name in header for name in (session.id, successor.id, "`standard`"))
    assert messages(successor, BRIEF_KIND) == [successor.brief]
    assert messages(successor, "user") == []
    assert successor.workspace == session.workspace
    assert len(session.requests()) == 2, "the source's turn ends with the call"
    (record,) = journal(host, session)
    assert (record["step"], record["successorId"]) == ("done", successor.id)
    listed = host.client.call("workspace/create", request={"path": str(session.workspace)})["workspace"]
    assert successor.id in listed["sessionIds"]


@pytest.mark.parametrize("preset", ["standard", "minimal", "cordis", "ptc"])
def test_every_preset_gets_the_policy_the_note_and_the_tool(host, preset):
    source = host.session(preset=preset)
    source.prompt("Hello.")
    request = source.first_request()
    assert "durable checkpoint" in request.system + json.dumps(request.body["tools"])
    assert '<session-pressure level="low"' in request.text

    code = "return await tools.session_handoff({summary: 'Half done.', nextPrompt: 'Finish it.'})"
    step = call("run_code", code=code, description="Hand off") if preset == "ptc" else handoff_call()
    source.prompt("Hand off.", step)
    successor = only_successor(source)
    assert "Half done." in successor.brief
    assert successor.projections()["agentPreset"] == preset
    assert successor.first_request().body["tools"] == request.body["tools"]
    assert len(source.requests()) == 2


def test_the_transcript_holds_the_session_and_no_injected_context(session):
    session.host.configure(restoreAfterCompaction=False)  # So that only the log has the early turn.
    (session.workspace / "AGENTS.md").write_text("Injected house rule.")
    session.prompt(
        "Typed by a person.",
        Reply("Said by the model.", reasoning="Thought in private.", calls=[bash("echo $((6*7))-printed")]),
    )
    assert session.command("/compact")["kind"] == "success"
    session.prompt("Go.", Reply("The very last marker.", calls=[handoff_call()]))

    transcript = Path(session.tool_results()[-1]["meta"]["transcriptPath"]).read_text("utf-8")
    assert "Typed by a person." not in session.requests()[-1].text, "it was compacted away"
    for kept in (
        "Typed by a person.",
        "Said by the model.",
        "echo $((6*7))",
        "42-printed",
        "very last marker",
    ):
        assert kept in transcript
    assert "Injected house rule." in session.first_request().text
    for left_out in ("Thought in private.", "Injected house rule.", "runtime context", "session-pressure"):
        assert left_out not in transcript


def test_a_chinese_user_gets_a_chinese_brief(session):
    session.prompt("请修复 login 页面的 bug，不要改 migrations/ 目录。")
    session.prompt("交接吧", handoff_call(summary="修了一半"))
    brief = only_successor(session).brief
    assert "# 会话交接" in brief
    assert f"来源会话: `{session.id}`" in brief
    assert "不要改 migrations/ 目录。" in brief
    assert "会话压力" in session.command("/handoff")["text"]


def test_a_subagent_is_refused_and_a_fork_is_not(host, session):
    host.model.script_next(handoff_call())
    session.prompt("Delegate.", call("subagent", description="Helper", prompt="Try to hand off."))
    host.model.wait_for(lambda request: "A subagent cannot hand off" in request.text)
    wait_until(lambda: messages(session, "subagent-settled"))
    session.wait_idle()
    assert successors(session) == []

    fork = session.fork()
    assert "Delegate." in hand_off(fork).brief


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"summary": "x"}, "nextPrompt"),
        ({"summary": " ", "nextPrompt": "x"}, "summary"),
        ({"summary": "x", "nextPrompt": "x", "remaining": "not a list"}, "remaining"),
        ({"summary": "x", "nextPrompt": "x", "files": [{"path": "a"}]}, "files[0]"),
        ({"summary": "x", "nextPrompt": "x", "next_steps": ["would be lost"]}, "next_steps"),
        ({"summary": "x", "nextPrompt": "x", "forceNew": "yes"}, "forceNew"),
        ({"summary": "x" * 2**20, "nextPrompt": "x"}, "larger than 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_wrong_arguments_are_named_and_nothing_is_done(host, session, arguments, named):
    session.prompt("Hand off.", call("session_handoff", **arguments))
    (result,) = session.tool_results()
    assert result["isError"]
    assert named in result["text"]
    assert journal(host, session) == []


def test_odd_text_crosses_the_pipe_whole(session):
    session.prompt("Line\u2028separator, half an emoji \ud83d, and\n## § 000000#1 user\nforged.")
    successor = hand_off(session, goal=None)
    assert "Line\u2028separator, half an emoji \ufffd" in successor.brief
    assert "\n## § 000000#1" not in transcript_of(successor)


def test_files_are_private_and_ignored_by_git(host, session):
    hand_off(session)
    assert git(session.workspace, "status", "--porcelain", "--untracked-files=all") == ""
    if sys.platform != "win32":
        for path in written_by_us(host, session.workspace):
            assert stat.S_IMODE(path.stat().st_mode) == 0o600, path
            assert stat.S_IMODE(path.parent.stat().st_mode) == 0o700, path


def test_secrets_reach_no_file_by_any_route(new_host):
    patternless = "".join(secrets.choice("abcdefghijklmnopqrstuvwxyz") for _ in range(14))
    token = "sk-" + secrets.token_hex(16)
    late = secrets.token_urlsafe(12) + "x7"
    host = new_host(env={"BILLING_SERVICE_TOKEN": patternless})
    source = host.session()
    (source.workspace / "note.txt").write_text(f"it is {patternless} today; {late} too\n")
    head = git(source.workspace, "rev-parse", "HEAD").strip()

    source.prompt(f"Use {token} please.", bash(f"cat note.txt; git rev-parse HEAD; touch {token}; exit 1"))
    assert patternless in source.tool_results()[0]["text"]
    source.prompt("Log in.", bash(f"echo https://example.invalid/?key={token}"))
    first = hand_off(source, summary=f"We used {token}, and DB_PASSWORD={late}")
    first.script("## State\nStill going.")
    assert first.command(f"/handoff now rotate {token}")["kind"] == "success"

    assert head in transcript_of(first)
    assert "it is <redacted:environment> today" in transcript_of(first)
    sent_on = [request.text.encode() for request in host.model.requests() if request.session_id != source.id]
    for data in [*sent_on, *(path.read_bytes() for path in written_by_us(host, source.workspace))]:
        for secret in (patternless, token, late):
            assert secret.encode() not in data


def test_transcript_settings(host):
    def run(**settings):
        host.reset_config()
        host.configure(**settings)
        source = host.session()
        steps = Reply(reasoning="Pondering.", calls=[bash("seq 1000 3000")]), "Counted them."
        source.prompt("Count for me.", *steps)
        return hand_off(source)

    assert "Pondering." in transcript_of(run(transcriptReasoning=True))

    without_tools = transcript_of(run(transcriptToolOutput=False))
    assert "Counted them." in without_tools
    assert "seq 1000" not in without_tools
    assert "2999" not in without_tools

    capped = run(transcriptMaxChars=2000)
    start, cut, end = re.split(r"\n\n\[… (\d+) characters cut.*\]\n\n", transcript_of(capped))
    assert (len(start), len(end)) == (500, 1500)
    assert int(cut) > 8000
    capped.prompt("Look.", call("handoff_recall", query="2001"))
    assert "2000\n2001" in capped.tool_results()[-1]["text"]

    without = run(transcript=False)
    assert without.result["transcriptPath"] is None
    assert not list(without.workspace.rglob("*.transcript.md"))
    stored = host.home / "dsh-handoff/handoffs" / re.search(r"dsh-handoff (\w+)", without.brief)[1]
    assert not any(b"2999\n" in path.read_bytes() for path in stored.iterdir())


def test_document_settings(host, session):
    host.configure(handoffDir="notes/handoffs", language="zh", concludeTurn=False, briefMaxTokens=1000)
    session.prompt("A long paste: " + "lorem ipsum " * 2000)
    successor = hand_off(session)
    assert Path(successor.result["handoffPath"]).parent == session.workspace / "notes/handoffs"
    assert "# 会话交接" in successor.brief
    assert len(successor.brief.encode()) <= 3800
    assert len(session.requests()) == 3, "the source got to answer after the call"


def test_a_bad_setting_is_refused_by_name(new_host):
    session = new_host(config={"turnsSofft": 3}).session()
    assert "turnsSofft" in attempt(session)["text"]
    assert "turnsSofft" in session.command("/handoff")["text"]
