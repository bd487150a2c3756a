"""A service that the host lacks turns off its own feature alone, and is named."""

import pytest

from dsh_handoff.engine.features import METHODS_BY_SERVICE
from dsh_handoff.install import doctor
from tests.support import bash, call, wait_until
from tests.support.handoffs import attempt, hand_off, recall
from tests.support.host import ROW, plugin_row
from tests.support.profiles import installed, run_headless

OF_HANDOFFS = ["sessionPersistence", "sessionProjections", "agentDefaultModel"]
# Stands for a later DSH, in which a service has other methods.
CHANGE_A_METHOD = """
export const inject = ['schedule']
export function apply(ctx) {
  Object.getPrototypeOf(ctx.schedule).list = undefined
}
"""


def hiding(*services):
    """DSH keeps them, and the plugin cannot see them."""
    return {"id": ROW, "isolate": dict.fromkeys(services, True)}


@pytest.fixture
def named_by_doctor(monkeypatch):
    def named(host):
        monkeypatch.setenv("DSH_HOME", str(host.home))
        return " ".join(found.text for found in doctor._check_services(host.profile))

    return named


def test_handing_off_needs_none_of_the_others_and_keeps_the_permissions(new_host, named_by_doctor):
    hidden = set(METHODS_BY_SERVICE) - {*OF_HANDOFFS, "commands", "sessionController"}
    host = new_host(rows=[hiding(*hidden)])
    source = host.session()
    source.command("/permission read-only")
    source.prompt("Never touch billing/.", bash("echo checked"))

    for told in (source.command("/handoff")["text"], wait_until(lambda: named_by_doctor(host))):
        assert {service for service in METHODS_BY_SERVICE if f"`{service}`" in told} == hidden
    answer = source.command("/handoff now")
    assert (answer["kind"], "no usable `llm`" in answer["text"]) == ("success", True)
    successor = hand_off(source, forceNew=True)
    assert "Never touch billing/." in successor.brief
    assert "checked" in recall(successor, {"query": "checked"})[0]
    assert successor.events("sandbox/mode")[-1]["data"]["mode"] == "read-only"
    assert not (source.workspace / ".dsh").exists()


def test_without_what_a_handoff_needs_the_rest_works_until_it_is_back(new_host, named_by_doctor):
    host = new_host(rows=[hiding(*OF_HANDOFFS)])
    source = host.session()
    source.prompt("Never touch billing/.")

    refusals = attempt(source)["text"], source.command(f"/handoff copy {host.workspace()}")["text"]
    assert all("Handing off, copying and moving: off" in text for text in refusals)
    assert [row["sessionId"] for row in host.sessions()] == [source.id]
    assert "billing" in recall(source, {"query": "billing"})[0]
    source.script("## State\nHalf done.", "Saved.")
    assert source.command("/handoff save")["kind"] == "success"
    assert "`sessionPersistence`" in named_by_doctor(host)

    host.stop()
    (host.profile.folder / "cordis.patch.yml").write_text("[]")
    host.start()
    assert "off, as" not in source.command("/handoff")["text"]
    wait_until(lambda: not named_by_doctor(host))


def test_a_changed_service_counts_as_missing_and_the_tools_need_no_command(
    new_host, tmp_path, named_by_doctor
):
    host = new_host(rows=[hiding("commands"), plugin_row(tmp_path / "change.mjs", CHANGE_A_METHOD)])
    source = host.session()
    source.prompt("Never touch billing/.")
    assert source.command("/handoff") is None
    assert "Never touch billing/." in hand_off(source).brief
    assert named_by_doctor(host) == (
        "The /handoff command: off, as this DSH has no usable `commands`. "
        "Carrying schedules: off, as this DSH has no usable `schedule`."
    )


def test_a_headless_profile_misses_nothing_that_it_should_have(new_host, workspace):
    host = installed(new_host, "headless")
    host.model.script_next(call("handoff_recall", query="anything"))  # So that the engine has started.
    assert run_headless(host, workspace).returncode == 0
    assert [path.read_text() for path in (host.home / "dsh-handoff/profiles").glob("*")] == []
