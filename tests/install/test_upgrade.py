"""What version 0.2.0 left on a machine works after the manual's upgrade: the new package, then `install`."""

import json
import subprocess
import sys
import tomllib

from dsh_handoff.install import bundle
from tests.store.earlier_version import SECOND, unpack
from tests.support import make_repository
from tests.support.handoffs import hand_off, recall
from tests.support.needs import posix_only

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


@posix_only
def test_the_store_the_saved_document_the_profile_and_the_agents_settings(new_host):
    host = new_host(start=False, plugin=False)
    project = make_repository(host.root / "project")
    unpack(host.root)
    stale = bundle.loaded_copy(host.profile) / "src/dsh_handoff/flows/handoff.py"
    stale.parent.mkdir(parents=True)
    stale.touch()

    def run(command, stdin=""):
        options = {"env": host.env, "cwd": project, "capture_output": True, "encoding": "utf-8"}
        done = subprocess.run(command, shell=isinstance(command, str), input=stdin, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run([sys.executable, "-m", "dsh_handoff", "install"])
    assert not stale.exists()
    assert host.profile.bundles().count(bundle.BUNDLE) == 1
    assert "briefMaxTokens" in host.profile.patch_path.read_text()
    host.start()

    loading = host.session(project)
    assert loading.command("/handoff load")["kind"] == "success"
    assert "Week numbers." in loading.first_request().text
    loading.wait_idle()
    assert "Weeks start on Monday." in recall(loading, {"query": "Monday"})[0]

    going_on = host.session(project)
    going_on.prompt(run([sys.executable, "-m", "dsh_handoff", "show", SECOND]))
    brief = hand_off(going_on).brief
    assert all(kept in brief for kept in ("hop 3", "Never touch the migrations folder.", "strptime"))

    (log,) = host.user_home.glob(".claude/projects/*/*.jsonl")
    for settings in (".claude/settings.json", ".codex/hooks.json"):
        (entry,) = json.loads((host.user_home / settings).read_text())["hooks"]["SessionStart"]
        event = json.dumps({"transcript_path": str(log), "source": "compact"})
        answer = json.loads(run(entry["hooks"][0]["command"], event))
        assert "Keep the public names." in answer["hookSpecificOutput"]["additionalContext"]
    claude = json.loads((host.user_home / ".claude.json").read_text())["mcpServers"]
    codex = tomllib.loads((host.user_home / ".codex/config.toml").read_text())["mcp_servers"]
    (command,) = {(each["dsh-handoff"]["command"], *each["dsh-handoff"]["args"]) for each in (claude, codex)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=host.env, cwd=project, **pipes) as server:
        request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
        print(json.dumps(request), file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "dsh-handoff"
