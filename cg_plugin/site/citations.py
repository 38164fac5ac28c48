"""Collect the commits, regression tests and proof that the site shows for an attempt."""

from __future__ import annotations

from typing import NamedTuple

from markupsafe import Markup

from cg_plugin.files.names import is_within
from cg_plugin.history.commits import AttemptCommits, ChangedFile, Revision
from cg_plugin.model import Attempt, CodeRef, Evidence, Field, Item
from cg_plugin.parse.citations import citation_key, is_only_citations
from cg_plugin.parse.proof_evidence import is_proof_evidence
from cg_plugin.proof.levels import Proof
from cg_plugin.proof.regression_tests import RegressionTest
from cg_plugin.site.catalog import Catalog
from cg_plugin.site.code_block import code_block
from cg_plugin.site.diffs import Diff
from cg_plugin.site.forge import Forge


class Citations(NamedTuple):
    commits: AttemptCommits | None
    regression_tests: list[RegressionTest]
    proof: Proof | None
    # Whether the proof makes the item count as verified.
    is_verified_fix: bool

    def covers(self, field: Field) -> bool:
        """Return whether these rows already show everything in a field, so that the field can be left out."""
        key = citation_key(field)
        is_resolved = (
            self.commits is not None and self.commits.found_by == "written" and not self.commits.missing
        )
        is_shown = {"test": True, "verified": self.proof is not None, "commit": is_resolved}
        return is_shown.get(key or "", False) and is_only_citations(field)

    def includes_commit(self, name: str) -> bool:
        """Return whether a hash is one of the attempt's commits or a parent of one."""
        revisions = self.commits.revisions if self.commits else []
        return any(each.hash.startswith(name) or (each.parent or "").startswith(name) for each in revisions)

    def replaces(self, evidence: Evidence) -> bool:
        """Return whether to hide an evidence file, because the proof's row shows it or because it is stale."""
        if not self.proof or not is_proof_evidence(evidence.file):
            return False
        return self.proof.level == "stale" or self.proof.evidence is not None


class CitationLinks:
    """Looks up what any attempt cites, and builds the links to the forge."""

    def __init__(self, catalog: Catalog, forge: Forge) -> None:
        self._snapshot, self._diffs, self._forge = catalog.snapshot, catalog.diffs, forge

    def of(self, item: Item, attempt: Attempt) -> Citations | None:
        snapshot, key = self._snapshot, (item.path, attempt.id)
        commits, tests = snapshot.history.commits.get(key), snapshot.regression_tests.get(key, [])
        proof = snapshot.proofs.of(item, attempt)
        if not (commits or tests or proof):
            return None
        return Citations(commits, tests, proof, snapshot.proofs.is_verified_fix(item, attempt))

    def diff(self, revision: Revision, commit_count: int) -> Diff | None:
        """Return the diff to show for one of an attempt's commits."""
        return found.part(commit_count) if (found := self._diffs.get(revision.hash)) else None

    def highlighted(self, lines: list[str]) -> Markup:
        return Markup(code_block("".join(f"{line}\n" for line in lines), "diff"))

    def is_on_branch(self, commit: str) -> bool:
        """Return whether a commit is worth a link. One that is not on the branch may have been squashed away."""
        return commit in self._snapshot.history.branch_commits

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
