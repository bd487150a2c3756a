"""A chain's secrets through the command line and MCP, where each hop is read afresh from its log."""

import base64
import hashlib
import json
import os
import secrets
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters
from msgspec.structs import replace

from dsh_handoff.store.store import Store
from dsh_handoff.store.transcript import encode_passage
from tests.sessions.samples import Claude, write


@pytest.fixture
def hop(cli, project, tmp_path):
    """Hands off a new session that got `brief` and ran `commands`, which are pairs with their output."""

    def create(brief, *commands, cwd=project):
        log = Claude(secrets.token_hex(16), cwd).user(brief)
        for command, output in commands:
            log.tool("Bash", {"command": command}, output, failed=True)
        return json.loads(cli("create", "--json", write(tmp_path / f"{log.id}.jsonl", log.records)).stdout)

    return create


@pytest.fixture
def written(home, project):
    """All that was written into the store, beside it and into the project."""
    roots = (home / ".dsh", project)
    return lambda: b"".join(path.read_bytes() for root in roots for path in root.rglob("*") if path.is_file())


def transcript(created):
    with open(created["transcriptPath"], encoding="utf-8") as file:  # noqa: PTH123
        return file.read()


@pytest.mark.parametrize(
    ("name", "secret", "kind"),
    [("API_KEY", secrets.token_hex(16), "secret"), ("DB_PASSWORD", "maple" + "2031", "password")],
    ids=["generated", "weak"],
)
def test_a_secret_of_the_first_hop_is_removed_bare_two_hops_later(hop, written, name, secret, kind):
    first = hop("Look.", ("cat .env", f"{name}={secret}"))
    second = hop(first["brief"], ("ls", "a.py"))
    third = hop(second["brief"], (f"./deploy.sh {secret}", f"refused {secret}"))
    assert f"./deploy.sh <redacted:{kind}>" in transcript(third)
    assert secret.encode() not in written()
    # Another chain has no reason to take it for a secret.
    assert secret in transcript(hop("Other work.", (f"git show {secret}", "")))


def test_a_secret_that_a_later_hop_gives_away_is_removed_from_earlier_files(hop, cli, written):
    secret = secrets.token_hex(16)
    first = hop(f"Deploy. Use {secret}", (f"./deploy.sh {secret}", "refused"))
    assert secret in transcript(first)
    assert secret in cli("list").stdout
    second = hop(first["brief"], ("cat .env", f"API_KEY={secret}"))
    assert secret.encode() not in written()
    assert "./deploy.sh <redacted:secret>" in cli("search", "deploy.sh").stdout
    assert "Deploy." in hop(second["brief"], ("ls", ""))["brief"]


def test_a_title_is_listed_without_a_secret_that_has_its_label_elsewhere(hop, cli, home, project, written):
    own, later = secrets.token_hex(16), secrets.token_hex(16)
    log = Claude(cwd=project).user(f"Try {own} or {later}").tool("Bash", {"command": "env"}, f"API_KEY={own}")
    write(home / ".claude/projects/p" / f"{log.id}.jsonl", log.records)
    assert f"Try <redacted:secret> or {later}" in cli("sessions").stdout
    hop(json.loads(cli("create", "--json").stdout)["brief"], ("cat .env", f"API_KEY={later}"))
    assert "Try <redacted:secret> or <redacted:secret>" in cli("sessions").stdout
    assert later.encode() not in written()


def test_a_chain_from_before_fingerprints_keeps_its_secrets(hop, cli, home, project):
    secret = secrets.token_hex(16)
    log = Claude(cwd=project).user("Look.").tool("Bash", {"command": "cat .env"}, f"API_KEY={secret}")
    write(home / ".claude/projects/p" / f"{log.id}.jsonl", log.records)
    first = json.loads(cli("create", "--json").stdout)
    store = Store(home / ".dsh/dsh-handoff")
    store.layout.handoff(first["id"]).fingerprints.unlink()
    store.save(replace(store.load(first["id"]), tag=""))
    assert "./deploy.sh <redacted:secret>" in transcript(hop(first["brief"], (f"./deploy.sh {secret}", "")))


def test_the_store_alone_cannot_confirm_a_guess(hop, home):
    secret = "maple" + "2031"
    records = []
    for _ in range(2):
        created = hop("Look.", ("cat .env", f"DB_PASSWORD={secret}"))
        stored = home / ".dsh/dsh-handoff/handoffs" / created["id"] / "fingerprints.json"
        records += json.loads(stored.read_bytes())["records"]
        key = home / ".dsh/.dsh-handoff.key"
        assert os.name == "nt" or key.stat().st_mode & 0o077 == 0
        key.unlink()
    first, second = map(base64.b64decode, records)
    # Under another key nothing is alike: neither the digest, nor the length, sketch and kind after it.
    assert sum(a == b for a, b in zip(first, second, strict=True)) < 8
    assert hashlib.blake2b(secret.encode(), digest_size=16).digest() not in first


@pytest.mark.parametrize("lost", [".dsh-handoff.key", "fingerprints.json"])
def test_a_brief_says_when_the_chains_secrets_cannot_be_read(hop, home, lost):
    first = hop("Look.", ("cat .env", f"API_KEY={secrets.token_hex(16)}"))
    assert "could not be read from the store" not in hop(first["brief"], ("ls", ""))["brief"]
    for path in home.rglob(lost):
        path.write_bytes(path.read_bytes()[:20])
    assert "could not be read from the store" in hop(first["brief"], ("ls", ""))["brief"]


def test_a_variable_is_fingerprinted_only_if_the_session_showed_it(hop, home, monkeypatch):
    shown, unseen = secrets.token_hex(16), secrets.token_hex(16)
    monkeypatch.setenv("A_TOKEN", shown)
    monkeypatch.setenv("B_TOKEN", unseen)
    hop("Look.", ("ls", "a.py"))
    assert not list(home.rglob("fingerprints.json"))
    first = hop("Look.", ("cat value", shown))
    monkeypatch.delenv("A_TOKEN")
    monkeypatch.delenv("B_TOKEN")
    second = hop(first["brief"], ("cat values", f"{shown} {unseen}"))
    assert f"<redacted:environment> {unseen}" in transcript(second)


def test_clean_takes_the_fingerprints(hop, cli, home):
    hop("Look.", ("cat .env", f"API_KEY={secrets.token_hex(16)}"))
    assert list(home.rglob("fingerprints.json"))
    cli("clean", "--older-than", 0, "--yes")
    assert not list(home.rglob("fingerprints.json"))


def test_a_secret_whose_label_only_a_subagent_saw(cli, hop, project, tmp_path, written):
    secret = secrets.token_hex(16)
    parent = Claude(cwd=project).user("Delegate").tool("Bash", {"command": f"./deploy.sh {secret}"}, "ok")
    child = Claude().user("a task").tool("Bash", {"command": "cat .env"}, f"API_KEY={secret}").records
    write(
        tmp_path / "parent/subagents/agent-a1.jsonl",
        [r | {"isSidechain": True, "agentId": "a1"} for r in child],
    )
    first = json.loads(cli("create", "--json", write(tmp_path / "parent.jsonl", parent.records)).stdout)
    second = hop(first["brief"], (f"./undo.sh {secret}", ""))
    assert "./deploy.sh <redacted:secret>" in transcript(first)
    assert "./undo.sh <redacted:secret>" in transcript(second)
    assert secret.encode() not in written()


def test_mcp_removes_an_earlier_hops_secret_from_the_log_and_the_narrative(hop, home, project, written):
    secret = secrets.token_hex(16)
    first = hop("Look.", ("cat .env", f"API_KEY={secret}"))
    log = Claude(cwd=project).user(first["brief"]).tool("Bash", {"command": f"./deploy.sh {secret}"}, "ok")
    write(home / ".claude/projects/p" / f"{log.id}.jsonl", log.records)
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "dsh_handoff", "mcp"], cwd=project, env=dict(os.environ)
    )

    async def use():
        async with Client(server) as client:
            await client.call_tool(
                "handoff_create", {"summary": f"Ran it with {secret}.", "nextPrompt": "Go."}
            )
            return (await client.call_tool("handoff_load", {})).content[0].text

    assert "Ran it with <redacted:secret>." in anyio.run(use)
    assert b"./deploy.sh <redacted:secret>" in written()
    assert secret.encode() not in written()


def test_a_literal_piped_into_a_command_that_stores_a_secret(hop, written):
    literal = "-".join(["pear", "window", "comet"])
    kept = 'printf "$SHOP_API_KEY" | npx wrangler secret put SHOP_API_KEY'
    created = hop(
        "Set it.", (f"printf '{literal}' | npx wrangler secret put SHOP_API_KEY", ""), (kept, literal)
    )
    assert literal.encode() not in written()
    assert "$SHOP_API_KEY" in transcript(created)


def test_code_beside_the_word_pass_erases_no_rule_of_the_users(hop):
    rule = "CI must pass `GIT_ASKPASS_PROMPT=0`, and TestFetch_RetriesOn401 has to stay."
    output = (
        "--- PASS: TestFetch_RetriesOn401 (0.00s)\npw := &prefixWriter{w: &buf}\n:root { --pass: #22c55e; }"
    )
    created = hop(rule, ("go test -v", output))
    assert rule in created["brief"]
    assert output in transcript(created)


@pytest.mark.parametrize("name", ["healthchecks", "shopfront2031"])
def test_a_project_named_like_its_password_keeps_its_name(hop, tmp_path, monkeypatch, name):
    folder = tmp_path / name
    folder.mkdir()
    monkeypatch.chdir(folder)
    listing = f"{folder}/api.py\n{name}/settings.py"
    first = hop(
        f"Fix {name}.", ("cat compose.yml", f"POSTGRES_PASSWORD: {name}"), ("ls", listing), cwd=folder
    )
    second = hop(first["brief"], ("ls", listing), cwd=folder)
    assert "POSTGRES_PASSWORD: <redacted:password>" in transcript(first)
    for created in (first, second):
        assert listing in transcript(created)
        assert f"Fix {name}." in created["brief"]
        assert created["transcriptPath"] in created["brief"]


def test_a_late_secret_leaves_the_passages_that_a_compaction_set_aside(hop, home, written):
    secret = secrets.token_hex(16)
    first = hop("Deploy.", ("ls", "a.py"))
    files = Store(home / ".dsh/dsh-handoff").layout.handoff(first["id"])
    files.superseded.write_bytes(encode_passage("aaaaaa#1", "bash call", f"./deploy.sh {secret}"))
    hop(first["brief"], ("cat .env", f"API_KEY={secret}"))
    assert b"./deploy.sh <redacted:secret>" in files.superseded.read_bytes()
    assert secret.encode() not in written()
