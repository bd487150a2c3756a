"""Fits the tables and weights that tell names in code from random strings, and writes redaction/fitted.json.

    pip install scikit-learn
    python scripts/fit_names.py FOLDER...

Give it folders of source code in several languages. The present file was fitted on the standard libraries of
Python 3.15, Go and Java 25, on .ci/node_modules, and on Debian's /usr/include. Each folder counts alike,
whatever its size, and the same folders give the same file. Afterwards run `python -m bench redaction`.
"""

import importlib
import json
import re
import string
import sys
import textwrap
from collections import Counter
from pathlib import Path
from random import Random

from sklearn.linear_model import LogisticRegression

from dsh_handoff.redaction import fitted, randomness, values

SUFFIXES = {".c", ".go", ".h", ".java", ".js", ".py", ".rb", ".rs", ".ts"}
BYTES_PER_FOLDER = 12_000_000
BYTES_PER_FILE = 40_000
COMMON_SHARE = 0.992
RARE_SHARE = 0.25
SHORT_WORDS = 1200
PINYIN_PAIRS = [
    "ao",
    "ei",
    "ia",
    "iu",
    "ji",
    "ju",
    "qi",
    "qu",
    "uo",
    "xi",
    "yu",
    "za",
    "ze",
    "zh",
    "zi",
    "zo",
]
ALPHANUMERIC = string.ascii_letters + string.digits
# As generators draw them: plain, URL-safe, base64, and passwords with symbols.
ALPHABETS = [
    ALPHANUMERIC,
    ALPHANUMERIC,
    *(ALPHANUMERIC + more for more in ("-_", "+/", "!@#%^*+-_.", "!#%&*()?,;=@~")),
]
LENGTHS = range(8, 25)
# Strings are left out: they hold keys and encoded data.
STRING = re.compile(rb""""[^"\n]*"|'[^'\n]*'""")
# With the operators between names, as in `v.AuxInt%4` and `min(x,y)`.
NAME = re.compile(rb"(?<![\w+/])[A-Za-z_][\w.!%&*+(),;=?-]*\w(?![\w+/=])")


def names_by_file(folder: Path) -> list[set[bytes]]:
    paths = sorted(path for path in folder.rglob("*") if path.suffix in SUFFIXES and path.is_file())
    Random(0).shuffle(paths)
    files, size = [], 0
    for path in paths:
        text = path.read_bytes()[:BYTES_PER_FILE]
        if max(map(len, text.split(b"\n"))) < 500:  # Else it is minified, or data.
            files.append(set(NAME.findall(STRING.sub(b" ", text))))
            size += len(text)
        if size >= BYTES_PER_FOLDER:
            break
    return files


def pairs_in(texts: Counter[bytes]) -> Counter[str]:
    pairs = Counter[str]()
    for text, count in texts.items():
        for at in range(len(text) - 1):
            pairs[text[at : at + 2].decode().lower()] += count
    return pairs


def common_pairs(words: Counter[bytes]) -> list[str]:
    pairs = pairs_in(Counter({word: count for word, count in words.items() if len(word) > 3}))
    chosen, left = [], COMMON_SHARE * pairs.total()
    for pair, count in sorted(pairs.items(), key=lambda item: (-item[1], item[0])):
        if left > 0:
            chosen.append(pair)
            left -= count
    return chosen + PINYIN_PAIRS


def rare_pairs(names: Counter[bytes]) -> list[str]:
    """Rare in code, for how likely they are in a random string. Hashes are made of the pairs left out."""
    in_code = pairs_in(names)
    drawn = Counter((first + second).lower() for first in ALPHANUMERIC for second in ALPHANUMERIC)
    chosen, left = [], RARE_SHARE * drawn.total()
    for pair in sorted(drawn, key=lambda pair: (in_code[pair] / drawn[pair], pair)):
        if left > 0 and not set(pair) <= set(string.hexdigits):
            chosen.append(pair)
            left -= drawn[pair]
    return chosen


def as_rows(pairs: list[str]) -> list[str]:
    firsts = sorted({pair[0] for pair in pairs})
    return [f"{first}:{''.join(sorted({pair[1] for pair in pairs if pair[0] == first}))}" for first in firsts]


def has_both_cases(text: bytes) -> bool:
    return text != text.lower() and text != text.upper()


def weights(names: list[bytes]) -> dict[str, float]:
    """A logistic fit of names against as many random strings. Every tenth of each is kept for the score."""
    rng = Random(0)
    drawn = ("".join(rng.choices(rng.choice(ALPHABETS), k=rng.choice(LENGTHS))).encode() for _ in names)
    examples = [(name, False) for name in names] + [(text, True) for text in drawn if has_both_cases(text)]
    rng.shuffle(examples)
    rows = [list(randomness.features(text).values()) for text, _ in examples]
    labels = [is_random for _, is_random in examples]
    kept = len(rows) // 10
    model = LogisticRegression(fit_intercept=False, max_iter=2000).fit(rows[kept:], labels[kept:])
    verdicts = Counter(zip(labels[:kept], map(bool, model.predict(rows[:kept])), strict=True))
    for label, what in ((True, "random strings"), (False, "names")):
        total = verdicts[label, True] + verdicts[label, False]
        print(f"Odds above 0: {verdicts[label, True] / total:.2%} of {total:,} {what}")
    return {
        name: round(weight, 2) for name, weight in zip(randomness.features(b""), model.coef_[0], strict=True)
    }


def main(folders: list[Path]) -> None:
    files = [names for folder in folders for names in names_by_file(folder)]
    # Counted once for each file, so that no generated table decides.
    names = Counter(name for file in files for name in file)
    words = Counter(word.lower() for file in files for word in set(values.PIECE.findall(b" ".join(file))))
    words = Counter({word: count for word, count in words.items() if word.isalpha()})
    short = sorted((word for word in words if len(word) in (3, 4)), key=lambda word: (-words[word], word))
    tables = {
        "common_pairs": as_rows(common_pairs(words)),
        "rare_pairs": as_rows(rare_pairs(names)),
        "short_words": textwrap.wrap(b" ".join(sorted(short[:SHORT_WORDS])).decode(), 100),
        "weights": {},
    }
    fitted.PATH.write_text(json.dumps(tables))
    for module in (fitted, values, randomness):  # The features use the tables.
        importlib.reload(module)
    tables["weights"] = weights(
        sorted(name for name in names if len(name) in LENGTHS and has_both_cases(name))
    )
    fitted.PATH.write_text(json.dumps(tables, indent=2) + "\n")


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])) or sys.exit(__doc__))
