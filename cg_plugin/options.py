"""The plugin's options. They are validated without MkDocs, so that the commands can use them too."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from cg_plugin.errors import UsageError
from cg_plugin.text import did_you_mean

# The default name of the baseline file.
BASELINE = "context-tree-baseline.json"
# In a mapping from rules to severities, this key applies to all rules.
EVERY_RULE = "*"


def _as_list(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _normalise_exclude(value: object) -> list[object]:
    """Convert each entry of `exclude` to a mapping. A string may have several patterns, one on each line."""
    entries: list[object] = []
    for entry in _as_list(value):
        if isinstance(entry, str):
            lines = (line for line in entry.splitlines() if line.strip() and not line.startswith("# "))
            entries += ({"pattern": line} for line in lines)
        elif isinstance(entry, Mapping) and {"pattern"} <= entry.keys() <= {"pattern", "optional"}:
            entries.append(entry)
        else:
            raise ValueError(f"{entry!r} should be a pattern, or {{pattern: PATTERN, optional: true}}")
    return entries


def _normalise_ignore(value: object) -> list[tuple[object, object]]:
    """Convert any form of `ignore` to a list of pairs of a pattern and its severities by rule."""

    def severities(rules: object) -> object:
        if isinstance(rules, Mapping):
            return rules
        if rules in (None, False, "off", "warning", "error"):
            return {EVERY_RULE: rules or "off"}
        return dict.fromkeys(map(str, _as_list(rules)), "off")

    if isinstance(value, list):
        return [pair for entry in value for pair in _normalise_ignore(entry)]
    if isinstance(value, Mapping):
        return [(pattern, severities(rules)) for pattern, rules in value.items()]
    return [(value, severities(None))]


def _normalise_mount(value: str) -> str:
    parts = [part for part in value.replace("\\", "/").split("/") if part not in ("", ".")]
    if ".." in parts or any(char in "".join(parts) for char in '<>:"|?*#%'):
        raise ValueError(f"'{value}' is not a folder inside the site")
    return "/".join(parts)


def _validate_url(value: str) -> str:
    if not value.startswith(("https://", "http://")):
        raise ValueError(f"'{value}' should begin with https:// or http://")
    return value


def _validate_command(value: object) -> object:
    try:
        words = shlex.split(value) if isinstance(value, str) else _as_list(value)
    except ValueError:
        raise ValueError(f"'{value}' has a quote that is not closed") from None
    if not words or not all(isinstance(word, str) for word in words):
        raise ValueError("it should be a command in quotes, such as 'python -m pytest {test}'")
    return value


def _validate_encoding(value: str) -> str:
    try:
        "a".encode(value)
    except (LookupError, ValueError):
        raise ValueError(
            f"'{value}' is not an encoding that Python knows, such as gb18030 or cp1252"
        ) from None
    return value


# YAML reads an unquoted `off` as false and a name made of digits as a number. This converts them back.
_AS_STRING = BeforeValidator(lambda value: "off" if value is False else str(value))
_Severities = dict[Annotated[str, _AS_STRING], Annotated[Literal["error", "warning", "off"], _AS_STRING]]
_Strings = Annotated[list[str], BeforeValidator(_as_list)]


class ExcludePattern(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True)

    pattern: str
    # Whether the pattern is allowed to match nothing.
    optional: bool = False


class Options(BaseModel):
    """The options of one instance of the plugin. Paths are relative to the folder of mkdocs.yml."""

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")

    tree: str = Field(default=".", description="The tree's folder, or a folder that contains the tree.")
    mount: Annotated[str, AfterValidator(_normalise_mount)] = Field(
        default="context",
        description='The URL path under which the pages are published. Use `""` for the root of the site.',
    )
    rules: _Severities = Field(
        default={}, description="A mapping from rule names to severities: `error`, `warning` or `off`."
    )
    ignore: Annotated[list[tuple[str, _Severities]], BeforeValidator(_normalise_ignore)] = Field(
        default=[],
        description="Path patterns for which rules are turned off or changed. Give each pattern a list of rules to "
        "turn off, or a mapping as in `rules`. A pattern on its own turns off every rule except `secret` and "
        "`unmatched-exclude`.",
    )
    fail_on: Literal["error", "warning", "never"] = Field(
        default="error",
        description="The lowest severity that fails the build: `error`, `warning` or `never`.",
    )
    baseline: str = Field(
        default=BASELINE,
        description="The file that lists accepted findings. It must exist, unless it has the default name.",
    )
    exclude: Annotated[list[ExcludePattern], BeforeValidator(_normalise_exclude)] = Field(
        default=[],
        description="Path patterns for files that are not read, and so appear in no page, feed, digest or export. "
        "Each pattern must match something, unless it is written as `{pattern: drafts/, optional: true}`.",
    )
    encoding: Annotated[str, AfterValidator(_validate_encoding)] | None = Field(
        default=None,
        description="The encoding, such as `gb18030`, of files that are not UTF-8 and have no byte order mark. "
        "If this is not set, the encoding of each such file is guessed and a warning is reported.",
    )
    custom_rules: _Strings = Field(default=[], description="Python files that define custom rules.")
    code_root: str | None = Field(
        default=None,
        description="The folder that the paths of code and tests are relative to. Defaults to the repository's "
        "root. Setting this option turns on the rule `missing-code-path`.",
    )
    junit: _Strings = Field(
        default=[],
        description="JUnit XML reports, given as files, folders or glob patterns. The tests that records cite are "
        "checked against the results in these reports.",
    )
    test_command: Annotated[str | list[str], BeforeValidator(_validate_command)] | None = Field(
        default=None,
        description="The command with which `verify` runs a test, such as `python -m pytest {test}`. It runs in "
        "the code root, and only when you run `verify`. It is trusted in the same way as MkDocs' `hooks`.",
    )
    repo_url: Annotated[str, AfterValidator(_validate_url)] | None = Field(
        default=None,
        description="The repository's URL, or a URL template with `{path}` and optionally `{line}`, "
        "`{end}` and `{branch}`. Defaults to the site's `repo_url`.",
    )
    branch: str | None = Field(
        default=None,
        description="The branch that links to the repository use. Defaults to the branch in `edit_uri`, or to `HEAD`.",
    )
    history: bool = Field(default=True, description="Whether to read dates, changes and commits from git.")
    authors: bool = Field(
        default=False,
        description="Whether to show the names of commit authors. Email addresses are never shown.",
    )
    diffs: bool = Field(
        default=False,
        description="Whether each attempt shows the subjects and the diffs of its commits. Leave it off if the "
        "site's readers may not see the code.",
    )
    search: Annotated[Literal["auto", "all", "off"], _AS_STRING] = Field(
        default="auto",
        description="`auto` adds the plugin's search box to your own pages only if your site has no search. "
        "`all` replaces your site's search box. `off` builds no search index.",
    )
    enabled: bool = Field(
        default=True,
        description="Whether to publish the tree. With `false`, neither its pages nor its source files are published.",
    )

    @property
    def exclude_patterns(self) -> list[str]:
        return [entry.pattern for entry in self.exclude]


def read_options(raw_options: object) -> Options:
    """Validate the plugin's options from mkdocs.yml. Raise `UsageError` for the first one that is invalid."""
    if not isinstance(raw_options, Mapping):
        raise UsageError("The options of context-tree should be 'name: value' pairs.")
    for name in raw_options:
        if name not in Options.model_fields:
            raise UsageError(f"Unknown option '{name}'.{did_you_mean(str(name), Options.model_fields)}")
    values = {name: value for name, value in raw_options.items() if value is not None}
    try:
        return Options.model_validate(values)
    except ValidationError as invalid:
        error = invalid.errors()[0]
    detail, value = error.get("ctx", {}), error["input"]
    message = detail.get("error") or f"{error['msg'].removeprefix('Input ')}, not {value!r}"
    choices = re.findall(r"'(\w+)'", detail.get("expected", ""))
    raise UsageError(f"Option '{error['loc'][0]}': {message}.{did_you_mean(str(value), choices)}")
