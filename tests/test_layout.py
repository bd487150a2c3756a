"""What import-linter cannot see: generic code that knows an agent by name."""

import ast
from pathlib import Path

import pytest

import dsh_handoff
from dsh_handoff.agents.registry import GUESTS, TITLES

PACKAGE = Path(dsh_handoff.__file__).parent
GUEST_PACKAGES = tuple(f"dsh_handoff.agents.{name}" for name in GUESTS)


def lines_that_know_an_agent(source):
    for node in ast.walk(ast.parse(source)):
        compared = [node.left, *node.comparators] if isinstance(node, ast.Compare) else []
        compared += [node.value] if isinstance(node, ast.MatchValue) else []
        values = (inner for part in compared for inner in getattr(part, "elts", [part]))
        if any(isinstance(value, ast.Constant) and value.value in TITLES for value in values):
            yield node.lineno
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith(GUEST_PACKAGES):
            yield node.lineno


@pytest.mark.parametrize(
    "source",
    ['agent == "codex"', 'agent in ("pi", "qwen")', "from dsh_handoff.agents.claude.reader import X"],
)
def test_the_check_sees_a_branch_on_a_name(source):
    assert list(lines_that_know_an_agent(source)) == [1]


def test_no_module_outside_agents_branches_on_an_agents_name():
    generic = (path for path in PACKAGE.rglob("*.py") if not path.is_relative_to(PACKAGE / "agents"))
    assert [
        (path.name, line) for path in generic for line in lines_that_know_an_agent(path.read_bytes())
    ] == []
