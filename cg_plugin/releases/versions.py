"""Read a version from a tag or from a `FixedIn:` field."""

from __future__ import annotations

import re
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

_VERSION = re.compile(
    r"(?i)(?:(?P<prefix>.*?)(?P<separator>[@/_ -]))??(?:v\.?|r)?(?P<numbers>\d+(?:[._]\d+)+|(?<=v)\d+)"
    r"(?:[._-](?:final|release|ga|stable|lts)|[._-]?(?P<stage>alpha|beta|rc|cr|preview|pre|dev|post|patch|hotfix"
    r"|[abcmp](?=\d))(?P<step>(?:[._-]?\d+)*)|(?P<letter>[a-z])|-(?P<other>[a-z\d][\w.-]*))?(?:\+[\w.-]+)?"
)
# How the stages are called in a version that `packaging` can order. Any other stage is a pre-release before "a".
_STAGES = {"a": "alpha|a", "b": "beta|b|m", "rc": "rc|cr|c|pre|preview", ".post": "post|patch|hotfix|p"}
_STAGE_NAMES = {word: stage for stage, words in _STAGES.items() for word in words.split("|")}
_WORD_FOR_RELEASE = re.compile(r"(?i)^(?:releases?|rel|versions?|ver|tags?|stable)(?:[/_ -]|$)|[/_-]release$")
# A tag with one of these words before its number marks something else than a release.
_NOT_A_RELEASE = re.compile(
    r"(?i)(?:^|[/_-])(?:backup|bak|deploy\w*|nightly|daily|build|snapshot|test|tmp|temp|wip|before|after|pre|old|archive"
    r"|staging|prod|production|ci|qa|sprint|baseline|checkpoint|experiment\w*|start|base|upstream)$"
    r"|^(?:before|after|pre|backup|archive|deploy\w*|wip|tmp)[/_-]"
)


class NamedVersion(NamedTuple):
    # What stands before the version, such as the name of a package, or "".
    package: str
    version: Version
    # Whether it is written as only the version of a package is, as in `name@1.2.3`.
    is_of_package: bool = False


def read_version(name: str) -> NamedVersion | None:
    """Return the version in a name such as `v1.2.3`, `pkg@1.2.3` or `rel/1.2-rc1`, or None if it has none."""
    match = _VERSION.fullmatch(name[:200])
    if not match:
        return None
    package, is_of_package = (
        _WORD_FOR_RELEASE.sub("", match["prefix"] or "").lower(),
        match["separator"] == "@",
    )
    if _NOT_A_RELEASE.search(package) and not is_of_package:
        return None
    suffix = ""
    if match["letter"]:
        suffix = f".post{ord(match['letter'].lower())}"
    elif match["stage"] or match["other"]:
        step = re.search(r"\d+", match["step"] or match["other"] or "")
        suffix = _STAGE_NAMES.get((match["stage"] or "").lower(), ".dev") + (step[0] if step else "0")
    try:
        return NamedVersion(package, Version(match["numbers"].replace("_", ".") + suffix), is_of_package)
    except InvalidVersion:
        return None
