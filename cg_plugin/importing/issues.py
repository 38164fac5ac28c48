"""Decide which of the project's own issues a change is for. Fixes for the same issue become one bug."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping

from cg_plugin.importing.contents import Contents
from cg_plugin.importing.describe import messages_of, subjects_of
from cg_plugin.importing.ledger import TakenIssue
from cg_plugin.importing.pull_requests import Change
from cg_plugin.importing.references import closed_issues, issues_in, issues_in_branch, labelled_issues
from cg_plugin.importing.tracker.columns import FORGES

# An issue with its repository: as an address, or as `owner/name#12`.
_WITH_REPOSITORY = re.compile(
    r"(?:https?://\S+?/([^/\s]+)(?:/-)?/(?:issues|work_items)/|(?<![\w./-])[\w.-]++(?:/([\w.-]++))+#)(?=\d)"
)
# Trackers that are not part of a forge have numbers with no `#`, as in "Bug 12 - …".
_BARE_NUMBER = re.compile(r"(?i)(?<![a-z])(bug|issue|bz|ticket|缺陷|禅道)[ :：-]*#?(\d+)(?![\w.]\d|[a-z])")
_TRAILER = re.compile(
    r"(?im)^(?:(?:jira|issue|bug|ticket|refs?)(?:[ -]?id)?[:：=]? *(?=\S+$)|(?=\S+$))(\S+)$"
)
# What follows these words is another issue than the one that is being fixed.
_OTHER_ISSUE = re.compile(r"(?i)\b(?:after|since|until|from|by|of|see|to|unlike|like) [\w#-]+")


class IssueFinder:
    """Finds the issues of changes. `reported` has what a tracker's exports, in this import or earlier, say of them."""

    def __init__(self, own_names: Collection[str], reported: Mapping[str, TakenIssue]) -> None:
        self._reported, self.has_reports = reported, bool(reported)
        in_tracker = {each.project.rpartition("/")[2] for key, each in reported.items() if key[0] == "#"}
        self._own_names = {*own_names, *in_tracker}
        self._closed_by: dict[str, list[str]] = {}
        for issue in reported.values():
            for name in issue.closed_by:
                self._closed_by.setdefault(name[:7], []).append(issue.issue)

    def is_bug(self, issue: str) -> bool:
        """Return whether a bug has, or had, the report of this issue."""
        return issue in self._reported and bool(self._reported[issue].bug) and not self.is_feature(issue)

    def is_feature(self, issue: str) -> bool:
        return issue in self._reported and self._reported[issue].kind == "feature"

    def is_confidential(self, issue: str) -> bool:
        return issue in self._reported and self._reported[issue].is_confidential

    def closed_by(self, change: Change) -> list[str]:
        """Return the issues that a change closes, according to its messages or to the tracker."""
        names = (change.pull_request[:7], *(each.hash[:7] for each in change.all_commits))
        in_tracker = (issue for name in names for issue in self._closed_by.get(name, ()))
        return [*closed_issues(self._with_plain_numbers(messages_of(change))), *in_tracker]

    def of(self, change: Change, contents: Contents | None = None) -> list[str]:
        """Return the issues that a change closes, that label its subjects, or that its changelog entries name."""
        subjects = self._with_plain_numbers("\n".join(subjects_of(change)))
        in_entries = (issue for entry in (contents.entries if contents else ()) for issue in entry.issues)
        named = [issue for issue in (*labelled_issues(subjects), *in_entries) if issue != change.pull_request]
        return list(dict.fromkeys([*self.closed_by(change), *named, *self._known_issues(change, subjects)]))

    def _known_issues(self, change: Change, subjects: str) -> list[str]:
        """Return the issues that a change names in ways that are safe only for an issue that is known to exist."""
        if not self._reported:
            return []
        keys = [each for each in issues_in(_OTHER_ISSUE.sub("", subjects)) if each[0] != "#"]
        trailers = " ".join(_TRAILER.findall(self._with_plain_numbers(messages_of(change))))
        found = [*keys, *issues_in(trailers), *issues_in_branch(change.branch)]
        # A forge numbers issues and pull requests together, so the number in "Fix the total (#12)" may be an issue's.
        same = self._reported.get(change.pull_request)
        if same and same.tracker in FORGES and not change.landing.parents[1:]:
            found.append(change.pull_request)
        return [issue for issue in found if issue in self._reported]

    def _with_plain_numbers(self, text: str) -> str:
        """Write the project's own issues as `#12`, and remove the issues of other repositories."""

        def with_hash(number: re.Match[str]) -> str:
            return f"bug #{number[2]}" if f"#{number[2]}" in self._reported else number[0]

        text = _WITH_REPOSITORY.sub(
            lambda each: "#" if (each[1] or each[2]).lower() in self._own_names else "", text
        )
        return _BARE_NUMBER.sub(with_hash, text) if self._reported else text
