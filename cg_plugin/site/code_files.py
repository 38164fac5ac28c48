"""Each file that an attempt or a document names, and the page that has its row."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from cg_plugin.model import Attempt, CodeRef
from cg_plugin.site.urls import Urls, digest
from cg_plugin.site.views import DocumentView, ItemView, NodeView
from cg_plugin.snapshot import Snapshot
from cg_plugin.text import code_path, natural
from cg_plugin.tree.code_paths import CodePaths, code_refs

_TOUCHES_A_PAGE = 600


class Touch(NamedTuple):
    owner: ItemView | DocumentView | NodeView
    attempt: Attempt | None
    ref: CodeRef


@dataclass(frozen=True, eq=False)
class CodeFile:
    path: str
    # The name of its page: a large project has several.
    page: str
    anchor: str
    url: str
    touches: list[Touch]
    names: CodePaths

    @cached_property
    def items(self) -> list[ItemView]:
        return list(dict.fromkeys([owner for owner, _, _ in self.touches if isinstance(owner, ItemView)]))

    @cached_property
    def bugs(self) -> int:
        return sum(view.item.kind == "bug" for view in self.items)

    @cached_property
    def refuted(self) -> int:
        return len({(owner, each.id) for owner, each, _ in self.touches if each and each.status == "Refuted"})

    @cached_property
    def former_names(self) -> list[str]:
        """Those that git saw it have."""
        return sorted({self.names.recorded_path(ref) for _, _, ref in self.touches} - {self.path})

    @property
    def other_anchors(self) -> list[str]:
        """Its row is found by each name that a record gives it."""
        written = {code_path(ref.path) for _, _, ref in self.touches}
        return [_anchor(name) for name in sorted(written - {self.path})]

    @property
    def stories(self) -> list[list[Touch]]:
        """By attempt or document, which may name the file more than once."""
        return [
            list(group) for _, group in groupby(self.touches, lambda each: (each.owner, id(each.attempt)))
        ]


def code_files(
    snapshot: Snapshot, views: Mapping[str, ItemView | DocumentView | NodeView], urls: Urls
) -> dict[str, CodeFile]:
    """By the name that each has today, in the order in which they are first named. `views` are by path."""
    by_path: dict[str, list[Touch]] = {}
    for owner, attempt, ref in code_refs(snapshot.tree):
        if view := views.get(owner.path):
            by_path.setdefault(snapshot.code_paths.current_path(ref), []).append(Touch(view, attempt, ref))
    pages = _pages(by_path)
    return {
        path: _file(path, found, pages[path], urls, snapshot.code_paths) for path, found in by_path.items()
    }


def _pages(by_path: dict[str, list[Touch]]) -> dict[str, str]:
    numbers, number, size = {}, 1, 0
    for path in sorted(by_path, key=natural):
        if size and size + len(by_path[path]) > _TOUCHES_A_PAGE:
            number, size = number + 1, 0
        numbers[path] = number
        size += len(by_path[path])
    return {path: "code" if number == 1 else f"code/{own}" for path, own in numbers.items()}


def _anchor(path: str) -> str:
    return f"f-{digest(path, 10)}"


def _file(path: str, touches: list[Touch], page: str, urls: Urls, names: CodePaths) -> CodeFile:
    anchor = _anchor(path)
    return CodeFile(path, page, anchor, f"{urls.page(page)}#{anchor}", touches, names)
