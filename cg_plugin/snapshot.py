"""The one function that reads a tree, its history and its findings. Everything after it only reads."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntEnum

from cg_plugin.checks import run_checks
from cg_plugin.checks.report import Report
from cg_plugin.errors import UsageError
from cg_plugin.history import History, cites_unknown_commits, read_history, start_reading_history
from cg_plugin.history.published import unpublished_duplicates
from cg_plugin.history.since import read_since
from cg_plugin.layouts.loading import read_tree, refuse_unmatched_patterns
from cg_plugin.memory import gc_paused
from cg_plugin.model import Tree
from cg_plugin.proof.regression_tests import RegressionTests, find_regression_tests
from cg_plugin.setup import Setup
from cg_plugin.sources.patterns import matcher
from cg_plugin.tree.code_names import CodeNames, find_code_names
from cg_plugin.tree.references import References, resolve_references


class Depth(IntEnum):
    """How much a caller needs. The rest is left empty."""

    # No rule runs, so a broken rule or baseline does not stop `show` or `export`.
    READ = 1
    # Also git's commits and renames, and still no rule.
    TRACED = 2
    # The rules. git is asked only where one needs it.
    CHECKED = 3
    # All of these, and who mentions whom.
    PUBLISHED = 4


@dataclass(frozen=True)
class Snapshot:
    """Everything that is known of a tree at one moment. No later stage changes it."""

    setup: Setup
    tree: Tree
    references: References
    history: History
    code_names: CodeNames
    regression_tests: RegressionTests
    report: Report


def take_snapshot(
    setup: Setup,
    depth: Depth,
    *,
    since: str | None = None,
    overlay: Mapping[str, bytes | None] | None = None,
) -> Snapshot:
    """Read a tree. `since` is a revision to compare with, and `overlay` has contents to read in place of the disk's."""
    options, checked = setup.options, depth >= Depth.CHECKED
    is_traced = depth in (Depth.TRACED, Depth.PUBLISHED)
    asked = start_reading_history(setup) if is_traced and options.history else None
    with gc_paused():
        tree = read_tree(setup.folder, options.exclude, options.encoding, overlay)
        if not checked:
            refuse_unmatched_patterns(tree)
            _refuse_unreadable_tree(setup, tree)
        if depth is Depth.CHECKED and options.history and cites_unknown_commits(tree):
            asked = start_reading_history(setup)
        excluded = matcher(options.exclude_patterns)
        history = read_history(setup, tree, asked, excluded) if asked or is_traced else History()
        references = resolve_references(tree, with_mentions=depth is Depth.PUBLISHED)
        if since is not None:
            history = replace(history, since=read_since(tree, since, options))
        if checked and options.rules.get("duplicate-id") != "off":
            history = replace(history, unpublished_duplicates=unpublished_duplicates(tree))
        regression_tests = find_regression_tests(setup, tree) if checked else {}
        report = (
            run_checks(setup, tree, references, history, regression_tests)
            if checked
            else Report(setup, tree.sources)
        )
        code_names = find_code_names(tree, setup.code_folder, history.renamed) if is_traced else CodeNames()
    return Snapshot(setup, tree, references, history, code_names, regression_tests, report)


def _refuse_unreadable_tree(setup: Setup, tree: Tree) -> None:
    """No rule will report that the tree is unreadable, and a user would believe the answer "nothing was tried here"."""
    for rule in ("unreadable-file", "merge-conflict"):
        for problem in tree.sources.problems.get(rule, ()):
            if problem.at.path == tree.capabilities.essential_file:
                raise UsageError(f"{setup.folder}/{problem.at}: {problem.message} {problem.remedy}")
