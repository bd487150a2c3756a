"""What the panel in DSH's page asks of the engine. Each method is a route of plugin/host/panel.js."""

from collections.abc import Callable
from typing import Any

from dsh_handoff.engine.panel import actions, chain, settings, status
from dsh_handoff.engine.rpc import Method
from dsh_handoff.engine.services import Services
from dsh_handoff.engine.tracker import Tracker
from dsh_handoff.validation import checked


def methods(services: Callable[[], Services], tracker: Tracker) -> dict[str, Method]:
    def method(shape: type[Any], handle: Callable[[Services, Any], object]) -> Method:
        """The parameters come from a page, so a wrong one is bad input and no bug."""
        return Method(object, lambda params: handle(services(), checked(params, shape, "Bad request")))

    return {
        "panel.status": method(
            status.About, lambda s, about: status.status(s, tracker.current(about.session_id))
        ),
        "panel.saving": method(
            status.About, lambda s, about: status.saving(s, tracker.current(about.session_id))
        ),
        "panel.chain": method(status.About, lambda s, about: chain.chain(s, about.session_id)),
        "panel.origin": method(chain.OfBrief, lambda s, brief: chain.origin(s.store, brief.handoff_id)),
        "panel.preview": method(actions.Draft, actions.preview),
        "panel.handOff": method(actions.Draft, actions.hand_off),
        "panel.remind": method(actions.Reminders, actions.set_reminders),
        # Needs no services, so that settings which are bad now can be mended.
        "panel.checkSettings": Method(dict[str, Any], settings.refusals),
    }
