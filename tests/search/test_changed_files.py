"""A search for a file finds the attempts that changed it, and an id means the item in the current tree."""

import json

import pytest

from cg_plugin.checks.example import BUG, OTHER_BUG
from tests.helpers import SAMPLE, cli, edit, two_trees, write


def hits(*arguments):
    found = json.loads(cli("search", "--format", "json", *arguments))["results"]
    return [(each["id"] or each["path"], each["attempt"]) for each in found]


@pytest.mark.parametrize(
    "text",
    [
        "holds.py:88",
        "holds.py：88",
        "skerry/booking/holds.py#L88",
        r"C:\work\skerry\booking\holds.py(88,5)",
        'File "/srv/app/skerry/booking/holds.py", line 88',
        'File "/srv/app/skerry/booking/holds.py", line 88, in reserve',
        "holds.py 第88行",
    ],
)
def test_the_attempt_that_changed_the_line_comes_first_and_then_those_that_changed_the_file(text):
    found = hits("--tree", SAMPLE, text)
    assert found[0] == ("B001", "A2")
    assert {name for name, _ in found[1:3]} == {"B002", "T001"}
    assert found[3] == ("Booking-module/hold-lifecycle.md", None)


@pytest.mark.parametrize("text", ["holds.py", "booking/holds.py", "holds.py:7"])
def test_a_file_leads_to_attempts_that_were_not_refuted(text):
    found = hits("--tree", SAMPLE, text)
    assert {name for name, _ in found[:3]} == {"B001", "B002", "T001"}
    assert ("T001", "A1") in found


def test_a_quoted_place_finds_only_the_phrase():
    assert hits("--tree", SAMPLE, '"holds.py:88"') == [
        ("B001", "A2"),
        ("Booking-module/hold-lifecycle.md", None),
    ]


def test_a_line_in_a_range_and_a_file_of_the_same_name(tree):
    for path, lines in ((BUG, "10-20,70-95"), (OTHER_BUG, "30")):
        edit(
            tree,
            path,
            "is stale.\n",
            f"is stale.\n\n#### code index\n- `src/rates.py:{lines}`\n  Fetch it.\n",
        )
    write(tree, {"notes.md": "# rates.py\n\nSee src/rates.py:88 and old/rates.py:88."})
    assert hits("--tree", tree, "rates.py:88")[:3] == [("B1", "A1"), ("B2", "A1"), ("notes.md", None)]
    assert hits("--tree", tree, "rates.py:30")[0] == ("B2", "A1")
    assert hits("--tree", tree, "old/rates.py:88")[0] == ("notes.md", None)


@pytest.mark.parametrize("name", ["web", "till"])
def test_an_id_means_the_tree_of_the_current_folder(tmp_path, monkeypatch, name):
    monkeypatch.chdir(two_trees(tmp_path) / name)
    assert json.loads(cli("search", "--format", "json", "B1"))["results"][0]["tree"] == name
