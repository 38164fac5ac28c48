"""A file of accepted findings, so that only new ones fail. Entries hold no line, and so survive edits."""

from __future__ import annotations

import json
from collections import Counter
from pathlib import Path

from cg_plugin.checks.finding import Finding
from cg_plugin.errors import UsageError

Key = tuple[str, str, str]
_FIELDS = ("rule", "path", "message")


def key(finding: Finding) -> Key:
    return finding.rule, finding.path, finding.problem.message


def read_baseline(path: Path) -> Counter[Key]:
    try:
        data = json.loads(path.read_bytes())
        if data["schema"] != 1:
            raise UsageError(f"{path} is from a later version of context-tree. Upgrade to read it.")
        return Counter((str(row["rule"]), str(row["path"]), str(row["message"])) for row in data["findings"])
    except OSError as error:
        raise UsageError(f"Cannot read the baseline {path}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError) as error:
        place = f"{path}:{getattr(error, 'lineno', 1)}"
        raise UsageError(f"{place}: not a baseline. Write it again with 'check --write-baseline'.") from None


def baseline_text(findings: list[Finding]) -> str:
    rows = [dict(zip(_FIELDS, each, strict=True)) for each in sorted(map(key, findings))]
    return json.dumps({"schema": 1, "findings": rows}, ensure_ascii=False, indent=2) + "\n"
