import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from dsh_handoff.config import Config
from dsh_handoff.pipeline.digest import Digest
from dsh_handoff.pipeline.publish import Publisher
from dsh_handoff.redaction import Redactor
from dsh_handoff.sessions.events import BriefReceived, SessionInfo
from dsh_handoff.store.store import Store
from tests.support import Host, make_repository
from tests.support.host import NODE_CACHES, SHARED_RULE_CACHE
from tests.support.tab import Tab, chromium
from tests.support.trap import Trap


@pytest.fixture(scope="session", autouse=True)
def compiled_rules():
    """As `install` leaves them. Else the first test to show a token waits longer than a compaction does."""
    code = "from dsh_handoff.redaction import compile_rules; compile_rules()"
    subprocess.run([sys.executable, "-c", code], env=os.environ | SHARED_RULE_CACHE, check=True)


@pytest.fixture(scope="session", autouse=True)
def node_caches(tmp_path_factory):
    """Else DSH unpacks 80 MB into every scratch home, and each program compiles itself at every start."""
    for name in ("PKG_NATIVE_CACHE_PATH", "NODE_COMPILE_CACHE"):
        NODE_CACHES[name] = str(tmp_path_factory.mktemp("node-cache"))


# One for each file, so that no test depends on which files its worker happened to run before.
@pytest.fixture(scope="module")
def shared_host(tmp_path_factory):
    with Host(tmp_path_factory.mktemp("host")) as running:
        yield running


@pytest.fixture
def host(shared_host):
    """One DSH with the plugin for all tests of a file. Scripts and settings are put back after each test."""
    model = shared_host.model
    answers = model.default, model.title, model.compaction
    patch = shared_host.profile.folder / "cordis.patch.yml"
    settings = patch.read_bytes()
    already_printed = len(shared_host.log())
    yield shared_host
    print(shared_host.log()[already_printed:])  # pytest shows this for a failed test.
    model.forget()
    model.default, model.title, model.compaction = answers
    if patch.read_bytes() != settings:
        shared_host.reset_config()


@pytest.fixture
def new_host(tmp_path_factory):
    """Makes a DSH of the test's own, with `Host`'s options, to restart, kill or uninstall."""
    with ExitStack() as stack:

        def make(*, start=True, **options):
            made = Host(tmp_path_factory.mktemp("host"), **options)
            stack.callback(lambda: print(made.log()))
            stack.callback(made.close)
            return made.start() if start else made

        yield make


@pytest.fixture
def impatient_host(new_host):
    """For a Git that hangs. DSH's own look at the workspace is off, as it would wait 30 s in each turn."""
    return new_host(config={"gitTimeoutMs": 100}, rows=[{"id": "workspace-changes", "disabled": True}])


@pytest.fixture
def workspace(tmp_path):
    return make_repository(tmp_path / "project")


@pytest.fixture
def session(host, workspace):
    return host.session(workspace)


@pytest.fixture(scope="module")
def trapped(tmp_path_factory):
    """A DSH whose `trap` breaks the engine on demand."""
    host = Host(tmp_path_factory.mktemp("trapped"))
    host.trap = Trap(host)
    with host:
        yield host


# Playwright keeps an event loop running, which other modules' tests could not live with.
@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def open_tab(browser):
    """A test fails if any tab that it opened logged an error."""
    tabs = []

    def make(session, **options):
        tabs.append(Tab(browser, session, **options))
        return tabs[-1]

    yield make
    errors = [error for tab in tabs for error in tab.errors]
    for tab in tabs:
        tab.page.close()
    assert not errors


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


@pytest.fixture
def brief_of(store):
    """Publishes events as the next session of one chain, and returns the brief's text."""
    made = []

    def publish(events, narrative=None, **settings):
        config = Config(**settings)
        digest = Digest(SessionInfo("dsh", f"session-{len(made)}", "/nowhere"), config, Redactor())
        digest.feed([*(BriefReceived(handoff.id) for handoff in made[-1:]), *events])
        publisher = Publisher(store, config, digest)
        made.append(publisher.open("handoff"))
        return publisher.publish(made[-1], publisher.compose(narrative), None).brief.text

    return publish
