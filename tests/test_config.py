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
        {"handoffDir": "~/handoffs"},
        {"handoffDir": "$HOME/handoffs"},
        {"handoffDir": ".git"},
        {"handoffDir": "vendor/.GIT/notes"},
        {"handoffDir": " "},
        {"handoffDir": "notes /handoffs"},
        {"handoffDir": 3},
        {"maxDocumentBytes": 1},
        {"summarizationModel": "alone"},
    ],
    ids=str,
)
def test_a_bad_setting_is_refused_by_name(values):
    with pytest.raises(BadInput, match=next(iter(values))):
        parse_config(values)


def test_every_bad_setting_gets_a_plain_sentence_in_both_languages():
    values = {"tokensSoft": "200k", "contextSoft": 60, "turnSoft": 3, "transcript": "no", "turnsWatch": 2}
    with pytest.raises(BadInput) as refused:
        parse_config(values)
    english, chinese = (text.splitlines()[1:] for text in refused.value.phrase)
    assert english == [
        "`tokensSoft` must be a whole number, in digits, of at least 1.",
        "`contextSoft` must be a number from 0.01 to 1.",
        "`turnSoft` is not a setting. Remove it, or write `turnsSoft`.",
        "`transcript` must be `true` or `false`.",
    ]
    assert len(chinese) == 4
    assert not any(line.isascii() for line in chinese)


@pytest.mark.parametrize("folder", ["my notes/handoffs", "交接", "./notes/", ".github/handoffs", "a~b"])
def test_an_ordinary_folder_is_taken(folder):
    assert parse_config({"handoffDir": folder}).handoff_dir == folder
