import os
import subprocess
import sys

import pytest


@pytest.fixture
def command(tmp_path):
    def start(**environ):
        return subprocess.Popen(
            [sys.executable, "-m", "dsh_handoff", "redact"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "DSH_HOME": str(tmp_path), **environ},
        )

    return start


def test_other_bytes_are_unchanged(command, made_up):
    known = made_up(20)
    template = b"\xef\xbb\xbf\xff\xfe\0\x80 %s\r\n" + "中文\n".encode() * 100_000 + b"password=%s\r\xe4\xb8"
    with command(ACME_TOKEN=known) as process:
        output, _ = process.communicate(template % (known.encode(), made_up(12).encode()))
    assert output == template % (b"<redacted:environment>", b"<redacted:password>")
    assert process.returncode == 0


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_is_refused_and_not_copied(command, made_up, encoding):
    with command() as process:
        output, _ = process.communicate(f"\ufeffpassword={made_up(12)}\r\n".encode(encoding))
    assert (output, process.returncode) == (b"", 2)


def test_each_line_comes_out_before_the_next_goes_in(command, made_up):
    password = made_up(12)
    exchange = [
        ("- name: DB_PASSWORD", "- name: DB_PASSWORD"),
        (f"  value: {password}", "  value: <redacted:password>"),
        (f"again {password}", "again <redacted:password>"),
        ("-----BEGIN PRIVATE KEY-----", "-----BEGIN PRIVATE KEY-----"),
        (made_up(64), "<redacted:private-key>"),
        (made_up(64), "<redacted:private-key>"),
        ("The end.", "The end."),
    ]
    with command() as process:
        for sent, expected in exchange:
            process.stdin.write(f"{sent}\n".encode())
            process.stdin.flush()
            assert process.stdout.readline().decode() == f"{expected}\n"
