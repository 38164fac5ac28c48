"""Rules about attempts: their numbers, their verdicts, and who refuted whom."""

from __future__ import annotations

from collections.abc import Iterator

from cg_plugin.checks.example import BUG, OTHER_BUG
from cg_plugin.checks.graph import rings
from cg_plugin.checks.registry import Example, Run, builtin, from_reader, per_disputed_attempt
from cg_plugin.model import Attempt, AutoFix, Item, Problem, Tree
from cg_plugin.parse.fields import is_blank
from cg_plugin.text import shorten

_REFUTATION = "Refutation: A fresh rate gives the same total."

duplicate_attempt = from_reader(
    "duplicate-attempt",
    "error",
    "Section 4 has two attempts with one number, so a reference to it means either.",
    "Give the second the next free number, or merge the two.",
    Example(BUG, "## 5. Tests", "### A2\nCause: The cache is cold.\n\n## 5. Tests"),
)


def _gap(item: Item) -> tuple[int, Attempt] | None:
    """The first number that is missing, and the attempt after it. Counting may begin at A0."""
    attempts, expected = item.attempts, 1
    # They are in order, and no number stands twice.
    if attempts and attempts[0].id == "A1" and attempts[-1].id == f"A{len(attempts)}":
        return None
    for attempt in attempts:
        if (number := attempt.number) > expected:
            return expected, attempt
        expected = number + 1
    return None


def _is_sound(item: Item) -> bool:
    """Whether the item's attempts are known well enough to look one up."""
    return "attempts" not in item.unknown and _gap(item) is None


def _given(record: Item | Attempt, key: str) -> str | None:
    """A field's text, where it is there, says something, and is not already reported."""
    field = record.field(key)
    return field.value if field and key not in record.unknown and not is_blank(field.value) else None


@builtin(
    "attempt-gap",
    "error",
    "Restore the missing attempt, or renumber.",
    Example(BUG, "- A1: Still off.", "- A1: Still off.\n- A4: Exact."),
)
def attempt_gap(run: Run) -> Iterator[Problem]:
    """A number is skipped. History is only added to, so an attempt was deleted or misnumbered."""
    for item in run.tree.items:
        if "attempts" not in item.unknown and (gap := _gap(item)):
            yield Problem(gap[1].location, f"{item.id} has {gap[1].id}, and no A{gap[0]}.")


@builtin(
    "current-attempt",
    "error",
    "Name the last attempt, or on an unfinished item the next.",
    Example(BUG, "CurrentAttempt: A2", "CurrentAttempt: A1"),
)
def current_attempt(run: Run) -> Iterator[Problem]:
    """`CurrentAttempt` is not the last attempt. On an unfinished item it may be the next, just opened."""
    for item in run.tree.items:
        last = item.attempts[-1] if item.attempts else None
        if item.current_attempt == (last.id if last else "A1") or item.kind == "idea":
            continue
        if (written := _given(item, "current_attempt")) and _is_sound(item):
            at = item.where("current_attempt")
            if last is None:
                yield Problem(
                    at, f"CurrentAttempt is '{shorten(written)}', and there is no attempt.", "Write A1."
                )
                continue
            message = f"CurrentAttempt is '{shorten(written)}', and the last attempt is {last.id}."
            # One that runs ahead may be the only trace of an attempt that was lost: a person must judge.
            stale = item.current_attempt is not None and any(
                a.id == item.current_attempt for a in item.attempts
            )
            yield Problem(
                at,
                message,
                f"Write {last.id}.",
                last.location,
                AutoFix("attempt", at, last.id) if stale else None,
            )


@builtin(
    "unknown-attempt",
    "error",
    "Correct the number, or write the attempt in section 4.",
    Example(BUG, "- A1 / Refuted:", "- A5 / Refuted:"),
)
def unknown_attempt(run: Run) -> Iterator[Problem]:
    """An event speaks of an attempt that no other section has."""
    for item in run.tree.items:
        if item.events and item.kind != "idea" and _is_sound(item) and "current_attempt" not in item.unknown:
            for label, event in {event.label: event for event in reversed(item.events)}.items():
                if label != item.current_attempt:
                    yield Problem(
                        event.location, f"This event is about {label}, which {item.id} does not have."
                    )


@builtin(
    "refuted-without-refuter",
    "error",
    "Add 'RefutedBy:' and the attempt that disproved it.",
    Example(BUG, "Status: Refuted\nRefutedBy: A2", "Status: Refuted"),
)
@per_disputed_attempt
def refuted_without_refuter(run: Run, item: Item, attempt: Attempt) -> Problem | None:
    """An attempt is `Refuted`, and nothing says by which other."""
    if attempt.status != "Refuted" or attempt.refuters or "refuted_by" in attempt.unknown:
        return None
    if _given(attempt, "refuted_by"):
        return None
    return Problem(attempt.location, f"{attempt.id} is Refuted, and has no RefutedBy.")


@builtin(
    "refuted-without-reason",
    "error",
    "Add 'Refutation:' and what disproved it, above the claim.",
    Example(BUG, f"RefutedBy: A2\n{_REFUTATION}", "RefutedBy: A2"),
)
@per_disputed_attempt
def refuted_without_reason(run: Run, item: Item, attempt: Attempt) -> Problem | None:
    """An attempt is `Refuted`, and nothing says why, so somebody will try it again."""
    if attempt.status != "Refuted" or attempt.refutation:
        return None
    return Problem(attempt.location, f"{attempt.id} is Refuted, and has no Refutation.")


@builtin(
    "refuter-not-found",
    "error",
    "Name an attempt that exists, as A2 or as B007/A2.",
    Example(BUG, "RefutedBy: A2", "RefutedBy: A7"),
)
@per_disputed_attempt
def refuter_not_found(run: Run, item: Item, attempt: Attempt) -> Problem | None:
    """`RefutedBy` names no attempt."""
    refuters = run.references.refuters_of(item, attempt)
    lost = [name for name, found in refuters.items() if not found and _is_lost(run.tree, item, name)]
    written = (
        ", ".join(lost) if attempt.refuters else attempt.status == "Refuted" and _given(attempt, "refuted_by")
    )
    if not written:
        return None
    return Problem(
        attempt.where("refuted_by"), f"{attempt.id} is refuted by '{shorten(written)}', which is no attempt."
    )


def _is_lost(tree: Tree, item: Item, reference: str) -> bool:
    """False where what it names is unknown, or is already reported."""
    owner_id, _, attempt_id = reference.rpartition("/")
    owner = tree.find(owner_id, item) if owner_id else item
    if owner is None:
        return owner_id not in tree.sources.unknown_ids
    # If CurrentAttempt names it too, that is one lost attempt, and is reported there.
    return _is_sound(owner) and attempt_id != owner.current_attempt and "current_attempt" not in owner.unknown


@builtin(
    "refuter-not-later",
    "error",
    "Name the later attempt that disproved it.",
    Example(BUG, "RefutedBy: A2", "RefutedBy: A1"),
)
@per_disputed_attempt
def refuter_not_later(run: Run, item: Item, attempt: Attempt) -> Problem | None:
    """`RefutedBy` names the attempt itself or an earlier one, which cannot have known better."""
    for found in run.references.refuters_of(item, attempt).values():
        if found and found[0] is item and found[1].number <= attempt.number and _is_sound(item):
            at = attempt.where("refuted_by")
            if found[1] is attempt:
                return Problem(at, f"{attempt.id} is refuted by itself.")
            return Problem(
                at, f"{attempt.id} is refuted by the earlier {found[1].id}.", other=found[1].location
            )
    return None


@builtin(
    "refuter-on-confirmed",
    "error",
    "Set the status to Refuted, or remove RefutedBy.",
    Example(OTHER_BUG, "Status: Refuted\nRefutedBy", "Status: Confirmed\nRefutedBy"),
)
@per_disputed_attempt
def refuter_on_confirmed(run: Run, item: Item, attempt: Attempt) -> Problem | None:
    """An attempt is `Confirmed` and has a refuter. It cannot be both."""
    if attempt.status != "Confirmed" or not attempt.refuters:
        return None
    message = f"{attempt.id} is Confirmed, and is refuted by {attempt.refuted_by}."
    return Problem(attempt.where("refuted_by"), message, other=attempt.where("status"))


@builtin(
    "refutation-cycle",
    "error",
    "Correct the RefutedBy that points back in time.",
    Example(BUG, "RefutedBy: A2", "RefutedBy: B2/A1"),
)
def refutation_cycle(run: Run) -> Iterator[Problem]:
    """Attempts of different items refute each other in a ring, so none of them came last."""
    refuters, items = run.references.refuters, run.tree.items_by_path
    if not any("/" in name for named in refuters.values() for name in named):
        return
    edges = {
        (path, attempt_id): [(found[0].path, found[1].id) for found in named.values() if found]
        for (path, attempt_id), named in refuters.items()
        if attempt_id not in run.faulted.get(path, ())
    }
    for ring in rings(edges):
        if len({path for path, _ in ring}) == 1:
            continue
        members = {key: (items[key[0]], items[key[0]].attempt(key[1])) for key in sorted(ring)}
        names = shorten(", ".join(f"{item.id}/{key[1]}" for key, (item, _) in members.items()))
        for key, (item, attempt) in members.items():
            refuter = next(members[target][1] for target in edges[key] if target in members)
            assert attempt and refuter
            run.faulted.setdefault(item.path, set()).add(attempt.id)
            message = f"{attempt.id} is in a ring of attempts that refute each other: {names}."
            yield Problem(attempt.where("refuted_by"), message, other=refuter.where("refuted_by"))


@builtin(
    "event-contradicts-attempt",
    "error",
    "Correct the status, or add an event with the later verdict.",
    Example(BUG, "- A1 / Refuted:", "- A1 / Confirmed:"),
)
@per_disputed_attempt
def event_contradicts_attempt(run: Run, item: Item, attempt: Attempt) -> Problem | None:
    """An attempt's last verdict in section 2 is not its status in section 4."""
    for event in reversed(attempt.events):
        if event.verdict:
            if attempt.status in (None, event.verdict) or "attempts" in item.unknown:
                return None
            message = (
                f"The last verdict on {attempt.id} is {event.verdict}, and its status is {attempt.status}."
            )
            return Problem(event.location, message, other=attempt.where("status"))
    return None


@builtin(
    "closed-without-confirmed-attempt",
    "error",
    "Confirm the attempt that fixed it, or reopen the bug.",
    Example(BUG, "### A2\nStatus: Confirmed", "### A2"),
)
def closed_without_confirmed_attempt(run: Run) -> Iterator[Problem]:
    """A bug is `Resolved`, although every cause that was judged was refuted."""
    for item in run.tree.items:
        if item.status == "Resolved" and {attempt.status for attempt in item.attempts} - {None} == {
            "Refuted"
        }:
            unknown = any("status" in attempt.unknown for attempt in item.attempts)
            lost = (
                item.current_attempt
                and "/" not in item.current_attempt
                and not item.attempt(item.current_attempt)
            )
            if not unknown and not lost and _is_sound(item) and item.path not in run.faulted:
                message = f"{item.id} is Resolved, and none of its attempts is Confirmed."
                yield Problem(item.where("status"), message, other=item.attempts[-1].location)


@builtin(
    "attempt-without-verdict",
    "warning",
    "Add 'Status: Refuted' or 'Status: Confirmed'.",
    Example(OTHER_BUG, "### A1\nStatus: Refuted\nRefutedBy: B1/A1\nRefutation: See B1.", "### A1"),
)
def attempt_without_verdict(run: Run) -> Iterator[Problem]:
    """A bug moved on to a later attempt, and nothing says whether this one's cause was real."""
    for item in run.tree.items:
        for attempt in item.attempts[:-1] if item.kind == "bug" and 4 in item.parts else ():
            if attempt.status is None and "status" not in attempt.unknown and _is_sound(item):
                yield Problem(attempt.location, f"{attempt.id} is neither refuted nor confirmed.")
