import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_handoff.redaction import Fingerprints, Redactor

KEY = bytes(range(32))


def after_seeing(password, text, paths=()):
    redactor = Redactor()
    redactor.names.add_paths(paths)
    assert password not in redactor.redact(f"DB_PASSWORD={password}")
    return redactor.redact(text)


@pytest.mark.parametrize("path", ["{}/api.py", "src/app/{}", "./{}", "test_{}.py", "C:\\code\\{}\\a.py"])
def test_a_password_that_is_a_word_stays_in_a_path(path):
    text = f"open {path.format('healthchecks')} now"
    assert after_seeing("healthchecks", text) == text


@pytest.mark.parametrize("password", ["healthchecks", "maple2031", "plum-ladder-orbit"])
@pytest.mark.parametrize(
    "template",
    [
        "psql -W {}",
        "typed {}.",
        "sed -i 's/{}/new/' .env",
        "sed -i 's/old/{}/' .env",
        "x:{}@db.internal/shop",
        "https://example.org/hook/{}/run",
        json.dumps(json.dumps('"{}"')),
    ],
)
def test_elsewhere_it_goes_even_if_a_folder_has_its_name(password, template):
    redacted = after_seeing(password, template.format(password), [f"/srv/{password}/a.py"])
    assert redacted == template.format("<redacted:password>")


def test_it_goes_after_an_account_and_a_slash():
    assert after_seeing("healthchecks", "conn scott/healthchecks") == "conn scott/<redacted:password>"


def test_any_chosen_password_stays_in_the_name_of_a_file_that_the_session_used():
    text = "db/maple2031.sql, maple2031.sql, maple2031.log"
    expected = "db/maple2031.sql, maple2031.sql, <redacted:password>.log"
    assert after_seeing("maple2031", text, ["db/maple2031.sql"]) == expected


def test_a_generated_value_goes_from_a_name_too(made_up):
    secret = made_up(14)
    assert (
        after_seeing(secret, f"out/{secret}.json", [f"out/{secret}.json"]) == "out/<redacted:password>.json"
    )


def test_a_value_that_could_be_a_name_spreads_only_from_where_it_is_surely_a_password():
    value = "Sprint42"
    assert Redactor().redact_all([f'check("password", "{value}")', value]) == [
        'check("password", "<redacted:password>")',
        value,
    ]
    assert after_seeing(value, value) == "<redacted:password>"


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.lists(st.text(min_size=6, max_size=60), min_size=1, max_size=4), st.text(max_size=5))
def test_fingerprints_remove_what_the_values_themselves_would(values, glue):
    text = glue.join([*values, *map(json.dumps, values)])
    knowing = Redactor(values)
    expected = knowing.sweep(text)
    heir = Redactor()
    if fingerprints := knowing.fingerprints(lambda: KEY):
        heir.inherit(Fingerprints.unsealed(KEY, fingerprints.sealed()))
    assert heir.sweep(text) == expected
