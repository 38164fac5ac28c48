"""Rules about attempts: their numbers, their verdicts and their refutations."""

from __future__ import annotations

from collections.abc import Iterator

from cg_plugin.checks.example import BUG, OTHER_BUG
from cg_plugin.checks.graph import find_cycles
from cg_plugin.checks.registry import Example, Run, builtin, parser_rule, per_disputed_attempt
from cg_plugin.messages import Message
from cg_plugin.model import Attempt, AutoFix, Item, Problem, Tree
from cg_plugin.parse.values import is_blank
from cg_plugin.text import shorten

_REFUTATION = "Refutation: A fresh rate gives the same total."

duplicate_attempt = parser_rule(
    "duplicate-attempt",
    "error",
    "Section 4 has two attempts with the same number, so a reference to that number is ambiguous.",
    Message(
        "duplicate-attempt.general.remedy",
        "Give the second attempt the next unused number, or merge the two.",
    ),
    Example(BUG, "## 5. Tests", "### A2\nCause: The cache is cold.\n\n## 5. Tests"),
)


def _first_gap(item: Item) -> tuple[int, Attempt] | None:
    """Return the first missing attempt number and the attempt after it. Numbering may start at A0."""
    attempts, expected = item.attempts, 1
    # The attempts are sorted, and their numbers are unique.
    if attempts and attempts[0].id == "A1" and attempts[-1].id == f"A{len(attempts)}":
        return None
    for attempt in attempts:
        if (number := attempt.number) > expected:
            return expected, attempt
        expected = number + 1
    return None


def _has_reliable_attempts(item: Item) -> bool:
    """Return whether all of the item's attempts were parsed and no number is skipped."""
    return "attempts" not in item.unknown and _first_gap(item) is None


def _field_value(record: Item | Attempt, key: str) -> str | None:
    """Return a field's value, or None if the field is missing, blank or already reported as invalid."""
    field = record.field(key)
    return field.value if field and key not in record.unknown and not is_blank(field.value) else None


@builtin(
    "attempt-gap",
    "error",
    Message("attempt-gap.remedy", "Restore the missing attempt, or renumber."),
    Example(BUG, "- A1: Still off.", "- A1: Still off.\n- A4: Exact."),
)
def attempt_gap(run: Run) -> Iterator[Problem]:
    """An attempt number is skipped. The history is append-only, so an attempt was deleted or misnumbered."""
    for item in run.tree.items:
        if "attempts" not in item.unknown and (gap := _first_gap(item)):
            message = Message(
                "attempt-gap",
                "{item} has {attempt}, but no A{number}.",
                item=item.id,
                attempt=gap[1].id,
                number=gap[0],
            )
            yield Problem(gap[1].location, message)


@builtin(
    "current-attempt",
    "error",
    Message(
        "current-attempt.general.remedy", "Name the last attempt or, on an unfinished item, the next one."
    ),
    Example(BUG, "CurrentAttempt: A2", "CurrentAttempt: A1"),
)
def current_attempt(run: Run) -> Iterator[Problem]:
    """`CurrentAttempt` is not the last attempt.

    On an unfinished item it may also be the next attempt, which has just been started.
    """
    for item in run.tree.items:
        last = item.attempts[-1] if item.attempts else None
        if item.current_attempt == (last.id if last else "A1") or item.kind == "idea":
            continue
        if (written := _field_value(item, "current_attempt")) and _has_reliable_attempts(item):
            at = item.where("current_attempt")
            if last is None:
                message = Message(
                    "current-attempt.none",
                    "CurrentAttempt is '{written}', but there is no attempt.",
                    written=shorten(written),
                )
                remedy = Message("current-attempt.none.remedy", "Write A1.")
                yield Problem(at, message, remedy)
                continue
            message = Message(
                "current-attempt",
                "CurrentAttempt is '{written}', but the last attempt is {last}.",
                written=shorten(written),
                last=last.id,
            )
            # A number that is too high may be the only trace of a lost attempt, so it has no automatic fix.
            stale = item.current_attempt is not None and any(
                a.id == item.current_attempt for a in item.attempts
            )
            remedy = Message("current-attempt.remedy", "Write {last}.", last=last.id)
            yield Problem(
                at, message, remedy, last.location, AutoFix("attempt", at, last.id) if stale else None
            )


@builtin(
    "unknown-attempt",
    "error",
    Message("unknown-attempt.remedy", "Correct the number, or write the attempt in section 4."),
    Example(BUG, "- A1 / Refuted:", "- A5 / Refuted:"),
)
def unknown_attempt(run: Run) -> Iterator[Problem]:
    """An event refers to an attempt that does not appear in any other section."""
    for item in run.tree.items:
        if (
            item.events
            and item.kind != "idea"
            and _has_reliable_attempts(item)
            and "current_attempt" not in item.unknown
        ):
            for label, event in {event.label: event for event in reversed(item.events)}.items():
                if label != item.current_attempt:
                    message = Message(
                        "unknown-attempt",
                        "This event is about {attempt}, which {item} does not have.",
                        attempt=label,
                        item=item.id,
                    )
                    yield Problem(event.location, message)


@builtin(
    "refuted-without-refuter",
    "error",
    Message("refuted-without-refuter.remedy", "Add 'RefutedBy:' and the attempt that disproved it."),
    Example(BUG, "Status: Refuted\nRefutedBy: A2", "Status: Refuted"),
)
@per_disputed_attempt
def refuted_without_refuter(run: Run, item: Item, attempt: Attempt) -> Problem | None:
    """An attempt is `Refuted`, but does not say which attempt refuted it."""
    if attempt.status != "Refuted" or attempt.refuters or "refuted_by" in attempt.unknown:
        return None
    if _field_value(attempt, "refuted_by"):
        return None
    message = Message(
        "refuted-without-refuter", "{attempt} is Refuted, but has no RefutedBy.", attempt=attempt.id
    )
    return Problem(attempt.location, message)


@builtin(
    "refuted-without-reason",
    "error",
    Message("refuted-without-reason.remedy", "Add 'Refutation:' and what disproved it, above the claim."),
    Example(BUG, f"RefutedBy: A2\n{_REFUTATION}", "RefutedBy: A2"),
)
@per_disputed_attempt
def refuted_without_reason(run: Run, item: Item, attempt: Attempt) -> Problem | None:
    """An attempt is `Refuted`, but does not say why, so somebody may try it again."""
    if attempt.status != "Refuted" or attempt.refutation:
        return None
    message = Message(
        "refuted-without-reason", "{attempt} is Refuted, but has no Refutation.", attempt=attempt.id
    )
    return Problem(attempt.location, message)


@builtin(
    "refuter-not-found",
    "error",
    Message("refuter-not-found.remedy", "Name an attempt that exists, in the form A2 or B007/A2."),
    Example(BUG, "RefutedBy: A2", "RefutedBy: A7"),
)
@per_disputed_attempt
def refuter_not_found(run: Run, item: Item, attempt: Attempt) -> Problem | None:
    """`RefutedBy` names an attempt that does not exist."""
    refuters = run.references.refuters_of(item, attempt)
    missing = [
        name for name, found in refuters.items() if not found and _is_missing_attempt(run.tree, item, name)
    ]
    written = (
        ", ".join(missing)
        if attempt.refuters
        else attempt.status == "Refuted" and _field_value(attempt, "refuted_by")
    )
    if not written:
        return None
    message = Message(
        "refuter-not-found",
        "{attempt} is refuted by '{refuter}', but there is no such attempt.",
        attempt=attempt.id,
        refuter=shorten(written),
    )
    return Problem(attempt.where("refuted_by"), message)


def _is_missing_attempt(tree: Tree, item: Item, reference: str) -> bool:
    """Return whether to report an unresolved reference to an attempt.

    It is not reported if its target could not be read, or if another rule reports the same mistake.
    """
    owner_id, _, attempt_id = reference.rpartition("/")
    owner = tree.find(owner_id, item) if owner_id else item
    if owner is None:
        return owner_id not in tree.sources.unknown_ids
    # If CurrentAttempt names the same missing attempt, `current-attempt` reports it.
    return (
        _has_reliable_attempts(owner)
        and attempt_id != owner.current_attempt
        and "current_attempt" not in owner.unknown
    )


@builtin(
    "refuter-not-later",
    "error",
    Message("refuter-not-later.remedy", "Name the later attempt that disproved it."),
    Example(BUG, "RefutedBy: A2", "RefutedBy: A1"),
)
@per_disputed_attempt
def refuter_not_later(run: Run, item: Item, attempt: Attempt) -> Problem | None:
    """`RefutedBy` names the attempt itself or an earlier one. Only a later attempt can refute it."""
    for found in run.references.refuters_of(item, attempt).values():
        if found and found[0] is item and found[1].number <= attempt.number and _has_reliable_attempts(item):
            at = attempt.where("refuted_by")
            if found[1] is attempt:
                message = Message(
                    "refuter-not-later.self", "{attempt} is refuted by itself.", attempt=attempt.id
                )
                return Problem(at, message)
            message = Message(
                "refuter-not-later",
                "{attempt} is refuted by the earlier {refuter}.",
                attempt=attempt.id,
                refuter=found[1].id,
            )
            return Problem(at, message, other=found[1].location)
    return None


@builtin(
    "refuter-on-confirmed",
    "error",
    Message("refuter-on-confirmed.remedy", "Set the status to Refuted, or remove RefutedBy."),
    Example(OTHER_BUG, "Status: Refuted\nRefutedBy", "Status: Confirmed\nRefutedBy"),
)
@per_disputed_attempt
def refuter_on_confirmed(run: Run, item: Item, attempt: Attempt) -> Problem | None:
    """An attempt is `Confirmed`, but also has `RefutedBy`. It cannot be both confirmed and refuted."""
    if attempt.status != "Confirmed" or not attempt.refuters:
        return None
    message = Message(
        "refuter-on-confirmed",
        "{attempt} is Confirmed, but is refuted by {refuter}.",
        attempt=attempt.id,
        refuter=attempt.refuted_by,
    )
    return Problem(attempt.where("refuted_by"), message, other=attempt.where("status"))


@builtin(
    "refutation-cycle",
    "error",
    Message("refutation-cycle.remedy", "Correct the RefutedBy that names an earlier attempt."),
    Example(BUG, "RefutedBy: A2", "RefutedBy: B2/A1"),
)
def refutation_cycle(run: Run) -> Iterator[Problem]:
    """Attempts of different items refute each other in a cycle, so none of them can be the latest."""
    refuters, items = run.references.refuters, run.tree.items_by_path
    if not any("/" in name for named in refuters.values() for name in named):
        return
    edges = {
        (path, attempt_id): [(found[0].path, found[1].id) for found in named.values() if found]
        for (path, attempt_id), named in refuters.items()
        if attempt_id not in run.reported_attempts.get(path, ())
    }
    for cycle in find_cycles(edges):
        if len({path for path, _ in cycle}) == 1:
            continue
        members = {key: (items[key[0]], items[key[0]].attempt(key[1])) for key in sorted(cycle)}
        names = shorten(", ".join(f"{item.id}/{key[1]}" for key, (item, _) in members.items()))
        for key, (item, attempt) in members.items():
            refuter = next(members[target][1] for target in edges[key] if target in members)
            assert attempt and refuter
            run.reported_attempts.setdefault(item.path, set()).add(attempt.id)
            message = Message(
                "refutation-cycle",
                "{attempt} is in a cycle of attempts that refute each other: {cycle}.",
                attempt=attempt.id,
                cycle=names,
            )
            yield Problem(attempt.where("refuted_by"), message, other=refuter.where("refuted_by"))


@builtin(
    "event-contradicts-attempt",
    "error",
    Message(
        "event-contradicts-attempt.remedy", "Correct the status, or add an event with the later verdict."
    ),
    Example(BUG, "- A1 / Refuted:", "- A1 / Confirmed:"),
)
@per_disputed_attempt
def event_contradicts_attempt(run: Run, item: Item, attempt: Attempt) -> Problem | None:
    """An attempt's last verdict in section 2 differs from its status in section 4."""
    for event in reversed(attempt.events):
        if event.verdict:
            if attempt.status in (None, event.verdict) or "attempts" in item.unknown:
                return None
            message = Message(
                "event-contradicts-attempt",
                "The last verdict on {attempt} is {verdict}, but its status is {status}.",
                attempt=attempt.id,
                verdict=event.verdict,
                status=attempt.status,
            )
            return Problem(event.location, message, other=attempt.where("status"))
    return None


@builtin(
    "closed-without-confirmed-attempt",
    "error",
    Message(
        "closed-without-confirmed-attempt.remedy", "Confirm the attempt that fixed it, or reopen the bug."
    ),
    Example(BUG, "### A2\nStatus: Confirmed", "### A2"),
)
def closed_without_confirmed_attempt(run: Run) -> Iterator[Problem]:
    """A bug is `Resolved`, but every attempt that has a verdict was refuted."""
    for item in run.tree.items:
        if item.status == "Resolved" and {attempt.status for attempt in item.attempts} - {None} == {
            "Refuted"
        }:
            unknown = any("status" in attempt.unknown for attempt in item.attempts)
            is_current_missing = (
                item.current_attempt
                and "/" not in item.current_attempt
                and not item.attempt(item.current_attempt)
            )
            if (
                not unknown
                and not is_current_missing
                and _has_reliable_attempts(item)
                and item.path not in run.reported_attempts
            ):
                message = Message(
                    "closed-without-confirmed-attempt",
                    "{item} is Resolved, but none of its attempts is Confirmed.",
                    item=item.id,
                )
                yield Problem(item.where("status"), message, other=item.attempts[-1].location)


@builtin(
    "attempt-without-verdict",
    "warning",
    Message("attempt-without-verdict.remedy", "Add 'Status: Refuted' or 'Status: Confirmed'."),
    Example(OTHER_BUG, "### A1\nStatus: Refuted\nRefutedBy: B1/A1\nRefutation: See B1.", "### A1"),
)
def attempt_without_verdict(run: Run) -> Iterator[Problem]:
    """A bug has a later attempt, but does not say whether this attempt's cause was confirmed or refuted."""
    for item in run.tree.items:
        for attempt in item.attempts[:-1] if item.kind == "bug" and 4 in item.parts else ():
            if attempt.status is None and "status" not in attempt.unknown and _has_reliable_attempts(item):
                message = Message(
                    "attempt-without-verdict",
                    "{attempt} is neither refuted nor confirmed.",
                    attempt=attempt.id,
                )
                yield Problem(attempt.location, message)
