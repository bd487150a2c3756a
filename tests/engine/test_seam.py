"""The one declaration of each host operation, which mypy and tsc both read."""

from dsh_handoff.engine.host import Host
from dsh_handoff.engine.seam_types import seam_types
from tests.support.host import CHECKOUT


def test_the_plugin_is_checked_against_the_present_declarations():
    assert (CHECKOUT / "plugin/host/seam.d.ts").read_text("utf-8") == seam_types()


def test_a_declaration_becomes_its_call_with_defaults_and_camel_case():
    calls = []

    class Recording:
        def call(self, method, shape, /, **params):
            calls.append((method, shape, params))

    Host(Recording()).take_queued("a", ["m"], to=None)
    Host(Recording()).deliver("a", {"id": "m"})
    assert calls == [
        ("takeQueued", object, {"sessionId": "a", "messageIds": ["m"], "to": None}),
        ("deliver", object, {"sessionId": "a", "message": {"id": "m"}, "delivery": "followup"}),
    ]
