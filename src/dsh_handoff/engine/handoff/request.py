"""What a handoff is asked for, and what it answers."""

from dataclasses import dataclass
from typing import Literal

from dsh_handoff.brief.narrative import Narrative
from dsh_handoff.engine.services import Services
from dsh_handoff.phrase import Phrase
from dsh_handoff.pipeline.boundary import redacted
from dsh_handoff.store.journal import Handoff, Model
from dsh_handoff.validation import Camel


@dataclass(frozen=True, kw_only=True)
class Request:
    session_id: str
    narrative: Narrative | None
    by: Literal["model", "user", "pressure"]
    focus: str = ""
    notes: tuple[Phrase, ...] = ()
    preset: str | None = None
    model: Model | None = None
    force_new: bool = False
    call: int | None = None  # The tool call that asks, on whose behalf approval is sought.
    more_calls_follow: bool = False


class Result(Camel, frozen=True, kw_only=True, omit_defaults=True):
    status: Literal["created", "pending", "reused"]
    new_session_id: str
    handoff_path: str | None
    transcript_path: str | None
    not_carried: tuple[str, ...] = ()
    note: str = ""


def holds_all_of(services: Services, handoff: Handoff, request: Request) -> bool:
    """Whether that handoff went out with the narrative and every choice that this request has."""
    sent, settings = services.store.contents(handoff.id), handoff.successor.settings
    with services.digest(request.session_id) as digest:
        texts = (
            request.narrative,
            request.focus,
            sent.narrative if sent else None,
            sent.focus if sent else "",
        )
        narrative, focus, sent_narrative, sent_focus = redacted(texts, digest.redactor)
    return (
        narrative in (None, sent_narrative)
        and focus in ("", sent_focus)
        and request.preset in (None, settings.preset)
        and request.model in (None, settings.model)
    )
