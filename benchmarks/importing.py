"""Measure how well `import` finds a real project's known fixes and their tests, and how long it takes.

For Defects4J, also measure whether the recorded failure of each bug finds the record that was imported for it.
"""

from __future__ import annotations

import csv
import json
import random
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from benchmarks.measure import Job, output, print_ratio, run
from benchmarks.reports import context_tree_engine

# A message calls a commit a fix if it has one of these words anywhere.
_CALLED_A_FIX = re.compile(r"(?i)\b(?:fix(?:e[sd]|ing)?|bug(?:s|fix)?)\b|修复")
_SAMPLE_SIZE = 100


class KnownFix(NamedTuple):
    commit: str
    # The bare names of the tests that fail without it.
    tests: set[str]
    # What the test runner printed for those tests. BugsInPy does not record it.
    output: str = ""


def read_known_fixes(folder: Path) -> Iterator[KnownFix]:
    """Read one project's folder in Defects4J (`framework/projects/Lang`) or in BugsInPy (`projects/thefuck`)."""
    if (folder / "active-bugs.csv").exists():
        for row in csv.DictReader((folder / "active-bugs.csv").read_text().splitlines()):
            failures = (folder / "trigger_tests" / row["bug.id"]).read_text(errors="replace")
            yield KnownFix(
                row["revision.id.fixed"], set(re.findall(r"(?m)^--- \S+::(\w+)", failures)), failures
            )
    for info in sorted(folder.glob("bugs/*/bug.info")):
        commit = re.search(r'fixed_commit_id="(\w+)', info.read_text())
        commands = info.with_name("run_test.sh").read_text()
        if commit:
            yield KnownFix(commit[1], set(re.findall(r"(?m)(?:::|\.)(test\w*)(?:\[.*)?\s*$", commands)))


def measure_import(work: Path, repository: Path, known_fixes: Path | None, runs: int) -> None:
    clone = work / "clone"
    subprocess.run(["git", "clone", "--quiet", "--shared", repository, clone], check=True)
    results, log_seconds = [], []
    for number in range(runs):
        if (clone / "imported").exists():
            shutil.move(clone / "imported", work / f"imported-{number}")
        subprocess.run(["context-tree", "init", "imported"], cwd=clone, check=True, capture_output=True)
        results.append(run(Job("context-tree import --tree imported", clone)))
        log_seconds.append(run(Job("git log --numstat", clone)).seconds)
    seconds = median(each.seconds for each in results)
    print(f"{repository.name}: import {seconds:.1f} s, {max(each.rss_megabytes for each in results):.0f} MB")
    print_ratio("import over git log --numstat", seconds / median(log_seconds))
    items = json.loads(output(clone, "context-tree", "export", "imported"))["items"]
    if known_fixes:
        on_branch = set(output(clone, "git", "rev-list", "HEAD").split())
        listed = [fix for fix in read_known_fixes(known_fixes) if fix.commit in on_branch]
        _measure_recall(clone, items, listed)
        _measure_search(clone, items, listed)
    print(f"A random {_SAMPLE_SIZE} of the {len(items):,} records, to be judged by reading their commits:")
    for item in random.Random(0).sample(items, min(_SAMPLE_SIZE, len(items))):
        print(f"  {field_values(item['attempts'][0], 'Commit')[0]} {item['title']}")


def _measure_recall(clone: Path, items: list[dict[str, Any]], listed: list[KnownFix]) -> None:
    tests_by_commit = {
        commit: {
            name.removesuffix(" (since removed)").strip("`").rpartition("::")[2].lower()
            for name in field_values(attempt, "Test")
        }
        for item in items
        for attempt in item["attempts"]
        for commit in field_values(attempt, "Commit")
    }
    called = [
        fix
        for fix in listed
        if _CALLED_A_FIX.search(output(clone, "git", "log", "-1", "--format=%B", fix.commit))
    ]

    def cited_tests(fix: KnownFix) -> set[str] | None:
        """Return None if the fix was not imported."""
        found = [tests_by_commit[each] for each in _commits_of(clone, fix) if each in tests_by_commit]
        return set().union(*found) if found else None

    for name, fixes in (("all listed fixes", listed), ("listed fixes that are called so", called)):
        found = [(fix, tests) for fix in fixes if (tests := cited_tests(fix)) is not None]
        with_test = [fix for fix, tests in found if tests & {each.lower() for each in fix.tests}]
        print(f"  {name}: found {len(found)} of {len(fixes)}, and cited a listed test for {len(with_test)}")
        print("    missed:", *(fix.commit[:10] for fix in fixes if cited_tests(fix) is None))
        print("    no listed test:", *(fix.commit[:10] for fix, _ in found if fix not in with_test))


def _measure_search(clone: Path, items: list[dict[str, Any]], listed: list[KnownFix]) -> None:
    """Search for the whole recorded output of each imported fix, and print how often its record is found."""
    citations = [
        (commit, item["id"])
        for item in items
        for attempt in item["attempts"]
        for commit in field_values(attempt, "Commit")
    ]
    search = context_tree_engine(clone / "imported")
    searched, first, missed = 0, 0, []
    for fix in listed:
        commits = _commits_of(clone, fix)
        expected = {item for commit, item in citations if commit in commits}
        if fix.output and expected:
            found = search(fix.output)
            searched += 1
            first += not expected.isdisjoint(found[:1])
            if expected.isdisjoint(found[:3]):
                missed.append(fix.commit[:10])
    if searched:
        print(f"  search for {searched} failures: {first} first, {searched - len(missed)} in the first three")
        print("    missed:", *missed)


def _commits_of(clone: Path, fix: KnownFix) -> set[str]:
    """Return the short hashes of a fix and, if it is a merge, of the commits that it merges."""
    return {each[:10] for each in output(clone, "git", "rev-list", f"{fix.commit}^..{fix.commit}").split()}


def field_values(attempt: dict[str, Any], name: str) -> list[str]:
    return [
        value for field in attempt["fields"] if field["name"] == name for value in field["value"].split(", ")
    ]
