"""`tried` for a file, a line or a function."""

import json

import pytest

from tests.helpers import cli, git, write
from tests.shop import change
from tests.tried.conftest import FIXED, POSTAGE

BOTH_FIXED = FIXED.replace("parcel['name']", "(parcel['name'] or '')")


def items(*arguments):
    return [each["item"] for each in json.loads(cli("tried", *arguments, "--format", "json"))["attempts"]]


def test_a_line_or_a_name_is_followed_to_where_the_code_is_today(parcels):
    change(parcels, {POSTAGE: BOTH_FIXED}, "Fix crash for a parcel without a name")
    cli("import")
    git(parcels, "mv", POSTAGE, "parcels/邮费.py")
    change(parcels, {"parcels/邮费.py": "import math\n" * 3 + BOTH_FIXED}, "Rename the module")
    # Lines that are not committed yet move the numbers too.
    write(parcels, {"parcels/邮费.py": "import math\n" * 20 + BOTH_FIXED})
    places = ("", "::label", "::postage", ":25", ":33", ":21")
    assert [items(f"parcels/邮费.py{place}") for place in places] == [
        ["B002", "B001"],
        ["B002"],
        ["B001"],
        ["B002"],
        ["B001"],
        [],
    ]


def test_a_function_is_followed_into_another_file(parcels):
    rest, name, function = FIXED.partition("def postage")
    change(parcels, {POSTAGE: rest + "def track():\n    pass\n" * 9, "parcels/fees.py": name + function})
    assert items("parcels/fees.py::postage") == ["B001"]


@pytest.mark.parametrize("place", ["::stamp", ":900"])
def test_an_unknown_place_gets_the_whole_file_and_a_note(parcels, place):
    answer = cli("tried", POSTAGE + place)
    assert "This is what was tried in the whole file." in answer and "## B001" in answer


def test_a_missing_path_is_no_all_clear(parcels):
    assert cli("tried", "parcel/postag.py").startswith(
        f"parcel/postag.py does not exist in the repository. Did you mean {POSTAGE}?"
    )


def test_a_file_counts_if_only_the_commit_names_it(parcels):
    assert items("tests/test_postage.py") == ["B001"]


def test_a_long_answer_is_cut_after_the_refuted_attempts(parcels):
    for number in range(12):
        message = f"Fix wrong price in zone {number}\n\n{'The rate of this zone was out of date. ' * 12}"
        commit = change(parcels, {POSTAGE: f"{FIXED}\nLAST_ZONE = {number}\n"}, message)
        if number == 2:
            git(parcels, "revert", "--no-edit", commit)
    cli("import")
    answer = cli("tried", POSTAGE)
    assert len(answer.encode()) < 4096 and answer.startswith("## B004") and "REFUTED" in answer
    assert f"Left out: {13 - answer.count('## B')} more attempts, 0 of them refuted." in answer
    assert [len(items(POSTAGE)), len(items(POSTAGE, "--limit", "2"))] == [13, 2]
    assert "Left out" not in cli("tried", POSTAGE, "--limit", "13")


def test_show_has_the_commit_the_test_and_the_proof(parcels):
    shown = cli("show", "B001")
    assert "Proof: none" in shown
    assert git(parcels, "rev-parse", "fix")[:7] in shown and "tests/test_postage.py::test_postage" in shown
