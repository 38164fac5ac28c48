"""Rules that compare the tree with an earlier revision of it."""

from __future__ import annotations

from collections.abc import Iterator

from cg_plugin.checks.example import BUG
from cg_plugin.checks.registry import Example, Run, builtin
from cg_plugin.history.text_comparison import first_difference, is_same_text
from cg_plugin.model import UNFINISHED, Attempt, Item, Problem, Text
from cg_plugin.text import shorten


@builtin(
    "history-rewritten",
    "error",
    "Restore the text. To correct a claim, refute it with a new attempt.",
    Example(BUG, "Cause: The tax rate is stale.", "Cause: The tax rate may be stale.", "since"),
)
def history_rewritten(run: Run) -> Iterator[Problem]:
    """An attempt was removed, or a judged one lost its claim, a code entry or its refutation. Needs `--since`.

    Re-wrapping, re-formatting, redacting a secret, following a file that was renamed and editing an unfinished
    item's last attempt are fine.
    """
    if since := run.history.since:
        edited = [(old, new) for old, new in since.versions if old and new]
        renumbered = {old.id: new.id for old, new in edited if new.id != old.id}
        for old, new in edited:
            yield from find_rewrites(old, new, renumbered, since.renames)


def find_rewrites(
    old: Item, new: Item, renumbered: dict[str, str], renames: dict[str, list[str]]
) -> Iterator[Problem]:
    """At most one for an attempt."""
    for was in () if "attempts" in old.unknown | new.unknown else old.attempts:
        now = new.attempt(was.id)
        if now is None:
            # One that CurrentAttempt alone named had nothing to lose.
            if was.location.line != old.where("current_attempt").line:
                said = f" It said: '{shorten(was.claim.text, 200)}'." if was.claim else ""
                later = next((a for a in new.attempts if a.number > was.number), new)
                yield Problem(later.location, f"{was.id} of {new.id} was removed.{said}")
        elif was.status and not (old.status in UNFINISHED and was is old.attempts[-1]):
            found = _reworded("claim", now, was.claim, now.claim, renumbered)
            if found := found or _unrefuted(was, now, renumbered) or _lost_code(was, now, renames):
                yield found


def _unrefuted(was: Attempt, now: Attempt, renumbered: dict[str, str]) -> Problem | None:
    if was.status != "Refuted" or now.unknown:
        return None
    if now.status != "Refuted" or (was.refutation and not now.refutation):
        said = f" It said: '{shorten(was.refutation.text, 200)}'." if was.refutation else ""
        return Problem(now.location, f"The refutation of {now.id} was erased.{said}")
    for name in was.refuters:
        item, slash, attempt = name.rpartition("/")
        if {name, renumbered.get(item, item) + slash + attempt}.isdisjoint(now.refuters):
            return Problem(now.location, f"{now.id} is no longer refuted by {name}.")
    told = [event.text for event in now.events if event.verdict == "Refuted"]
    for event in was.events:
        if event.verdict == "Refuted" and not any(
            is_same_text(event.text, text, renumbered) for text in told
        ):
            said = f"It said: '{shorten(event.text, 200)}'."
            return Problem(now.location, f"The event that refuted {now.id} is gone. {said}")
    return _reworded("refutation", now, was.refutation, now.refutation, renumbered)


def _lost_code(was: Attempt, now: Attempt, renames: dict[str, list[str]]) -> Problem | None:
    for ref in was.code:
        # Its lines may move, or its summary be mended. With both changed it is another entry.
        files = {
            each.file
            for each in now.code
            if each.lines == ref.lines or is_same_text(ref.summary, each.summary, {})
        }
        if ref.file not in files and not any(_is_renamed(ref.file, file, renames) for file in files):
            remedy = "Restore it. If the file was renamed, 'git add' it under its new name."
            return Problem(
                now.location, f"The code entry '{shorten(ref.path)}' of {now.id} was removed.", remedy
            )
    return None


def _is_renamed(old: str, new: str, renames: dict[str, list[str]]) -> bool:
    """Either may be a folder, and they may be relative to a folder of the repository."""
    return any(
        f"/{was}/".replace(f"/{old}/", f"/{new}/", 1) == f"/{now}/"
        for was, later in renames.items()
        if old in was
        for now in later
    )


def _reworded(
    what: str, attempt: Attempt, before: Text | None, after: Text | None, renumbered: dict[str, str]
) -> Problem | None:
    if not before or is_same_text(before.text, after.text if after else "", renumbered):
        return None
    was, now = first_difference(before.text, after.text if after else "", 300)
    return Problem(
        attempt.location, f"The {what} of {attempt.id} was reworded. It was: '{was}'. It is: '{now}'."
    )


@builtin(
    "record-deleted",
    "warning",
    "Restore it and close it with a status, unless it was never real.",
    Example("Cart-module/bugs/B2.md", "# B2 Refund is a cent off", None, "since"),
)
def record_deleted(run: Run) -> Iterator[Problem]:
    """An item is gone, and with it what was learnt. Needs `--since`."""
    for old, new in run.history.since.versions if run.history.since else ():
        if old and new is None:
            yield Problem(old.location, f"{old.id} '{shorten(old.title)}' was deleted.")
