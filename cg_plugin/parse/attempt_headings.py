"""Find the headings, such as `### A1`, that divide a section by attempt."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container
from typing import NamedTuple

from cg_plugin.files.names import stem
from cg_plugin.parse.excerpt import Excerpt, Heading
from cg_plugin.parse.field_lines import read_field
from cg_plugin.parse.reference import reference_at
from cg_plugin.vocabulary import is_claim_label, subsection

ATTEMPT_NAME = r"(?:(?i:attempt) |尝试 ?)?[AaＡ](\d{1,6})(?![A-Za-z\d]|[.-]\d)"
_STANDARD = re.compile(rf"[*_`\[]{{0,3}}{ATTEMPT_NAME}(?:[*_`]{{1,3}}|\](?:\([^()]{{0,200}}\))?)?(.*)")
# A symbol, a tag, a number or a date before the name of an attempt.
_DECORATION = re.compile(r"(?:[\W_]|\d[\d.:/年月日-]*+(?![次轮])|(?<=\[)\w{1,12}(?=\]))*+")
_DIGIT = re.compile(r"\d")
# What may follow the name in a heading with no markup: a colon, or a remark in brackets.
_AFTER_BARE_NAME = re.compile(r"[:：]?\**|\s?[(（][^()（）]*[)）]\**[:：]?")
_VERDICT_KEYS = ("status", "refuted_by", "refutation")


class AttemptHeading(NamedTuple):
    """A heading that begins with the name of an attempt."""

    heading: Heading
    number: int
    # The rest of the heading.
    rest: str
    # False for other forms than `A3`, such as `Attempt 3` and `✅ B001-A3`.
    is_standard: bool

    @property
    def style(self) -> tuple[int, bool]:
        return self.heading.level, self.is_standard

    @property
    def title(self) -> str:
        """The rest of the heading without the punctuation that sets it off."""
        words = self.rest.strip(" \t*:：").lstrip("-–—/·.、 ")
        return words[1:-1] if words and re.fullmatch(r"[(（][^()（）]*[)）]", words) else words


class DecoratedName(NamedTuple):
    """The name of an attempt in any form, with the text on each side of it."""

    before: str
    number: int
    after: str


def read_decorated_name(text: str, item_id: str) -> DecoratedName | None:
    """Read a text such as `✅ B001-A3` or `2026-06-01 Attempt 3`. The attempt must be one of this item's."""
    if not _DIGIT.search(text):
        return None
    decoration = _DECORATION.match(text)
    before = decoration[0] if decoration else ""
    found = reference_at(text[len(before) :])
    if found is None:
        return None
    reference, after = found
    if not reference.attempt or (reference.item or item_id).casefold() != item_id.casefold():
        return None
    return DecoratedName(before.strip(" *_`~"), int(reference.attempt[1:]), after.lstrip("*_`~"))


def read_attempt_heading(heading: Heading, path: str) -> AttemptHeading | None:
    if match := _STANDARD.match(heading.text):
        return AttemptHeading(heading, int(match[1]), match[2], True)
    name = read_decorated_name(heading.text[:300], stem(path))
    return name and AttemptHeading(heading, name.number, f"{name.after} {name.before}".rstrip(), False)


def is_inner_heading(text: str) -> bool:
    """Return whether the format uses this heading inside a section: an attempt, a conclusion or a code index."""
    return bool(_STANDARD.match(text) or subsection(text))


def is_above_attempt_fields(body: Excerpt, heading: Heading) -> bool:
    """Return whether a verdict or a claim stands directly under a heading."""
    line = body.between(heading.end, heading.end + 4).first_content()
    field = read_field(line.syntax) if line else None
    return field is not None and (field.key in _VERDICT_KEYS or is_claim_label(field.name))


def find_attempt_headings(body: Excerpt, section: int, known: Container[int]) -> list[AttemptHeading]:
    """Return the headings of attempts in a section. `known` has the attempts that other sections establish."""
    found = [each for heading in body.headings() if (each := read_attempt_heading(heading, body.path))]
    if len({each.style for each in found}) > 1 or (found and not found[0].is_standard):
        found = _without_lookalikes(found, body, section, known)
    if not found:
        return [
            each
            for each in _bare_attempt_headings(body)
            if each.is_standard or each.number in known or is_above_attempt_fields(body, each.heading)
        ]
    if any(line.syntax.startswith("**") for line in body.lines):
        # Somebody may have added an attempt in bold among proper headings.
        numbers = {each.number for each in found}
        bold = (each for each in _bare_attempt_headings(body) if each.heading.text.startswith("**"))
        found = sorted([*found, *(each for each in bold if not each.rest and each.number not in numbers)])
    return found


def _without_lookalikes(
    candidates: list[AttemptHeading], body: Excerpt, section: int, known: Container[int]
) -> list[AttemptHeading]:
    """Keep the headings in the section's usual style, and any other that is plausible and has a new number."""
    styles = Counter(each.style for each in candidates if each.is_standard)
    usual = styles.most_common(1)[0][0] if styles else None

    def is_plausible(candidate: AttemptHeading) -> bool:
        has_words = candidate.rest[1:2].isalpha()
        if candidate.number in known or (candidate.is_standard and not has_words):
            return True
        is_at_usual_level = usual is None or (usual[0] == candidate.heading.level and not has_words)
        return section == 4 and (is_at_usual_level or is_above_attempt_fields(body, candidate.heading))

    numbers = {each.number for each in candidates if each.style == usual}
    kept = []
    for candidate in candidates:
        if candidate.style == usual or (candidate.number not in numbers and is_plausible(candidate)):
            kept.append(candidate)
            numbers.add(candidate.number)
    return kept


def _bare_attempt_headings(body: Excerpt) -> list[AttemptHeading]:
    """Return the lines that are only the name of an attempt, or that begin with one and are all bold."""
    found = []
    for heading in body.bare_headings():
        text = heading.text
        candidate = None if text[0] == "[" or text[0].isdigit() else read_attempt_heading(heading, body.path)
        if candidate and (_AFTER_BARE_NAME.fullmatch(candidate.rest) or text[:2] == text[-2:] == "**"):
            found.append(candidate)
    return found
