"""The commands of OpenCode that expand to a prompt: the user's own, skills, `/init` and `/review`."""

from collections.abc import Iterator

from dsh_handoff.agents.opencode import settings
from dsh_handoff.agents.templates import Template, expanded, prompt_events, templates_in
from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.sessions import calls
from dsh_handoff.sessions.events import Event

_INIT = "Create or update `AGENTS.md` for this repository.\n\nThe goal is"
_BEFORE_INIT_FOCUS, _AFTER_INIT_FOCUS = "(honor these):\n", "\n\n## How to investigate"
_END_OF_SKILL = lazy_pattern(
    r"\n\nBase directory for this skill: .*[/\\](.+)\nRelative paths in this skill .*"
)


def templates_for(directory: str | None) -> Iterator[Template]:
    for folder in settings.config_folders(directory):
        for name in ("command", "commands"):
            yield from templates_in(folder / name, "**/*.md")
    for config in settings.configs(directory):
        for name, command in calls.member(config, "command").items():
            yield Template(name, calls.string(command, "template"))


def typed_behind_subtask(command: str, prompt: str, templates: list[Template]) -> list[Event]:
    """For a command that runs in a subagent, whose name is logged."""
    own = [template for template in templates if template.command == command]
    if not own and command == "review":
        return expanded(command, [prompt.partition("\nInput: ")[2].partition("\n\n---")[0].strip()], prompt)
    return expanded(command, next(filter(None, (each.arguments_in(prompt) for each in own)), ()), prompt)


def typed_behind(prompt: str, templates: list[Template]) -> list[Event]:
    if prompt.startswith(_INIT):
        focus = prompt.partition(_BEFORE_INIT_FOCUS)[2].rpartition(_AFTER_INIT_FOCUS)[0]
        return expanded("init", [focus.strip()], prompt)
    if skill := _END_OF_SKILL.search(prompt):
        return expanded(skill[1], [prompt[skill.end() :].strip()], prompt)
    return prompt_events(prompt, templates)
