"""Compare two versions of an item, and describe the differences as events such as "A2 refuted"."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from cg_plugin.model import Attempt, Item, is_finished
from cg_plugin.parse.citations import cited_commits


class Commit(NamedTuple):
    hash: str
    # The author date, which a rebase preserves. It is in ISO 8601, in the author's time zone.
    time: str
    author: str | None
    # The commit's index in the log, counted from the oldest.
    position: int = 0
    # Whether the commit changes the ledger that `import` keeps.
    changes_ledger: bool = False

    @property
    def day(self) -> str:
        return self.time[:10]


@dataclass(slots=True)
class Change:
    """One thing that happened to an item. `event` is a key of `WORDING` or `TEXT_CHANGE_WORDING`."""

    event: str
    id: str
    title: str
    attempt: str | None = None
    old: str | None = None
    new: str | None = None
    commit: Commit | None = None
    # The item's current path, if it still exists.
    path: str | None = None
    # The date that the record itself gives for this change. It overrides the inferred one.
    written_day: str | None = None
    # The date that follows from the commit, or "".
    inferred_day: str = ""
    # The position in the log of the commit that recorded the change.
    position: int = 0
    # Whether this is part of an edit that was made after the record's last commit.
    is_uncommitted: bool = False
    # Tells apart changes that are otherwise equal, but are not the same change.
    source: str = ""
    # The position of the merge that brought the change from another branch, or 0.
    merged_at: int = 0
    # Whether a merge replaced this attempt or verdict with the other side's. It stays in past reports.
    is_discarded: bool = False

    @property
    def day(self) -> str:
        return self.written_day or self.inferred_day

    @property
    def is_status_change(self) -> bool:
        return self.event in ("status", "closed")

    @property
    def type(self) -> str:
        """`opened`, `closed`, `reopened` or `changed`, which is how reports count the event."""
        if self.is_status_change and is_finished(self.new) != is_finished(self.old):
            return "closed" if is_finished(self.new) else "reopened"
        return "opened" if self.event == "opened" else "changed"

    @property
    def key(self) -> tuple[str | None, ...]:
        """A value that is equal for two changes if two branches made the same change independently."""
        return (
            self.event.replace("closed", "status"),
            self.attempt,
            None if self.event == "opened" else self.new,
            self.source,
        )

    def __str__(self) -> str:
        text = (WORDING | TEXT_CHANGE_WORDING)[self.event].format(
            attempt=self.attempt or "", old=self.old, new=self.new
        )
        return f"{self.id}: {text.lstrip()}"


# The message template for each event.
WORDING = {
    "opened": "opened",
    "closed": "closed as {new}",
    "edited": "updated",
    "deleted": "deleted",
    "renumbered": "renumbered from {old}",
    "status": "{old} → {new}",
    "attempt": "{attempt} started",
    "refuted": "{attempt} refuted by {new}",
    "confirmed": "{attempt} confirmed",
    "withdrawn": "{attempt} is no longer {old}",
    "removed": "{attempt} removed",
}
# The templates for changes of text, which only the `diff` command reports.
TEXT_CHANGE_WORDING = {
    "moved": "moved from {old} to {new}",
    "retitled": "retitled from '{old}'",
    "description": "description is now '{new}'",
    "conclusion": "conclusion is now '{new}'",
    "claim": "{attempt} now claims '{new}'",
    "event": "{attempt} new event '{new}'",
    "test": "{attempt} test result '{new}'",
    "code": "{attempt} names the file '{new}'",
    "dropped": "{attempt} no longer has '{new}'",
}


def compare(old: Item | None, new: Item | None) -> Iterator[Change]:
    """Yield the changes between two versions of an item. None stands for an item that does not exist."""
    if new is None:
        if old:
            yield Change("deleted", old.id, old.title)
        return
    change = partial(Change, id=new.id, title=new.title)
    if old is None:
        yield change("opened", new=new.status)
    elif old.id != new.id:
        yield change("renumbered", old=old.id, new=new.id)
    earlier = {attempt.id: attempt for attempt in old.attempts} if old else {}
    for attempt in new.attempts:
        old_attempt = earlier.pop(attempt.id, None)
        if old_attempt is None and old:
            yield change("attempt", attempt=attempt.id)
        # For a new item, refutations are the only verdicts that are reported separately.
        if (verdict := _new_verdict(old_attempt, attempt)) and (old or verdict[0] == "refuted"):
            yield change(verdict[0], attempt=attempt.id, old=verdict[1], new=verdict[2])
    yield from (change("removed", attempt=attempt_id) for attempt_id in earlier)
    if old and old.status and new.status and old.status != new.status:
        yield change("status", old=old.status, new=new.status)
    elif not (old and old.status) and is_finished(new.status):
        yield change("closed", new=new.status)


def citation_changes(old: Item | None, new: Item) -> Iterator[Change]:
    """Yield a change for each attempt whose `Commit:` field was added or edited.

    No page lists these changes. After a squash, they identify the commit that replaced the cited ones.
    """
    for attempt in new.attempts:
        if hashes := [name for _, name in cited_commits(attempt)]:
            old_attempt = old.attempt(attempt.id) if old else None
            if not old_attempt or hashes != [name for _, name in cited_commits(old_attempt)]:
                yield Change("cited", new.id, new.title, attempt.id, new=" ".join(hashes))


def _new_verdict(old_attempt: Attempt | None, attempt: Attempt) -> tuple[str, str | None, str | None] | None:
    """Return the event, the old value and the new value if the attempt's verdict changed."""
    before = old_attempt.status if old_attempt else None
    if attempt.status == "Refuted":
        same = old_attempt and (before, old_attempt.refuters) == ("Refuted", attempt.refuters)
        return None if same else ("refuted", None, ", ".join(attempt.refuters) or "?")
    if attempt.status == "Confirmed":
        return None if before == "Confirmed" else ("confirmed", None, None)
    return ("withdrawn", before, None) if before and "status" not in attempt.unknown else None
