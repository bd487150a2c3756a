import re
import subprocess
import sys

import psutil

from dsh_handoff.demo.client import WebClient
from dsh_handoff.install.launcher import SIGN_IN_URL
from tests.install.handing_off import assert_hands_off
from tests.support import bash


def test_demo_shows_a_real_brief_and_leaves_nothing(cli, home, tmp_path):
    scratch = tmp_path / "temporary"
    scratch.mkdir()
    done = cli("demo", TMPDIR=str(scratch), TEMP=str(scratch), TMP=str(scratch))
    assert done.returncode == 0, done.stderr
    session, brief = done.stdout.split("holds this brief:")
    assert "The model is scripted" in session
    for fact in ("Never touch migrations/.", "Add refund() to prices.py", "-m unittest", ".transcript.md"):
        assert fact in brief
    assert re.search(r"PAYMENTS_API_KEY=(\w+)", session)[1] not in brief
    assert not home.exists()
    assert not list(scratch.iterdir())


def test_web_serves_the_plugin_on_loopback_and_keeps_its_preload_from_commands(new_host):
    host = new_host(plugin=False, start=False, env={"NODE_OPTIONS": "--no-deprecation"})
    command = [sys.executable, "-m", "dsh_handoff", "web", "--no-open", "--port", "0"]
    with subprocess.Popen(command, env=host.env, cwd=host.root, stdout=subprocess.PIPE, text=True) as web:
        try:
            host.client = WebClient(next(filter(None, map(SIGN_IN_URL.search, web.stdout))).group())
            _, successor = assert_hands_off(host)
            successor.prompt("Show the options.", bash("printenv NODE_OPTIONS"))
            assert successor.tool_results()[-1]["text"].strip() == "--no-deprecation"
            family = [psutil.Process(web.pid), *psutil.Process(web.pid).children()]
            sockets = [each for process in family for each in process.net_connections()]
            assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
        finally:
            for process in (*psutil.Process(web.pid).children(), web):
                process.terminate()
