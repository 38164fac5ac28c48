"""The top of an attempt in section 4: its fields, and the claim that ends them."""

from __future__ import annotations

from dataclasses import dataclass, field

from cg_plugin.model import CodeRef, Event, Evidence, Field, Span, Text
from cg_plugin.parse.blocks import Block
from cg_plugin.parse.citations import citation_key
from cg_plugin.parse.code_index import dedent
from cg_plugin.parse.fields import SHORT, is_cut_short, read_field, read_status
from cg_plugin.parse.joined import unjoin, unquote
from cg_plugin.parse.outline import CODE, Outline
from cg_plugin.vocabulary import CLAIM_KEYS, fold


@dataclass(slots=True)
class Draft:
    """An attempt while its parts are still being found."""

    at: int
    # What stands under its heading in section 4.
    span: Span | None = None
    title: str | None = None
    claim: Text | None = None
    reproduction: Text | None = None
    fields: list[Field] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    code: list[CodeRef] = field(default_factory=list)
    tests: list[Evidence] = field(default_factory=list)
    traces: list[Evidence] = field(default_factory=list)
    notes: list[Text] = field(default_factory=list)


def read_claim(outline: Outline, kind: str, draft: Draft, block: Block, end: int) -> None:
    """The fields, which end at the claim's label; with no label, at the first prose."""
    marks = outline.marks
    rows, label = _rows(outline, block.start, end, {})
    top = label[0] if label else next((at for at, found in rows if not found and not marks[at - 1]), end)
    if not all(_is_one_field(found) for at, found in rows if at < top):
        unquote(outline, block.start, top if label else min(top + 4, end))
        rows, label = _rows(outline, block.start, end, unjoin(outline, block.start, top, label is not None))
    prose = _read_fields(outline, draft, rows, label[0] if label else end, label is not None)
    if label is None:
        draft.claim = None if prose is None else outline.text(prose, end)
        return
    at, name, first = label
    draft.claim = outline.text(
        at, end, first if CLAIM_KEYS[fold(name)] == kind else f"{name.strip('#* ')}: {first}"
    )
    if draft.claim and marks[at][0] in "-+":
        draft.claim.text = dedent(draft.claim.text)


def _is_known(field: Field) -> bool:
    return bool(field.key or citation_key(field))


def _is_one_field(found: list[Field]) -> bool:
    return bool(found and found[0].key and ":" not in found[0].value and "：" not in found[0].value)


def _rows(
    outline: Outline, start: int, end: int, joined: dict[int, list[Field]]
) -> tuple[list[tuple[int, list[Field]]], tuple[int, str, str] | None]:
    """Each line above the claim with its fields; and the claim's line, its label, and the words after that."""
    rows: list[tuple[int, list[Field]]] = []
    for at in range(start, end):
        if not (line := outline.marks[at]):
            continue
        field = read_field(line, outline.path, at + 1, outline.spans)
        found = joined.get(at) or ([field] if field else [])
        name = found[-1].name if found else line if line[0] in "#*" and len(line) < 30 else ""
        if name and fold(name) in CLAIM_KEYS:
            rows += [(at, found[:-1])] if found[1:] else []
            return rows, (at, name, found[-1].value if found else "")
        rows.append((at, found))
    return rows, None


def _read_fields(
    outline: Outline, draft: Draft, rows: list[tuple[int, list[Field]]], end: int, labelled: bool
) -> int | None:
    """Returns where an unlabelled claim begins."""
    marks = outline.marks
    last_known = max((at for at, found in rows if any(map(_is_known, found))), default=-1)
    # Each run of lines, with the field whose value it is, or None for a note.
    runs: list[tuple[int, Field | None]] = []
    prose = None
    for at, found in rows:
        owner = runs[-1][1] if runs else None
        adjacent = bool(marks[at - 1])
        if found and (found[1:] or _is_field(found[0], draft, owner, adjacent)):
            if not labelled and at > last_known and not adjacent and not _is_known(found[0]):
                prose = at
                break
            draft.fields += found
            runs.append((at, found[-1]))
        elif owner and _runs_on(owner, marks[at], adjacent, labelled or at < last_known):
            continue
        elif not labelled and at > last_known:
            prose = at
            break
        elif owner or not runs:
            runs.append((at, None))
    stops = [*(at for at, _ in runs[1:]), end if prose is None else prose]
    for (at, owner), stop in zip(runs, stops, strict=False):
        if owner is None:
            note = outline.text(at, stop)
            draft.notes += [note] if note else []
        elif stop > at + 1 and any(marks[at + 1 : stop]):
            text = outline.text(at, stop, owner.value)
            owner.value = dedent(text.text, bool(owner.value)) if text else ""
            owner.span = text.span if text else owner.span
    return prose


def _is_field(found: Field, draft: Draft, owner: Field | None, adjacent: bool) -> bool:
    """False for `Error: timeout` or `Status: 503` pasted into a refutation."""
    if not owner or owner.key != "refutation" or citation_key(found):
        return True
    if found.key == "status":
        return read_status(found.value)[0] is not None or all(f.key != "status" for f in draft.fields)
    if found.key == "refutation":
        return fold(found.name) == fold(owner.name) or not adjacent
    dated = found.key in ("date", "refuted_on") and found.value[:1].isdigit()
    return found.key == "refuted_by" or dated or not adjacent


def _runs_on(field: Field, line: str, adjacent: bool, more_follows: bool) -> bool:
    """Whether the line is more of the field's value. Past a blank line it may be an unlabelled claim."""
    if not field.value:
        return field.key not in SHORT or adjacent or len(line) < 12
    if field.key not in SHORT:
        return adjacent or more_follows
    return (
        adjacent
        and line != CODE
        and (is_cut_short(field, line) or (field.key == "refuted_by" and len(line) < 12))
    )
