"""Whatever becomes of a session, no ref is given to two texts."""

from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_handoff.store.numbering import Numbering
from dsh_handoff.store.transcript import StoredPassage


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from("abc"), max_size=6), max_size=8))
def test_any_series_of_histories(histories):
    given_out = {}
    for history in histories:
        numbering = Numbering("s", (StoredPassage(ref, "user", text) for ref, text in given_out.items()))
        refs = [numbering.assign(number, text) for number, text in enumerate(history, 1)]
        assert [given_out.setdefault(ref, text) for ref, text in zip(refs, history, strict=True)] == history
        assert refs == [numbering.ref(number) for number in range(1, len(history) + 1)]


def test_a_passage_that_lost_a_secret_after_it_was_numbered_is_still_the_same():
    ref = Numbering("s").ref(1)
    stored = [StoredPassage(ref, "bash call", "deploy <redacted:password> to staging")]
    assert Numbering("s", stored).assign(1, "deploy hunter2 to staging") == ref
    assert Numbering("s", stored).assign(1, "deploy hunter2 to production") != ref
