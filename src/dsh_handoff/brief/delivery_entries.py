"""What was delivered, as the lines of a brief. Git has the last word where the repository is at hand."""

from collections.abc import Iterator

from dsh_handoff.brief import wording
from dsh_handoff.brief.budget import Entry, Rank
from dsh_handoff.brief.entries import relative
from dsh_handoff.brief.ledger import Commit, Ledger, Repository
from dsh_handoff.brief.markdown import code
from dsh_handoff.phrase import Language

_LEADING_COMMITS = 12
_LEADING_STATUS = 20
_UNCOMMITTED_NAMED = 8


def delivery_entries(ledger: Ledger, cwd: str | None, language: Language) -> Iterator[Entry]:
    repository = ledger.repository
    if repository:
        yield Entry([(Rank.OPEN_WORK, _head(repository, language))])
    elif ledger.branch:
        yield Entry([(Rank.OPEN_WORK, wording.LOGGED_BRANCH(language, branch=code(ledger.branch)))])
    for age, link in enumerate(ledger.links, -len(ledger.links)):
        title = f" {code(link.title)}" if link.title else ""
        label = wording.OPENED if link.title else wording.LINKED
        title += wording.MERGED(language) if link.merged else ""
        yield Entry([(Rank.EVIDENCE, f"- {label(language)} {code(link.url)}{title}")], -age)
    branch = repository.branch if repository else ledger.branch
    for age, commit in enumerate(ledger.commits, -len(ledger.commits)):
        rank = Rank.EVIDENCE if -age <= _LEADING_COMMITS else Rank.GIST
        rank = Rank.DETAIL if commit.in_scratch else rank
        yield Entry([(rank, _commit(commit, branch, repository, language))], -age)
    if repository:
        for place, status in enumerate(repository.status):
            line = f"- {code(status)}" if place else f"\n{wording.NOT_COMMITTED(language)}\n- {code(status)}"
            yield Entry([(Rank.GIST if place < _LEADING_STATUS else Rank.REPEAT, line)], place)
    elif line := _uncommitted(ledger, cwd, language):
        yield Entry([(Rank.EVIDENCE, line)])


def _head(repository: Repository, language: Language) -> str:
    branch = code(repository.branch) if repository.branch else wording.DETACHED(language)
    head = wording.GIT_HEAD(language, branch=branch, head=code(repository.head))
    if repository.unpushed:
        head += wording.UNPUSHED(language, count=repository.unpushed)
    elif repository.upstream:
        head += wording.ALL_PUSHED(language, upstream=code(repository.upstream))
    return head + ("" if repository.status else wording.ALL_COMMITTED(language))


def _commit(commit: Commit, branch: str, repository: Repository | None, language: Language) -> str:
    line = f"- {wording.COMMIT(language)} {code(f'{commit.id} {commit.subject}'.strip())}"
    if commit.in_scratch:
        return line + wording.IN_SCRATCH(language)
    line += wording.AMENDS(language, id=commit.amends) if commit.amends else ""
    line += wording.REWRITTEN(language) if commit.rewritten else ""
    is_elsewhere = commit.branch not in ("", branch)
    if is_elsewhere:
        line += wording.ON_BRANCH(language, branch=code(commit.branch))
    if commit.pushed is not None and (is_elsewhere or not repository or repository.upstream is None):
        line += (wording.PUSHED if commit.pushed else wording.NO_PUSH_LOGGED)(language)
    return line


def _uncommitted(ledger: Ledger, cwd: str | None, language: Language) -> str:
    paths = [relative(path, cwd) for path in ledger.edited_since_commit]
    if not paths or not (ledger.branch or ledger.commits):
        return ""
    if all(commit.in_scratch for commit in ledger.commits):
        return f"- {wording.NO_COMMIT_LOGGED(language)}"
    named = [code(path) for path in paths[-_UNCOMMITTED_NAMED:]]
    if more := len(paths) - len(named):
        named.append(wording.MORE(language, count=more))
    return f"- {wording.EDITED_SINCE_COMMIT(language)} {', '.join(named)}"
