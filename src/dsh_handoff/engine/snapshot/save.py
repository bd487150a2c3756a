"""`/handoff save`: one side request, then the document, written whole or not at all."""

import hashlib
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePath

from msgspec.structs import replace

from dsh_handoff.brief.contents import Contents
from dsh_handoff.brief.entries import relative
from dsh_handoff.brief.narrative import Narrative
from dsh_handoff.brief.snapshot.format import FORMAT, Header
from dsh_handoff.brief.snapshot.portable_paths import renamer
from dsh_handoff.brief.snapshot.read import largest_file, read_snapshot
from dsh_handoff.brief.snapshot.write import Change, Draft
from dsh_handoff.engine.host import SessionState
from dsh_handoff.engine.services import Services
from dsh_handoff.engine.side_request import TO_BE_COMMITTED, SideRequestFailed, ask_for_narrative
from dsh_handoff.engine.snapshot.drift import SHORT_DIGITS, joint_fingerprint
from dsh_handoff.engine.snapshot.idle import kept_idle, to_confirm
from dsh_handoff.errors import BadInput, HandoffError, phrase_of
from dsh_handoff.git import NO_COMMIT, Git, GitFailed
from dsh_handoff.phrase import Language, Phrase
from dsh_handoff.pipeline.boundary import redacted
from dsh_handoff.pipeline.file_fingerprints import fingerprints
from dsh_handoff.pipeline.publish import Publisher
from dsh_handoff.redaction import count_placeholders, local_redactor
from dsh_handoff.sessions.marker import NOTICE_KIND
from dsh_handoff.store.document_file import DOCUMENT, MAX_REPLACED_BYTES, DocumentFile, TooLarge
from dsh_handoff.store.journal import Handoff
from dsh_handoff.store.saves import SavedState, keep_replaced, keep_save, repository_of

# A fingerprint of a file this small would let anybody test guesses at a secret in it.
_GUESSABLE_BYTES = 4096
# No change takes less room in the document, so those past the budget need not be read.
_LEAST_CHANGE_BYTES = 12
_PAST_ANY_EVENT = 2**31
_NOT_SAVED = Phrase("Not saved, and {document} is unchanged. {cause}", "未保存，{document} 没有改动。{cause}")
_NOT_WRITTEN = Phrase("{path} could not be written: {cause}", "无法写入 {path}：{cause}")
_READ_ONLY = Phrase("This session is read-only.", "本会话是只读的。")
_TOO_LARGE = Phrase(
    "It is too large to keep a copy of, so move it away first.", "它太大，无法保留副本，请先把它移走。"
)
_OVERTAKEN = Phrase(
    "A newer save got there first. This one is kept at {path}.",
    "一次更新的保存已先完成。本次保存的内容在 {path}。",
)
_CONFIRM = Phrase(
    "This session's handoff notes were saved to {document}. Tell the user so in one sentence. "
    "Call no tool and start no work.",
    "本会话的交接笔记已保存到 {document}。请用一句话向用户确认。不要调用工具，也不要开始任何工作。",
)


@dataclass(frozen=True)
class Saved:
    path: Path
    size: int
    shortened: bool
    redacted: int
    replaced: Path | None  # Where the store keeps the previous version.


@dataclass(frozen=True)
class _Moment:
    """What makes one save older than another is when it saw its session, not when its model answered."""

    time: float
    seq: int


def save(services: Services, session_id: str, language: Language) -> Saved:
    with kept_idle(services, session_id) as hold:
        state, workspace = _writable(services, session_id)
        document_file = DocumentFile(workspace)
        with services.digest(session_id) as digest:
            if not digest.did_work and not digest.received:
                raise HandoffError("This session has nothing to save yet.", "本会话还没有可保存的内容。")
        moment = _Moment(time.time(), services.host.events(session_id, _PAST_ANY_EVENT).end - 1)
        try:
            with services.operation.asking() as abort:
                narrative = ask_for_narrative(services, state, hold=hold, scope=TO_BE_COMMITTED, abort=abort)
        except SideRequestFailed as error:
            raise _not_saved(error.phrase) from None
        state, _ = _writable(services, session_id)  # The user may have narrowed it meanwhile.
        try:
            with (
                services.store.lock(f"save {document_file.root}"),
                services.publisher(session_id) as publisher,
            ):
                saved = _save(services, publisher, state, document_file, narrative, moment)
        except GitFailed as error:
            raise _not_saved(error.phrase) from None
        except OSError as error:
            path = error.filename or document_file.path
            raise _not_saved(_NOT_WRITTEN.filled(path=path, cause=phrase_of(error))) from None
        services.host.deliver(session_id, to_confirm(_CONFIRM(language, document=DOCUMENT), NOTICE_KIND))
    return saved


def _writable(services: Services, session_id: str) -> tuple[SessionState, Path]:
    state, workspace = services.source(session_id)
    if state.read_only:
        raise _not_saved(_READ_ONLY)
    return state, workspace


def _not_saved(cause: Phrase) -> HandoffError:
    return HandoffError(*_NOT_SAVED.filled(document=DOCUMENT, cause=cause))


def _save(
    services: Services,
    publisher: Publisher,
    state: SessionState,
    document_file: DocumentFile,
    narrative: Narrative,
    moment: _Moment,
) -> Saved:
    store, max_bytes = services.store, services.config.max_document_bytes
    try:
        previous = document_file.read(max(MAX_REPLACED_BYTES, largest_file(max_bytes)))
    except TooLarge:
        raise _not_saved(_TOO_LARGE) from None
    handoff = replace(publisher.tagged(publisher.open("save")), created_at=moment.time)
    contents = services.compose(publisher, state, narrative, with_live_work=False)
    draft, saved_state = _draft(publisher, handoff, _without_document(contents), document_file, moment)
    written = draft.write(max_bytes)
    services.operation.commit()
    data = written.text.encode()
    handoff = publisher.publish(handoff, contents, None).handoff
    stored = keep_save(store, handoff.id, data, saved_state)
    # Before the document, which must never name a record that is not there.
    store.save(replace(handoff.at("done"), handoff_path=str(stored)))
    if previous and _is_newer(previous, moment):
        raise _not_saved(_OVERTAKEN.filled(path=stored))
    replaced = None
    if previous:
        text = publisher.digest.redactor.redact(previous.decode(errors="surrogateescape"))
        replaced = keep_replaced(store, handoff.id, text.encode(errors="surrogateescape"))
    document_file.write(data)
    secrets = sum(count_placeholders(written.text).values())
    return Saved(document_file.path, len(data), written.shortened, secrets, replaced)


def _is_newer(document: bytes, moment: _Moment) -> bool:
    """A time still to come is a wrong clock or an edit, and must not block every save until then."""
    try:
        generated = read_snapshot(document, DOCUMENT, len(document)).generated_at
    except BadInput:
        return False
    return generated is not None and moment.time < generated <= time.time()


def _without_document(contents: Contents) -> Contents:
    ledger = contents.ledger
    files, others = (
        tuple(change for change in changes if not Path(change.path).match(DOCUMENT))
        for changes in (ledger.files, ledger.other_changes)
    )
    return replace(contents, ledger=replace(ledger, files=files, other_changes=others))


def _draft(
    publisher: Publisher, handoff: Handoff, contents: Contents, document_file: DocumentFile, moment: _Moment
) -> tuple[Draft, SavedState]:
    config, redactor = publisher.config, publisher.digest.redactor
    cwd = Path(handoff.source.cwd or document_file.root)
    git = Git(document_file.root, config.git_timeout_ms)
    state = git.state()
    # The format has room for 40 digits. In a SHA-256 repository they still name the commit.
    branch, head = (state.branch, state.head[: len(NO_COMMIT)]) if state else ("", NO_COMMIT)
    changes = [(str(status), status.paths) for status in document_file.other_changes(state)]
    digested = json.dumps(
        [branch, head, [line for line, _ in changes]], ensure_ascii=False, separators=(",", ":")
    )
    if state is None:  # Then the session's own edits are all that is known to have changed.
        edited = (relative(change.path, str(cwd)) for change in contents.ledger.files)
        changes = [("", (path,)) for path in edited if document_file.contains(path)]
    marks = fingerprints(document_file.root, (path for _, paths in changes for path in paths))
    listed = changes[: config.max_document_bytes // _LEAST_CHANGE_BYTES]
    public = _short_marks(document_file.root, marks, [path for _, paths in listed for path in paths])
    workspace = cwd.resolve().relative_to(document_file.root).as_posix()
    names, lines, branch, shown_workspace = redacted(
        ({path: path for path in marks}, [line for line, _ in changes], branch, workspace), redactor
    )
    header = Header(
        format=FORMAT,
        generated=datetime.fromtimestamp(moment.time, UTC)
        .isoformat(timespec="milliseconds")
        .replace("+00:00", "Z"),
        session=handoff.source.id,
        seq=str(moment.seq),
        workspace=shown_workspace,
        branch=branch,
        head=head,
        digest=hashlib.sha256(digested.encode()).hexdigest(),
    )
    places: dict[PurePath, str] = {Path.home(): "~", Path.home().resolve(): "~"}
    places |= {cwd: f"./{shown_workspace}".removesuffix("/."), document_file.root: "."}
    draft = Draft(
        handoff_id=handoff.id,
        tag=handoff.tag,
        header=header,
        contents=contents,
        changes=[
            Change(line, tuple((names[path], public.get(path)) for path in paths))
            for line, (_, paths) in zip(lines, changes, strict=True)
        ],
        rest=lambda start: joint_fingerprint(
            {path: marks[path] for _, paths in changes[start:] for path in paths}
        ),
        root=str(document_file.root),
        rename_places=renamer(places),
    )
    files = tuple((names[path], mark) for path, mark in marks.items())
    return draft, SavedState(repository_of(git, document_file.root), head, files)


def _short_marks(root: Path, marks: dict[str, str], paths: Sequence[str]) -> dict[str, str]:
    """The fingerprints that may be committed."""
    texts = [_small_text(root / path) for path in paths]
    # Not the session's redactor, which would go on to remove whatever it learns here.
    after = local_redactor().redact_all(texts)
    return {
        path: marks[path][:SHORT_DIGITS]
        for path, old, new in zip(paths, texts, after, strict=True)
        if old == new
    }


def _small_text(path: Path) -> str:
    try:
        small = not path.is_symlink() and path.is_file() and path.stat().st_size <= _GUESSABLE_BYTES
        return path.read_bytes().decode(errors="replace") if small else ""
    except OSError:
        return ""
