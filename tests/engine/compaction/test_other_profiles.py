"""The note in the profiles with no web page."""

import json
import subprocess

import pytest
from deepseek_harness import DeepSeekHarness

from dsh_handoff.install.launcher import dsh_executable
from dsh_handoff.install.profile import Profile
from tests.support.compactions import KEPT_NOTHING, steps_to, window_row
from tests.support.profiles import installed, run_headless

PROMPT = "Do the whole job."


def run_sdk(host, workspace):
    with DeepSeekHarness(
        model="deepseek-flash", cwd=str(workspace), dsh_home=str(host.home), env=host.env
    ) as dsh:
        dsh.run(PROMPT)


def run_acp(host, workspace):
    """Acts as an editor would, over the Agent Client Protocol."""
    command, environment = [dsh_executable(), "--profile", "acp"], host.env | {"DSH_HOME": str(host.home)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=workspace, env=environment, **pipes) as dsh:

        def ask(method, **params):
            print(
                json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}),
                file=dsh.stdin,
                flush=True,
            )
            return next(line for line in map(json.loads, dsh.stdout) if line.get("id") == method)["result"]

        try:
            ask("initialize", protocolVersion=1, clientCapabilities={})
            session_id = ask("session/new", cwd=str(workspace), mcpServers=[])["sessionId"]
            ask("session/prompt", sessionId=session_id, prompt=[{"type": "text", "text": PROMPT}])
        finally:
            dsh.terminate()


@pytest.mark.parametrize(("profile", "run"), [("headless", run_headless), ("sdk", run_sdk), ("acp", run_acp)])
def test_the_prompt_is_back_after_pressure_and_after_an_overflow(new_host, workspace, profile, run):
    host = installed(new_host, profile)
    (Profile(host.home, profile).folder / "cordis.patch.yml").write_text(json.dumps([window_row()]))
    host.model.compaction = KEPT_NOTHING
    host.model.script_next(*steps_to("pressure"), *steps_to("overflow"))
    run(host, workspace)
    assert len(host.model.requests(kind="compaction")) == 2
    after_pressure, *_, after_overflow = host.model.requests()[3:]
    for request in (after_pressure, after_overflow):
        assert KEPT_NOTHING in request.text and PROMPT in request.text
