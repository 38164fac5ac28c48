"""Look up what an attempt cites in its `Commit:`, `Test:` and `Verified:` fields."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cg_plugin.model import Attempt, Field, Item, Tree
from cg_plugin.parse.cited_values import (
    COMMIT,
    LIST_MARKER,
    REMOVED,
    CitedTest,
    read_commits,
    read_revisions,
    read_tests,
)
from cg_plugin.parse.field_table import spec_of


def citation_key(field: Field) -> str | None:
    """Return the key of a citation, such as "commit", if the field has both its name and its form of value."""
    spec = spec_of(field)
    return spec.key if spec and spec.kind.is_citation else None


def citing_attempts(tree: Tree) -> Iterator[tuple[Item, Attempt]]:
    """Yield the attempts that have any citation."""
    return ((item, attempt) for item, attempt in tree.attempts() if any(map(citation_key, attempt.fields)))


def cited_fields(record: Item | Attempt, key: str) -> list[Field]:
    """Return a record's citations of one kind, such as "commit"."""
    return [field for field in record.fields if citation_key(field) == key]


def cited_commits(attempt: Attempt) -> list[tuple[Field, str]]:
    """Return each hash that an attempt cites, with its field."""
    return [(field, name) for field in cited_fields(attempt, "commit") for name in read_commits(field.value)]


def cited_tests(attempt: Attempt) -> list[tuple[Field, CitedTest]]:
    """Return each test that an attempt cites, with its field."""
    return [(field, test) for field in cited_fields(attempt, "test") for test in read_tests(field.value)]


def runnable_tests(attempt: Attempt) -> list[str]:
    """Return the tests that an attempt cites, as written, except those that it says are gone."""
    return [test.text for field, test in cited_tests(attempt) if not field.value.endswith(REMOVED)]


def verified_range(attempt: Attempt) -> tuple[Field, str, str] | None:
    """Return the `Verified:` field, the revision at which the tests failed, and the one at which they passed."""
    for field in cited_fields(attempt, "verified"):
        if revisions := read_revisions(field.value):
            return field, *revisions
    return None


def is_only_citations(field: Field) -> bool:
    """Return whether a field is a citation with no other words in its value."""
    key, rest = citation_key(field), LIST_MARKER.sub("", field.value)
    if key == "test":
        for test in read_tests(field.value):
            rest = rest.replace(test.text, "").removesuffix(REMOVED)
    elif key in ("commit", "verified") and "://" not in rest:
        rest = COMMIT.sub("", rest)
    return key is not None and not re.search(r"[^\W_]", rest)
