"""Take snapshots and render pages without MkDocs, for tests that need hundreds of them."""

from pathlib import Path

import lxml.html

from cg_plugin.options import Options
from cg_plugin.search.documents import tree_documents
from cg_plugin.setup import Setup
from cg_plugin.site import HostSettings, Site, llms
from cg_plugin.site.catalog import Catalog
from cg_plugin.site.forge import Forge
from cg_plugin.site.locale import Locale
from cg_plugin.site.pages import all_pages
from cg_plugin.site.urls import Urls
from cg_plugin.snapshot import Depth, take_snapshot


def snapshot_of(root, since=None, **options):
    return take_snapshot(Setup.find(Options(tree=str(root), **options), Path()), Depth.PUBLISHED, since=since)


def site_of(snapshot, language="en"):
    catalog = Catalog(snapshot, Urls("", True), Locale(language))
    pages = all_pages(catalog)
    return Site(catalog, pages, HostSettings(Forge("https://git.example/r", None))), pages


def render_pages(site, pages):
    return {page.name: "".join(site.render(page, "")) for page in pages}


def digests_and_search_documents(site):
    return list(llms.digests(site, site.catalog.nodes)), list(tree_documents(site.catalog.tree))


def rendered_pages(root, language="en", **options):
    """Return the parsed HTML of every page of a tree, by the page's name."""
    site, pages = site_of(snapshot_of(root, **options), language)
    return {name: lxml.html.fromstring(html) for name, html in render_pages(site, pages).items()}


def item_page(root, item_id, **options):
    return rendered_pages(root, **options)[f"items/{item_id}"]
