"""Mark the failures that may belong to a different test from the cited one."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from cg_plugin.proof.reports import Case


def as_ambiguous(case: Case) -> Case:
    return case._replace(result="ambiguous") if case.result == "failed" else case


def resolve_namesakes(matches: Sequence[tuple[Hashable, Case]]) -> list[Case]:
    """Return the cases, with each failure marked as ambiguous if another test that fits the citation passed.

    Each case comes with a key that identifies its test.
    """
    failed = {key for key, case in matches if case.result == "failed"}
    has_passing_namesake = any(case.result == "passed" and key not in failed for key, case in matches)
    return [as_ambiguous(case) if has_passing_namesake else case for _, case in matches]
