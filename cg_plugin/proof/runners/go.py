"""Run one test with `go test`."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from cg_plugin.proof.matching.go import reported_names
from cg_plugin.proof.runners.runner import Invocation, Request, RunnerType, as_pattern

# The flags of `go test` that take no value.
_SWITCHES = """a asan benchmem buildvcs cover failfast fullpath json linkshared modcacherw msan n race short trimpath
v work x""".split()


def _flags(arguments: list[str]) -> Iterator[str]:
    """Yield the user's flags with their values, and leave out the packages."""
    is_value = False
    for argument in arguments:
        is_flag = argument.startswith("-") and not is_value
        if is_flag or is_value:
            yield argument
        is_value = is_flag and "=" not in argument and argument.lstrip("-") not in _SWITCHES


def _run_pattern(request: Request) -> str:
    """Return the value for `-run`, which has one regular expression for each level of subtests."""
    location = request.location
    if request.test.short_name:
        # It is not known whether the end of the name is a remark, so run every subtest.
        location = location._replace(name=location.name.partition("/")[0])
    names = reported_names(location, request.finder)
    levels = (dict.fromkeys(level) for level in zip(*names, strict=False))
    return "/".join("" if "" in level else f"^({'|'.join(map(as_pattern, level))})$" for level in levels)


def _select(request: Request) -> Invocation:
    path, arguments = request.location.path, request.arguments
    module, _ = request.finder.go_module(path) or (".", "")
    is_file = path.endswith(".go")
    folder = posixpath.relpath((posixpath.dirname(path) if is_file else path) or ".", module)
    package = ("." if folder == "." else f"./{folder}") + ("" if is_file else "/...")
    # What follows `-args` is for the test binary.
    end = arguments.index("-args") if "-args" in arguments else len(arguments)
    return Invocation(
        [
            *([] if module == "." else [f"-C=./{module}"]),
            package,
            *_flags(arguments[:end]),
            *("-json", "-count=1", "-failfast=false", f"-run={_run_pattern(request)}"),
            *arguments[end:],
        ],
        {},
    )


GO = RunnerType("go test", "go test", _select, ("-run", "--run", "-test.run", "-count", "-C"))
