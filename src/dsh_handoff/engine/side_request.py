"""Asking a model for the narrative, in a request that the session's log does not keep.

On the session's own provider the request continues the last one, so that the provider's cache holds. Another
provider has never seen the session, and gets only redacted text.
"""

from collections import deque

from msgspec.structs import replace

from dsh_handoff.brief.narrative import HEADINGS, Narrative, narrative_fields, parse_narrative
from dsh_handoff.brief.shorten import end_of
from dsh_handoff.config import Config
from dsh_handoff.engine.compaction.note import ledger_note
from dsh_handoff.engine.compaction.surface import Surfaces
from dsh_handoff.engine.features import NARRATIVE
from dsh_handoff.engine.host import Hold, Host, HostFailed, SessionState, message
from dsh_handoff.engine.model_replies import Reply, failure_with_remedy
from dsh_handoff.engine.model_requests import Abort, ModelLimits, ModelRequests
from dsh_handoff.engine.services import Services
from dsh_handoff.errors import HandoffError
from dsh_handoff.phrase import Language, Phrase
from dsh_handoff.sessions.marker import NOTICE_KIND
from dsh_handoff.sessions.records import decode_or_none
from dsh_handoff.store.journal import Model

# What another provider gets of the transcript, beside the ledger: about 30,000 tokens.
_RECENT_CHARS = 120_000
# Enough for the notes alone, however full the window is.
_LEAST_REPLY_TOKENS = 4096
# Kept free of the window, for our prompt and for the error in DSH's estimate.
_WINDOW_MARGIN_TOKENS = 4096
# Asked for handoff notes, a model may well reach for the tool that takes them.
_TOOLS_WITH_NARRATIVE = ("session_handoff", "handoff_session")
_INSTRUCTION = Phrase(
    "Write handoff notes for a new session that will carry on this work and cannot see it. Call no tool. "
    "{scope} Be brief, claim only what happened, and write no secret. Answer in Markdown with these "
    "headings alone, leaving out empty ones, and a list under each except the first two and the last:\n"
    "{headings}",
    "请为接手这项工作、但看不到本会话的新会话写交接笔记。不要调用工具。{scope}"
    "要简短，只写确实发生的事，不要写任何密钥。用 Markdown 回答，只用下列标题，没有内容的省略；"
    "除前两个和最后一个外，每个标题下用列表：\n{headings}",
)
_BESIDE_LEDGER = Phrase(
    "The user's messages, changed files, commands and todos are passed on separately, so do not repeat them.",
    "用户消息、改动的文件、命令和待办会另行传递，不必重复。",
)
TO_BE_COMMITTED = Phrase(
    "The notes will be committed to the repository, without the user's messages: under Decisions, state in "
    "your own words every requirement and rule of the user's that still holds. Quote no message and no "
    "command output. Changed files, commands and todos are added for you.",
    "笔记会提交到仓库，且不附带用户消息：请在“决策”下用你自己的话写出用户仍然有效的每条要求和规则。"
    "不要引用消息原文或命令输出。改动的文件、命令和待办会自动附上。",
)
_FOCUS = Phrase("The user wants the next session to focus on: {focus}", "用户希望下个会话的重点是：{focus}")
_NO_SUCH_PROVIDER = Phrase(
    "`summarizationProvider` must be a provider that DSH has: {known}.",
    "`summarizationProvider` 必须是 DSH 中已有的提供方：{known}。",
)


class SideRequestFailed(HandoffError):
    """There is no narrative. The message is whole sentences: the cause, then what mends it."""


class SideRequestAborted(SideRequestFailed):
    def __init__(self) -> None:
        super().__init__("The request to the model was stopped.", "向模型发出的请求已停止。")


def provider_problem(host: Host, provider: object) -> Phrase | None:
    """Names a configured provider that DSH lacks. Not checked at the start, since one may load after us."""
    if provider and provider not in (known := host.providers()):
        return _NO_SUCH_PROVIDER.filled(known=", ".join(known))
    return None


def ask_for_narrative(
    services: Services,
    state: SessionState,
    focus: str = "",
    hold: Hold | None = None,
    scope: Phrase = _BESIDE_LEDGER,
    abort: Abort | None = None,
) -> Narrative:
    """Asks, and retries as a turn would. `abort` ends that at once, as does cancelling the held session."""
    if cause := NARRATIVE.why_off(services.host.missing_services()):
        raise SideRequestFailed(*cause)
    config, requests = services.config, ModelRequests(services.host)
    configured = Model(config.summarization_provider, config.summarization_model)
    # Not a model that was only picked since: it has no cache, and its provider has not seen the session.
    own = requests.last_model(state.id) or state.model
    model = configured if configured.provider else own
    if model is None:
        raise SideRequestFailed("No model is set. Choose one in DSH.", "尚未设置模型。请在 DSH 中选择一个。")
    with_history = own is not None and model.provider == own.provider
    prompt = message(_prompt(services, state, focus, scope, with_history), NOTICE_KIND)
    try:
        limits = requests.model_limits(state.id, model)
    except HostFailed:
        raise _failed(Reply("error", failure="UNKNOWN_MODEL")) from None
    reply = requests.ask(
        state.id,
        prompt,
        model,
        max_tokens=_room(config, limits, with_history),
        with_history=with_history,
        retry_policy=limits.retry_policy,
        hold=hold,
        abort=abort or Abort(),
    )
    return _narrative_in(reply)


def _prompt(services: Services, state: SessionState, focus: str, scope: Phrase, with_history: bool) -> str:
    surface = Surfaces(services.host.connection).surface(state.id)
    # The history lacks what was compacted away if its note is late, or is switched off.
    lost = f"{ledger_note(services, surface).text}\n\n" if with_history and surface.owed == "ledger" else ""
    with services.publisher(state.id) as publisher:
        contents = services.compose(publisher, state, None, focus)
        instruction = _instruction(contents.language, scope, contents.focus)
        if with_history:
            return lost + instruction
        recent = b"".join(deque(publisher.digest.transcript(), maxlen=2)).decode()
        ledger = publisher.brief(publisher.open("document"), contents).text
    return "\n\n".join([ledger, end_of(recent, _RECENT_CHARS), instruction])


def _instruction(language: Language, scope: Phrase, focus: str) -> str:
    headings = "\n".join(f"## {name(language)}" for field, name in HEADINGS.items() if field != "reason")
    wish = f"\n\n{_FOCUS(language, focus=focus)}" if focus else ""
    return _INSTRUCTION(language, scope=scope(language), headings=headings) + wish


def _room(config: Config, limits: ModelLimits, with_history: bool) -> int:
    """The reply's limit in tokens. A provider refuses more than the model, or its window, has to give."""
    room = config.max_tokens
    if room == Config().max_tokens and limits.max_output:
        room = min(room, limits.max_output)
    if limits.window:
        asked = limits.session_tokens if with_history else _RECENT_CHARS // 3 + config.brief_max_tokens
        room = min(room, max(limits.window - asked - _WINDOW_MARGIN_TOKENS, _LEAST_REPLY_TOKENS))
    return room


def _narrative_in(reply: Reply) -> Narrative:
    if reply.finish == "aborted":
        raise SideRequestAborted
    if reply.finish not in ("stop", "tool-calls"):
        raise _failed(reply)
    narrative = parse_narrative(reply.text)
    if reply.calls and narrative.summary == reply.text.strip():
        narrative = Narrative()  # Only a word before the call, such as "Let me check".
    for call in reply.calls:
        if call.name in _TOOLS_WITH_NARRATIVE:
            narrative = replace(narrative, **narrative_fields(decode_or_none(call.arguments, dict) or {}))
    if narrative == Narrative():
        raise _failed(reply)
    return narrative


def _failed(reply: Reply) -> SideRequestFailed:
    return SideRequestFailed(*failure_with_remedy(reply))
