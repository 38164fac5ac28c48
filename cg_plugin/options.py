"""The plugin's options, checked without MkDocs so that the commands can use them too."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from cg_plugin.errors import UsageError
from cg_plugin.text import did_you_mean

BASELINE = "context-tree-baseline.json"
EVERY_RULE = "*"


def _listed(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _exclude_patterns(value: object) -> list[object]:
    """Bring every entry of `exclude` to its long form. A text may hold several patterns, one on each line."""
    entries: list[object] = []
    for entry in _listed(value):
        if isinstance(entry, str):
            lines = (line for line in entry.splitlines() if line.strip() and not line.startswith("# "))
            entries += ({"pattern": line} for line in lines)
        elif isinstance(entry, Mapping) and {"pattern"} <= entry.keys() <= {"pattern", "optional"}:
            entries.append(entry)
        else:
            raise ValueError(f"{entry!r} should be a pattern, or {{pattern: PATTERN, optional: true}}")
    return entries


def _ignores(value: object) -> list[tuple[object, object]]:
    """Each of the ways to write `ignore`, as patterns with their severities."""

    def levels(rules: object) -> object:
        if isinstance(rules, Mapping):
            return rules
        if rules in (None, False, "off", "warning", "error"):
            return {EVERY_RULE: rules or "off"}
        return dict.fromkeys(map(str, _listed(rules)), "off")

    if isinstance(value, list):
        return [pair for each in value for pair in _ignores(each)]
    if isinstance(value, Mapping):
        return [(pattern, levels(rules)) for pattern, rules in value.items()]
    return [(value, levels(None))]


def _mount(value: str) -> str:
    parts = [part for part in value.replace("\\", "/").split("/") if part not in ("", ".")]
    if ".." in parts or any(char in "".join(parts) for char in '<>:"|?*#%'):
        raise ValueError(f"'{value}' is not a folder inside the site")
    return "/".join(parts)


def _url(value: str) -> str:
    if not value.startswith(("https://", "http://")):
        raise ValueError(f"'{value}' should begin with https:// or http://")
    return value


def _encoding(value: str) -> str:
    try:
        "a".encode(value)
    except (LookupError, ValueError):
        raise ValueError(
            f"'{value}' is not an encoding that Python knows, as gb18030 and cp1252 are"
        ) from None
    return value


# YAML reads a bare `off` as false, and a name of digits as a number.
_AS_TYPED = BeforeValidator(lambda value: "off" if value is False else str(value))
_Severities = dict[Annotated[str, _AS_TYPED], Annotated[Literal["error", "warning", "off"], _AS_TYPED]]
_Texts = Annotated[list[str], BeforeValidator(_listed)]


class ExcludePattern(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, defer_build=True)

    pattern: str
    # Whether it may match nothing.
    optional: bool = False


class Options(BaseModel):
    """Paths are relative to the folder of mkdocs.yml."""

    # With no mkdocs.yml there is nothing to validate, and so no need of a schema.
    model_config = ConfigDict(frozen=True, strict=True, extra="forbid", defer_build=True)

    tree: str = Field(default=".", description="The tree's folder, or a folder above it.")
    mount: Annotated[str, AfterValidator(_mount)] = Field(
        default="context", description='Where the pages go in the site. `""` is its root.'
    )
    rules: _Severities = Field(default={}, description="Rule names, each with `error`, `warning` or `off`.")
    ignore: Annotated[list[tuple[str, _Severities]], BeforeValidator(_ignores)] = Field(
        default=[],
        description="Path patterns, each with a list of rules to turn off there, or with severities as in "
        "`rules`. A pattern alone turns off every rule but `secret` and `unmatched-exclude`.",
    )
    fail_on: Literal["error", "warning", "never"] = Field(
        default="error", description="What fails the build: `error`, `warning` or `never`."
    )
    baseline: str = Field(
        default=BASELINE,
        description="The file of accepted findings. One with the default name need not exist.",
    )
    exclude: Annotated[list[ExcludePattern], BeforeValidator(_exclude_patterns)] = Field(
        default=[],
        description="Path patterns that are not read, and so reach no page, feed, digest or export. "
        "Each must match something, unless it is written as `{pattern: drafts/, optional: true}`.",
    )
    encoding: Annotated[str, AfterValidator(_encoding)] | None = Field(
        default=None,
        description="The encoding of the files that are not UTF-8 and have no byte order mark, such as `gb18030`. "
        "Without it each is guessed, with a warning.",
    )
    custom_rules: _Texts = Field(default=[], description="Python files that define rules of your own.")
    code_root: str | None = Field(
        default=None,
        description="The folder that the paths of code and tests are relative to: by default the repository's root. "
        "Turns on `missing-code-path`.",
    )
    junit: _Texts = Field(
        default=[],
        description="JUnit reports, folders of them or patterns. Cited tests are held against them.",
    )
    repo_url: Annotated[str, AfterValidator(_url)] | None = Field(
        default=None,
        description="The repository's web address, or a template with `{path}` and perhaps `{line}`, "
        "`{end}` and `{branch}`. Defaults to the site's `repo_url`.",
    )
    branch: str | None = Field(
        default=None,
        description="The branch that links lead to. Defaults to the one in `edit_uri`, or `HEAD`.",
    )
    history: bool = Field(default=True, description="Take dates, changes and commits from git.")
    authors: bool = Field(default=False, description="Show commit authors' names. Addresses are never shown.")
    search: Annotated[Literal["auto", "all", "off"], _AS_TYPED] = Field(
        default="auto",
        description="`auto` puts our search box on your own pages only if they have none; `all` replaces "
        "theirs; `off` builds no index.",
    )
    enabled: bool = Field(default=True, description="`false` publishes nothing of the tree.")

    @property
    def exclude_patterns(self) -> list[str]:
        return [each.pattern for each in self.exclude]


def read_options(given: object) -> Options:
    if not isinstance(given, Mapping):
        raise UsageError("The options of context-tree should be 'name: value' pairs.")
    for name in given:
        if name not in Options.model_fields:
            raise UsageError(f"Unknown option '{name}'.{did_you_mean(str(name), Options.model_fields)}")
    values = {name: value for name, value in given.items() if value is not None}
    try:
        return Options.model_validate(values) if values else Options.model_construct()
    except ValidationError as invalid:
        error = invalid.errors()[0]
    detail, value = error.get("ctx", {}), error["input"]
    message = detail.get("error") or f"{error['msg'].removeprefix('Input ')}, not {value!r}"
    choices = re.findall(r"'(\w+)'", detail.get("expected", ""))
    raise UsageError(f"Option '{error['loc'][0]}': {message}.{did_you_mean(str(value), choices)}")
