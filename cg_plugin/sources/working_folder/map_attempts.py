"""Read the attempts of an item in the map."""

from __future__ import annotations

from cg_plugin.files.json_with_lines import JsonObject
from cg_plugin.model import Attempt, Event, Evidence, Kind, Location, Text
from cg_plugin.parse.code_index import code_ref
from cg_plugin.parse.problems import Problems
from cg_plugin.parse.reference import read_attempts
from cg_plugin.parse.values import check_status
from cg_plugin.sources.working_folder.map_values import MapValues
from cg_plugin.sources.working_folder.store import MAP


def read_map_attempts(
    values: MapValues, kind: Kind, data: JsonObject, problems: Problems
) -> tuple[list[Attempt], Text | None]:
    """Return an item's attempts, and its conclusion, which is the last resolution that was not refuted.

    Every other resolution becomes a note on its attempt.
    """
    entries = values.objects(data, "attempts") if kind != "idea" else []
    attempts = [
        _read_attempt(values, kind, entry, number, problems) for number, entry in enumerate(entries, 1)
    ]
    resolutions = [
        (attempt, text)
        for attempt, entry in zip(attempts, entries, strict=True)
        if (text := values.text(entry, "resolution"))
    ]
    conclusion = next((text for attempt, text in reversed(resolutions) if attempt.status != "Refuted"), None)
    for attempt, text in resolutions:
        if text != conclusion:
            attempt.notes.append(text)
    return attempts, conclusion


def _read_attempt(
    values: MapValues, kind: Kind, data: JsonObject, number: int, problems: Problems
) -> Attempt:
    status_field, refuter = (
        values.field(data, "status", "status"),
        values.field(data, "refutedBy", "refuted_by"),
    )
    status = check_status(status_field.value, "attempt", status_field, problems) if status_field else None
    refuters, reason = read_attempts(refuter.value) if refuter else [], values.text(data, "reason")
    is_refuted = status == "Refuted" or bool(refuters)
    tests = values.objects(data, "test")
    event = values.text(data, "event")
    claim_keys = ("cause", "solution") if kind == "bug" else ("solution", "cause")
    return Attempt(
        id=f"A{number}",
        title=None,
        status=status,
        refuted_by=refuters[0] if refuters else None,
        refuters=refuters,
        refutation=reason if is_refuted else None,
        claim=values.text(data, *claim_keys),
        reproduction=values.text(data, "reproduction", "acceptance"),
        events=[
            Event(
                label=f"A{number}",
                verdict=None,
                actor=values.string(data, "eventSource") or None,
                text=event.text,
                location=Location(MAP, event.line),
            )
        ]
        if event
        else [],
        code=[
            code_ref(path, values.string(each, "summary"), None, Location(MAP, each.line))
            for each in values.objects(data, "codeIndex")
            if (path := values.string(each, "path"))
        ],
        tests=[
            Evidence(
                MAP,
                each.line or data.line,
                values.string(each, "summary"),
                content=values.string(each, "content") or None,
            )
            for each in tests
        ],
        traces=[],
        notes=[reason] if reason and not is_refuted else [],
        fields=[each for each in (status_field, refuter) if each],
        location=Location(MAP, data.line),
        unknown=frozenset(["status"] if status_field and not status else ()),
    )
