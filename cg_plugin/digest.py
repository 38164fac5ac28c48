"""An item as Markdown for a coding agent: the conclusion first, and what was disproved marked as such."""

from __future__ import annotations

from cg_plugin.model import Attempt, Item, Text, Tree
from cg_plugin.parse.planning import blockers_in_prose, priority_of


def entry(label: str, text: Text | str | None, indent: str = "") -> list[str]:
    """A list item. Users' further lines are quoted, so that none can pass for the digest's structure."""
    words = text.text if isinstance(text, Text) else text
    return [f"{indent}- {label}: " + words.replace("\n", f"\n{indent}  > ")] if words else []


def conclusion_entry(item: Item) -> list[str]:
    outdated = "OUTDATED conclusion, every attempt behind it was refuted"
    return entry(outdated if item.is_outdated else "Current conclusion", item.conclusion)


def verdict(attempt: Attempt) -> str:
    if attempt.status == "Refuted":
        return "REFUTED" + (f" by {', '.join(attempt.refuters)}" if attempt.refuters else "")
    return attempt.status or "no verdict"


def item_digest(tree: Tree, item: Item, level: int = 1) -> str:
    home = tree.node(item.node)
    facts = [
        item.kind,
        item.status or "no status",
        priority_of(item).label,
        f"in {home.title}" if home else "unassigned",
    ]
    lines = [f"{'#' * level} {item.id} {item.title}", "", ", ".join(filter(None, facts)), ""]
    lines += conclusion_entry(item)
    lines += entry({"bug": "Symptoms", "todo": "Requirements", "idea": "Idea"}[item.kind], item.description)
    lines += entry("Blocked by", ", ".join((*item.blocked_by, *blockers_in_prose(item))))
    for event in item.events:
        lines += entry(event.label or "Discussion", event.text)
    for attempt in item.attempts:
        lines += attempt_digest(item, attempt)
    return "\n".join([*lines, *entry("Source", item.location.path), ""])


def attempt_digest(item: Item, attempt: Attempt) -> list[str]:
    claim = "cause" if item.kind == "bug" else "approach"
    label = (
        f"{attempt.id} ({verdict(attempt)}), {f'disproved {claim}' if attempt.status == 'Refuted' else claim}"
    )
    lines = entry(label, attempt.claim or "not recorded")
    lines += entry("Why it fell" if attempt.status == "Refuted" else "Reason", attempt.refutation, "  ")
    lines += entry("Acceptance criteria", attempt.reproduction, "  ") if item.kind == "todo" else []
    for ref in attempt.code:
        lines += entry("Code", f"`{ref.written}` {ref.summary}".rstrip(), "  ")
    for test in attempt.tests:
        lines += entry("Test", test.summary, "  ")
    return lines
