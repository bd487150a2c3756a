"""Generated cases for scoring redaction: made-up secrets, and hard negatives that must survive.

The cases are model-written, without sight of the redaction rules or Kingfisher's. Rules may be studied
against `development/`, and `held_out/` is only for scoring. A new seed changes the values, not the templates.

In a template, `‹name›` or `‹name:argument›` is a value from `MAKERS`, innermost first, and `«...»`
marks the secret.
"""

import base64
import json
import re
import string
import textwrap
import tomllib
import uuid
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple
from urllib.parse import quote


class Case(NamedTuple):
    name: str
    text: str
    secret: str | None  # An exact substring of the text; None for a hard negative.


BASE62 = string.digits + string.ascii_uppercase + string.ascii_lowercase
WORDS = ["amber", "falcon", "harbor", "lotus", "maple", "nimbus", "panda", "quartz", "tiger", "winter"]

# For each label: the bytes that open the body, its size, and a line that holds private material.
KEY_SHAPES = {
    "RSA PRIVATE KEY": (bytes.fromhex("308204a40201000282010100"), 1192, 12),
    "PRIVATE KEY": (bytes.fromhex("308204be020100300d06092a864886f70d0101010500048204a8"), 1218, 12),
    "ENCRYPTED PRIVATE KEY": (bytes.fromhex("3082052d305706092a864886f70d01050d"), 1329, 12),
    "EC PRIVATE KEY": (bytes.fromhex("30770201010420"), 121, 0),
    "OPENSSH PRIVATE KEY": (b"openssh-key-v1\0" + b"\0\0\0\4none" * 2 + b"\0\0\0\0\0\0\0\1", 1334, 14),
    "PUBLIC KEY": (bytes.fromhex("30820122300d06092a864886f70d01010105000382010f00"), 294, None),
    "CERTIFICATE": (bytes.fromhex("3082035f30820247a003020102"), 867, None),
}


def _draw(alphabet: str) -> Callable[[Random, str], str]:
    return lambda rng, length: "".join(rng.choices(alphabet, k=int(length)))


_alnum = _draw(BASE62)


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def _with_symbols(rng: Random, symbols: str) -> str:
    middle = [*_alnum(rng, str(rng.randint(8, 14))), *rng.choices(symbols, k=3)]
    rng.shuffle(middle)
    return _alnum(rng, "2") + "".join(middle) + _alnum(rng, "1")


def _plain_password(rng: Random, _: str) -> str:
    """Letters and digits only, as a generator or a person picks them."""
    word = rng.choice(WORDS)
    return rng.choice([_alnum(rng, "16"), f"{word}{rng.randint(1000, 9999)}", _alnum(rng, "12")])


def _password(rng: Random, _: str) -> str:
    """Needs no quotes in a config file."""
    human = f"{rng.choice(WORDS).title()}{rng.choice('@_!')}{rng.randint(1990, 2030)}"
    return rng.choice([human, _with_symbols(rng, "@_-+.%^"), _plain_password(rng, "")])


def _checksummed(rng: Random, _: str) -> str:
    """Thirty random characters and their CRC32 in six base-62 digits."""
    body = _alnum(rng, "30")
    checksum = zlib.crc32(body.encode())
    return body + "".join(BASE62[checksum // 62**place % 62] for place in reversed(range(6)))


def _jwt(rng: Random, _: str) -> str:
    claims = {"sub": _alnum(rng, "12"), "exp": rng.randint(1_700_000_000, 1_900_000_000)}
    parts = [json.dumps(part, separators=(",", ":")) for part in ({"alg": "HS256", "typ": "JWT"}, claims)]
    return ".".join(map(_base64url, [*(part.encode() for part in parts), rng.randbytes(32)]))


def _pem(rng: Random, label: str) -> str:
    opening, size, private_line = KEY_SHAPES[label]
    body = _base64(opening + rng.randbytes(size - len(opening)))
    lines = textwrap.wrap(body, 70 if "OPENSSH" in label else 64)
    if private_line is not None:
        lines[private_line] = f"«{lines[private_line]}»"
    return "\n".join([f"-----BEGIN {label}-----", *lines, f"-----END {label}-----"])


MAKERS: dict[str, Callable[[Random, str], str]] = {
    "hex": _draw("0123456789abcdef"),
    "HEX": _draw("0123456789ABCDEF"),
    "digits": _draw(string.digits),
    "letters": _draw(string.ascii_letters),
    "lower": _draw(string.ascii_lowercase),
    "loweralnum": _draw(string.ascii_lowercase + string.digits),
    "upperalnum": _draw(string.ascii_uppercase + string.digits),
    "base32": _draw(string.ascii_uppercase + "234567"),
    "bech32": _draw("QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L"),
    "alnum": _alnum,
    "url": _draw(BASE62 + "-_"),
    "b64": _draw(BASE62 + "+/"),
    "bytes": lambda rng, size: _base64(rng.randbytes(int(size))),
    "uuid": lambda rng, _: str(uuid.UUID(bytes=rng.randbytes(16), version=4)),
    "checksummed": _checksummed,
    "jwt": _jwt,
    "pem": _pem,
    "pw": _password,
    "pwplain": _plain_password,
    "pwquoted": lambda rng, _: _with_symbols(rng, "!#%&*()?,;=@~"),
    "phrase": lambda rng, separator: separator.join(rng.sample(WORDS, 4)),
    "encode": lambda _, text: _base64(text.encode()),
    "percent": lambda _, text: quote(text, safe=""),
    "escape": lambda _, text: json.dumps(text, ensure_ascii=False)[1:-1],
    "prefix": lambda _, text: textwrap.indent(text.partition("|")[2], text.partition("|")[0]),
    "numbered": lambda _, text: "\n".join(f"{n:6}\t{line}" for n, line in enumerate(text.split("\n"), 1)),
    "crlf": lambda _, text: text.replace("\n", "\r\n"),
    "oneline": lambda _, text: text.replace("\n", " "),
    "head": lambda _, text: text[: text.index("»") + 24],
    "tail": lambda _, text: text[text.index("«") :],
}


def _fill(template: str, rng: Random) -> str:
    while "‹" in template:
        template, count = re.subn(r"‹(\w+):?([^‹›]*)›", lambda m: MAKERS[m[1]](rng, m[2]), template)
        if not count:
            raise ValueError("A template has an unclosed value.")
    return template


def _surroundings(text: str, rng: Random) -> dict[str, str]:
    before, after = rng.choice([("内容如下", "帮我看一下"), ("我这边是", "，你看看"), ("刚才看到", "。")])
    coloured = [f"\x1b[32m{text}\x1b[0m"]
    if "«" in text:
        coloured.append(text.replace("«", "\x1b[01;31m\x1b[K«").replace("»", "»\x1b[m\x1b[K"))
    return {
        "plain": text,
        "chinese": before + text + after,
        "escaped": json.dumps({"stdout": f"done\n{text}\n"}, ensure_ascii=False),
        "colour": rng.choice(coloured),
    }


def expand(groups: dict[str, list[str]], seed: int) -> Iterator[Case]:
    """Each template in each surrounding, named `group/number/surrounding`."""
    for group, templates in groups.items():
        for number, template in enumerate(templates):
            rng = Random(f"{seed} {template}")
            for surrounding, marked in _surroundings(_fill(template, rng), rng).items():
                secret = re.search("«(.+)»", marked)
                text = marked.replace("«", "").replace("»", "")
                yield Case(f"{group}/{number}/{surrounding}", text, secret[1] if secret else None)


def cases(files: str, seed: int) -> Iterator[Case]:
    """The cases of the template files that match, such as `development/*`."""
    for path in sorted(Path(__file__).parent.glob(f"{files}.toml")):
        yield from expand(tomllib.loads(path.read_text("utf-8")), seed)
