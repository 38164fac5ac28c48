"""Assign a URL to everything in a snapshot, and look up the links between those things."""

from __future__ import annotations

from collections.abc import Container
from functools import cached_property
from typing import NamedTuple

from markupsafe import Markup

from cg_plugin.files import names
from cg_plugin.model import Attempt, CodeRef, Item, Node
from cg_plugin.parse.citations import citing_attempts
from cg_plugin.proof.levels import FixState
from cg_plugin.releases import read_releases
from cg_plugin.search.similar import SimilarItems
from cg_plugin.site.attachments import Attachments
from cg_plugin.site.code_files import CodeFile, code_files
from cg_plugin.site.diffs import read_diffs
from cg_plugin.site.locale import Locale
from cg_plugin.site.release_sections import ReleaseSection, release_sections
from cg_plugin.site.urls import Urls, distinct, safe_name, safe_path
from cg_plugin.site.views import DocumentView, ItemView, NodeView
from cg_plugin.snapshot import Snapshot

ViewAttempt = tuple[ItemView, Attempt]


class MemoryView(NamedTuple):
    """A link to a node's Memory section. It has the attributes that a list of links reads from any view."""

    url: str
    label: Markup
    id: str = ""


class Catalog:
    """The views of a tree's nodes, items and documents. It does not change after it is constructed.

    `nodes`, `items` and `documents` are keyed by the path of their file. `host_paths` are files of the tree that
    the host site publishes itself.
    """

    def __init__(
        self, snapshot: Snapshot, urls: Urls, locale: Locale, host_paths: Container[str] = ()
    ) -> None:
        self.snapshot, self.urls, self.locale = snapshot, urls, locale
        self.tree = snapshot.tree
        tree = self.tree
        self._by_node = self._node_views()
        self.nodes = {view.node.path: view for view in self._by_node.values()}
        self.root = self._by_node[tree.root.id]
        ids = sorted(tree.items_by_id)
        page_by_id = dict(zip(ids, distinct([f"items/{safe_name(each)}" for each in ids], ids), strict=True))
        # This maps each id that several items share to the name of the page that lists those items.
        self.shared_ids = {
            each: page_by_id[each] for each, items in tree.items_by_id.items() if len(items) > 1
        }
        self.items = self._item_views(page_by_id)
        self.documents = self._document_views(host_paths)
        self._fill_nodes()
        self.files = code_files(snapshot, {**self.nodes, **self.documents, **self.items}, urls)
        self.releases, self.diffs = read_releases(snapshot), read_diffs(snapshot)
        self.release_sections = release_sections(self.releases, self.items, urls, locale)
        self.attachments = Attachments(
            tree, sorted(p for p in tree.sources.attachments if p not in host_paths)
        )
        # If no attempt cites a test or a commit, every resolved bug would be marked as asserted, so none is marked.
        self._has_citations = any(citing_attempts(tree))

    def fix_state(self, item: Item) -> FixState | None:
        return self.snapshot.proofs.fix_state(item) if self._has_citations else None

    def release_section(self, item: Item) -> ReleaseSection | None:
        """Return the section of the Releases pages that lists an item."""
        found = self.releases.by_item.get(item.path)
        return self.release_sections[found.release] if found else None

    def file(self, ref: CodeRef) -> CodeFile:
        return self.files[self.snapshot.code_paths.current_path(ref)]

    def node(self, node_id: str | None) -> NodeView:
        return self._by_node.get(node_id, self.root)

    def find(self, item_id: str, near: Item | None = None) -> ItemView | None:
        item = self.tree.find(item_id, near)
        return self.items[item.path] if item else None

    def refuters(self, item: Item, attempt: Attempt) -> list[tuple[str, ViewAttempt | None]]:
        """Return the name of each attempt that refutes this one, with that attempt if it exists."""
        named = self.snapshot.references.refuters_of(item, attempt).items()
        return [(name, (self.items[found[0].path], found[1]) if found else None) for name, found in named]

    def refutes(self, item: Item, attempt: Attempt) -> list[ViewAttempt]:
        """Return the attempts that this one refutes."""
        found = self.snapshot.references.refutes(item, attempt)
        return [(self.items[other.path], refuted) for other, refuted in found]

    def mentioned_in(self, item: Item) -> list[ItemView | DocumentView | MemoryView]:
        views = (
            self._memory_view(each)
            if isinstance(each, Node)
            else self.items.get(each.path) or self.documents.get(each.path)
            for each in self.snapshot.references.mentioned_in.get(item.path, ())
        )
        return [view for view in views if view]

    def _memory_view(self, node: Node) -> MemoryView:
        node_view = self.nodes[node.path]
        return MemoryView(f"{node_view.url}#memory", node_view.label + " › " + self.locale("Memory"))

    def similar_bugs(self, bug: Item) -> list[ItemView]:
        return [self.items[path] for path in self._similar_bugs.similar_to(bug.path)]

    @cached_property
    def _similar_bugs(self) -> SimilarItems:
        return SimilarItems([view.item for view in self.items.values() if view.item.kind == "bug"])

    @cached_property
    def addresses(self) -> dict[str, str]:
        """The URL for each file and folder of the tree, keyed by its path."""
        found, texts = {"": self.root.url}, self.tree.sources.texts
        for view in self.items.values():
            for attempt in view.item.attempts:
                for evidence in (*attempt.tests, *attempt.traces):
                    if evidence.file and evidence.file in texts and names.is_markdown(evidence.file):
                        found.setdefault(evidence.file, f"{view.url}#{attempt.id.lower()}")
        for path, node_view in self.nodes.items():
            folder = node_view.node.folder
            found |= dict.fromkeys(
                (path, folder, *(names.join(folder, n) for n in names.KIND_FOLDERS)), node_view.url
            )
            found |= {text.path: f"{node_view.url}#memory" for text in node_view.node.memory}
        found |= {path: view.url for path, view in self.items.items()}
        found |= {path: view.url for path, view in self.documents.items()}
        return found | {path: self.urls.file(name) for path, name in self.attachments.names.items()}

    def _node_views(self) -> dict[str | None, NodeView]:
        """Return the views keyed by node id. The unassigned folder has the key None, like its items' `node`."""
        tree = self.tree
        views: dict[str | None, NodeView] = {}
        named = [f"nodes/{safe_path(node.id)}" for node in tree.nodes]
        pairs = list(zip(tree.nodes, distinct(named, [node.id for node in tree.nodes]), strict=True))
        for node, name in [*pairs, *([(tree.unassigned, "unassigned")] if tree.unassigned else [])]:
            is_unassigned = node is tree.unassigned
            parent = views.get(tree.root.id if is_unassigned else node.parent or "")
            title = self.locale("Unassigned") if is_unassigned else node.title
            views[None if is_unassigned else node.id] = NodeView(
                node, name, self.urls.page(name), title, self.locale.label(title), parent, len(views)
            )
        return views

    def _item_views(self, page_by_id: dict[str, str]) -> dict[str, ItemView]:
        """Return the views keyed by path. If several items share an id, each page's name also includes the node."""
        items, history = self.tree.items, self.snapshot.history
        named = [
            f"{page_by_id[item.id]}/{self.node(item.node).name.removeprefix('nodes/')}"
            if item.id in self.shared_ids
            else page_by_id[item.id]
            for item in items
        ]
        return {
            item.path: ItemView(
                item,
                item.id,
                name,
                self.urls.page(name),
                self.node(item.node),
                history.dates(item),
                history.events(item),
                self.locale,
            )
            for item, name in zip(items, distinct(named, [item.path for item in items]), strict=True)
        }

    def _document_views(self, host_paths: Container[str]) -> dict[str, DocumentView]:
        documents = {each.path: each for each in self.tree.documents if each.path not in host_paths}
        named = distinct(
            [f"documents/{safe_path(path.rpartition('.')[0])}" for path in documents], [*documents]
        )
        return {
            path: DocumentView(
                each, name, self.urls.page(name), self.locale.label(each.title), self.node(each.node)
            )
            for (path, each), name in zip(documents.items(), named, strict=True)
        }

    def _fill_nodes(self) -> None:
        """Give each node its items, documents and children, and add up its totals."""
        for view in self.items.values():
            view.node_view.items.append(view)
            view.node_view.totals[view.item.kind, view.item.status] += 1
        for document in self.documents.values():
            document.node_view.documents.append(document)
        for node_view in self.nodes.values():
            if node_view.parent:
                node_view.parent.children.append(node_view)
        for node_view in reversed(self.nodes.values()):
            if node_view.parent:
                node_view.parent.totals.update(node_view.totals)
