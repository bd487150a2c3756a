"""What tests and benchmarks need to run the real DSH."""

from dsh_handoff.demo.client import RemoteError, wait_until
from dsh_handoff.demo.replies import Reply, bash, call
from tests.support.files import git, make_repository
from tests.support.host import Host, Session

__all__ = ["Host", "RemoteError", "Reply", "Session", "bash", "call", "git", "make_repository", "wait_until"]
