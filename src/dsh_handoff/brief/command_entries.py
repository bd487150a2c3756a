"""Commands and their results, as the lines of a brief."""

from collections.abc import Iterator, Sequence

from dsh_handoff.brief import claims, wording
from dsh_handoff.brief.budget import Entry, Rank
from dsh_handoff.brief.commands import Command
from dsh_handoff.brief.language import Language, Phrase
from dsh_handoff.brief.markdown import code, fenced
from dsh_handoff.brief.refs import pointer

_LEADING_COMMANDS = 8
_EDITED_SINCE = Phrase(", out of date: files changed after it ran", "，已过时：运行后文件又有改动")
_OUTPUT_ENDS = Phrase(", output ends:", "，输出结尾：")
_LOGGED = Phrase("Log: {command}: {result}", "日志：{command}：{result}")
_CONTRADICTED = Phrase("**Contradicted.** ", "**与日志矛盾。** ")


def result_of(command: Command, language: Language, claimed: bool = False) -> str:
    outcome = wording.OUTCOME[command.outcome](language, code=command.exit_code)
    stale = command.edited_since and (claimed or claims.is_check(command))
    return outcome + _EDITED_SINCE(language) if stale else outcome


def commands_that_matter(commands: Sequence[Command]) -> list[Command]:
    return list(filter(claims.matters, commands))


def command_entries(ran: Sequence[Command], language: Language) -> Iterator[Entry]:
    commands = commands_that_matter(ran)
    for place, command in enumerate(commands):
        age = len(commands) - place
        line = f"- {code(command.line)}: {result_of(command, language)}"
        line += pointer(command.ref) if command.went_wrong else ""
        leading = age <= _LEADING_COMMANDS
        forms = [(Rank.EVIDENCE if leading else Rank.DETAIL, line)]
        if command.output_end:
            output = f"{_OUTPUT_ENDS(language)}\n{fenced(command.output_end, 'output')}"
            forms.append((Rank.EVIDENCE if leading else Rank.REPEAT, line + output))
        # The output is worth its room only for recent failures; the pointer reaches the others.
        yield Entry(forms if leading or claims.is_check(command) else forms[:1], age)


def logged_result(claim: str, commands: Sequence[Command], language: Language) -> str:
    command = claims.logged_run(claim, commands)
    if command is None:
        return ""
    line = _LOGGED(
        language,
        command=code(command.line),
        result=result_of(command, language, claimed=True),
    )
    contradicted = claims.is_contradicted(claim, command)
    return f"\n  - {_CONTRADICTED(language) if contradicted else ''}{line}"
