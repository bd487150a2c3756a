"""The note in the profiles with no web page."""

import json

import pytest
from deepseek_harness import DeepSeekHarness

from dsh_handoff.install.profile import Profile
from tests.support.compactions import KEPT_NOTHING, steps_to, window_row
from tests.support.profiles import installed, run_headless


@pytest.mark.parametrize("profile", ["headless", "sdk"])
def test_the_prompt_is_back_after_pressure_and_after_an_overflow(new_host, workspace, profile):
    host = installed(new_host, profile)
    (Profile(host.home, profile).folder / "cordis.patch.yml").write_text(json.dumps([window_row()]))
    host.model.compaction = KEPT_NOTHING
    host.model.script_next(*steps_to("pressure"), *steps_to("overflow"), "Finished.")
    if profile == "headless":
        assert run_headless(host, workspace).stdout.strip() == "Finished."
    else:
        with DeepSeekHarness(
            model="deepseek-flash", cwd=str(workspace), dsh_home=str(host.home), env=host.env
        ) as dsh:
            assert dsh.run("Do the whole job.").final_response == "Finished."
    assert len(host.model.requests(kind="compaction")) == 2
    after_pressure, *_, after_overflow = host.model.requests()[3:]
    for request in (after_pressure, after_overflow):
        assert KEPT_NOTHING in request.text and "Do the whole job." in request.text
