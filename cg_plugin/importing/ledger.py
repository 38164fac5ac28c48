"""The ledger, `.imported.json`: what `import` has already taken, and a hash of each value that it wrote.

With it, a later run can tell an edit or a deletion from something new. Each entry is one line. The entries are spread
over 256 groups by their hash, with a label line before each group, so that two branches rarely add lines at the same
place. Every line ends with a comma, so the two sides of a conflict are still valid once its markers are removed.
"""

from __future__ import annotations

import hashlib
import json
import re
from dataclasses import dataclass, field

from pydantic import BaseModel, ValidationError

from cg_plugin.errors import UsageError
from cg_plugin.files.names import LEDGER
from cg_plugin.importing.drafts import IssueKind
from cg_plugin.model import Item, Section, Text
from cg_plugin.text import collapse_whitespace

_SCHEMA = 1
# The heading of a duplicate's report in the original's record.
OTHER_REPORT_HEADINGS = {"en": "Also reported as {}: {}", "zh": "另见报告 {}: {}"}
_OTHER_REPORT = re.compile(r"(?:Also reported as|另见报告) (\S+): ")
_CONFLICT_MARKER = re.compile(r"(?m)^(?:<{7}|={7}|>{7}|\|{7}).*\n")


class TakenCommit(BaseModel):
    commit: str
    # The key of the bug that it went to, and the number of the attempt.
    bug: str
    attempt: int
    # The signature of its change. It identifies a cherry-pick, a rebased commit, and a change that is applied again.
    change: int
    # A hash of its title.
    title: str
    is_revert: bool = False
    # If the commit also fixes other issues that have records, the number of its attempt in each, by the bug's key.
    also: dict[str, int] = {}


class TakenIssue(BaseModel):
    issue: str
    tracker: str
    kind: IssueKind | None = None
    is_confidential: bool = False
    url: str = ""
    # The host and the path of its repository, if it is in a forge's tracker.
    project: str = ""
    # The key of the bug that has its report, and whether the report is that bug's own or one of its other reports.
    bug: str = ""
    is_main: bool = False
    # These are as the tracker last gave them. The title is a hash.
    title: str = ""
    status: str | None = None
    opened: str = ""
    updated: str = ""
    closed: str = ""
    # How many reopenings its record has been given.
    reopenings: int = 0
    # The pull requests and commits that close it, according to the tracker.
    closed_by: list[str] = []


class TakenBug(BaseModel):
    bug: str
    issues: list[str]
    # The hash of each value as it was written, by a name such as "status" or "A1 cause".
    values: dict[str, str]
    tracker_status: str | None = None


class _File(BaseModel):
    entries: list[TakenCommit | TakenIssue | TakenBug | str]


@dataclass
class Ledger:
    commits: dict[str, TakenCommit] = field(default_factory=dict)
    bugs: dict[str, TakenBug] = field(default_factory=dict)
    issues: dict[str, TakenIssue] = field(default_factory=dict)

    def text(self) -> str:
        lines = [(f"{number:02x}", f'"{number:02x}"') for number in range(256)]
        by_hash = {issue_hash(key): entry for key, entry in self.issues.items()}
        for key, entry in (*self.commits.items(), *self.bugs.items(), *by_hash.items()):
            lines.append((key, entry.model_dump_json(exclude_defaults=True)))
        entries = "".join(f"{line},\n" for _, line in sorted(lines))
        return f'{{"schema": {_SCHEMA}, "entries": [\n{entries}"end"]}}\n'


def read_ledger(content: bytes | None) -> Ledger:
    if content is None:
        return Ledger()
    try:
        document = json.loads(_CONFLICT_MARKER.sub("", content.decode("utf-8-sig")))
        if document["schema"] != _SCHEMA:
            raise UsageError(f"{LEDGER} was written by a newer version of context-tree. Upgrade this one.")
        entries = _File.model_validate(document).entries
    except (ValueError, LookupError, TypeError, ValidationError):
        raise UsageError(
            f"{LEDGER} is damaged. Restore it from git: without it, deleted records would be imported again."
        ) from None
    return Ledger(
        {each.commit: each for each in entries if isinstance(each, TakenCommit)},
        {each.bug: each for each in entries if isinstance(each, TakenBug)},
        {each.issue: each for each in entries if isinstance(each, TakenIssue)},
    )


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:6]


def issue_hash(issue: str) -> str:
    """Return the key of a bug that an issue gave, in the same form as the key of a bug from a commit."""
    return hashlib.sha256(issue.encode(errors="replace")).hexdigest()[:10]


def value_hash(text: str) -> str | None:
    """Return the hash of a value, or None if it is empty. Spacing does not count."""
    return short_hash(collapse_whitespace(text)) if text else None


def value_hashes(item: Item) -> dict[str, str]:
    """Return a hash of each value of the kinds that `import` writes."""
    values: dict[str, Text | str | None] = {
        "title": item.title,
        "status": item.status,
        "symptoms": item.description,
    }
    values |= {each.key or each.name.lower(): each.value for each in item.fields if each.key != "status"}
    values |= {
        f"report {issue}": f"{each.title} {each.text}" for issue, each in other_reports_in(item).items()
    }
    for attempt in item.attempts:
        own: dict[str, Text | str | None] = {
            each.key or each.name.lower(): each.value for each in attempt.fields
        }
        own |= {
            "status": attempt.status,
            "cause": attempt.claim,
            "code": " ".join(ref.path for ref in attempt.code),
        }
        values |= {f"{attempt.id} {name}": value for name, value in own.items()}
    texts = {name: value.text if isinstance(value, Text) else value for name, value in values.items()}
    return {name: found for name, text in texts.items() if (found := value_hash(text or ""))}


def other_reports_in(item: Item) -> dict[str, Section]:
    """Return the sections that hold the reports of other issues, by their issue."""
    return {found[1]: each for each in item.sections if (found := _OTHER_REPORT.match(each.title))}
