"""Where a record's links and ids lead in the site."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Mapping
from functools import cache
from html import escape
from typing import TYPE_CHECKING
from urllib.parse import unquote

from cg_plugin.markdown.link_syntax import IMAGES, is_relative
from cg_plugin.model import CodeRef, Item, Location
from cg_plugin.parse.code_index import PLACE, code_ref
from cg_plugin.parse.prose import definitions_of
from cg_plugin.parse.reference import Reference, ReferenceParser
from cg_plugin.site.attachments import PICTURE
from cg_plugin.site.catalog import Catalog
from cg_plugin.site.forge import Forge
from cg_plugin.site.headings import anchors, slug
from cg_plugin.site.urls import digest
from cg_plugin.sources import names
from cg_plugin.sources.files import link_candidates
from cg_plugin.text import unescape

_EXTERNAL = re.compile(r"(?:https?://|mailto:|ftp://)[^\x00-\x1f]+$", re.IGNORECASE)

if TYPE_CHECKING:
    from cg_plugin.markdown.scope import Definitions


class Links:
    """`elsewhere` has the address of each file that is linked to and that another part of the site publishes."""

    def __init__(self, catalog: Catalog, forge: Forge, elsewhere: Mapping[str, str]) -> None:
        self.catalog, self.forge, self.elsewhere = catalog, forge, elsewhere
        self.sources, self.attachments = catalog.tree.sources, catalog.attachments
        self.tree_in_repository = catalog.snapshot.setup.folder_in_repository()
        self.references = ReferenceParser(catalog.tree.items_by_id)
        self.definitions = cache(lambda path: definitions_of(self.sources.texts.get(path, "")))
        self._anchors = cache(lambda view: set(anchors(view.document.headings)))

    def url(self, path: str, fragment: str = "") -> str | None:
        """The page or file for a path from the tree: ours, the host's, or the repository's."""
        catalog = self.catalog
        view, other = catalog.items.get(path), catalog.documents.get(path)
        if view and (match := re.match(r"[Aa]\d{1,6}\b", fragment)) and view.item.attempt(match[0].upper()):
            return f"{view.url}#{match[0].lower()}"
        if other and slug(unquote(fragment)) in self._anchors(other):
            return f"{other.url}#{slug(unquote(fragment))}"
        if path in catalog.addresses:
            return catalog.addresses[path]
        if names.PRIVATE.intersection(path.split("/")) or path in self.sources.unreadable:
            return None
        found = self.elsewhere.get(path) or self.source_url(path)
        return f"{found.partition('#')[0]}#{fragment}" if found and fragment else found

    def source_url(self, path: str, line: int | None = None) -> str | None:
        return self.forge.file(posixpath.join(self.tree_in_repository, path), str(line) if line else None)

    def code_url(self, ref: CodeRef, revision: str | None = None) -> str | None:
        """At a revision, or else under the name that its file has today."""
        if ref.target and _EXTERNAL.match(ref.target):
            return ref.target
        if ref.target and is_relative(ref.target):
            written = next(link_candidates(ref.location.path, ref.target))
            if written.startswith("../") and (
                url := self.forge.file(f"{self.tree_in_repository or '.'}/{written}", ref.lines, revision)
            ):
                return url
        known = self.catalog.snapshot.code_paths
        return self.code_file_url(
            known.recorded_path(ref) if revision else known.current_path(ref), ref.lines, revision
        )

    def code_file_url(self, path: str, lines: str | None = None, revision: str | None = None) -> str | None:
        """For a path from the code root."""
        prefix = self.catalog.snapshot.setup.code_prefix
        is_relative_path = prefix and not re.match(r"[A-Za-z]:|/|~|\w+://", path)
        return self.forge.file(f"{prefix}/{path}" if is_relative_path else path, lines, revision)

    def image(self, path: str, alt: str) -> str | None:
        if not path.lower().endswith(IMAGES):
            return None
        is_attached = path in self.attachments.names
        if is_attached and path.lower().endswith(".svg"):
            source = self.attachments.svg_attribute(path)
        else:
            url = self.catalog.addresses[path] if is_attached else self.elsewhere.get(path)
            source = url and f'src="{escape(url)}"'
        return f'{PICTURE} {source} alt="{alt}" loading="lazy">' if source else None

    def unshown(self, path: str | None) -> str:
        """A note, if this is a picture outside the tree that nobody publishes."""
        if not (path and path.startswith("../") and path.lower().endswith(IMAGES)) or path in self.elsewhere:
            return ""
        locale = self.catalog.locale
        words = locale("This picture lies outside the tree, and is not published.")
        return f' <span class="ct-notice" lang="{locale.language}">{words}</span>'


class Linker:
    """The links of the text in one file. `item` is the one that a bare `A2` belongs to."""

    def __init__(self, links: Links, path: str, item: Item | None, here: bool = False) -> None:
        self.links, self.catalog, self.path, self.item = links, links.catalog, path, item
        # On the item's own page an attempt is a bare anchor, which works wherever the page is opened from.
        self.own_url = "" if here or not item else links.catalog.items[item.path].url

    @property
    def definitions(self) -> Definitions:
        return self.links.definitions(self.path)

    def url(self, target: str) -> str | None:
        """None leaves the link as typed."""
        if _EXTERNAL.match(target):
            return unescape(target).replace("&amp;", "&")
        path = self.path if target[:1] == "#" else self._file(target)
        return None if path is None else self.links.url(path, target.partition("#")[2])

    def image(self, target: str, alt: str) -> str | None:
        path = self._file(target)
        return self.links.image(path, alt) if path else None

    def unshown(self, target: str) -> str:
        return self.links.unshown(self._file(target))

    def footnote_id(self, label: str) -> str:
        return f"note-{digest(f'{self.path} {label}')}"

    def footnote_url(self, label: str) -> str:
        page = self.own_url if self.item else self.catalog.addresses.get(self.path, "").partition("#")[0]
        return f"{page}#{self.footnote_id(label)}"

    def place(self, words: str) -> str | None:
        """In a document, `path:line` is a link."""
        if self.item or len(words) > 400 or not PLACE.fullmatch(words):
            return None
        ref = code_ref(words, "", None, Location(self.path, 1))
        file = self.catalog.files.get(self.catalog.snapshot.code_paths.current_path(ref))
        return self.links.code_url(ref) or (file.url if file else None)

    def mentions(
        self, text: str, unbroken: Callable[[int, int], bool] | None = None
    ) -> list[tuple[int, int, str]]:
        """The start, end and address of each stretch that becomes a link, in order."""
        if not self.links.references.may_occur(text) and (self.item or ":" not in text):
            return []
        found = [link for each in self.links.references.find(text) for link in self._mention(each, unbroken)]
        if self.item or ":" not in text:
            return found
        places = [(*match.span(), url) for match in PLACE.finditer(text) if (url := self.place(match[0]))]
        apart: list[tuple[int, int, str]] = []
        for link in sorted(found + places):
            apart += [link] if not apart or apart[-1][1] <= link[0] else []
        return apart

    def _mention(
        self, reference: Reference, unbroken: Callable[[int, int], bool] | None
    ) -> list[tuple[int, int, str]]:
        catalog, own = self.catalog, self.item
        view = catalog.find(reference.item, own) if reference.item else own and catalog.items[own.path]
        if not view:
            return []
        page = self.own_url if view.item is own else view.url
        if reference.attempt_span and view.item.attempt(reference.attempt or ""):
            url = f"{page}#{(reference.attempt or '').lower()}"
            if not unbroken or unbroken(*reference.span):
                return [(*reference.span, url)]
            return [
                (*span, url) for span in sorted(filter(None, (reference.item_span, reference.attempt_span)))
            ]
        if view.id in catalog.shared and not (own and own.node == view.item.node):
            page = catalog.urls.page(catalog.shared[view.id])
        return [(*reference.item_span, page)] if reference.item_span and page else []

    def _file(self, target: str) -> str | None:
        return self.catalog.snapshot.references.links.get((self.path, target))
