"""Replay a real project's commits as branches, and count those that `tried --since` raises an alarm for."""

from __future__ import annotations

import json
import re
import shutil
import subprocess
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.importing import field_values
from benchmarks.measure import Job, output, print_ratio, run

_REPLAYED_COMMITS = 100
_TREE = "imported"


def measure_warnings(work: Path, repository: Path, runs: int) -> None:
    clone = work / "replayed"
    subprocess.run(["git", "clone", "--quiet", "--shared", repository, clone], check=True)
    later = output(clone, "git", "rev-list", "--first-parent", f"-{_REPLAYED_COMMITS}", "HEAD").split()[::-1]
    items = _import_up_to(clone, later[-1])
    _measure_cost(clone, items, runs)
    _replay_reverts(clone, _reverts(clone, _commits(items)))
    _replay_ordinary_commits(clone, later)


def _replay_ordinary_commits(clone: Path, commits: list[str]) -> None:
    bugs = len(_import_up_to(clone, f"{commits[0]}^"))
    ordinary = [each for each in commits if not re.search(r"(?i)\brevert", _messages(clone, each))]
    alarmed = {commit: found for commit in ordinary if (found := _alarms(clone, commit))}
    print(f"  With {bugs:,} bugs, {len(alarmed)} of {len(ordinary)} ordinary commits were alarmed.")
    for commit, found in alarmed.items():
        print(f"    {commit[:10]}", *(f"{each['item']}/{each['attempt']} {each['alarm']}" for each in found))


def _replay_reverts(clone: Path, reverts: list[tuple[str, str]]) -> None:
    """Judge each revert against a tree that has only the history from its fix to its parent."""
    caught = {}
    for revert, fix in reverts:
        items = _import_up_to(clone, f"{revert}^", "--since", f"{fix}^")
        if ids := {item["id"] for item in items if fix[:10] in _commits([item], "Confirmed")}:
            alarms = _alarms(clone, revert)
            caught[revert[:10]] = any(each["item"] in ids and each["alarm"] == "undone" for each in alarms)
    print(f"  {sum(caught.values())} of {len(caught)} reverts of fixes were caught.")
    print("    missed:", *(commit for commit, is_caught in caught.items() if not is_caught))


def _measure_cost(clone: Path, items: list[dict[str, Any]], runs: int) -> None:
    """Time a question about the file with the most fixes, and one about the last five commits."""
    files = [ref["path"] for item in items for attempt in item["attempts"] for ref in attempt["code"]]
    busiest = max((each for each in set(files) if (clone / each).is_file()), key=files.count)
    questions = (f"show {items[0]['id']}", f"tried {busiest}", "tried --since HEAD~5")
    show, *others = (
        median(run(Job(f"context-tree {each} --tree {_TREE}", clone)).seconds for _ in range(runs))
        for each in questions
    )
    print(f"{len(items):,} bugs: show {show:.2f} s")
    for question, seconds in zip(questions[1:], others, strict=True):
        print_ratio(f"{question} over show", seconds / show)


def _reverts(clone: Path, fixes: set[str]) -> list[tuple[str, str]]:
    """Return each commit whose message says that it reverts one of the fixes, with that fix."""
    log = output(clone, "git", "log", "-z", "--no-merges", "--grep=This reverts commit", "--format=%H %B")
    return [
        (entry[:40], fix)
        for entry in log.split("\0")
        for fix in re.findall(r"This reverts commit (\w{40})", entry)[:1]
        if fix[:10] in fixes
    ]


def _import_up_to(clone: Path, commit: str, *options: str) -> list[dict[str, Any]]:
    output(clone, "git", "checkout", "--quiet", "--force", "--detach", commit)
    shutil.rmtree(clone / _TREE, ignore_errors=True)
    output(clone, "context-tree", "init", _TREE)
    output(clone, "context-tree", "import", "--tree", _TREE, *options)
    return list(json.loads(output(clone, "context-tree", "export", _TREE))["items"])


def _alarms(clone: Path, commit: str) -> list[dict[str, Any]]:
    """Return the alarms for a commit's change. It is left uncommitted, so that its message cannot be read."""
    output(clone, "git", "checkout", "--quiet", "--force", "--detach", commit)
    output(clone, "git", "reset", "--quiet", "--soft", "HEAD^")
    answer = output(clone, "context-tree", "tried", "--since", "HEAD", "--tree", _TREE, "--format", "json")
    return [each for each in json.loads(answer)["attempts"] if each["alarm"]]


def _messages(clone: Path, commit: str) -> str:
    return output(clone, "git", "log", "--format=%B", f"{commit}^..{commit}")


def _commits(items: list[dict[str, Any]], status: str | None = None) -> set[str]:
    attempts = (each for item in items for each in item["attempts"] if status in (None, each["status"]))
    return {commit for attempt in attempts for commit in field_values(attempt, "Commit")}
