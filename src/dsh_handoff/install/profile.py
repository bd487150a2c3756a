"""A DSH profile: a folder whose package.json lists the bundles that DSH loads."""

import json
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dsh_handoff.errors import BadInput, HandoffError
from dsh_handoff.files import write_whole

LOCK_WAIT_SECONDS = 10

# The profiles that DSH makes on first use, and that can therefore be made ahead of it.
TEMPLATES = {
    "web": ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app"],
    "headless": ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-headless"],
    "acp": ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-acp-app"],
    "sdk": ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-sdk-app"],
}
PNPM_WORKSPACE = "packages:\n  - .\n\nnodeLinker: hoisted\nautoInstallPeers: false\n"


@dataclass(frozen=True)
class Profile:
    home: Path
    name: str = "web"

    def __post_init__(self) -> None:
        if self.name in ("", ".", "..", "node_modules") or set(self.name) & set("/\\:"):
            raise BadInput(f"{self.name!r} is not a profile name. Give a folder name such as 'web'.")

    @property
    def folder(self) -> Path:
        return self.home / "profiles" / self.name

    @property
    def manifest_path(self) -> Path:
        return self.folder / "package.json"

    @property
    def patch_path(self) -> Path:
        return self.folder / "cordis.patch.yml"

    def exists(self) -> bool:
        return self.manifest_path.is_file()

    def create(self) -> None:
        """Make the profile as DSH would, unless it is there."""
        if self.exists():
            return
        if self.name not in TEMPLATES:
            raise BadInput(
                f"There is no profile {self.name!r} in {self.folder.parent}. Start DSH with it once "
                f"(the desktop app makes 'desktop'), or choose one of {', '.join(TEMPLATES)}."
            )
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(parents=True, exist_ok=True)
        manifest = {
            "name": f"dsh-profile-{self.name}",
            "private": True,
            "dependencies": {},
            "dsh": {"profile": {"bundles": TEMPLATES[self.name]}},
        }
        for path, text in ((self.patch_path, "[]\n"), (self.folder / "pnpm-workspace.yaml", PNPM_WORKSPACE)):
            if not path.exists():
                path.write_text(text, encoding="utf-8")
        with self.locked():
            if not self.exists():
                self.write_manifest(manifest)

    def read_manifest(self) -> dict[str, Any]:
        """The manifest, with `dependencies` and `dsh.profile.bundles` present."""
        try:
            manifest: dict[str, Any] = json.loads(self.manifest_path.read_bytes())
            dependencies = manifest.setdefault("dependencies", {})
            bundles = manifest.setdefault("dsh", {}).setdefault("profile", {}).setdefault("bundles", [])
            if isinstance(dependencies, dict) and isinstance(bundles, list):
                return manifest
            cause = "its dependencies or bundles have the wrong type"
        except ValueError as error:
            cause = str(error)
        except AttributeError:
            cause = "an object is expected"
        raise BadInput(f"{self.manifest_path} is not a profile manifest ({cause}). Nothing was changed.")

    def bundles(self) -> list[str]:
        return list(self.read_manifest()["dsh"]["profile"]["bundles"])

    def write_manifest(self, manifest: dict[str, Any]) -> None:
        # A running DSH watches this file, so it must never see half of it.
        target = self.manifest_path.resolve()
        mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o600
        write_whole(target, json.dumps(manifest, indent=2, ensure_ascii=False).encode() + b"\n", mode)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the lock that DSH's own writers use: a file, made exclusively, that holds a process id."""
        lock = self.folder / "package.json.lock"
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while True:
            try:
                with lock.open("x", encoding="utf-8") as file:
                    file.write(f"{os.getpid()}\n")
                break
            except FileExistsError:
                if time.monotonic() > deadline:
                    raise HandoffError(
                        f"Another program is changing this profile, so nothing was changed. Try again, "
                        f"or delete {lock} if no install is running."
                    ) from None
                time.sleep(0.05)
        try:
            yield
        finally:
            lock.unlink()
