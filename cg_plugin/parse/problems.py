"""The form in which the parser reports problems."""

from __future__ import annotations

from cg_plugin.messages import Message
from cg_plugin.model import Location, Problem

# A problem, after the name of the rule that reports it.
RuleProblem = tuple[str, Problem]
Problems = list[RuleProblem]


def unread_structure(at: Location, message: Message, remedy: Message) -> RuleProblem:
    """Return the warning for a line that looks like structure and was read as text."""
    return "unread-structure", Problem(Location(at.path, at.line), message, remedy)
