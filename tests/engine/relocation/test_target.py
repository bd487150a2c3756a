import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_handoff.engine.relocation.host import Workspace
from dsh_handoff.engine.relocation.target import MAX_TARGET_CHARS, resolve_target
from dsh_handoff.engine.surface import surface
from dsh_handoff.errors import BadInput


@pytest.fixture
def home(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    for name in ("我的 项目", "a/api", "b/api", "Docs"):
        (tmp_path / name).mkdir(parents=True)
    return tmp_path.resolve()


@pytest.fixture
def known(home):
    names = ("我的 项目", "a/api", "b/api", "Docs", "gone")
    return [Workspace(f"id-{n}", str(home / name), name.rpartition("/")[2]) for n, name in enumerate(names)]


@pytest.mark.parametrize("quotes", ["  ", '""', "''", "“”", "「」", "``"])
@pytest.mark.parametrize(
    "name", ["{}/我的 项目", "{}/我的 项目/", "~/我的 项目", "~/我的 项目/", "id-0", "我的 项目"]
)
def test_every_way_to_name_a_workspace(home, known, quotes, name):
    assert resolve_target(quotes[0] + name.format(home) + quotes[1], known) == home / "我的 项目"


def test_a_title_in_another_case_and_a_directory_that_is_no_workspace(home, known):
    assert resolve_target("docs", known) == home / "Docs"
    assert resolve_target("~/a", known) == home / "a"


def test_a_link_gives_the_real_directory(home):
    (home / "link").symlink_to(home / "Docs", target_is_directory=True)
    assert resolve_target("~/link", []) == home / "Docs"


def test_an_ambiguous_title_lists_those_that_have_it(known):
    with pytest.raises(BadInput, match="Several") as refusal:
        resolve_target("api", known)
    assert [w.id for w in known if w.path in str(refusal.value)] == ["id-1", "id-2"]


@pytest.mark.parametrize(
    "name", ["", ".", "a/api", "~/nowhere", "~nobody-at-all/x", "gone", "/\0", "/" + "x" * 9000]
)
def test_a_missing_target_lists_the_workspaces(known, name, home, monkeypatch):
    monkeypatch.chdir(home)
    with pytest.raises(BadInput, match="Nothing was changed") as refusal:
        resolve_target(name, known)
    assert known[3].path in str(refusal.value)


def test_a_file_is_no_target(home):
    (home / "file").touch()
    with pytest.raises(BadInput, match="no directory"):
        resolve_target("~/file", [])


def test_the_likeliest_candidates_come_first_and_the_rest_are_counted(known):
    many = [Workspace(str(n), f"/w/{n}", str(n)) for n in range(30)] + known
    with pytest.raises(BadInput, match="and 15 more") as refusal:
        resolve_target("~/Dosc", many)
    assert str(refusal.value).splitlines()[2].startswith("- Docs")


def test_a_target_past_the_limit():
    with pytest.raises(BadInput, match="longer than"):
        resolve_target("x" * (MAX_TARGET_CHARS + 1), [])


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_any_text_gives_a_directory_or_a_refusal(text):
    try:
        found = resolve_target(text, [Workspace("id", "/nowhere", "title")])
    except BadInput:
        return
    assert found.is_absolute()
    assert found.is_dir()


def test_the_tool_costs_a_request_under_a_thousand_bytes():
    (tool,) = (tool for tool in json.loads(surface())["tools"] if tool["name"] == "handoff_session")
    assert len(json.dumps(tool).encode()) < 1000
    assert list(tool["parameters"]["properties"]) == [
        "target",
        "summary",
        "title",
        "start_turn",
        "mode",
        "history",
    ]
    assert tool["parameters"]["required"] == ["target", "summary"]


@pytest.mark.parametrize(
    ("name", "found"), [("../../Docs", "Docs"), ("..", "a"), (".", "a/api"), ("'./'", "a/api")]
)
def test_a_path_that_opens_with_dots_starts_at_the_sessions_directory(home, known, name, found):
    assert resolve_target(name, known, str(home / "a/api")) == home / found
