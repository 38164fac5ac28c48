"""The description of one function, class or test in a source file."""

from __future__ import annotations

from typing import Literal, NamedTuple

# A group is a `describe` block or a class of tests. A method is a function.
Kind = Literal["test", "group", "function", "class"]

# Stands for a part of a JavaScript title that is known only at run time, such as `%s` or `${name}`.
COMPUTED = "\0"


class Definition(NamedTuple):
    # The names of the enclosing definitions, and then its own name. A title is as written, without its quotes.
    names: tuple[str, ...]
    kind: Kind
    # Lines count from 1. The range includes decorators and annotations.
    first_line: int
    last_line: int
    name_line: int
    # The simple names of a Python or Java class's base classes.
    bases: tuple[str, ...] = ()
    # For a JavaScript test or group, the titles that a runner reports, with `COMPUTED` for each unknown part.
    titles: tuple[str, ...] = ()
    # The value of Java's `@DisplayName`.
    display_name: str = ""
    # Whether a Java test runs several times, as a `@ParameterizedTest` does.
    is_parameterised: bool = False

    def contains(self, other: Definition) -> bool:
        """Return whether `other` has the same names as this definition, or is defined inside it."""
        return other.names[: len(self.names)] == self.names
