"""Find the commits that a squash or a rebase has put in the place of those that a proof tested."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from cg_plugin.git.file_changes import FileChange, contents_of, file_changes
from cg_plugin.git.repository import Repository, literal
from cg_plugin.history import History
from cg_plugin.history.commits import AttemptCommits, AttemptKey, read_revisions
from cg_plugin.parse.proof_evidence import ProofEvidence
from cg_plugin.proof.source_change import SourceChange

# How many commits to a proof's files are searched, from the day of its first commit on.
_MAX_CANDIDATES = 100


def with_replacements(
    git: Repository, history: History, proofs: Mapping[AttemptKey, ProofEvidence]
) -> History:
    """Return the history in which each of these attempts has the branch's commits that make its tested change."""
    paths = {
        key: {name for path in evidence.files for name in (path, *history.later_names.get(path, ()))}
        for key, evidence in proofs.items()
    }
    log = _commits_to(git, set().union(*paths.values()))
    changes = file_changes(git, dict.fromkeys(log, ""))
    candidates: dict[AttemptKey, dict[str, list[FileChange]]] = {key: {} for key in proofs}
    for commit, day in log.items():
        for key, found in candidates.items():
            files = [each for each in changes[commit] if each.path in paths[key]]
            if files and day >= proofs[key].day and len(found) < _MAX_CANDIDATES:
                found[commit] = files
    contents = contents_of(
        git, (file for found in candidates.values() for files in found.values() for file in files)
    )
    replacements = {
        key: commits
        for key, found in candidates.items()
        if (commits := next(_matches(found, contents, proofs[key]), None))
    }
    revisions = read_revisions(git, {commit for commits in replacements.values() for commit in commits})
    replaced = {
        key: AttemptCommits([revisions[commit] for commit in commits], "same-change", frozenset(commits), [])
        for key, commits in replacements.items()
    }
    return replace(history, commits={**history.commits, **replaced})


def _commits_to(git: Repository, paths: set[str]) -> dict[str, str]:
    """Return the commits that changed any of the files, oldest first, each with the later of its two dates."""
    request = "".join(["HEAD\n--\n", *(f"{literal(path)}\n" for path in paths)]).encode(errors="replace")
    output = git.run_text(
        "log", "--reverse", "--no-merges", "--no-notes", "--format=%H %as %cs", "--stdin", stdin=request
    )
    return {name: max(days) for name, *days in map(str.split, output.splitlines())}


def _matches(
    candidates: Mapping[str, Sequence[FileChange]], contents: Mapping[str, bytes], evidence: ProofEvidence
) -> Iterator[list[str]]:
    """Yield the runs of adjacent commits that make the tested change, the shortest first."""
    commits = list(candidates)
    for length in range(1, len(evidence.commits) + 1):
        for run in (commits[start : start + length] for start in range(len(commits) - length + 1)):
            change = SourceChange([file for commit in run for file in candidates[commit]], contents)
            if change.contains(evidence.change):
                yield run
