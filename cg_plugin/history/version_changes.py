"""List everything that a timeline needs to know about one new version of a record."""

from __future__ import annotations

from cg_plugin.history.changes import Change, Commit, citation_changes, compare
from cg_plugin.history.written_dates import date_changes
from cg_plugin.model import Item


def version_changes(old: Item | None, new: Item, blob: str, commit: Commit | None) -> list[Change]:
    """Return the changes from `old` to `new`, which is the content `blob` in `commit`.

    An edit that changes no status, attempt or id is the event `edited`. The event `imported` says that an import
    wrote this version, and has the old and the new value of `Imported:`.
    """
    events, dates = list(compare(old, new)), list(date_changes(old, new))
    changes = [
        *(events or [Change("edited", new.id, new.title, new=blob)]),
        *citation_changes(old, new),
        *dates,
    ]
    # An import writes a date with each event, so events without one were recorded by hand.
    is_by_hand = events and not any(change.new for change in dates)
    is_in_ledger = commit and commit.changes_ledger and not is_by_hand
    # An import also moves `Updated:`, which identifies it where its ledger was not committed with the records.
    is_backdated = any(
        change.event == "updated_on" and change.new and change.new != (commit and commit.day)
        for change in changes
    )
    if new.imported_from and (not old or is_backdated or is_in_ledger):
        old_source = old.imported_from if old else None
        changes.append(
            Change("imported", new.id, new.title, old=old_source, new=new.imported_from, source=blob)
        )
    return changes
