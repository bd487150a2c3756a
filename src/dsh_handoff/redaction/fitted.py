"""What was measured on source code, to tell names from random strings. `scripts/fit_names.py` writes it."""

import json
from pathlib import Path

PATH = Path(__file__).with_name("fitted.json")
_FITTED = json.loads(PATH.read_bytes())


def _pairs(rows: list[str]) -> list[str]:
    """`j:aeo` stands for `ja`, `je` and `jo`."""
    return [row[0] + follower for row in rows for follower in row[2:]]


# Nearly all pairs of letters in words, and little more than half of those in a random string.
COMMON_PAIRS = frozenset(map(str.encode, _pairs(_FITTED["common_pairs"])))
# The pairs of letters and digits that are rarest in code: a quarter of those in a random string.
RARE_PAIRS = _pairs(_FITTED["rare_pairs"])
# The short words that names are most often made of. Pairs say too little about `cfg`, `jwt` or `aux`.
SHORT_WORDS = frozenset(map(str.encode, " ".join(_FITTED["short_words"]).split()))
# For each of `randomness.features`, in log odds that a string is random.
WEIGHTS: dict[str, float] = _FITTED["weights"]
