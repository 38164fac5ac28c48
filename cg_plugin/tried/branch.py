"""Judge a branch against the recorded attempts: which fixes it undoes or touches, and which mistakes it repeats."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from cg_plugin.codebase.code_lines import is_distinctive, normalise
from cg_plugin.codebase.file_roles import is_documentation, is_test_file
from cg_plugin.files.names import is_within
from cg_plugin.git.patches import Hunk, branch_patches, commit_patches
from cg_plugin.git.repository import open_repository
from cg_plugin.history.commits import Revision
from cg_plugin.model import CLOSED, Attempt, Item
from cg_plugin.parse.citations import cited_tests
from cg_plugin.proof.regression_tests import RegressionTest, RegressionTests
from cg_plugin.snapshot import Snapshot
from cg_plugin.tried.branch_files import Branch, BranchFile, untracked_files
from cg_plugin.tried.commits import with_commits
from cg_plugin.tried.fix_changes import AttemptChange, Places
from cg_plugin.tried.guarding_tests import TestChange, change_to_test, file_of, tests_added_by
from cg_plugin.tried.paths import matches_any

# Why there is an alarm: the fix's code is undone, its test is gone, its test fails, or a refuted change is back.
Evidence = Literal["code", "test-removed", "test-failed", "repeated"]


class BranchFinding(NamedTuple):
    """How a branch relates to one attempt."""

    item: Item
    attempt: Attempt
    # The attempt's files that the branch changes, spelled as in the record.
    files: list[str]
    places: Places
    evidence: Evidence | None = None
    # Whether the branch edits a fix or its test, or works where a refuted attempt did.
    is_touched: bool = False

    @property
    def alarm(self) -> Literal["undone", "repeated"] | None:
        return self.evidence and ("repeated" if self.evidence == "repeated" else "undone")


def judge_branch(
    snapshot: Snapshot, wanted: Collection[str], results: RegressionTests
) -> list[BranchFinding]:
    """Return the findings for the branch in `history.since`.

    If `wanted` is not empty, only findings in those paths are returned. `results` has the cited tests' results,
    if there is a report.
    """
    assert snapshot.history.since
    git, base = open_repository(str(snapshot.setup.folder)), snapshot.history.since.base
    branch = Branch(
        git._replace(folder=git.top, prefix=""), base, branch_patches(git, base), untracked_files(git)
    )
    findings = _Judge(with_commits(snapshot, branch.paths, needs_changes=True), branch, results).findings()
    return [each for each in findings if not wanted or any(matches_any(path, wanted) for path in each.places)]


class _Judge:
    def __init__(self, snapshot: Snapshot, branch: Branch, results: RegressionTests) -> None:
        assert snapshot.history.since
        self._snapshot, self._branch, self._results = snapshot, branch, results
        self._own_commits = set(branch.git.run_text("rev-list", f"{branch.base}..HEAD").split())
        # For each item that the branch changes, the item at the merge base, or None if it is new.
        self._old_items = {new.path: old for old, new in snapshot.history.since.versions if new}
        self._changed_paths = branch.paths

    def findings(self) -> Iterator[BranchFinding]:
        judged = [(item, attempt) for item, attempt in self._snapshot.tree.attempts() if attempt.status]
        revisions = {id(attempt): self._earlier_revisions(item, attempt) for item, attempt in judged}
        relevant = {key: each for key, each in revisions.items() if any(map(self._is_changed, _paths(each)))}
        paths = {path for each in relevant.values() for path in _paths(each)}
        self._branch.load(name for path in paths for name in self._names(path))
        # The files that the branch leaves alone are needed only to tell how much of a change the others are.
        wanted = {f"{one.hash} {one.parent}": None for each in relevant.values() for one in each}
        patches = dict(commit_patches(self._branch.git, wanted, context=3)) if wanted else {}
        for item, attempt in judged:
            hunks: dict[str, list[Hunk]] = {}
            for patch in (
                patch for each in relevant.get(id(attempt), ()) for patch in patches.get(each.hash, ())
            ):
                hunks.setdefault(patch.new, []).extend(patch.hunks)
            if finding := self._judge(item, attempt, hunks):
                yield finding

    def _names(self, path: str) -> Sequence[str]:
        return (path, *self._snapshot.history.later_names.get(path, ()))

    def _is_changed(self, path: str) -> bool:
        return not self._changed_paths.isdisjoint(self._names(path))

    def _at_base(self, item: Item) -> Item | None:
        return self._old_items.get(item.path, item)

    def _earlier_revisions(self, item: Item, attempt: Attempt) -> list[Revision]:
        """Return the attempt's commits that the merge base has. A root commit cannot be a fix."""
        history = self._snapshot.history
        commits = history.commits.get((item.path, attempt.id))
        revisions = [each for each in commits.revisions if each.parent] if commits else []
        earlier = [each for each in revisions if each.hash not in self._own_commits]
        old = (old_item := self._at_base(item)) and old_item.attempt(attempt.id)
        # The branch that finishes an attempt may rework what its earlier commits did.
        if len(earlier) < len(revisions) and (not old or old.status != attempt.status):
            return []
        return [each for each in earlier if not history.branch_commits or each.hash in history.branch_commits]

    def _judge(
        self, item: Item, attempt: Attempt, hunks: Mapping[str, Sequence[Hunk]]
    ) -> BranchFinding | None:
        snapshot = self._snapshot
        indexed = {
            snapshot.setup.in_repository(snapshot.code_paths.recorded_path(ref)): ref.path
            for ref in attempt.code
        }
        files = {
            written: path
            for path, written in (indexed or {path: path for path in hunks}).items()
            if self._is_changed(path)
        }
        finding = BranchFinding(item, attempt, list(files), {})
        if failed := self._failed_test(item, attempt):
            path = snapshot.setup.in_repository(failed.file or failed.test.path)
            places = self._source_change(hunks, indexed).touched() or {path: failed.line or 1}
            return finding._replace(places=places, evidence="test-failed", is_touched=True)
        if attempt.status == "Confirmed":
            return self._judge_fix(finding, hunks, indexed)
        if hunks and (places := (change := self._source_change(hunks, indexed)).repeated()):
            return finding._replace(places=places, evidence="repeated", is_touched=True)
        changed = list(filter(None, (self._branch.file(self._names(path)) for path in files.values())))
        places = {
            each.path: max(each.patch.hunks[0].new_start, 1) if each.patch.hunks else 1 for each in changed
        }
        is_near = any(each.changes_code for each in changed) and (not hunks or change.is_near_an_edit())
        return finding._replace(places=places, is_touched=is_near) if places else None

    def _judge_fix(
        self, finding: BranchFinding, hunks: Mapping[str, Sequence[Hunk]], indexed: Collection[str]
    ) -> BranchFinding | None:
        item, attempt = finding.item, finding.attempt
        change, tests = self._source_change(hunks, indexed), list(self._test_changes(attempt, hunks))
        undone = change.undone()
        touched = undone or change.touched() or {each.path: each.line for each in tests}
        removed = {each.path: each.line for each in tests if each.what == "removed"}
        if removed and change.is_removed_with_its_feature():
            removed = {}
        old = self._at_base(item)
        is_explained = old is not None and len(item.attempts) > len(old.attempts)
        if not is_explained and (removed or (undone and not self._is_cleared(item, attempt, hunks))):
            return finding._replace(
                places=undone or removed, evidence="code" if undone else "test-removed", is_touched=True
            )
        return finding._replace(places=touched, is_touched=True) if touched else None

    def _source_change(self, hunks: Mapping[str, Sequence[Hunk]], indexed: Collection[str]) -> AttemptChange:
        """A commit may also make unrelated changes, so the code index says which files matter if it names any."""
        sources = [path for path in hunks if not is_test_file(path) and not is_documentation(path)]
        named = [
            path
            for path in sources
            if any(is_within(name, each) for name in self._names(path) for each in indexed)
        ]
        files = [(path, hunks[path], self._branch.file(self._names(path))) for path in named or sources]
        return AttemptChange(self._branch, files)

    def _test_changes(self, attempt: Attempt, hunks: Mapping[str, Sequence[Hunk]]) -> Iterator[TestChange]:
        """Yield the branch's changes to the cited tests or, if there are none, to those that the attempt added."""
        prefix = self._snapshot.setup.code_prefix
        tests = [found for _, test in cited_tests(attempt) if (found := file_of(self._branch, test, prefix))]
        for file, added in self._test_files(hunks) if not cited_tests(attempt) else ():
            tests += ((file, name) for name in tests_added_by(file, added))
        return filter(None, (change_to_test(self._branch, file, name) for file, name in tests))

    def _test_files(self, hunks: Mapping[str, Sequence[Hunk]]) -> Iterator[tuple[BranchFile, list[str]]]:
        """Yield each test file that both the attempt and the branch change, with the lines that the attempt added."""
        for path in filter(is_test_file, hunks):
            if file := self._branch.file(self._names(path)):
                yield file, [line for hunk in hunks[path] for line in hunk.added]

    def _failed_test(self, item: Item, attempt: Attempt) -> RegressionTest | None:
        """Return a failing test of an attempt that counts as the item's fix, on the branch or at its merge base."""
        for version in filter(None, (item, self._at_base(item))):
            same = version.attempt(attempt.id)
            if version.status in (*CLOSED, "Pending") and same and same.status == "Confirmed":
                return next(
                    (
                        each
                        for each in self._results.get((item.path, attempt.id), ())
                        if each.result == "failed"
                    ),
                    None,
                )
        return None

    def _is_cleared(self, item: Item, attempt: Attempt, hunks: Mapping[str, Sequence[Hunk]]) -> bool:
        """Return whether the cited tests pass, and still have what the fix added. A revert takes that back too."""
        if {each.result for each in self._results.get((item.path, attempt.id), ())} != {"passed"}:
            return False
        for file, added in self._test_files(hunks):
            lost = {line for line in map(normalise, added) if is_distinctive(line) and not file.keeps(line)}
            if lost - self._branch.moved_lines(file):
                return False
        return True


def _paths(revisions: Sequence[Revision]) -> set[str]:
    return {file.path for each in revisions for file in each.files}
