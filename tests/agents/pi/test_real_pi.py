"""What only the real pi can show: its tree, its forks, and what it puts into the user's messages."""

from dsh_handoff.sessions import events as ev
from tests.agents.programs import PROGRAMS, save
from tests.agents.terminal import CLEAR_LINE, ESCAPE, UP
from tests.sessions.samples import changes, failed_edits, only, outcomes, said

PI = PROGRAMS["pi"]


def test_files_skills_long_output_and_a_fork(scratch, workspace):
    skill = "---\nname: tidy\ndescription: Tidies up\n---\nThe skill's own text."
    save(scratch.home / ".pi/agent/skills/tidy/SKILL.md", skill)
    script = [
        PI.edit("README.md", "absent", "x"),
        PI.shell("printf 'Command exited with code 9'"),
        PI.shell("seq 40000; echo needle; seq 40000; exit 2"),
    ]
    scratch.run("pi", "-p", "@README.md", "Explain it", script=script)
    source = scratch.log("pi").info.id
    scratch.run("pi", "--fork", source, "--name", "Tidying", "-p", "/skill:tidy the docs")
    events = scratch.events("pi")
    assert scratch.log("pi").info.parent == source
    assert said(events) == [f"@{workspace / 'README.md'} Explain it", "/skill:tidy the docs"]
    assert list(outcomes(events).values()) == [0, 2]
    assert failed_edits(events) == [(str(workspace / "README.md"),)]
    assert ev.Titled("Tidying") in events
    scratch.handoff("create")
    assert "40000\n    needle" in scratch.handoff("search", "needle")


def test_the_text_of_a_template_or_an_extension_is_not_the_users(scratch, workspace):
    template = "---\ndescription: Tidies\n---\nTidy up whatever is named here: $1\n\nMind ${2:-the tests}."
    save(scratch.home / ".pi/agent/prompts/tidy.md", template)
    nudge = "pi.on('tool_result', () => { pi.sendUserMessage('Keep going.', { deliverAs: 'steer' }) })"
    save(scratch.home / ".pi/agent/extensions/nudge.js", f"export default (pi) => {{ {nudge} }}")
    scratch.handoff("install", "--agent", "pi")
    scratch.run("pi", "-p", "/tidy docs/", "Keep going.", script=[PI.shell("true")])
    events = scratch.events("pi")
    assert said(events) == ["/tidy docs/", "Keep going."]
    assert ev.Injected("extension", "Keep going.") in events
    assert ev.Injected("/tidy", "Tidy up whatever is named here: docs/\n\nMind the tests.") in events


def test_an_interruption_and_an_abandoned_branch(scratch, workspace):
    script = ["FIRST", PI.write("regret.py", "x"), PI.shell("touch started; sleep 60")]
    with scratch.terminal(*PI.interactive, "start", script=script) as terminal:
        scratch.wait_for(terminal, "pi", ev.AssistantSaid("FIRST"))
        terminal.enter("regret")
        terminal.wait((workspace / "started").exists)
        terminal.press(ESCAPE)
        scratch.wait_for(terminal, "pi", ev.Interrupted())
        terminal.enter("/tree")
        terminal.expect("Session Tree")
        terminal.wait(lambda: terminal.press(UP) or "›•user:regret" in terminal.text)
        terminal.press("\r")
        terminal.expect("No summary")
        terminal.press("\r")
        terminal.press(CLEAR_LINE)
        terminal.enter("instead")
        terminal.wait(lambda: ev.AssistantSaid("Done.") in scratch.events("pi"))
    events = scratch.events("pi")
    assert said(events) == ["start", "instead"]
    assert ev.Injected("rewound prompt", "regret") in only(events, ev.Injected)
    assert changes(events, workspace) == [("written", "regret.py")]  # pi puts no file back.
