"""Decide how much each `Verified:` field counts for. Pages, digests, the export and the rules all ask this module."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from cg_plugin.git.file_changes import are_on_branch, contents_of, file_changes
from cg_plugin.git.repository import GitError, open_repository
from cg_plugin.history import History
from cg_plugin.history.commits import AttemptKey
from cg_plugin.messages import Message
from cg_plugin.model import CLOSED, Attempt, Item, Tree
from cg_plugin.parse.citations import cited_commits, cited_tests, citing_attempts, verified_range
from cg_plugin.parse.proof_evidence import (
    ProofEvidence,
    is_from_version_0_2,
    is_proof_evidence,
    read_proof_evidence,
)
from cg_plugin.proof.regression_tests import RegressionTests
from cg_plugin.proof.rewritten import with_replacements
from cg_plugin.proof.source_change import SourceChange, source_files
from cg_plugin.setup import Setup

Level = Literal["verified", "weak", "stale"]
# What is known about an item's fix. "asserted" means that there is no proof, and "failing" that a supplied report
# shows one of its tests failing.
FixState = Literal["verified", "weak", "stale", "asserted", "failing"]

WEAKNESSES = {
    "exit-status": Message(
        "proof.exit-status", "There was no test report, so only the command's exit status is known."
    ),
    "missing-name": Message(
        "proof.missing-name", "The test failed only because a name that the fix introduces was missing."
    ),
}
OLD_METHOD = Message("proof.old-method", "The proof was made by version 0.2, whose method was less strict.")
_NO_EVIDENCE = Message("proof.no-evidence", "There is no evidence of the run that 'Verified:' names.")
_OTHER_TESTS = Message("proof.other-tests", "The cited tests are not the ones that were run.")
_OTHER_CHANGE = Message("proof.other-change", "The attempt's change is not the one that was tested.")


class Proof(NamedTuple):
    """The level of one attempt's proof."""

    level: Level
    # Why the proof is weak or stale.
    reason: Message | None
    # This is None if there is no evidence, or if version 0.2 wrote it.
    evidence: ProofEvidence | None = None
    # For a proof by version 0.2, the revision at which the tests failed and the one at which they passed.
    revisions: tuple[str, str] | None = None


@dataclass(frozen=True)
class Proofs:
    """The proofs of one tree."""

    by_attempt: Mapping[AttemptKey, Proof] = field(default_factory=dict)
    # The paths of the items for which a supplied report shows a test of a confirmed attempt failing.
    failing: frozenset[str] = frozenset()

    def of(self, item: Item, attempt: Attempt) -> Proof | None:
        return self.by_attempt.get((item.path, attempt.id))

    def fix_state(self, item: Item) -> FixState | None:
        """Return what is known about the item's current fix, or None if there is nothing to say.

        Only a resolved bug is expected to have a proof, so no other item is "asserted".
        """
        if item.status not in (*CLOSED, "Pending"):
            return None
        if item.path in self.failing:
            return "failing"
        attempt = current_fix(item)
        if proof := attempt and self.of(item, attempt):
            return proof.level
        return "asserted" if item.status == "Resolved" else None

    def is_verified_fix(self, item: Item, attempt: Attempt) -> bool:
        """Return whether this attempt is what makes its item count as verified."""
        return attempt is current_fix(item) and self.fix_state(item) == "verified"


def current_fix(item: Item) -> Attempt | None:
    """Return the last attempt that is not refuted. A bug's attempt must also be confirmed."""
    last = next((each for each in reversed(item.attempts) if each.status != "Refuted"), None)
    return last if last and (last.status == "Confirmed" or item.kind == "todo") else None


def recorded_proofs(tree: Tree) -> Iterator[tuple[Item, Attempt, Proof]]:
    """Yield the proof of each attempt that has a `Verified:` field, as far as it can be judged without git."""
    for item, attempt in citing_attempts(tree):
        if proof := recorded_proof(tree, attempt):
            yield item, attempt, proof


def recorded_proof(tree: Tree, attempt: Attempt) -> Proof | None:
    if not (verified := verified_range(attempt)):
        return None
    _, before, after = verified
    path = next((each.file for each in attempt.tests if is_proof_evidence(each.file)), None)
    text = tree.sources.texts.get(path or "", "")
    tests = {test.text for _, test in cited_tests(attempt)}
    evidence = read_proof_evidence(text)
    if evidence is None and is_from_version_0_2(text, before, after):
        return Proof("weak", OLD_METHOD, revisions=(before, after)) if tests else Proof("stale", _OTHER_TESTS)
    if evidence is None or evidence.range != f"{before[:7]}..{after[:7]}":
        return Proof("stale", _NO_EVIDENCE)
    if tests != {each.test for each in evidence.tests}:
        return Proof("stale", _OTHER_TESTS, evidence)
    if evidence.level == "verified" and not evidence.weakness:
        return Proof("verified", None, evidence)
    return Proof("weak", WEAKNESSES[evidence.weakness or "exit-status"], evidence)


def proofs_need_history(tree: Tree) -> bool:
    """Return False if every proof is of exactly the commits that its attempt cites, and the branch has them."""
    commits: list[str] = []
    for _, attempt, proof in recorded_proofs(tree):
        if proof.evidence:
            if not _cites_tested_commits(attempt, proof.evidence):
                return True
            commits += proof.evidence.commits
    with suppress(GitError):
        return bool(commits) and not are_on_branch(open_repository(tree.sources.root), commits)
    return False


def follow_rewritten_commits(tree: Tree, history: History) -> History:
    """Give each attempt whose tested commits have left the branch the commits that replaced them."""
    rewritten = {
        (item.path, attempt.id): proof.evidence
        for item, attempt, proof in recorded_proofs(tree)
        if _can_compare(history) and proof.evidence and not _is_on_branch(proof.evidence, history)
        if not cited_commits(attempt) or _cites_tested_commits(attempt, proof.evidence)
    }
    with suppress(GitError):
        return (
            with_replacements(open_repository(tree.sources.root), history, rewritten)
            if rewritten
            else history
        )
    return history


def _can_compare(history: History) -> bool:
    """Return whether the whole history was read. Missing history never makes a proof stale."""
    return bool(history.branch_commits) and not history.is_shallow


def _is_on_branch(evidence: ProofEvidence, history: History) -> bool:
    return all(name in history.branch_commits for name in evidence.commits)


def read_proofs(setup: Setup, tree: Tree, history: History, regression_tests: RegressionTests) -> Proofs:
    """Judge every proof of the tree. `history` may be empty if `proofs_need_history` is false."""
    recorded = list(recorded_proofs(tree))
    proofs = {(item.path, attempt.id): proof for item, attempt, proof in recorded}
    if _can_compare(history):
        tested = [
            _Tested((item.path, attempt.id), attempt, proof.evidence)
            for item, attempt, proof in recorded
            if proof.evidence and proof.level != "stale"
        ]
        with suppress(GitError):
            for each in _with_other_change(setup, history, tested):
                proofs[each.key] = Proof("stale", _OTHER_CHANGE, each.evidence)
    failing = (
        path
        for (path, attempt_id), tests in regression_tests.items()
        if any(test.result == "failed" for test in tests)
        and (failed := tree.items_by_path[path].attempt(attempt_id))
        and (failed.status == "Confirmed" or failed is current_fix(tree.items_by_path[path]))
    )
    return Proofs(proofs, frozenset(failing))


class _Tested(NamedTuple):
    key: AttemptKey
    attempt: Attempt
    evidence: ProofEvidence


def _with_other_change(setup: Setup, history: History, tested: Sequence[_Tested]) -> Iterator[_Tested]:
    """Yield the attempts whose commits do not make the change that was tested."""
    to_compare = []
    starts = {name[:7] for name in history.branch_commits}
    for each in tested:
        commits, is_on_branch = history.commits.get(each.key), _is_on_branch(each.evidence, history)
        revisions = commits.revisions if commits and not commits.missing else []
        is_unedited = _cites_tested_commits(each.attempt, each.evidence) or not cited_commits(each.attempt)
        if is_unedited and not is_on_branch and each.evidence.range[:7] not in starts:
            # Even the commit before the change is gone, so this may be another history, such as an export.
            continue
        if not revisions or not all(one.hash in history.branch_commits for one in revisions):
            yield each
        elif not _are_same([one.hash for one in revisions], each.evidence.commits):
            to_compare.append((each, revisions))
    if not to_compare:
        return
    git = open_repository(str(setup.folder))
    parents = {one.hash: one.parent or "" for _, revisions in to_compare for one in revisions}
    by_commit = file_changes(git, parents)
    files = {
        each.key: source_files(
            setup, each.attempt, (f for one in revisions for f in by_commit.get(one.hash, ()))
        )
        for each, revisions in to_compare
    }
    contents = contents_of(git, (file for changes in files.values() for file in changes))
    for each, _ in to_compare:
        change = SourceChange(files[each.key], contents)
        # A squash may have joined the tested commits with others, so its change only has to contain theirs.
        was_rewritten = not _is_on_branch(each.evidence, history)
        tested_change = each.evidence.change
        if not (change.contains(tested_change) if was_rewritten else change.fingerprint() == tested_change):
            yield each


def _cites_tested_commits(attempt: Attempt, evidence: ProofEvidence) -> bool:
    return _are_same([name for _, name in cited_commits(attempt)], evidence.commits)


def _are_same(hashes: Sequence[str], others: Sequence[str]) -> bool:
    """Return whether two lists name the same commits. A hash has at least seven digits."""
    return {name[:7] for name in hashes} == {name[:7] for name in others}
