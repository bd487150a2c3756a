"""Runs dsh-handoff from a checkout, in a .venv that it makes on first use.

python run.py demo     show a real handoff; any other words also go to the dsh-handoff command
python run.py test     run the tests; further words go to pytest
python run.py lint     run the linters and type checkers (see docs/contributing.md)
"""

import hashlib
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
# pip's `Downloading https://host/path/rich-15.0.0-py3-none-any.whl (1.2 MB)`. Smaller files are no wait.
FETCHING = re.compile(r"[ /](?P<name>\w+)-[^ /]+\.whl \((?P<size>[\d.]+ MB)\)")


def run(*command, cwd=None):
    """Run a command, and exit with its status if it fails."""
    child = subprocess.Popen(command, cwd=cwd)
    # Ctrl+C reaches the child too, which needs time to clean up.
    interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    status = child.wait()
    signal.signal(signal.SIGINT, interrupt)
    if status:
        sys.exit(status)


def say(text):
    print(text, file=sys.stderr, flush=True)


def install(extras):
    """Run pip, and pass on its errors and the lines that show how far it is."""
    pip = [
        PYTHON,
        "-u",
        "-m",
        "pip",
        "install",
        "--disable-pip-version-check",
        "--constraint",
        "constraints.txt",
    ]
    command = [*pip, "--editable", f".[{extras}]"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, errors="replace") as child:
        for line in child.stdout:
            if wheel := FETCHING.search(line):
                say(f"      {wheel['name']} ({wheel['size']})")
            elif line.startswith("Installing collected packages"):
                say(f"      Unpacking {line.count(',') + 1} packages")
    if child.returncode:
        sys.exit(child.returncode)


def prepare(extras):
    """Install the project with these extras, unless the same requirements are installed already."""
    requirements = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    wanted = hashlib.sha256(requirements + bytes(ROOT)).hexdigest()
    stamp = VENV / f"installed-{extras}"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    say(f"[1/3] Making {VENV}")
    if not any(VENV.glob("*/pip*")):
        run(sys.executable, "-m", "venv", str(VENV))
    say("[2/3] Installing packages. The first time, this downloads DeepSeek Harness.")
    install(extras)
    say("[3/3] Compiling the secret scanner's rules")
    run(PYTHON, "-P", "-c", "from dsh_handoff.redaction import compile_rules; compile_rules()")
    stamp.write_text(wanted)


def node_tool(name):
    found = shutil.which(name, path=ROOT / ".ci" / "node_modules" / ".bin")
    return found or sys.exit(f"{name} is missing. Run: npm install --prefix .ci --no-package-lock")


def lint():
    run(PYTHON, "-m", "ruff", "check", cwd=ROOT)
    run(PYTHON, "-m", "ruff", "format", "--check", cwd=ROOT)
    run(PYTHON, "-m", "mypy", cwd=ROOT)
    run(str(Path(PYTHON).with_name("lint-imports")), cwd=ROOT)
    run(node_tool("biome"), "ci", "--error-on-warnings", cwd=ROOT)
    run(node_tool("tsc"), cwd=ROOT)


def main(words):
    if sys.version_info < (3, 11):  # noqa: UP036 - any Python may be asked to run this file.
        sys.exit("dsh-handoff needs Python 3.11 or later.")
    if not words:
        sys.exit(__doc__)
    prepare("dev" if words[0] in ("test", "lint") else "dsh,mcp")
    if words[0] == "test":
        run(PYTHON, "-m", "pytest", "--numprocesses=2", "--dist=loadfile", *words[1:], cwd=ROOT)
    elif words[0] == "lint":
        lint()
    else:
        run(PYTHON, "-P", "-m", "dsh_handoff", *words)


if __name__ == "__main__":
    main(sys.argv[1:])
