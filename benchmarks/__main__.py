"""Run the benchmarks with `python -m benchmarks [CASE]...`. They need Linux or macOS."""

from __future__ import annotations

import compileall
import tempfile
from pathlib import Path

import click

import cg_plugin
from benchmarks.cases import CASES, Bench


@click.command()
@click.argument("cases", nargs=-1, type=click.Choice(list(CASES)))
@click.option("--runs", default=3, show_default=True)
@click.option(
    "--tree", type=click.Path(exists=True, path_type=Path), help="Use this tree instead of generating one."
)
@click.option(
    "--reports",
    type=click.Path(exists=True, path_type=Path),
    help='For `search`, `import-issues` and `pasted`: a JSON Lines file of bug reports, each with "id", "title", '
    '"text" and the list "duplicate_of".',
)
@click.option(
    "--repository",
    type=click.Path(exists=True, path_type=Path, resolve_path=True),
    help="For `import-history`, `warnings` and `pasted`: a full clone of a project.",
)
@click.option(
    "--known-fixes",
    type=click.Path(exists=True, path_type=Path),
    help="For `import-history`: that project's folder in Defects4J or in BugsInPy.",
)
def main(
    cases: tuple[str, ...],
    runs: int,
    tree: Path | None,
    reports: Path | None,
    repository: Path | None,
    known_fixes: Path | None,
) -> None:
    # Compile the package to bytecode, as pip did when it installed the tools that it is compared with.
    compileall.compile_dir(Path(cg_plugin.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory(prefix="context-tree-bench-") as work:
        for name in cases or CASES:
            CASES[name](
                Bench(Path(work), runs, tree.resolve() if tree else None, reports, repository, known_fixes)
            )


main()
