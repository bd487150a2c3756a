"""Checks that every dependency has a wheel for each system and Python that we claim.

The Pythons are pyproject.toml's classifiers. uv resolves against your package index, and installs nothing.
"""

import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON_CLASSIFIER = "Programming Language :: Python :: 3."
# In uv's names. docs/installing.md lists the same for users.
SYSTEMS = [
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
    "x86_64-pc-windows-msvc",
]
OLDEST_MACOS = {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
ROUTES = {
    "pip install": ["--extra=mcp"],
    "run.py": ["--extra=mcp", "--extra=dsh", "--constraints=constraints.txt"],
}


def claimed_pythons() -> list[str]:
    classifiers = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["classifiers"]
    return [entry.rpartition(" ")[2] for entry in classifiers if entry.startswith(PYTHON_CLASSIFIER)]


def problem(route: str, system: str, python: str) -> str:
    """What uv says against installing from wheels alone; empty if nothing."""
    target = [f"--python-platform={system}", f"--python-version={python}", f"--python={sys.executable}"]
    resolve = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", *target]
    run = partial(subprocess.run, cwd=ROOT, env=os.environ | OLDEST_MACOS, capture_output=True, text=True)
    # pip takes the newest version, even where only an older one has a wheel. So versions are chosen first.
    done = run([*resolve, "pyproject.toml", *ROUTES[route]])
    if not done.returncode:
        done = run([*resolve, "-", "--only-binary=:all:", "--no-deps"], input=done.stdout)
    return (done.stderr.strip() or "uv failed.") if done.returncode else ""


def main() -> int:
    targets = [
        (route, system, python) for route in ROUTES for system in SYSTEMS for python in claimed_pythons()
    ]
    with ThreadPoolExecutor(5) as pool:  # The time goes to waiting for the index.
        problems = list(pool.map(lambda target: problem(*target), targets))
    for (route, system, python), said in zip(targets, problems, strict=True):
        if said:
            print(f"{route}, {system}, Python {python}:\n{said}\n")
    print(f"{problems.count('')} of {len(targets)} installs need no compiler.")
    return 1 if any(problems) else 0


if __name__ == "__main__":
    sys.exit(main())
