"""Read a tree, its history and its findings into a snapshot, which all later stages use without changing it."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntEnum

from cg_plugin.checks import run_checks
from cg_plugin.checks.report import Report
from cg_plugin.errors import UsageError
from cg_plugin.files.patterns import matcher
from cg_plugin.history import History, cites_unknown_commits, read_history, start_reading_history
from cg_plugin.history.branch_diff import read_branch_diff
from cg_plugin.history.published import unpublished_duplicates
from cg_plugin.memory import gc_paused
from cg_plugin.model import Tree
from cg_plugin.proof.levels import Proofs, follow_rewritten_commits, proofs_need_history, read_proofs
from cg_plugin.proof.regression_tests import RegressionTests, find_regression_tests
from cg_plugin.setup import Setup
from cg_plugin.sources.loading import read_tree, refuse_unmatched_patterns
from cg_plugin.tree.code_paths import CodePaths, resolve_code_paths
from cg_plugin.tree.references import References, resolve_references


class Depth(IntEnum):
    """How much of a snapshot the caller needs. The other parts are left empty."""

    # Only the tree. No rules run, so a broken rule or baseline does not stop `show` or `export`.
    READ = 1
    # The tree and the levels of its proofs. git runs only if a proof needs it. Every greater depth has them too.
    WITH_PROOFS = 2
    # The tree, with its commits and renames from git. No rules run.
    WITH_HISTORY = 3
    # The tree and its findings. git runs only if a rule or a proof needs it.
    CHECKED = 4
    # All of the above, and the mentions of items in other records.
    PUBLISHED = 5


@dataclass(frozen=True)
class Snapshot:
    """Everything that is known about a tree at one moment. No later stage changes it."""

    setup: Setup
    tree: Tree
    references: References
    history: History
    code_paths: CodePaths
    regression_tests: RegressionTests
    proofs: Proofs
    report: Report


def take_snapshot(
    setup: Setup,
    depth: Depth,
    *,
    since: str | None = None,
    overlay: Mapping[str, bytes | None] | None = None,
) -> Snapshot:
    """Read a tree to the given depth.

    `since` is a git revision to compare with. `overlay` maps paths to contents that replace those on disk, with
    None for a path that is treated as absent.
    """
    options, runs_checks = setup.options, depth >= Depth.CHECKED
    needs_history = depth in (Depth.WITH_HISTORY, Depth.PUBLISHED)
    # git runs in the background while the tree is parsed.
    pending_history = start_reading_history(setup) if needs_history and options.history else None
    with gc_paused():
        tree = read_tree(setup.folder, options.exclude, options.encoding, overlay, setup.named_map)
        if not runs_checks:
            refuse_unmatched_patterns(tree)
            _refuse_unreadable_tree(setup, tree)
        if options.history and not needs_history and _history_decides(tree, depth):
            pending_history = start_reading_history(setup)
        is_excluded = matcher(options.exclude_patterns)
        history = (
            read_history(setup, tree, pending_history, is_excluded)
            if pending_history or needs_history
            else History()
        )
        history = follow_rewritten_commits(tree, history) if history.branch_commits else history
        references = resolve_references(tree, with_mentions=depth is Depth.PUBLISHED)
        if since is not None:
            history = replace(history, since=read_branch_diff(tree, since, options))
        if runs_checks and options.rules.get("duplicate-id") != "off":
            history = replace(history, unpublished_duplicates=unpublished_duplicates(tree))
        regression_tests = _regression_tests(setup, tree, depth)
        proofs = read_proofs(setup, tree, history, regression_tests) if depth > Depth.READ else Proofs()
        if runs_checks:
            report = run_checks(setup, tree, references, history, regression_tests, proofs)
        else:
            report = Report(setup, tree.sources)
        code_paths = (
            resolve_code_paths(tree, setup.code_folder, history.renamed) if needs_history else CodePaths()
        )
    return Snapshot(setup, tree, references, history, code_paths, regression_tests, proofs, report)


def _history_decides(tree: Tree, depth: Depth) -> bool:
    """Return whether a proof or a rule depends on the history, which takes long to read."""
    if depth is Depth.READ:
        return False
    return proofs_need_history(tree) or (depth is Depth.CHECKED and cites_unknown_commits(tree))


def _regression_tests(setup: Setup, tree: Tree, depth: Depth) -> RegressionTests:
    if depth >= Depth.CHECKED:
        return find_regression_tests(setup, tree)
    # Commands that run no rules use a report if there is one, and also work before the tests have been run.
    if depth > Depth.READ and setup.options.junit:
        with suppress(UsageError):
            return find_regression_tests(setup, tree)
    return {}


def _refuse_unreadable_tree(setup: Setup, tree: Tree) -> None:
    """Raise `UsageError` if the file that holds the whole tree cannot be read.

    When no rules run, nothing else reports this, and the user would take an empty answer to be true.
    """
    for rule in ("unreadable-file", "merge-conflict"):
        for problem in tree.sources.problems.get(rule, ()):
            if problem.at.path == tree.capabilities.essential_file:
                file = tree.sources.elsewhere.get(problem.at.path, setup.folder / problem.at.path)
                raise UsageError(f"{file}:{problem.at.line}: {problem.message} {problem.remedy}")
