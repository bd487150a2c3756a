import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.redaction import HOSTILE
from dsh_handoff.redaction import Redactor, count_placeholders, redact
from tests.redaction.examples import HARMLESS, SECRET_CONTEXTS

FILLED = [re.sub("[§¤]", f"k{n}Zq" * 6, context) for n, context in enumerate(SECRET_CONTEXTS)]
GLUE = ["\n", " ", "\\", "\\n", '"', "\x1b[0m", "中", "\ud83d", "\0", "<redacted:password>"]
texts = st.lists(
    st.sampled_from(FILLED)
    | st.sampled_from(HARMLESS + HOSTILE)
    | st.sampled_from(GLUE)
    | st.text(max_size=5),
    max_size=8,
).map("".join)
quick = settings(derandomize=True, deadline=None, max_examples=300, database=None)


@quick
@given(texts)
def test_redaction_is_idempotent(text):
    redactor = Redactor()
    once = redactor.redact(text)
    assert redactor.redact(once) == redactor.sweep(once) == Redactor().redact(once) == once


@quick
@given(st.lists(texts, max_size=4))
def test_everything_but_the_secrets_is_kept_in_order(batch):
    for text, redacted in zip(batch, Redactor().redact_all(batch), strict=True):
        first, *rest = re.split(r"<redacted:[a-z-]+>", redacted)
        assert text.startswith(first) and text.endswith(rest[-1]) if rest else text == redacted
        position = len(first)
        for kept in rest:
            position = text.index(kept, position + 1) + len(kept)


def test_a_secret_recognised_once_is_removed_before_and_after(made_up):
    secret = made_up(12)
    redactor = Redactor()
    earlier = redactor.redact(f"typed {secret}")
    assert (earlier, redactor.remembered) == (f"typed {secret}", 0)

    filler = ["x " * 100_000] * 3
    first, *_, last = redactor.redact_all([f"a{secret}b", *filler, f"password={secret}"])
    assert (first, last) == ("a<redacted:password>b", "password=<redacted:password>")
    assert redactor.remembered > 0
    assert redactor.sweep(earlier) == "typed <redacted:password>"
    assert redactor.sweep_bytes(earlier.encode()) == b"typed <redacted:password>"
    assert Redactor().redact(earlier) == earlier


def test_a_sweep_recognises_nothing_new(made_up):
    text = f"password={made_up(12)}"
    assert Redactor([made_up(20)]).sweep(text) == text


@pytest.mark.parametrize("weak", ["admin", "test", "postgres", "root", "123456", "development"])
def test_a_weak_password_goes_only_where_it_is_one(weak):
    elsewhere = f"Run {weak} in /srv/{weak}/ as {weak}_user."
    assert Redactor([weak]).redact_all([f"DB_PASSWORD={weak}", elsewhere]) == [
        "DB_PASSWORD=<redacted:password>",
        elsewhere,
    ]


def test_a_short_password_goes_as_a_whole_word_only():
    redactor = Redactor(["a1b2c3"])
    assert redactor.sweep("是a1b2c3\\na1b2c3 -pa1b2c3") == "是{0}\\n{0} -p{0}".format(
        "<redacted:environment>"
    )
    assert redactor.sweep("commit 9fa1b2c3d0") == "commit 9fa1b2c3d0"


@pytest.mark.parametrize(
    "spell",
    [
        str,
        quote,
        quote_plus,
        lambda text: json.dumps(text)[1:-1],
        lambda text: f"{text[:4]}\x1b[0m{text[4:]}",
    ],
)
def test_a_known_value_is_removed_however_it_is_spelled(spell, made_up):
    secret = f'{made_up(6)} "é😀/\\n&{made_up(6)}'
    assert Redactor([secret]).redact(f"[{spell(secret)}]") == "[<redacted:environment>]"


def test_a_password_found_in_a_url_is_also_removed_decoded(made_up):
    secret = f"{made_up(6)}@/{made_up(6)}"
    redacted = Redactor().redact(f"{secret} mysql://root:{quote(secret, safe='')}@db")
    assert redacted == "<redacted:password> mysql://root:<redacted:password>@db"


def test_repeating_known_values_asks_for_no_sweep(made_up):
    values = [made_up(16), "", " "]
    redactor = Redactor(values)
    before = redactor.remembered
    redactor.add_known(values)
    assert redactor.remembered == before == 1


def test_thousands_of_values_added_bit_by_bit_are_all_removed(made_up):
    values = [made_up(16) for _ in range(2000)]
    redactor = Redactor()
    for at in range(0, len(values), 20):
        redactor.add_known(values[at : at + 20])
        assert redactor.sweep(values[at]) == "<redacted:environment>"
    assert count_placeholders(redactor.sweep(" ".join(values))) == {"environment": 2000}


@pytest.mark.parametrize(
    "opening", ["password:", 'password="', "Bearer", "密码是", "-----BEGIN PRIVATE KEY-----"]
)
def test_no_match_spans_two_texts(opening, made_up):
    batch = [opening, made_up(32).encode().hex(), "", '"']
    assert Redactor().redact_all(batch) == batch


def test_threads_share_the_rules_and_not_the_secrets(made_up):
    def session(secret):
        redactor = Redactor()
        return [redactor.redact(f"{'word ' * 2000}token={secret} {secrets[0]}")[10_000:] for _ in range(20)]

    secrets = [made_up(12).encode().hex() for _ in range(6)]
    with ThreadPoolExecutor(6) as pool:
        first, *others = map(set, pool.map(session, secrets))
    assert first == {"token=<redacted:secret> <redacted:secret>"}
    assert others == [{f"token=<redacted:secret> {secrets[0]}"}] * 5


def test_a_long_batch_gives_what_its_texts_give_one_by_one(made_up):
    """Long enough for several blocks, and for the scanner's own thread."""
    token = "shippo_live_" + made_up(20).encode().hex()
    batch = [f"{'word ' * 30_000}{n} {token[:-1]}{n} 中 password={made_up(12)}" for n in range(5)]
    redacted = Redactor().redact_all(batch)
    assert redacted == [Redactor().redact(text[-100:]).join([text[:-100], ""]) for text in batch]
    assert count_placeholders("".join(redacted)) == {"api-token": 5, "password": 5}


def test_redact_knows_the_environment_and_counts_by_kind(monkeypatch, tmp_path, made_up):
    secret = made_up(20)
    monkeypatch.setenv("DSH_HOME", str(tmp_path))
    monkeypatch.setenv("ACME_TOKEN", secret)
    result = redact(f"{secret} {secret} password={made_up(10)}")
    assert result.text == "<redacted:environment> <redacted:environment> password=<redacted:password>"
    assert result.counts == {"environment": 2, "password": 1}


def test_importing_loads_neither_the_scanner_nor_the_rules():
    code = "import sys, dsh_handoff.redaction; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "dsh_handoff.redaction" in loaded
    assert not {"kingfisher_sdk", "dsh_handoff.redaction.rules", "ruamel.yaml"} & set(loaded)


@pytest.mark.parametrize("template", ["{0}\0{0}", "{0}" * 2000], ids=["with a NUL", "very long"])
def test_a_known_value_that_the_finder_cannot_take_whole_is_removed_whole(template, made_up):
    secret = template.format(made_up(16))
    assert Redactor([secret]).sweep(f"[{secret}] {secret[:-1]}") == f"[<redacted:environment>] {secret[:-1]}"
