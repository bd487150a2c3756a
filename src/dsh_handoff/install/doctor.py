"""Checks of an installation. Each failure comes with its fix."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dsh_handoff import __version__
from dsh_handoff.engine.features import features_off
from dsh_handoff.errors import HandoffError
from dsh_handoff.git import Git, GitFailed
from dsh_handoff.install import bundle
from dsh_handoff.install.finding import Finding
from dsh_handoff.install.launcher import dsh_executable
from dsh_handoff.install.profile import Profile
from dsh_handoff.install.settings import check_settings
from dsh_handoff.store.hosts import missing_services
from dsh_handoff.store.moves import repair_moves
from dsh_handoff.store.store import Store

PROGRAM_SECONDS = 60
SEMVER = re.compile(r"(\d+)\.(\d+)\.(\d+)(?:-([\w.]+))?")
ENGINE_PROBE = "import dsh_handoff.engine.main, kingfisher_sdk; print(dsh_handoff.__version__)"


def examine(profile: Profile) -> Iterator[tuple[str, Finding]]:
    yield "DSH", _check_host(profile)
    yield "profile", _check_profile(profile)
    yield "engine", _check_engine(profile)
    yield from (("services", finding) for finding in _check_services(profile))
    yield "store", _check_store()
    yield from (("moves", finding) for finding in _repair_moves())
    yield "Git", _check_git()


def _check_host(profile: Profile) -> Finding:
    oldest = _package_json(bundle.bundle_source())["engines"]["dsh"].removeprefix(">=")
    if profile.name == "desktop":
        return Finding(
            "unknown", f"Look up the desktop app's version in the app. It must be {oldest} or later."
        )
    try:
        program = shutil.which("dsh") or dsh_executable()
    except HandoffError:
        return Finding(
            "FAILED",
            "There is no dsh command on PATH, and no bundled DSH.",
            "Install DSH or this package's `dsh` extra. For the desktop app, pass --profile desktop.",
        )
    version = _output_of(program, "--version", DSH_HOME=str(profile.home))
    if not SEMVER.fullmatch(version):
        return Finding("FAILED", f"{program} does not tell its version.", "Install DSH again.")
    if _precedence(version) < _precedence(oldest):
        return Finding("FAILED", f"{version} at {program} is too old.", f"Upgrade DSH to {oldest} or later.")
    return Finding("ok", f"{version} at {program}")


def _check_profile(profile: Profile) -> Finding:
    try:
        selected = profile.exists() and bundle.BUNDLE in profile.bundles()
    except HandoffError as error:
        return Finding("FAILED", str(error), "Correct that file, or restore it from a backup.")
    if not selected:
        return Finding("FAILED", f"The plugin is not switched on in {profile.folder}.", _install_fix(profile))
    if clashes := bundle.clashes(profile):
        return Finding("FAILED", "Another plugin uses the same names.", " ".join(clashes))
    try:
        version = _package_json(bundle.loaded_copy(profile))["version"]
    except (OSError, ValueError):
        return Finding("FAILED", "The plugin's files are missing or damaged.", _install_fix(profile))
    if version != __version__:
        text = f"The plugin is version {version}, and this command is {__version__}."
        return Finding("FAILED", text, _install_fix(profile))
    try:
        check_settings(profile.patch_path)
    except (HandoffError, OSError) as error:
        return Finding("FAILED", f"{profile.patch_path}: {error}", "Correct that file, then restart DSH.")
    return Finding("ok", f"{bundle.BUNDLE} {version} in {profile.folder}")


def _check_engine(profile: Profile) -> Finding:
    record = bundle.loaded_copy(profile) / bundle.INTERPRETER_FILE
    python = record.read_text(encoding="utf-8") if record.exists() else sys.executable
    version = _output_of(python, "-E", "-P", "-c", ENGINE_PROBE)
    if not version:
        reinstall = "Install this package again, with its dependencies."
        fix = reinstall if python == sys.executable else _install_fix(profile)
        return Finding("FAILED", f"It does not load in {python}.", fix)
    if version != __version__:
        return Finding("FAILED", f"{python} has version {version}, not {__version__}.", _install_fix(profile))
    if not record.exists():
        text = (
            f"It loads in {python}, but the plugin looks for its own. /handoff in DSH says if it found one."
        )
        return Finding("unknown", text)
    return Finding("ok", f"{version} in {python}")


def _check_services(profile: Profile) -> list[Finding]:
    """What the plugin found missing when this profile last started."""
    try:
        causes = features_off(missing_services(Store.default(), profile.name))
    except (HandoffError, OSError):
        return []  # The check of the store names it.
    fix = "Switch DSH's own plugin for it back on, or upgrade dsh-handoff. Then restart DSH."
    return [Finding("off", cause.en, fix) for cause in causes]


def _check_store() -> Finding:
    try:
        store = Store.default()
        count = len(store.handoffs())
        size = store.size()
    except (HandoffError, OSError) as error:
        return Finding(
            "FAILED", str(error), "Mend what this names, or move the store aside to start a new one."
        )
    nearest = next(folder for folder in (store.root, *store.root.parents) if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        fix = "Make it a folder that you can write to, or set DSH_HOME to another."
        return Finding("FAILED", f"Nothing can be written in {nearest}.", fix)
    if nearest == store.root and os.name == "posix" and nearest.stat().st_mode & 0o077:
        return Finding("FAILED", f"Other users can open {nearest}.", f"Run: chmod 700 '{nearest}'")
    return Finding("ok", f"{store.root}: {size / 1e6:,.1f} MB, handoffs: {count}")


def _repair_moves() -> list[Finding]:
    try:
        return [Finding("ok", sentence) for sentence in repair_moves(Store.default())]
    except (HandoffError, OSError) as error:
        return [
            Finding(
                "FAILED", f"Interrupted moves were not repaired. {error}", "Mend that, and run this again."
            )
        ]


def _check_git() -> Finding:
    effect = "so briefs have no repository state and /handoff save is refused."
    if not (version := _output_of("git", "--version")):
        return Finding("FAILED", f"git does not run, {effect}", "Install Git and put it on PATH.")
    try:
        Git(bundle.PACKAGE, PROGRAM_SECONDS * 1000).config_keys()
    except GitFailed:
        return Finding("FAILED", f"{version} is too old, {effect}", "Install Git 2.31 or later.")
    return Finding("ok", version)


def _install_fix(profile: Profile) -> str:
    return f"Run: dsh-handoff install --profile {profile.name}"


def _package_json(folder: Path) -> dict[str, Any]:
    return dict(json.loads((folder / "package.json").read_bytes()))


def _output_of(*command: str, **variables: str) -> str:
    """Empty when the program is missing or fails."""
    try:
        done = subprocess.run(
            command,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PROGRAM_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode(errors="replace").strip()


def _precedence(version: str) -> tuple[list[int], bool, list[str]]:
    """Orders versions as SemVer does: 0.2.1-rc.2, 0.2.1-rc.10, 0.2.1."""
    release, _, prerelease = version.partition("-")
    labels = [label.zfill(9) if label.isdigit() else label for label in prerelease.split(".")]
    return [int(number) for number in release.split(".")], not prerelease, labels
