"""One test case of a report, in the same form for every runner."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

# A report has only "failed", "passed" and "skipped". The other results come from matching a cited test:
# - "ambiguous": a test with this name failed, but it may be a different test from the cited one.
# - "unnamed": the report has display names for the test's class, and does not say which method each belongs to.
# - "absent": the report does not have the test.
Result = Literal["failed", "ambiguous", "unnamed", "passed", "skipped", "absent"]

_STACK_FRAME = re.compile(r"(?m)^\s+at \S")


class Case(NamedTuple):
    result: Result
    # The module, class or package as it is reported, such as `tests.test_cart.TestTotal`.
    classname: str = ""
    # The name is "" if the result is that of a whole file, class or package, whose tests did not run.
    # If `classname` and `file` are empty too, the whole run stopped before its first test.
    name: str = ""
    # If the case is a JavaScript test, the titles of its groups and its own. Some reports join several titles.
    titles: tuple[str, ...] = ()
    # The test's file, or "". Not every report has it.
    file: str = ""
    # The name of the enclosing suite. For Surefire and Gradle, this is the class even if it has a display name.
    suite: str = ""
    # The failure's message, which may have several lines.
    message: str = ""
    # The traceback or the stack. For Go, this is the test's output.
    details: str = ""
    # The path of the report.
    report: str = ""

    @property
    def is_load_failure(self) -> bool:
        """Whether the test never ran, because its file, class or package could not be loaded or compiled."""
        return not self.name and self.result in ("failed", "ambiguous")

    @property
    def identity(self) -> tuple[str, ...]:
        """A key that is equal for the same case in two runs. Cases with the same full name share it."""
        return (self.file, self.classname, *self.titles[:-1], self.name)


def message_in(stack: str) -> str:
    """Return the text before the first frame of a JavaScript or Java stack trace."""
    return _STACK_FRAME.split(stack, maxsplit=1)[0].replace("● Test suite failed to run", "").strip()
