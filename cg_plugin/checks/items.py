"""Rules about an item's fields and sections, and about references between items."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from functools import reduce

from cg_plugin.checks.example import BUG, CART, OTHER_BUG, TREE
from cg_plugin.checks.graph import find_cycles
from cg_plugin.checks.registry import Example, Run, builtin, parser_rule
from cg_plugin.files import names
from cg_plugin.history.published import items_sharing_an_id
from cg_plugin.messages import Message
from cg_plugin.model import CLOSED, STATUSES, AutoFix, Entry, Item, Location, Problem, Tree
from cg_plugin.parse.citations import cited_tests
from cg_plugin.parse.struck_out import without_struck_out
from cg_plugin.parse.title import split_title
from cg_plugin.parse.values import plain_value
from cg_plugin.text import shorten
from cg_plugin.tree.entries import written_path
from cg_plugin.vocabulary import fold, section_title

_KIND_NAMES = {
    "bug": Message("kind-mismatch.bug", "a bug"),
    "todo": Message("kind-mismatch.todo", "a todo"),
    "idea": Message("kind-mismatch.idea", "an idea"),
}

invalid_status = parser_rule(
    "invalid-status",
    "error",
    "The status is not valid for this kind of item, or for an attempt, so the tables cannot count it.",
    Message("invalid-status.general.remedy", "Use one of the format's statuses, in English or Chinese."),
    Example(BUG, "Status: Resolved", "Status: Fixed"),
)
conflicting_field = parser_rule(
    "conflicting-field",
    "error",
    "A field is given twice with different values, so a reader cannot tell which value is correct.",
    Message("conflicting-field.general.remedy", "Keep the correct value."),
    Example(BUG, "Status: Resolved", "Status: Resolved\nStatus: Open"),
)
unread_structure = parser_rule(
    "unread-structure",
    "warning",
    "A line looks like a field, an attempt's heading, a verdict or an id, but is not parsed as one. "
    "It is shown as ordinary text, and the other rules do not check it.",
    Message(
        "unread-structure.general.remedy",
        "Write it as the finding says or, if it is pasted text, put it in backticks.",
    ),
    Example(BUG, "Cause: Each line is rounded.", "Cause: Each line is rounded.\n\nStatus: Refuted"),
)


@builtin(
    "missing-status",
    "error",
    Message("missing-status.general.remedy", "Add a Status line."),
    Example(BUG, "Human\nStatus: Resolved", "Human"),
)
def missing_status(run: Run) -> Iterator[Problem]:
    """An item has no status, so nobody knows whether it needs work."""
    for item in run.tree.items:
        if item.status is None and "status" not in item.unknown:
            remedy = Message(
                "missing-status.remedy",
                "Above the first section, add 'Status:' and one of {statuses}.",
                statuses=", ".join(STATUSES[item.kind][:4]),
            )
            message = Message("missing-status", "{item} has no status.", item=item.id)
            yield Problem(item.location, message, remedy)


@builtin(
    "id-mismatch",
    "error",
    Message("id-mismatch.remedy", "Correct the title, or rename the file."),
    Example(BUG, "# B1 Total", "# B4 Total"),
)
def id_mismatch(run: Run) -> Iterator[Problem]:
    """The title and the file name have different ids. This often happens when a record is copied."""
    for item in run.tree.items:
        if item.written_id not in (None, item.id):
            entries = (entry for node in run.tree.nodes_by_path.values() for _, entry in node.item_entries())
            broken = (entry for entry in entries if entry.refers == item.path and not entry.found)
            auto_fixes = (
                moved_item_fix(entry, item)
                for entry in broken
                if names.stem(written_path(entry)) == item.written_id
            )
            message = Message(
                "id-mismatch.title",
                "The title says {written}, but the file name says {item}.",
                written=item.written_id,
                item=item.id,
            )
            yield Problem(item.location, message, auto_fix=next(auto_fixes, None))
        elif (field := item.field("id")) and (
            written := split_title(plain_value(field.value), item.id)[0]
        ) not in (
            None,
            item.id,
        ):
            message = Message(
                "id-mismatch.field",
                "The field says {written}, but the file name says {item}.",
                written=written,
                item=item.id,
            )
            yield Problem(field, message, Message("id-mismatch.field.remedy", "Correct the field."))


@builtin(
    "kind-mismatch",
    "error",
    Message("kind-mismatch.remedy", "Move it to the folder or heading for its kind."),
    Example(
        CART,
        "### [B2 Refund is a cent off](bugs/B2.md)\nStatus: Open\n\n## Todo",
        "## Todo\n\n### [B2 Refund is a cent off](bugs/B2.md)\nStatus: Open",
    ),
)
def kind_mismatch(run: Run) -> Iterator[Problem]:
    """An item is in the folder for another kind of item, or is listed under the heading for another kind."""
    tree = run.tree
    for item in filter(is_misfiled, tree.items):
        message = Message(
            "kind-mismatch.folder",
            "{item} has the sections of {kind}, but is in {folder_kind}s/.",
            item=item.id,
            kind=_KIND_NAMES[item.kind],
            folder_kind=names.folder_kind(item.path),
        )
        remedy = Message(
            "kind-mismatch.folder.remedy",
            "Move it to {kind}s/, and list it under {heading}.",
            kind=item.kind,
            heading=item.kind.title(),
        )
        yield Problem(item.location, message, remedy)
    for node in tree.nodes_by_path.values():
        for section, entry in node.item_entries():
            listed = tree.items_by_path.get(entry.refers or "") if entry.found else None
            if listed and section not in (listed.kind, "any") and not is_misfiled(listed):
                message = Message(
                    "kind-mismatch.heading",
                    "{item} is listed under {heading}, but it is {kind}.",
                    item=listed.id,
                    heading=section.title(),
                    kind=_KIND_NAMES[listed.kind],
                )
                remedy = Message(
                    "kind-mismatch.heading.remedy",
                    "Move the entry under {heading}.",
                    heading=listed.kind.title(),
                )
                yield Problem(entry, message, remedy, listed.location)


def moved_item_fix(entry: Entry, item: Item) -> AutoFix | None:
    """Return the fix for an entry with a broken link, if the link is clearly the item's previous path."""
    old, (written_id, title) = written_path(entry), split_title(entry.title, item.id)
    # If the entry's id differs from its own link, the link is a typo and the item was not moved.
    is_same_item = written_id in (None, names.stem(old)) and (
        fold(title) == fold(item.title) or (names.stem(old) == item.id and not title)
    )
    is_same_kind = names.folder_kind(old) == item.kind == names.folder_kind(item.path)
    if is_same_item and is_same_kind and not old.startswith("..") and item.node is not None:
        return AutoFix("moved", entry, item.path)
    return None


def is_misfiled(item: Item) -> bool:
    return not item.key and names.kind_above(item.location.path) != item.kind


def listed_paths(tree: Tree) -> set[str | None]:
    return {entry.refers for node in tree.nodes_by_path.values() for _, entry in node.item_entries()}


@builtin(
    "duplicate-id",
    "error",
    Message(
        "duplicate-id.general.remedy",
        "`context-tree fix` renumbers the item that is not published yet, and `context-tree renumber "
        "PATH` renumbers any item. If each node has its own numbering, turn this rule off.",
    ),
    Example("Tax-module/bugs/B1.md", None, TREE[BUG].replace("[A2](tests/B1-A2.md)", "A2")),
)
def duplicate_id(run: Run) -> Iterator[Problem]:
    """Two items share an id, usually because two branches took the same next number."""
    shared = items_sharing_an_id(run.tree)
    listed = listed_paths(run.tree) if shared else set()
    for items in shared:
        first, *others = sorted(items, key=lambda item: item.path not in listed)
        for item in others:
            message = Message("duplicate-id", "Another item has the id {item}.", item=item.id)
            yield Problem(item.location, message, _renumbering_remedy(run, item, first), first.location)


def _renumbering_remedy(run: Run, item: Item, first: Item) -> Message:
    for path in (item.path, first.path):
        if path in run.history.unpublished_duplicates:
            return Message(
                "duplicate-id.unpublished.remedy",
                "Run 'context-tree fix': it renumbers {path}, which is not published yet.",
                path=path,
            )
    return Message(
        "duplicate-id.remedy",
        "Give the less widely known item an unused id, for example: context-tree renumber {path}",
        path=shlex.quote(item.path),
    )


@builtin(
    "blocker-not-found",
    "error",
    Message("blocker-not-found.remedy", "Correct the id, or remove it."),
    Example(OTHER_BUG, "Status: Open", "Status: Open\nBlockedBy: T9"),
)
def blocker_not_found(run: Run) -> Iterator[Problem]:
    """`BlockedBy` names an item that does not exist, so the work would stay blocked forever."""
    tree = run.tree
    for path, blockers in run.references.blockers.items():
        item = tree.items_by_path[path]
        missing = [
            name for name, found in blockers.items() if not found and name not in tree.sources.unknown_ids
        ]
        if missing:
            message = Message(
                "blocker-not-found",
                "BlockedBy names {ids}, which the tree does not contain.",
                ids=shorten(", ".join(missing)),
            )
            yield Problem(item.where("blocked_by"), message)


@builtin(
    "blocker-cycle",
    "error",
    Message("blocker-cycle.remedy", "Remove the BlockedBy that is wrong."),
    Example(OTHER_BUG, "Status: Open", "Status: Open\nBlockedBy: B2"),
)
def blocker_cycle(run: Run) -> Iterator[Problem]:
    """Items block each other in a cycle, so none of them can start."""
    tree = run.tree
    edges = {
        path: [blocker.path for blocker in blockers.values() if blocker]
        for path, blockers in run.references.blockers.items()
    }
    for cycle in find_cycles(edges):
        first, *others = (tree.items_by_path[path] for path in sorted(cycle))
        if others:
            ids = shorten(", ".join(item.id for item in others))
            message = Message(
                "blocker-cycle", "{item} and {others} block each other.", item=first.id, others=ids
            )
            yield Problem(first.where("blocked_by"), message, other=others[0].where("blocked_by"))
        else:
            message = Message("blocker-cycle.self", "{item} blocks itself.", item=first.id)
            yield Problem(first.where("blocked_by"), message)


@builtin(
    "closed-without-record",
    "warning",
    Message("closed-without-record.remedy", "Add what is missing while somebody still remembers it."),
    Example(BUG, "Round once, at the end.", "NULL"),
)
def closed_without_record(run: Run) -> Iterator[Problem]:
    """A closed item has no claim, no test or no conclusion, so a later reader cannot learn from it."""
    for item in run.tree.items:
        # An imported record has all that its source says, and nobody is there to add more.
        if item.status not in CLOSED or "attempts" in item.unknown or item.imported_from:
            continue
        if missing := list(_missing_content(item)):
            message = Message(
                "closed-without-record",
                "{item} is {status} with no {missing}.",
                item=item.id,
                status=item.status,
                missing=reduce(_join_missing, missing),
            )
            yield Problem(item.where("status"), message)


def _missing_content(item: Item) -> Iterator[Message]:
    """Yield the name of each thing that a closed item lacks. `missing-section` reports an absent section."""
    has_claim = any(each.claim and without_struck_out(each.claim.text) for each in item.attempts)
    if 4 in item.parts and not has_claim:
        if item.kind == "bug":
            yield Message("closed-without-record.cause", "cause")
        else:
            yield Message("closed-without-record.approach", "approach")
    if 5 in item.parts and not _is_tested(item):
        if any(map(cited_tests, item.attempts)):
            yield Message("closed-without-record.result", "test result in section 5")
        else:
            yield Message("closed-without-record.test", "test")
    if 4 in item.parts and not (item.conclusion and without_struck_out(item.conclusion.text)):
        yield Message("closed-without-record.conclusion", "conclusion")


def _join_missing(first: Message, second: Message) -> Message:
    return Message("closed-without-record.list", "{first}, no {second}", first=first, second=second)


def _is_tested(item: Item) -> bool:
    tests = (test for attempt in item.attempts for test in attempt.tests)
    return any(
        without_struck_out(test.summary) or test.content or not _is_empty_file(test.file) for test in tests
    ) or any(item.part_at(section.line) == 5 for section in item.sections)


def _is_empty_file(path: str | None) -> bool:
    """Return whether a test with no text is really empty. An image or a file outside the tree is not."""
    return path is None or (names.is_markdown(path) and not path.startswith("../"))


@builtin(
    "missing-section",
    "warning",
    Message("missing-section.remedy", "Add the heading, with NULL under it if there is nothing to say."),
    Example(BUG, "## 3. Reproduction\n\n### A1\nAdd three items.\n\n## 4.", "## 4."),
)
def missing_section(run: Run) -> Iterator[Problem]:
    """One of sections 1 to 5 is missing, or its heading is not recognized."""
    for item in run.tree.items if run.tree.capabilities.has_record_files else ():
        absent = [n for n in range(1, 2 if item.kind == "idea" else 6) if n not in item.parts]
        if absent:
            titles = ", ".join(f"'{n}. {section_title(item.kind, n, item.language)}'" for n in absent)
            message = Message(
                "missing-section", "{item} has no section {titles}.", item=item.id, titles=titles
            )
            yield Problem(Location(item.path, item.location.line), message)
