"""Put each attempt together from sections 2 to 6."""

from __future__ import annotations

from cg_plugin.markdown.link_syntax import LINK, is_relative
from cg_plugin.model import (
    Attempt,
    Event,
    Evidence,
    Field,
    Location,
    Problem,
    Section,
    Span,
    Text,
    make_attempt,
    make_event,
)
from cg_plugin.parse import near_misses
from cg_plugin.parse.attempt_entries import attempt_entries, run_together
from cg_plugin.parse.attempt_headings import attempt_headings
from cg_plugin.parse.blocks import Block, Region
from cg_plugin.parse.claim import Draft, read_claim
from cg_plugin.parse.code_index import dedent, read_code_index, split_run_together
from cg_plugin.parse.fields import (
    Problems,
    absorb,
    check_status,
    is_blank,
    read_verdict,
    settle,
    split_label,
)
from cg_plugin.parse.outline import BARE, Heading, Outline, is_rule
from cg_plugin.parse.reference import read_attempts
from cg_plugin.sources import limits
from cg_plugin.sources.limits import RefusedError
from cg_plugin.vocabulary import EMPTY, fold, part, split_number

NONE_UNKNOWN: frozenset[str] = frozenset()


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
        # The level of each section's last attempt.
        self.levels: dict[int, int | None] = {}

    def read_causes(self, region: Region) -> None:
        """Section 4: the current conclusion, and each attempt's verdict, claim and code."""
        inside = self.outline.headings_between(region.heading.end, region.end)
        blocks = attempt_headings(self.outline, region, inside, self.drafts) or self._entries_as_headings(
            region
        )
        first = blocks[0].at if blocks else region.end
        self.levels[4] = blocks[-1].level if blocks else None
        heading = self._part("conclusion", region.heading.end, region.end, inside)
        if heading:
            end = next((block.at for block in blocks if block.at > heading.at), region.end)
            self.conclusion = self._join(self.conclusion, self.outline.text(heading.end, end))
            for block in blocks:
                if block.at < heading.at < block.end:
                    block.end = heading.at
            self._keep(region, self.outline.text(region.heading.end, min(heading.at, first)))
        else:
            self._labelled_conclusion(region, first)
        if not self.brief:
            self.problems += near_misses.in_headings(self.outline, inside, blocks)
        for block in blocks:
            draft = self.draft(block.number, block.at)
            if draft.span:
                self._duplicate(block, draft)
                continue
            draft.at, draft.title = block.at, block.words or draft.title
            draft.span = Span(block.start + 1, 0, block.end + 1, 0)
            headings = self.outline.headings_between(block.start, block.end)
            code = self._part("code", block.start, block.end, headings)
            read_claim(self.outline, self.kind, draft, block, code.at if code else block.end)
            if code and not self.brief:
                draft.code, notes = read_code_index(self.outline, code.end, block.end)
                if code.level == BARE:
                    draft.code, notes = split_run_together(draft.code, notes)
                    self.problems += near_misses.in_code_index(notes) if not draft.code else []
                draft.notes += notes

    def note_attempts(self, region: Region) -> None:
        """Only which attempts a section has."""
        for block in self._find_blocks(region):
            if block.number >= 0:
                self.draft(block.number, block.at)

    def read_reproduction(self, region: Region) -> None:
        for block, text in self._blocks(region):
            draft = self.draft(block.number, block.at)
            draft.reproduction = self._join(draft.reproduction, text)
            if block.words and not draft.title:
                draft.title = block.words
            elif block.words and block.words != draft.title:
                draft.notes.append(Text(self.path, block.at + 1, block.words))

    def read_evidence(self, region: Region) -> None:
        for block, text in self._blocks(region):
            draft = self.draft(block.number, block.at)
            summary, target = text.text if text else "", block.target
            span = self.outline.locate(target, block.at) if target and self.outline.spans else None
            if text and target is None and summary[:1] == "[" and (link := LINK.fullmatch(summary)):
                target, summary, span = link[3] or link[5], link[2], text.span
            if target and not is_relative(target):
                summary, target = f"[A{block.number}](<{target}>) {summary}".strip(), None
            if block.words:
                summary = f"{block.words}: {summary}" if summary else block.words
            found = Evidence(self.path, block.at + 1, summary, target or None, span=span)
            (draft.tests if region.number == 5 else draft.traces).append(found)

    def read_events(self, region: Region) -> None:
        for block, text in self._blocks(region):
            verdict, actor = read_verdict(block.words)
            event = make_event(
                label=f"A{block.number}",
                verdict=verdict,
                actor=actor,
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
        _tell_reason_from_refutation(draft.fields)
        known, unknown = settle(draft.fields, self.problems)
        status = refutation = None
        if (given := known.get("status")) and not is_blank(given.value):
            status = check_status(given.value, "attempt", given, self.problems)
            if status is None:
                unknown.add("status")
        refuters = read_attempts(known["refuted_by"].value) if "refuted_by" in known else []
        if given := known.get("refutation"):
            refutation, given.absorbed = Text(self.path, given.line, given.value, span=given.span), True
        absorb(draft.fields, ("status", "refuted_by"), unknown)
        return make_attempt(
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
            location=Location(self.path, draft.at + 1, span=draft.span if self.outline.spans else None),
            unknown=frozenset(unknown) if unknown else NONE_UNKNOWN,
        )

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

    def _find_blocks(self, region: Region) -> list[Block]:
        """A section's attempts, whether it uses headings or a list."""
        inside = self.outline.headings_between(region.heading.end, region.end)
        blocks = (
            attempt_headings(self.outline, region, inside, self.drafts)
            if inside or region.number == 3
            else []
        )
        return blocks or attempt_entries(self.outline, region, self.drafts)

    def _blocks(self, region: Region) -> list[tuple[Block, Text | None]]:
        outline, blocks = self.outline, self._find_blocks(region)
        self.levels[region.number] = blocks[-1].level if blocks else None
        self._keep(region, outline.text(region.heading.end, blocks[0].at if blocks else region.end))
        found: list[tuple[Block, Text | None]] = []
        for block in blocks:
            text = outline.text(block.start, block.end, block.first)
            if block.number < 0:
                self._keep(region, text)
                continue
            if text and block.first is not None:
                text.text = dedent(text.text, bool(block.first))
                if outline.marks[block.at][0] in "A[":
                    found += run_together(block, text, self.drafts)
                    continue
            found.append((block, text))
        return [(block, None if text and text.text in EMPTY else text) for block, text in found]

    def _entries_as_headings(self, region: Region) -> list[Block]:
        """`A1: retry theory` in a section 4 that has no markup."""
        blocks = [b for b in attempt_entries(self.outline, region, ()) if b.number >= 0]
        ends = [block.at for block in blocks[1:]] + [region.end]
        return [
            Block(b.number, b.at, b.at + 1, end, None, f"{b.words} {b.first}".strip())
            for b, end in zip(blocks, ends, strict=False)
        ]

    def _labelled_conclusion(self, region: Region, end: int) -> None:
        """`Current conclusion: text` on one line, in place of a heading."""
        for at in range(region.heading.end, end):
            label = split_label(self.outline.marks[at])
            if label and part(label[0]) == "conclusion":
                self.conclusion, end = self.outline.text(at, end, label[1]), at
                break
        self._keep(region, self.outline.text(region.heading.end, end))

    def _part(self, name: str, start: int, end: int, headings: list[Heading]) -> Heading | None:
        for heading in headings:
            if part(heading.text[:100]) == name:
                return heading
        return next((h for h in self.outline.bare(start, end) if part(h.text) == name), None)

    def _keep(self, region: Region, text: Text | None) -> None:
        if text and not is_rule(text.text):
            self.sections.append(
                Section(self.path, text.line, split_number(region.heading.text)[1].strip("*:："), text.text)
            )

    @staticmethod
    def _join(first: Text | None, second: Text | None) -> Text | None:
        if first and second:
            return Text(first.path, first.line, f"{first.text}\n\n{second.text}")
        return first or second


def _is_reason(field: Field) -> bool:
    return field.key == "refutation" and fold(field.name) == "reason"


def _tell_reason_from_refutation(fields: list[Field]) -> None:
    """The writer calls a refutation its `Reason`. Where nothing was refuted, a reason is only a reason."""
    reasons = [field for field in fields if _is_reason(field)]
    if reasons:
        given = [field for field in fields if not is_blank(field.value) and not _is_reason(field)]
        refuted = any(
            f.key == "refuted_by" or (f.key == "status" and read_verdict(f.value)[0] != "Confirmed")
            for f in given
        )
        if not refuted or any(field.key == "refutation" for field in given):
            for field in reasons:
                field.key = None
