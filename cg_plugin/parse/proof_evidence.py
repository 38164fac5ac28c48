"""The evidence file that `verify` writes beside a record, such as `tests/B014-A2_verified.md`.

The file is a title and one block of JSON. Version 0.2 wrote the output of two test runs instead.
"""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from cg_plugin.text import fenced, to_json

_SUFFIX = "_verified.md"
_JSON_OBJECT = re.compile(r"(?ms)^\{.*^\}")

# Why a proof is weak: there was no test report, or the test only lacked a name that the fix introduces.
Weakness = Literal["exit-status", "missing-name"]


class TestEvidence(BaseModel):
    """One cited test's two outcomes, and how it failed without the fix."""

    test: str
    with_fix: Literal["passed"] = "passed"
    without_fix: Literal["failed"] = "failed"
    message: str
    # The file and line of the failure, relative to the code root, or "" if the runner did not say.
    location: str

    @property
    def failure(self) -> str:
        return ": ".join(filter(None, (self.location, self.message)))


class ProofEvidence(BaseModel):
    """What one run of `verify` showed about an attempt."""

    format: Literal[2] = 2
    level: Literal["verified", "weak"]
    weakness: Weakness | None
    # The value of the record's `Verified:` field: the parent of the attempt's first commit, and its last commit.
    range: str
    commits: list[str]
    # These three find the attempt's change again after a squash or a rebase: the day of its first commit, its
    # source files relative to the repository's root, and its fingerprint.
    day: str
    files: list[str]
    change: str
    # Whether the tests ran on the code of the day, or on the attempt's last commit.
    tested_on: Literal["current-code", "fix-commit"]
    tested_commit: str
    tests: list[TestEvidence] = Field(min_length=1)

    def summary(self) -> str | None:
        """Return the failures as Markdown. Search and the export use this in place of the JSON."""
        failures = "\n".join(filter(None, (test.failure for test in self.tests)))
        return fenced(failures) if failures else None


def evidence_path(record_folder: str, item_id: str, attempt_id: str) -> str:
    return f"{record_folder}/tests/{item_id}-{attempt_id}{_SUFFIX}"


def is_proof_evidence(path: str | None) -> bool:
    return bool(path and path.endswith(_SUFFIX))


def evidence_text(title: str, evidence: ProofEvidence) -> str:
    return f"# {title}\n\n{fenced(to_json(evidence.model_dump()), 'json')}\n"


def read_proof_evidence(text: str) -> ProofEvidence | None:
    """Parse an evidence file. Return None if it is damaged, or if version 0.2 wrote it."""
    if match := _JSON_OBJECT.search(text):
        with suppress(ValidationError):
            return ProofEvidence.model_validate_json(match[0])
    return None


def is_from_version_0_2(text: str, before: str, after: str) -> bool:
    """Return whether the text is the evidence that version 0.2 wrote for these two revisions."""
    captions = (
        rf"(?:Before the fix, at |修复之前（){before[:7]}",
        rf"(?:After the fix, at |修复之后（){after[:7]}",
    )
    return all(re.search(caption, text) for caption in captions)
