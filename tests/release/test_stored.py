"""What a release stored still opens, whole."""

import csv
import io
import json

import pytest

from tests.generated import generate
from tests.helpers import STORED, cli, commit, contents, dead_links, edit, mkdocs, page, run, write
from tests.release.projects import narrowed

BASELINES = json.loads((STORED / "baselines.json").read_bytes())
SITE = json.loads((STORED / "site.json").read_bytes())
ANCHORS = {
    "items/B001": {"description", "attempts", "a1", "a2"},
    "nodes/Cart-module": {"below", "bugs", "documents"},
    "documents/Cart-module/rounding": {"h-what-happened"},
    "code": {"f-c7070e8618"},
}


def test_its_tree_exports_the_same(project):
    then = json.loads((STORED / "export.json").read_bytes())
    assert narrowed(json.loads(cli("export")), then) == then
    rows = list(csv.reader(io.StringIO((STORED / "export.csv").read_text(encoding="utf-8"))))
    assert [row[: len(rows[0])] for row in csv.reader(io.StringIO(cli("export", "--format", "csv")))] == rows


def test_its_tree_passes_and_takes_more_records(project):
    assert cli("check") == "0 errors, 0 warnings.\n"
    cli("new", "bug", "Refund is a cent off", "--node", "结算")
    cli("new", "attempt", "B001", "--refutes", "A2", "--because", "Still off.")
    assert cli("check", "--since", "main") == "0 errors, 0 warnings.\n"


def test_its_config_publishes_at_the_same_addresses(project):
    mkdocs(project)
    site = project / "site"
    assert {name for name in SITE["files"] if not name.startswith("assets/")} <= contents(site).keys()
    for name, anchors in ANCHORS.items():
        assert anchors <= set(page(site, name).xpath("//@id"))
    assert dead_links(site) == []


def test_its_site_folder_is_replaced(project):
    old = dict.fromkeys(SITE["files"], "Old words.")
    site = write(project / "public", old | {".context-tree.json": (STORED / "site.json").read_bytes()})
    run("context-tree", "build", "-o", site)
    assert not [name for name, data in contents(site).items() if data == b"Old words."]
    assert dead_links(site) == []


@pytest.mark.parametrize("name", BASELINES)
def test_its_baseline_accepts_the_same_findings(name, tmp_path):
    """Its entries have no message id, so they match by rule, path and count."""
    case, shop = BASELINES[name], contents(STORED / "shop")
    tree = tmp_path / "tree"
    if case["needs"] == "generated":
        generate(tree, {path: data.decode() for path, data in shop.items()})
    else:
        write(tree, shop)
    write(tmp_path, {"src/total.py": "", "mkdocs.yml": "plugins: [context-tree: {tree: tree, code_root: .}]"})
    since = ["--since", "main"] if case["needs"] == "since" else []
    if since:
        commit(tmp_path)
    for path, old, new in case["edits"]:
        if new is None:
            (tree / path).unlink()
        elif old is None:
            write(tree, {path: new})
        else:
            edit(tree, path, old, new)
    write(tmp_path, {"context-tree-baseline.json": json.dumps(case["baseline"])})
    accepted = len(case["baseline"]["findings"])
    assert cli("check", *since) == f"0 errors, 0 warnings. The baseline accepts {accepted} more.\n"
