"""Record a proof: the attempt's `Verified:` field, and its evidence file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from cg_plugin.edits.field_edits import add_field_below, set_value
from cg_plugin.errors import UsageError
from cg_plugin.files import names
from cg_plugin.model import Attempt, Item
from cg_plugin.parse.citations import cited_commits, cited_tests, verified_range
from cg_plugin.parse.proof_evidence import ProofEvidence, evidence_path, evidence_text
from cg_plugin.setup import Setup
from cg_plugin.snapshot import Depth, take_snapshot
from cg_plugin.vocabulary import fold
from cg_plugin.write.saving import editing
from cg_plugin.write.transaction import Transaction


class NewProof(NamedTuple):
    """Evidence for an attempt, as the attempt was when its tests ran."""

    item: Item
    attempt: Attempt
    evidence: ProofEvidence

    @property
    def path(self) -> str:
        return evidence_path(names.parent(self.item.path), self.item.id, self.attempt.id)


def record_proofs(setup: Setup, proofs: Sequence[NewProof]) -> None:
    """Write all the proofs or none. The evidence of an earlier verification is replaced."""
    with editing([setup]):
        # Read the records again, because they may have been edited while the tests ran.
        transaction = Transaction(take_snapshot(setup, Depth.READ))
        for proof in proofs:
            _record(transaction, proof)
        transaction.commit()


def _record(transaction: Transaction, proof: NewProof) -> None:
    item = transaction.tree.items_by_path.get(proof.item.path)
    attempt = item.attempt(proof.attempt.id) if item else None
    if not item or not attempt or _citations(attempt) != _citations(proof.attempt):
        raise UsageError(f"{proof.item.path} was edited while its tests ran. Nothing was written: try again.")
    lines = transaction.lines(item.path)
    if earlier := verified_range(attempt):
        transaction.edit(set_value(lines, earlier[0], proof.evidence.range))
    else:
        transaction.edit(
            add_field_below(lines, cited_tests(attempt)[-1][0], "Verified", proof.evidence.range)
        )
    transaction.intend(item.path, attempt.id, f"field {fold(earlier[0].name if earlier else 'Verified')}")
    transaction.intend(item.path, attempt.id, "tests", "files")
    transaction.create(proof.path, evidence_text(f"{item.id} {attempt.id}", proof.evidence), overwrite=True)


def _citations(attempt: Attempt) -> list[object]:
    return [value for _, value in (*cited_tests(attempt), *cited_commits(attempt))]
