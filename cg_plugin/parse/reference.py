"""Parse references to items and attempts, such as `B007`, `A2` and `B007/A2`, in values and in prose."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from cg_plugin.markdown.link_syntax import LINK
from cg_plugin.parse.struck_out import without_struck_out

# An id does not begin or end inside a word, a path or a file name. Chinese text may touch it.
_BEFORE = r"(?<![A-Za-z0-9_/\\.&-].)"
_END = r"(?![A-Za-z0-9_]|[.-][A-Za-z0-9])"
_ATTEMPT = r"A\d{1,6}+(?![A-Za-z0-9_]|\.[A-Za-z0-9]|-(?!A\d)[A-Za-z0-9])"
_REST_OF_ID = (
    r"(?:[A-Za-z]{0,5}\d|[A-Za-z]{0,5}-[A-Za-z0-9])[A-Za-z0-9]{0,40}+"
    rf"(?:[-_](?!{_ATTEMPT})[A-Za-z0-9]{{1,40}}+){{0,8}}+"
)
# What stands between the two parts of `B7/A2`, and between the two parts of `A2 of B7`.
_ITEM_TO_ATTEMPT = r" ?[/#] ?|[-_.·]|\s?[中里]?的\s?|\s?[(（]|(?:['’]s)?\s(?:attempt\s)?"
_ATTEMPT_TO_ITEM = r"\s(?:of|in|from|on|under)\s(?:(?:bug|todo)\s)?|\s?@\s?"
# `B-tree` and `i18n` are words, and `B-auth-none` is an id.
_STANDARD_ID = re.compile(r"[bti]\d++(?!\w)|[BTI](?:-?\d|-[A-Za-z0-9]*?[\d-])")
_NEAR_ID = re.compile(r"\W*(?:\w{1,8}\W+)?([BTI][\w-]+)")
_SPELLED_OUT_ATTEMPT = re.compile(
    r"(?i)(?:(?<![a-z])attempt\s?#?|尝试\s?)a?(\d{1,6})(?![\d次])|第\s?(\d{1,6})\s?[次轮]?尝试"
)
_PARENTHESES = re.compile(r"\([^()]{0,300}+\)")
_NEXT_IN_LIST = re.compile(
    r"([,，、]| (?:and|or|[+&/]) |以及|(?<=\d) {0,3}[和与及或+&]|[和与及或](?= ?[BTI]-?\d))"
)
# A remark continues over any commas, up to the next id.
_REMARK = re.compile(r"\s*(?:(?:which|because|since)\b|因为)")
_REMARK_AFTER_ID = re.compile(r"\d[`* ]{0,4}(?:[:：—–]| - |which\b|because\b|since\b|因为)")
_LIST_SEPARATOR = re.compile(r"(?i)(?:[\s,、;&+/~–—-]|and|also|then|later|by|以及|和|与|及)*+")


class Reference(NamedTuple):
    """A reference to an item, an attempt, or an item's attempt. The spans are positions in the text."""

    item: str | None
    attempt: str | None
    span: tuple[int, int]
    item_span: tuple[int, int] | None
    attempt_span: tuple[int, int] | None

    def __str__(self) -> str:
        return "/".join(filter(None, (self.item, self.attempt)))


class ReferenceParser:
    """Finds the references in a text."""

    def __init__(self, ids: Collection[str] | None) -> None:
        """For prose, `ids` has the ids of the tree. Pass None for a text that is known to hold references."""
        self._ids = ids
        if ids is None:
            first, flags = "[A-Z]", re.IGNORECASE
            # In a value, an id of any shape may stand before a slash.
            item = rf"(?<![A-Z0-9/])(?!{_ATTEMPT})[A-Z0-9][\w.-]{{0,80}}+(?= ?[/#] ?A\d)|{first}{_BEFORE}{_REST_OF_ID}"
            then, before = rf"\s?[-:–—]\s?|{_ITEM_TO_ATTEMPT}", r"(?<![A-Z0-9])"
        else:
            letters = {*"BTI", *(each[0] for each in ids if each[0].isascii() and each[0].isalpha())}
            first, flags = f"[{''.join(sorted(letters))}]", re.NOFLAG
            item, then, before = (
                f"{first}{_BEFORE}{_REST_OF_ID}",
                _ITEM_TO_ATTEMPT,
                r"(?<![A-Za-z0-9_/\\.&-])",
            )
        self._start = re.compile(rf"(?P<attempt>(?=A\d){before}{_ATTEMPT})|(?P<item>{item})", flags)
        # In a long text, only the possible first letters of a reference have to be searched for.
        letter = re.compile(rf"[A{first[1:-1]}](?=[A-Za-z]{{0,5}}[\d-])" if ids is not None else r"\w")
        self.may_occur = letter.search
        self._attempt_after = re.compile(rf"(?:{then})({_ATTEMPT})", flags)
        of = _ATTEMPT_TO_ITEM if ids is None else rf"{_ATTEMPT_TO_ITEM}|\s?[(（](?=[\w-]++[)）])"
        self._item_after = re.compile(rf"(?:{of})({first}{_REST_OF_ID}){_END}", flags)
        self._end = re.compile(_END)

    def find(self, text: str) -> Iterator[Reference]:
        """Yield each reference in a text."""
        position = 0
        while letter := self.may_occur(text, position):
            match = self._start.match(text, letter.start())
            found = match and (self._from_item(match) if match["item"] else self._from_attempt(match))
            position = found.span[1] if found else (match or letter).end()
            if found:
                yield found

    def _from_item(self, match: re.Match[str]) -> Reference | None:
        """Read a reference that begins with an item, as `B7` and `B7/A2` do."""
        name, text = match[0], match.string
        then = self._attempt_after.match(text, match.end())
        # The whole of `B7-A2` may itself be the id of an item.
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
        """Read a reference that begins with an attempt, as `A2` and `A2 of B7` do."""
        if self._ids is not None and match[0] in self._ids:
            return Reference(match[0], None, match.span(), match.span(), None)
        of = self._item_after.match(match.string, match.end())
        if not of or not self._is_item(of[1]):
            return Reference(None, _as_attempt(match[0]), match.span(), None, match.span())
        span = match.start(), of.end() + (of[0].lstrip()[0] in "(（")
        return Reference(of[1], _as_attempt(match[0]), span, of.span(1), match.span())

    def _is_item(self, name: str) -> bool:
        return name in (self._ids or ()) or _STANDARD_ID.match(name) is not None


def _as_attempt(written: str) -> str:
    return f"A{int(written[1:])}"


_VALUE_PARSER = ReferenceParser(None)


def reference_at(text: str) -> tuple[Reference, str] | None:
    """Return the reference that a text begins with, and the rest of the text."""
    text = _abbreviate_attempts(text)
    found = next(_VALUE_PARSER.find(text[:200]), None)
    return (found, text[found.span[1] :]) if found and found.span[0] == 0 else None


@lru_cache(maxsize=1024)
def listed_references(value: str) -> tuple[Reference, ...]:
    """Return the references that a value lists. In `A2, which showed that A1 is wrong`, that is A2 alone."""
    text = _normalise_value(value)
    found: list[Reference] = []
    for reference in _VALUE_PARSER.find(text):
        if found and not _LIST_SEPARATOR.fullmatch(
            _PARENTHESES.sub("", text[found[-1].span[1] : reference.span[0]])
        ):
            break
        if found and _begins_remark(text, found[-1], reference):
            break
        if found or reference.attempt or _STANDARD_ID.match(reference.item or ""):
            found.append(reference)
    return tuple(found)


def _begins_remark(text: str, last: Reference, reference: Reference) -> bool:
    """Return whether an earlier attempt begins a sentence, as A1 does in `A2; A1 was wrong`."""
    if reference.item or not (last.attempt and reference.attempt):
        return False
    has_words = re.match(r"\s*[^\W\d]", _PARENTHESES.sub("", text[reference.span[1] :]))
    return int(reference.attempt[1:]) < int(last.attempt[1:]) and has_words is not None


def is_unclear(value: str) -> bool:
    """Return whether a list of attempts is empty, has an item with no attempt, or ends beside an item's id."""
    listed = listed_references(value)
    if not listed or not all(each.attempt for each in listed):
        return True
    near = _NEAR_ID.match(_normalise_value(value), listed[-1].span[1]) if not listed[-1].item else None
    return near is not None and _STANDARD_ID.match(near[1]) is not None


def without_references(value: str) -> str:
    """Return a value without the attempts that it lists."""
    text = _normalise_value(value)
    for reference in reversed(listed_references(value)):
        text = text[: reference.span[0]] + text[reference.span[1] :] if reference.attempt else text
    return text


def read_attempts(value: str) -> list[str]:
    """Return the attempts that a value lists, each as `A2` or `B007/A2`."""
    return list(dict.fromkeys(str(each) for each in listed_references(value) if each.attempt))


def read_ids(value: str) -> list[str]:
    """Return the items in a value such as `B003, [T007](../todos/T007.md) (needs the new schema)`."""
    # A number alone is a ticket here, and not an attempt.
    if not re.search(r"[^\W\d]", value):
        return []
    text, found, end = _PARENTHESES.sub(" ", _normalise_value(value)), [], 0
    for reference in _VALUE_PARSER.find(text):
        name = reference.item or text[slice(*reference.span)]
        # Outside the list, an id of an unusual form could be a version or a product.
        in_list = _LIST_SEPARATOR.fullmatch(text[end : reference.span[0]]) and re.search(r"\d|^[BTI]-", name)
        if in_list or _STANDARD_ID.match(name):
            found.append(name)
            end = reference.span[1]
    return list(dict.fromkeys(found))


def words_beside_ids(value: str) -> list[str]:
    """Return what a value such as `B003, the vendor's contract` lists besides items and remarks on them."""
    text, found = LINK.sub(r"\2", without_struck_out(value[:2000])), []
    for clause in re.split(r"[;；\n]", _PARENTHESES.sub(" ", text.translate(str.maketrans("（）", "()")))):
        parts = _NEXT_IN_LIST.split(clause)
        words, in_remark = [""], False
        for separator, piece in zip(["", *parts[1::2]], parts[::2], strict=True):
            if read_ids(piece):
                words.append("")
                in_remark = _REMARK_AFTER_ID.search(piece) is not None
            elif not (in_remark := in_remark or _REMARK.match(piece) is not None):
                words[-1] += separator + piece if words[-1].strip() else piece
        found += [each.strip().removeprefix("- ") for each in words if re.search(r"\w", each)]
    return found


def _normalise_value(value: str) -> str:
    """Return a value without markup, and with each attempt in the form `A3`."""
    text = LINK.sub(_link_as_reference, unicodedata.normalize("NFKC", without_struck_out(value[:20000])))
    if re.fullmatch(r"[\d\s,、#]+", text):
        return re.sub(r"#?(\d+)", r"A\1", text)
    return _abbreviate_attempts(re.sub(r"[`*\[\]\\\"]|(?<![^\W_])_|_(?![^\W_])", "", text))


def _abbreviate_attempts(text: str) -> str:
    """Rewrite `Attempt 3` and `第3次尝试` as `A3`."""
    return _SPELLED_OUT_ATTEMPT.sub(lambda match: f"A{match[1] or match[2]}", text)


def _link_as_reference(match: re.Match[str]) -> str:
    """Return the label of a link. `[A2](B7.md#a2)` becomes `B7/A2`, an attempt of the linked item."""
    other = re.search(r"(?:^|[/\\])([^/\\]+)\.md(#[Aa]\d+)?$", match[3] or match[5] or "")
    is_item = other and (
        other[2] or (_STANDARD_ID.match(other[1]) and not re.search(r"[-_][Aa]\d", other[1]))
    )
    return f"{other[1]}/{match[2]}" if other and is_item and re.fullmatch(r"[Aa]\d+", match[2]) else match[2]
