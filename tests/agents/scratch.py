"""The real Claude Code and Codex in a scratch home, with a scripted model and no way to the network."""

import json
import os
import subprocess
import sys
from pathlib import Path

from dsh_handoff.agents.registry import agent_named
from tests.agents.model import Model
from tests.agents.terminal import Terminal
from tests.sessions.samples import with_subagents
from tests.support.host import SHARED_RULE_CACHE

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
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_AUTH_TOKEN": "made-up",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            # Whatever else they try to reach goes to our own server, which refuses it.
            "HTTPS_PROXY": self.model.url,
            "HTTP_PROXY": self.model.url,
            "NO_PROXY": "127.0.0.1",
            **SHARED_RULE_CACHE,
        }
        for folder in ("tmp", ".claude", ".codex"):
            (home / folder).mkdir(parents=True, exist_ok=True)
        trusted = {
            "hasCompletedOnboarding": True,
            "projects": {str(project): {"hasTrustDialogAccepted": True}},
        }
        (home / ".claude.json").write_text(json.dumps(trusted, indent=2))
        permissions = {"defaultMode": "default", "allow": ["Bash", "Write", "Edit", "mcp__dsh-handoff"]}
        (home / ".claude/settings.json").write_text(json.dumps({"permissions": permissions}, indent=4))
        (home / ".codex/config.toml").write_text(
            f"""# The user's own comment.
model_provider = "scripted"
sandbox_mode = "danger-full-access"
approval_policy = "never"
check_for_update_on_startup = false
mcp_optional_startup_grace_ms = 60000
analytics.enabled = false
features = {{ daemon_auto_start = false, plugins = false, apps = false }}

[model_providers.scripted]
name = "scripted"
base_url = "{self.model.url}/v1"
wire_api = "responses"

[projects.{json.dumps(str(project))}]
trust_level = "trusted"
"""
        )

    def run(self, *argv, script=()):
        self.model.script[:] = script
        done = subprocess.run(
            argv, cwd=self.project, env=self.env, input="", capture_output=True, encoding="utf-8", timeout=120
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def handoff(self, *arguments):
        return self.run(*HANDOFF, *arguments)

    def terminal(self, *argv, script=()):
        self.model.script[:] = script
        return Terminal(argv, self.project, self.env)

    def log(self, agent):
        """The newest log that is no subagent's."""
        pattern = {"claude": ".claude/projects/*/*.jsonl", "codex": ".codex/sessions/*/*/*/*.jsonl"}[agent]
        logs = agent_named(agent).log.readable(Path(self.home).glob(pattern))
        return max((log for log in logs if not log.info.is_subagent), key=lambda log: log.modified)

    def events(self, agent):
        return with_subagents(self.log(agent))
