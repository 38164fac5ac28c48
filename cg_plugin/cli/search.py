"""`context-tree search`."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import click

from cg_plugin.checks.formats import with_tree
from cg_plugin.cli.common import print_text, standard_input, tree_option
from cg_plugin.cli.trees import find_trees, trees_containing
from cg_plugin.digest import verdict
from cg_plugin.errors import UsageError
from cg_plugin.files.names import join
from cg_plugin.model import Attempt
from cg_plugin.search.documents import Level, SearchDocument, tree_documents
from cg_plugin.search.query import Query, parse_query
from cg_plugin.setup import Setup
from cg_plugin.text import shorten, to_json

_WIDTH = 300
_NO_KNOWN_FAILURE = "No record matches this test output."


class _Result(NamedTuple):
    """One search result. `line` is the excerpt to show, and `similar` marks a result that matches only in part."""

    setup: Setup
    document: SearchDocument
    attempt: Attempt | None
    line: str
    in_evidence: bool
    similar: bool

    @property
    def path(self) -> str:
        return self.document.source.location.path if self.document.source else ""


@click.command("search")
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@tree_option
@click.option(
    "--limit",
    type=click.IntRange(1),
    default=10,
    metavar="N",
    help="The maximum number of results. Default: 10.",
)
@click.option(
    "--format", "style", type=click.Choice(["text", "json"]), default="text", help="The output format."
)
def command(
    words: tuple[str, ...], tree: str | None, config_file: str | None, limit: int, style: str
) -> None:
    """Search for a word, an error message, the output of a test run or a whole bug report.

    The best results come first. If TEXT is -, it is read from standard input. Put double quotes around all of
    TEXT to search for that exact phrase.

    \b
    Examples:
      context-tree search "charged twice after a timeout"
      pytest -x 2>&1 | context-tree search -
    """
    trees = find_trees(tree, config_file)
    text = standard_input() if words == ("-",) else " ".join(words)
    if not text.strip():
        raise UsageError("There is nothing to search for. Give a text, or pipe one into 'search -'.")
    snapshots = trees.read()
    setups = {document: each.setup for each in snapshots for document in tree_documents(each.tree)}
    query = parse_query(text)
    results = _search(setups, query, limit, {each.setup.folder for each in trees_containing(snapshots, ".")})
    if style == "json":
        click.echo(to_json({"results": [with_tree(_as_json(each), each.setup.label) for each in results]}))
    elif results:
        if results[0].similar and query.is_test_output:
            print_text(f"{_NO_KNOWN_FAILURE} These results only share some words with it.\n")
        elif results[0].similar:
            print_text("Nothing matches the whole query. These results are only similar.\n")
        elsewhere = {each.setup.origin: each.tree.sources.elsewhere for each in snapshots}
        blocks = (_as_text(each, elsewhere[each.setup.origin].get(each.path)) for each in results)
        print_text("\n\n".join(blocks))
    else:
        print_text(f"No results. {_NO_KNOWN_FAILURE}" if query.is_test_output else "No results.")


def _search(
    setups: dict[SearchDocument, Setup], query: Query, limit: int, current_folders: set[Path]
) -> list[_Result]:
    # Imported here because these modules are slow to load, and `context-tree --help` imports every command.
    from cg_plugin.search.index import Index
    from cg_plugin.search.passages import best_passage, matching_line
    from cg_plugin.search.rank import rank

    index = Index(list(setups))
    current_tree = {number for number, setup in enumerate(setups.values()) if setup.folder in current_folders}
    hits, terms = rank(index, query, current_tree)
    results = []
    for hit in hits[:limit]:
        document, passage = index.documents[hit.document], best_passage(index, query, terms, hit)
        name = hit.attempt or (passage.attempt if passage else "")
        attempt = document.item.attempt(name) if document.item and name else None
        line = matching_line(passage, terms) if passage else ""
        if attempt and passage and passage.is_reason:
            line = attempt.claim.text if attempt.claim else ""
        in_evidence = passage is not None and passage.level is Level.EVIDENCE
        results.append(_Result(setups[document], document, attempt, line, in_evidence, hit.similar))
    return results


def _as_text(result: _Result, real_path: Path | None) -> str:
    document, item, attempt = result.document, result.document.item, result.attempt
    tags = [(item.status or "no status") if item else document.kind]
    if result.similar:
        tags.append("similar")
    conclusion = item.conclusion.text if item and item.conclusion else ""
    rows = {"Outdated conclusion" if item and item.is_outdated else "Conclusion": conclusion}
    if attempt:
        suffix = ", evidence" if result.in_evidence else ""
        rows[f"{attempt.id} ({verdict(attempt)}){suffix}"] = result.line or "-"
        if attempt.refutation and _is_refuted(result):
            rows["Why it was refuted"] = attempt.refutation.text
    elif result.line not in conclusion:
        rows["Match"] = result.line
    lines = [
        f"{shorten(f'{item.id} {document.title}' if item else document.title, _WIDTH)} ({', '.join(tags)})"
    ]
    lines += [f"  {label}: {shorten(text, _WIDTH)}" for label, text in rows.items() if text]
    file = Setup.display_file(real_path) if real_path else join(result.setup.display_folder(), result.path)
    return "\n".join([*lines, f"  {file}"])


def _is_refuted(result: _Result) -> bool:
    return result.attempt is not None and result.attempt.status == "Refuted"


def _as_json(result: _Result) -> dict[str, object]:
    item = result.document.item
    return {
        "id": item and item.id,
        "title": result.document.title,
        "status": item and item.status,
        "attempt": result.attempt and result.attempt.id,
        "path": result.path,
        "conclusion": item and item.conclusion and item.conclusion.text,
        "refuted": _is_refuted(result),
        "similar": result.similar,
    }
