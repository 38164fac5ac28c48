"""A fictional parcel service, whose history has been imported. Its fix of `postage` is B001."""

import shutil

import pytest

from tests.helpers import cli, git
from tests.shop import change

POSTAGE, TESTS = "parcels/postage.py", "tests/test_postage.py"
BUGGY = """RATES = {'home': 2, 'abroad': 5}


def label(parcel):
    return parcel['name'].strip().upper()


def postage(parcel, zone):
    weight = parcel['weight']
    weight = int(weight)
    rate = RATES[zone]
    price = weight * rate
    surcharge = 3 if parcel.get('fragile') else 0
    return price + surcharge
"""
GUARD = """    if weight < 1 and zone == 'home':
        price = max(price, rate)
"""
FIXED = BUGGY.replace("    weight = int(weight)\n", "").replace("    surcharge =", f"{GUARD}    surcharge =")
OLD_TESTS = """from parcels.postage import postage


def test_postage():
    assert postage({'weight': 2}, 'home') == 4
"""
ADDED_LINE = "    assert postage({'weight': 0.5}, 'home') == 2\n"
NEW_TESTS = OLD_TESTS + ADDED_LINE


@pytest.fixture(scope="session")
def imported_parcels(tmp_path_factory):
    root = tmp_path_factory.mktemp("parcels")
    git(root, "init", "-b", "main")
    change(root, {POSTAGE: BUGGY, TESTS: OLD_TESTS, ".gitignore": "*.xml\n"}, "Start", "2026-01-01")
    git(root, "tag", "start")
    change(root, {POSTAGE: FIXED, TESTS: NEW_TESTS}, "Fix free postage for light parcels", "2026-01-02")
    git(root, "tag", "fix")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        cli("init")
        cli("import")
    change(root, {}, "Import the history", "2026-01-03")
    return root


@pytest.fixture
def parcels(imported_parcels, tmp_path):
    shutil.copytree(imported_parcels, tmp_path, dirs_exist_ok=True)
    git(tmp_path, "switch", "-c", "topic")
    return tmp_path
