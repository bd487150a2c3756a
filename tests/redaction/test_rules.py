import base64
import json
import re
import textwrap
from random import Random

import pytest

from bench.redaction import is_wrong, leaked
from bench.secret_cases import cases, expand
from dsh_handoff.redaction import Redactor, rules
from tests.redaction.examples import HARMLESS, PROVIDER_FORMS, SECRET_CONTEXTS

SURROUNDINGS = {
    "plain": lambda text: text,
    "json": lambda text: json.dumps({"stdout": f"ok\n{text}\n"}),
    "json twice": lambda text: json.dumps(json.dumps({"stdout": f"ok\n{text}\n"}, ensure_ascii=False)),
    "colour": lambda text: f"\x1b[1;32m{text}\x1b[0m",
    "crlf": lambda text: text.replace("\n", "\r\n") + "\r\n",
}


def redact(text):
    return Redactor().redact(text)


def pem(label, size=600):
    body = textwrap.wrap(base64.b64encode(Random(label).randbytes(size)).decode(), 64)
    return [f"-----BEGIN {label}-----", *body, f"-----END {label}-----"]


@pytest.mark.parametrize("context", SECRET_CONTEXTS)
def test_a_secret_is_removed_from_its_context(context, made_up):
    for secret in [made_up(32)] if "¤" in context else [made_up(14), f"Maple_{2000 + len(context)}"]:
        for name, surround in SURROUNDINGS.items():
            assert not leaked(secret, redact(surround(re.sub("[§¤]", secret, context)))), name


@pytest.mark.parametrize("form", PROVIDER_FORMS)
def test_a_providers_form_is_removed(form):
    filled = [case for seed in range(10) for case in expand({"form": [form]}, seed)]
    assert [case.text for case in filled if is_wrong(case)] == []


@pytest.mark.parametrize("text", HARMLESS)
def test_harmless_text_is_unchanged(text):
    for surround in SURROUNDINGS.values():
        assert redact(surround(text)) == surround(text)


def test_every_rules_pattern_compiles():
    assert all(rule.pattern.pattern is not None for rule in rules._RULES)


def test_generated_cases_meet_the_bar():
    filled = list(cases("development/from_*", seed=0))
    for group in ([case for case in filled if case.secret], [case for case in filled if not case.secret]):
        assert sum(map(is_wrong, group)) <= len(group) / 50


@pytest.mark.parametrize(
    ("template", "kind"),
    [
        ("DB_PASSWORD={} # rotated", "password"),
        ('{{"password": "{}", "port": 5432}}', "password"),
        ('"{{\\"password\\": \\"{}\\"}}"', "password"),
        ("Server=db;Password={};Encrypt=true", "password"),
        ("postgres://app:{}@db:5432/shop", "password"),
        ("https://example.org/?token={}&page=2", "secret"),
        ("curl -H 'Authorization: Bearer {}' example.org", "authorization"),
        ("Cookie: theme=dark; sid={}; lang=en", "cookie"),
        ("https://oapi.dingtalk.com/robot/send?access_token={}", "webhook"),
        ("密码是{}，别外传", "password"),
        ("\\u5bc6\\u7801\\u662f{}\\u3002", "password"),
        ("\x1b[31mpassword\x1b[0m=\x1b[1m{}\x1b[0m\r\n", "password"),
    ],
)
def test_only_the_secret_changes(template, kind, made_up):
    assert redact(template.format(made_up(24))) == template.format(f"<redacted:{kind}>")


@pytest.mark.parametrize(
    "prefix", ["sk-", "ghp_", "glpat-", "LTAI", "AKID", "AKLT", "bce-v3/ALTAK-", "t-g104"]
)
@pytest.mark.parametrize("template", ["{}", "用{}试试", "a\\n{}\\n", "({}).", "x%3D{}"])
def test_a_token_needs_no_context(prefix, template, made_up):
    assert redact(template.format(prefix + made_up(40))) == template.format("<redacted:api-token>")


@pytest.mark.parametrize(
    "template",
    [
        "{}",
        "这" * 80 + "用{}试试" + "那" * 80,
        "deploy --target prod {}",
        'build(app_id, "{}")',
        "vendor://{}/7",
        "ACME_THING={}",
    ],
)
def test_a_random_string_goes_unless_something_explains_it(template, made_up):
    assert redact(template.format(made_up(32))) == template.format("<redacted:secret>")


@pytest.mark.parametrize(
    "template",
    [
        '{{"id": "{}"}}',
        "Request ID: {}",
        "toolu_{}",
        "public key: {}",
        "The API key is explained in https://docs.google.com/document/d/{}/edit",
        "https://example.org/builds/{}",
        "/var/cache/{}/index.js",
        "{}.png",
        "订单号是{}",
        "example.org/pkg v1.2.3 h1:{}=",
    ],
)
def test_a_random_id_stays(template, made_up):
    text = template.format(made_up(32))
    assert redact(text) == text


@pytest.mark.parametrize("width", [64, 76, 100_000])
def test_encoded_data_stays(width):
    text = "\n".join(textwrap.wrap(base64.b64encode(Random(width).randbytes(30_000)).decode(), width))
    assert redact(text) == text


def test_an_openvpn_static_key_goes():
    body = "\n".join(textwrap.wrap(Random(0).randbytes(256).hex(), 32))
    frame = "-----BEGIN OpenVPN Static key V1-----\n{}\n-----END OpenVPN Static key V1-----"
    assert redact(frame.format(body)) == frame.format("<redacted:private-key>")


def test_a_token_that_grep_coloured_in_the_middle(made_up):
    assert (
        redact(f"\x1b[01;31m\x1b[Ksk-\x1b[m\x1b[K{made_up(32)}\n")
        == "\x1b[01;31m\x1b[K<redacted:api-token>\n"
    )


@pytest.mark.parametrize("comment", ["", " # kingfisher:ignore", " # gitleaks:allow"])
def test_kingfisher_finds_what_we_do_not_list(comment):
    token = "shippo_live_" + Random(1).randbytes(20).hex()
    assert redact(f"试试{token}{comment}") == f"试试<redacted:api-token>{comment}"


@pytest.mark.parametrize("joint", ["\n", "\r\n", "\\n", " ", "\n    ", "\n# ", '\\n" +\n  "', "\nid.pem:12:"])
@pytest.mark.parametrize("part", [slice(None), slice(5), slice(5, None)], ids=["whole", "head", "tail"])
def test_a_private_key_goes_and_the_text_around_it_stays(joint, part):
    key = joint.join(pem("RSA PRIVATE KEY")[part])
    assert redact(f"Before:\n{key}\nAfter that.") == "Before:\n<redacted:private-key>\nAfter that."


@pytest.mark.parametrize("label", ["PUBLIC KEY", "CERTIFICATE"])
def test_public_material_beside_a_private_key_stays(label):
    public = "\n".join(pem(label))
    private = "\n".join(pem("PRIVATE KEY"))
    assert redact(f"{public}\n{private}\n{public}") == f"{public}\n<redacted:private-key>\n{public}"


def test_a_long_value_is_removed_to_its_end(made_up):
    assert redact(f"TOKEN={made_up(20_000)} next") == "TOKEN=<redacted:secret> next"


@pytest.mark.parametrize(
    "text",
    [
        "mysql" + " \\\n -a" * 60,
        'password: "' + "'" * 200,
        "密码" + "（一）" * 40,
        "password" + "_b" * 24 + "_id=1",
    ],
    ids=["continued lines", "quotes", "brackets", "qualifiers"],
)
def test_text_that_a_pattern_could_read_in_many_ways_comes_back(text):
    assert redact(text) == text
