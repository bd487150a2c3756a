"""How worn a session is, and when the model is told."""

from typing import Literal, NamedTuple

from dsh_handoff.brief.budget import tokens
from dsh_handoff.config import Config
from dsh_handoff.sessions import events as ev
from dsh_handoff.validation import Camel

Level = Literal["low", "watch", "recommended", "urgent"]
LEVELS: tuple[Level, ...] = ("low", "watch", "recommended", "urgent")
MeasureName = Literal["context", "tokens", "turns", "steps"]

# A handoff from a smaller context frees little, and costs the provider's cache and the details.
SMALL_CONTEXT_TOKENS = 64_000
_URGENT_REMINDER_STEPS = 50
_HISTORY_POINTS = 120
_DEFAULTS = Config()
_ADVICE = {
    "low": "",
    "watch": "No handoff yet.",
    "recommended": "Call session_handoff at the next durable checkpoint.",
    "urgent": "Reach a durable checkpoint now and call session_handoff.",
}


class CompactionPolicy(Camel, frozen=True):
    provider: str = ""
    model: str = ""
    threshold_ratio: float | None = None
    headroom_tokens: int | None = None
    auto: bool = True
    model_policies: tuple["CompactionPolicy", ...] = ()


class Route(Camel, frozen=True):
    provider: str
    model: str
    max_tokens: int = 0


class Measure(Camel, frozen=True):
    name: MeasureName
    value: float
    thresholds: tuple[float, float, float]  # For watch, recommended and urgent.
    level: Level
    held_back: bool = False  # It has passed a higher threshold, which does not count in a small context.


class _Noted(NamedTuple):
    level: str
    step: int
    compactions: int


class Reading(Camel, frozen=True, kw_only=True):
    level: Level
    measures: tuple[Measure, ...]
    turns: int
    steps: int
    context_tokens: int
    context_limit: int  # Where DSH compacts, or else the window. 0 while unknown.
    context_share: float
    total_tokens: int
    cache_hit_rate: float
    compactions: int


class Gauge:
    """Measures a session from its events. Notes are among them, so a restart repeats none."""

    def __init__(self) -> None:
        self.history: list[tuple[int, int]] = []  # Context tokens by step, thinned out as it grows.
        self.awaits_user = False  # Its history was inherited, and nobody has typed in it since.
        self._turns = self._steps = self._compactions = 0
        self._context = self._window = self._input = self._cached = self._output = 0
        self._stride = 1
        self._noted: _Noted | None = None

    def add(self, event: ev.Event) -> None:
        match event:
            case ev.ModelAnswered(uncached, cached, output):
                self._steps += 1
                self._input += uncached
                self._cached += cached
                self._output += output
                self._context = uncached + cached + output or self._context
                self._plot()
            case ev.TurnStarted():
                self._turns += 1
            case ev.Compacted(summary, freed):
                self._compactions += 1
                self._context = max(self._context - freed, 0) + tokens(summary)
            case ev.WindowSet(window):
                self._window = window
            case ev.PressureNoted(level):
                self._noted = _Noted(level, self._steps, self._compactions)
            case ev.BriefReceived():
                self.awaits_user = self._steps > 0
            case ev.UserSaid():
                self.awaits_user = False

    def reading(
        self, config: Config, route: Route | None = None, compaction: CompactionPolicy | None = None
    ) -> Reading:
        limit = compaction_point(self._window, route, compaction)
        share = self._context / limit if limit else 0
        small = self._context < SMALL_CONTEXT_TOKENS
        measures = (
            _measure("context", share, config),
            _measure("tokens", self._context, config),
            _measure("turns", self._turns, config, defaults_only_watch=small),
            _measure("steps", self._steps, config, defaults_only_watch=small),
        )
        prompt_tokens = self._input + self._cached
        return Reading(
            level=max((measure.level for measure in measures), key=LEVELS.index),
            measures=measures,
            turns=self._turns,
            steps=self._steps,
            context_tokens=self._context,
            context_limit=limit,
            context_share=share,
            total_tokens=prompt_tokens + self._output,
            cache_hit_rate=self._cached / prompt_tokens if prompt_tokens else 0,
            compactions=self._compactions,
        )

    def note_is_due(self, level: Level) -> bool:
        """Whether the model should be told. DSH keeps every note for good, so each has to be news."""
        if (noted := self._noted) is None:
            return True
        overdue = level == "urgent" and self._steps - noted.step >= _URGENT_REMINDER_STEPS
        return level != noted.level or self._compactions != noted.compactions or overdue

    def _plot(self) -> None:
        if self._steps % self._stride == 0:
            self.history.append((self._steps, self._context))
        if len(self.history) >= _HISTORY_POINTS:
            self.history, self._stride = self.history[1::2], self._stride * 2


def compaction_point(window: int, route: Route | None, policy: CompactionPolicy | None) -> int:
    """The size at which DSH compacts, or else the window. DSH has no call that gives this figure."""
    if route is None or policy is None or not policy.auto:
        return window
    own = next(
        (p for p in policy.model_policies if (p.provider, p.model) == (route.provider, route.model)), policy
    )
    ratio = own.threshold_ratio or policy.threshold_ratio or 1
    headroom = policy.headroom_tokens if own.headroom_tokens is None else own.headroom_tokens
    point = int(min(window * ratio, window - route.max_tokens - (headroom or 0)))
    return point if point > 0 else window


def note_text(reading: Reading) -> str:
    return (
        f'<session-pressure level="{reading.level}" turns="{reading.turns}" steps="{reading.steps}" '
        f'context="{reading.context_share:.0%}" context_tokens="{reading.context_tokens}" '
        f'total_tokens="{reading.total_tokens}" cache_hit="{reading.cache_hit_rate:.0%}">'
        f"{_ADVICE[reading.level]}</session-pressure>"
    )


def _measure(name: MeasureName, value: float, config: Config, defaults_only_watch: bool = False) -> Measure:
    """Rates a value by the highest threshold that it reaches, so that lowering one alone works."""
    thresholds = _thresholds(name, config)
    level: Level = "low"
    held_back = False
    for reached, threshold, default in zip(LEVELS[1:], thresholds, _thresholds(name, _DEFAULTS), strict=True):
        if value < threshold:
            continue
        held_back = defaults_only_watch and threshold == default and reached != "watch"
        level = max(level, "watch", key=LEVELS.index) if held_back else reached
    return Measure(name, value, thresholds, level, held_back)


def _thresholds(name: MeasureName, config: Config) -> tuple[float, float, float]:
    watch, soft, urgent = (getattr(config, f"{name}_{suffix}") for suffix in ("watch", "soft", "urgent"))
    return watch, soft, urgent
