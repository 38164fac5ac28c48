"""Put each attempt together from sections 2 to 6."""

from __future__ import annotations

import re
from bisect import bisect_left
from dataclasses import dataclass, field

from cg_plugin.model import Attempt, CodeRef, Event, Evidence, Field, Location, Problem, Section, Text
from cg_plugin.read import limits
from cg_plugin.read.code_index import dedent, read_code_index
from cg_plugin.read.fields import (
    SHORT,
    Problems,
    absorb,
    check_status,
    is_blank,
    read_references,
    read_status,
    settle,
    split_fields,
    split_label,
)
from cg_plugin.read.limits import RefusedError
from cg_plugin.read.links import LINK, is_relative
from cg_plugin.read.outline import Heading, Outline, is_rule
from cg_plugin.read.sections import Block, Span, attempt_entries, attempt_headings
from cg_plugin.read.vocabulary import CLAIM_KEYS, EMPTY, fold, part, split_number

_JOINED_CLAIM = re.compile(r"\s(?:Cause|Approach|Solution|原因|方案)[:：] ?")
_NONE: frozenset[str] = frozenset()


@dataclass(slots=True)
class Draft:
    """An attempt while its parts are still being found."""

    at: int
    defined: bool = False
    title: str | None = None
    claim: Text | None = None
    reproduction: Text | None = None
    fields: list[Field] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    code: list[CodeRef] = field(default_factory=list)
    tests: list[Evidence] = field(default_factory=list)
    traces: list[Evidence] = field(default_factory=list)
    notes: list[Text] = field(default_factory=list)


class AttemptReader:
    """Reads one item's sections into `drafts`, and keeps what belongs to no attempt in `sections`."""

    def __init__(self, outline: Outline, kind: str, problems: Problems, brief: bool) -> None:
        self.outline, self.kind, self.problems = outline, kind, problems
        self.path, self.brief = outline.path, brief
        self.drafts: dict[int, Draft] = {}
        self.conclusion: Text | None = None
        self.sections: list[Section] = []
        self.loose_events: list[Event] = []
        self.duplicated = False
        self._lines = [heading.at for heading in outline.headings]

    def read_causes(self, span: Span) -> None:
        """Section 4: the current conclusion, and each attempt's verdict, claim and code."""
        inside = self._headings(span.heading.end, span.end)
        blocks = attempt_headings(self.outline, span, inside) or self._entries_as_headings(span)
        first = blocks[0].at if blocks else span.end
        heading = self._part("conclusion", span.heading.end, span.end, inside)
        if heading:
            end = next((block.at for block in blocks if block.at > heading.at), span.end)
            self.conclusion = self._join(self.conclusion, self.outline.text(heading.end, end))
            blocks = [b._replace(end=heading.at) if b.at < heading.at < b.end else b for b in blocks]
            self._keep(span, self.outline.text(span.heading.end, min(heading.at, first)))
        else:
            self._labelled_conclusion(span, first)
        for block in blocks:
            draft = self.draft(block.number, block.at)
            if draft.defined:
                self._duplicate(block, draft)
                continue
            draft.at, draft.defined, draft.title = block.at, True, block.words or draft.title
            code = self._part("code", block.start, block.end, self._headings(block.start, block.end))
            self._read_claim(draft, block, code.at if code else block.end)
            if code and not self.brief:
                draft.code, notes = read_code_index(self.outline, code.end, block.end)
                draft.notes += notes

    def note_attempts(self, span: Span) -> None:
        """Only which attempts a section has."""
        for block in self._find_blocks(span):
            if block.number >= 0:
                self.draft(block.number, block.at)

    def read_reproduction(self, span: Span) -> None:
        for block, text in self._blocks(span):
            draft = self.draft(block.number, block.at)
            draft.reproduction = self._join(draft.reproduction, text)
            if block.words and not draft.title:
                draft.title = block.words
            elif block.words and block.words != draft.title:
                draft.notes.append(Text(self.path, block.at + 1, block.words))

    def read_evidence(self, span: Span) -> None:
        for block, text in self._blocks(span):
            draft = self.draft(block.number, block.at)
            summary, target = text.text if text else "", block.target
            if target is None and summary[:1] == "[" and (link := LINK.fullmatch(summary)):
                target, summary = link[3] or link[5], link[2]
            if target and not is_relative(target):
                summary, target = f"[A{block.number}](<{target}>) {summary}".strip(), None
            if target:
                self.outline.claimed.add(block.at if block.target or not text else text.line - 1)
            if block.words:
                summary = f"{block.words}: {summary}" if summary else block.words
            found = Evidence(self.path, block.at + 1, summary, target or None)
            (draft.tests if span.number == 5 else draft.traces).append(found)

    def read_events(self, span: Span) -> None:
        for block, text in self._blocks(span):
            verdict, actors = None, []
            for words in block.words.split("/") if block.words else ():
                status, remark = read_status(words)
                if status in ("Refuted", "Confirmed"):
                    verdict = status
                if remark or status not in ("Refuted", "Confirmed"):
                    actors.append(words.strip())
            event = Event(
                label=f"A{block.number}",
                verdict=verdict,
                actor=" / ".join(actors) or None,
                text=text.text if text else "",
                location=Location(self.path, block.at + 1),
            )
            draft = self.drafts.get(block.number)
            (draft.events if draft else self.loose_events).append(event)

    def draft(self, number: int, at: int) -> Draft:
        if number not in self.drafts:
            if len(self.drafts) >= limits.ATTEMPTS:
                message = f"The item is past the limit of {limits.ATTEMPTS:,} attempts."
                raise RefusedError(message, "Split it into several items.", at + 1)
            self.drafts[number] = Draft(at)
        return self.drafts[number]

    def attempts(self) -> list[Attempt]:
        return [self._finish(number, self.drafts[number]) for number in sorted(self.drafts)]

    def _finish(self, number: int, draft: Draft) -> Attempt:
        known, unknown = settle(draft.fields, self.problems)
        status = refutation = None
        if (given := known.get("status")) and not is_blank(given.value):
            status = check_status(given.value, "attempt", given, self.problems)
            if status is None:
                unknown.add("status")
        refuters = list(read_references(known["refuted_by"].value)) if "refuted_by" in known else []
        if given := known.get("refutation"):
            refutation, given.absorbed = Text(self.path, given.line, given.value), True
        absorb(draft.fields, ("status", "refuted_by"), unknown)
        return Attempt(
            id=f"A{number}",
            title=draft.title,
            status=status,
            refuted_by=refuters[0] if refuters else None,
            refuters=refuters,
            refutation=refutation,
            claim=draft.claim,
            reproduction=draft.reproduction,
            events=draft.events,
            code=draft.code,
            tests=draft.tests,
            traces=draft.traces,
            notes=draft.notes,
            fields=draft.fields,
            location=Location(self.path, draft.at + 1),
            unknown=frozenset(unknown) if unknown else _NONE,
        )

    def _read_claim(self, draft: Draft, block: Block, end: int) -> None:
        """The fields, which end at the claim's label; with no label, at the first prose."""
        outline, marks = self.outline, self.outline.marks
        rows: list[tuple[int, list[Field]]] = []
        label_at = first = None
        for at in range(block.start, end):
            line = marks[at]
            if not line:
                continue
            found = split_fields(line, self.path, at + 1)
            name = found[-1].name if found else line if line[0] in "#*" and len(line) < 30 else ""
            if name and (kind := CLAIM_KEYS.get(fold(name))):
                label_at, first = at, found.pop().value if found else ""
                first = first if kind == self.kind else f"{name.strip('#* ')}: {first}"
                rows += [(at, found)] if found else []
                break
            rows.append((at, found))
        prose = self._read_fields(draft, rows, end if label_at is None else label_at, label_at is not None)
        if label_at is not None:
            draft.claim = outline.text(label_at, end, first)
            if draft.claim and marks[label_at][0] in "-+":
                draft.claim.text = dedent(draft.claim.text)
            return
        draft.claim = None if prose is None else outline.text(prose, end)
        last = draft.fields[-1] if draft.fields and not draft.claim else None
        if last and (joined := _JOINED_CLAIM.search(last.value)):
            draft.claim = Text(self.path, last.line, last.value[joined.end() :])
            last.value = last.value[: joined.start()]

    def _read_fields(
        self, draft: Draft, rows: list[tuple[int, list[Field]]], end: int, labelled: bool
    ) -> int | None:
        """Returns where an unlabelled claim begins."""
        marks = self.outline.marks
        last_known = max((at for at, found in rows if found and found[0].key), default=-1)
        # Each run of lines, with the field whose value it is, or None for a note.
        runs: list[tuple[int, Field | None]] = []
        prose = None
        for at, found in rows:
            owner = runs[-1][1] if runs else None
            adjacent = bool(marks[at - 1])
            if found and self._is_field(found[0], draft, owner, adjacent):
                if not labelled and at > last_known and not adjacent and not found[0].key:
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
                note = self.outline.text(at, stop)
                draft.notes += [note] if note else []
            elif stop > at + 1 and any(marks[at + 1 : stop]):
                text = self.outline.text(at, stop, owner.value)
                owner.value = dedent(text.text, bool(owner.value)) if text else ""
        return prose

    @staticmethod
    def _is_field(found: Field, draft: Draft, owner: Field | None, adjacent: bool) -> bool:
        """False for `Error: timeout` or `Status: 503` pasted into a refutation."""
        if not owner or owner.key != "refutation":
            return True
        if found.key == "status":
            return read_status(found.value)[0] is not None or all(f.key != "status" for f in draft.fields)
        if found.key == "refutation":
            return fold(found.name) == fold(owner.name)
        return found.key is not None or not adjacent

    def _duplicate(self, block: Block, first: Draft) -> None:
        self.duplicated = True
        at = Location(self.path, block.at + 1)
        remedy = "Give this one the next free number, or merge the two."
        problem = Problem(
            at, f"A{block.number} stands twice in section 4.", remedy, Location(self.path, first.at + 1)
        )
        self.problems.append(("duplicate-attempt", problem))
        if text := self.outline.text(block.start, block.end):
            self.sections.append(Section(self.path, at.line, f"A{block.number}", text.text))

    def _find_blocks(self, span: Span) -> list[Block]:
        """A section's attempts, whether it uses headings or a list."""
        inside = self._headings(span.heading.end, span.end)
        blocks = attempt_headings(self.outline, span, inside) if inside or span.number == 3 else []
        return blocks or attempt_entries(self.outline, span, self.drafts)

    def _blocks(self, span: Span) -> list[tuple[Block, Text | None]]:
        outline, blocks = self.outline, self._find_blocks(span)
        self._keep(span, outline.text(span.heading.end, blocks[0].at if blocks else span.end))
        found = []
        for block in blocks:
            text = (
                outline.text(block.start, block.end, block.first)
                if block.first != "" or block.end > block.start + 1
                else None
            )
            if block.number < 0:
                self._keep(span, text)
                continue
            if text and block.first is not None:
                text.text = dedent(text.text, bool(block.first))
            found.append((block, None if text and text.text in EMPTY else text))
        return found

    def _entries_as_headings(self, span: Span) -> list[Block]:
        """`A1: retry theory` in a section 4 that has no markup."""
        blocks = [b for b in attempt_entries(self.outline, span, ()) if b.number >= 0]
        ends = [block.at for block in blocks[1:]] + [span.end]
        return [
            Block(b.number, b.at, b.at + 1, end, None, f"{b.words} {b.first}".strip())
            for b, end in zip(blocks, ends, strict=False)
        ]

    def _labelled_conclusion(self, span: Span, end: int) -> None:
        """`Current conclusion: text` on one line, in place of a heading."""
        for at in range(span.heading.end, end):
            label = split_label(self.outline.marks[at])
            if label and part(label[0]) == "conclusion":
                self.conclusion, end = self.outline.text(at, end, label[1]), at
                break
        self._keep(span, self.outline.text(span.heading.end, end))

    def _headings(self, start: int, end: int) -> list[Heading]:
        return self.outline.headings[bisect_left(self._lines, start) : bisect_left(self._lines, end)]

    def _part(self, name: str, start: int, end: int, headings: list[Heading]) -> Heading | None:
        for heading in headings:
            if part(heading.text[:100]) == name:
                return heading
        return next((h for h in self.outline.bare(start, end) if part(h.text) == name), None)

    def _keep(self, span: Span, text: Text | None) -> None:
        if text and not is_rule(text.text):
            self.sections.append(
                Section(self.path, text.line, split_number(span.heading.text)[1].strip("*:："), text.text)
            )

    @staticmethod
    def _join(first: Text | None, second: Text | None) -> Text | None:
        if first and second:
            return Text(first.path, first.line, f"{first.text}\n\n{second.text}")
        return first or second


def _runs_on(field: Field, line: str, adjacent: bool, more_follows: bool) -> bool:
    """Whether the line is more of the field's value. Past a blank line it may be an unlabelled claim."""
    if not field.value:
        return field.key not in SHORT or adjacent or len(line) < 12
    if field.key not in SHORT:
        return adjacent or more_follows
    return adjacent and field.key == "refuted_by" and (field.value[-1] in ",，、" or len(line) < 12)
