"""A real runner behind a pipe, in the real host."""

import shlex
import sys

from tests.engine.snapshot.helpers import save
from tests.support import bash
from tests.support.handoffs import hand_off, section
from tests.support.needs import posix_only


@posix_only
def test_the_document_and_the_brief_show_the_same_verdict(session, workspace):
    (workspace / "test_tax.py").write_text("def test_vat():\n    assert 'private output' == 1\n")
    pytest = f"{shlex.quote(sys.executable)} -B -m pytest -q -p no:cacheprovider"
    session.prompt("Check.", bash(f"{pytest} 2>&1 | tail -5"))
    verdict = ": failed (1 failed: `test_tax.py::test_vat`)"

    validation = save(session)["Validation"]
    brief = hand_off(session, verification=["All tests pass"]).brief

    assert verdict in validation
    assert "private output" not in validation
    assert verdict in section(brief, "Commands")
    assert "**Contradicted.**" in section(brief, "Verification")
