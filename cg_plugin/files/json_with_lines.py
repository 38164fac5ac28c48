"""Parse JSON so that each object and each string value records its line number."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from cg_plugin.files.limits import JSON_DEPTH, RefusedError
from cg_plugin.messages import Message

_REMEDY = Message("unreadable-file.restore-json.remedy", "Restore it, or let Context Guard write it again.")
_STRING_OR_OBJECT_START = re.compile(r'"(?:[^"\\]++|\\.)*+"|\{')


class JsonObject(dict[str, Any]):
    # The line is 0 for an object that does not come from a file.
    line = 0


class JsonString(str):
    line: int

    def __new__(cls, text: str, line: int) -> JsonString:
        # JSON can express half of a surrogate pair, but such a string cannot be encoded for output.
        string = super().__new__(cls, text.encode(errors="replace").decode())
        string.line = line
        return string


def load(source: str) -> object:
    """Parse JSON, with `JsonObject` for objects and `JsonString` for string values. Raise `RefusedError` if invalid."""
    line_starts = [0, *(match.end() for match in re.finditer("\n", source))]
    with refusing_invalid_json(source, _REMEDY):
        # Each object becomes a tuple of pairs, which keeps repeated keys and is distinct from a list.
        data = json.loads(source, object_pairs_hook=tuple)
        lines = (
            bisect_right(line_starts, match.start()) for match in _STRING_OR_OBJECT_START.finditer(source)
        )
        return _with_lines(data, lines, 0)


def _with_lines(value: object, lines: Iterator[int], depth: int) -> object:
    """Convert a parsed value. `lines` yields the line of each object, key and string, in the order of the source."""
    if depth > JSON_DEPTH:
        raise RecursionError
    if isinstance(value, str):
        return JsonString(value, next(lines))
    if isinstance(value, list):
        return [_with_lines(element, lines, depth + 1) for element in value]
    if isinstance(value, tuple):
        result = JsonObject()
        result.line = next(lines)
        for key, member in value:
            next(lines)  # Skip the key's line.
            result[key] = _with_lines(member, lines, depth + 1)
        return result
    return value


@contextmanager
def refusing_invalid_json(source: str, remedy: Message) -> Iterator[None]:
    """Raise `RefusedError` if `source` has conflict markers, or if the block fails to parse it."""
    if marker := re.search(r"^<{7} ", source, re.MULTILINE):
        message = Message("merge-conflict.json", "A merge left conflict markers here.")
        raise RefusedError(message, remedy, source.count("\n", 0, marker.start()) + 1, "merge-conflict")
    try:
        yield
    except json.JSONDecodeError as error:
        message = Message("unreadable-file.json-syntax", "This is not JSON: {error}.", error=error.msg)
        raise RefusedError(message, remedy, error.lineno) from None
    except (RecursionError, ValueError):
        message = Message(
            "unreadable-file.json-value", "This JSON is nested too deeply, or contains an invalid value."
        )
        raise RefusedError(message, remedy) from None
