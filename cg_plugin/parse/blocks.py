"""The stretches that an item is divided into: its sections, and in each what it says of one attempt."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from cg_plugin.parse.outline import Heading


class Region(NamedTuple):
    """A section: `number` is 0 for one that the format does not define."""

    number: int
    heading: Heading
    end: int


@dataclass(slots=True)
class Block:
    """What one section says of one attempt. `first` is the rest of an entry's own line."""

    number: int
    at: int
    start: int
    end: int
    first: str | None = None
    words: str = ""
    target: str | None = None
    # That of its heading. None for an entry of a list.
    level: int | None = None
