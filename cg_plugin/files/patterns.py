"""Match paths against patterns in the syntax of .gitignore."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from cg_plugin.errors import UsageError
from cg_plugin.text import nfc

Matcher = Callable[[str], bool]


def matcher(patterns: Sequence[str]) -> Matcher:
    """Return a function that tests whether a path matches the patterns. A folder's path must end in a slash."""
    if not patterns:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    spec = GitIgnoreSpec([])
    for pattern in patterns:
        # A backslash at the end of a pattern escapes nothing, so treat it as a Windows path separator.
        line = re.sub(r"\\+$", "/", nfc(pattern))
        try:
            spec += GitIgnoreSpec.from_lines([line])
        except (ValueError, re.error):
            raise UsageError(
                f"'{pattern}' is not a path pattern. They are written as in .gitignore."
            ) from None
    return lambda path: spec.match_file(nfc(path))
