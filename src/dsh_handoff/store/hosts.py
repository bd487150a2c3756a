"""What each profile of DSH lacked when it last started."""

import msgspec

from dsh_handoff.store.store import Store, read_json


def save_missing_services(store: Store, profile: str, services: tuple[str, ...]) -> None:
    path = store.layout.missing_services(profile)
    if services:
        store.write(path, msgspec.json.encode(services))
    else:
        path.unlink(missing_ok=True)


def missing_services(store: Store, profile: str) -> list[str]:
    return read_json(store.layout.missing_services(profile), list[str]) or []
