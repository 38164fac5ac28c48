"""What the checks found in one tree."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from cg_plugin.checks.baseline import BaselineEntry
from cg_plugin.checks.finding import Finding
from cg_plugin.model import SourceFiles
from cg_plugin.setup import Setup

_FAILING = {"error": ("error",), "warning": ("error", "warning"), "never": ()}
# These rules prevent leaks, so their errors fail the build whatever `fail_on` says.
_LEAK_RULES = ("secret", "unmatched-exclude")


@dataclass(frozen=True)
class Report:
    setup: Setup
    sources: SourceFiles
    findings: Sequence[Finding] = ()
    # Findings that the baseline accepts, and baseline entries that no longer match a finding.
    accepted: Sequence[Finding] = ()
    stale: Sequence[BaselineEntry] = ()

    def count(self, severity: str) -> int:
        return sum(finding.severity == severity for finding in self.findings)

    @property
    def failed(self) -> bool:
        failing = _FAILING[self.setup.options.fail_on]
        return any(
            f.severity in failing or (f.rule in _LEAK_RULES and f.severity == "error") for f in self.findings
        )
