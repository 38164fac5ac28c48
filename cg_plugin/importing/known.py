"""What a tree and its ledger already say about the commits and issues of a repository."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple

from cg_plugin.history.commits import AttemptCommits, AttemptKey
from cg_plugin.importing.drafts import AttemptDraft, BugDraft
from cg_plugin.importing.ledger import Ledger, TakenCommit
from cg_plugin.importing.references import issues_in
from cg_plugin.model import Attempt, Item, Tree
from cg_plugin.parse.citations import cited_commits
from cg_plugin.vocabulary import fold

# The length of a commit's hash in records and in the ledger.
HASH_LENGTH = 10
# The length of the shortest hash that a record may cite.
_SHORTEST_HASH = 7


class Link(NamedTuple):
    """The attempt that a commit belongs to, or that it reverts."""

    bug: BugDraft
    attempt: AttemptDraft
    # The signature of the attempt's change, and a hash of its title. Both are empty for a record written by hand.
    change: int = 0
    title: str = ""
    is_revert: bool = False
    # The attempts of other bugs that the same change fixes.
    also: tuple[tuple[BugDraft, AttemptDraft], ...] = ()

    @property
    def attempts(self) -> list[tuple[BugDraft, AttemptDraft]]:
        return [(self.bug, self.attempt), *self.also]


class KnownBugs:
    """Finds a bug by one of its commits or issues. An import adds its own bugs as it goes."""

    def __init__(self, tree: Tree, ledger: Ledger, commits: Mapping[AttemptKey, AttemptCommits]) -> None:
        """`commits` has the commits that were inferred for attempts which cite none."""
        self.ledger, self._tree = ledger, tree
        # These are keyed by the start of a hash. The rest of the hash is in the value.
        self._links: dict[str, dict[str, Link]] = {}
        self.by_issue: dict[str, BugDraft] = {}
        self.by_change: dict[int, list[Link]] = {}
        self._by_path: dict[str, BugDraft] = {}
        self._written_titles: dict[str, BugDraft] = {}
        imported = self._add_imported(tree)
        for item in tree.items:
            if item.path not in self._by_path:
                self._add_hand_written(item, commits)
            for issue in _issues_of(item):
                self.by_issue[issue] = self._by_path[item.path]
        for taken in (each for each in ledger.issues.values() if each.bug):
            # A record that somebody wrote for the issue comes before one that was deleted.
            if imported[taken.bug].item or taken.issue not in self.by_issue:
                self.by_issue[taken.issue] = imported[taken.bug]
        for key, bug in imported.items():
            for issue in ledger.bugs[key].issues if key in ledger.bugs else ():
                self.by_issue.setdefault(issue, bug)

    def link_of(self, commit: str) -> Link | None:
        """Return the link of a commit. Either hash may be abbreviated."""
        found = self._links.get(commit[:_SHORTEST_HASH], {}).items()
        return next(
            (link for name, link in found if name.startswith(commit) or commit.startswith(name)), None
        )

    def written_by_hand(self, title: str, subject: str, message: str) -> BugDraft | None:
        """Return the hand-written record that has this title, or whose id the message names.

        Its issue may stand anywhere in the subject, because a second record of the same bug is the worse mistake.
        A todo counts only in the subject, because a bug is often found during work on one.
        """
        words = re.findall(r"(?<![\w-])[BT][\w-]*\d\b", message)
        named = (item for word in words for item in self._tree.items_by_id.get(word, ()))
        drafts = (self._by_path[item.path] for item in named if item.kind == "bug" or item.id in subject)
        same_issue = filter(None, map(self.by_issue.get, issues_in(subject)))
        return self._written_titles.get(fold(title)) or next(
            (each for each in (*drafts, *same_issue) if each.item and each.is_left_alone), None
        )

    def find_lost_commits(self, on_branch: Iterable[str]) -> None:
        """Tell each attempt which of its imported commits are not among those of the branch."""
        for commit in self.ledger.commits.keys() - {each[:HASH_LENGTH] for each in on_branch}:
            if (link := self.link_of(commit)) and not link.is_revert:
                link.attempt.lost_commits.append(commit)

    def add(self, commits: Iterable[str], link: Link) -> None:
        """Record that an import has taken these commits."""
        for commit in (each[:HASH_LENGTH] for each in commits):
            self._index(commit, link)
            self.ledger.commits[commit] = TakenCommit(
                commit=commit,
                bug=link.bug.key or commit,
                attempt=link.attempt.number,
                change=link.change,
                title=link.title,
                is_revert=link.is_revert,
                also={bug.key: attempt.number for bug, attempt in link.also},
            )

    def _index(self, commit: str, link: Link) -> None:
        self._links.setdefault(commit[:_SHORTEST_HASH], {})[commit] = link
        if link.change and not link.is_revert:
            self.by_change.setdefault(link.change, []).append(link)

    def _add_imported(self, tree: Tree) -> dict[str, BugDraft]:
        """Add the ledger's bugs, and return them by key. One that no record cites any more was deleted."""
        ledger = self.ledger
        keys = {each.bug for each in ledger.commits.values()} | {each.bug for each in ledger.issues.values()}
        bugs = {key: BugDraft(key, is_left_alone=True) for key in keys}
        by_prefix = {
            name[:length]: taken.bug
            for name, taken in ledger.commits.items()
            for length in range(_SHORTEST_HASH, HASH_LENGTH + 1)
        }
        by_issue = {each.issue: each.bug for each in ledger.issues.values() if each.is_main}
        for item in (each for each in tree.items if each.imported_from):
            cited = (name[:HASH_LENGTH] for attempt in item.attempts for _, name in cited_commits(attempt))
            found = chain(map(by_issue.get, _issues_of(item)), map(by_prefix.get, cited))
            if key := next(filter(None, found), None):
                bug = self._by_path[item.path] = bugs[key]
                bug.item, bug.attempts = item, list(map(_saved_attempt, item.attempts))
                if taken := ledger.bugs.get(key):
                    bug.issues, bug.tracker_status = list(taken.issues), taken.tracker_status
                bug.is_left_alone = not taken or bool(item.unknown)

        def attempt_of(key: str, number: int) -> tuple[BugDraft, AttemptDraft]:
            saved = bugs[key].attempts[number - 1 : number]
            return bugs[key], saved[0] if saved else AttemptDraft(number, was_filled=True, was_refuted=True)

        for each in ledger.commits.values():
            also = tuple(attempt_of(key, number) for key, number in each.also.items() if key in bugs)
            link = Link(*attempt_of(each.bug, each.attempt), each.change, each.title, each.is_revert, also)
            self._index(each.commit, link)
        return bugs

    def _add_hand_written(self, item: Item, commits: Mapping[AttemptKey, AttemptCommits]) -> None:
        bug = self._by_path[item.path] = BugDraft("", item=item, is_left_alone=True)
        if item.kind == "bug":
            self._written_titles[fold(item.title)] = bug
        for attempt in item.attempts:
            found = commits.get((item.path, attempt.id))
            inferred = [each.hash for each in found.revisions] if found else []
            for commit in (*(name for _, name in cited_commits(attempt)), *inferred):
                self._index(commit, Link(bug, _saved_attempt(attempt)))


def _saved_attempt(attempt: Attempt) -> AttemptDraft:
    has_content = bool(attempt.status or attempt.claim or attempt.code or attempt.fields)
    return AttemptDraft(attempt.number, was_filled=has_content, was_refuted=attempt.status == "Refuted")


def _issues_of(item: Item) -> list[str]:
    """Return the issues in an item's `Issue:` field, each as `#12` or as the id that its tracker has for it."""
    values = (each.value for each in item.fields if fold(each.name) in ("issue", "issues", "工单"))
    # A link's text is the issue. Its address may be of another repository's issue with the same number.
    text = re.sub(r"\[([^\s\]]+)\]\(\S*\)|`", r"\1", ", ".join(values).replace("\\#", "#"))
    ids = [re.sub(r"^(?=\d+$)", "#", each.strip()) for each in text.split(",")]
    return [*issues_in(text), *(each for each in ids if re.fullmatch(r"[^\s:]+", each))]
