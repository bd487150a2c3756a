import sys

import pytest

from tests.agents.scratch import Scratch


@pytest.fixture
def new_scratch(workspace):
    if sys.platform == "win32":
        pytest.skip("the agents are driven through a POSIX terminal")
    made = []

    def make(home):
        made.append(Scratch(home, workspace))
        return made[-1]

    yield make
    for scratch in made:
        scratch.model.close()


@pytest.fixture
def scratch(new_scratch, tmp_path):
    return new_scratch(tmp_path / "home")
