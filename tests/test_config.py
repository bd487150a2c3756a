import msgspec
import pytest

from dsh_handoff.config import Config, parse_config
from dsh_handoff.engine.surface import surface
from dsh_handoff.errors import BadInput
from tests.support.host import CHECKOUT


def test_the_plugins_copy_of_the_schema_is_current():
    assert (CHECKOUT / "plugin/surface.json").read_text("utf-8") == surface()


def test_the_manual_gives_every_setting_with_its_default():
    rows = [
        line.split("|")[1:3]
        for line in (CHECKOUT / "docs/configuration.md").read_text("utf-8").splitlines()
        if line.startswith("| `")
    ]
    documented = {key.strip(" `"): msgspec.json.decode(default.strip(" `")) for key, default in rows}
    assert documented == msgspec.to_builtins(Config())


@pytest.mark.parametrize(
    "values",
    [
        {"turnSoft": 3},
        {"turnsSoft": 2.5},
        {"turnsSoft": 0},
        {"turnsSoft": "3"},
        {"contextSoft": 60},
        {"language": "fr"},
        {"transcript": "no"},
        {"handoffDir": "../elsewhere"},
        {"handoffDir": "/tmp"},
        {"handoffDir": "C:\\notes"},
        {"summarizationModel": "alone"},
    ],
    ids=str,
)
def test_a_bad_setting_is_refused_by_name(values):
    with pytest.raises(BadInput, match=next(iter(values))):
        parse_config(values)
