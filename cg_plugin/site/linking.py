"""Resolve the links, ids and code locations in records to URLs."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Mapping
from functools import cache
from html import escape
from typing import TYPE_CHECKING
from urllib.parse import unquote

from cg_plugin.files import names
from cg_plugin.files.reader import link_candidates
from cg_plugin.markdown.link_syntax import IMAGES, is_relative
from cg_plugin.model import CodeRef, Item, Location
from cg_plugin.parse.code_index import PLACE, code_ref
from cg_plugin.parse.prose import definitions_of
from cg_plugin.parse.reference import Reference, ReferenceParser
from cg_plugin.site.attachments import PICTURE
from cg_plugin.site.catalog import Catalog
from cg_plugin.site.forge import Forge
from cg_plugin.site.forge_mentions import ForgeMentions
from cg_plugin.site.headings import anchors, slug
from cg_plugin.site.urls import digest
from cg_plugin.text import unescape

_EXTERNAL = re.compile(r"(?:https?://|mailto:|ftp://)[^\x00-\x1f]+$", re.IGNORECASE)

if TYPE_CHECKING:
    from cg_plugin.markdown.scope import Definitions


class Links:
    """Resolves paths to URLs for a whole tree. `external_urls` is as in `HostSettings`."""

    def __init__(self, catalog: Catalog, forge: Forge, external_urls: Mapping[str, str]) -> None:
        self.catalog, self.forge, self.external_urls = catalog, forge, external_urls
        self.sources, self.attachments = catalog.tree.sources, catalog.attachments
        self.tree_in_repository = catalog.snapshot.setup.folder_in_repository()
        self.references = ReferenceParser(catalog.tree.items_by_id)
        self.definitions = cache(lambda path: definitions_of(self.sources.texts.get(path, "")))
        self.forge_mentions = ForgeMentions(forge, catalog.snapshot.history.branch_commits)
        self._anchors = cache(lambda view: set(anchors(view.document.headings)))

    def url(self, path: str, fragment: str = "") -> str | None:
        """Return the URL for a path relative to the tree: in the tree's pages, the host site or the repository."""
        catalog = self.catalog
        view, document = catalog.items.get(path), catalog.documents.get(path)
        if view and (match := re.match(r"[Aa]\d{1,6}\b", fragment)) and view.item.attempt(match[0].upper()):
            return f"{view.url}#{match[0].lower()}"
        if document and slug(unquote(fragment)) in self._anchors(document):
            return f"{document.url}#{slug(unquote(fragment))}"
        if path in catalog.addresses:
            return catalog.addresses[path]
        if names.PRIVATE.intersection(path.split("/")) or path in self.sources.unreadable:
            return None
        found = self.external_urls.get(path) or self.source_url(path)
        return f"{found.partition('#')[0]}#{fragment}" if found and fragment else found

    def source_url(self, path: str, line: int | None = None) -> str | None:
        """Return the forge's URL for a path relative to the tree, unless the file is not in the repository."""
        if path in self.sources.elsewhere:
            return None
        return self.forge.file(posixpath.join(self.tree_in_repository, path), str(line) if line else None)

    def code_url(self, ref: CodeRef, revision: str | None = None) -> str | None:
        """Return the URL of the referenced code at a revision, or else under the file's current name."""
        if ref.target and _EXTERNAL.match(ref.target):
            return ref.target
        if ref.target and is_relative(ref.target):
            written = next(link_candidates(ref.location.path, ref.target))
            if written.startswith("../") and (
                url := self.forge.file(f"{self.tree_in_repository or '.'}/{written}", ref.lines, revision)
            ):
                return url
        code_paths = self.catalog.snapshot.code_paths
        return self.code_file_url(
            code_paths.recorded_path(ref) if revision else code_paths.current_path(ref), ref.lines, revision
        )

    def code_file_url(self, path: str, lines: str | None = None, revision: str | None = None) -> str | None:
        """Return the forge's URL for a path relative to the code root."""
        prefix = self.catalog.snapshot.setup.code_prefix
        is_relative_path = prefix and not re.match(r"[A-Za-z]:|/|~|\w+://", path)
        return self.forge.file(f"{prefix}/{path}" if is_relative_path else path, lines, revision)

    def image(self, path: str, alt: str) -> str | None:
        """Return an <img> tag, or None if the file is not a published image. `alt` must already be escaped."""
        if not path.lower().endswith(IMAGES):
            return None
        is_attached = path in self.attachments.names
        if is_attached and path.lower().endswith(".svg"):
            source = self.attachments.svg_attribute(path)
        else:
            url = self.catalog.addresses[path] if is_attached else self.external_urls.get(path)
            source = url and f'src="{escape(url)}"'
        return f'{PICTURE} {source} alt="{alt}" loading="lazy">' if source else None

    def unpublished_notice(self, path: str | None) -> str:
        """Return a notice if the path is an unpublished image outside the tree, or else an empty string."""
        is_outside_image = path and path.startswith("../") and path.lower().endswith(IMAGES)
        if not is_outside_image or path in self.external_urls:
            return ""
        locale = self.catalog.locale
        text = locale("This picture is outside the tree and is not published.")
        return f' <span class="ct-notice" lang="{locale.language}">{text}</span>'


class Linker:
    """Resolves the links in the text of one file. An attempt id on its own, such as `A2`, refers to `item`."""

    def __init__(self, links: Links, path: str, item: Item | None, on_item_page: bool = False) -> None:
        self.links, self.catalog, self.path, self.item = links, links.catalog, path, item
        # On the item's own page, a link to an attempt is only a fragment, which works at any URL.
        self.item_url = "" if on_item_page or not item else links.catalog.items[item.path].url

    @property
    def definitions(self) -> Definitions:
        return self.links.definitions(self.path)

    def url(self, target: str) -> str | None:
        """Return the URL for a link's target, or None if the link should be shown as its source text."""
        if _EXTERNAL.match(target):
            return unescape(target).replace("&amp;", "&")
        path = self.path if target[:1] == "#" else self._target_path(target)
        return None if path is None else self.links.url(path, target.partition("#")[2])

    def image(self, target: str, alt: str) -> str | None:
        path = self._target_path(target)
        return self.links.image(path, alt) if path else None

    def unpublished_notice(self, target: str) -> str:
        return self.links.unpublished_notice(self._target_path(target))

    def footnote_id(self, label: str) -> str:
        return f"note-{digest(f'{self.path} {label}')}"

    def footnote_url(self, label: str) -> str:
        page = self.item_url if self.item else self.catalog.addresses.get(self.path, "").partition("#")[0]
        return f"{page}#{self.footnote_id(label)}"

    def code_location_url(self, text: str) -> str | None:
        """Return the URL for text such as `src/cart.py:12`. Such text is linked only outside items."""
        if self.item or len(text) > 400 or not PLACE.fullmatch(text):
            return None
        ref = code_ref(text, "", None, Location(self.path, 1))
        file = self.catalog.files.get(self.catalog.snapshot.code_paths.current_path(ref))
        return self.links.code_url(ref) or (file.url if file else None)

    def code_span_url(self, text: str) -> str | None:
        """Return the URL for inline code that is only a commit's hash or a code location."""
        return self.links.forge_mentions.commit_url(text) or self.code_location_url(text)

    def mentions(
        self, text: str, is_contiguous: Callable[[int, int], bool] | None = None
    ) -> list[tuple[int, int, str]]:
        """Return the start, end and URL of each id, code location, issue or commit in the text, in order.

        `is_contiguous` tells whether a range can be one link, which it cannot if it crosses markup.
        """
        references = self.links.references.find(text) if self.links.references.may_occur(text) else ()
        found = [link for each in references for link in self._reference_links(each, is_contiguous)]
        if not self.item and ":" in text:
            found += (
                (*match.span(), url)
                for match in PLACE.finditer(text)
                if (url := self.code_location_url(match[0]))
            )
        found += self.links.forge_mentions.find(text, self.item)
        non_overlapping: list[tuple[int, int, str]] = []
        for start, end, url in sorted(found):
            if not non_overlapping or non_overlapping[-1][1] <= start:
                non_overlapping.append((start, end, url))
        return non_overlapping

    def _reference_links(
        self, reference: Reference, is_contiguous: Callable[[int, int], bool] | None
    ) -> list[tuple[int, int, str]]:
        """Return the links for one reference. `B1/A2` gives two links if it is not contiguous."""
        catalog, item = self.catalog, self.item
        view = catalog.find(reference.item, item) if reference.item else item and catalog.items[item.path]
        if not view:
            return []
        page = self.item_url if view.item is item else view.url
        if reference.attempt_span and view.item.attempt(reference.attempt or ""):
            url = f"{page}#{(reference.attempt or '').lower()}"
            if not is_contiguous or is_contiguous(*reference.span):
                return [(*reference.span, url)]
            return [
                (*span, url) for span in sorted(filter(None, (reference.item_span, reference.attempt_span)))
            ]
        if view.id in catalog.shared_ids and not (item and item.node == view.item.node):
            page = catalog.urls.page(catalog.shared_ids[view.id])
        return [(*reference.item_span, page)] if reference.item_span and page else []

    def _target_path(self, target: str) -> str | None:
        return self.catalog.snapshot.references.links.get((self.path, target))
