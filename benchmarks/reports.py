"""Measure how well search finds real bug reports, compared with a BM25 library on the same queries."""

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
from cg_plugin.search.documents import tree_documents
from cg_plugin.search.index import Index
from cg_plugin.search.query import parse_query
from cg_plugin.search.rank import rank
from cg_plugin.search.similar import SimilarItems

_CAMEL_CASE_NAME = re.compile(r"\b[A-Za-z][a-z]+(?:[A-Z][a-z]+)+\b")
_ERROR_MESSAGE = re.compile(r"\w*(?:Exception|Error): \S+(?: \S+){2,}")
_STACK_FRAME = re.compile(r'^\s*(?:at \S+\(|File ")', re.MULTILINE)
_UNRELATED_STACK_FRAMES = """
    at com.example.App.run(App.java:10)
    at java.lang.reflect.Method.invoke(Method.java:498)
    at org.junit.runners.ParentRunner.run(ParentRunner.java:363)
    at org.apache.maven.surefire.booter.ForkedBooter.main(ForkedBooter.java:418)
    at java.lang.Thread.run(Thread.java:748)"""
# A search engine takes a query, and returns the ids of the best five reports.
Engine = Callable[[str], list[str]]


class Report(NamedTuple):
    id: str
    title: str
    text: str
    duplicate_of: list[str]

    @property
    def full_text(self) -> str:
        return f"{self.title}\n{self.text}"


def read_reports(path: Path) -> list[Report]:
    rows = map(json.loads, filter(bytes.strip, path.read_bytes().splitlines()))
    return [Report(row["id"], row["title"], row["text"] or "", row["duplicate_of"] or []) for row in rows]


def write_reports(root: Path, reports: Sequence[Report]) -> None:
    """Write a tree in which each report is an open bug that has only a Symptoms section."""
    (root / "bugs").mkdir(parents=True)
    index = ["# Reports", "## Bug"]
    for name, title, text, _ in reports:
        record = (
            f"# {name} {title}\n\nStatus: Open\n\n## 1. Symptoms\n\n{text}\n\n## 2. Follow-up Corrections\n"
        )
        (root / f"bugs/{name}.md").write_bytes(record.encode())
        index.append(f"### [{name}](bugs/{name}.md)")
    (root / "root_index.md").write_bytes("\n\n".join(index).encode())


def sample_queries(reports: Sequence[Report]) -> dict[str, list[str]]:
    """Return up to 30 queries of each kind, taken from the reports."""
    generator = random.Random(1)
    kinds = {
        "three words": [" ".join(report.title.split()[:3]) for report in reports],
        "an error message": [
            line[:200] for report in reports for line in _ERROR_MESSAGE.findall(report.text)
        ],
        "a report with a trace": [report.full_text for report in reports if _STACK_FRAME.search(report.text)],
    }
    return {name: generator.sample(texts, min(len(texts), 30)) for name, texts in kinds.items()}


def measure_search_quality(tree: Path, reports: Sequence[Report]) -> None:
    """Print how often each engine finds an expected report. `tree` has the reports that are not duplicates."""
    indexed = [report for report in reports if not report.duplicate_of]
    ids = {report.id for report in indexed}
    duplicates = [(report, ids.intersection(report.duplicate_of)) for report in reports]
    duplicates = [(report, originals) for report, originals in duplicates if originals]
    reports_by_word: dict[str, set[str]] = defaultdict(set)
    for report in indexed:
        for word in re.findall(r"[^\W_]+", report.full_text.lower()):
            reports_by_word[word].add(report.id)
    names = {
        name: reports_by_word[name.lower()]
        for report in indexed
        for name in _CAMEL_CASE_NAME.findall(report.full_text)
    }
    errors = sorted({line for report in indexed for line in _ERROR_MESSAGE.findall(report.text)})
    reports_by_error = {
        line: {report.id for report in indexed if line in report.full_text} for line in errors
    }
    # Each task has the number of top results that count, and its queries with the ids that they should find.
    tasks = {
        "a pasted duplicate, in the first 5": (
            5,
            [(each.full_text, expected) for each, expected in duplicates],
        ),
        "its title, in the first 5": (5, [(each.title, expected) for each, expected in duplicates]),
        "a name that one report has, first": (1, [each for each in names.items() if len(each[1]) == 1]),
        "an error message, first": (1, list(reports_by_error.items())),
        "the same above another's frames": (
            1,
            [(line + _UNRELATED_STACK_FRAMES, expected) for line, expected in reports_by_error.items()],
        ),
    }
    engines = context_tree_engine(tree), _bm25_engine(indexed)
    print(f"\n{f'Search in {len(indexed):,} reports':38}{'queries':>8}{'ours':>8}{'BM25':>8}")
    for name, (top, queries) in tasks.items():
        found = (
            sum(not expected.isdisjoint(search(text)[:top]) for text, expected in queries)
            for search in engines
        )
        print(f"  {name:36}{len(queries):8}" + "".join(f"{n / max(len(queries), 1):8.3f}" for n in found))
    _measure_similar_bugs(tree.with_name("all"), reports, duplicates)


def context_tree_engine(tree: Path) -> Engine:
    index = Index(list(tree_documents(load_tree(tree))))

    def search(text: str) -> list[str]:
        items = (index.documents[hit.document].item for hit in rank(index, parse_query(text)).hits[:5])
        return [item.id if item else "" for item in items]

    return search


def _bm25_engine(reports: Sequence[Report]) -> Engine:
    """Return a search with bm25s, using its default settings and counting each title three times."""
    retriever = bm25s.BM25()
    texts = [f"{report.title} {report.title} {report.full_text}" for report in reports]
    retriever.index(bm25s.tokenize(texts, show_progress=False), show_progress=False)

    def search(text: str) -> list[str]:
        found, _ = retriever.retrieve(bm25s.tokenize(text, show_progress=False), k=5, show_progress=False)
        return [reports[number].id for number in found[0]]

    return search


def _measure_similar_bugs(
    folder: Path, reports: Sequence[Report], duplicates: list[tuple[Report, set[str]]]
) -> None:
    """Print how often a duplicate's "Similar bugs" list includes the original report."""
    write_reports(folder, reports)
    tree = load_tree(folder)
    similar = SimilarItems(tree.items)
    suggested = {
        item.id: {tree.items_by_path[path].id for path in similar.similar_to(item.path)}
        for item in tree.items
    }
    found = sum(not expected.isdisjoint(suggested[report.id]) for report, expected in duplicates)
    print(
        f"  {'the original, under Similar bugs':36}{len(duplicates):8}{found / max(len(duplicates), 1):8.3f}"
    )
