"""Asking a model for the narrative, in one request that the session's log does not keep."""

from collections import deque

from dsh_handoff.brief.language import Language, Phrase
from dsh_handoff.brief.narrative import HEADINGS, Narrative, parse_narrative
from dsh_handoff.brief.shorten import end_of
from dsh_handoff.engine.host import Hold, HostFailed, SessionState, message
from dsh_handoff.engine.services import Services
from dsh_handoff.errors import HandoffError
from dsh_handoff.sessions.marker import NOTICE_KIND
from dsh_handoff.store.journal import Model

# What another provider gets of the transcript, beside the ledger: about 30,000 tokens.
_RECENT_CHARS = 120_000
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


class SideRequestFailed(HandoffError):
    """Its message is the cause alone, to be put into a sentence."""


def ask_for_narrative(
    services: Services,
    state: SessionState,
    focus: str = "",
    hold: Hold | None = None,
    scope: Phrase = _BESIDE_LEDGER,
) -> Narrative:
    config = services.config
    configured = Model(config.summarization_provider, config.summarization_model)
    # Not a model that was only picked since: it has no cache, and its provider has not seen the session.
    own = services.host.last_model(state.id) or state.model
    model = configured if configured.provider else own
    if model is None:
        raise SideRequestFailed("no model is set")
    own_provider = own is not None and model.provider == own.provider
    with services.publisher(state.id) as publisher:
        contents = services.compose(publisher, state, None, focus)
        parts = [_instruction(contents.language, scope, contents.focus)]
        if not own_provider:
            recent = b"".join(deque(publisher.digest.transcript(), maxlen=2)).decode()
            ledger = publisher.brief(publisher.open("document"), contents).text
            parts = [ledger, end_of(recent, _RECENT_CHARS), *parts]
    prompt = message("\n\n".join(parts), NOTICE_KIND)
    try:
        reply = services.host.ask(state.id, prompt, model, config.max_tokens, own_provider, hold)
    except HostFailed:
        # A provider's message can quote the request.
        raise SideRequestFailed("the request could not be sent") from None
    if reply.finish == "max-tokens":
        raise SideRequestFailed(f"the reply was cut off at maxTokens ({config.max_tokens})")
    if reply.finish != "stop":
        raise SideRequestFailed(f"the request ended with {reply.failure or reply.finish}")
    narrative = parse_narrative(reply.text)
    if narrative == Narrative():
        raise SideRequestFailed("the reply was empty")
    return narrative


def _instruction(language: Language, scope: Phrase, focus: str) -> str:
    headings = "\n".join(f"## {name(language)}" for field, name in HEADINGS.items() if field != "reason")
    wish = f"\n\n{_FOCUS(language, focus=focus)}" if focus else ""
    return _INSTRUCTION(language, scope=scope(language), headings=headings) + wish
