"""The Health page: the findings, grouped by rule, with links to the pages that they are about."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from cg_plugin.checks import RULES
from cg_plugin.checks.finding import Finding
from cg_plugin.files import names
from cg_plugin.model import Location
from cg_plugin.site.catalog import Catalog
from cg_plugin.site.page import Page
from cg_plugin.site.wording import Wording

if TYPE_CHECKING:
    from cg_plugin.site import Site


def pages(catalog: Catalog) -> Iterator[Page]:
    report = catalog.snapshot.report
    yield Page(
        "health",
        catalog.locale("Health"),
        "health",
        tab="Health" if report.findings or report.accepted else None,
    )


def context(site: Site, page: Page) -> dict[str, Any]:
    report = site.snapshot.report
    groups: dict[tuple[bool, str, str], list[Finding]] = {}
    for accepted, findings in ((False, report.findings), (True, report.accepted)):
        for finding in findings:
            groups.setdefault((accepted, finding.severity, finding.rule), []).append(finding)
    return {
        "groups": sorted(groups.items()),
        "rules": RULES,
        "notices": report.sources.notices,
        "address": partial(_address, site.catalog, _records_in_one_file(site.catalog)),
        "wording": Wording(site.locale.language),
    }


def _records_in_one_file(catalog: Catalog) -> list[tuple[int, str]]:
    """If one file holds the whole tree, return the first line and the URL of each record in it, in order."""
    starts = [
        *(
            (view.node.location, view.url)
            for view in catalog.nodes.values()
            if view.node is not catalog.tree.unassigned
        ),
        *((view.item.location, view.url) for view in catalog.items.values()),
    ]
    return sorted((at.line, url) for at, url in starts if at.path == catalog.tree.capabilities.essential_file)


def _address(catalog: Catalog, records: list[tuple[int, str]], finding: Finding | Location) -> str:
    """Return the URL of the file's page, with the anchor of the attempt if any, or else of its node's page."""
    if finding.path == catalog.tree.capabilities.essential_file:
        count = bisect_right(records, finding.line, key=lambda record: record[0])
        return records[count - 1][1] if count else catalog.root.url
    if view := catalog.items.get(finding.path):
        attempts = view.item.attempts if view.item.part_at(finding.line) == 4 else []
        above = [attempt for attempt in attempts if attempt.location.line <= finding.line]
        return f"{view.url}#{above[-1].id.lower()}" if above else view.url
    path = finding.path
    while path not in catalog.addresses:
        path = names.parent(path)
    return catalog.addresses[path]
