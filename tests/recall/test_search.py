import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_handoff.brief.refs import parse_ref
from dsh_handoff.errors import BadInput
from dsh_handoff.recall.passages import PAGE_CHARS, page_of, read_passages
from dsh_handoff.recall.search import ANSWER_CHARS, search
from dsh_handoff.store.transcript import capped, chunks, encode_passage

quick = settings(max_examples=200, deadline=None, derandomize=True)
awkward = st.lists(
    st.sampled_from(["\n", "## § ", "\\", "aaaaaa#0 user", "```", "É", "中", " ", "\r", "x"])
).map("".join)


def transcript(*texts, label="bash result"):
    data = b"# Title\n" + b"".join(encode_passage(f"aaaaaa#{n}", label, text) for n, text in enumerate(texts))
    return list(chunks(io.BytesIO(data)))


def read_page(written, pointer):
    return page_of(next(read_passages(written, pointer)), parse_ref(pointer).page)


def best(query, *texts):
    return [
        int(hit.ref.partition("#")[2].partition("/")[0]) for hit in search(transcript(*texts), query).hits
    ]


@quick
@given(st.lists(awkward, min_size=1, max_size=5))
def test_every_passage_reads_back_as_it_was_written(texts):
    written = transcript(*texts)
    assert [read_page(written, f"aaaaaa#{n}").text for n in range(len(texts))] == texts


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("userid", "def getUserIdFromToken():"),
        ("超时", "数据库连接超时了"),
        ("数据库为什么超时", "连接数据库时发生超时"),
        ("a[i]->next != NULL", "while (a[i]->next != NULL) {"),
        ("=>", "x => y"),
        ("ОШИБКА", "Произошла ошибка"),
        ("rejecting roundings", "Rounding was rejected."),
        ("caf\u00e9", "the CAFE\u0301 opens"),
        ("cafe\u0301", "the caf\u00e9 opens"),
        ("한글", "\u1112\u1161\u11ab\u1100\u1173\u11af"),
        ('say "NEAR(a*" OR', 'I say "near(a*" or so'),
        ('"disk quota"', "Disk quota exceeded"),
        ("what was the quota error?", "error: quota exceeded"),
    ],
)
def test_kinds_of_query(query, text):
    assert best(query, "what was the plan", text, "the end was near", "what the")[0] == 1


def test_the_phrase_beats_its_words_and_a_rare_word_beats_a_common_one():
    common = [f"the test ran {n}" for n in range(50)]
    assert best("flaky test", "test is flaky", "a flaky test", "flaky", *common)[:3] == [1, 0, 2]


def test_headings_and_earlier_answers_are_not_searched():
    assert best("bash", "nothing here") == []
    assert search(transcript("needle", label="recall result"), "needle").hits == []


def test_a_hit_in_a_passage_of_megabytes_points_to_its_page():
    text = "filler " * 400_000 + "needle" + " filler" * 1000
    written = transcript("before", text, "after")
    (hit,) = search(written, "needle").hits
    assert len(hit.excerpt) < 500
    page = read_page(written, f"[ref {hit.ref}]")
    assert "needle" in page.text
    assert (len(page.text) <= PAGE_CHARS, page.pages) == (True, -(-len(text) // PAGE_CHARS))


@pytest.mark.parametrize(
    ("pointer", "cause"),
    [("../../etc/passwd", "must be a pointer"), ("aaaaaa#7", "no passage"), ("aaaaaa#0/2", "page 1")],
)
def test_a_bad_pointer_is_explained(pointer, cause):
    with pytest.raises(BadInput, match=cause):
        read_page(transcript("text"), pointer)


def test_a_cap_works_across_chunks(tmp_path):
    data = b"".join(transcript(*["中文 text " * 9000] * 30))
    (tmp_path / "t.md").write_bytes(data)
    text, cut = data.decode(), b"".join(capped(tmp_path / "t.md", 1_000_000)).decode()
    assert cut.startswith(text[:250_000] + f"\n\n[… {len(text) - 1_000_000} characters cut")
    assert cut.endswith("]\n\n" + text[-750_000:])


def test_a_whole_word_beats_one_that_only_holds_it():
    assert best("port", "the port is open", "an important import is supported")[0] == 0


@pytest.mark.parametrize(
    "sentence", ["Sentence {} says little. ", "line {} says little\n", "第{}句话没有说什么。"]
)
def test_an_excerpt_holds_whole_sentences(sentence):
    sentences = [sentence.format(number) for number in range(400)]
    (hit,) = search(transcript("".join(sentences)), "217").hits
    excerpt = hit.excerpt.strip("…\n")
    held = [each for each in sentences if each.strip() in excerpt]
    assert sentences[217] in held
    assert excerpt == "".join(held).strip()


@quick
@given(st.integers(0, 9000), st.sampled_from(["word ", "x", "中", "line\n"]))
def test_exact_text_is_found_and_shown_wherever_it_stands(place, filler):
    text = (filler * 9000)[:place] + "see. a->b == c" + filler * 500
    assert "see. a->b == c" in search(transcript("see a b c", text), "see. a->b == c").hits[0].excerpt


@quick
@given(st.text(max_size=40).filter(lambda text: text.replace("\0", "").strip()))
def test_any_query_finds_itself(query):
    if "\0" not in query and "\x1b" not in query:
        assert best(query, f"before {query} after") == [0]


def test_the_answer_has_a_size_unless_a_limit_is_given():
    written = transcript(*(f"needle {number} " + "hay " * 100 for number in range(300)))
    look_up, question = (
        sum(len(hit.excerpt) for hit in search(written, query).hits)
        for query in ("needle", "where did the needle go")
    )
    assert 2500 < look_up < 3500 < ANSWER_CHARS * 0.8 < question <= ANSWER_CHARS
    assert len(search(written, "needle", limit=150).hits) == 150


def test_a_rare_word_is_found_among_thousands_of_passages_with_the_common_ones():
    common = [f"the test ran and passed in run {number} " * 20 for number in range(3000)]
    assert best("which test passed with the quokka", *common[:40], "A quokka!", *common[40:])[0] == 40
