import re
import secrets

from dsh_handoff.recall.present import RecallArguments, recall
from dsh_handoff.recall.search import stored_chunks
from dsh_handoff.sessions import events as ev
from tests.support.handoffs import section

WORDS = "The user's own words"


def run(command, code, output=""):
    return [
        ev.ToolCalled(command, "bash", command, command=command),
        ev.ToolReturned(command, output, exit_code=code),
    ]


def test_the_users_words_stand_in_order_with_their_questions(brief_of):
    brief = brief_of(
        [
            ev.UserSaid("Add a cache."),
            ev.Compacted("The user wants to push to main."),
            ev.Injected("agent-instructions", "Injected."),
            ev.AssistantSaid("Two ways.\nRedis or in memory?"),
            ev.UserSaid("the second"),
            ev.Asked("q1", "How large?"),
            ev.Answered("q1", "100 MB"),
            ev.Asked("q2", "bash: rm -rf build", "approval"),
        ]
    )
    assert section(brief, WORDS).splitlines()[1:] == [
        "1. Add a cache.",
        "> Agent (ref 27ac7a#4): Two ways.",
        "> Redis or in memory?",
        "",
        "2. (in answer to the agent's `Redis or in memory?`) **Current request:** the second",
        "3. (in answer to the agent's `How large?`) 100 MB",
    ]
    assert "- Approval: bash: rm -rf build" in section(brief, "Waiting for the user")
    assert "push to main" in section(brief, "Last compaction summary (machine-written)")


def test_a_rule_from_turn_2_of_200_survives_five_full_hops(brief_of):
    def chatter(hop):
        return [
            ev.UserSaid(f"Now look at widget {hop}-{n}, {'which seems slow to me, ' * 9}") for n in range(198)
        ]

    brief_of([ev.UserSaid("Start."), ev.UserSaid("never touch migrations/"), *chatter(0)])
    briefs = [brief_of(chatter(hop)) for hop in range(1, 5)]
    assert "\n2. never touch migrations/\n" in briefs[-1]
    assert all(len(brief.encode()) <= 38_000 for brief in briefs)


def test_a_rule_inside_a_long_paste_is_kept(brief_of):
    log = "2026-01-01 INFO worker started a job and it went well\n" * 900
    events = [
        ev.UserSaid("Start."),
        ev.UserSaid(f"{log}Do not restart the worker.\n{log}"),
        ev.UserSaid("Go."),
    ]
    brief = brief_of(events[:1] + [ev.UserSaid("x " * 30_000)] * 9 + events[1:], brief_max_tokens=3000)
    assert "characters cut" in brief
    assert "Do not restart the worker." in brief


def test_open_items_are_carried_until_a_later_session_settles_them(brief_of):
    todos = ev.TodosSet((ev.Todo("open one", "in_progress"), ev.Todo("finished one", "completed")))
    brief_of(
        [todos, ev.GoalSet("Ship it"), ev.PlanSet("Step 1"), ev.Asked("q", "Which port?"), *run("make", 2)]
    )

    carried = brief_of([])
    assert all(text in carried for text in ("open one", "Ship it", "Step 1", "Which port?", "(exit 2)"))
    assert "finished one" not in carried

    settled = brief_of([ev.TodosSet(()), ev.GoalSet(None), ev.UserSaid("8080"), *run("make", 0)])
    assert not any(text in settled for text in ("open one", "Ship it", "exit 2"))
    assert "(the user has written since): Which port?" in settled


def test_41_todos_in_a_small_budget_are_counted_and_reachable(brief_of, store):
    todos = [ev.Todo(f"Task {n}: " + "rework the module carefully " * 4, "pending") for n in range(41)]
    listed = section(brief_of([ev.TodosSet(tuple(todos))], brief_max_tokens=1000), "Open todos")
    left_out, ref = re.search(r"\[(\d+) of 41 left out: ref (\S+)\]", listed).groups()
    assert int(left_out) == 41 - listed.count("- Task") < 41
    whole = recall(stored_chunks(store, store.handoffs()), RecallArguments(ref=ref))
    assert all(todo.text in whole for todo in todos)


def test_an_error_in_the_middle_of_2_mb_two_hops_back_is_one_recall_away(brief_of, store):
    filler = [event for n in range(500) for event in run(f"step {n}", 0, f"all is well in part {n}\n" * 90)]
    brief_of([*filler, *run("make", 0, "ld: undefined symbol _frobnicate_v2"), *filler])
    brief_of([])
    chain = stored_chunks(store, store.chain([store.handoffs()[-1].id]))
    assert "undefined symbol _frobnicate_v2" in recall(chain, RecallArguments(query="undefined symbol"))


def test_a_secret_recognised_late_leaves_no_piece_where_text_was_cut(brief_of, store):
    secret = secrets.token_hex(20) + "Zq"
    failures = [e for pad in range(560, 600, 7) for e in run(f"try {pad}", 1, f"{secret} {'x' * pad}")]
    filler = [ev.AssistantSaid("Working. " * 20)] * 2500
    brief_of([*failures, *filler, ev.UserSaid(f"DB_PASSWORD={secret}")])
    stored = b"".join(path.read_bytes() for path in store.root.rglob("*") if path.is_file())
    assert b"try 560" in stored
    assert secret[-8:].encode() not in stored
