"""A problem, together with the rule that found it and its configured severity."""

from __future__ import annotations

from dataclasses import dataclass, field

from cg_plugin.model import Location, Problem


@dataclass(frozen=True, slots=True)
class Finding:
    """One result of a check. `path` is relative to the tree, and `message` includes the remedy."""

    rule: str
    severity: str
    path: str
    line: int
    problem: Problem = field(repr=False, compare=False)
    # The name of the tree, if mkdocs.yml has several trees.
    tree: str | None = None

    @property
    def other(self) -> Location | None:
        """The other location that this one conflicts with, if any."""
        return self.problem.other

    @property
    def message(self) -> str:
        other = f" See {self.other}." if self.other else ""
        return f"{self.problem.message}{other} {self.problem.remedy}".rstrip()
