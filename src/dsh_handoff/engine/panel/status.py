"""The figures that the panel draws."""

from typing import Literal

from dsh_handoff.brief.budget import tokens
from dsh_handoff.engine.panel.activity import UnderWay, last_ending, under_way
from dsh_handoff.engine.panel.context import About, KeptNarrative, Panel
from dsh_handoff.phrase import Phrase
from dsh_handoff.pipeline.pressure import LEVELS, SMALL_CONTEXT_TOKENS, Level, Reading
from dsh_handoff.store.journal import Kind
from dsh_handoff.store.operations import OperationRecord
from dsh_handoff.validation import Camel


class Bar(Camel, frozen=True):
    name: Literal["context", "turns", "steps"]
    value: float
    thresholds: tuple[float, ...]
    level: Level


class Cause(Camel, frozen=True):
    name: str
    value: float
    threshold: float  # The one that was reached, or at the lowest level the first to come.
    held_below: int | None  # A higher one was passed too, which does not count in a context under this size.


class Successor(Camel, frozen=True):
    handoff_id: str
    session_id: str
    warnings: list[Phrase]


class Status(Camel, frozen=True, kw_only=True):
    level: Level
    bars: tuple[Bar, ...]
    cause: Cause
    history: list[tuple[int, int]]
    reminders: bool
    successor: Successor | None
    unfinished: Kind | None  # What the journal has on its way, so the status is about to change.
    auto_open: bool
    steps: int
    narrative: KeptNarrative | None
    under_way: list[UnderWay]
    ended: OperationRecord | None


class Saving(Camel, frozen=True):
    starts_with: int
    freed: int


def status(panel: Panel, about: About) -> Status:
    """Gives all that a tab shows of a session. Asked for often, it redacts nothing and runs no Git."""
    services, session = panel.services, panel.tracker.current(about.session_id)
    reading = session.reading(services.config)
    bars = bars_of(reading)
    cause = max(bars, key=lambda bar: (LEVELS.index(bar.level), bar.value / bar.thresholds[0]))
    held_back = any(measure.held_back for measure in reading.measures if measure.name == cause.name)
    handoffs = services.store.handoffs(session.info.id)
    successors = [Successor(h.id, h.successor.id, h.left_behind) for h in handoffs if h.has_taken_over]
    return Status(
        level=reading.level,
        bars=bars,
        cause=Cause(
            cause.name,
            cause.value,
            cause.thresholds[max(LEVELS.index(cause.level) - 1, 0)],
            SMALL_CONTEXT_TOKENS if held_back else None,
        ),
        history=list({**dict(session.gauge.history), reading.steps: reading.context_tokens}.items()),
        reminders=not services.store.is_quiet(session.info.id),
        successor=successors[-1] if successors else None,
        unfinished=next(
            (h.kind for h in handoffs if h.is_unfinished_handoff or h.is_unfinished_relocation), None
        ),
        auto_open=services.config.auto_open_new_session,
        steps=reading.steps,
        under_way=list(under_way(panel, about.session_id, handoffs)),
        narrative=panel.narratives.get(about.session_id),
        ended=last_ending(panel, about.session_id, handoffs),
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


def saving(panel: Panel, about: About) -> Saving:
    """An estimate: a successor starts with the system prompt, the tools and a brief with no narrative."""
    services, session = panel.services, panel.tracker.current(about.session_id)
    state, _ = services.source(session.info.id)
    with services.publisher(state.id) as publisher:
        brief = publisher.brief(publisher.open("handoff"), services.compose(publisher, state, None))
    starts_with = services.host.fixed_tokens(state.id) + tokens(brief.text)
    return Saving(starts_with, max(session.reading(services.config).context_tokens - starts_with, 0))
