"""Telling the shell lines that edit a file of the project, after which an earlier verdict is out of date."""

from dsh_handoff.brief.checks.shell import Step, joined, read_line
from dsh_handoff.patterns import lazy_pattern

_MAY_EDIT = lazy_pattern(r"\b(?:sed|perl) |<<|git stash")
_IN_PLACE = lazy_pattern(r"-[Enpr0]*i|--in-place")
# In a Python script: path.write_text(…), open(path, "w")
_SCRIPT_WRITES = lazy_pattern(r"""\.write_text\(|\bopen\([^()\n]+, ?["'][wa]["']""")
_SCRATCH = lazy_pattern(r"/te?mp\b|\$\{?TMP|/dev/|/var/folders/")


def edits_files(line: str) -> bool:
    """Only the usual ways are known: `sed -i`, `cat > file <<EOF`, and a Python script that writes."""
    steps = read_line(line).steps if _MAY_EDIT.search(line) else []
    stashing = [step.words[2:3] for step in steps if step.words[:2] == ("git", "stash")]
    # What ran since an earlier line stashed the changes has checked other code.
    return stashing[:1] in ([("pop",)], [("apply",)]) or any(_edits(step, line) for step in steps)


def _edits(step: Step, line: str) -> bool:
    if step.words[0] in ("sed", "perl") and any(map(_IN_PLACE.match, step.words[1:])):
        return not _SCRATCH.search(joined(step.directory, step.words[-1]))
    if step.words == ("cat",) and step.output_file:
        return not _SCRATCH.search(joined(step.directory, step.output_file))
    is_script = step.words[0].startswith("python") and step.words[1:] in ((), ("-",))
    return is_script and bool(_SCRIPT_WRITES.search(line)) and not _SCRATCH.search(line)
