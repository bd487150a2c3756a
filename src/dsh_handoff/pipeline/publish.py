"""From a digest to the brief and its files. Every kind of handoff goes through here."""

import logging
import os
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from dsh_handoff.brief.carrying import carry, handed_on
from dsh_handoff.brief.contents import Contents
from dsh_handoff.brief.document import Brief, Header, render
from dsh_handoff.brief.language import Phrase, choose_language
from dsh_handoff.brief.ledger import Ledger, LiveWork, net_changes
from dsh_handoff.brief.markdown import code
from dsh_handoff.brief.narrative import Narrative
from dsh_handoff.brief.refs import session_tag
from dsh_handoff.config import Config
from dsh_handoff.files import write_whole
from dsh_handoff.git import GitFailed
from dsh_handoff.pipeline.boundary import redacted
from dsh_handoff.pipeline.digest import Digest
from dsh_handoff.pipeline.repository import OnDisk, baseline_of
from dsh_handoff.sessions.events import FileChange
from dsh_handoff.store.fingerprints import inherit_secrets, keep_secrets
from dsh_handoff.store.journal import Handoff, Kind, new_handoff_id
from dsh_handoff.store.store import Store
from dsh_handoff.store.transcript import capped, encode_passage
from dsh_handoff.store.workspace import prepare_copies

log = logging.getLogger(__name__)

_NO_GIT = Phrase(
    "Git's state, and with it edits made through the shell, is missing: {cause}",
    "缺少 Git 状态，因此也缺少通过 shell 做的改动：{cause}",
)
_SECRETS_FORGOTTEN = Phrase(
    "The secrets that earlier sessions removed could not be read from the store, as its key or their file is "
    "lost or damaged. One that this session used without a label may stand here or in the transcript.",
    "无法从存储中读取更早的会话移除过的机密（密钥或文件丢失、损坏）。本会话中不带标签使用的机密可能仍留在这里或会话记录中。",
)
_NO_SHELL_EDITS = Phrase(
    "Edits made through the shell may be missing from “Files changed”.",
    "“改动的文件”可能不含通过 shell 做的改动。",
)


@dataclass(frozen=True)
class Published:
    handoff: Handoff  # As it was saved, with its paths.
    brief: Brief


@dataclass(frozen=True)
class Publisher:
    store: Store
    config: Config
    digest: Digest

    def open(self, kind: Kind) -> Handoff:
        """A new journal record, linked to the handoffs that the session came from. Not yet saved."""
        parents = [parent for parent in map(self.store.load, self.digest.received) if parent]
        idle_before = max((parent.idle_hops for parent in parents), default=0)
        return Handoff(
            id=new_handoff_id(self.digest.info.id),
            kind=kind,
            created_at=time.time(),
            source=self.digest.info,
            title=self.digest.redactor.sweep(self.digest.title),
            hop=1 + max((parent.hop for parent in parents), default=0),
            parents=tuple(parent.id for parent in parents),
            user_messages=self.digest.user_messages,
            idle_hops=0 if self.digest.did_work else idle_before + 1,
        )

    def compose(
        self,
        narrative: Narrative | None,
        *,
        focus: str = "",
        live: Sequence[LiveWork] = (),
        subagent_changes: Iterable[FileChange] = (),
        notes: Sequence[Phrase] = (),
        working_directory: str | None = None,
    ) -> Contents:
        """The chain's ledger with this session's, Git's view and the narrative, all redacted."""
        own = self.digest.ledger()
        own = replace(own, files=net_changes([*subagent_changes, *own.files]), live=tuple(live))
        missing, gaps = tuple[str, ...](), list[Phrase]()
        if (cwd := self.digest.info.cwd) and os.path.isdir(cwd):  # noqa: PTH112 (pathlib's can raise)
            files = OnDisk(Path(cwd), Path(working_directory or cwd), self.config.git_timeout_ms)
            try:
                own, complete = files.add_to(own, baseline_of(self.store, self.digest.info))
                gaps += [] if complete or not own.commands else [_NO_SHELL_EDITS]
                missing = files.missing(narrative.files if narrative else ())
            except GitFailed as error:
                gaps.append(_NO_GIT.filled(cause=error.phrase))
        if not inherit_secrets(self.store, self.digest.received, self.digest.redactor):
            gaps.append(_SECRETS_FORGOTTEN)
        ledger = carry(self._inherited(), own)
        spoken = [words.said.text for words in ledger.words] or [narrative.summary if narrative else ""]
        language = choose_language(self.config.language, spoken)
        contents = Contents(
            ledger=ledger,
            narrative=narrative,
            language=language,
            focus=focus,
            missing_files=missing,
            notes=tuple(getattr(note, language) for note in (*notes, *gaps)),
        )
        return redacted(contents, self.digest.redactor)

    def brief(self, handoff: Handoff, contents: Contents) -> Brief:
        settings = handoff.settings
        header = Header(
            handoff_id=handoff.id,
            source=handoff.source.id,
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
        transcript_path = self._write_transcript(handoff, copies.transcript if copies else None)
        handoff = replace(handoff, transcript_path=transcript_path)
        brief = self.brief(handoff, contents)
        uncut = (encode_passage(ref, "section of a brief", text) for ref, text in brief.sections.items())
        self.store.save_sections(handoff.id, uncut)
        keep_secrets(self.store, handoff.id, self.digest.redactor)
        self.store.save_contents(handoff.id, contents)
        stored = self.store.save_brief(handoff.id, brief.text)
        brief_path = _copy(stored, copies.brief if copies else None, [brief.text.encode()])
        handoff = replace(handoff.with_files_written(), handoff_path=brief_path)
        self.store.save(handoff)
        return Published(handoff, brief)

    def _write_transcript(self, handoff: Handoff, copy: Path | None) -> str | None:
        title = f"# Transcript of {code(handoff.source.id)}\n".encode()
        try:
            stored = self.store.save_transcript(handoff.id, chain([title], self.digest.transcript()))
        except OSError as error:
            log.warning("The transcript could not be written, and the handoff goes on without: %s", error)
            return None
        if not self.config.transcript:
            return None  # What is stored is only what the brief points to.
        return _copy(stored, copy, capped(stored, self.config.transcript_max_chars))

    def _inherited(self) -> Ledger:
        ledger = Ledger()
        for handoff in filter(None, map(self.store.load, self.digest.received)):
            # A copy or a move brought the events themselves, and a loaded document is only notes.
            contents = self.store.contents(handoff.id) if handoff.kind != "save" else None
            if contents and not contents.has_history:
                ledger = carry(ledger, handed_on(contents, session_tag(handoff.source.id), handoff.hop))
        return ledger


def _copy(stored: Path, copy: Path | None, data: Iterable[bytes]) -> str:
    """The path to give out: the copy's, or the store's where there is no copy."""
    if copy:
        try:
            write_whole(copy, data)
            return str(copy)
        except OSError as error:
            log.warning("%s could not be written, so the store's file is used: %s", copy, error.strerror)
    return str(stored)
