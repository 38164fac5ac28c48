"""JSON in which each object and each text knows its line."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from json.scanner import py_make_scanner  # type: ignore[attr-defined]
from typing import Any

from cg_plugin.messages import Message
from cg_plugin.sources.limits import RefusedError

_REMEDY = Message("unreadable-file.restore-json.remedy", "Restore it, or let Context Guard write it again.")


class JsonObject(dict[str, Any]):
    # 0 for one that is in no file.
    line = 0


class JsonString(str):
    line: int

    def __new__(cls, text: str, line: int) -> JsonString:
        # Half a surrogate pair can be escaped in JSON, and cannot be written anywhere.
        words = super().__new__(cls, text.encode(errors="replace").decode())
        words.line = line
        return words


def load(source: str) -> object:
    starts = [0, *(match.end() for match in re.finditer("\n", source))]
    if marker := re.search(r"^<{7} ", source, re.MULTILINE):
        message = Message("merge-conflict.json", "A merge left conflict markers here.")
        raise RefusedError(message, _REMEDY, bisect_right(starts, marker.start()), "merge-conflict")
    decoder: Any = json.JSONDecoder(object_pairs_hook=JsonObject)
    parse_object, parse_string = decoder.parse_object, decoder.parse_string

    def placed_object(place: tuple[str, int], *rest: Any) -> tuple[JsonObject, int]:
        found, end = parse_object(place, *rest)
        found.line = bisect_right(starts, place[1] - 1)
        return found, end

    def placed_words(text: str, start: int, strict: bool) -> tuple[JsonString, int]:
        found, end = parse_string(text, start, strict)
        return JsonString(found, bisect_right(starts, start)), end

    decoder.parse_object, decoder.parse_string = placed_object, placed_words
    decoder.scan_once = py_make_scanner(decoder)
    try:
        return decoder.decode(source)
    except json.JSONDecodeError as error:
        message = Message("unreadable-file.json-syntax", "This is not JSON: {error}.", error=error.msg)
        raise RefusedError(message, _REMEDY, error.lineno) from None
    except (RecursionError, ValueError):
        message = Message(
            "unreadable-file.json-value", "This JSON is nested too deeply, or contains an invalid value."
        )
        raise RefusedError(message, _REMEDY) from None
