"""Summarise an item as Markdown for a coding agent, with the conclusion first and refuted claims marked."""

from __future__ import annotations

import re

from cg_plugin.model import Attempt, Item, Text
from cg_plugin.parse.citations import cited_commits, runnable_tests
from cg_plugin.parse.planning import blockers_in_prose, priority_of
from cg_plugin.proof.levels import Proof
from cg_plugin.snapshot import Snapshot
from cg_plugin.text import shorten

_MAX_ENTRIES = 3
_FIX_STATES = {
    "verified": "fix verified",
    "weak": "weak proof",
    "stale": "stale proof",
    "failing": "its regression test FAILS",
}


def list_entry(
    label: str, text: Text | str | None, indent: str = "", max_length: int | None = None
) -> list[str]:
    """Return one Markdown list entry, or an empty list if there is no text.

    Lines after the first are quoted, so that a user's text cannot be mistaken for the digest's structure.
    """
    content = text.text if isinstance(text, Text) else text
    if not content:
        return []
    if max_length and len(content) > max_length:
        # A fence would be left open.
        content = shorten(re.sub(r"(?m)^ *`{3,}\w*$", "", content), max_length)
    return [f"{indent}- {label}: " + content.replace("\n", f"\n{indent}  > ")]


def conclusion_entry(item: Item, max_length: int | None = None) -> list[str]:
    outdated = "OUTDATED conclusion, every attempt behind it was refuted"
    return list_entry(outdated if item.is_outdated else "Current conclusion", item.conclusion, "", max_length)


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
        lines += attempt_digest(snapshot, item, attempt)
    return "\n".join([*lines, *list_entry("Source", item.location.path), ""])


def attempt_digest(
    snapshot: Snapshot, item: Item, attempt: Attempt, max_length: int | None = None
) -> list[str]:
    """Return the list entries that summarise one attempt. With `max_length`, long values and long lists are cut."""
    is_refuted = attempt.status == "Refuted"
    claim_label = "cause" if item.kind == "bug" else "approach"
    if is_refuted:
        claim_label = f"disproved {claim_label}"
    heading = f"{attempt.id} ({verdict(attempt)}), {claim_label}"
    found = snapshot.history.commits.get((item.path, attempt.id))
    commits = [name for _, name in cited_commits(attempt)] or [
        each.hash[:10] for each in (found.revisions if found else ())
    ]
    proof, kept = snapshot.proofs.of(item, attempt), _MAX_ENTRIES if max_length else None
    is_unproven = not proof and not max_length and item.kind == "bug" and attempt.status == "Confirmed"
    details: list[tuple[str, Text | str | None]] = [
        ("Why it was refuted" if is_refuted else "Reason", attempt.refutation),
        ("Acceptance criteria", attempt.reproduction if item.kind == "todo" else None),
        *(("Code", f"`{ref.written}` {ref.summary}".rstrip()) for ref in attempt.code[:kept]),
        ("Commits", ", ".join(commits)),
        *(("Test to run", f"`{test}`") for test in runnable_tests(attempt)[:kept]),
        *(("Test", test.summary) for test in attempt.tests[:kept]),
        (
            "Proof",
            "none"
            if is_unproven
            else proof and _describe_proof(proof, snapshot.proofs.is_verified_fix(item, attempt)),
        ),
    ]
    lines = list_entry(heading, attempt.claim or "not recorded", "", max_length)
    return lines + [line for label, text in details for line in list_entry(label, text, "  ", max_length)]


def _describe_proof(proof: Proof, is_verified_fix: bool) -> str:
    if proof.reason:
        return f"{proof.level}. {proof.reason}"
    outcome = "Its tests failed without this change and passed with it"
    return (
        f"verified. {outcome}."
        if is_verified_fix
        else f"{outcome}, but it does not count as the current fix."
    )
