"""Choose the attempts that `verify --all` and `verify --since` run."""

from __future__ import annotations

from collections.abc import Iterator

from cg_plugin.git.repository import open_repository
from cg_plugin.history import History
from cg_plugin.model import Attempt, Item, Tree
from cg_plugin.parse.citations import cited_commits, cited_tests, citing_attempts, verified_range
from cg_plugin.parse.proof_evidence import is_proof_evidence
from cg_plugin.proof.levels import OLD_METHOD, Proof, Proofs


def lacking_proof(tree: Tree, history: History, proofs: Proofs) -> list[tuple[Item, Attempt]]:
    """Return the confirmed attempts that cite a test and have no current proof.

    The newest come first, because they are the most likely to run in today's environment.
    """

    def last_day(pair: tuple[Item, Attempt]) -> str:
        commits = history.commits.get((pair[0].path, pair[1].id))
        return commits.revisions[-1].day if commits and commits.revisions else ""

    def is_current(proof: Proof | None) -> bool:
        return proof is not None and proof.level != "stale" and proof.reason != OLD_METHOD

    found = [
        (item, attempt)
        for item, attempt in citing_attempts(tree)
        if attempt.status == "Confirmed" and cited_tests(attempt) and not is_current(proofs.of(item, attempt))
    ]
    return sorted(found, key=last_day, reverse=True)


def changed_proofs(tree: Tree, history: History) -> Iterator[tuple[Item, Attempt]]:
    """Yield the attempts whose proof a branch adds or changes, in the record or in the evidence file."""
    assert history.since
    git, base = open_repository(tree.sources.root), history.since.base
    changed_files = set(
        git.run_fields("diff", "--name-only", "-z", "--no-renames", "--relative", base, "--", ".")
    )
    files_in_base = git.files(base)
    old_items = {new.path: old for old, new in history.since.versions if new}
    for item, attempt in citing_attempts(tree):
        if not verified_range(attempt):
            continue
        old_item = old_items.get(item.path, item)
        evidence = [each.file for each in attempt.tests if each.file and is_proof_evidence(each.file)]
        has_new_evidence = any(path in changed_files or path not in files_in_base for path in evidence)
        if has_new_evidence or _claim(attempt) != _claim(old_item.attempt(attempt.id) if old_item else None):
            yield item, attempt


def _claim(attempt: Attempt | None) -> object:
    """Return what an attempt's proof claims: its revisions, its tests and its commits."""
    if not attempt or not (verified := verified_range(attempt)):
        return None
    return verified[1:], {value for _, value in (*cited_tests(attempt), *cited_commits(attempt))}


def recorded_level(proof: Proof) -> str:
    """Return the level that a proof claims. A `Verified:` field with no evidence claims the highest."""
    if proof.evidence:
        return proof.evidence.level
    return "weak" if proof.reason == OLD_METHOD else "verified"
