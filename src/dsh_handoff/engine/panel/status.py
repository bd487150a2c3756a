"""The figures that the panel draws."""

from typing import Literal

from dsh_handoff.brief.budget import tokens
from dsh_handoff.engine.services import Services
from dsh_handoff.engine.tracker import Tracked
from dsh_handoff.pipeline.pressure import LEVELS, Level, Reading
from dsh_handoff.validation import Camel


class About(Camel, frozen=True):
    session_id: str


class Bar(Camel, frozen=True):
    name: Literal["context", "turns", "steps"]
    value: float
    thresholds: tuple[float, ...]
    level: Level


class Cause(Camel, frozen=True):
    name: str
    value: float
    threshold: float  # The one that was reached, or at the lowest level the first to come.


class Successor(Camel, frozen=True):
    handoff_id: str
    session_id: str
    document: str | None
    not_carried: tuple[str, ...]


class Status(Camel, frozen=True, kw_only=True):
    level: Level
    bars: tuple[Bar, ...]
    cause: Cause
    history: list[tuple[int, int]]
    reminders: bool
    successor: Successor | None
    unfinished: bool  # A handoff is on its way, so the status is about to change.
    auto_open: bool


class Saving(Camel, frozen=True):
    starts_with: int
    freed: int


def status(services: Services, session: Tracked) -> Status:
    """Asked for at every step, so it waits for no redaction and runs no Git."""
    reading = session.reading(services.config)
    bars = bars_of(reading)
    cause = max(bars, key=lambda bar: (LEVELS.index(bar.level), bar.value / bar.thresholds[0]))
    handoffs = services.store.handoffs(session.info.id)
    successors = [
        Successor(h.id, h.successor.id, h.handoff_path, h.not_carried) for h in handoffs if h.has_taken_over
    ]
    return Status(
        level=reading.level,
        bars=bars,
        cause=Cause(cause.name, cause.value, cause.thresholds[max(LEVELS.index(cause.level) - 1, 0)]),
        history=list({**dict(session.gauge.history), reading.steps: reading.context_tokens}.items()),
        reminders=not services.store.is_quiet(session.info.id),
        successor=successors[-1] if successors else None,
        unfinished=any(handoff.is_unfinished_handoff for handoff in handoffs),
        auto_open=services.config.auto_open_new_session,
    )


def bars_of(reading: Reading) -> tuple[Bar, ...]:
    """The context has two sets of thresholds, shares and tokens. Its bar marks whichever comes first."""
    by_name = {measure.name: measure for measure in reading.measures}
    share, size, turns, steps = by_name["context"], by_name["tokens"], by_name["turns"], by_name["steps"]
    marks = tuple(
        min(round(part * reading.context_limit) or count, count)
        for part, count in zip(share.thresholds, size.thresholds, strict=True)
    )
    return (
        Bar("context", size.value, marks, max(share.level, size.level, key=LEVELS.index)),
        Bar("turns", turns.value, turns.thresholds, turns.level),
        Bar("steps", steps.value, steps.thresholds, steps.level),
    )


def saving(services: Services, session: Tracked) -> Saving:
    """An estimate: a successor starts with the system prompt, the tools and a brief with no narrative."""
    state, _ = services.source(session.info.id)
    with services.publisher(state.id) as publisher:
        brief = publisher.brief(publisher.open("handoff"), services.compose(publisher, state, None))
    starts_with = services.host.fixed_tokens(state.id) + tokens(brief.text)
    return Saving(starts_with, max(session.reading(services.config).context_tokens - starts_with, 0))
