"""`context-tree verify --all`: prove many attempts, in a way that can be interrupted and resumed."""

from __future__ import annotations

import hashlib
import json
import time
from contextlib import suppress
from pathlib import Path

import click
from platformdirs import user_state_path

from cg_plugin.cli.verify_results import Results, make_verifier
from cg_plugin.errors import UsageError
from cg_plugin.model import Attempt, Item
from cg_plugin.proof.selection import lacking_proof
from cg_plugin.proof.verify import Outcome, Verifier
from cg_plugin.setup import Setup
from cg_plugin.signals import uninterrupted
from cg_plugin.snapshot import Snapshot
from cg_plugin.text import printable
from cg_plugin.write.record_proof import NewProof, record_proofs

# Writing reads the whole tree again. In a large tree, proofs are therefore written in batches, with this many
# times as much time spent on tests as on writing.
_TESTING_PER_WRITING = 10


def verify_all(snapshots: list[Snapshot], timeout: float, results: Results) -> int:
    """Verify every attempt that lacks a proof, and return the exit status."""
    work = [(each, lacking_proof(each.tree, each.history, each.proofs)) for each in snapshots]
    total = sum(len(attempts) for _, attempts in work)
    try:
        for snapshot, attempts in work:
            if attempts:
                _verify_tree(snapshot, make_verifier(snapshot, timeout), attempts, results, total)
    except KeyboardInterrupt:
        results.print_summary()
        click.echo("\nRun the same command again to go on from here.", err=True)
        raise
    results.print_summary("No confirmed attempt that cites a test lacks a current proof.")
    # If the command never started, it did not run at all.
    return 2 if results.rows and all(row["reason"] == "cannot-start" for row in results.rows) else 0


def _verify_tree(
    snapshot: Snapshot, verifier: Verifier, attempts: list[tuple[Item, Attempt]], results: Results, total: int
) -> None:
    failures, writer = _EarlierFailures(verifier), _ProofWriter(snapshot.setup)
    is_generated = snapshot.tree.capabilities.edit_elsewhere is not None
    if is_generated:
        click.echo("The tree is generated, so no proof is written.", err=True)
    try:
        for item, attempt in attempts:
            click.echo(printable(f"[{len(results.rows) + 1}/{total}] {item.id} {item.title}"), err=True)
            outcome = failures.get(item, attempt) or verifier.verify(item, attempt)
            with uninterrupted():
                if not outcome.evidence:
                    failures.add(item, attempt, outcome)
                elif not is_generated:
                    writer.add(NewProof(item, attempt, outcome.evidence))
                results.add(snapshot, item, attempt, outcome, with_details=False)
    finally:
        with uninterrupted():
            writer.write()
    failures.forget()


class _ProofWriter:
    def __init__(self, setup: Setup) -> None:
        self._setup, self._next_write = setup, 0.0
        self._pending: list[NewProof] = []

    def add(self, proof: NewProof) -> None:
        self._pending.append(proof)
        if time.monotonic() >= self._next_write:
            self.write()

    def write(self) -> None:
        started, proofs, self._pending = time.monotonic(), self._pending, []
        self._write(proofs)
        self._next_write = started + (time.monotonic() - started) * _TESTING_PER_WRITING

    def _write(self, proofs: list[NewProof]) -> None:
        try:
            if proofs:
                record_proofs(self._setup, proofs)
        except UsageError as error:
            # One record that cannot be written must not cost the others their proofs.
            if len(proofs) == 1:
                click.echo(printable(f"context-tree: {error}"), err=True)
                return
            for proof in proofs:
                self._write([proof])


class _EarlierFailures:
    """The attempts that an interrupted run could not prove, so that the next run does not repeat them.

    They are kept in the user's state folder, and only until a run finishes.
    """

    def __init__(self, verifier: Verifier) -> None:
        run = [str(verifier.setup.folder), verifier.head, verifier.setup.options.test_command]
        self._file = Path(user_state_path("context-tree", appauthor=False), f"verify-{_hash(run)}.json")
        self._outcomes: dict[str, list[str]] = {}
        with suppress(OSError, ValueError):
            self._outcomes = json.loads(self._file.read_bytes())

    def get(self, item: Item, attempt: Attempt) -> Outcome | None:
        found = self._outcomes.get(_key(item, attempt))
        return Outcome("not-proven", found[0], f"{found[1]} (From the interrupted run.)") if found else None

    def add(self, item: Item, attempt: Attempt, outcome: Outcome) -> None:
        # A user often interrupts a run to repair the environment, and these results may be due to it.
        if outcome.reason in ("cannot-start", "fails-with-fix", "test-not-found"):
            return
        self._outcomes.setdefault(_key(item, attempt), [outcome.reason or "", outcome.message])
        with suppress(OSError):
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.write_text(json.dumps(self._outcomes))

    def forget(self) -> None:
        with suppress(OSError):
            self._file.unlink()


def _key(item: Item, attempt: Attempt) -> str:
    values = [*(field.value for field in attempt.fields), *(ref.path for ref in attempt.code)]
    return _hash([item.path, attempt.id, values])


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
