"""The type of the function with which a command shows the progress of an import."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Protocol, TypeVar

_T = TypeVar("_T")


class Progress(Protocol):
    def __call__(self, values: Iterable[_T], label: str, length: int) -> Iterator[_T]:
        """Yield the values, and show how many of them have been taken."""
        ...
