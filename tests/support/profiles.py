"""DSH's profiles other than web."""

import subprocess

from dsh_handoff.install import bundle
from dsh_handoff.install.launcher import dsh_executable
from dsh_handoff.install.profile import Profile


def installed(new_host, profile):
    host = new_host(start=False, plugin=False)
    bundle.install(Profile(host.home, profile))
    return host


def run_headless(host, workspace):
    command = [dsh_executable(), "--profile", "headless", "Do the whole job."]
    environment = host.env | {"DSH_HOME": str(host.home)}
    return subprocess.run(command, cwd=workspace, env=environment, capture_output=True, text=True, timeout=90)
