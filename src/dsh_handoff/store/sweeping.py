"""Removing a secret from what earlier handoffs wrote, once a later session shows that it is one."""

import json
import logging
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from dsh_handoff.errors import HandoffError
from dsh_handoff.files import write_whole
from dsh_handoff.home import cache_folder
from dsh_handoff.redaction import Redactor
from dsh_handoff.store.document_file import DOCUMENT, MAX_REPLACED_BYTES, DocumentFile, TooLarge
from dsh_handoff.store.journal import Handoff
from dsh_handoff.store.store import Store, chunks_of

log = logging.getLogger(__name__)


def sweep_earlier(store: Store, handoff: Handoff, redactor: Redactor, copies_folder: Path | None) -> None:
    """Sweeps the files of the chain's earlier handoffs.

    Of their copies in a workspace, only those in `copies_folder`, where this handoff may write too.
    """
    if not redactor.has_found_any:
        return
    try:
        for earlier in _earlier(store, handoff):
            files = store.layout.handoff(earlier.id)
            _sweep([files.transcript, files.superseded, files.contents, files.brief], redactor)
            _sweep([files.saved_document, files.replaced_document], redactor)
            _sweep(_copies(earlier, copies_folder), redactor)
            _sweep_record(store, earlier, redactor)
            if _holds_a_secret(files.sections, redactor):
                with store.lock(f"sections of {earlier.id}"):  # A forwarded result may be added to them.
                    _sweep([files.sections], redactor)
        for cached in cache_folder().glob("*.json"):
            if _holds_a_secret(cached, redactor):
                cached.unlink()
    except (OSError, HandoffError) as error:
        log.warning("A secret may be left in the files of an earlier handoff: %s", error)


def sweep_saved_document(store: Store, handoff: Handoff, redactor: Redactor, workspace: Path) -> bool:
    """Sweeps the workspace's saved document, if this chain wrote it. Returns whether it held a secret."""
    if not redactor.has_found_any:
        return False
    try:
        if not (saves := [earlier.id for earlier in _earlier(store, handoff) if earlier.kind == "save"]):
            return False
        file = DocumentFile(workspace)
        data = file.read(MAX_REPLACED_BYTES) or b""
        if any(save.encode() in data for save in saves) and (swept := redactor.sweep_bytes(data)) != data:
            file.write(swept)
            return True
    except (OSError, HandoffError, TooLarge) as error:
        log.warning("A secret may be left in %s: %s", DOCUMENT, error)
    return False


def _earlier(store: Store, handoff: Handoff) -> list[Handoff]:
    """Its ancestors, and the other handoffs of its session and of theirs."""
    ancestors = store.chain(handoff.parents)
    sessions = {each.source.id for each in (handoff, *ancestors)}
    found = {each.id: each for each in chain(ancestors, *map(store.handoffs, sessions))}
    return [each for each in found.values() if each.id != handoff.id]


def _sweep_record(store: Store, handoff: Handoff, redactor: Redactor) -> None:
    """Only its free text, and only once no step will write it again."""
    settings, goal = handoff.settings, handoff.goal
    swept = replace(
        handoff,
        title=redactor.sweep(handoff.title),
        settings=settings and replace(settings, title=redactor.sweep(settings.title)),
        goal=goal and replace(goal, objective=redactor.sweep(goal.objective)),
        schedules=tuple(json.loads(redactor.sweep(json.dumps(handoff.schedules, ensure_ascii=False)))),
    )
    if swept != handoff and handoff.has_ended:
        store.save(swept)


def _copies(handoff: Handoff, folder: Path | None) -> list[Path]:
    named = (Path(path) for path in (handoff.handoff_path, handoff.transcript_path) if path)
    return [path for path in named if path.parent == folder and path.is_file() and not path.is_symlink()]


def _holds_a_secret(path: Path, redactor: Redactor) -> bool:
    return any(redactor.sweep_bytes(chunk) != chunk for chunk in chunks_of(path))


def _sweep(paths: Iterable[Path], redactor: Redactor) -> None:
    for path in paths:
        if _holds_a_secret(path, redactor):
            write_whole(path, map(redactor.sweep_bytes, chunks_of(path)))
