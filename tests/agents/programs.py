"""How to set up and drive each real agent. A new agent joins the conformance suite with one entry here."""

import json

from tests.agents.model import Call
from tests.support.host import CHECKOUT


def save(path, settings, indent=2):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(settings if isinstance(settings, str) else json.dumps(settings, indent=indent))


class Program:
    """`configure` points it at the model, lets it use its tools unasked, and returns its environment."""

    headless: tuple  # The command line, without the prompt.
    interactive: tuple
    compact = "/compact"
    tells_new_files = True

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run it"})

    def delegate(self, label, task):
        """The replies that start a subagent."""
        return [self.subagent(label, task)]

    def is_from_the_subagent(self, request, users_words):
        return users_words not in request

    def get_past_dialogs(self, terminal):
        """Answers what it asks on its first start with our hook."""


class Claude(Program):
    headless, interactive = ("claude", "-p"), ("claude",)

    def configure(self, home, project, url):
        projects = {str(project): {"hasTrustDialogAccepted": True}}
        save(home / ".claude.json", {"hasCompletedOnboarding": True, "projects": projects})
        permissions = {"defaultMode": "default", "allow": ["Bash", "Write", "Edit", "mcp__dsh-handoff"]}
        save(home / ".claude/settings.json", {"permissions": permissions}, indent=4)
        return {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_AUTH_TOKEN": "made-up",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def shell(self, command):
        return Call("Bash", {"command": command})

    def write(self, path, text):
        return Call("Write", {"file_path": str(path), "content": text})

    def edit(self, path, old, new):
        return Call("Edit", {"file_path": str(path), "old_string": old, "new_string": new})

    def read(self, path, lines=None):
        return Call("Read", {"file_path": str(path), **offset_and_limit(lines)})

    def subagent(self, label, task):
        return Call("Agent", {"description": label, "prompt": task, "run_in_background": False})

    def ours(self, tool, arguments):
        return Call(f"mcp__dsh-handoff__{tool}", arguments)


class Codex(Program):
    headless, interactive = ("codex", "exec"), ("codex",)

    def configure(self, home, project, url):
        settings = f"""# The user's own comment.
model_provider = "scripted"
sandbox_mode = "danger-full-access"
approval_policy = "never"
check_for_update_on_startup = false
mcp_optional_startup_grace_ms = 60000
analytics.enabled = false
features = {{ daemon_auto_start = false, plugins = false, apps = false }}

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
wire_api = "responses"

[projects.{json.dumps(str(project))}]
trust_level = "trusted"
"""
        save(home / ".codex/config.toml", settings)
        return {}

    def shell(self, command):
        return Call("exec", f"text(await tools.exec_command({json.dumps({'cmd': command})}))")

    def write(self, path, text):
        return self._patch(f"*** Add File: {path}", *(f"+{line}" for line in text.splitlines()))

    def edit(self, path, old, new):
        return self._patch(f"*** Update File: {path}", "@@", f"-{old}", f"+{new}")

    def read(self, path, lines=None):
        return self.shell(f"sed -n {lines[0]},{lines[1]}p {path}" if lines else f"cat {path}")

    def delegate(self, label, task):
        spawn = Call("spawn_agent", {"task_name": label.lower(), "message": task}, "collaboration")
        return [spawn, Call("wait_agent", {"timeout_ms": 60_000}, "collaboration")]

    def is_from_the_subagent(self, request, users_words):
        return "\\nSender: /root\\n" in request

    def ours(self, tool, arguments):
        return Call("exec", f"text(await tools.mcp__dsh_handoff__{tool}({json.dumps(arguments)}))")

    def get_past_dialogs(self, terminal):
        terminal.expect("Trust all and continue")
        terminal.wait(lambda: terminal.press("2") or "›2." in terminal.text)  # It ignores the first keys.
        terminal.press("\r")

    def _patch(self, *lines):
        text = "\n".join(["*** Begin Patch", *lines, "*** End Patch"])
        return Call("exec", f"await tools.apply_patch({json.dumps(text)})")


class OpenCode(Program):
    headless, interactive = ("opencode", "run"), ("opencode", "--prompt")

    def configure(self, home, project, url):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": "made-up"},
            "models": {"scripted": {"limit": {"context": 128_000, "output": 8000}}},
        }
        settings = {
            "$schema": "https://opencode.ai/config.json",  # Else OpenCode adds it.
            "provider": {"scripted": provider},
            "model": "scripted/scripted",
            "autoupdate": False,
            "share": "disabled",
        }
        save(home / ".config/opencode/opencode.jsonc", f"// The user's own comment.\n{json.dumps(settings)}")
        off = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        return {"npm_config_offline": "true", **{f"OPENCODE_DISABLE_{name}": "1" for name in off}}

    def write(self, path, text):
        return Call("write", {"filePath": str(path), "content": text})

    def edit(self, path, old, new):
        return Call("edit", {"filePath": str(path), "oldString": old, "newString": new})

    def read(self, path, lines=None):
        return Call("read", {"filePath": str(path), **offset_and_limit(lines)})

    def subagent(self, label, task):
        return Call("task", {"description": label, "prompt": task, "subagent_type": "general"})

    def ours(self, tool, arguments):
        return Call(f"dsh-handoff_{tool}", arguments)


class Pi(Program):
    headless, interactive = ("pi", "-p"), ("pi",)
    tells_new_files = False

    def configure(self, home, project, url):
        api = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "made-up"}
        save(
            home / ".pi/agent/models.json",
            {"providers": {"scripted": api | {"models": [{"id": "scripted"}]}}},
        )
        model = {"defaultProvider": "scripted", "defaultModel": "scripted"}
        rest = {"enableInstallTelemetry": False, "compaction": {"keepRecentTokens": 1}}
        save(home / ".pi/agent/settings.json", model | rest)
        return {"PI_OFFLINE": "1"}

    def write(self, path, text):
        return Call("write", {"path": str(path), "content": text})

    def edit(self, path, old, new):
        return Call("edit", {"path": str(path), "edits": [{"oldText": old, "newText": new}]})

    def read(self, path, lines=None):
        return Call("read", {"path": str(path), **offset_and_limit(lines)})

    def delegate(self, label, task):
        return []  # It has no subagents.

    def ours(self, tool, arguments):
        return Call(f"mcp__dsh_handoff__{tool}", arguments)


class Qwen(Program):
    headless, interactive = ("qwen",), ("qwen", "-i")
    compact = "/compress"

    def configure(self, home, project, url):
        settings = {
            "$version": 4,  # Else Qwen Code adds it.
            "security": {"auth": {"selectedType": "openai"}},
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            "memory": {"enableManagedAutoMemory": False},
            "ui": {"enableFollowupSuggestions": False},
            "tools": {"approvalMode": "yolo", "todoWrite": {"enabled": True}},
        }
        save(home / ".qwen/settings.json", f"// The user's own comment.\n{json.dumps(settings, indent=2)}")
        return {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": "made-up", "OPENAI_MODEL": "scripted"}

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def write(self, path, text):
        return Call("write_file", {"file_path": str(path), "content": text})

    def edit(self, path, old, new):
        return Call("edit", {"file_path": str(path), "old_string": old, "new_string": new})

    def read(self, path, lines=None):
        # Its offset counts from 0, as its tool's description says.
        return Call("read_file", {"file_path": str(path), **offset_and_limit(lines, first=0)})

    def subagent(self, label, task):
        kind = {"subagent_type": "general-purpose", "run_in_background": False}
        return Call("agent", {"description": label, "prompt": task, **kind})

    def ours(self, tool, arguments):
        return Call(f"mcp__dsh-handoff__{tool}", arguments)


class Copilot(Program):
    headless, interactive = ("copilot", "-p"), ("copilot", "-i")

    def configure(self, home, project, url):
        save(home / ".copilot/config.json", {"trustedFolders": [str(project)]})
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_MODEL": "scripted",
            "COPILOT_ALLOW_ALL": "true",
            "COPILOT_CACHE_HOME": str(CHECKOUT / ".pytest_cache/copilot"),  # It unpacks itself there.
        }

    def write(self, path, text):
        return Call("create", {"path": str(path), "file_text": text})

    def edit(self, path, old, new):
        return Call("edit", {"path": str(path), "old_str": old, "new_str": new})

    def read(self, path, lines=None):
        return Call("view", {"path": str(path), **({"view_range": list(lines)} if lines else {})})

    def subagent(self, label, task):
        kind = {"agent_type": "general-purpose", "name": "helper", "mode": "sync"}
        return Call("task", {"description": label, "prompt": task, **kind})

    def ours(self, tool, arguments):
        return Call(f"dsh-handoff-{tool}", arguments)


def offset_and_limit(lines, first=1):
    return {"offset": lines[0] - 1 + first, "limit": lines[1] - lines[0] + 1} if lines else {}


PROGRAMS = {
    "claude": Claude(),
    "codex": Codex(),
    "opencode": OpenCode(),
    "pi": Pi(),
    "qwen": Qwen(),
    "copilot": Copilot(),
}
