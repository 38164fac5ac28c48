"""Collect the source files that records mention, and assign each to a Code page."""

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

_MENTIONS_PER_PAGE = 600


class FileMention(NamedTuple):
    """One reference to a source file, from an attempt, a document or a node."""

    owner: ItemView | DocumentView | NodeView
    attempt: Attempt | None
    ref: CodeRef


@dataclass(frozen=True, eq=False)
class CodeFile:
    """A source file with all its mentions. It is one row on a Code page."""

    path: str
    # This is the name of the Code page that has the row. A large project has several such pages.
    page: str
    anchor: str
    url: str
    mentions: list[FileMention]
    names: CodePaths

    @cached_property
    def items(self) -> list[ItemView]:
        return list(dict.fromkeys([owner for owner, _, _ in self.mentions if isinstance(owner, ItemView)]))

    @cached_property
    def bug_count(self) -> int:
        return sum(view.item.kind == "bug" for view in self.items)

    @cached_property
    def refuted_count(self) -> int:
        return len(
            {(owner, each.id) for owner, each, _ in self.mentions if each and each.status == "Refuted"}
        )

    @cached_property
    def former_names(self) -> list[str]:
        """The names that the file had before git saw it renamed."""
        return sorted({self.names.recorded_path(ref) for _, _, ref in self.mentions} - {self.path})

    @property
    def other_anchors(self) -> list[str]:
        """The anchors for the other names by which records refer to the file, which lead to the same row."""
        written = {code_path(ref.path) for _, _, ref in self.mentions}
        return [_anchor(name) for name in sorted(written - {self.path})]

    @property
    def mention_groups(self) -> list[list[FileMention]]:
        """The mentions, grouped by the attempt, document or node that makes them."""
        return [
            list(group) for _, group in groupby(self.mentions, lambda each: (each.owner, id(each.attempt)))
        ]


def code_files(
    snapshot: Snapshot, views: Mapping[str, ItemView | DocumentView | NodeView], urls: Urls
) -> dict[str, CodeFile]:
    """Return the files keyed by their current path, in order of first mention. `views` is keyed by path."""
    by_path: dict[str, list[FileMention]] = {}
    for owner, attempt, ref in code_refs(snapshot.tree):
        if view := views.get(owner.path):
            by_path.setdefault(snapshot.code_paths.current_path(ref), []).append(
                FileMention(view, attempt, ref)
            )
    pages = _paginate(by_path)
    return {
        path: _file(path, found, pages[path], urls, snapshot.code_paths) for path, found in by_path.items()
    }


def _paginate(by_path: dict[str, list[FileMention]]) -> dict[str, str]:
    """Return the name of each file's page. If they need more than one page, `code` is only an index."""
    numbers, number, size = {}, 1, 0
    for path in sorted(by_path, key=natural):
        if size and size + len(by_path[path]) > _MENTIONS_PER_PAGE:
            number, size = number + 1, 0
        numbers[path] = number
        size += len(by_path[path])
    return {path: "code" if number == 1 else f"code/{page}" for path, page in numbers.items()}


def _anchor(path: str) -> str:
    return f"f-{digest(path, 10)}"


def _file(path: str, mentions: list[FileMention], page: str, urls: Urls, names: CodePaths) -> CodeFile:
    anchor = _anchor(path)
    return CodeFile(path, page, anchor, f"{urls.page(page)}#{anchor}", mentions, names)
