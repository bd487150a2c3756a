"""Commands and their results, as the lines of a brief. Each check has one, with its latest verdict."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from dsh_handoff.brief.budget import Entry, Rank
from dsh_handoff.brief.checks import claims
from dsh_handoff.brief.checks.stale import loose_ends, worth_showing
from dsh_handoff.brief.checks.standing import Run, runs_of, standing
from dsh_handoff.brief.commands import Command
from dsh_handoff.brief.markdown import code, fenced
from dsh_handoff.brief.refs import pointer
from dsh_handoff.brief.shorten import clip
from dsh_handoff.phrase import Language, Phrase

_LEADING_LINES = 8
_MAX_LOOSE_ENDS = 3
_MAX_OLD_PASSES = 6
_MAX_OUTPUTS = 2
_LINE_CHARS = 140

_OUTCOME = {
    "passed": Phrase("passed", "通过"),
    "failed": Phrase("failed", "失败"),
    "unknown": Phrase("outcome unknown", "结果未知"),
    "running": Phrase("still running", "仍在运行"),
}
_EXIT = Phrase("exit {code}", "退出码 {code}")
_IN_DIRECTORY = Phrase("{command} in {directory}", "{command}（目录 {directory}）")
_MORE = Phrase(" and {count} more", "，另有 {count} 个")
_EDITED_SINCE = Phrase(", out of date: files changed after it ran", "，已过时：运行后文件又有改动")
_OLD_PASSES = Phrase(
    "Passed, but out of date, as files changed since:", "曾通过，但已过时（此后文件又有改动）："
)
_OUTPUT_ENDS = Phrase(", output ends:", "，输出结尾：")
_LOGGED = Phrase("Log: {command}: {result}", "日志：{command}：{result}")
_CONTRADICTED = Phrase("**Contradicted.** ", "**与日志矛盾。** ")


class _Line(NamedTuple):
    command: Command
    text: str
    output: str = ""


def command_entries(commands: Sequence[Command], language: Language, root: str | None) -> Iterator[Entry]:
    """Oldest first. Directories under `root` are shown relative to it."""
    others = list(islice(loose_ends(commands), _MAX_LOOSE_ENDS))
    runs = worth_showing(standing(runs_of(commands, root)))
    old_passes = [run for run in runs if run.check.outcome == "passed" and run.command.edited_since]
    if len(old_passes) > 1:
        runs = [run for run in runs if run not in old_passes]
        names = ", ".join(_name(run, language) for run in old_passes[-_MAX_OLD_PASSES:])
        yield Entry([(Rank.EVIDENCE, f"- {_OLD_PASSES(language)} {names}")], _LEADING_LINES)
    lines = [
        _check_line(run, language)
        for run in runs
        if run.check.outcome != "unknown" or run.command not in others
    ]
    lines += [_command_line(command, language) for command in others]
    places = {id(command): place for place, command in enumerate(commands)}
    lines.sort(key=lambda line: places[id(line.command)])
    with_output = [line for line in lines if line.output][-_MAX_OUTPUTS:]
    for place, line in enumerate(lines):
        age = len(lines) - place
        rank = Rank.EVIDENCE if age <= _LEADING_LINES else Rank.DETAIL
        forms = [(rank, line.text)]
        if line in with_output:
            forms.append((rank, f"{line.text}{_OUTPUT_ENDS(language)}\n{fenced(line.output, 'output')}"))
        yield Entry(forms, age)


def logged_result(claim: str, commands: Sequence[Command], language: Language, root: str | None) -> str:
    """What the log says of a claim, as a line under it. Empty where it names no command that ran."""
    run = claims.logged_run(claim, runs_of(commands, root))
    if run is None:
        return ""
    line = _LOGGED(language, command=_name(run, language), result=_result(run, language))
    return f"\n  - {_CONTRADICTED(language) if claims.is_contradicted(claim, run) else ''}{line}"


def _check_line(run: Run, language: Language) -> _Line:
    check, command = run.check, run.command
    text = f"- {_name(run, language)}: {_result(run, language)}"
    if check.outcome == "passed":
        return _Line(command, text)
    is_unexplained = check.outcome == "failed" and not check.failures and not command.edited_since
    return _Line(command, text + pointer(command.ref), command.output_end if is_unexplained else "")


def _command_line(command: Command, language: Language) -> _Line:
    result = (
        _EXIT(language, code=command.exit_code) if command.exit_code else _OUTCOME[command.outcome](language)
    )
    text = f"- {code(command.line)}: {result}{pointer(command.ref) if command.went_wrong else ''}"
    return _Line(command, text, command.output_end)


def _name(run: Run, language: Language) -> str:
    command, directory = code(clip(run.check.line, _LINE_CHARS)), run.check.directory
    return _IN_DIRECTORY(language, command=command, directory=code(directory)) if directory else command


def _result(run: Run, language: Language) -> str:
    """Such as "failed (2 failed, 7 passed: `test_a`, `test_b`)"."""
    check = run.check
    text = _OUTCOME["running" if run.command.is_running else check.outcome](language)
    names = ", ".join(map(code, check.failures))
    names += _MORE(language, count=check.more_failures) if check.more_failures else ""
    counts = check.counts or (_EXIT(language, code=check.exit_code) if check.exit_code else "")
    if details := ": ".join(filter(None, (counts, names))):
        text += f" ({details})"
    return text + _EDITED_SINCE(language) if run.command.edited_since else text
