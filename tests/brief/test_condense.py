from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_handoff.brief.condense import GAP, PROSE, answer_pieces, condensed, remark_pieces

TABLE = "".join(f"| row {n} | {n * 3} ms |\n" for n in range(30))
CODE = "".join(f"value_{n} = load({n})\n" for n in range(30))
ANSWER = f"""Good catch! The export is slow because each row opens a connection.

{TABLE}
```python
{CODE}```

We looked at the usual things. It all seems ordinary.

I recommend one pool instead. Shall I make that change?"""


def test_conclusions_reasons_and_offers_outlast_tables_code_and_pleasantries():
    assert condensed(answer_pieces(ANSWER), 130) == (
        "The export is slow because each row opens a connection. …\n"
        "I recommend one pool instead. Shall I make that change?"
    )


def test_with_room_tables_and_code_stay():
    text = condensed(answer_pieces(ANSWER), 5000)
    assert "| row 29 | 87 ms |" in text
    assert "value_0 = load(0) ⏎ value_1" in text


def test_chinese_is_split_at_its_own_stops():
    text = "好的。导出很慢，因为每行都会新建连接。" + "这里还有一些别的普通内容。" * 30 + "要改成连接池吗？"
    assert condensed(answer_pieces(text), 50).startswith("导出很慢，因为每行都会新建连接。")
    assert condensed(answer_pieces(text), 50).endswith("要改成连接池吗？")


def test_an_item_keeps_the_words_that_say_what_the_list_is():
    text = "It works. It is merged.\n\nNot done:\n- the docs\n- the `v2` flag, which fails\n\n"
    text += "That is all. Bye now."
    assert "Not done: …\n- the `v2` flag" in condensed(answer_pieces(text), 130).replace("\n- the docs", " …")


def test_a_remark_keeps_its_finding_and_drops_its_announcement():
    remarks = ["Let me look at `a.py`:", "The lock is never released. Now let me check the tests."]
    assert condensed(remark_pieces(remarks), 500, PROSE) == "The lock is never released."


@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(["It fails. ", "Why? ", "a_b ", "\n", "\n- ", "\n1. ", "Note:", "x" * 70, " "])),
    st.integers(20, 400),
)
def test_it_keeps_to_its_limit_and_adds_no_word(parts, limit):
    text = "".join(parts)
    short = condensed(answer_pieces(text), limit)
    assert len(short) <= limit + 2
    assert set(short.split()) - {GAP} <= set(text.split())
