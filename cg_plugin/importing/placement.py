"""Choose the node for each new bug, from the files that its fixes changed, or else from its component."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from cg_plugin.importing.drafts import BugDraft
from cg_plugin.model import Node, Tree

# The titles of the nodes from the root down to a bug's node. It is empty for the root.
Titles = tuple[str, ...]

# These folders say how a project is laid out, and not what its parts are.
_WRAPPER_FOLDERS = frozenset(
    "src source sources lib libs main java kotlin scala packages pkg internal crates".split()
)
# A folder is also skipped if it has this share of its parent's source files, like a project's only package.
_WRAPPER_SHARE = 0.9
# A node with more bugs than this is divided into its folders and files, where those have enough bugs of their own.
_MAX_BUGS, _MIN_BUGS, _MAX_DEPTH = 25, 3, 3
_UNNAMED_FILES = ("__init__", "__main__", "index", "main", "mod", "lib")


def place_bugs(
    bugs: Sequence[BugDraft],
    tree: Tree,
    known_files: Mapping[str, Sequence[Node]],
    source_files: Sequence[str],
) -> dict[BugDraft, Node | Titles]:
    """Return an existing node for each bug, or else the titles of the node that it should get.

    `known_files` has the node of every existing item that names each file.
    """
    layout, places = _Layout(source_files), dict[BugDraft, Node | Titles]()
    by_folder: dict[str, list[Node]] = {}
    for path, nodes in known_files.items():
        by_folder.setdefault(posixpath.dirname(path), []).extend(nodes)
    unplaced = {}
    for bug in bugs:
        files = sorted(
            (path for fix in bug.fixes for path in fix.files), key=lambda path: path not in layout.files
        )
        if not files:
            places[bug] = bug.report.component[:_MAX_DEPTH] if bug.report else ()
            continue
        votes = Counter(node.id for path in files[:1] for node in known_files.get(path, ()))
        votes = votes or Counter(node.id for path in files for node in known_files.get(path, ()))
        neighbours = by_folder.get(posixpath.dirname(files[0]))
        node = (
            tree.node(votes.most_common(1)[0][0])
            if votes
            else neighbours and _common_ancestor(tree, neighbours)
        )
        if node:
            places[bug] = node
        else:
            unplaced[bug] = layout.parts_of(files[0])
    return places | dict(_divide(unplaced, ()))


def _common_ancestor(tree: Tree, nodes: Sequence[Node]) -> Node:
    def ancestors(node: Node | None) -> list[str]:
        return [*ancestors(tree.node(node.parent)), node.id] if node else []

    paths = [ancestors(node) for node in {node.id: node for node in nodes}.values()]
    shared = [ids[0] for ids in zip(*paths, strict=False) if len(set(ids)) == 1]
    return tree.node(shared[-1] if shared else None) or tree.root


def _divide(parts: Mapping[BugDraft, Titles], titles: Titles) -> Iterator[tuple[BugDraft, Titles]]:
    """Place the bugs of the node with these titles in it or below it. The last of a bug's parts is its file."""
    depth, groups = len(titles), dict[str, dict[BugDraft, Titles]]()
    for bug, own in parts.items():
        groups.setdefault(own[depth] if depth < len(own) else "", {})[bug] = own
    # A folder whose bugs are mostly in one file, such as a component, is clearer in one piece.
    has_main_file = any(
        2 * len(group) > len(parts) and all(len(own) == depth + 1 for own in group.values())
        for group in groups.values()
    )
    is_divided = len(parts) > _MAX_BUGS and depth < _MAX_DEPTH and not (has_main_file and depth)
    for title, group in groups.items():
        is_top_folder = depth == 0 and any(len(own) > 1 for own in group.values())
        is_large = is_divided and len(group) >= _MIN_BUGS
        if title and (is_top_folder or is_large):
            yield from _divide(group, (*titles, title))
        else:
            yield from ((bug, titles) for bug in group)


class _Layout:
    """The folders of today's source files."""

    def __init__(self, files: Sequence[str]) -> None:
        self.files = frozenset(files)
        self._sizes = Counter(folder for path in files for folder in ("", *_folders_above(path)))
        # The parts of each folder and file by its bare name, for a file that has since been deleted.
        self._by_name: dict[str, Titles] = {}
        for parts in sorted(map(self.parts_of, files), key=len):
            for end in range(1, len(parts) + 1):
                self._by_name.setdefault(parts[end - 1].casefold(), parts[:end] + ("",) * (end < len(parts)))

    def parts_of(self, path: str) -> Titles:
        """Return the names of the folders that count, and then the name of the file, which may be ""."""
        *folders, name = path.split("/")
        stem = name.partition(".")[0]
        stem = "" if stem in _UNNAMED_FILES else stem
        if "/".join(folders) not in self._sizes:
            names = [each.casefold() for each in (*reversed(folders), stem) if each]
            found = next(filter(None, map(self._by_name.get, names)), None)
            if found:
                return found
        kept = (
            folder
            for folder in _folders_above(path)
            if folder in self._sizes and not self._is_wrapper(folder)
        )
        return (*map(posixpath.basename, kept), stem)

    def _is_wrapper(self, folder: str) -> bool:
        parent, name = posixpath.split(folder)
        return name.lower() in _WRAPPER_FOLDERS or self._sizes[folder] >= _WRAPPER_SHARE * self._sizes[parent]


def _folders_above(path: str) -> list[str]:
    return [path[:end] for end, character in enumerate(path) if character == "/"]
