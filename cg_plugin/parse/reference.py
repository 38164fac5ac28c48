"""A reference to an item or an attempt, however people write it and wherever it stands."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from cg_plugin.markdown.link_syntax import LINK
from cg_plugin.parse.struck_out import without_struck_out

# Not inside a word, a path or a file's name. Chinese may stand directly against an id.
_BEFORE = r"(?<![A-Za-z0-9_/\\.&-].)"
_END = r"(?![A-Za-z0-9_]|[.-][A-Za-z0-9])"
_ATTEMPT = r"A\d{1,6}+(?![A-Za-z0-9_]|\.[A-Za-z0-9]|-(?!A\d)[A-Za-z0-9])"
_REST_OF_ID = (
    r"(?:[A-Za-z]{0,5}\d|[A-Za-z]{0,5}-[A-Za-z0-9])[A-Za-z0-9]{0,40}+"
    rf"(?:[-_](?!{_ATTEMPT})[A-Za-z0-9]{{1,40}}+){{0,8}}+"
)
# Between an item and its attempt, and between an attempt and its item.
_THEN = r" ?[/#] ?|[-_.·]|\s?[中里]?的\s?|\s?[(（]|(?:['’]s)?\s(?:attempt\s)?"
_OF = r"\s(?:of|in|from|on|under)\s(?:(?:bug|todo)\s)?|\s?@\s?"
# `B-tree` and `i18n` are words, and `B-auth-none` is an id.
_SURELY_ID = re.compile(r"[bti]\d++(?!\w)|[BTI](?:-?\d|-[A-Za-z0-9]*?[\d-])")
_NEAR_ID = re.compile(r"\W*(?:\w{1,8}\W+)?([BTI][\w-]+)")
_SPELLED = re.compile(
    r"(?i)(?:(?<![a-z])attempt\s?#?|尝试\s?)a?(\d{1,6})(?![\d次])|第\s?(\d{1,6})\s?[次轮]?尝试"
)
_ASIDE = re.compile(r"\([^()]{0,300}+\)")
_NEXT_IN_LIST = re.compile(
    r"([,，、]| (?:and|or|[+&/]) |以及|(?<=\d) {0,3}[和与及或+&]|[和与及或](?= ?[BTI]-?\d))"
)
# A remark runs on to the next id, over any commas.
_REMARK = re.compile(r"\s*(?:(?:which|because|since)\b|因为)")
_REMARK_AFTER_ID = re.compile(r"\d[`* ]{0,4}(?:[:：—–]| - |which\b|because\b|since\b|因为)")
_BETWEEN = re.compile(r"(?i)(?:[\s,、;&+/~–—-]|and|also|then|later|by|以及|和|与|及)*+")


class Reference(NamedTuple):
    """An item, an attempt, or an item's attempt. Each has its own place in the text, or None."""

    item: str | None
    attempt: str | None
    span: tuple[int, int]
    item_span: tuple[int, int] | None
    attempt_span: tuple[int, int] | None

    def __str__(self) -> str:
        return "/".join(filter(None, (self.item, self.attempt)))


class ReferenceParser:
    def __init__(self, ids: Collection[str] | None) -> None:
        """In prose, `ids` are the tree's. With None the text is known to be references, as a field's value is."""
        self._ids = ids
        if ids is None:
            first, flags = "[A-Z]", re.IGNORECASE
            # There a file's name of any shape may stand before a slash.
            item = rf"(?<![A-Z0-9/])(?!{_ATTEMPT})[A-Z0-9][\w.-]{{0,80}}+(?= ?[/#] ?A\d)|{first}{_BEFORE}{_REST_OF_ID}"
            then, before = rf"\s?[-:–—]\s?|{_THEN}", r"(?<![A-Z0-9])"
        else:
            letters = {*"BTI", *(each[0] for each in ids if each[0].isascii() and each[0].isalpha())}
            first, flags = f"[{''.join(sorted(letters))}]", re.NOFLAG
            item, then, before = f"{first}{_BEFORE}{_REST_OF_ID}", _THEN, r"(?<![A-Za-z0-9_/\\.&-])"
        self._start = re.compile(rf"(?P<attempt>(?=A\d){before}{_ATTEMPT})|(?P<item>{item})", flags)
        # A set of first letters is all that the scan of a long text has to look for.
        letter = re.compile(rf"[A{first[1:-1]}](?=[A-Za-z]{{0,5}}[\d-])" if ids is not None else r"\w")
        self.may_occur = letter.search
        self._then = re.compile(rf"(?:{then})({_ATTEMPT})", flags)
        of = _OF if ids is None else rf"{_OF}|\s?[(（](?=[\w-]++[)）])"
        self._of = re.compile(rf"(?:{of})({first}{_REST_OF_ID}){_END}", flags)
        self._end = re.compile(_END)

    def find(self, text: str) -> Iterator[Reference]:
        position = 0
        while letter := self.may_occur(text, position):
            match = self._start.match(text, letter.start())
            found = match and (self._from_item(match) if match["item"] else self._from_attempt(match))
            position = found.span[1] if found else (match or letter).end()
            if found:
                yield found

    def _from_item(self, match: re.Match[str]) -> Reference | None:
        name, text = match[0], match.string
        then = self._then.match(text, match.end())
        if then and self._ids is not None and text[match.start() : then.end()] in self._ids:
            whole = match.start(), then.end()
            return Reference(text[slice(*whole)], None, whole, whole, None)
        if then and (
            self._is_item(name) or (self._ids is None and re.search(r"[/#]|^[BTI]-", name[:2] + then[0]))
        ):
            closed = text[then.end() : then.end() + 1] in (")", "）") and then[0].lstrip()[0] in "(（"
            span = match.start(), then.end() + closed
            return Reference(name, _as_attempt(then[1]), span, match.span(), then.span(1))
        if (self._ids is None or self._is_item(name)) and self._end.match(text, match.end()):
            return Reference(name, None, match.span(), match.span(), None)
        return None

    def _from_attempt(self, match: re.Match[str]) -> Reference:
        if self._ids is not None and match[0] in self._ids:
            return Reference(match[0], None, match.span(), match.span(), None)
        of = self._of.match(match.string, match.end())
        if not of or not self._is_item(of[1]):
            return Reference(None, _as_attempt(match[0]), match.span(), None, match.span())
        span = match.start(), of.end() + (of[0].lstrip()[0] in "(（")
        return Reference(of[1], _as_attempt(match[0]), span, of.span(1), match.span())

    def _is_item(self, name: str) -> bool:
        return name in (self._ids or ()) or _SURELY_ID.match(name) is not None


def _as_attempt(written: str) -> str:
    return f"A{int(written[1:])}"


@cache
def _in_values() -> ReferenceParser:
    return ReferenceParser(None)


def reference_at(text: str) -> tuple[Reference, str] | None:
    """The reference that a heading, an entry or an argument begins with, and the words after it."""
    text = _in_figures(text)
    found = next(_in_values().find(text[:200]), None)
    return (found, text[found.span[1] :]) if found and found.span[0] == 0 else None


@lru_cache(maxsize=1024)
def listed_references(value: str) -> tuple[Reference, ...]:
    """Those that a field's value lists. In `A2, which showed that A1 is wrong`, the list ends at the remark."""
    text = _plain(value)
    found: list[Reference] = []
    for reference in _in_values().find(text):
        if found and not _BETWEEN.fullmatch(_ASIDE.sub("", text[found[-1].span[1] : reference.span[0]])):
            break
        if found and _begins_remark(text, found[-1], reference):
            break
        if found or reference.attempt or _SURELY_ID.match(reference.item or ""):
            found.append(reference)
    return tuple(found)


def _begins_remark(text: str, last: Reference, reference: Reference) -> bool:
    """`A2; A1 was wrong`: a list does not count backwards into a sentence."""
    if reference.item or not (last.attempt and reference.attempt):
        return False
    has_words = re.match(r"\s*[^\W\d]", _ASIDE.sub("", text[reference.span[1] :]))
    return int(reference.attempt[1:]) < int(last.attempt[1:]) and has_words is not None


def is_unclear(value: str) -> bool:
    """Whether a list of attempts has none, has an item alone, or has one right beside another item's id."""
    listed = listed_references(value)
    if not listed or not all(each.attempt for each in listed):
        return True
    near = _NEAR_ID.match(_plain(value), listed[-1].span[1]) if not listed[-1].item else None
    return near is not None and _SURELY_ID.match(near[1]) is not None


def without_references(value: str) -> str:
    """What a value says besides the attempts that it lists."""
    text = _plain(value)
    for reference in reversed(listed_references(value)):
        text = text[: reference.span[0]] + text[reference.span[1] :] if reference.attempt else text
    return text


def read_attempts(value: str) -> list[str]:
    """As `A2` or `B007/A2`."""
    return list(dict.fromkeys(str(each) for each in listed_references(value) if each.attempt))


def read_ids(value: str) -> list[str]:
    """The items in `B003, [T007](../todos/T007.md) (needs the new schema)`."""
    # A bare number here is a ticket's, not an attempt's.
    text, found, end = _ASIDE.sub(" ", _plain(value)) if re.search(r"[^\W\d]", value) else "", [], 0
    for reference in _in_values().find(text):
        name = reference.item or text[slice(*reference.span)]
        # Away from the list, only the format's own ids are sure to be no version or product.
        in_list = _BETWEEN.fullmatch(text[end : reference.span[0]]) and re.search(r"\d|^[BTI]-", name)
        if in_list or _SURELY_ID.match(name):
            found.append(name)
            end = reference.span[1]
    return list(dict.fromkeys(found))


def words_beside_ids(value: str) -> list[str]:
    """What `B003, the vendor's contract` lists besides items. A remark on an item is not that."""
    text, found = LINK.sub(r"\2", without_struck_out(value[:2000])), []
    for clause in re.split(r"[;；\n]", _ASIDE.sub(" ", text.translate(str.maketrans("（）", "()")))):
        parts = _NEXT_IN_LIST.split(clause)
        words, in_remark = [""], False
        for joint, piece in zip(["", *parts[1::2]], parts[::2], strict=True):
            if read_ids(piece):
                words.append("")
                in_remark = _REMARK_AFTER_ID.search(piece) is not None
            elif not (in_remark := in_remark or _REMARK.match(piece) is not None):
                words[-1] += joint + piece if words[-1].strip() else piece
        found += [each.strip().removeprefix("- ") for each in words if re.search(r"\w", each)]
    return found


def _plain(value: str) -> str:
    text = LINK.sub(_link_as_reference, unicodedata.normalize("NFKC", without_struck_out(value[:20000])))
    if re.fullmatch(r"[\d\s,、#]+", text):
        return re.sub(r"#?(\d+)", r"A\1", text)
    return _in_figures(re.sub(r"[`*\[\]\\\"]|(?<![^\W_])_|_(?![^\W_])", "", text))


def _in_figures(text: str) -> str:
    """`Attempt 3` and `第3次尝试` as `A3`."""
    return _SPELLED.sub(lambda match: f"A{match[1] or match[2]}", text)


def _link_as_reference(match: re.Match[str]) -> str:
    """`[A2](B7.md#a2)` is an attempt of the item that it leads to."""
    other = re.search(r"(?:^|[/\\])([^/\\]+)\.md(#[Aa]\d+)?$", match[3] or match[5] or "")
    is_item = other and (other[2] or (_SURELY_ID.match(other[1]) and not re.search(r"[-_][Aa]\d", other[1])))
    return f"{other[1]}/{match[2]}" if other and is_item and re.fullmatch(r"[Aa]\d+", match[2]) else match[2]
