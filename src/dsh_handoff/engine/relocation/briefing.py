"""The brief of a copy or a move: the usual one, with notes on what a new workspace changes."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from dsh_handoff.brief import wording
from dsh_handoff.brief.contents import Contents
from dsh_handoff.brief.key_files import named_file
from dsh_handoff.brief.markdown import code
from dsh_handoff.brief.narrative import narrative_text
from dsh_handoff.engine.host import SessionState
from dsh_handoff.engine.services import Services
from dsh_handoff.git import Git, GitFailed
from dsh_handoff.phrase import Language, Phrase
from dsh_handoff.pipeline.boundary import redacted
from dsh_handoff.pipeline.repository import take_baseline
from dsh_handoff.redaction import local_redactor
from dsh_handoff.store.journal import Handoff
from dsh_handoff.store.journal_writer import JournalWriter
from dsh_handoff.store.relocations import Relocation

_ARRIVED = {
    "copy": Phrase(
        "The copy that was asked for is done, and this is the new session. The original stays as it is, "
        "with its queued messages, its goal, and any jobs or subagents.",
        "所要求的复制已经完成，这里就是新会话。原会话保持不变，其排队消息、目标、后台任务和子代理都留在原处。",
    ),
    "move": Phrase("The move that was asked for is done.", "所要求的迁移已经完成。"),
}
ID_CHANGED = Phrase(
    "This version of DSH cannot move a session, so it is copied and the original is archived. "
    "Its id changes to {session}.",
    "此版本的 DSH 无法迁移会话，因此改为复制并归档原会话。会话 id 变为 {session}。",
)
_OLD_WORKSPACE = Phrase(
    "The workspace is now {new}. Earlier relative paths, in the history and in this brief, belong to the "
    "old workspace, {old}, as do the commands and the Git state below. No file was copied.",
    "工作区现在是 {new}。历史和本简报中此前的相对路径都属于旧工作区 {old}，下文的命令和 Git 状态也是如此。"
    "没有复制任何文件。",
)
_CITED = Phrase("Cited below, and found in the old workspace:", "下文提到、位于旧工作区的文件：")
_MISSING = Phrase("Cited earlier or below, and missing:", "此前或下文提到、但已不存在的文件：")

_SPAN_OR_WORD = re.compile(r"`([^`\n]{1,300})`|([^\s`'\"()\[\]<>*,;，。；：、（）“”]+)")
_LINE_NUMBER = re.compile(r"(?::\d+){0,2}[.:!?]?$")
_MAX_PATH_CHARS = 300
_NOTES = (".md", ".txt")
# Notes are never cut, so each list keeps to about a twentieth of the brief's budget.
_TOKENS_PER_LISTED_CHAR = 6


def write_brief(
    services: Services, journal: JournalWriter, relocation: Relocation, state: SessionState
) -> None:
    """Writes the brief. Its copies go to the target, so that the source's workspace stays as it is."""
    handoff = journal.handoff
    session_id, settings = handoff.successor.id, handoff.successor.settings
    target, old = Path(settings.cwd), Path(state.cwd or "")
    notes = [_ARRIVED[handoff.kind], *(Phrase(*note) for note in relocation.notes)]
    whole = relocation.history == "full"
    with services.publisher(state.id) as publisher:
        digest = publisher.digest
        contents = services.compose(publisher, state, relocation.narrative, notes=notes, with_live_work=False)
        language, more = contents.language, []
        if handoff.kind == "move" and session_id != state.id:
            more.append(ID_CHANGED(language, session=code(session_id)))
        if target != old:
            more.append(_OLD_WORKSPACE(language, new=code(str(target)), old=code(str(old))))
            found, missing = _cited_paths(contents, [Path(state.working_directory or old), old], target)
            missing += [spill for spill in digest.spills if whole and not os.path.lexists(spill)]
            room = services.config.brief_max_tokens // _TOKENS_PER_LISTED_CHAR
            more += [*_listed(_CITED, found, room, language), *_listed(_MISSING, missing, room, language)]
        all_notes = (*contents.notes, *redacted(more, digest.redactor))
        contents = replace(contents, notes=all_notes, has_history=whole)
        journal.handoff = publisher.publish(handoff, contents, None if state.read_only else target).handoff


def note_baseline(services: Services, handoff: Handoff) -> None:
    """Later briefs tell the session's own changes from those that the target already had."""
    session_id, settings = handoff.successor.id, handoff.successor.settings
    with suppress(GitFailed, OSError):
        git = Git(Path(settings.cwd), services.config.git_timeout_ms)
        services.store.save_baseline(session_id, take_baseline(git, time.time(), local_redactor()))


def _cited_paths(contents: Contents, bases: Sequence[Path], target: Path) -> tuple[list[str], list[str]]:
    """Of the paths in the plan and the narrative: those left behind, made absolute, and those nowhere."""
    plan, narrative = contents.ledger.plan, contents.narrative
    text = f"{plan.text if plan else ''}\n{narrative_text(narrative, 'en') if narrative else ''}"
    found, missing = [], []
    for name in dict.fromkeys(_path_names(text)):
        path = os.path.expanduser(name)  # noqa: PTH111
        if left := next((base / path for base in bases if os.path.lexists(base / path)), None):
            found += [] if Path(path).is_absolute() else [str(left)]
        elif _is_surely_a_file(name) and not os.path.lexists(target / path):
            missing.append(name)
    return found, missing


def _is_surely_a_file(name: str) -> bool:
    """`and/or` is none, and `os.path` need not be."""
    path = Path(name)
    return named_file(name) == name and bool(path.suffix) and (len(path.parts) > 1 or path.suffix in _NOTES)


def _path_names(text: str) -> Iterator[str]:
    for span, word in _SPAN_OR_WORD.findall(text):
        if len(name := span or word) <= _MAX_PATH_CHARS and "://" not in name:
            name = _LINE_NUMBER.sub("", name)
            if re.search(r"\w", name) and re.search(r"[./\\]", name):
                yield name


def _listed(heading: Phrase, paths: Sequence[str], room: int, language: Language) -> Iterator[str]:
    paths = list(dict.fromkeys(paths))
    lines: list[str] = []
    for path in paths:
        if (room := room - len(path)) < 0:
            lines.append(f"- {wording.MORE(language, count=len(paths) - len(lines))}")
            break
        lines.append(f"- {code(path)}")
    if lines:
        yield "\n".join([heading(language), *lines])
