"""One short coding session and its handoff, in a temporary DSH. Only the model's replies are scripted."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from dsh_handoff.demo.client import WebClient
from dsh_handoff.demo.model import ScriptedModel, Step
from dsh_handoff.demo.replies import Call, bash, call
from dsh_handoff.errors import HandoffError
from dsh_handoff.install import bundle
from dsh_handoff.install.launcher import WebProcess, scripted_environment
from dsh_handoff.install.profile import Profile

PYTHON = Path(sys.executable)
RUN_TESTS = f"{PYTHON.name} -B -m unittest"
PROJECT = {
    "prices.py": "def cents(amount):\n    return int(amount * 100)\n",
    "test_prices.py": (
        "import unittest\n\nfrom prices import cents\n\n\nclass Prices(unittest.TestCase):\n"
        "    def test_cents(self):\n        self.assertEqual(cents(19.99), 1999)\n"
    ),
}
HANDOFF = call(
    "session_handoff",
    goal="Charge exact prices, and add refunds.",
    summary="The lost cent came from int() truncating a float. cents() now rounds. Refunds are not started.",
    completed=["Fixed the rounding in cents()"],
    remaining=["Add refund() with a test"],
    decisions=["Amounts stay floats at the boundary, because the callers pass floats"],
    files=["prices.py"],
    verification=[f"`{RUN_TESTS}` passes"],
    nextPrompt="Add refund() to prices.py, with a test.",
)


def _conversation() -> list[tuple[str, list[Step]]]:
    todos = [
        {"content": "Fix the rounding", "status": "completed"},
        {"content": "Add refunds", "status": "pending"},
    ]
    fix: list[Step] = [
        bash(RUN_TESTS),
        call("read", file_path="prices.py"),
        call("edit", file_path="prices.py", old_string="int(", new_string="round("),
        bash(RUN_TESTS),
        call("todo_write", todos=todos),
        "The rounding is fixed and the test passes.",
    ]
    return [
        ("19.99 is charged as 1998 cents. Fix that, then add refunds. Never touch migrations/.", fix),
        (f"For staging, use PAYMENTS_API_KEY={secrets.token_hex(16)}", ["Noted."]),
        ("Hand this off to a fresh session.", [HANDOFF]),
    ]


def _make_project(folder: Path, environment: dict[str, str]) -> Path:
    folder.mkdir()
    for name, text in PROJECT.items():
        (folder / name).write_text(text, encoding="utf-8")
    if shutil.which("git"):
        git = ["git", "-c", "user.name=Demo", "-c", "user.email=demo@example.invalid"]
        for arguments in (["init"], ["add", "."], ["commit", "-m", "Add prices"]):
            subprocess.run([*git, *arguments], cwd=folder, env=environment, check=True, capture_output=True)
    return folder


def run_demo(say: Callable[[str], None]) -> None:
    say("This is the real DeepSeek Harness, with real tools and the real plugin, in a temporary folder.")
    say("The model is scripted: its replies are fixed, and it runs on this machine.\n")
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="dsh-handoff-demo-"))).resolve()
        model = stack.enter_context(ScriptedModel())
        environment = scripted_environment(root, model.url)
        environment["PATH"] = os.pathsep.join([str(PYTHON.parent), *os.get_exec_path()])
        environment |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(root))  # DSH leaves files there.
        project = _make_project(root / "shop", environment)
        profile = Profile(root / ".dsh")
        bundle.install(profile)
        host = WebProcess(profile.home, environment)
        stack.callback(host.stop)
        client = WebClient(host.url)
        stack.callback(client.close)

        source = client.create_session(client.add_workspace(project))
        for prompt, steps in _conversation():
            say(f"user   {prompt}")
            model.script(source, *steps)
            client.send(source, prompt)
            client.wait_idle(source)
            for step in steps:
                say(f"model    {f'calls {step.name}' if isinstance(step, Call) else step}")

        *_, result = (e["data"]["message"] for e in client.events(source) if e["type"] == "tool/result")
        if result["isError"]:
            raise HandoffError(f"The handoff failed: {result['content'][0]['text']}")
        first = model.wait_for(lambda request: request.session_id != source)
        say(f"\nDSH started {first.session_id}. Its first request to the model holds this brief:\n")
        say(first.texts[0])
        say("\nThe handoff also wrote these files, which are removed with the temporary folder:")
        for path in sorted((project / ".dsh" / "handoffs").glob("*.md")):
            say(f"  {path.relative_to(project).as_posix()}")
    say("\nTo use it with a real model: `dsh-handoff install` if you have DSH, `dsh-handoff web` if not.")
