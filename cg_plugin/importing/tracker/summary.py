"""Tell the user what became of an export's issues."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from cg_plugin.importing.known import KnownBugs
from cg_plugin.importing.tracker.issues import Issue
from cg_plugin.text import count, shorten


@dataclass
class Summary:
    # How many issues became no bug, by the reason.
    left_out: Counter[str] = field(default_factory=Counter)
    duplicate_count: int = 0
    # Whether an issue with no type or label was taken for a bug.
    takes_unmarked: bool = False

    def notes(self, issues: Collection[Issue], known: KnownBugs) -> Iterator[str]:
        reasons = ", ".join(f"{number:,} {reason}" for reason, number in self.left_out.items())
        yield f"Read {count(len(issues), 'issue')}." + (f" Left out: {reasons}." if reasons else "")
        if self.duplicate_count:
            yield f"Duplicates whose wording is in their original's record: {self.duplicate_count:,}."
        public = [each for each in issues if not each.is_confidential]
        if types := dict.fromkeys(
            each.type_name for each in public if each.kind == "other" and each.type_name
        ):
            yield f"These types were not taken for bugs: {shorten(', '.join(types), 200)}."
        kinds = {each.kind for each in public}
        if self.takes_unmarked and None in kinds:
            others = " that is not marked as something else" if len(kinds) > 1 else ""
            yield f"No type or label says which issues are bugs, so every issue{others} is taken for one."
        yield from _unknown_statuses(each for each in public if each.key in known.by_issue)
        yield from _records_to_review(issues, known)


def _unknown_statuses(issues: Iterable[Issue]) -> Iterator[str]:
    by_word: dict[str, list[Issue]] = {}
    for issue in (each for each in issues if each.outcome.unknown_word):
        by_word.setdefault(shorten(issue.outcome.unknown_word, 40), []).append(issue)
    for word, same in by_word.items():
        statuses = " or ".join(sorted({str(each.outcome.status) for each in same}))
        yield (
            f"The status '{word}' is unknown. It was taken for {statuses} in {count(len(same), 'issue')}, "
            f"such as {same[0].key}."
        )


def _records_to_review(issues: Iterable[Issue], known: KnownBugs) -> Iterator[str]:
    """Name the records that were imported before their issue turned out to be confidential or a feature."""
    for issue in issues:
        bug = known.by_issue.get(issue.key)
        if not (bug and bug.item) or bug.is_left_alone:
            continue
        if issue.is_confidential:
            yield (
                f"{bug.item.id} is for {issue.key}, which is confidential. What git and people wrote in it is still "
                "published, so read it."
            )
        elif issue.kind == "feature":
            yield f"{bug.item.id} is for {issue.key}, which is a feature. Delete it if it is no bug."
