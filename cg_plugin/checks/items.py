"""Rules about one item's fields and sections, and about items that name each other."""

from __future__ import annotations

from collections.abc import Iterator

from cg_plugin.checks.example import BUG, CART, OTHER_BUG, TREE
from cg_plugin.checks.graph import rings
from cg_plugin.checks.registry import Example, Run, builtin, from_reader
from cg_plugin.history.published import items_sharing_an_id
from cg_plugin.model import CLOSED, STATUSES, AutoFix, Entry, Item, Location, Problem, Tree
from cg_plugin.parse.fields import bare
from cg_plugin.parse.header import split_title
from cg_plugin.parse.struck_out import without_struck_out
from cg_plugin.sources import names
from cg_plugin.text import shorten
from cg_plugin.tree.entries import written_path
from cg_plugin.vocabulary import fold, section_title

invalid_status = from_reader(
    "invalid-status",
    "error",
    "The status is not one that this kind of item, or an attempt, can have, so no table can count it.",
    "Use one of the format's statuses, in English or Chinese.",
    Example(BUG, "Status: Resolved", "Status: Fixed"),
)
conflicting_field = from_reader(
    "conflicting-field",
    "error",
    "One field is given twice with two values, and a reader cannot tell which holds.",
    "Keep the right one.",
    Example(BUG, "Status: Resolved", "Status: Resolved\nStatus: Open"),
)
unread_structure = from_reader(
    "unread-structure",
    "warning",
    "A line looks like a field, an attempt's heading, a verdict or an id, and is not read as one. It is shown as "
    "text, and no other rule sees it.",
    "Write it as the finding says or, if it is pasted text, put it in backticks.",
    Example(BUG, "Cause: Each line is rounded.", "Cause: Each line is rounded.\n\nStatus: Refuted"),
)


@builtin("missing-status", "error", "Add a Status line.", Example(BUG, "Human\nStatus: Resolved", "Human"))
def missing_status(run: Run) -> Iterator[Problem]:
    """An item has no status, so nobody knows whether it needs work."""
    for item in run.tree.items:
        if item.status is None and "status" not in item.unknown:
            remedy = (
                f"Above the first section, add 'Status:' and one of {', '.join(STATUSES[item.kind][:4])}."
            )
            yield Problem(item.location, f"{item.id} has no status.", remedy)


@builtin(
    "id-mismatch", "error", "Correct the title, or rename the file.", Example(BUG, "# B1 Total", "# B4 Total")
)
def id_mismatch(run: Run) -> Iterator[Problem]:
    """The title line and the file's name give two ids, as happens when a record is copied."""
    for item in run.tree.items:
        if item.written_id not in (None, item.id):
            entries = (entry for node in run.tree.nodes_by_path.values() for _, entry in node.item_entries())
            lost = (entry for entry in entries if entry.refers == item.path and not entry.found)
            auto_fixes = (
                moved_by_hand(entry, item)
                for entry in lost
                if names.stem(written_path(entry)) == item.written_id
            )
            message = f"The title says {item.written_id}, and the file's name says {item.id}."
            yield Problem(item.location, message, auto_fix=next(auto_fixes, None))
        elif (field := item.field("id")) and (written := split_title(bare(field.value), item.id)[0]) not in (
            None,
            item.id,
        ):
            yield Problem(
                field, f"The field says {written}, and the file's name says {item.id}.", "Correct the field."
            )


@builtin(
    "kind-mismatch",
    "error",
    "Move it to where its kind belongs.",
    Example(
        CART,
        "### [B2 Refund is a cent off](bugs/B2.md)\nStatus: Open\n\n## Todo",
        "## Todo\n\n### [B2 Refund is a cent off](bugs/B2.md)\nStatus: Open",
    ),
)
def kind_mismatch(run: Run) -> Iterator[Problem]:
    """An item lies in the folder of another kind, or is listed under another kind's heading."""
    tree = run.tree
    for item in filter(is_misfiled, tree.items):
        message = (
            f"{item.id} has the sections of a {item.kind}, and lies in {names.folder_kind(item.path)}s/."
        )
        yield Problem(
            item.location, message, f"Move it to {item.kind}s/, and list it under {item.kind.title()}."
        )
    for node in tree.nodes_by_path.values():
        for section, entry in node.item_entries():
            listed = tree.items_by_path.get(entry.refers or "") if entry.found else None
            if listed and section not in (listed.kind, "any") and not is_misfiled(listed):
                message = f"{listed.id} is listed under {section.title()}, and its kind is {listed.kind}."
                yield Problem(entry, message, f"Move the entry under {listed.kind.title()}.", listed.location)


def moved_by_hand(entry: Entry, item: Item) -> AutoFix | None:
    """For an entry that leads nowhere, if it is surely that of this item under an earlier path."""
    old, (written_id, title) = written_path(entry), split_title(entry.title, item.id)
    # An entry that disagrees with its own link is mistyped.
    is_same = written_id in (None, names.stem(old)) and (
        fold(title) == fold(item.title) or (names.stem(old) == item.id and not title)
    )
    is_path = names.folder_kind(old) == item.kind == names.folder_kind(item.path) and not old.startswith("..")
    return AutoFix("moved", entry, item.path) if is_same and is_path and item.node is not None else None


def is_misfiled(item: Item) -> bool:
    return not item.key and names.kind_above(item.location.path) != item.kind


def listed_paths(tree: Tree) -> set[str | None]:
    return {entry.refers for node in tree.nodes_by_path.values() for _, entry in node.item_entries()}


@builtin(
    "duplicate-id",
    "error",
    "`context-tree fix` renumbers the one that is not published; `context-tree renumber PATH` any. "
    "If the tree numbers per node, turn this rule off.",
    Example("Tax-module/bugs/B1.md", None, TREE[BUG].replace("[A2](tests/B1-A2.md)", "A2")),
)
def duplicate_id(run: Run) -> Iterator[Problem]:
    """Two items share an id, usually because two branches took the same next number."""
    shared = items_sharing_an_id(run.tree)
    listed = listed_paths(run.tree) if shared else set()
    for items in shared:
        first, *others = sorted(items, key=lambda item: item.path not in listed)
        for item in others:
            from shlex import quote

            late = [each.path for each in (item, first) if each.path in run.history.unpublished_duplicates]
            remedy = (
                f"Run 'context-tree fix': it renumbers {late[0]}, which is not published yet."
                if late
                else f"Give the one that fewer people know a free id, as with: context-tree renumber {quote(item.path)}"
            )
            yield Problem(item.location, f"Another item has the id {item.id}.", remedy, first.location)


@builtin(
    "blocker-not-found",
    "error",
    "Correct the id, or remove it.",
    Example(OTHER_BUG, "Status: Open", "Status: Open\nBlockedBy: T9"),
)
def blocker_not_found(run: Run) -> Iterator[Problem]:
    """`BlockedBy` names no item, so the work would wait for ever."""
    tree = run.tree
    for path, blockers in run.references.blockers.items():
        item = tree.items_by_path[path]
        lost = [
            name for name, found in blockers.items() if not found and name not in tree.sources.unknown_ids
        ]
        if lost:
            yield Problem(item.where("blocked_by"), f"No item has the id {shorten(', '.join(lost))}.")


@builtin(
    "blocker-cycle",
    "error",
    "Remove the BlockedBy that does not hold.",
    Example(OTHER_BUG, "Status: Open", "Status: Open\nBlockedBy: B2"),
)
def blocker_cycle(run: Run) -> Iterator[Problem]:
    """Items block each other in a ring, so none of them can start."""
    tree = run.tree
    edges = {
        path: [blocker.path for blocker in blockers.values() if blocker]
        for path, blockers in run.references.blockers.items()
    }
    for ring in rings(edges):
        first, *others = (tree.items_by_path[path] for path in sorted(ring))
        ids = shorten(", ".join(item.id for item in others))
        message = f"{first.id} and {ids} block each other." if others else f"{first.id} blocks itself."
        yield Problem(
            first.where("blocked_by"), message, other=others[0].where("blocked_by") if others else None
        )


@builtin(
    "closed-without-record",
    "warning",
    "Write it down while somebody remembers.",
    Example(BUG, "Round once, at the end.", "NULL"),
)
def closed_without_record(run: Run) -> Iterator[Problem]:
    """An item is closed with no claim, no test or no conclusion, so it teaches the next reader nothing."""
    for item in run.tree.items:
        if item.status not in CLOSED or "attempts" in item.unknown:
            continue
        present = {
            "cause" if item.kind == "bug" else "approach": (
                4,
                any(each.claim and without_struck_out(each.claim.text) for each in item.attempts),
            ),
            "test": (5, _is_tested(item)),
            "conclusion": (4, bool(item.conclusion and without_struck_out(item.conclusion.text))),
        }
        absent = [name for name, (section, there) in present.items() if not there and section in item.parts]
        if absent:
            yield Problem(item.where("status"), f"{item.id} is {item.status} with no {', no '.join(absent)}.")


def _is_tested(item: Item) -> bool:
    tests = (test for attempt in item.attempts for test in attempt.tests)
    return any(
        without_struck_out(test.summary) or test.content or not _is_empty_file(test.file) for test in tests
    ) or any(item.part_at(section.line) == 5 for section in item.sections)


def _is_empty_file(path: str | None) -> bool:
    """For evidence with no text: a picture, or a file outside the tree, is still evidence."""
    return path is None or (names.is_markdown(path) and not path.startswith("../"))


@builtin(
    "missing-section",
    "warning",
    "Add the heading, with NULL under it if there is nothing to say.",
    Example(BUG, "## 3. Reproduction\n\n### A1\nAdd three items.\n\n## 4.", "## 4."),
)
def missing_section(run: Run) -> Iterator[Problem]:
    """One of sections 1 to 5 is absent, or its heading is not one that the format knows."""
    for item in run.tree.items if run.tree.capabilities.has_record_files else ():
        absent = [n for n in range(1, 2 if item.kind == "idea" else 6) if n not in item.parts]
        if absent:
            titles = ", ".join(f"'{n}. {section_title(item.kind, n, item.language)}'" for n in absent)
            yield Problem(Location(item.path, item.location.line), f"{item.id} has no section {titles}.")
