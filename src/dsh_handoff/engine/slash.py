"""The `/handoff` command. Its answers are for the user; the model never sees them."""

from collections.abc import Callable
from difflib import get_close_matches

from dsh_handoff.brief.language import choose_language
from dsh_handoff.engine.entry_points import CommandCall, Invocation, Subcommand
from dsh_handoff.engine.features import features_off
from dsh_handoff.engine.handoff.request import Request
from dsh_handoff.engine.handoff.without_tool_call import hand_off_now
from dsh_handoff.engine.operation_registry import Command, OperationRegistry
from dsh_handoff.engine.relocation import commands as relocation_commands
from dsh_handoff.engine.relocation.move import cancel_waiting_move
from dsh_handoff.engine.rpc import explain
from dsh_handoff.engine.services import Services
from dsh_handoff.engine.side_request import provider_problem
from dsh_handoff.engine.snapshot import commands as snapshot_commands
from dsh_handoff.errors import BadInput, HandoffError
from dsh_handoff.phrase import Language, Phrase, lines
from dsh_handoff.pipeline.pressure import Level, Reading

_STATUS = Phrase(
    "Pressure: {level}. {r.turns} turns, {r.steps} steps, context {r.context_share:.0%} "
    "({r.context_tokens:,} tokens), {r.total_tokens:,} tokens in all, cache hit rate {r.cache_hit_rate:.0%}.",
    "会话压力：{level}。{r.turns} 轮，{r.steps} 步，上下文 {r.context_share:.0%}"
    "（{r.context_tokens:,} tokens），累计 {r.total_tokens:,} tokens，缓存命中率 {r.cache_hit_rate:.0%}。",
)
_LEVELS_IN_CHINESE: dict[Level, str] = {
    "low": "低",
    "watch": "需要留意",
    "recommended": "建议交接",
    "urgent": "尽快交接",
}
_QUIET = Phrase(
    "Pressure notes and automatic handoff are off in this session.", "本会话已关闭压力提示和自动交接。"
)
_NOT_QUIET = Phrase("Pressure notes are on in this session.", "本会话已开启压力提示。")
_HANDED_OFF = Phrase("Handed off to {session}. Document: {path}", "已交接给 {session}。文档：{path}")
_ALREADY = Phrase("Already handed off to {session}. Document: {path}", "此前已交接给 {session}。文档：{path}")
_FOCUS_UNUSED = Phrase(
    "Your focus was not used. Tell it to that session, or choose “Hand off again” in the panel.",
    "你给的重点没有用到。请直接告诉那个会话，或在面板中选择“再次交接”。",
)
_CANCELLED = Phrase("Cancelled.", "已取消。")
_NOTHING_TO_CANCEL = Phrase("Nothing is under way that can be cancelled.", "没有可以取消的操作。")
_UNKNOWN = Phrase("`{word}` is not a word of /handoff.", "/handoff 没有 `{word}` 这个子命令。")
_MEANT = Phrase("{unknown} Did you mean `{word}`?", "{unknown}是想输入 `{word}` 吗？")
_TAKES_NOTHING = Phrase("`{word}` takes nothing after it.", "`{word}` 后面不能带内容。")
_NEEDS_TARGET = Phrase(
    "`{word}` needs a target: a directory, or a workspace's title.", "`{word}` 需要目标：目录或工作区名称。"
)
# More than this is no mistyped word, and may be something that was pasted.
_QUOTED_CHARS = 12


def _now(call: Invocation) -> str:
    services = call.services
    result = hand_off_now(
        services, Request(session_id=call.session_id, narrative=None, by="user", focus=call.argument)
    )
    if handoff := services.store.retiring_handoff(call.session_id):
        services.operation.warnings += handoff.left_behind
    if result.note:
        services.operation.warnings.append(_FOCUS_UNUSED)
    outcome = _ALREADY if result.status == "reused" else _HANDED_OFF
    return outcome(call.language, session=result.new_session_id, path=result.handoff_path)


def _cancel(call: Invocation) -> str:
    cancelled = [running.operation.cancel() for running in call.operations.running_in(call.session_id)]
    if not any(cancelled) and not cancel_waiting_move(call.services, call.session_id):
        raise HandoffError(*_NOTHING_TO_CANCEL)
    return _CANCELLED(call.language)


def _set_quiet(call: Invocation, quiet: bool) -> str:
    call.services.store.set_quiet(call.session_id, quiet)
    return (_QUIET if quiet else _NOT_QUIET)(call.language)


SUBCOMMANDS = (
    Subcommand("now [focus]", Phrase("continue in a fresh session", "交接到新会话"), _now, "handoff"),
    *snapshot_commands.SUBCOMMANDS,
    *relocation_commands.SUBCOMMANDS,
    Subcommand("cancel", Phrase("stop what is under way", "取消正在进行的操作"), _cancel),
    Subcommand(
        "off",
        Phrase("no pressure notes or automatic handoff here", "本会话不再提示压力，也不自动交接"),
        lambda call: _set_quiet(call, True),
    ),
    Subcommand("on", Phrase("switch them back on", "重新开启"), lambda call: _set_quiet(call, False)),
)
_BY_WORD = {subcommand.usage.partition(" ")[0]: subcommand for subcommand in SUBCOMMANDS}
_USAGE = lines(
    Phrase("/handoff {usage}: {purpose}", "/handoff {usage}: {purpose}").filled(
        usage=sub.usage, purpose=sub.purpose
    )
    for sub in SUBCOMMANDS
)


def run_command(
    services: Services, operations: OperationRegistry, call: CommandCall, reading: Callable[[], Reading]
) -> str:
    """Returns the answer. That, or the error, is in the one language that is chosen here."""
    word, argument = [*call.input.strip().split(maxsplit=1), "", ""][:2]
    # A focus is in the user's words, and a target is only a name.
    language = _language(services, call, argument if word.lower() == "now" else "")
    if not word:
        return f"{_status(services, call.session_id, reading(), language)}\n{_USAGE.text(language)}"

    try:
        subcommand = _subcommand(word.lower(), argument)

        def run(services: Services) -> str:
            answer = subcommand.run(Invocation(services, call.session_id, argument, language, operations))
            # The page colours a line by its sign, which also serves where there is no page.
            return "\n".join([answer, *(f"⚠ {each.text(language)}" for each in services.operation.warnings)])

        if kind := subcommand.operation:
            return operations.run(
                services,
                call.session_id,
                run,
                kind=kind,
                origin="command",
                command=Command(call.id, language),
            )
        return run(services)
    except (HandoffError, OSError) as error:
        raise HandoffError(*[explain(error, "command").text(language)] * 2) from error


def _language(services: Services, call: CommandCall, argument: str) -> Language:
    """Chooses the setting's language; or else Chinese, if the page or the user's own words are."""
    if services.config.language != "auto":
        return services.config.language
    if call.page_language == "zh":
        return "zh"
    with services.digest(call.session_id) as digest:
        spoken = [words.said.text for words in digest.ledger().words]
        inherited = services.store.contents(digest.received[-1]) if digest.received else None
    return inherited.language if inherited and not spoken else choose_language("auto", [*spoken, argument])


def _status(services: Services, session_id: str, reading: Reading, language: Language) -> str:
    level = Phrase(reading.level, _LEVELS_IN_CHINESE[reading.level])
    quiet = f" {_QUIET(language)}" if services.store.is_quiet(session_id) else ""
    problems = [
        provider_problem(services.host, services.config.summarization_provider),
        *features_off(services.host.missing_services()),
    ]
    warnings = (f"\n⚠ {problem.text(language)}" for problem in problems if problem)
    return _STATUS(language, r=reading, level=level) + quiet + "".join(warnings)


def _subcommand(word: str, argument: str) -> Subcommand:
    """Raises `BadInput` with what was wrong, and then the usage."""
    subcommand = _BY_WORD.get(word)
    if subcommand is None:
        problem = _UNKNOWN.filled(word=word if len(word) <= _QUOTED_CHARS else "…")
        for meant in get_close_matches(word[:_QUOTED_CHARS], _BY_WORD, n=1):
            problem = _MEANT.filled(unknown=problem, word=meant)
    elif argument and subcommand.usage == word:
        problem = _TAKES_NOTHING.filled(word=word)
    elif not argument and "<" in subcommand.usage:
        problem = _NEEDS_TARGET.filled(word=word)
    else:
        return subcommand
    raise BadInput(*lines([problem, _USAGE]))
