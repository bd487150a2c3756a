import pytest

from dsh_handoff.brief.key_files import named_file


@pytest.mark.parametrize(
    ("entry", "path"),
    [
        ("src/a.py: the parser", "src/a.py"),
        ("`my docs/a b.md` holds the notes", "my docs/a b.md"),
        ("src/a.py:12-40 - the loop", "src/a.py"),
        ("src/a.py（解析器）", "src/a.py"),
        ("a.sh、b.sh：脚本", "a.sh"),
        ("a.sh#main: the entry", "a.sh"),
        ("src/*.py", None),
        ("https://example.invalid/a.md", None),
        ("the parser and its tests", None),
        ("Parser: see above", None),
    ],
)
def test_key_files(entry, path):
    assert named_file(entry) == path
