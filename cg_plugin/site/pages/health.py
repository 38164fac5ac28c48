"""The Health page: the findings, grouped by rule, with links to the pages that they are about."""

from __future__ import annotations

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
        "address": partial(_address, site.catalog),
        "wording": Wording(site.locale.language),
    }


def _address(catalog: Catalog, finding: Finding | Location) -> str:
    """Return the URL of the file's page, with the anchor of the attempt if any, or else of its node's page."""
    if view := catalog.items.get(finding.path):
        attempts = view.item.attempts if view.item.part_at(finding.line) == 4 else []
        above = [attempt for attempt in attempts if attempt.location.line <= finding.line]
        return f"{view.url}#{above[-1].id.lower()}" if above else view.url
    path = finding.path
    while path not in catalog.addresses:
        path = names.parent(path)
    return catalog.addresses[path]
