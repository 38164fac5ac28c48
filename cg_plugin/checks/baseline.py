"""A file of accepted findings, so that only new ones fail. Entries hold no line, and so survive edits."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from cg_plugin.checks.finding import Finding
from cg_plugin.errors import UsageError
from cg_plugin.options import BASELINE
from cg_plugin.setup import Setup


class Accepted(NamedTuple):
    """An entry. Several trees may share a file, and `tree` is empty where it need not tell them apart."""

    tree: str
    rule: str
    path: str
    message: str

    @classmethod
    def of(cls, finding: Finding) -> Accepted:
        return cls(finding.tree or "", finding.rule, finding.path, finding.problem.message)


def read_baseline(path: Path, content: bytes | None = None) -> list[Accepted]:
    try:
        data = json.loads(content or path.read_bytes())
        if data["schema"] != 1:
            raise UsageError(f"{path} is from a later version of context-tree. Upgrade to read it.")
        return [
            Accepted(str(row.get("tree") or ""), str(row["rule"]), str(row["path"]), str(row["message"]))
            for row in data["findings"]
        ]
    except OSError as error:
        raise UsageError(f"Cannot read the baseline {path}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        place = f"{path}:{getattr(error, 'lineno', 1)}"
        raise UsageError(f"{place}: not a baseline. Write it again with 'check --write-baseline'.") from None


def accepted_in(setup: Setup) -> Counter[Accepted]:
    """This tree's entries. The first tree of a file also has those that name none, or one that is gone."""
    path, sharing = setup.baseline, setup.sharing_baseline()
    if path is None or (path.name == BASELINE and not path.exists()):
        return Counter()
    found: Counter[Accepted] = Counter()
    for entry in read_baseline(path, setup.staged_baseline):
        if (entry.tree or sharing[0]) == setup.name:
            found[Accepted(setup.label or "", *entry[1:])] += 1
        elif entry.tree and entry.tree not in setup.other_names() and setup.name == sharing[0]:
            found[entry] += 1
    return found


def rewritten(path: Path, findings: Sequence[tuple[Setup, Sequence[Finding]]]) -> list[Accepted]:
    """A file's entries, once it accepts just these findings of these trees."""
    first = findings[0][0]
    sharing = first.sharing_baseline()
    others = first.other_names() - {setup.name for setup, _ in findings}
    entries: Counter[Accepted] = Counter()
    # A damaged baseline may be replaced as a whole. A file that is something else is refused.
    if path.exists() and (others or b'"findings"' not in path.read_bytes()):
        named = (Accepted(entry.tree or sharing[0], *entry[1:]) for entry in read_baseline(path))
        entries.update(entry for entry in named if entry.tree in others)
    shared = bool(entries) or len(set(sharing)) > 1
    for setup, found in findings:
        tree = setup.name if shared else ""
        entries |= Counter(Accepted(tree, *Accepted.of(each)[1:]) for each in found if each.rule != "secret")
    return list(entries.elements())


def baseline_text(entries: Iterable[Accepted]) -> str:
    rows = [
        {name: value for name, value in entry._asdict().items() if value or name != "tree"}
        for entry in sorted(entries)
    ]
    return json.dumps({"schema": 1, "findings": rows}, ensure_ascii=False, indent=2) + "\n"
