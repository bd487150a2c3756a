import secrets

from tests.engine.snapshot.strict import read_strictly
from tests.support import git

DOCUMENT = "docs/handoffs/current.md"
NO_DRIFT = "The repository is as it was at the save."
NOTES = """## Goal
Parse dates in every locale.
## State
The parser handles ISO dates.
## Done
- Wrote the tokenizer.
## Remaining
- Week numbers.
## Decisions
- The migrations folder stays untouched.
## Dead ends
- strptime drops the zone.
## Key files
- README.md: the grammar
## Verification
- `pytest` passes
## Next step
Add week numbers.
"""


def made_up_token():
    return "sk-" + secrets.token_hex(16)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def commit(root, subject, *paths):
    git(root, "add", *(paths or ["."]))
    git(root, "commit", "-m", subject)


def at_work(host, workspace):
    session = host.session(workspace)
    session.prompt("Work on the parser.")
    return session


def run(session, word, *steps):
    session.script(*steps)
    result = session.command(f"/handoff {word}")
    session.wait_idle()
    return result


def save(session, notes=NOTES, root=None):
    """The document, which has passed the strict reader."""
    result = run(session, "save", notes, "The notes are saved.")
    assert result["kind"] == "success", result
    return read_strictly(((root or session.workspace) / DOCUMENT).read_bytes())


def load(session):
    """What the user is told, less the line that names the file."""
    result = run(session, "load", "The notes are loaded.")
    assert result["kind"] == "success", result
    return result["text"].partition("\n")[2]


def refusal(session, word, *steps):
    result = run(session, word, *steps)
    assert result["kind"] == "error", result
    return result["text"]


def loaded_messages(session):
    return [e["data"] for e in session.events("user/message") if "document" in e["data"]["source"]]


def stored(host, name):
    return sorted((host.home / "dsh-handoff" / "handoffs").glob(f"*/{name}"))


def clone(root, target):
    """Another repository, to which the store's record of a save does not apply."""
    git(root, "clone", str(root), str(target))
    return target
