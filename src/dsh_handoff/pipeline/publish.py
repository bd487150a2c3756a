"""From a digest to the brief and its files. Every kind of handoff goes through here."""

import logging
import os
import time
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from dsh_handoff.brief.carrying import carry
from dsh_handoff.brief.contents import Contents
from dsh_handoff.brief.deliveries import DeliveryFold
from dsh_handoff.brief.document import Brief, Header, render
from dsh_handoff.brief.language import choose_language
from dsh_handoff.brief.ledger import LiveWork, net_changes
from dsh_handoff.brief.markdown import code
from dsh_handoff.brief.narrative import Narrative
from dsh_handoff.config import Config
from dsh_handoff.errors import phrase_of
from dsh_handoff.files import require_utf8, write_whole
from dsh_handoff.git import GitFailed
from dsh_handoff.phrase import Phrase
from dsh_handoff.pipeline.ancestry import Ancestry
from dsh_handoff.pipeline.authorship import Run
from dsh_handoff.pipeline.boundary import redacted
from dsh_handoff.pipeline.digest import Digest
from dsh_handoff.pipeline.old_secrets import recover_secrets
from dsh_handoff.pipeline.repository import OnDisk, baseline_of
from dsh_handoff.sessions.events import FileChange
from dsh_handoff.store.document_file import DOCUMENT
from dsh_handoff.store.fingerprints import inherit_secrets, keep_secrets
from dsh_handoff.store.journal import Handoff, Kind, new_handoff_id
from dsh_handoff.store.passages import free_section_tag, keep_superseded
from dsh_handoff.store.store import Store
from dsh_handoff.store.sweeping import sweep_earlier, sweep_saved_document
from dsh_handoff.store.transcript import capped, encode_passage
from dsh_handoff.store.workspace import prepare_copies

log = logging.getLogger(__name__)

_MARKS_KEPT = 100
_NO_GIT = Phrase(
    "Git's state, and with it edits made through the shell, is missing: {cause}",
    "缺少 Git 状态，因此也缺少通过 shell 做的改动：{cause}",
)
_SECRETS_FORGOTTEN = Phrase(
    "The secrets that earlier sessions removed could not be read from the store, as its key or their file is "
    "lost or damaged. One that this session used without a label may stand here or in the transcript.",
    "无法从存储中读取更早的会话移除过的机密（密钥或文件丢失、损坏）。本会话中不带标签使用的机密可能仍留在这里或会话记录中。",
)
_NO_TRANSCRIPT = Phrase(
    "The transcript could not be written: {cause} So recall cannot search the source session, and its "
    "numbered refs open nothing.",
    "无法写入会话记录：{cause}因此无法检索源会话，其中带编号的 ref 也打不开。",
)
_SECRET_WAS_SAVED = Phrase(
    "{document} held a value that has since turned out to be a secret, and it was removed there. If that "
    "file was committed, the secret is in Git's history, and the user should replace it.",
    "{document} 中有一个值后来被识别为机密，现已从中移除。"
    "如果该文件提交过，这个机密仍在 Git 历史中，用户应当更换它。",
)
_NO_SHELL_EDITS = Phrase(
    "Edits made through the shell may be missing from “Files changed”.",
    "“改动的文件”可能不含通过 shell 做的改动。",
)


class Published(Struct, frozen=True):
    handoff: Handoff  # As it was saved, with its paths.
    brief: Brief


class Publisher(Struct, frozen=True):
    store: Store
    config: Config
    digest: Digest

    def open(self, kind: Kind) -> Handoff:
        """A new journal record, linked to the handoffs that the session came from. Not yet saved."""
        ancestry, progress = self._ancestry(), self.digest.progress
        earlier_marks = [mark for parent in ancestry.parents for mark in parent.call_marks]
        user_wrote = self.digest.user_messages > 0
        return Handoff(
            id=new_handoff_id(self.digest.info.id),
            kind=kind,
            created_at=time.time(),
            source=self.digest.info,
            title=self.digest.redactor.sweep(self.digest.title),
            hop=ancestry.hop,
            parents=ancestry.parent_ids,
            lost=ancestry.lost,
            user_messages=self.digest.user_messages,
            idle_hops=0 if user_wrote or progress.goes_beyond(earlier_marks) else ancestry.idle_hops + 1,
            call_marks=() if user_wrote else (*earlier_marks, *progress.marks)[-_MARKS_KEPT:],
        )

    def counted_as_idle(self, handoff: Handoff) -> Handoff:
        """The record as a hop without progress, unless the user wrote."""
        return (
            handoff
            if self.digest.user_messages
            else replace(handoff, idle_hops=self._ancestry().idle_hops + 1)
        )

    def tagged(self, handoff: Handoff) -> Handoff:
        """The record with a tag for its brief's sections that no earlier brief has used."""
        return replace(handoff, tag=handoff.tag or free_section_tag(self.store, handoff.source.id))

    def compose(
        self,
        narrative: Narrative | None,
        *,
        focus: str = "",
        live: Sequence[LiveWork] = (),
        subagent_changes: Iterable[FileChange] = (),
        subagent_runs: Iterable[Run] = (),
        deliveries: DeliveryFold | None = None,  # With the subagents' too, in place of the digest's.
        notes: Sequence[Phrase] = (),
        working_directory: str | None = None,
    ) -> Contents:
        """The chain's ledger with this session's, Git's view and the narrative, all redacted."""
        own = deliveries.added_to(self.digest.ledger()) if deliveries else self.digest.ledger()
        own = replace(own, files=net_changes([*subagent_changes, *own.files]), live=tuple(live))
        missing, gaps = tuple[str, ...](), list[Phrase]()
        if (cwd := self.digest.info.cwd) and os.path.isdir(cwd):  # noqa: PTH112 (pathlib's can raise)
            files = OnDisk(Path(cwd), Path(working_directory or cwd), self.config.git_timeout_ms)
            try:
                runs = [*self.digest.runs.ended, *subagent_runs]
                own, complete = files.add_to(own, baseline_of(self.store, self.digest.info), runs)
                gaps += [] if complete or not own.commands else [_NO_SHELL_EDITS]
                missing = files.missing(narrative.files if narrative else ())
            except GitFailed as error:
                gaps.append(_NO_GIT.filled(cause=error.phrase))
        recover_secrets(self.store, self.digest.received)
        if not inherit_secrets(self.store, self.digest.received, self.digest.redactor):
            gaps.append(_SECRETS_FORGOTTEN)
        ancestry = self._ancestry()
        gaps += ancestry.gaps()
        ledger = carry(ancestry.ledger(), own)
        spoken = [words.said.text for words in ledger.words] or [narrative.summary if narrative else ""]
        language = choose_language(self.config.language, spoken)
        contents = Contents(
            ledger=ledger,
            narrative=narrative,
            language=language,
            focus=focus,
            missing_files=missing,
            notes=tuple(dict.fromkeys(note.text(language) for note in (*notes, *gaps))),
        )
        return redacted(contents, self.digest.redactor)

    def brief(self, handoff: Handoff, contents: Contents) -> Brief:
        settings = handoff.settings
        header = Header(
            handoff_id=handoff.id,
            source=handoff.source.id,
            tag=handoff.tag,
            successor=handoff.successor_id,
            preset=settings.preset if settings else handoff.source.preset,
            cwd=settings.cwd if settings else handoff.source.cwd,
            time=handoff.local_time.isoformat(sep=" ", timespec="minutes"),
            hop=handoff.hop,
            transcript=handoff.transcript_path,
        )
        return render(redacted(header, self.digest.redactor), contents, self.config.brief_max_tokens)

    def publish(self, handoff: Handoff, contents: Contents, workspace: Path | None) -> Published:
        """Writes the files and then the record to the store, and copies into `workspace` if it can."""
        copies = prepare_copies(workspace, self.config.handoff_dir, handoff) if workspace else None
        handoff, warnings = self.tagged(handoff), []
        try:
            transcript_path = self._write_transcript(handoff, copies.transcript if copies else None)
        except OSError as error:
            log.warning("The transcript could not be written, and the handoff goes on without: %s", error)
            warnings.append(_NO_TRANSCRIPT.filled(cause=phrase_of(error)))
            transcript_path = None
        if workspace and sweep_saved_document(self.store, handoff, self.digest.redactor, workspace):
            warnings.append(_SECRET_WAS_SAVED.filled(document=DOCUMENT))
        handoff = replace(handoff, transcript_path=transcript_path, warnings=(*handoff.warnings, *warnings))
        notes = (*contents.notes, *(warning.text(contents.language) for warning in warnings))
        brief = self.brief(handoff, replace(contents, notes=notes))
        uncut = (encode_passage(ref, "section of a brief", text) for ref, text in brief.sections.items())
        self.store.save_sections(handoff.id, uncut)
        keep_secrets(self.store, handoff.id, self.digest.redactor)
        sweep_earlier(self.store, handoff, self.digest.redactor, copies.brief.parent if copies else None)
        self.store.save_contents(handoff.id, contents)
        stored = self.store.save_brief(handoff.id, brief.text)
        brief_path = _copy(stored, copies.brief if copies else None, [brief.text.encode()])
        handoff = replace(handoff.with_files_written(), handoff_path=brief_path)
        self.store.save(handoff)
        return Published(handoff, brief)

    def _write_transcript(self, handoff: Handoff, copy: Path | None) -> str | None:
        """The path to give out, or None if the settings keep only what the brief points to."""
        keep_superseded(self.store, handoff, self.digest.has_ref, self.digest.redactor.sweep)
        title = f"# Transcript of {code(handoff.source.id)}\n".encode()
        stored = self.store.save_transcript(handoff.id, chain([title], self.digest.transcript()))
        if not self.config.transcript:
            return None
        return _copy(stored, copy, capped(stored, self.config.transcript_max_chars))

    def _ancestry(self) -> Ancestry:
        return Ancestry(self.store, self.digest.info.id, self.digest.received)


def _copy(stored: Path, copy: Path | None, data: Iterable[bytes]) -> str:
    """The path to give out: the copy's, or the store's where there is no copy."""
    if copy:
        try:
            write_whole(copy, data)
            return str(copy)
        except OSError as error:
            log.warning("%s could not be written, so the store's file is used: %s", copy, error.strerror)
    require_utf8(stored)
    return str(stored)
