"""Tell source files from tests and documentation by their paths."""

from __future__ import annotations

import re

JAVASCRIPT = (".js", ".jsx", ".ts", ".tsx", ".mjs", ".cjs", ".mts", ".cts")

_TEST_FOLDER = re.compile(
    r"(?:^|/)(?:tests?|specs?|e2e|__tests__|__mocks__|__snapshots__|__fixtures__|testdata|fixtures)/"
)
_TEST_NAME = re.compile(
    r"(?:^|/)(?:test_[^/]*|tests?\.\w+|conftest\.py)$|(?:[._-](?:test|spec)s?|[a-z]Tests?)\.\w+(?:\.snap)?$"
)
_DOCUMENTATION = re.compile(
    r"(?i)^(?:docs?|documentation)/|(?:^|/)(?:changelogs?(?:\.d)?|\.changeset|newsfragments|news\.d)/"
    r"|(?:^|/)(?:readme|changelog|changes|history|news|releases?|release[-_]?notes|authors|contributors|license)"
    r"(?:(?:[._-][\w.-]*)?\.(?:md|rst|txt|adoc|xml))?$"
)
_PROSE_SUFFIXES = (".md", ".mdx", ".markdown", ".rst", ".adoc")


def has_test_name(path: str) -> bool:
    """Return whether the file's own name marks it as a test, wherever it lies."""
    return _TEST_NAME.search(path) is not None


def folder_of_tests(path: str) -> str | None:
    """Return the outermost folder above the file whose name suggests tests or test data, such as `web/tests/`."""
    match = _TEST_FOLDER.search(path)
    return path[: match.end()] if match else None


def is_test_file(path: str) -> bool:
    """Return whether the path looks like a test, a test helper or test data."""
    return has_test_name(path) or folder_of_tests(path) is not None


def is_documentation(path: str) -> bool:
    """Return whether the file is part of the manual, a README, a changelog or a news fragment."""
    return _DOCUMENTATION.search(path) is not None


def is_prose(path: str) -> bool:
    """Return whether the file is in a format for documents. Such a file may still be a program's template."""
    return path.lower().endswith(_PROSE_SUFFIXES)
