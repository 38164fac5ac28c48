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
from cg_plugin.model import Item, Text
from cg_plugin.text import collapse_whitespace

LEDGER = ".imported.json"
_SCHEMA = 1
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


class TakenBug(BaseModel):
    bug: str
    issues: list[str]
    # The hash of each value as it was written, by a name such as "status" or "A1 cause".
    values: dict[str, str]


class _File(BaseModel):
    entries: list[TakenCommit | TakenBug | str]


@dataclass
class Ledger:
    commits: dict[str, TakenCommit] = field(default_factory=dict)
    bugs: dict[str, TakenBug] = field(default_factory=dict)

    def text(self) -> str:
        lines = [(f"{number:02x}", f'"{number:02x}"') for number in range(256)]
        lines += [(key, entry.model_dump_json(exclude_defaults=True)) for key, entry in self.commits.items()]
        lines += [(key, entry.model_dump_json()) for key, entry in self.bugs.items()]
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
    )


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:6]


def value_hashes(item: Item) -> dict[str, str]:
    """Return a hash of each value of the kinds that `import` writes. Spacing does not count."""
    values: dict[str, Text | str | None] = {
        "title": item.title,
        "status": item.status,
        "symptoms": item.description,
    }
    values |= {each.key or each.name.lower(): each.value for each in item.fields if each.key != "status"}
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
    return {name: short_hash(collapse_whitespace(text)) for name, text in texts.items() if text}
