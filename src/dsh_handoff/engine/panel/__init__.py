"""What the panel in DSH's page asks of the engine. Each method is a route of plugin/host/panel.js."""

from collections.abc import Callable
from typing import Any

from dsh_handoff.engine.host import Host
from dsh_handoff.engine.operation_registry import OperationRegistry
from dsh_handoff.engine.panel import actions, activity, chain, settings, status
from dsh_handoff.engine.panel.context import About, KeptNarrative, Panel
from dsh_handoff.engine.rpc import Method
from dsh_handoff.engine.services import Services
from dsh_handoff.engine.tracker import Tracker
from dsh_handoff.validation import checked

_ROUTES: dict[str, tuple[type[Any], Callable[[Panel, Any], object]]] = {
    "status": (About, status.status),
    "saving": (About, status.saving),
    "chain": (About, chain.chain),
    "origin": (chain.OfBrief, chain.origin),
    "document": (chain.OfBrief, chain.document),
    "commandResult": (activity.OfOperation, activity.command_result),
    "cancel": (activity.OfOperation, activity.cancel),
    "skipNarrative": (activity.OfOperation, activity.skip_narrative),
    "dismiss": (activity.OfOperation, activity.dismiss),
    "preview": (actions.Draft, actions.preview),
    "warnings": (actions.Draft, actions.warnings),
    "writeNarrative": (actions.Draft, actions.write_narrative),
    "discardNarrative": (About, actions.discard_narrative),
    "handOff": (actions.Draft, actions.hand_off),
    "wasUsed": (actions.Draft, actions.was_used),
    "remind": (actions.Reminders, actions.set_reminders),
}


def methods(
    services: Callable[[], Services], host: Host, tracker: Tracker, operations: OperationRegistry
) -> dict[str, Method]:
    narratives: dict[str, KeptNarrative] = {}

    def method(shape: type[Any], handle: Callable[[Panel, Any], object]) -> Method:
        def answer(params: object) -> object:
            # The parameters come from a page, so a wrong one is bad input and no bug.
            panel = Panel(services(), tracker, operations, narratives)
            return handle(panel, checked(params, shape, "Bad request"))

        return Method(object, answer)

    return {
        **{f"panel.{name}": method(*route) for name, route in _ROUTES.items()},
        "panel.revision": Method(object, lambda _: operations.revision, quick=True),
        # Needs no services, so that settings which are bad now can be mended.
        "panel.checkSettings": Method(dict[str, Any], lambda values: settings.refusals(host, values)),
    }
