"""What happened to an item between two of its versions, in the tree's own terms."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from cg_plugin.model import Attempt, Item, is_finished
from cg_plugin.parse.citations import cited_commits


class Commit(NamedTuple):
    hash: str
    # When it was written, which a rebase keeps. ISO 8601, in the author's own time zone.
    time: str
    author: str | None
    # Its place in the log.
    place: int = 0

    @property
    def day(self) -> str:
        return self.time[:10]


@dataclass(slots=True)
class Change:
    """`event` is a key of `WORDING` or `DETAILS`."""

    event: str
    id: str
    title: str
    attempt: str | None = None
    old: str | None = None
    new: str | None = None
    commit: Commit | None = None
    # The item's path today, if it still exists.
    path: str | None = None
    # The day that the record gives it.
    written: str | None = None

    @property
    def day(self) -> str:
        return self.written or (self.commit.day if self.commit else "")

    @property
    def place(self) -> int:
        return self.commit.place if self.commit else 0

    @property
    def key(self) -> tuple[str | None, ...]:
        """The same where two branches did the same."""
        return (
            self.event.replace("closed", "status"),
            self.attempt,
            None if self.event == "opened" else self.new,
        )

    def __str__(self) -> str:
        words = (WORDING | DETAILS)[self.event].format(attempt=self.attempt or "", old=self.old, new=self.new)
        return f"{self.id}: {words.lstrip()}"


WORDING = {
    "opened": "opened",
    "closed": "closed as {new}",
    "deleted": "deleted",
    "renumbered": "renumbered from {old}",
    "status": "{old} → {new}",
    "attempt": "{attempt} started",
    "refuted": "{attempt} refuted by {new}",
    "confirmed": "{attempt} confirmed",
    "withdrawn": "{attempt} is no longer {old}",
    "removed": "{attempt} removed",
}
# What only `diff` tells.
DETAILS = {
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
    if new is None:
        yield from [Change("deleted", old.id, old.title)] if old else []
        return
    change = partial(Change, id=new.id, title=new.title)
    if old is None:
        yield change("opened", new=new.status)
    elif old.id != new.id:
        yield change("renumbered", old=old.id, new=new.id)
    earlier = {attempt.id: attempt for attempt in old.attempts} if old else {}
    for attempt in new.attempts:
        was = earlier.pop(attempt.id, None)
        if was is None and old:
            yield change("attempt", attempt=attempt.id)
        # Of an item that is only now opened, refutations alone are news.
        if (verdict := _new_verdict(was, attempt)) and (old or verdict[0] == "refuted"):
            yield change(verdict[0], attempt=attempt.id, old=verdict[1], new=verdict[2])
    yield from (change("removed", attempt=attempt_id) for attempt_id in earlier)
    if old and old.status and new.status and old.status != new.status:
        yield change("status", old=old.status, new=new.status)
    elif not (old and old.status) and is_finished(new.status):
        yield change("closed", new=new.status)


def citing(old: Item | None, new: Item) -> Iterator[Change]:
    """Each `Commit:` that was written. No page lists these: after a squash they tell which commit stands in."""
    for attempt in new.attempts:
        if written := [name for _, name in cited_commits(attempt)]:
            was = old.attempt(attempt.id) if old else None
            if not was or written != [name for _, name in cited_commits(was)]:
                yield Change("cited", new.id, new.title, attempt.id, new=" ".join(written))


def _new_verdict(was: Attempt | None, attempt: Attempt) -> tuple[str, str | None, str | None] | None:
    """The event, and its old and new value."""
    before = was.status if was else None
    if attempt.status == "Refuted":
        same = was and (before, was.refuters) == ("Refuted", attempt.refuters)
        return None if same else ("refuted", None, ", ".join(attempt.refuters) or "?")
    if attempt.status == "Confirmed":
        return None if before == "Confirmed" else ("confirmed", None, None)
    return ("withdrawn", before, None) if before and "status" not in attempt.unknown else None
