"""Rules that compare the tree with an earlier revision of it."""

from __future__ import annotations

from collections.abc import Iterator

from cg_plugin.checks.example import BUG
from cg_plugin.checks.registry import Example, Run, builtin
from cg_plugin.history.text_comparison import first_difference, is_same_text
from cg_plugin.messages import Message
from cg_plugin.model import UNFINISHED, Attempt, Event, Item, Problem, Text
from cg_plugin.text import shorten

_CLAIM = Message("history-rewritten.claim", "claim")
_REFUTATION = Message("history-rewritten.refutation", "refutation")


@builtin(
    "history-rewritten",
    "error",
    Message(
        "history-rewritten.remedy", "Restore the text. To correct a claim, refute it with a new attempt."
    ),
    Example(BUG, "Cause: The tax rate is stale.", "Cause: The tax rate may be stale.", "since"),
)
def history_rewritten(run: Run) -> Iterator[Problem]:
    """An attempt was removed, or an attempt with a verdict lost its claim, a code entry or its refutation.

    Needs `--since`. You may rewrap or reformat text, redact a secret, update the path of a renamed file, and
    edit the last attempt of an unfinished item.
    """
    if since := run.history.since:
        edited = [(old, new) for old, new in since.versions if old and new]
        renumbered = {old.id: new.id for old, new in edited if new.id != old.id}
        for old, new in edited:
            yield from find_rewrites(old, new, renumbered, since.renames)


def find_rewrites(
    old: Item, new: Item, renumbered: dict[str, str], renames: dict[str, list[str]]
) -> Iterator[Problem]:
    """Yield at most one problem for each attempt that was removed or rewritten between two versions."""
    for was in () if "attempts" in old.unknown | new.unknown else old.attempts:
        now = new.attempt(was.id)
        if now is None:
            # An attempt that only CurrentAttempt named had no content to lose.
            if was.location.line != old.where("current_attempt").line:
                message = Message(
                    "history-rewritten.attempt",
                    "{attempt} of {item} was removed.",
                    attempt=was.id,
                    item=new.id,
                )
                later = next((a for a in new.attempts if a.number > was.number), new)
                yield Problem(later.location, _with_old_text(message, was.claim))
        elif was.status and not (old.status in UNFINISHED and was is old.attempts[-1]):
            problem = (
                _reworded(_CLAIM, now, was.claim, now.claim, renumbered)
                or _lost_refutation(was, now, renumbered)
                or _lost_code_entry(was, now, renames)
            )
            if problem:
                yield problem


def _with_old_text(message: Message, old: Text | Event | None) -> Message:
    if not old:
        return message
    return Message(
        "history-rewritten.old-text",
        "{message} It said: '{text}'.",
        message=message,
        text=shorten(old.text, 200),
    )


def _lost_refutation(was: Attempt, now: Attempt, renumbered: dict[str, str]) -> Problem | None:
    if was.status != "Refuted" or now.unknown:
        return None
    if now.status != "Refuted" or (was.refutation and not now.refutation):
        message = Message(
            "history-rewritten.refutation-erased", "The refutation of {attempt} was erased.", attempt=now.id
        )
        return Problem(now.location, _with_old_text(message, was.refutation))
    for name in was.refuters:
        item, slash, attempt = name.rpartition("/")
        if {name, renumbered.get(item, item) + slash + attempt}.isdisjoint(now.refuters):
            message = Message(
                "history-rewritten.refuter",
                "{attempt} is no longer refuted by {refuter}.",
                attempt=now.id,
                refuter=name,
            )
            return Problem(now.location, message)
    refuting_texts = [event.text for event in now.events if event.verdict == "Refuted"]
    for event in was.events:
        if event.verdict == "Refuted" and not any(
            is_same_text(event.text, text, renumbered) for text in refuting_texts
        ):
            message = Message(
                "history-rewritten.event", "The event that refuted {attempt} was removed.", attempt=now.id
            )
            return Problem(now.location, _with_old_text(message, event))
    return _reworded(_REFUTATION, now, was.refutation, now.refutation, renumbered)


def _lost_code_entry(was: Attempt, now: Attempt, renames: dict[str, list[str]]) -> Problem | None:
    for ref in was.code:
        # Either the line numbers or the summary may change. If both change, it is a different entry.
        files = {
            each.file
            for each in now.code
            if each.lines == ref.lines or is_same_text(ref.summary, each.summary, {})
        }
        if ref.file not in files and not any(_is_renamed(ref.file, file, renames) for file in files):
            remedy = Message(
                "history-rewritten.code-entry.remedy",
                "Restore it. If the file was renamed, 'git add' it under its new name.",
            )
            message = Message(
                "history-rewritten.code-entry",
                "The code entry '{path}' of {attempt} was removed.",
                path=shorten(ref.path),
                attempt=now.id,
            )
            return Problem(now.location, message, remedy)
    return None


def _is_renamed(old: str, new: str, renames: dict[str, list[str]]) -> bool:
    """Return whether git shows that `old` was renamed to `new`.

    The paths may be folders, and may be relative to any folder of the repository.
    """
    return any(
        f"/{was}/".replace(f"/{old}/", f"/{new}/", 1) == f"/{now}/"
        for was, later in renames.items()
        if old in was
        for now in later
    )


def _reworded(
    part: Message, attempt: Attempt, before: Text | None, after: Text | None, renumbered: dict[str, str]
) -> Problem | None:
    if not before or is_same_text(before.text, after.text if after else "", renumbered):
        return None
    was, now = first_difference(before.text, after.text if after else "", 300)
    message = Message(
        "history-rewritten.reworded",
        "The {part} of {attempt} was reworded. It was: '{old}'. It is: '{new}'.",
        part=part,
        attempt=attempt.id,
        old=was,
        new=now,
    )
    return Problem(attempt.location, message)


@builtin(
    "record-deleted",
    "warning",
    Message(
        "record-deleted.remedy", "Restore it and close it with a status, unless it was created by mistake."
    ),
    Example("Cart-module/bugs/B2.md", "# B2 Refund is a cent off", None, "since"),
)
def record_deleted(run: Run) -> Iterator[Problem]:
    """An item was deleted, so what was learned from it is lost. Needs `--since`."""
    for old, new in run.history.since.versions if run.history.since else ():
        if old and new is None:
            message = Message(
                "record-deleted", "{item} '{title}' was deleted.", item=old.id, title=shorten(old.title)
            )
            yield Problem(old.location, message)
