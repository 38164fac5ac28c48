"""How well search finds a project's real reports again, beside a BM25 library on the same queries."""

from __future__ import annotations

import json
import random
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import bm25s

from cg_plugin import load_tree
from cg_plugin.search.cards import tree_cards
from cg_plugin.search.index import Index
from cg_plugin.search.query import read_query
from cg_plugin.search.rank import rank
from cg_plugin.search.similar import Similar

_NAME = re.compile(r"\b[A-Za-z][a-z]+(?:[A-Z][a-z]+)+\b")
_ERROR = re.compile(r"\w*(?:Exception|Error): \S+(?: \S+){2,}")
_FRAME = re.compile(r'^\s*(?:at \S+\(|File ")', re.MULTILINE)
_FRAMES = """
    at com.example.App.run(App.java:10)
    at java.lang.reflect.Method.invoke(Method.java:498)
    at org.junit.runners.ParentRunner.run(ParentRunner.java:363)
    at org.apache.maven.surefire.booter.ForkedBooter.main(ForkedBooter.java:418)
    at java.lang.Thread.run(Thread.java:748)"""
Engine = Callable[[str], list[str]]


class Report(NamedTuple):
    id: str
    title: str
    text: str
    duplicate_of: list[str]

    @property
    def whole(self) -> str:
        return f"{self.title}\n{self.text}"


def read_reports(path: Path) -> list[Report]:
    rows = map(json.loads, filter(bytes.strip, path.read_bytes().splitlines()))
    return [Report(row["id"], row["title"], row["text"] or "", row["duplicate_of"] or []) for row in rows]


def write_reports(root: Path, reports: Sequence[Report]) -> None:
    """Each is an open bug with nothing but its symptoms."""
    (root / "bugs").mkdir(parents=True)
    index = ["# Reports", "## Bug"]
    for name, title, text, _ in reports:
        record = (
            f"# {name} {title}\n\nStatus: Open\n\n## 1. Symptoms\n\n{text}\n\n## 2. Follow-up Corrections\n"
        )
        (root / f"bugs/{name}.md").write_bytes(record.encode())
        index.append(f"### [{name}](bugs/{name}.md)")
    (root / "root_index.md").write_bytes("\n\n".join(index).encode())


def samples(reports: Sequence[Report]) -> dict[str, list[str]]:
    chance = random.Random(1)
    kinds = {
        "three words": [" ".join(report.title.split()[:3]) for report in reports],
        "an error message": [line[:200] for report in reports for line in _ERROR.findall(report.text)],
        "a report with a trace": [report.whole for report in reports if _FRAME.search(report.text)],
    }
    return {name: chance.sample(texts, min(len(texts), 30)) for name, texts in kinds.items()}


def quality(tree: Path, reports: Sequence[Report]) -> None:
    """`tree` has the reports that are no duplicates."""
    kept = [report for report in reports if not report.duplicate_of]
    ids = {report.id for report in kept}
    duplicates = [(report, ids.intersection(report.duplicate_of)) for report in reports]
    duplicates = [(report, originals) for report, originals in duplicates if originals]
    holders: dict[str, set[str]] = defaultdict(set)
    for report in kept:
        for word in re.findall(r"[^\W_]+", report.whole.lower()):
            holders[word].add(report.id)
    names = {name: holders[name.lower()] for report in kept for name in _NAME.findall(report.whole)}
    errors = sorted({line for report in kept for line in _ERROR.findall(report.text)})
    holding = {line: {report.id for report in kept if line in report.whole} for line in errors}
    tasks = {
        "a pasted duplicate, in the first 5": (5, [(each.whole, right) for each, right in duplicates]),
        "its title, in the first 5": (5, [(each.title, right) for each, right in duplicates]),
        "a name that one report has, first": (1, [each for each in names.items() if len(each[1]) == 1]),
        "an error message, first": (1, list(holding.items())),
        "the same above another's frames": (1, [(line + _FRAMES, right) for line, right in holding.items()]),
    }
    engines = _ours(tree), _bm25(kept)
    print(f"\n{f'Search in {len(kept):,} reports':38}{'queries':>8}{'ours':>8}{'BM25':>8}")
    for name, (within, queries) in tasks.items():
        found = (sum(not right.isdisjoint(ask(text)[:within]) for text, right in queries) for ask in engines)
        print(f"  {name:36}{len(queries):8}" + "".join(f"{n / max(len(queries), 1):8.3f}" for n in found))
    _similar(tree.with_name("all"), reports, duplicates)


def _ours(tree: Path) -> Engine:
    index = Index(list(tree_cards(load_tree(tree))))

    def ask(text: str) -> list[str]:
        items = (index.cards[hit.card].item for hit in rank(index, read_query(text)).hits[:5])
        return [item.id if item else "" for item in items]

    return ask


def _bm25(reports: Sequence[Report]) -> Engine:
    """With its own defaults, and a title counted three times."""
    peer = bm25s.BM25()
    texts = [f"{report.title} {report.title} {report.whole}" for report in reports]
    peer.index(bm25s.tokenize(texts, show_progress=False), show_progress=False)

    def ask(text: str) -> list[str]:
        found, _ = peer.retrieve(bm25s.tokenize(text, show_progress=False), k=5, show_progress=False)
        return [reports[number].id for number in found[0]]

    return ask


def _similar(folder: Path, reports: Sequence[Report], duplicates: list[tuple[Report, set[str]]]) -> None:
    write_reports(folder, reports)
    tree = load_tree(folder)
    similar = Similar(tree.items)
    offered = {item.id: {tree.items_by_path[path].id for path in similar[item.path]} for item in tree.items}
    found = sum(not right.isdisjoint(offered[report.id]) for report, right in duplicates)
    print(
        f"  {'the original, under Similar bugs':36}{len(duplicates):8}{found / max(len(duplicates), 1):8.3f}"
    )
