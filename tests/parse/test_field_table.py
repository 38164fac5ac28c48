"""A new field is one row of the field table: reading, near misses, `set` and search need no other change."""

import json
import shutil

import pytest

from cg_plugin.checks.example import BUG, OTHER_BUG
from cg_plugin.parse.field_table import BY_SPELLING, FIELDS
from cg_plugin.vocabulary import fold
from tests.helpers import PROJECT, cli, edit, run

ROWS = """
    FieldSpec("duplicate_of", "DuplicateOf|重复于", Owner.ITEM, kinds.ITEM_IDS),
    FieldSpec("shipped_in", "ShippedIn|发布于", Owner.ITEM, kinds.SHORT_TEXT),
    FieldSpec("builder", "Builder", Owner.ATTEMPT, kinds.SHORT_TEXT, searchable=False, set_refusal="CI writes it"),
"""
REPORTER = "Reporter: Human"


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    """Return a function that runs a command with a copy of the package whose table has three more rows."""
    root = tmp_path_factory.mktemp("extended")
    shutil.copytree(PROJECT / "cg_plugin", root / "cg_plugin")
    edit(root, "cg_plugin/parse/field_table.py", "\nFIELDS = (\n", f"\nFIELDS = ({ROWS}")

    def command(*arguments, status=0):
        return run("python", "-m", "cg_plugin", *arguments, status=status, PYTHONPATH=str(root))

    return command


def fields_of(export, item_id):
    [item] = [each for each in json.loads(export)["items"] if each["id"] == item_id]
    return [(field["key"], field["value"]) for field in item["fields"]]


def test_a_new_field_is_read_in_any_form(tree, extended):
    edit(tree, BUG, REPORTER, "- **Shipped in**: 8.2.1\nSee the release notes.\n\n重复于：B2,\nB3")
    assert fields_of(extended("export", tree), "B1") == [("shipped_in", "8.2.1"), ("duplicate_of", "B2,\nB3")]
    assert [key for key, _ in fields_of(cli("export", tree), "B1")] == [None, None]


def test_a_new_field_gets_the_findings_of_any_other(tree, extended):
    edit(tree, BUG, REPORTER, "ShipedIn: 8.2.1\nDuplicateOf: B2\nDuplicateOf: B3")
    edit(
        tree,
        BUG,
        "Cause: Each line is rounded.",
        "ShippedIn: 8.3\nCause: Each line is rounded.\nDuplicate of: B2",
    )
    output = extended("check", tree, status=1)
    assert "DuplicateOf is given twice" in output
    assert "If you mean ShippedIn, write 'ShippedIn:'." in output
    assert "The field 'ShippedIn' has no effect here." in output
    assert "'Duplicate of: B2' looks like a field, and is read as text." in output
    assert "0 errors, 0 warnings" in cli("check", tree)


def test_set_writes_a_new_field_in_its_owner_or_refuses_it(tree, extended):
    extended("set", "B2/A2", "shipped_in=8.2.0")
    extended("set", "B2", "发布于=8.2.1")
    assert "\nShippedIn: 8.2.1\n" in (tree / OTHER_BUG).read_text()
    assert fields_of(extended("export", tree), "B2") == [("shipped_in", "8.2.1")]
    assert "'builder' cannot be set: CI writes it." in extended("set", "B2", "builder=x", status=2)


def test_renumber_updates_a_new_field_that_holds_ids(tree, extended):
    edit(tree, OTHER_BUG, "Status: Open", "Status: Open\nDuplicateOf: B1")
    extended("renumber", tree / BUG)
    assert fields_of(extended("export", tree), "B2") == [("duplicate_of", "B3")]


def test_every_key_is_a_name_that_set_accepts():
    assert [spec.key for spec in FIELDS if BY_SPELLING.get(fold(spec.key)) is not spec] == []


def test_search_indexes_a_new_field_if_its_row_says_so(tree, extended):
    edit(tree, BUG, REPORTER, "ShippedIn: pelican")
    edit(tree, OTHER_BUG, "Status: Confirmed", "Status: Confirmed\nBuilder: pelican")
    output = extended("search", "pelican")
    assert ("B1" in output, "B2" in output) == (True, False)
    assert "B2" in cli("search", "pelican")


def test_citations_are_exported_with_no_key(tree):
    edit(tree, BUG, REPORTER, "Issue: #812")
    assert fields_of(cli("export", tree), "B1") == [(None, "#812")]
