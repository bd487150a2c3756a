"""Starts the DSH that comes with the `dsh` extra. Its web profile listens on loopback only."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NoReturn

from dsh_handoff.errors import HandoffError

HERE = Path(__file__).parent
START_SECONDS = 120
STOP_SECONDS = 15
SIGN_IN_URL = re.compile(r"http://127\.0\.0\.1:\d+/\?token=[\w-]+(?=\s)")

# What programs need from the system. Keys, proxies and DSH's own settings are left behind.
SYSTEM_VARIABLES = ("PATH", "LANG", "SHELL", "SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP", "TMPDIR")


def dsh_executable() -> str:
    try:
        from deepseek_harness_runtime import bundled_runtime_path
    except ImportError:
        raise HandoffError(
            "This command needs the bundled DSH. Install this package again with its `dsh` extra: "
            "in a checkout, pip install '.[dsh]'."
        ) from None
    return str(bundled_runtime_path())


def web_command(*arguments: str) -> list[str]:
    return [dsh_executable(), "--profile", "web", "--patch", str(HERE / "bundled.patch.yml"), *arguments]


def web_environment(home: Path, base: Mapping[str, str]) -> dict[str, str]:
    preload = f'--require "{(HERE / "preload.cjs").as_posix()}"'
    options = f"{base.get('NODE_OPTIONS', '')} {preload}".strip()
    return {**base, "DSH_HOME": str(home), "NODE_OPTIONS": options}


def become(command: list[str], home: Path) -> NoReturn:
    """Give this process over to DSH, so that signals and the exit code are its own."""
    environment = web_environment(home, os.environ)
    if sys.platform == "win32":  # It cannot replace a process.
        raise SystemExit(subprocess.call(command, env=environment))
    os.execve(command[0], command, environment)


def scripted_environment(user_home: Path, model_url: str) -> dict[str, str]:
    """An environment in which DSH sees none of the user's settings and talks only to the scripted model."""
    return {
        **{name: os.environ[name] for name in SYSTEM_VARIABLES if name in os.environ},
        "HOME": str(user_home),
        "USERPROFILE": str(user_home),
        "DEEPSEEK_BASE_URL": model_url,
        "DEEPSEEK_API_KEY": "scripted-model-needs-no-key",
        "DSH_TELEMETRY_DISABLED": "1",
        # The script is ours, and not every machine has a sandbox backend to run its commands in.
        "DSH_PERMISSION_MODE": "danger-full-access",
    }


class WebProcess:
    """DSH's web profile in the background, on a free port. `url` signs a client in."""

    def __init__(self, home: Path, environment: Mapping[str, str], arguments: Sequence[str] = ()) -> None:
        command = web_command(*arguments, "--no-open", "--port", "0")
        with tempfile.NamedTemporaryFile(dir=home, prefix="output-", suffix=".log", delete=False) as log:
            self._log_path = Path(log.name)
            self.process = subprocess.Popen(
                command,
                cwd=home,
                env=web_environment(home, environment),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        try:
            self.url = self._wait_for_url()
        except BaseException:
            self.kill()
            raise

    def output(self) -> str:
        return self._log_path.read_text(encoding="utf-8", errors="replace")

    def stop(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self.kill()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def _wait_for_url(self) -> str:
        deadline = time.monotonic() + START_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            if match := SIGN_IN_URL.search(self.output()):
                return match.group()
            time.sleep(0.01)
        raise HandoffError(f"DSH did not start. It printed:\n{self.output()}")
