"""Adding our entries to a JSON file and taking them out again gives back every byte."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_handoff.agents.json_text import edited_json
from dsh_handoff.agents.protocol import Commands
from dsh_handoff.agents.server_entry import set_server
from dsh_handoff.agents.session_start import with_hook

COMMANDS = Commands(["python", "-m", "dsh_handoff", "hook"], ["python", "mcp"])


def edited(text, commands):
    return edited_json(with_hook(text, commands), lambda settings: set_server(settings, commands))


def content(text):
    found = {}
    edited_json(text, lambda settings: found.update(json.loads(json.dumps(settings))))
    return found


def assert_comes_back(text):
    installed = edited(text, COMMANDS)
    assert content(installed)["mcpServers"]["dsh-handoff"]["args"] == ["mcp"]
    assert content(installed)["hooks"]["SessionStart"][-1]["matcher"] == "compact"
    assert edited(installed, COMMANDS) == installed
    assert edited(edited(installed, Commands(["moved", *COMMANDS.hook[1:]], ["moved"])), None) == text


@pytest.mark.parametrize(
    "text",
    [
        "",
        "{}",
        "{}\n",
        "{\n}\n",
        "// Only a comment\n{}",
        "{\n  // Only a comment\n}\n",
        '{"mcpServers": {}, "hooks": {"SessionStart": []}}',
        '{\n  "mcpServers": {},\n  "hooks": {}\n}',
        '{\n  "url": "http://a/*b*/", // Why, and "how"\n  "n": 1.0e3, /* , */\n}\n',
        '{\r\n\t"a": [1, 2,], "a": "\\u00e9" // Twice\r\n}',
    ],
)
def test_examples(text):
    assert_comes_back(text)


GAPS = st.sampled_from(["", " ", "\n  ", "\r\n", ' // a, "b": {\n', "/* ] , */"])
MEMBERS = {
    "a": ['"//"', "[]", "{}", "[1 , 2]"],
    "mcpServers": ["{}", "{ }", '{"own": {"command": "x"},}', "{ // None\n}"],
    "hooks": ["{}", '{"Stop": []}', '{"SessionStart": [ ]}', '{\n"SessionStart": [\n{"hooks": []}\n]}'],
}


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(list(MEMBERS)), unique=True), st.booleans(), st.data())
def test_any_layout(keys, trailing_comma, data):
    def spaced(*tokens):
        return "".join(data.draw(GAPS) + token for token in tokens)

    members = [spaced(f'"{key}"', ":", data.draw(st.sampled_from(MEMBERS[key])), "") for key in keys]
    assert_comes_back(spaced("{", ",".join(members) + "," * (trailing_comma and bool(keys)), "}", ""))


def test_what_is_added_after_our_entry_stays():
    installed = json.loads(edited("", COMMANDS))
    installed["mcpServers"]["own"] = {}
    assert json.loads(edited(json.dumps(installed, indent=2), None)) == {"mcpServers": {"own": {}}}
