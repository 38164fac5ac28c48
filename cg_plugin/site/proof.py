"""Collect the commits, regression tests and verification result that the site shows for an attempt."""

from __future__ import annotations

from typing import NamedTuple

from cg_plugin.files.names import is_within
from cg_plugin.history.commits import AttemptCommits, ChangedFile, Revision
from cg_plugin.model import Attempt, CodeRef, Field, Item
from cg_plugin.parse.citations import citation_key, cited_tests, is_only_citations, verified_range
from cg_plugin.proof.regression_tests import RegressionTest
from cg_plugin.site.forge import Forge
from cg_plugin.snapshot import Snapshot


class Proof(NamedTuple):
    commits: AttemptCommits | None
    regression_tests: list[RegressionTest]
    # The revision at which the tests failed, and the one at which they passed.
    verified: tuple[str, str] | None

    def covers(self, field: Field) -> bool:
        """Return whether the proof already shows everything in a field, so that the field can be left out."""
        key = citation_key(field)
        is_resolved = (
            self.commits is not None and self.commits.found_by == "written" and not self.commits.missing
        )
        is_shown = {"test": True, "verified": self.verified is not None, "commit": is_resolved}
        return is_shown.get(key or "", False) and is_only_citations(field)

    def includes_commit(self, name: str) -> bool:
        """Return whether a hash is one of the attempt's commits or a parent of one.

        Other hashes are not linked, because those commits may have been squashed away.
        """
        revisions = self.commits.revisions if self.commits else []
        return any(each.hash.startswith(name) or (each.parent or "").startswith(name) for each in revisions)


class Proofs:
    """Looks up the proof of any attempt, and builds its links to the forge."""

    def __init__(self, snapshot: Snapshot, forge: Forge) -> None:
        self._snapshot, self._forge = snapshot, forge

    def of(self, item: Item, attempt: Attempt) -> Proof | None:
        key, verified = (item.path, attempt.id), _verified_revisions(attempt)
        commits, regression_tests = (
            self._snapshot.history.commits.get(key),
            self._snapshot.regression_tests.get(key, []),
        )
        return Proof(commits, regression_tests, verified) if commits or regression_tests or verified else None

    def file_url(self, revision: Revision, file: ChangedFile) -> str | None:
        return self._forge.file(file.path, revision=revision.parent if file.is_deleted else revision.hash)

    def test_url(self, regression_test: RegressionTest) -> str | None:
        path = regression_test.file or ("" if regression_test.is_missing else regression_test.test.path)
        line = str(regression_test.line) if regression_test.line else None
        return self._forge.file(self._snapshot.setup.in_repository(path), line) if path else None

    def revision_of(self, item: Item, attempt: Attempt, ref: CodeRef) -> str | None:
        """Return the attempt's last commit that changed the referenced file, or else its last commit."""
        commits = self._snapshot.history.commits.get((item.path, attempt.id))
        if not commits or not commits.revisions:
            return None
        path = self._snapshot.setup.in_repository(self._snapshot.code_paths.recorded_path(ref))
        for revision in reversed(commits.revisions):
            if file := next((each for each in revision.files if is_within(each.path, path)), None):
                return revision.parent if file.is_deleted and file.path == path else revision.hash
        return commits.revisions[-1].hash


def _verified_revisions(attempt: Attempt) -> tuple[str, str] | None:
    """Return the revisions in the `Verified` field. They count only if the attempt cites a test to run again."""
    found = verified_range(attempt)
    return found[1:] if found and cited_tests(attempt) else None


def proof_status(item: Item) -> str | None:
    """For a resolved bug, return `verified` if one of its confirmed attempts is verified, or else `asserted`."""
    if item.kind != "bug" or item.status != "Resolved":
        return None
    return (
        "verified"
        if any(each.status == "Confirmed" and _verified_revisions(each) for each in item.attempts)
        else "asserted"
    )
