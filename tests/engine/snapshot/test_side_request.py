"""Which model writes the narrative, and what it is sent."""

import pytest

from dsh_handoff.demo.model import ScriptedModel
from tests.engine.snapshot.helpers import DOCUMENT, NOTES, at_work, made_up_token, refusal, run, save
from tests.support import Host, bash, call


@pytest.fixture(scope="module")
def providers(tmp_path_factory):
    with ScriptedModel() as other:
        profile = {
            "api": "anthropic-messages",
            "baseURL": other.url,
            "apiKeyEnv": "OTHER_API_KEY",
            "models": [{"id": "other-model", "input": ["text", "image"]}],
        }
        row = {"id": "llm-pi-ai", "config": {"providers": {"other": profile}}}
        with Host(
            tmp_path_factory.mktemp("host"), rows=[row], env={"OTHER_API_KEY": made_up_token()}
        ) as host:
            yield host, other


@pytest.fixture
def other(providers):
    host, other = providers
    host.reset_config()
    other.forget()
    other.default = NOTES
    return other


@pytest.fixture
def host(providers, other):
    return providers[0]


def own_provider(session):
    return session.events("request/context")[0]["data"]["provider"]


def test_on_its_own_provider_the_request_continues_the_last_one(host, session):
    session.prompt("Start.", bash("echo one"), "Started.")
    session.select_model(
        provider=own_provider(session),
        model=session.requests()[0].body["model"],
        reasoningEffort="max",
    )
    session.prompt("Go on.")
    host.configure(maxTokens=1234)
    last = session.requests()[-1].body
    save(session)
    side = session.requests()[-2]
    differing = {key for key in {*last, *side.body} if last.get(key) != side.body.get(key)}
    assert differing - {"dsh_session_log"} == {"messages", "max_tokens"}
    assert side.body["messages"][: len(last["messages"])] == last["messages"]
    assert side.body["tools"] and side.body["max_tokens"] == 1234
    assert "every requirement and rule of the user's" in side.texts[-1]


def test_the_configured_model_comes_first(host, workspace):
    session = at_work(host, workspace)
    host.configure(summarizationProvider=own_provider(session), summarizationModel="deepseek-v4-pro")
    save(session)
    first, side, confirmation = (request.body["model"] for request in session.requests())
    assert first == confirmation != side == "deepseek-v4-pro"


def test_then_the_last_model_rather_than_one_picked_since(host, workspace, other):
    session = at_work(host, workspace)
    used = {"provider": own_provider(session), "model": session.requests()[0].body["model"]}
    session.select_model(provider="other", model="other-model")
    try:
        assert run(session, "save", "Notes by the last model.")["kind"] == "success"
    finally:
        session.select_model(**used)  # It has become the default for new sessions too.
    assert "Notes by the last model." in (workspace / DOCUMENT).read_text("utf-8")
    assert not any("Write handoff notes" in request.text for request in other.requests())


def test_then_the_agents_default(host, session):
    target = str(host.workspace())
    session.prompt("Copy it.", call("handoff_session", target=target, summary="Parser.", history="summary"))
    never_asked = host.open(session.tool_results()[-1]["meta"]["sessionId"])
    assert not never_asked.requests()
    save(never_asked)
    assert never_asked.requests()[0].body["model"] == session.requests()[0].body["model"]


@pytest.mark.parametrize("word", ["save", "now"])
def test_another_provider_gets_redacted_text_and_nothing_else(host, session, other, word):
    said, printed = made_up_token(), made_up_token()
    session.script(bash(f"echo failed with {printed}"), "Seen.")
    session.send_with_picture(f"Fix the login. My key is {said}")
    session.wait_idle()
    assert "image" in {
        block["type"] for e in session.events("user/message") for block in e["data"]["content"]
    }
    host.configure(summarizationProvider="other", summarizationModel="other-model")

    result = run(session, word)

    assert result["kind"] == "success" and "log alone" not in result["text"]
    [sent] = other.requests()
    assert "Fix the login." in sent.text and "failed with <redacted:api-token>" in sent.text
    assert said.encode() not in sent.raw and printed.encode() not in sent.raw
    assert sent.body["model"] == "other-model"
    assert not {"tools", "system", "dsh_session_log"} & set(sent.body)
    [message] = sent.body["messages"]
    assert isinstance(message["content"], str) or {block["type"] for block in message["content"]} == {"text"}


def test_an_unknown_provider_is_an_error(host, workspace):
    session = at_work(host, workspace)
    host.configure(summarizationProvider="nobody", summarizationModel="nothing")
    assert "NO_ADAPTER" in refusal(session, "save")
    assert not (workspace / "docs").exists()
