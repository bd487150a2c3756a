import contextlib
import json
import os
import random
import re
import string
import subprocess
import sys
from pathlib import Path

import pytest

import dsh_handoff
from dsh_handoff.agents.find import open_log
from dsh_handoff.sessions import events as ev
from dsh_handoff.sessions.marker import marker
from dsh_handoff.store.store import Store
from tests.sessions.mutants import SEEDS, mutants
from tests.sessions.samples import SHARED_LOGS, Claude, Dsh, lines, needs_shared_logs, only, write
from tests.support.handoffs import section


def brief_of(cli, *arguments):
    return Path(json.loads(cli("create", "--json", *arguments).stdout)["handoffPath"]).read_text("utf-8")


def test_without_an_argument_the_newest_session_here_is_taken_and_named(cli, stored, project):
    os.utime(stored("older", Dsh.user("old work")), (1, 1))
    stored("newer", Dsh.user("new work"))
    stored("foreign", Dsh.user("other work"), cwd="/elsewhere")
    result = cli("create")
    assert "DSH session newer, the newest in this directory" in result.stderr
    brief, transcript = (Path(line.split(None, 1)[1]) for line in result.stdout.splitlines())
    assert brief.resolve().parent == project / ".dsh/handoffs"
    assert "new work" in brief.read_text("utf-8")
    assert "new work" in transcript.read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "or Copilot CLI has worked in"),
        (["no-such-session"], "No session or log file is named"),
        (["missing.jsonl"], "does not exist"),
        (["."], "is not a file"),
        (["blank"], "holds no conversation"),
        (["blank", "--max-tokens", "5"], "--max-tokens"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(cli, stored, project, home, arguments, cause):
    stored("blank")
    assert cause in cli("create", *arguments, exit_code=2).stderr
    assert not list(project.iterdir())
    assert not (home / ".dsh/dsh-handoff").exists()


def test_a_log_that_ends_on_a_call_gives_an_unknown_outcome(cli, stored):
    stored("crashed", Dsh.user("Deploy it"), Dsh.call("c", "bash", command="make deploy"))
    assert re.search("make deploy.*outcome unknown", brief_of(cli))


def test_a_subagents_edit_is_in_the_brief_even_if_the_parent_crashed_first(cli, tmp_path):
    parent = write(tmp_path / "parent.jsonl", Claude().user("Delegate").records)
    child = Claude().user("a task").tool("Edit", {"file_path": "child.py"}, "updated").records
    marked = [record | {"isSidechain": True, "agentId": "a1"} for record in child]
    write(tmp_path / "parent/subagents/agent-a1.jsonl", marked)
    brief = brief_of(cli, parent)
    assert "child.py" in section(brief, "Files changed")
    assert "a task" not in brief
    assert json.loads(cli("list", "--json").stdout)[0]["title"] == "Delegate"


def test_a_summary_is_labelled_and_never_the_users(cli, tmp_path):
    log = Claude().user("The goal is a parser.", isCompactSummary=True).user("go on")
    brief = brief_of(cli, write(tmp_path / "log.jsonl", log.records))
    assert "The goal is a parser." in section(brief, "Last compaction summary (machine-written)")
    assert "go on" in section(brief, "The user's own words")
    assert "parser" not in section(brief, "The user's own words")


def test_losses_are_reported_without_their_text(cli, tmp_path):
    data = lines([Dsh.header(), Dsh.user("Fix it")]) + b"private\n" * 25 + b'{"private'
    result = cli("create", "--json", write(tmp_path / "log.jsonl", data))
    assert "line 3: a line that is not JSON" in result.stderr
    assert "6 more records" in result.stderr
    assert "private" not in result.stderr
    assert "26 records of the log could not be read" in json.loads(result.stdout)["brief"]


def test_no_secret_is_written_or_printed(cli, stored, project, home):
    token = "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
    stored(
        "leaky",
        Dsh.user(f"Fix login using {token}"),
        Dsh.event("session/title", title=f"Using {token}"),
        Dsh.call("c", "bash", command=f"curl -u me:{token} host"),
        Dsh.result("c", f"{token}\n[exit code: 1]"),
    )
    commands = [("create", "--json", "--to", "dsh", "--focus", token), ["sessions"], ["list"], ["show"]]
    printed = "".join(cli(*command).output for command in commands)
    written = [path for root in (project, home / ".dsh/dsh-handoff") for path in root.rglob("*")]
    everything = printed + "".join(path.read_text("utf-8") for path in written if path.is_file())
    assert "Fix login" in everything
    assert token[4:] not in everything


def test_options_reach_the_brief(cli, stored):
    stored("long", *(Dsh.user(f"Rule {number}: " + "never do that. " * 20) for number in range(200)))
    brief = brief_of(cli, "--max-tokens", "1000", "--language", "zh", "--focus", "the lexer")
    assert len(brief.encode()) <= 3800
    assert "# 会话交接" in brief
    assert "the lexer" in brief


@pytest.mark.parametrize(
    ("mode", "own", "given"),
    [
        ("read-only", False, "read-only"),
        ("danger-full-access", False, None),
        ("workspace-write", True, "workspace-write"),
    ],
)
def test_only_a_log_of_this_dsh_can_grant_permissions(cli, stored, tmp_path, mode, own, given):
    records = [Dsh.event("sandbox/mode", mode=mode), Dsh.user("Go")]
    cli(
        "create",
        "--to",
        "dsh",
        stored("own", *records) if own else write(tmp_path / "log", [Dsh.header(), *records]),
    )
    store = Store.default()
    permissions = store.load(*store.offered()).settings.permissions
    assert (permissions and permissions.sandbox) == given


def test_an_agent_that_is_not_installed_is_named_before_anything_is_written(
    cli, stored, project, monkeypatch
):
    stored("session", Dsh.user("Go"))
    monkeypatch.setenv("PATH", "")
    assert "`codex` is not on PATH" in cli("create", "--to", "codex", exit_code=1).stderr
    assert not list(project.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in agent is a script with a shebang")
def test_the_agent_gets_one_short_argument_that_names_an_intact_file(stored, tmp_path):
    hostile = "\"quoted\" 'single' `date` $(date) %PATH% &|<>\nsecond line"
    full_access = Dsh.event("sandbox/mode", mode="danger-full-access")
    stored("big", full_access, *(Dsh.user(f"{number} {hostile} " + "x" * 2000) for number in range(100)))
    agent = tmp_path / "bin" / "claude"
    write(
        agent, f"#!{sys.executable}\nimport json, sys\nprint(json.dumps(sys.argv[1:]))\nsys.exit(7)".encode()
    )
    agent.chmod(0o700)
    done = subprocess.run(
        [sys.executable, "-m", "dsh_handoff", "create", "--to", "claude", "--max-tokens", "100000"],
        env=os.environ | {"PATH": f"{agent.parent}{os.pathsep}{os.environ['PATH']}"},
        capture_output=True,
    )
    assert done.returncode == 7
    (argument,) = json.loads(done.stdout.splitlines()[-1])
    (handoff,) = Store.default().handoffs()
    assert argument.startswith(marker(handoff.id))
    assert len(argument) < 300
    brief = Path(argument.rpartition(" ")[2]).read_text("utf-8")
    assert len(brief) > 200_000
    assert brief.partition("## The user's own words")[2].count(hostile.splitlines()[0]) == 100


@pytest.mark.parametrize("seed", SEEDS)
def test_a_mutated_log_gives_a_brief_or_a_refusal(cli, home, seed):
    briefs = []
    for number, mutant in enumerate(mutants(seed, copies=5)):
        with contextlib.suppress(dsh_handoff.BadInput):
            briefs.append(
                dsh_handoff.create(write(home / f".claude/projects/p/{number}.jsonl", mutant)).brief
            )
    assert len(briefs) > 5
    assert max(len(brief.encode()) for brief in briefs) <= 38_000
    assert len(json.loads(cli("list", "--json").stdout)) == len(briefs)
    assert cli("sessions").stdout


def test_chinese_is_printed_whatever_the_locale(cli, stored):
    stored("session", Dsh.user("修复登录"))
    cli("create")
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run([sys.executable, "-m", "dsh_handoff", "show"], env=plain, capture_output=True)
    assert done.returncode == 0
    assert "修复登录" in done.stdout.decode()


@needs_shared_logs
@pytest.mark.parametrize("path", sorted(SHARED_LOGS.glob("*/*.jsonl")), ids=lambda path: path.name)
def test_real_logs_keep_every_prompt_and_every_edited_file(cli, path):
    created = dsh_handoff.create(path)
    log = open_log(path)
    events = list(log.events())
    assert created.unreadable == 0
    assert len(created.brief.encode()) <= 38_000
    flat = " ".join(created.brief.split())
    prompts = [" ".join(said.text.split()) for said in only(events, ev.UserSaid)]
    assert len(prompts) == PROMPTS.get(path.name, 1)
    cut = [" ".join(cli("show", ref).stdout.split()) for ref in re.findall(r"ref (\w{6}#\d+)", flat)]
    for prompt in prompts:
        assert prompt in flat or (prompt[:60] in flat and prompt in cut)
    for result in only(events, ev.ToolReturned):
        for change in result.changed:
            assert change.path.removeprefix(f"{log.info.cwd}/") in created.brief


# Model-labelled, by reading the logs. The others have one prompt each.
PROMPTS = {
    "episodic-memory-0fae0449.jsonl": 21,
    "agent-sessions-019fc8be.jsonl": 10,  # Six are `/review`.
    "subagent-mixed.v0.jsonl": 2,
    "subagent-mixed-child.v0.jsonl": 0,
}
