"""The real agents in a scratch home, with a scripted model and no way to the network."""

import os
import subprocess
import sys
from unittest.mock import patch

from dsh_handoff.agents.find import stored_sessions
from dsh_handoff.agents.registry import agent_named
from tests.agents.model import Model
from tests.agents.programs import PROGRAMS
from tests.agents.terminal import Terminal
from tests.sessions.samples import with_subagents
from tests.support.host import NODE_CACHES, SHARED_RULE_CACHE
from tests.support.needs import need_program

HANDOFF = [sys.executable, "-m", "dsh_handoff"]


class Scratch:
    def __init__(self, home, project):
        self.home, self.project, self.model = home, project, Model()
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "DSH_HOME": str(home / ".dsh"),
            "TMPDIR": str(home / "tmp"),
            "TERM": "xterm-256color",
            # Whatever else they try to reach goes to our own server, which refuses it.
            "HTTPS_PROXY": self.model.url,
            "HTTP_PROXY": self.model.url,
            "NO_PROXY": "127.0.0.1",
            **SHARED_RULE_CACHE,
            **NODE_CACHES,
        }
        (home / "tmp").mkdir(parents=True, exist_ok=True)
        for program in PROGRAMS.values():
            self.env |= program.configure(home, project, self.model.url)

    def run(self, *argv, script=()):
        need_program(argv[0])
        self.model.script[:] = script
        done = subprocess.run(
            argv, cwd=self.project, env=self.env, input="", capture_output=True, encoding="utf-8", timeout=120
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def handoff(self, *arguments):
        return self.run(*HANDOFF, *arguments)

    def terminal(self, *argv, script=()):
        need_program(argv[0])
        self.model.script[:] = script
        return Terminal(argv, self.project, self.env)

    def log(self, agent):
        """The newest log that is no subagent's, if there is one yet."""
        with patch.dict(os.environ, self.env, clear=True):
            return next((log for log in stored_sessions() if log.info.agent == agent), None)

    def restriction(self, agent):
        with patch.dict(os.environ, self.env, clear=True):
            return self.log(agent).restriction()

    def events(self, agent):
        with patch.dict(os.environ, self.env, clear=True):
            log = self.log(agent)
            return with_subagents(log) if log else []

    def wait_for(self, terminal, agent, event):
        """Until the log has the event, and the agent is ready for keys."""
        terminal.wait(lambda: event in self.events(agent))
        terminal.wait_until_still()

    def settings(self, agent):
        """The text of each file that `install` edits."""
        with patch.dict(os.environ, self.env, clear=True):
            paths = agent_named(agent).settings_edits(None)
        return {path: path.read_text() if path.exists() else "" for path in paths}
