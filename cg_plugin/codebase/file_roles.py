"""Tell source files from tests and documentation by their paths."""

from __future__ import annotations

import re
from functools import lru_cache

JAVASCRIPT = (".js", ".jsx", ".ts", ".tsx", ".mjs", ".cjs", ".mts", ".cts")

_TEST_FOLDER = re.compile(
    r"(?i)(?:^|/)(?:(?:unit|integration|functional|e2e|android)?[-_]?tests?|testing|specs?|e2e|fixtures"
    r"|test[-_]?(?:data|utils?|helpers?|support|fixtures)|__(?:tests|mocks|snapshots|fixtures)__)/"
)
_TEST_NAME = re.compile(
    r"(?:^|/)(?:test_[^/]*|tests?\.\w+|conftest\.py|pytest\.ini|setupTests\.\w+|(?:jest|vitest)[.-](?:setup|config)[^/]*)$"
    r"|(?:[._-]tests?|[.-]specs?|[a-z]Tests?)\.\w+(?:\.snap)?$|_spec\.(?:rb|lua|[jt]sx?)$"
)
_DOCUMENTATION = re.compile(
    r"(?i)^(?:x?docs?|documentation)/"
    r"|(?:^|/)(?:changelogs?(?:\.d)?|\.changeset|newsfragments|news\.d)/(?!.*\.(?:py|[jt]sx?|go|java|rb|rs)$)"
    r"|(?:^|/)(?:readme|changelog|changes|history|news|releases?|release[-_]?notes|authors|contributors|license)"
    r"(?:(?:[._-][\w.-]*)?\.(?:md|rst|txt|adoc|xml))?$"
)
# Folders of code that is not the product, and hidden folders such as `.github`.
_AUXILIARY_FOLDER = re.compile(
    r"(?i)(?:^|/)(?:\.[^/]+|docs?|examples?|samples?|demos?|benchmarks?|vendor|third[-_]party|node_modules|dist)/"
    r"|^(?:build|ci|requirements)/|(?:^|/)src/(?:site|changes|conf|assembly|jmh)/"
)
# Files that configure the build, the dependencies or a development tool.
_AUXILIARY_NAME = re.compile(
    r"(?i)\..*|.*[.-]lock(?:\.\w+)?|.*\.(?:config|conf|min)\.\w+|.*\.(?:toml|cfg|ini|in|mk|gradle|kts|cmake|map|sum)"
    r"|(?:setup|noxfile|fabfile|gulpfile|gruntfile|ez_setup)\.(?:py|js)|(?:make|docker|gem|rake|jenkins|pip)file.*"
    r"|(?:package|composer|tsconfig.*|renovate|lerna|codecov|appveyor|mkdocs|pnpm-workspace|docker-compose.*)\.\w+"
    r"|(?:pom|build|project|maven|checkstyle.*|.*bugs.*filter)\.(?:xml|properties)|go\.mod|(?:mvn|gradle)w(?:\.\w+)?"
    r"|.*\.(?:txt|png|jpe?g|gif|svg|ico|webp|pdf|woff2?|ttf|eot|zip|gz|jar|pem|mo|snap)|notice|copying|codeowners"
)
# In the top folder, a file of one of these kinds describes the project and is not part of the program.
_DATA_SUFFIXES = (".json", ".yml", ".yaml", ".xml", ".properties", ".rdf", ".sample", ".example")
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


@lru_cache(maxsize=65536)
def is_product_source(path: str) -> bool:
    """Return whether the file is part of the product, as opposed to its tests, documents, examples and build."""
    folder, _, name = path.rpartition("/")
    # A Java package may be called `example` or `demo`.
    outside_packages = re.sub(r"(?<=src/main/).*", "", path)
    return not (
        has_test_name(path)
        or folder_of_tests(outside_packages)
        or is_documentation(path)
        or is_prose(path)
        or _AUXILIARY_FOLDER.search(outside_packages)
        or _AUXILIARY_NAME.fullmatch(name)
        or (not folder and name.endswith(_DATA_SUFFIXES))
    )
