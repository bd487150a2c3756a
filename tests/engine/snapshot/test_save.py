"""`/handoff save` in the real host."""

import os
import re
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.engine.snapshot.helpers import (
    DOCUMENT,
    NO_DRIFT,
    NOTES,
    at_work,
    commit,
    load,
    made_up_token,
    refusal,
    run,
    save,
    stored,
    write,
)
from tests.engine.snapshot.strict import entries, read_strictly, state_digest, status_records
from tests.support import Reply, bash, call, git, make_repository, wait_until
from tests.support.needs import posix_only


def test_the_document_holds_notes_and_ledger_but_no_words_output_or_home(host):
    workspace = make_repository(host.user_home / "code" / "dates")
    session = host.session(workspace)
    failing = f"cd {workspace} && cat README.md {host.user_home}/absent.txt"
    todos = [
        {"content": "Week numbers in ISO", "status": "pending"},
        {"content": "Old", "status": "completed"},
    ]
    session.prompt(
        "My landlord is called Quillfeather, by the way.",
        call("write", file_path="src/parser.py", content="x = 1\n"),
        bash(failing),
        call("todo_write", todos=todos),
        "I said something private.",
    )
    git(workspace, "mv", "README.md", "说明.md")
    before = session.events()

    found = save(session, NOTES + f"See {workspace}/src/parser.py and /home/colleague/todo.txt.")

    head, records = git(workspace, "rev-parse", "HEAD").strip(), status_records(workspace)
    assert records == entries(found["Changed Files"]) == ["R  说明.md <- README.md", "?? src/parser.py"]
    assert found["Git state digest"] == state_digest("main", head, records)
    assert (found["Source session"], found["Workspace"], found["Git HEAD"]) == (session.id, ".", head)
    assert before[-1]["seq"] <= int(found["Captured through seq"]) <= before[-1]["seq"] + 1  # The command.
    assert found["Objective"] == "Parse dates in every locale."
    assert "migrations folder" in found["User Requirements and Decisions"]
    assert "created `src/parser.py`" in found["Completed Work"]
    assert "`cd . && cat README.md ~/absent.txt`: exit 1" in found["Validation"]
    assert "strptime" in found["Failed Attempts and Warnings"]
    assert "Week numbers in ISO" in found["Remaining Work"]
    assert found["Recommended Next Action"].endswith("See ./src/parser.py and ~user/todo.txt.")
    text = (workspace / DOCUMENT).read_text("utf-8")
    for private in ("Quillfeather", "something private", "# Sample", "No such file", str(host.user_home)):
        assert private not in text

    after = session.events()
    assert after[: len(before)] == before
    added = after[len(before) :]
    assert {event.get("surfaceOp", "append") for event in added} == {"append"}
    [answer] = [event["data"]["message"] for event in added if event["type"] == "assistant/message"]
    assert answer["content"][0]["text"] == "The notes are saved."
    assert "one sentence" in session.requests()[-1].text
    assert "Parse dates in every locale" not in session.requests()[-1].text


def test_a_secret_by_any_route_is_in_no_file(host, session, workspace):
    said, argument, printed, in_url, in_notes, in_name, in_branch, in_old = (
        made_up_token() for _ in range(8)
    )
    write(workspace / DOCUMENT, f"My own notes, with {in_old}\n")
    write(workspace / f"key-{in_name}.txt", "x")
    write(workspace / "creds", printed)
    git(workspace, "switch", "-c", f"fix/{in_branch}")
    command = f"cat creds; echo {argument} 'https://example.invalid/?access_token={in_url}'; exit 1"
    session.prompt(f"The key is {said}", bash(command), "Noted.")
    head = git(workspace, "rev-parse", "HEAD").strip()

    found = save(session, f"{NOTES}\nUse {in_notes} and {said} on {head}.")

    assert head in found["Recommended Next Action"] and found["Git HEAD"] == head
    assert found["Git branch"] == "fix/<redacted:api-token>"
    text = (workspace / DOCUMENT).read_text("utf-8")
    counts = dict(line.split(": ") for line in entries(found["Redaction Warnings"]))
    assert counts == {
        kind: str(text.count(f"<redacted:{kind}>")) for kind in re.findall("<redacted:(.+?)>", text)
    }
    assert '["creds",null]' in text  # No fingerprint to test guesses against.
    files = [workspace / DOCUMENT, *(host.home / "dsh-handoff").rglob("*")]
    written = b"".join(path.read_bytes() for path in files if path.is_file())
    for secret in (said, argument, printed, in_url, in_notes, in_name, in_branch, in_old):
        assert secret.encode() not in written
    assert load(session) == NO_DRIFT


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("Refused: private words", status=400), "refused the request"),
        (Reply("Bad key: private words", status=401), "Check the key"),
        (Reply("Insufficient Balance", status=402), "Top it up"),
        (Reply("Over the maximum context length", status=400), "Run /compact"),
        (Reply(" "), "reply was empty"),
        (Reply(NOTES, stop_reason="max_tokens"), "Raise maxTokens"),
        (Reply(NOTES, torn=True), "broke off"),
        (Reply("Let me check.", calls=[bash("touch made")]), "called a tool"),
    ],
    ids=["400", "401", "402", "overflow", "empty", "cut off", "torn", "tool call"],
)
def test_a_failed_side_request_leaves_the_previous_document(host, workspace, reply, cause):
    write(workspace / DOCUMENT, "previous")
    session = at_work(host, workspace)
    text = refusal(session, "save", reply)
    assert cause in text and "private words" not in text
    assert (workspace / DOCUMENT).read_text() == "previous"
    assert len(session.requests()) == 2
    assert not (workspace / "made").exists()


def test_a_read_only_or_blank_session_writes_nothing(session, workspace):
    assert "nothing to save" in refusal(session, "save")
    session.prompt("Look around.")
    session.command("/permission read-only")
    assert "read-only" in refusal(session, "save")
    assert len(session.requests()) == 1
    assert not git(workspace, "status", "--porcelain", "--ignored") and not (workspace / "docs").exists()


def test_both_need_an_idle_session_and_take_no_arguments(host, workspace):
    session = at_work(host, workspace)
    save(session)
    gate = threading.Event()
    session.send("A long job.", Reply("Finished.", gate=gate))
    host.model.wait_for(lambda request: "A long job." in request.text)
    try:
        for word in ("save", "load"):
            assert "idle" in session.command(f"/handoff {word}")["text"]
    finally:
        gate.set()
    session.wait_idle()
    asked = len(session.requests())
    for line in ("save elsewhere.md", "load other.md"):
        assert "/handoff save:" in refusal(session, line)
    assert len(session.requests()) == asked


def test_messages_left_in_the_queue_are_not_set_going(host, workspace):
    session, gate = at_work(host, workspace), threading.Event()
    session.send("A long job.", Reply("Finished.", gate=gate))
    wait_until(lambda: len(session.requests()) == 2, "the long job")
    session.send("Delete build/.")
    session.cancel()
    session.wait_idle()
    gate.set()
    assert "queued" in refusal(session, "save")
    assert len(session.requests()) == 2


def slow_save(pool, session, notes):
    """Returns once the model has been asked. It answers when the gate is set."""
    gate, asked = threading.Event(), len(session.requests())
    session.script(Reply(notes, gate=gate))
    result = pool.submit(session.command, "/handoff save")
    wait_until(lambda: len(session.requests()) > asked, "the side request")
    return gate, result


def test_a_prompt_typed_during_a_save_is_answered_after_it(host, workspace):
    session = at_work(host, workspace)
    with ThreadPoolExecutor() as pool:
        gate, result = slow_save(pool, session, NOTES)
        session.send("One more thing.")
        gate.set()
    assert result.result()["kind"] == "success"
    wait_until(lambda: len(session.events("turn/end")) == 3, "the prompt and the confirmation")
    assert session.requests()[-1].text.count("One more thing.") == 1


def test_cancelling_a_save_writes_nothing(host, workspace):
    session = at_work(host, workspace)
    with ThreadPoolExecutor() as pool:
        gate, result = slow_save(pool, session, NOTES)
        session.cancel()
        try:
            assert result.result(timeout=20) == {"kind": "error", "text": "Cancelled. Nothing was changed."}
        finally:
            gate.set()
    assert not (workspace / "docs").exists()


def test_an_older_save_never_replaces_a_newer_one(host, workspace):
    older, newer = at_work(host, workspace), at_work(host, workspace)
    with ThreadPoolExecutor() as pool:
        gate, result = slow_save(pool, older, "The older notes.")
        try:
            save(newer, "The newer notes.")
        finally:
            gate.set()
    assert result.result()["kind"] == "error"
    kept = Path(re.search(r"newer save .* kept at (.+)\.$", result.result()["text"])[1])
    assert read_strictly(kept.read_bytes())["Current State"] == "The older notes."
    assert read_strictly((workspace / DOCUMENT).read_bytes())["Current State"] == "The newer notes."


def test_of_saves_at_once_the_newest_stands_whole_and_the_others_are_in_the_store(host, workspace):
    sessions = [at_work(host, workspace) for _ in range(3)]
    with ThreadPoolExecutor() as pool:
        saves = [slow_save(pool, session, f"Notes of {session.id}.") for session in sessions]
        for gate, _ in saves:
            gate.set()
    found = read_strictly((workspace / DOCUMENT).read_bytes())
    assert (found["Source session"], found["Changed Files"]) == (sessions[-1].id, "(none)")
    kept = {read_strictly(path.read_bytes())["Current State"] for path in stored(host, "snapshot.md")}
    assert kept >= {f"Notes of {session.id}." for session in sessions}
    assert [path.name for path in (workspace / DOCUMENT).parent.iterdir()] == ["current.md"]


def test_a_replaced_version_stays_in_the_store_even_if_dated_in_the_future(host, workspace):
    session = at_work(host, workspace)
    save(session)
    edited = (
        re.sub(rb"Generated: \d{4}", b"Generated: 2999", (workspace / DOCUMENT).read_bytes()) + b"Mine.\r\n"
    )
    (workspace / DOCUMENT).write_bytes(edited)
    text = run(session, "save", "Second notes.")["text"]
    assert Path(re.search("previous version is kept at (.+)", text)[1]).read_bytes() == edited
    assert "Second notes." in (workspace / DOCUMENT).read_text("utf-8")


def test_it_fits_max_document_bytes_and_recall_has_what_was_left_out(host, session, workspace):
    for number in range(300):
        write(workspace / "generated" / f"{number:03}.txt", str(number))
    todos = [
        {"content": f"Task {number} " + "of some length " * 6, "status": "pending"} for number in range(41)
    ]
    session.prompt("Plan it.", call("todo_write", todos=todos), "Planned.")
    host.configure(maxDocumentBytes=4000)

    found = save(session)

    assert 3600 < (workspace / DOCUMENT).stat().st_size <= 4000
    left_out, ref = re.search(r"\[(\d+) of 41 left out: ref (\S+)\]", found["Remaining Work"]).groups()
    assert found["Remaining Work"].count("- Task") + int(left_out) == 41
    records, git_ref = re.search(r"(\d+) of 300 left out: ref (\S+)\]", found["Critical References"]).groups()
    assert len(entries(found["Changed Files"])) + int(records) == 300
    reader = host.session(workspace)
    assert load(reader) == NO_DRIFT
    reader.prompt("What else?", call("handoff_recall", ref=ref), call("handoff_recall", ref=git_ref), "That.")
    todos_page, git_page = (result["text"] for result in reader.tool_results())
    assert "Task 40" in todos_page and "generated/200.txt" in git_page

    host.configure(maxDocumentBytes=300)
    assert "`maxDocumentBytes` must be a whole number, in digits, of at least 2000" in refusal(
        session, "save", NOTES
    )
    assert read_strictly((workspace / DOCUMENT).read_bytes()) == found


def test_a_subfolder_saves_at_the_root(host, workspace):
    write(workspace / "packages" / "web app" / "a.txt", "a")
    session = host.session(workspace / "packages" / "web app")
    session.prompt("Write.", call("write", file_path="b.txt", content="b"), "Done.")
    found = save(session, root=workspace)
    assert found["Workspace"] == "packages/web app"
    assert "`packages/web app/b.txt`" in found["Completed Work"]
    assert entries(found["Changed Files"]) == status_records(workspace)
    assert load(session) == load(host.session(workspace)) == NO_DRIFT


def test_a_worktree_on_a_detached_head(host, workspace, tmp_path):
    git(workspace, "worktree", "add", "--detach", str(tmp_path / "tree"))
    session = at_work(host, tmp_path / "tree")
    assert save(session)["Git branch"] == ""
    assert not (workspace / "docs").exists()
    commit(tmp_path / "tree", "Save")
    assert load(session) == NO_DRIFT


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_before_and_after_the_first_commit(host, tmp_path, object_format):
    git(tmp_path, "init", "--initial-branch=trunk", f"--object-format={object_format}")
    write(tmp_path / "a.txt", "a")
    session = at_work(host, tmp_path)
    found = save(session)
    assert (found["Git branch"], found["Git HEAD"], found["Changed Files"]) == ("trunk", "0" * 40, "?? a.txt")
    commit(tmp_path, "Save", DOCUMENT)
    assert load(session) == NO_DRIFT
    assert git(tmp_path, "rev-parse", "HEAD").startswith(save(session)["Git HEAD"])
    commit(tmp_path, "Save again", DOCUMENT)
    assert load(session) == NO_DRIFT


def test_outside_git_the_sessions_own_edits_are_still_compared(host, tmp_path):
    session = host.session(tmp_path)
    session.prompt("Write.", call("write", file_path="a.txt", content="a"), "Done.")
    found = save(session)
    assert (found["Git branch"], found["Git HEAD"], found["Changed Files"]) == ("", "0" * 40, "(none)")
    assert found["Git state digest"] == state_digest("", "0" * 40, [])
    assert "Warning" not in load(session)
    write(tmp_path / "a.txt", "b")
    assert "Files that differ (1): `a.txt`" in load(session)


@posix_only
@pytest.mark.parametrize("link", ["docs", "docs/handoffs", DOCUMENT])
def test_a_link_out_of_the_repository_is_not_followed(host, workspace, tmp_path, link):
    outside = tmp_path / "outside"
    write(outside / DOCUMENT, "Private notes.")
    (workspace / link).parent.mkdir(parents=True, exist_ok=True)
    (workspace / link).symlink_to(outside / link)
    session = at_work(host, workspace)
    for word in ("save", "load"):
        assert "not followed" in refusal(session, word)
    assert len(session.requests()) == 1
    assert (outside / DOCUMENT).read_text() == "Private notes."


@posix_only
def test_a_folder_linked_inside_the_repository_works(host, workspace):
    write(workspace / "website" / "index.md", "Hello")
    (workspace / "docs").symlink_to("website")
    commit(workspace, "Add the site")
    session = at_work(host, workspace)
    save(session)
    assert save(session)["Changed Files"] == "(none)"
    commit(workspace, "Save")
    assert load(session) == NO_DRIFT


@posix_only
def test_something_else_in_the_documents_place_is_named(host, workspace):
    session = at_work(host, workspace)
    write(workspace / "docs", "a file")
    assert "is not a folder" in refusal(session, "save")
    (workspace / "docs").unlink()
    (workspace / DOCUMENT).parent.mkdir(parents=True)
    os.mkfifo(workspace / DOCUMENT)
    assert "is not a file" in refusal(session, "load")


@posix_only
def test_the_document_has_its_folders_permissions_and_the_store_stays_private(host, workspace):
    def mode(path):
        return stat.S_IMODE(path.stat().st_mode)

    session, document = at_work(host, workspace), workspace / DOCUMENT
    document.parent.mkdir(parents=True)
    for folder_mode, expected in ((0o755, 0o644), (0o700, 0o600), (0o777, 0o664)):
        document.unlink(missing_ok=True)
        document.parent.chmod(folder_mode)
        save(session)
        assert mode(document) == expected
    document.chmod(0o640)
    save(session)
    assert mode(document) == 0o640
    assert {mode(path) for name in ("snapshot.*", "replaced.md") for path in stored(host, name)} == {0o600}
