"""The shape that docs/contributing.md describes."""

import ast
import pickle
import random
import re

import pytest

from cg_plugin.checks.example import CART
from cg_plugin.write.fix import apply_fixes
from cg_plugin.write.renumber import renumber
from cg_plugin.write.transaction import Transaction
from tests.helpers import PROJECT, commit, edit
from tests.rendering import digests_and_search_documents, render_pages, site_of, snapshot_of

PACKAGE = PROJECT / "cg_plugin"
MODULES = [
    path for path in sorted(PACKAGE.rglob("*.py")) if not (path.parent == PACKAGE and path.name[0] == "_")
]
# The manual's table is the one statement of the order.
TABLE = (PROJECT / "docs/contributing.md").read_text().partition("## Architecture")[2].partition("\n## ")[0]
STAGES = re.findall(r"`(\w+)(?:/|\.py)`", "".join(re.findall(r"(?m)^\| (`.*?) \|", TABLE)))
# They consume a snapshot side by side.
APART = {"write": {"site", "search"}, "host": {"write"}, "plugin": {"write"}}


def stage_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_manual_lists_every_stage():
    assert sorted(STAGES) == sorted({stage_of(path) for path in MODULES})


def test_a_stage_imports_only_those_before_it():
    wrong = []
    for path in MODULES:
        stage = stage_of(path)
        allowed = set(STAGES[: STAGES.index(stage) + 1]) - APART.get(stage, set())
        for package, inner in (f"{name}.".split(".")[:2] for name in imports(path)):
            upward = package == "cg_plugin" and inner not in allowed
            if upward or (package == "mkdocs" and stage not in ("host", "plugin")):
                wrong.append(f"{path.relative_to(PACKAGE)} imports {package}.{inner}")
    assert wrong == []


@pytest.fixture
def snapshot(sample):
    commit(sample)
    return snapshot_of(sample)


def test_pages_are_the_same_in_any_order_and_each_alone(snapshot):
    site, pages = site_of(snapshot)
    in_order = render_pages(site, pages)
    assert {page.kind for page in pages} >= {"item", "document", "changes", "lessons", "code"}
    assert render_pages(site_of(snapshot)[0], random.Random(1).sample(pages, len(pages))) == in_order
    assert {page.name: render_pages(site_of(snapshot)[0], [page])[page.name] for page in pages} == in_order


def test_rendering_and_editing_leave_the_snapshot_as_it_was(tree):
    edit(tree, CART, "Status: Open", "Status: Pending")
    commit(tree)
    snapshot = snapshot_of(tree)
    before = pickle.loads(pickle.dumps(snapshot))
    site, pages = site_of(snapshot)
    render_pages(site, pages)
    list(site.files())
    digests_and_search_documents(site)
    transaction = Transaction(snapshot)
    apply_fixes(transaction, snapshot.report)
    renumber(transaction, snapshot.tree.find("B1"), "B3")
    transaction.commit()
    assert snapshot == before != snapshot_of(tree)
