"""Decide which issues are the same: within an import's exports, and compared with earlier imports."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date

from cg_plugin.errors import UsageError
from cg_plugin.importing.ledger import TakenIssue, short_hash
from cg_plugin.importing.tracker.dates import is_earlier
from cg_plugin.importing.tracker.issues import Issue
from cg_plugin.text import natural


def distinct_issues(
    issues: Sequence[Issue], taken: Mapping[str, TakenIssue], remotes: Sequence[str]
) -> dict[str, Issue]:
    """Return the newest form of each issue by its key, oldest issue first.

    The numbers of another repository's issues get its name, as in `owner/name#12`. Raises UsageError if two
    different issues still have the same key.
    """
    own, found = _own_projects(issues, taken, remotes), dict[str, Issue]()
    for issue in issues:
        if issue.project and issue.project not in own:
            prefix = issue.project.partition("/")[2]
            issue.key, issue.closed_by = (
                prefix + issue.key,
                [each for each in issue.closed_by if each[0] not in "#!"],
            )
            issue.originals = [prefix + each for each in issue.originals]
        if (earlier := taken.get(issue.key)) and earlier.title:
            _refuse_if_different(
                issue, earlier.title, earlier.opened, "an earlier import", earlier.tracker == issue.tracker
            )
        if other := found.get(issue.key):
            is_later_form = other.tracker == issue.tracker and other.updated != issue.updated
            _refuse_if_different(issue, short_hash(other.title), other.opened, other.place, is_later_form)
            issue.closed_by = other.closed_by = [*other.closed_by, *issue.closed_by]
        if not other or not is_earlier(issue.updated, other.updated):
            found[issue.key] = issue
    return dict(sorted(found.items(), key=lambda each: (each[1].opened[:10], natural(each[0]))))


def _own_projects(
    issues: Sequence[Issue], taken: Mapping[str, TakenIssue], remotes: Sequence[str]
) -> set[str]:
    """Return the repository whose issues are written as `#12`, under every name that it has had."""
    if earlier := {each.project for key, each in taken.items() if key[0] == "#" and each.project}:
        renamed = (
            each for each in issues if each.key in taken and taken[each.key].title == short_hash(each.title)
        )
        return earlier | {each.project for each in renamed}
    projects = [name for name, _ in Counter(each.project for each in issues if each.project).most_common()]
    names = {re.split("[/:]", remote)[-1].lower() for remote in remotes}
    same_name = [each for each in projects if each.rpartition("/")[2] in names]
    # A project on the same host as a remote, but with another name, is another repository.
    elsewhere = [each for each in projects if not any(each.partition("/")[0] in remote for remote in remotes)]
    return set((same_name or elsewhere)[:1])


def _refuse_if_different(
    issue: Issue, title_hash: str, opened: str, source: str, may_be_retitled: bool
) -> None:
    """Compare two issues of one key. If their titles differ, the days on which they were opened decide."""
    if opened and issue.opened:
        # Two exports may be in different time zones.
        may_be_retitled = (
            abs(date.fromisoformat(opened[:10]) - date.fromisoformat(issue.opened[:10])).days <= 1
        )
    if title_hash != short_hash(issue.title) and not may_be_retitled:
        raise UsageError(
            f"{issue.key} in {issue.place} is not the {issue.key} of {source}: it has another title, and no date "
            "shows that it is the same issue. Import each tracker into a tree of its own. Nothing was written."
        )
