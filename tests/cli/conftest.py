import pytest
from click.testing import CliRunner

from dsh_handoff.cli.main import main
from tests.agents.samples import HOME_VARIABLES
from tests.sessions.samples import Dsh, frame, write
from tests.support.host import SHARED_RULE_CACHE


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    home = tmp_path / "home"
    for name in HOME_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    for name, value in {"HOME": home, "USERPROFILE": home, **SHARED_RULE_CACHE}.items():
        monkeypatch.setenv(name, str(value))
    return home


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return (tmp_path / "project").resolve()


@pytest.fixture
def cli():
    def run(*arguments, exit_code=0, input=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result

    return run


@pytest.fixture
def stored(home, project):
    """Stores a DSH session of the project, as DSH would."""

    def store(id, *records, cwd=project):
        path = home / ".dsh/sessions/--project--" / id / "session.v4.jsonl.zstd"
        return write(path, frame([Dsh.header(id, cwd)]) + frame(records))

    return store
