"""Take snapshots and render pages without MkDocs, for tests that need hundreds of them."""

from pathlib import Path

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


def site_of(snapshot):
    catalog = Catalog(snapshot, Urls("", True), Locale("en"))
    pages = all_pages(catalog)
    return Site(catalog, pages, HostSettings(Forge("https://git.example/r", None))), pages


def render_pages(site, pages):
    return {page.name: "".join(site.render(page, "")) for page in pages}


def digests_and_search_documents(site):
    return list(llms.digests(site, site.catalog.nodes)), list(tree_documents(site.catalog.tree))
