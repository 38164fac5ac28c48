"""A repository with the example tree, and code that really has its bug."""

import json
import sys
from operator import itemgetter

from cg_plugin.checks.example import BUG
from tests.helpers import cli, edit, git, shop, write

BROKEN = "def total(prices, rate=1.1):\n    return sum(round(price * rate, 2) for price in prices)\n"
WRONG = "def total(prices, rate=1.1):\n    rate = float(str(rate))\n    return sum(round(price * rate, 2) for price in prices)\n"
RIGHT = "def total(prices, rate=1.1):\n    return round(sum(price * rate for price in prices), 2)\n"
TEST = """from helpers import PRICES
from src.total import total


def test_rounding():
    assert total(PRICES) == 0.13


def test_nothing():
    assert total([]) == 0
"""
GUARD = "tests/test_total.py::test_rounding"
FIX = {"src/total.py": RIGHT, "tests/test_total.py": TEST, "tests/helpers.py": "PRICES = [0.04] * 3\n"}
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:xdist", "-p", "no:hypothesispytest", "{test}"]
# Fails where the code is not fixed. It is quicker than pytest, but gives only an exit status.
QUICK = ["sh", "-c", "! grep -q 'sum(round' src/total.py"]
EVIDENCE = "tree/Cart-module/bugs/tests/B1-A2_verified.md"


def change(root, files, message="Work", day="2026-02-01"):
    git(write(root, files), "add", "-A")
    git(root, "commit", "-m", message, day=day)
    return git(root, "rev-parse", "HEAD")


def start(root):
    """The record is older than the code, so that no commit is inferred from it."""
    shop(root / "tree")
    git(root, "init", "-b", "main")
    change(root, {".gitignore": "__pycache__\n.pytest_cache\nsite\n*.xml\n"}, day="2026-01-01")
    change(root, {"src/total.py": BROKEN}, day="2026-01-02")
    return root


def cite(root, *fields, path=BUG):
    edit(root / "tree", path, "Status: Confirmed", "\n".join(["Status: Confirmed", *fields]))


def fixed_shop(root):
    """Return the repository after B1/A2 has fixed the bug. The record cites the commit and the test."""
    cite(start(root), f"Commit: {change(root, FIX)[:9]}", f"Test: {GUARD}")
    return root


def verify(*keys, command=PYTEST, status=0):
    """Verify B1, and return these values of its result."""
    result = json.loads(cli("verify", "B1", "--format", "json", "--", *command, status=status))["results"][0]
    return itemgetter(*keys)(result)
