import importlib.metadata
import os
import subprocess
import sys
from random import Random

from bench.secret_cases import cases
from dsh_handoff.redaction import kingfisher

TOKEN = "shippo_live_" + Random(1).randbytes(20).hex()
REDACT = """
import sys
from dsh_handoff.cli.main import main
main(["redact"], standalone_mode=False)
print("kingfisher_sdk" in sys.modules)
"""


def redact(text, cache):
    """The output, whether the scanner was loaded, and what the user was told."""
    environ = {**os.environ, "KF_RULE_CACHE_DIR": str(cache)}
    command = [sys.executable, "-c", REDACT]
    done = subprocess.run(command, input=f"{text}\n", env=environ, capture_output=True, text=True, check=True)
    return *done.stdout.splitlines(), done.stderr


def test_the_gate_is_named_after_the_installed_scanner():
    assert importlib.metadata.version("kingfisher-secret-scanner") == kingfisher.VERSION


def test_the_gate_keeps_nothing_from_the_scanner():
    texts = [case.text.encode() for case in cases("development/*", seed=0)]
    ungated = [kingfisher._scan(text.translate(kingfisher._SPACED)) for text in texts]
    assert sum(map(bool, ungated)) > 500
    assert list(map(kingfisher.find, texts)) == ungated


def test_rules_are_compiled_once_with_a_word_of_warning_and_again_if_the_cache_is_damaged(tmp_path):
    output, _, told = redact(TOKEN, tmp_path)
    assert output == "<redacted:api-token>"
    assert "Compiling the secret scanner" in told

    assert redact("nothing here", tmp_path) == ("nothing here", "False", "")
    assert redact(TOKEN, tmp_path) == ("<redacted:api-token>", "True", "")

    [gate] = tmp_path.glob("gate-*")
    whole = gate.read_bytes()
    gate.write_bytes(whole[:5000] + bytes(5000) + whole[10_000:])
    assert redact(TOKEN, tmp_path)[0] == "<redacted:api-token>"
    assert redact("nothing here", tmp_path)[1] == "False"
