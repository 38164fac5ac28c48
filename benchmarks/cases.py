"""The benchmark cases. Each one prints its measurements and their ratios."""

from __future__ import annotations

import csv
import os
import shutil
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from statistics import median

from benchmarks.branch_warnings import measure_warnings
from benchmarks.browser import measure_in_browser, measure_search_downloads
from benchmarks.importing import measure_import
from benchmarks.lost_characters import commit_messages, measure_losses
from benchmarks.measure import Job, compare, print_ratio, run
from benchmarks.reports import measure_search_quality, read_reports, sample_queries, write_reports
from benchmarks.repository import commit_fixes, commit_history
from benchmarks.serving import measure_reload_time
from benchmarks.trees import Shape, write_tree

_MATERIAL = "site_name: Benchmark\ntheme: {name: material, font: false}\n"
_HUGO = "Hugo, bare and with no search"
_BUILD_COMMAND = "context-tree build tree -o site"


@dataclass
class Bench:
    """The settings of a benchmark run, with methods that create trees and projects in its working folder."""

    work: Path
    runs: int
    # The tree that `--tree` names, which is used instead of a generated tree.
    custom_tree: Path | None
    reports: Path | None
    repository: Path | None
    known_fixes: Path | None

    def tree(self, items: int, shape: Shape = "ordinary") -> Path:
        path = self.custom_tree or self.work / f"tree-{items}-{shape}"
        if not path.exists():
            write_tree(path, items, shape)
        return path

    def project(
        self, name: str, files: dict[str, str], tree: Path | None = None, tree_path: str = "tree"
    ) -> Path:
        """Create a folder with the given files, and with a copy of `tree` at `tree_path`."""
        folder = self.work / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, encoding="utf-8")
        if tree:
            shutil.copytree(
                tree, folder / tree_path, copy_function=shutil.copy if self.custom_tree else os.link
            )
        return folder

    def plugin_project(self, name: str, tree: Path, options: str = "") -> Path:
        config = f"{_MATERIAL}plugins: [context-tree: {{tree: tree{options}}}]\n"
        return self.project(name, {"mkdocs.yml": config, "docs/index.md": "# Home"}, tree)


def _compare_builds(bench: Bench, items: int) -> None:
    tree = bench.tree(items)
    plugin_site = bench.plugin_project("ours", tree)
    # This is MkDocs' fastest configuration. With the full navigation on every page, its time is quadratic.
    material_site = bench.project("peer", {"mkdocs.yml": f"{_MATERIAL}nav: [root_index.md]\n"}, tree, "docs")
    jobs = {
        "context-tree build": Job(_BUILD_COMMAND, plugin_site),
        "the same in one process": Job(f"env CONTEXT_TREE_WORKERS=1 {_BUILD_COMMAND}", plugin_site),
        "mkdocs build, with the plugin": Job("mkdocs build -q", plugin_site),
        "context-tree check": Job(f"context-tree check {plugin_site / 'tree'}", bench.project("check", {})),
        "MkDocs + Material": Job("mkdocs build -q", material_site),
    }
    if shutil.which("hugo"):
        layout = "<h1>{{ .Title }}</h1>{{ .Content }}"
        files = {
            "config.toml": 'disableKinds = ["taxonomy", "term"]',
            "layouts/_default/single.html": layout,
            "layouts/_default/list.html": layout,
        }
        hugo_site = bench.project("hugo", files, tree, "content")
        # Hugo would treat everything below an index.md as the attachments of a single page.
        for index in list(hugo_site.rglob("index.md")):
            index.rename(index.with_name("_index.md"))
        jobs[_HUGO] = Job("hugo --quiet -d site", hugo_site)
    times = compare(f"Full build, {items:,} items", jobs, bench.runs)
    for name in [name for name in jobs if name != "MkDocs + Material"]:
        print_ratio(f"MkDocs / {name}", times["MkDocs + Material"] / times[name])
    if _HUGO in times:
        print_ratio("context-tree build / Hugo", times["context-tree build"] / times[_HUGO])
    pages = list((plugin_site / "site/context/items").glob("B*/index.html"))
    print(f"  a bug's page: {median(page.stat().st_size for page in pages):,.0f} bytes")


def build(bench: Bench) -> None:
    """Compare a full build of 1,000 items with MkDocs and Hugo."""
    _compare_builds(bench, 1000)


def build_large(bench: Bench) -> None:
    """Compare a full build of 10,000 items with MkDocs and Hugo."""
    _compare_builds(bench, 10_000)


def start(bench: Bench) -> None:
    """Compare `check` on the small sample with the time that importing pydantic takes."""
    sample = Path(__file__).parents[1]
    folder = bench.project("start", {"floor.py": "import pydantic.main"}, None)
    jobs = {
        "check on the sample": Job(f"context-tree check {sample / 'content'}", folder),
        "import pydantic.main": Job("python floor.py", folder),
    }
    times = compare("Start-up", jobs, bench.runs * 5)
    print_ratio("check / import", times["check on the sample"] / times["import pydantic.main"])


def serve(bench: Bench) -> None:
    """Compare the time from a save to the updated page under `serve` with a full build."""
    folder = bench.plugin_project("serve", bench.tree(10_000))
    cold = compare("Serve, 10,000 items", {"cold build": Job("mkdocs build -q", folder)}, bench.runs)
    print_ratio("fresh page / cold build", measure_reload_time(folder, bench.runs * 2) / cold["cold build"])


def host(bench: Bench) -> None:
    """Compare a site that has both its own pages and a tree with building the two separately."""
    pages = {
        f"docs/part{n // 15}/page{n}.md": f"# Page {n}\n\n"
        + "## Topic\n\nA line of the host's manual.\n\n" * 20
        for n in range(150)
    }
    both = {**pages, "mkdocs.yml": f"{_MATERIAL}plugins: [search, context-tree: {{tree: tree}}]\n"}
    jobs = {
        "150 pages": Job("mkdocs build -q", bench.project("host", {**pages, "mkdocs.yml": _MATERIAL})),
        "1,000 items": Job("mkdocs build -q", bench.plugin_project("guest", bench.tree(1000))),
        "together": Job("mkdocs build -q", bench.project("both", both, bench.tree(1000))),
    }
    times = compare("Inside a host site", jobs, bench.runs)
    print_ratio("together / apart", times["together"] / (times["150 pages"] + times["1,000 items"]))


def history(bench: Bench) -> None:
    """Measure the cost of reading a long git history."""
    dated = bench.plugin_project("dated", bench.tree(1000))
    commit_history(dated, "tree", 5000)
    jobs = {
        "5,000 commits": Job(_BUILD_COMMAND, dated),
        "history off": Job(
            _BUILD_COMMAND, bench.plugin_project("undated", bench.tree(1000), ", history: false")
        ),
    }
    times = compare("History, 1,000 items", jobs, bench.runs)
    print_ratio("with / without", times["5,000 commits"] / times["history off"])


def commits(bench: Bench) -> None:
    """Measure the cost of the commits that attempts cite."""
    jobs = {}
    for name, cites in (("every attempt cites one", True), ("none does", False)):
        folder = bench.plugin_project(f"cites-{cites}", bench.tree(1000))
        commit_fixes(folder, "tree", cites)
        jobs[name] = Job(_BUILD_COMMAND, folder)
    times = compare("Commits, 1,000 items", jobs, bench.runs)
    print_ratio("cited / not", times["every attempt cites one"] / times["none does"])


def shapes(bench: Bench) -> None:
    """Compare trees of extreme shapes with an ordinary tree of the same size."""
    kinds: tuple[Shape, ...] = ("ordinary", "one-node", "siblings", "one-file")
    jobs = {
        str(shape): Job(_BUILD_COMMAND, bench.project(shape, {}, bench.tree(5000, shape))) for shape in kinds
    }
    times = compare("Odd shapes, 5,000 items", jobs, bench.runs)
    for shape in kinds[1:]:
        print_ratio(f"{shape} / ordinary", times[shape] / times["ordinary"])


def browser(bench: Bench) -> None:
    """Measure a site of 10,000 items in a browser."""
    folder = bench.project("browser", {}, bench.tree(10_000))
    run(Job(_BUILD_COMMAND, folder))
    measure_in_browser(folder / "site", bench.tree(10_000))


def search(bench: Bench) -> None:
    """Measure the quality, the speed and the download size of search on real bug reports."""
    if not bench.reports:
        print("\nSearch: skipped, since it needs --reports")
        return
    reports = read_reports(bench.reports)
    originals = [report for report in reports if not report.duplicate_of]
    folder = bench.project("search", {})
    write_reports(folder / "tree", originals)
    measure_search_quality(folder / "tree", reports)
    for name, project in (
        ("reports", folder),
        ("10,000 items", bench.project("wide", {}, bench.tree(10_000))),
    ):
        jobs = {
            "search": Job("context-tree search --tree tree connection timeout after a retry", project),
            "check": Job("context-tree check tree", project),
        }
        times = compare(f"The command, on {name}", jobs, bench.runs)
        print_ratio("search / check", times["search"] / times["check"])
    folder = bench.project("copies", {})
    copies = zip(range(10_000), cycle(originals), strict=False)
    write_reports(folder / "tree", [report._replace(id=f"B{number + 1}") for number, report in copies])
    run(Job(_BUILD_COMMAND, folder))
    measure_search_downloads(folder / "site", "the reports, repeated to 10,000", sample_queries(reports))


def indexing(bench: Bench) -> None:
    """Measure the cost of building the search index."""
    tree = bench.tree(10_000)
    jobs = {
        "with search": Job(_BUILD_COMMAND, bench.plugin_project("searched", tree)),
        "without": Job(_BUILD_COMMAND, bench.plugin_project("unsearched", tree, ", search: off")),
    }
    times = compare("Indexing, 10,000 items", jobs, bench.runs)
    print_ratio("with / without", times["with search"] / times["without"])


def huge(bench: Bench) -> None:
    """Measure how the build time grows from 10,000 to 50,000 items."""
    if bench.custom_tree:
        print("\nScaling: skipped, since it needs two trees and --tree gives one")
        return
    jobs = {
        f"{items:,} items": Job(_BUILD_COMMAND, bench.project(f"huge-{items}", {}, bench.tree(items)))
        for items in (10_000, 50_000)
    }
    times = compare("Scaling", jobs, bench.runs)
    print_ratio("50,000 / 10,000", times["50,000 items"] / times["10,000 items"])


def import_history(bench: Bench) -> None:
    """Measure the speed and the accuracy of `import` on a real repository."""
    if not bench.repository:
        print("\nImport: skipped, since it needs --repository")
        return
    measure_import(bench.work, bench.repository, bench.known_fixes, bench.runs)


def import_issues(bench: Bench) -> None:
    """Compare the import of a tracker's export of 10,000 issues with the build of their site."""
    if not bench.reports:
        print("\nImport of issues: skipped, since it needs --reports")
        return
    copies = zip(range(1, 10_001), cycle(read_reports(bench.reports)), strict=False)
    with open(bench.work / "jira.csv", "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["Issue key", "Summary", "Description", "Status", "Created"])
        writer.writerows((f"BUG-{n}", each.title, each.text, "Open", "30/Sep/21 17:20") for n, each in copies)
    imports, builds = [], []
    for number in range(bench.runs):
        folder = bench.project(f"issues-{number}", {})
        run(Job("context-tree init", folder))
        imports.append(run(Job("context-tree import --issues ../jira.csv", folder)).seconds)
        builds.append(run(Job("context-tree build", folder)).seconds)
    print(f"\n10,000 issues: import {median(imports):.1f} s, build {median(builds):.1f} s")
    print_ratio("import / build", median(imports) / median(builds))


def warnings(bench: Bench) -> None:
    """Measure the alarms and the cost of `tried` on a real repository."""
    if not bench.repository:
        print("\nWarnings: skipped, since it needs --repository")
        return
    measure_warnings(bench.work, bench.repository, bench.runs)


def pasted(bench: Bench) -> None:
    """Count the bug reports and the commit messages that lose a character on their page."""
    if not bench.reports and not bench.repository:
        print("\nPasted text: skipped, since it needs --reports or --repository")
    if bench.reports:
        texts = [report.text for report in read_reports(bench.reports)]
        measure_losses("reports", bench.project("pasted-reports", {}), texts)
    if bench.repository:
        measure_losses(
            "commit messages", bench.project("pasted-commits", {}), commit_messages(bench.repository)
        )


CASES = {
    case.__name__.replace("_", "-"): case
    for case in (
        build,
        start,
        serve,
        host,
        history,
        commits,
        shapes,
        build_large,
        browser,
        search,
        indexing,
        huge,
        import_history,
        import_issues,
        warnings,
        pasted,
    )
}
