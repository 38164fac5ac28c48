"""Read, match and write the baseline: a file of accepted findings, so that only new findings fail a check.

An entry identifies a finding by its rule, its path, and the id and arguments of its message. It has no line
number, so it survives edits of the file, and it does not depend on the wording of the message.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cg_plugin.checks.finding import Finding
from cg_plugin.errors import UsageError
from cg_plugin.messages import Message
from cg_plugin.options import BASELINE
from cg_plugin.setup import Setup


class BaselineEntry(NamedTuple):
    """One accepted finding."""

    # Several trees may share a file. This is empty if the file does not need to tell them apart.
    tree: str
    rule: str
    path: str
    # The English text, for people who read the file.
    message: str
    # Empty in an entry that release 0.2 or earlier wrote.
    id: str
    # JSON with sorted keys, so that entries can be hashed and compared.
    arguments: str

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> BaselineEntry:
        return cls(
            tree=str(row.get("tree") or ""),
            rule=str(row["rule"]),
            path=str(row["path"]),
            message=str(row["message"]),
            id=str(row.get("id") or ""),
            arguments=json.dumps(row.get("arguments", {}), sort_keys=True),
        )

    @classmethod
    def from_finding(cls, finding: Finding) -> BaselineEntry:
        message = finding.problem.message
        row = {"tree": finding.tree, "rule": finding.rule, "path": finding.path, "message": message}
        if isinstance(message, Message):
            return cls.from_row(row | _id_and_arguments(message))
        # A custom rule's message is a plain string, so only its text can identify it.
        return cls.from_row(row | {"id": "custom", "arguments": {"text": str(message)}})

    def to_row(self) -> dict[str, Any]:
        row: dict[str, Any] = {"tree": self.tree} if self.tree else {}
        row |= {"rule": self.rule, "path": self.path, "message": self.message}
        if self.id:
            row |= {"id": self.id, "arguments": json.loads(self.arguments)}
        return row


def _id_and_arguments(message: Message) -> dict[str, Any]:
    arguments = {
        name: _id_and_arguments(value) if isinstance(value, Message) else str(value)
        for name, value in message.arguments.items()
    }
    return {"id": message.id, "arguments": arguments}


def read_baseline(path: Path, content: bytes | None = None) -> list[BaselineEntry]:
    try:
        data = json.loads(content or path.read_bytes())
        if data["schema"] != 1:
            raise UsageError(f"{path} is from a later version of context-tree. Upgrade to read it.")
        return [BaselineEntry.from_row(row) for row in data["findings"]]
    except OSError as error:
        raise UsageError(f"Cannot read the baseline {path}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        place = f"{path}:{getattr(error, 'lineno', 1)}"
        raise UsageError(f"{place}: not a baseline. Write it again with 'check --write-baseline'.") from None


def entries_for_tree(setup: Setup) -> list[BaselineEntry]:
    """Return the baseline entries that belong to a tree.

    The first of the trees that share a file also gets the entries that name no tree, and those that name a
    tree that is no longer configured, so that they are reported as stale.
    """
    path, sharing = setup.baseline, setup.names_sharing_baseline()
    if path is None or (path.name == BASELINE and not path.exists()):
        return []
    entries = []
    for entry in read_baseline(path, setup.staged_baseline):
        if (entry.tree or sharing[0]) == setup.name:
            entries.append(entry._replace(tree=setup.label or ""))
        elif entry.tree and entry.tree not in setup.other_names() and setup.name == sharing[0]:
            entries.append(entry)
    return entries


def match_baseline(
    findings: Sequence[Finding], entries: Sequence[BaselineEntry]
) -> tuple[list[Finding], list[Finding], list[BaselineEntry]]:
    """Return the findings that are new, the findings that are accepted, and the entries that match nothing.

    Each entry accepts at most one finding, and no entry accepts a secret. An entry without an id accepts any
    finding of its rule in its file. Such entries are matched last, and each prefers a finding with the same
    text, so that the finding that is left over is the one that is really new.
    """
    unmatched = {
        index: BaselineEntry.from_finding(finding)
        for index, finding in enumerate(findings)
        if finding.rule != "secret"
    }
    accepted: set[int] = set()

    def match(
        candidates: Iterable[BaselineEntry], detail: Callable[[BaselineEntry], Hashable]
    ) -> list[BaselineEntry]:
        """Accept the findings that have a candidate's location and detail. Return the unused candidates."""
        unused: dict[Hashable, list[BaselineEntry]] = {}
        for entry in candidates:
            unused.setdefault((entry.tree, entry.rule, entry.path, detail(entry)), []).append(entry)
        for index, wanted in list(unmatched.items()):
            if matching := unused.get((wanted.tree, wanted.rule, wanted.path, detail(wanted))):
                matching.pop()
                accepted.add(index)
                del unmatched[index]
        return [entry for group in unused.values() for entry in group]

    with_id = match((entry for entry in entries if entry.id), lambda entry: (entry.id, entry.arguments))
    without_id = match((entry for entry in entries if not entry.id), lambda entry: entry.message)
    without_id = match(without_id, lambda entry: None)
    return (
        [finding for index, finding in enumerate(findings) if index not in accepted],
        [finding for index, finding in enumerate(findings) if index in accepted],
        with_id + without_id,
    )


def updated_entries(path: Path, findings: Sequence[tuple[Setup, Sequence[Finding]]]) -> list[BaselineEntry]:
    """Return the entries of a file that accepts exactly these findings, and keeps those of other trees."""
    first = findings[0][0]
    sharing = first.names_sharing_baseline()
    others = first.other_names() - {setup.name for setup, _ in findings}
    entries: Counter[BaselineEntry] = Counter()
    # A damaged baseline may be replaced as a whole. Reading any other kind of file raises an error.
    if path.exists() and (others or b'"findings"' not in path.read_bytes()):
        named = (entry._replace(tree=entry.tree or sharing[0]) for entry in read_baseline(path))
        entries.update(entry for entry in named if entry.tree in others)
    shared = bool(entries) or len(set(sharing)) > 1
    for setup, found in findings:
        tree = setup.name if shared else ""
        entries |= Counter(
            BaselineEntry.from_finding(each)._replace(tree=tree) for each in found if each.rule != "secret"
        )
    return list(entries.elements())


def baseline_text(entries: Iterable[BaselineEntry]) -> str:
    rows = [entry.to_row() for entry in sorted(entries)]
    return json.dumps({"schema": 1, "findings": rows}, ensure_ascii=False, indent=2) + "\n"
