"""Record that an attempt's tests failed before its commits and passed after them."""

from __future__ import annotations

from collections.abc import Sequence

from cg_plugin.edits.field_edits import add_field_below, set_value
from cg_plugin.files import names
from cg_plugin.model import Attempt, Item
from cg_plugin.parse.citations import cited_tests, verified_range
from cg_plugin.proof.verify import ProofRun
from cg_plugin.text import fenced
from cg_plugin.vocabulary import fold
from cg_plugin.write.transaction import Transaction

# The sentences that introduce the two runs in the evidence file, by language.
_CAPTIONS = {
    "en": ("Before the fix, at {}: exit status {}.", "After the fix, at {}: exit status {}."),
    "zh": ("修复之前（{}）：退出码 {}。", "修复之后（{}）：退出码 {}。"),
}


def record_proof(
    transaction: Transaction,
    item: Item,
    attempt: Attempt,
    revisions: tuple[str, str],
    runs: Sequence[ProofRun],
) -> str:
    """Set the attempt's `Verified:` field, write the evidence file, and return that file's path.

    The evidence of an earlier verification is replaced.
    """
    lines, value = transaction.lines(item.path), "..".join(revisions)
    if earlier := verified_range(attempt):
        transaction.edit(set_value(lines, earlier[0], value))
    else:
        transaction.edit(add_field_below(lines, cited_tests(attempt)[-1][0], "Verified", value))
    transaction.intend(item.path, attempt.id, f"field {fold(earlier[0].name if earlier else 'Verified')}")
    transaction.intend(item.path, attempt.id, "tests", "files")
    blocks = [f"# {item.id} {attempt.id}"]
    for run in runs:
        for caption, revision, outcome in zip(
            _CAPTIONS[item.language], revisions, (run.before, run.after), strict=True
        ):
            assert outcome
            blocks += (
                caption.format(revision, outcome.status),
                fenced(f"$ {run.command}\n{outcome.tail}".strip()),
            )
    path = f"{names.parent(item.path)}/tests/{item.id}-{attempt.id}_verified.md"
    transaction.create(path, "\n\n".join(blocks) + "\n", overwrite=True)
    return path
