"""Run the rules on a tree, and apply the user's severities and baseline to the findings."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from cg_plugin.checks import append_only, attempts, files, indexes, items, proof
from cg_plugin.checks.baseline import entries_for_tree, match_baseline
from cg_plugin.checks.custom import load_rules, run_custom_rule
from cg_plugin.checks.finding import Finding
from cg_plugin.checks.registry import Rule, Run, rules_in
from cg_plugin.checks.report import Report
from cg_plugin.errors import UsageError
from cg_plugin.files.patterns import matcher
from cg_plugin.history import History
from cg_plugin.memory import gc_paused
from cg_plugin.messages import Message
from cg_plugin.model import Problem, Tree
from cg_plugin.options import EVERY_RULE, Options, read_options
from cg_plugin.proof.levels import Proofs, recorded_proofs
from cg_plugin.proof.regression_tests import RegressionTests
from cg_plugin.setup import Setup
from cg_plugin.text import did_you_mean, natural
from cg_plugin.tree.references import References, resolve_references

# A file that cannot be read gets a finding from one of these rules, and no other finding.
_UNREADABLE_RULES = ("unreadable-file", "merge-conflict", "invalid-front-matter")
# Rules run in the order of their definition, which decides which of an attempt's errors is reported.
RULES = {
    rule.name: rule
    for module in (files, items, attempts, indexes, append_only, proof)
    for rule in rules_in(vars(module))
}


def check(tree: Tree, *, rules: dict[str, str] | None = None, custom: Iterable[Rule] = ()) -> list[Finding]:
    """Return every finding, in a stable order. `rules` changes severities, as it does in mkdocs.yml."""
    with gc_paused():
        proofs = Proofs({(item.path, each.id): found for item, each, found in recorded_proofs(tree)})
        run = Run(
            tree,
            resolve_references(tree),
            History(),
            read_options({"rules": dict(rules or {})}),
            proofs=proofs,
        )
        return _run_rules(run, {**RULES, **{rule.name: rule for rule in custom}}, None)


def run_checks(
    setup: Setup,
    tree: Tree,
    references: References,
    history: History,
    regression_tests: RegressionTests,
    proofs: Proofs,
) -> Report:
    options = setup.options
    code_root = setup.base / options.code_root if options.code_root else None
    if code_root and not code_root.is_dir():
        raise UsageError(f"Option 'code_root': '{code_root}' is not a folder.")
    run = Run(tree, references, history, options, code_root, regression_tests, proofs, setup)
    found = _run_rules(run, all_rules(options, setup.base), setup.label)
    if tree.sources.unmatched_patterns:
        # Any other finding may quote a file that the pattern was meant to hide.
        return Report(setup, tree.sources, [each for each in found if each.rule == "unmatched-exclude"])
    findings, accepted, unused = match_baseline(found, entries_for_tree(setup))
    unchecked: tuple[str, ...] = ("history-rewritten", "record-deleted") if history.since is None else ()
    unchecked += () if options.junit else ("test-failed", "test-not-run")
    stale = [e for e in unused if e.rule not in unchecked and e.path not in tree.sources.unreadable]
    return Report(setup, tree.sources, findings, accepted, stale)


def all_rules(options: Options, base: Path) -> dict[str, Rule]:
    rules = dict(RULES)
    for path in (base / name for name in options.custom_rules):
        for rule in load_rules(path):
            if rules.setdefault(rule.name, rule) is not rule:
                raise UsageError(f"{path}: there already is a rule named '{rule.name}'.")
    return rules


def _run_rules(run: Run, rules: dict[str, Rule], tree: str | None) -> list[Finding]:
    options = run.options
    for name in (*options.rules, *(name for _, levels in options.ignore for name in levels)):
        if name not in rules and name != EVERY_RULE:
            raise UsageError(f"Unknown rule '{name}'.{did_you_mean(name, rules)}")
    severity_of = _severities(options)
    findings = []
    for rule in rules.values():
        for problem in rule.find(run) if rule.example else run_custom_rule(rule, run):
            at, severity = problem.at, severity_of(rule, problem.at.path)
            is_readable = at.path not in run.tree.sources.unreadable
            if severity != "off" and (is_readable or rule.name in _UNREADABLE_RULES):
                problem = _with_remedy(problem, rule, run)
                findings.append(Finding(rule.name, severity, at.path, at.line, problem, tree))
    return sorted(
        findings, key=lambda finding: (natural(finding.path), finding.line, finding.rule, finding.message)
    )


def _severities(options: Options) -> Callable[[Rule, str], str]:
    ignores = [(matcher([pattern]), levels) for pattern, levels in options.ignore]

    def severity_of(rule: Rule, path: str) -> str:
        if rule is files.unmatched_exclude:
            return rule.severity
        severity = options.rules.get(rule.name, rule.severity)
        for matches, levels in ignores:
            if matches(path) or matches(path + "/"):
                default = severity if rule.name == "secret" else levels.get(EVERY_RULE, severity)
                severity = levels.get(rule.name, default)
        return severity

    return severity_of


def _with_remedy(problem: Problem, rule: Rule, run: Run) -> Problem:
    remedy = problem.remedy or rule.remedy
    if rule is files.unmatched_exclude:
        # The pattern is in mkdocs.yml, which the user can edit even if the tree is read-only.
        return problem
    if advice := run.tree.capabilities.edit_elsewhere:
        # Our commands refuse to edit such a tree, so a remedy that names one is of no use.
        own = "" if "context-tree " in remedy else remedy
        return replace(problem, remedy=_join_remedies(own, advice), auto_fix=None)
    return replace(problem, remedy=remedy)


def _join_remedies(first: str, second: str) -> str:
    return Message("joined.remedy", "{first} {second}", first=first, second=second) if first else second
