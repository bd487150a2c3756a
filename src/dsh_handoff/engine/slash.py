"""The `/handoff` command. Its answers are for the user; the model never sees them."""

from collections.abc import Callable

from dsh_handoff.brief.language import Language, Phrase, choose_language
from dsh_handoff.engine.entry_points import CommandCall, Invocation, Subcommand
from dsh_handoff.engine.handoff.hand_off import Request, Result
from dsh_handoff.engine.handoff.without_tool_call import hand_off_now
from dsh_handoff.engine.relocation import commands as relocation_commands
from dsh_handoff.engine.services import Services
from dsh_handoff.engine.snapshot import commands as snapshot_commands
from dsh_handoff.errors import BadInput
from dsh_handoff.pipeline.pressure import Reading

_STATUS = Phrase(
    "Pressure: {r.level}. {r.turns} turns, {r.steps} steps, context {r.context_share:.0%} "
    "({r.context_tokens:,} tokens), {r.total_tokens:,} tokens in all, cache hit rate {r.cache_hit_rate:.0%}.",
    "会话压力：{r.level}。{r.turns} 轮，{r.steps} 步，上下文 {r.context_share:.0%}"
    "（{r.context_tokens:,} tokens），累计 {r.total_tokens:,} tokens，缓存命中率 {r.cache_hit_rate:.0%}。",
)
_QUIET = Phrase(
    "Pressure notes and automatic handoff are off in this session.", "本会话已关闭压力提示和自动交接。"
)
_NOT_QUIET = Phrase("Pressure notes are on in this session.", "本会话已开启压力提示。")
_HANDED_OFF = Phrase("Handed off to {session}. Document: {path}", "已交接给 {session}。文档：{path}")
_ALREADY = Phrase("Already handed off to {session}. Document: {path}", "此前已交接给 {session}。文档：{path}")
_FROM_LEDGER = Phrase("The brief was made from the log alone.", "简报仅由日志生成。")
_NOT_CARRIED = Phrase("Not carried over: {what}", "未能带过去：{what}")


def report(result: Result, request: Request, language: Language) -> str:
    outcome = _ALREADY if result.status == "reused" else _HANDED_OFF
    lines = [outcome(language, session=result.new_session_id, path=result.handoff_path)]
    lines += [f"{getattr(note, language)} {_FROM_LEDGER(language)}" for note in request.notes]
    return "\n".join(lines + [_NOT_CARRIED(language, what=what) for what in result.not_carried])


def _now(call: Invocation) -> str:
    request = Request(session_id=call.session_id, narrative=None, by="user", focus=call.argument)
    return report(*hand_off_now(call.services, request), call.language)


def _set_quiet(call: Invocation, quiet: bool) -> str:
    call.services.store.set_quiet(call.session_id, quiet)
    return (_QUIET if quiet else _NOT_QUIET)(call.language)


SUBCOMMANDS = (
    Subcommand("now [focus]", Phrase("continue in a fresh session", "交接到新会话"), _now),
    *snapshot_commands.SUBCOMMANDS,
    *relocation_commands.SUBCOMMANDS,
    Subcommand(
        "off",
        Phrase("no pressure notes or automatic handoff here", "本会话不再提示压力，也不自动交接"),
        lambda call: _set_quiet(call, True),
    ),
    Subcommand("on", Phrase("switch them back on", "重新开启"), lambda call: _set_quiet(call, False)),
)


def run_command(services: Services, call: CommandCall, reading: Callable[[], Reading]) -> str:
    word, argument = [*call.input.strip().split(maxsplit=1), "", ""][:2]
    with services.digest(call.session_id) as digest:
        spoken = [words.said.text for words in digest.ledger().words]
        inherited = services.store.contents(digest.received[-1]) if digest.received else None
    language = choose_language(services.config.language, [*spoken, argument])
    if inherited and not spoken and services.config.language == "auto":
        language = inherited.language
    usage = "\n".join(f"/handoff {sub.usage}: {sub.purpose(language)}" for sub in SUBCOMMANDS)
    if not word:
        quiet = f" {_QUIET(language)}" if services.store.is_quiet(call.session_id) else ""
        return f"{_STATUS(language, r=reading())}{quiet}\n{usage}"
    for subcommand in SUBCOMMANDS:
        name, _, takes = subcommand.usage.partition(" ")
        if name == word.lower() and (takes or not argument):
            return subcommand.run(Invocation(services, call.session_id, argument, language))
    raise BadInput(usage)
