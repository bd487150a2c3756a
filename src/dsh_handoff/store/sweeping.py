"""Removing a secret from what earlier handoffs wrote, once a later session shows that it is one."""

import logging
from collections.abc import Iterable
from pathlib import Path

from dsh_handoff.errors import HandoffError
from dsh_handoff.files import write_whole
from dsh_handoff.redaction import Redactor
from dsh_handoff.store.journal import Handoff
from dsh_handoff.store.store import Store, chunks_of

log = logging.getLogger(__name__)


def sweep_earlier(store: Store, handoff: Handoff, redactor: Redactor, copies_folder: Path | None) -> None:
    """Sweeps the files of the handoff's ancestors and of its session's other handoffs.

    Of their copies in a workspace, only those in `copies_folder`, where this handoff may write too.
    """
    if not redactor.has_found_any:
        return
    try:
        for earlier in (*store.chain(handoff.parents), *store.handoffs(handoff.source.id)):
            if earlier.id != handoff.id:
                files = store.layout.handoff(earlier.id)
                _sweep([files.transcript, files.superseded, files.contents, files.brief], redactor)
                _sweep(_copies(earlier, copies_folder), redactor)
                if _holds_a_secret(files.sections, redactor):
                    with store.lock(f"sections of {earlier.id}"):  # A forwarded result may be added to them.
                        _sweep([files.sections], redactor)
    except (OSError, HandoffError) as error:
        log.warning("A secret may be left in the files of an earlier handoff: %s", error)


def _copies(handoff: Handoff, folder: Path | None) -> list[Path]:
    named = (Path(path) for path in (handoff.handoff_path, handoff.transcript_path) if path)
    return [path for path in named if path.parent == folder and path.is_file() and not path.is_symlink()]


def _holds_a_secret(path: Path, redactor: Redactor) -> bool:
    return any(redactor.sweep_bytes(chunk) != chunk for chunk in chunks_of(path))


def _sweep(paths: Iterable[Path], redactor: Redactor) -> None:
    for path in paths:
        if _holds_a_secret(path, redactor):
            write_whole(path, map(redactor.sweep_bytes, chunks_of(path)))
