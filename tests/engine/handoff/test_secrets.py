"""A chain's secrets in a live DSH, across a restart."""

import secrets

from tests.engine.snapshot.helpers import DOCUMENT, NOTES, load, save
from tests.support import bash, call, make_repository
from tests.support.handoffs import hand_off, written_by_us


def test_what_a_session_or_its_subagent_recognised_stays_removed_after_a_restart(new_host, tmp_path):
    host, workspace = new_host(), make_repository(tmp_path / "project")
    own, subagents = secrets.token_hex(16), secrets.token_hex(16)
    (workspace / ".git/own").write_text(f"API_KEY={own}\n")
    (workspace / ".git/subagents").write_text(f"API_KEY={subagents}\n")
    first = host.session(workspace)
    host.model.script_next(bash("cat .git/subagents"), f"Use {subagents}")
    first.prompt(
        "Look.",
        bash("cat .git/own"),
        call("subagent", description="Helper", prompt="Find it.", run_in_background=False),
        bash(f"./check.sh {subagents}"),
    )
    second = hand_off(first)

    host.restart()
    second = host.open(second.id)
    second.prompt("Deploy.", bash(f"./deploy.sh {own} {subagents}"))
    save(second, NOTES.replace("Add week numbers.", f"Run ./deploy.sh {own} {subagents} again."))
    hand_off(second)

    removed = "./deploy.sh <redacted:api-token> <redacted:api-token>"  # The document's name for the kind.
    assert removed in (workspace / DOCUMENT).read_text()
    written = b"".join(path.read_bytes() for path in [workspace / DOCUMENT, *written_by_us(host, workspace)])
    assert b"./check.sh <redacted:secret>" in written
    assert own.encode() not in written
    assert subagents.encode() not in written


def test_a_secret_that_comes_to_light_after_a_save_leaves_the_saved_document(host, tmp_path):
    workspace, secret = make_repository(tmp_path / "project"), secrets.token_hex(16)
    (workspace / ".git/env").write_text(f"API_KEY={secret}\n")
    session = host.session(workspace)
    session.prompt(f"Deploy with {secret}", bash("true"))
    save(session, NOTES.replace("Add week numbers.", f"Deploy with {secret}"))
    assert secret in (workspace / DOCUMENT).read_text()
    session.prompt("Look.", bash("cat .git/env"))
    assert "the secret is in Git's history" in hand_off(session).brief
    for path in [workspace / DOCUMENT, *written_by_us(host, workspace)]:
        assert secret.encode() not in path.read_bytes(), path
    reader = host.session(workspace)
    load(reader)
    assert "Deploy with <redacted:" in reader.requests()[-1].text
