"""The real DSH in a scratch home, with a scripted model. Needs no pytest, so benchmarks use it too."""

import base64
import copy
import json
import tempfile
import uuid
from pathlib import Path

import psutil

from dsh_handoff.demo.client import WAIT_SECONDS, WebClient, wait_until
from dsh_handoff.demo.model import ScriptedModel
from dsh_handoff.install import bundle
from dsh_handoff.install.launcher import WebProcess, scripted_environment
from dsh_handoff.install.profile import Profile
from tests.support.files import make_repository

ROW = "handoff"
CHECKOUT = Path(__file__).parents[2]
# Without it the secret scanner compiles its rules again in every scratch home, which takes seconds.
SHARED_RULE_CACHE = {"KF_RULE_CACHE_DIR": str(CHECKOUT / ".pytest_cache" / "kingfisher")}
# Filled under pytest alone, so that benchmarks time DSH as users start it.
NODE_CACHES = {}
SKIP_PREVIEW_NOTICE = {"id": "ui-settings-general", "config": {"welcomeNoticeVersion": "2026-09-28.1"}}


def plugin_row(path, source):
    """A patch row for `Host` that loads this JavaScript as another plugin."""
    path.write_text(source)
    return {"insert": [{"id": path.stem, "name": str(path)}]}


class Host:
    """`with Host(folder) as host:` starts DSH. `config` is the plugin's; `rows` are more patch rows."""

    def __init__(self, root, *, plugin=True, config=None, env=None, rows=()):
        self.root = Path(root).resolve()
        self.user_home = self.root / "user"
        self.home = self.user_home / ".dsh"
        self.profile = Profile(self.home)
        self.profile.create()
        self.model = ScriptedModel()
        caches = SHARED_RULE_CACHE | NODE_CACHES
        self.env = scripted_environment(self.user_home, self.model.url) | caches | (env or {})
        self.client = None
        self._runs = []
        self._twins = []
        patch = [SKIP_PREVIEW_NOTICE, *([{"id": ROW, "config": config}] if config else []), *rows]
        (self.profile.folder / "cordis.patch.yml").write_text(json.dumps(patch))
        if plugin:
            self.install()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.close()

    def install(self):
        bundle.install(self.profile)

    def uninstall(self):
        bundle.uninstall(self.profile)

    def record_interpreter(self, path):
        """The Python that the plugin starts its engine with."""
        (bundle.loaded_copy(self.profile) / bundle.INTERPRETER_FILE).write_text(str(path))

    def start(self):
        self._runs.append(WebProcess(self.home, self.env))
        self.client = WebClient(self.url)
        return self

    def stop(self):
        if self.client:
            self.client.close()
        for run in self._runs:
            run.stop()

    def kill(self):
        """Kill DSH alone, with no chance to clean up."""
        self._runs[-1].kill()

    def restart(self):
        self.stop()
        return self.start()

    def twin(self):
        """A second DSH process on the same home and model. It is closed with this one."""
        other = copy.copy(self)
        other._runs, other._twins = [], []
        self._twins.append(other)
        return other.start()

    def close(self):
        for host in (*self._twins, self):
            host.stop()
        self.model.close()

    @property
    def url(self):
        """Opening this in a browser signs it in."""
        return self._runs[-1].url

    @property
    def pid(self):
        return self._runs[-1].process.pid

    def log(self):
        """All that DSH has printed, across restarts."""
        return "".join(run.output() for run in self._runs)

    def engine_pids(self):
        pids = []
        for child in psutil.Process(self.pid).children(recursive=True):
            try:
                if "dsh_handoff.engine.main" in child.cmdline():
                    pids.append(child.pid)
            except psutil.NoSuchProcess:
                continue
        return pids

    def engine_pid(self):
        """Waits until an engine runs."""
        return wait_until(self.engine_pids, "the engine to start")[-1]

    def configure(self, **settings):
        """Change plugin settings live, as the settings page does. They stay until `reset_config`."""
        self.client.call("settings/update", ns=ROW, patch=settings)

    def reset_config(self):
        self.client.call("settings/replace", ns=ROW, section={})

    def workspace(self):
        return make_repository(Path(tempfile.mkdtemp(prefix="project-", dir=self.root)))

    def session(self, workspace=None, preset=None):
        """A new session, by default in a new Git workspace."""
        workspace = workspace or self.workspace()
        session_id = self.client.create_session(self.client.add_workspace(workspace), preset)
        self.model.script(session_id)  # So that it never takes a script meant for a successor.
        return Session(self, session_id)

    def open(self, session_id):
        return Session(self, session_id)

    def sessions(self, workspace=None):
        """DSH's rows (`sessionId`, `running`, `blank`, `cwd`, `origin`...), of one workspace if given."""
        return [row for row in self.client.sessions() if not workspace or row.get("cwd") == str(workspace)]


class Session:
    """Stays usable after its host restarts."""

    def __init__(self, host, session_id):
        self.host = host
        self.id = session_id

    def __repr__(self):
        return f"<Session {self.id}>"

    @property
    def row(self):
        return next(row for row in self.host.sessions() if row["sessionId"] == self.id)

    @property
    def workspace(self):
        return Path(self.row["cwd"])

    def script(self, *steps):
        self.host.model.script(self.id, *steps)

    def send(self, text, *steps, mode="queue"):
        """Submit a prompt, which the model answers with `steps`, and do not wait."""
        self.script(*steps)
        self.host.client.send(self.id, text, mode)

    def send_with_picture(self, text):
        picture = base64.b64encode((CHECKOUT / "plugin" / "icon.png").read_bytes()).decode()
        content = [
            {"type": "text", "text": text},
            {"type": "image", "mediaType": "image/png", "data": picture},
        ]
        self._call("session/prompt", requestId=str(uuid.uuid4()), mode="queue", content=content)

    def prompt(self, text, *steps, timeout=WAIT_SECONDS):
        self.send(text, *steps)
        self.wait_idle(timeout)

    def wait_idle(self, timeout=WAIT_SECONDS):
        self.host.client.wait_idle(self.id, timeout)

    def command(self, line):
        """Run a slash command. Returns `{kind, text}`, or None when there is no such command."""
        value = self.host.client.call("commands/execute", agentId=self.id, line=line, submittedAttachments=[])
        return value and value["result"]

    def cancel(self):
        self._call("session/cancel")

    def fork(self):
        return self.host.open(self._call("session/fork")["sessionId"])

    def archive(self):
        self._call("workspace/archiveSession")

    def select_model(self, **route):
        """DSH makes it the default for new sessions too."""
        self._call("session/selectModel", **route)

    def projections(self):
        return self.host.client.projections(self.id)

    def events(self, event_type=None):
        return [event for event in self.host.client.events(self.id) if event_type in (None, event["type"])]

    def last_turn_completed(self):
        return self.events("turn/end")[-1]["data"]["reason"] == {"kind": "completed"}

    def tool_results(self):
        """Each as `{text, isError, meta}`."""
        return [
            {
                "text": "".join(block.get("text", "") for block in data["message"]["content"]),
                "isError": data["message"].get("isError", False),
                "meta": data.get("meta"),
            }
            for data in (event["data"] for event in self.events("tool/result"))
        ]

    def requests(self, kind="turn"):
        return self.host.model.requests(self.id, kind)

    def first_request(self):
        """Waits for it."""
        return self.host.model.wait_for(lambda request: request.session_id == self.id)

    def _call(self, method, **request):
        return self.host.client.call(method, request={"sessionId": self.id, **request})
