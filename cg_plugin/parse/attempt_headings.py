"""The headings by which a section speaks of each attempt, such as `### A1`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container
from typing import NamedTuple

from cg_plugin.parse.blocks import Block, Region
from cg_plugin.parse.fields import read_field
from cg_plugin.parse.outline import Heading, Outline
from cg_plugin.parse.reference import reference_at
from cg_plugin.sources.names import stem
from cg_plugin.vocabulary import CLAIM_KEYS, fold, part

ATTEMPT_NAME = r"(?:(?i:attempt) |尝试 ?)?[AaＡ](\d{1,6})(?![A-Za-z\d]|[.-]\d)"
_USUAL = re.compile(rf"[*_`\[]{{0,3}}{ATTEMPT_NAME}(?:[*_`]{{1,3}}|\](?:\([^()]{{0,200}}\))?)?(.*)")
# A mark, a tag, a number or a date before the name.
_DECORATION = re.compile(r"(?:[\W_]|\d[\d.:/年月日-]*+(?![次轮])|(?<=\[)\w{1,12}(?=\]))*+")
_DIGIT = re.compile(r"\d")
_BARE_WORDS = re.compile(r"[:：]?\**|\s?[(（][^()（）]*[)）]\**[:：]?")


class Named(NamedTuple):
    """A heading that begins with an attempt's name. `usual` is false for `Attempt 3` and `✅ B001-A3`."""

    heading: Heading
    number: int
    rest: str
    usual: bool


def dressed_attempt(text: str, item_id: str) -> tuple[str, int, str] | None:
    """What stands before the name of one of this item's attempts, its number, and what stands after."""
    if not _DIGIT.search(text):
        return None
    decoration = _DECORATION.match(text)
    before = decoration[0] if decoration else ""
    found = reference_at(text[len(before) :])
    if not found or not found[0].attempt or (found[0].item or item_id).casefold() != item_id.casefold():
        return None
    return before.strip(" *_`~"), int(found[0].attempt[1:]), found[1].lstrip("*_`~")


def named_attempt(heading: Heading, path: str) -> Named | None:
    if match := _USUAL.match(heading.text):
        return Named(heading, int(match[1]), match[2], True)
    found = dressed_attempt(heading.text[:300], stem(path))
    return Named(heading, found[1], f"{found[2]} {found[0]}".rstrip(), False) if found else None


def is_structure(heading: str) -> bool:
    return bool(_USUAL.match(heading) or part(heading[:100]))


def opens_attempt(outline: Outline, heading: Heading) -> bool:
    """Whether an attempt's verdict or claim stands right under a heading."""
    line = next((line for line in outline.marks[heading.end : heading.end + 4] if line), "")
    field = read_field(line, "", 0)
    return field is not None and (
        field.key in ("status", "refuted_by", "refutation") or fold(field.name) in CLAIM_KEYS
    )


def attempt_headings(
    outline: Outline, region: Region, headings: list[Heading], known: Container[int]
) -> list[Block]:
    """The blocks of a section, given the headings that stand in it and the attempts that are known so far."""
    named = [each for heading in headings if (each := named_attempt(heading, outline.path))]
    if len({(each.heading.level, each.usual) for each in named}) > 1 or (named and not named[0].usual):
        named = _fitting(outline, region, named, known)
    if named and "\n**" in outline.source:
        # One in bold among proper headings.
        taken = {each.number for each in named}
        bold = (each for each in _without_markup(outline, region) if each.heading.text[:2] == "**")
        named = sorted([*named, *(each for each in bold if not each.rest and each.number not in taken)])
    if not named:
        named = [
            each
            for each in _without_markup(outline, region)
            if each.usual or each.number in known or opens_attempt(outline, each.heading)
        ]
    ends = [each.heading.at for each in named[1:]] + [region.end]
    return [
        Block(number, heading.at, heading.end, end, None, rest and _extra_words(rest), None, heading.level)
        for (heading, number, rest, _), end in zip(named, ends, strict=False)
    ]


def _fitting(outline: Outline, region: Region, named: list[Named], known: Container[int]) -> list[Named]:
    """Off the section's own style, a heading is an attempt only if none in that style is, and it reads as one."""
    style = Counter((each.heading.level, each.usual) for each in named if each.usual).most_common(1)
    taken = {each.number for each in named if style and (each.heading.level, each.usual) == style[0][0]}
    found = []
    for each in named:
        if style and (each.heading.level, each.usual) == style[0][0]:
            found.append(each)
        elif each.number not in taken and _reads_as_attempt(
            outline, region, each, known, style[0][0][0] if style else None
        ):
            found.append(each)
            taken.add(each.number)
    return found


def _reads_as_attempt(
    outline: Outline, region: Region, each: Named, known: Container[int], level: int | None
) -> bool:
    has_words = each.rest[1:2].isalpha()
    if each.number in known or (each.usual and not has_words):
        return True
    is_in_line = level is None or (level == each.heading.level and not has_words)
    return region.number == 4 and (is_in_line or opens_attempt(outline, each.heading))


def _without_markup(outline: Outline, region: Region) -> list[Named]:
    found = (named_attempt(heading, outline.path) for heading in outline.bare(region.heading.end, region.end))
    return [
        each
        for each in found
        if each and each.heading.text[0] != "[" and not each.heading.text[0].isdigit()
        if _BARE_WORDS.fullmatch(each.rest) or each.heading.text[:2] == each.heading.text[-2:] == "**"
    ]


def _extra_words(words: str) -> str:
    words = words.strip(" \t*:：").lstrip("-–—/·.、 ")
    return words[1:-1] if re.fullmatch(r"[(（][^()（）]*[)）]", words) else words
