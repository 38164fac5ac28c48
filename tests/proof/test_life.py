"""A bug from its report to the branch that brings it back, in a real repository with real pytest."""

import json
import subprocess

from tests.helpers import build, cli, dead_links, edit, git, hrefs, page, texts
from tests.shop import BROKEN, FIX, GUARD, PYTEST, WRONG, change, start

RECORD = "Cart-module/bugs/B3.md"
FORGE = "https://github.com/team/shop"


def test_a_bugs_life(tmp_path):
    tree = start(tmp_path) / "tree"
    cli("new", "bug", "Three stamps cost too little", "--node", "Cart")
    edit(tree, RECORD, "Reporter: NULL", "Issue: #812")
    edit(
        tree,
        RECORD,
        "Cause: NULL\n\n#### code index\n\nNULL",
        "Cause: The rate is a string.\n\n#### code index\n\n- `src/total.py`",
    )
    wrong = change(tmp_path, {"src/total.py": WRONG}, "A private remark")
    cli("new", "attempt", "B3", "--refutes", "A1", "--because", "The rate was a number all along.")
    change(tmp_path, {})
    right = change(tmp_path, FIX, "Round once (B3/A2)", day="2026-02-02")
    claim = f"Status: Confirmed\nTest: {GUARD}\n\nCause: Each line is rounded.\n\n#### code index\n\n- `src/total.py:2`"
    edit(tree, RECORD, "Cause: NULL\n\n#### code index\n\nNULL", claim)
    edit(tree, RECORD, "Status: Open", "Status: Resolved")
    cli("fix")

    assert "B3/A2 is verified" in cli("verify", "B3", "--", *PYTEST)
    before = git(tmp_path, "rev-parse", f"{right}^")
    assert f"Test: {GUARD}\nVerified: {before[:7]}..{right[:7]}\n" in (tree / RECORD).read_text()
    change(tmp_path, {})
    site = build(tree, tmp_path / "site", "--repo-url", FORGE)
    item = page(site, "items/B3")
    assert texts(item, "#a1 .ct-commits > div, #a1 .ct-commits li") == [
        f"{wrong[:7]} 2026-02-01 · inferred: it recorded this attempt and touched its code",
        "src/total.py +1 −0",
    ]
    assert {
        f"{FORGE}/blob/{right}/src/total.py#L2",
        f"{FORGE}/blob/HEAD/tests/test_total.py#L5",
        f"{FORGE}/commit/{right}",
    } <= set(hrefs(item, "#a2 a"))
    assert texts(item, "#a2 .ct-failure code") == ["tests/test_total.py:6: assert 0.12 == 0.13"]
    assert hrefs(item, ".ct-fields a") == [f"{FORGE}/issues/812"]
    assert texts(page(site, ""), "#proof a") == ["1 verified by their tests", "1 only asserted"]
    published = b"".join(path.read_bytes() for path in site.rglob("*") if path.is_file())
    assert not [
        word for word in (b"private remark", b"float(str", str(tmp_path).encode()) if word in published
    ]
    assert dead_links(site) == []

    git(tmp_path, "switch", "-c", "undo")
    assert cli("tried", "--since", "main") == ""
    change(tmp_path, {"src/total.py": BROKEN})
    told = cli("tried", "--since", "main")
    assert told.startswith(
        "This branch undoes the confirmed fix of B3/A2 (Three stamps cost too little).\n  src/total.py:2\n"
    )
    assert "Tests: tests/test_total.py::test_rounding" in told
    change(tmp_path, {"src/total.py": WRONG})
    found = json.loads(cli("tried", "--since", "main", "--format", "json"))["attempts"]
    assert [(each["attempt"], each["alarm"]) for each in found] == [("A2", "undone"), ("A1", "repeated")]
    subprocess.run([*PYTEST[:-1], "--junitxml=run.xml"], capture_output=True)
    assert "of B3/A2 failed: the bug is back" in cli("check", "--junit", "run.xml", status=1)
