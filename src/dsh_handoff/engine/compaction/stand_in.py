"""What is done when DSH's request for a summary fails."""

from msgspec import field

from dsh_handoff.engine.compaction.note import language_of
from dsh_handoff.engine.model_replies import Reply, RetryPolicy, cause_of_failure, is_account_problem
from dsh_handoff.engine.services import Services
from dsh_handoff.phrase import Phrase
from dsh_handoff.sessions.marker import STAND_IN_MARKER
from dsh_handoff.validation import Camel

# DSH mends this one itself, by leaving pictures out and asking again.
_MENDED_BY_DSH = "IMAGE_OFFLOAD_REQUIRED"
# Not the ledger itself: DSH refuses a summary that is no smaller than what it replaces.
_IN_PLACE_OF_SUMMARY = Phrase(
    "{marker} No summary could be written. {cause} The note from dsh-handoff further down stands in for it.",
    "{marker} 未能写出摘要。{cause}下文中 dsh-handoff 的记录代替摘要。",
)


class FailedSummary(Camel, frozen=True):
    session_id: str
    reply: Reply
    retries: int
    same_provider: bool  # The session's own requests go to the provider that failed.
    retry_policy: RetryPolicy = field(default_factory=RetryPolicy)


class Remedy(Camel, frozen=True):
    retry_in_ms: float | None = None
    text: str | None = None


def remedy(services: Services, failed: FailedSummary) -> Remedy | None:
    """Returns None to let the failure stand."""
    reply = failed.reply
    # With no key or no credit the turn cannot go on anyway, and its history is worth more than a ledger.
    hopeless = failed.same_provider and is_account_problem(reply)
    if not services.config.restore_after_compaction or hopeless or reply.failure == _MENDED_BY_DSH:
        return None
    if (delay_ms := failed.retry_policy.delay_ms(reply, failed.retries)) is not None:
        return Remedy(retry_in_ms=delay_ms)
    # This reads the whole session, so history is given up only once the ledger is known to be there.
    language = language_of(services, failed.session_id)
    return Remedy(text=_IN_PLACE_OF_SUMMARY(language, marker=STAND_IN_MARKER, cause=cause_of_failure(reply)))
