"""Read the JSON report of Jest, which Vitest also writes."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cg_plugin.errors import UsageError
from cg_plugin.proof.reports.case import Case, message_in
from cg_plugin.text import code_path, nfc, without_colours


def read_jest(path: Path) -> list[Case]:
    try:
        return [case for file in json.loads(path.read_bytes())["testResults"] for case in _read_file(file)]
    except (ValueError, LookupError, TypeError):
        raise UsageError(f"{path}: this is not a report of Jest or Vitest.") from None


def _read_file(results: dict[str, Any]) -> Iterator[Case]:
    file, tests = code_path(results["name"]), results["assertionResults"]
    if results["status"] == "failed" and not any(test["status"] in ("passed", "failed") for test in tests):
        details = without_colours(results.get("message") or "")
        yield Case("failed", file=file, message=message_in(details), details=details)
    for test in tests:
        titles = tuple(nfc(title) for title in (*test["ancestorTitles"], test["title"]) if title)
        details = without_colours("\n".join(test.get("failureMessages") or ()))
        yield Case(
            test["status"] if test["status"] in ("passed", "failed") else "skipped",
            name=" ".join(titles) or "(no title)",
            titles=titles,
            file=file,
            message=message_in(details),
            details=details,
        )
