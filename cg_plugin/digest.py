"""Summarise an item as Markdown for a coding agent, with the conclusion first and refuted claims marked."""

from __future__ import annotations

from cg_plugin.model import Attempt, Item, Text
from cg_plugin.parse.planning import blockers_in_prose, priority_of
from cg_plugin.proof.levels import Proof, Proofs
from cg_plugin.snapshot import Snapshot

_FIX_STATES = {"verified": "fix verified", "failing": "its regression test FAILS"}


def list_entry(label: str, text: Text | str | None, indent: str = "") -> list[str]:
    """Return one Markdown list entry, or an empty list if there is no text.

    Lines after the first are quoted, so that a user's text cannot be mistaken for the digest's structure.
    """
    content = text.text if isinstance(text, Text) else text
    if not content:
        return []
    return [f"{indent}- {label}: " + content.replace("\n", f"\n{indent}  > ")]


def conclusion_entry(item: Item) -> list[str]:
    outdated = "OUTDATED conclusion, every attempt behind it was refuted"
    return list_entry(outdated if item.is_outdated else "Current conclusion", item.conclusion)


def verdict(attempt: Attempt) -> str:
    """Return an attempt's status for display, such as "REFUTED by A2"."""
    if attempt.status == "Refuted":
        return "REFUTED" + (f" by {', '.join(attempt.refuters)}" if attempt.refuters else "")
    return attempt.status or "no verdict"


def item_digest(snapshot: Snapshot, item: Item, level: int = 1) -> str:
    """Return the summary of an item. `level` is the level of its heading."""
    node, proofs = snapshot.tree.node(item.node), snapshot.proofs
    attributes = [
        item.kind,
        item.status or "no status",
        _FIX_STATES.get(proofs.fix_state(item) or ""),
        priority_of(item).label,
        f"in {node.title}" if node else "unassigned",
    ]
    lines = [f"{'#' * level} {item.id} {item.title}", "", ", ".join(filter(None, attributes)), ""]
    lines += conclusion_entry(item)
    lines += list_entry(
        {"bug": "Symptoms", "todo": "Requirements", "idea": "Idea"}[item.kind], item.description
    )
    lines += list_entry("Blocked by", ", ".join((*item.blocked_by, *blockers_in_prose(item))))
    for event in item.events:
        lines += list_entry(event.label or "Discussion", event.text)
    for attempt in item.attempts:
        lines += attempt_digest(item, attempt, proofs)
    return "\n".join([*lines, *list_entry("Source", item.location.path), ""])


def attempt_digest(item: Item, attempt: Attempt, proofs: Proofs) -> list[str]:
    """Return the list entries that summarise one attempt."""
    is_refuted = attempt.status == "Refuted"
    claim_label = "cause" if item.kind == "bug" else "approach"
    if is_refuted:
        claim_label = f"disproved {claim_label}"
    lines = list_entry(f"{attempt.id} ({verdict(attempt)}), {claim_label}", attempt.claim or "not recorded")
    lines += list_entry("Why it was refuted" if is_refuted else "Reason", attempt.refutation, "  ")
    if item.kind == "todo":
        lines += list_entry("Acceptance criteria", attempt.reproduction, "  ")
    for ref in attempt.code:
        lines += list_entry("Code", f"`{ref.written}` {ref.summary}".rstrip(), "  ")
    for test in attempt.tests:
        lines += list_entry("Test", test.summary, "  ")
    if proof := proofs.of(item, attempt):
        lines += list_entry("Proof", _describe_proof(proof, proofs.is_verified_fix(item, attempt)), "  ")
    return lines


def _describe_proof(proof: Proof, is_verified_fix: bool) -> str:
    if proof.reason:
        return f"{proof.level}. {proof.reason}"
    outcome = "Its tests failed without this change and passed with it"
    return (
        f"verified. {outcome}."
        if is_verified_fix
        else f"{outcome}, but it does not count as the current fix."
    )
