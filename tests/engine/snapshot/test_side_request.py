"""Which model writes the narrative, what it is sent, and what is made of its reply."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from dsh_handoff.demo.model import ScriptedModel
from tests.engine.snapshot.helpers import DOCUMENT, NOTES, at_work, made_up_token, refusal, run, save
from tests.support import Host, Reply, bash, call
from tests.support.handoffs import stays_asleep


@pytest.fixture(scope="module")
def providers(tmp_path_factory):
    with ScriptedModel() as other:
        profile = {
            "api": "anthropic-messages",
            "baseURL": other.url,
            "apiKeyEnv": "OTHER_API_KEY",
            "models": [
                {"id": "other-model", "input": ["text", "image"]},
                {"id": "terse-model", "maxTokens": 8000},
            ],
            "retryPolicy": {"mode": "normal", "maxRetries": 2, "backoff": {"initialDelayMs": 5}},
        }
        long_waits = {"mode": "normal", "backoff": {"initialDelayMs": 600_000, "maxDelayMs": 600_000}}
        patient = profile | {"retryPolicy": long_waits}
        row = {"id": "llm-pi-ai", "config": {"providers": {"other": profile, "patient": patient}}}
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
    assert "Correct summarizationProvider" in refusal(session, "save")
    assert not (workspace / "docs").exists()


@pytest.mark.parametrize(
    ("context", "least", "most"),
    [(100, 65_536, 65_536), (970_000, 20_000, 30_000)],
    ids=["short", "nearly full"],
)
def test_the_model_has_room_to_think_as_far_as_the_window_allows(session, context, least, most):
    session.prompt("Work.", Reply("Worked.", input_tokens=context))
    save(session, Reply(NOTES, reasoning="Let me think. " * 4000, output_tokens=16_000))
    assert least <= session.requests()[1].body["max_tokens"] <= most
    assert "Let me think" not in (session.workspace / DOCUMENT).read_text("utf-8")


def test_the_default_room_is_no_more_than_the_model_gives(host, workspace, other):
    host.configure(summarizationProvider="other", summarizationModel="terse-model")
    assert run(at_work(host, workspace), "save")["kind"] == "success"
    assert other.requests()[0].body["max_tokens"] == 8000


@pytest.mark.parametrize("status", [429, 503])
def test_a_passing_failure_is_retried(host, workspace, status):
    session = at_work(host, workspace)
    assert run(session, "save", Reply("Later.", status=status), NOTES)["kind"] == "success"
    assert "Add week numbers." in (workspace / DOCUMENT).read_text("utf-8")


def test_retries_follow_the_providers_policy_and_end_in_plain_words(host, workspace, other):
    host.configure(summarizationProvider="other", summarizationModel="other-model")
    other.default = Reply("Later.", status=429)
    assert "limiting requests. Try again in a while." in refusal(at_work(host, workspace), "save")
    assert len(other.requests()) == 3


def test_cancelling_ends_the_wait_for_a_retry(host, workspace, other):
    host.configure(summarizationProvider="patient", summarizationModel="other-model")
    other.default = Reply("Later.", status=429)
    session = at_work(host, workspace)
    with ThreadPoolExecutor() as pool:
        saving = pool.submit(session.command, "/handoff save")
        other.wait_for(lambda _: True)
        assert stays_asleep(session)
        session.command("/handoff cancel")
        assert "Cancelled" in saving.result(timeout=20)["text"]
    assert len(other.requests()) == 1 and not (workspace / "docs").exists()


def test_a_call_of_the_handoff_tool_is_the_narrative_and_is_not_run(host, workspace):
    session = at_work(host, workspace)
    told = call("session_handoff", summary="ISO dates parse.", decisions="Keep it pure.", goal=None, extra=1)
    save(session, Reply("I will hand off.", calls=[told]))
    document = (workspace / DOCUMENT).read_text("utf-8")
    assert "ISO dates parse." in document and "- Keep it pure." in document
    assert "I will hand off." not in document
    assert len(host.sessions(workspace)) == 1
