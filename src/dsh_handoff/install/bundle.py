"""The plugin's files, and their place in a profile.

The bundle goes to `vendor/` as a `file:` dependency, so that pnpm keeps it when the user later adds or
removes another plugin, and to `node_modules/`, where DSH loads it from.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import dsh_handoff
from dsh_handoff.errors import HandoffError
from dsh_handoff.install.profile import Profile

BUNDLE = "dsh-handoff-py"
INTERPRETER_FILE = "plugin/interpreter.txt"
PACKAGE = Path(dsh_handoff.__file__).parent

# These plugins register the same tool or command names, and DSH allows each name once.
CLASHES = {
    "dsh-handoff-session": "the session_handoff tool",
    "dsh-handoff": "the /handoff command",
    "@garinz/dsh-handoff": "the handoff_session tool",
}


def bundle_source() -> Path:
    """The folder with package.json and plugin/: inside the package in a wheel, the root in a checkout."""
    return PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]


def loaded_copy(profile: Profile) -> Path:
    return profile.folder / "node_modules" / BUNDLE


def clashes(profile: Profile) -> list[str]:
    """What to do about each plugin that cannot run beside this one."""
    return [
        f"The plugin {name} also provides {CLASHES[name]}. Switch it off on DSH's Plugins page, or run: "
        f"dsh plugin --profile {profile.name} remove {name}"
        for name in profile.bundles()
        if name in CLASHES
    ]


def install(profile: Profile) -> None:
    """Add the plugin, or replace it, with this Python as its engine."""
    profile.create()
    with profile.locked():
        if advice := clashes(profile):
            raise HandoffError("\n".join([*advice, "Then run this command again. Nothing was changed."]))
        manifest = profile.read_manifest()
        for place in _places(profile):
            _put_bundle(place)
        manifest["dependencies"][BUNDLE] = f"file:vendor/{BUNDLE}"
        bundles = manifest["dsh"]["profile"]["bundles"]
        if BUNDLE not in bundles:
            bundles.append(BUNDLE)
        profile.write_manifest(manifest)


def uninstall(profile: Profile) -> bool:
    """Remove the plugin and say whether it was there. Settings and handoffs stay."""
    if not profile.exists():
        return False
    with profile.locked():
        manifest = profile.read_manifest()
        selection = manifest["dsh"]["profile"]
        listed = manifest["dependencies"].pop(BUNDLE, None) is not None or BUNDLE in selection["bundles"]
        if listed:
            selection["bundles"] = [name for name in selection["bundles"] if name != BUNDLE]
            profile.write_manifest(manifest)
        for place in _places(profile):
            _remove(place)
    return listed


def _places(profile: Profile) -> tuple[Path, Path]:
    return profile.folder / "vendor" / BUNDLE, loaded_copy(profile)


def _put_bundle(place: Path) -> None:
    # Copy first, so that a full disk leaves the old version in place.
    place.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=place.parent) as scratch:
        draft = Path(scratch, BUNDLE)
        shutil.copytree(bundle_source() / "plugin", draft / "plugin")
        for name in ("package.json", "pyproject.toml", "README.md", "LICENSE"):
            shutil.copyfile(bundle_source() / name, draft / name)
        # With the sources, `/handoff setup` can replace this Python if it is ever removed.
        generated = shutil.ignore_patterns("bundle", "__pycache__")
        shutil.copytree(PACKAGE, draft / "src" / PACKAGE.name, ignore=generated)
        (draft / INTERPRETER_FILE).write_text(sys.executable, encoding="utf-8")
        _remove(place)
        draft.rename(place)


def _remove(place: Path) -> None:
    # `dsh plugin add DIRECTORY` leaves a link, or on Windows a junction, to a folder of the user's own.
    if place.resolve() != place.parent.resolve() / place.name:
        place.unlink()
    elif place.exists():
        shutil.rmtree(place)
