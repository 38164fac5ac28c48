"""Split and compare the names of tests, as they are written in citations, source files and reports."""

from __future__ import annotations

import glob
import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from cg_plugin.codebase.definitions import COMPUTED
from cg_plugin.text import nfc


def split_parameters(name: str) -> tuple[str, str]:
    """Split a test's name before its parameters or its subtest, as in `test_fare` and `[adult]`."""
    bare = re.split(r"[\[({/]", name, maxsplit=1)[0].rstrip()
    return bare, name[len(bare) :]


def name_components(name: str) -> tuple[str, ...]:
    """Return the classes and the function in a name such as `TestFare::test_child[2]`."""
    return tuple(filter(None, re.split(r"::|[.#$]", split_parameters(name)[0])))


def class_components(classname: str) -> tuple[str, ...]:
    """Split the name of a module, a class or a package."""
    return tuple(filter(None, re.split(r"[./$]", classname)))


def path_components(path: str) -> tuple[str, ...]:
    """Split a path, without its extension, in the same way as the name of its module or class."""
    return class_components(posixpath.splitext(path)[0])


def same_suffix(one: Sequence[str], other: Sequence[str]) -> bool:
    """Return whether one sequence is a suffix of the other.

    The start of a name in a report depends on the folder in which the tests were run.
    """
    return all(a == b for a, b in zip(reversed(one), reversed(other), strict=False))


@lru_cache(maxsize=65536)
def join_titles(*titles: str) -> str:
    """Join JavaScript titles with single spaces, which also replace the separators `::`, `>` and `›`."""
    return " ".join(re.sub(r"::|[>›](?= |$)", " ", nfc(" ".join(titles))).split())


def title_suffixes(titles: Sequence[str]) -> list[str]:
    """Return a test's full name, and each shorter name that leaves out some of its outer groups."""
    return [join_titles(*titles[start:]) for start in range(len(titles))]


def fits_title(template: str, title: str) -> bool:
    """Return whether a title can result from a template, in which `COMPUTED` stands for any text."""
    if COMPUTED not in template:
        return template == title
    pattern = "*".join(glob.escape(part) for part in template.split(COMPUTED))
    # A computed part can be empty, which removes the space beside it from the joined title.
    return fnmatchcase(title, pattern) or template.replace(COMPUTED, "").split() == title.split()


def has_fixed_text(template: str) -> bool:
    """Return whether a template has a letter or a digit of its own. Without one, it fits unrelated titles."""
    return re.search(r"\w", template) is not None
