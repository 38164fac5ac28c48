"""Each rule's example triggers only that rule, at the right line, and one mistake causes only one error."""

import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cg_plugin import check, load_tree
from cg_plugin.checks import RULES
from cg_plugin.checks.example import BUG, CART, OTHER_BUG, ROOT, TAX, TREE
from cg_plugin.cli.trees import find_trees
from cg_plugin.snapshot import Depth, take_snapshot
from tests import forms
from tests.generated import TOP, generate
from tests.helpers import SAMPLE, commit, contents, edit, found, rules, shop, write

# The file, and the text of the line, that each example is reported at.
REPORTED_AT = {
    "unreadable-file": (BUG, "# B1 Total is a cent off"),
    "merge-conflict": (BUG, "<<<<<<< HEAD"),
    "invalid-front-matter": (BUG, "tags: [money"),
    "missing-index": ("Tax-module", None),
    "broken-link": (BUG, "- [A2](tests/B1-A9.md): Exact."),
    "map-mismatch": ("map.json", '      "id": "M2",'),
    "secret": (BUG, "It connects to postgres://shop:" + "k3Jd8wPq@db/shop."),
    "unmatched-exclude": ("../mkdocs.yml", "    exclude: [Darft-module/]"),
    "manifest-mismatch": (TOP + BUG, "# B1 Total is a cent off"),
    "guessed-encoding": (BUG, None),
    "unresolved-link": (BUG, "See ![the receipt](receipt.png)."),
    "orphan-evidence": ("Cart-module/bugs/tests/B7-A1.md", "It passed."),
    "stray-file": ("Cart-module/bugs/B3.txt", "# B3 Coupon applies twice"),
    "missing-code-path": (BUG, "- `src/totals.py`"),
    "invalid-status": (BUG, "Status: Fixed"),
    "conflicting-field": (BUG, "Status: Open"),
    "unread-structure": (BUG, "Status: Refuted"),
    "missing-status": (BUG, "# B1 Total is a cent off"),
    "id-mismatch": (BUG, "# B4 Total is a cent off"),
    "kind-mismatch": (CART, "### [B2 Refund is a cent off](bugs/B2.md)"),
    "duplicate-id": ("Tax-module/bugs/B1.md", "# B1 Total is a cent off"),
    "blocker-not-found": (OTHER_BUG, "BlockedBy: T9"),
    "blocker-cycle": (OTHER_BUG, "BlockedBy: B2"),
    "closed-without-record": (BUG, "Status: Resolved"),
    "missing-section": (BUG, "# B1 Total is a cent off"),
    "duplicate-attempt": (BUG, "### A2"),
    "attempt-gap": (BUG, "- A4: Exact."),
    "current-attempt": (BUG, "CurrentAttempt: A1"),
    "unknown-attempt": (BUG, "- A5 / Refuted: The rate was right."),
    "refuted-without-refuter": (BUG, "### A1"),
    "refuted-without-reason": (BUG, "### A1"),
    "refuter-not-found": (BUG, "RefutedBy: A7"),
    "refuter-not-later": (BUG, "RefutedBy: A1"),
    "refuter-on-confirmed": (OTHER_BUG, "RefutedBy: B1/A1"),
    "refutation-cycle": (BUG, "RefutedBy: B2/A1"),
    "event-contradicts-attempt": (BUG, "- A1 / Confirmed: The rate was right."),
    "closed-without-confirmed-attempt": (BUG, "Status: Resolved"),
    "attempt-without-verdict": (OTHER_BUG, "### A1"),
    "status-mismatch": (CART, "Status: Pending"),
    "unlisted-item": (OTHER_BUG, "# B2 Refund is a cent off"),
    "missing-item": (CART, "### [B2 Refund is a cent off](bugs/B22.md)"),
    "unlisted-child": (ROOT, "# Shop"),
    "missing-node": (ROOT, "#### [Tax](Taxes-module/index.md)"),
    "sub-not-child": (CART, "#### [Tax](../Tax-module/index.md)"),
    "title-mismatch": (CART, "### [B1 Total is wrong](bugs/B1.md)"),
    "one-way-related": (CART, "#### [Tax](../Tax-module/index.md)"),
    "history-rewritten": (BUG, "### A1"),
    "record-deleted": (OTHER_BUG, None),
    "commit-not-found": (BUG, "Commit: 3fa9c07"),
    "stale-proof": (BUG, "Verified: 1234567..abcdef0"),
    "test-not-found": (BUG, "Test: src/total.py::test_rounding"),
    "test-failed": (BUG, "Test: src/total.py"),
    "test-not-run": (BUG, "Test: src/total.py"),
}
# Every other rule is an error.
WARNINGS = """
    title-mismatch one-way-related manifest-mismatch closed-without-record attempt-without-verdict unresolved-link
    missing-section orphan-evidence stray-file missing-code-path record-deleted guessed-encoding
    unread-structure commit-not-found stale-proof test-not-found test-not-run
""".split()


def plant(root, example, prefix=""):
    path = example.path if example.path == "map.json" else prefix + example.path
    if example.bad is None:
        (root / path).unlink()
        if example.path == OTHER_BUG:
            plant(root, RULES["unlisted-item"].example)
    elif example.good is None:
        write(root, {path: example.bad})
    else:
        edit(root, path, example.good, example.bad)
    if example.needs == "cp1252":
        write(root, {path: (root / path).read_text().encode("cp1252")})


def findings_before_and_after(example, folder):
    """Return the tree, its findings without the example's edit, and those with it."""
    generated = example.needs == "generated"
    root = (generate if generated else shop)(folder / "tree")
    failure = '<testcase classname="src.total" name="test_it"><failure/></testcase>'
    config = "plugins:\n  context-tree:\n    tree: tree\n    code_root: .\n    junit: run.xml\n"
    if example.needs == "config":
        config += f"    {example.good}\n"
        write(root, {"Draft-module/index.md": "# Draft"})
    report = f"<testsuite>{failure * (example.needs == 'a failure')}</testsuite>"
    write(folder, {"run.xml": report, "mkdocs.yml": config})
    since = "main" if example.needs == "since" else None
    if since or example.needs == "git":
        commit(folder)
    write(folder, {"src/total.py": ""})

    def findings():
        return take_snapshot(find_trees(None, None).first(), Depth.CHECKED, since=since).report.findings

    before = findings()
    plant(root, example, TOP * generated)
    return root, before, findings()


@pytest.mark.parametrize("name", RULES)
def test_example_fires_its_rule_alone(name, tmp_path):
    root, before, after = findings_before_and_after(RULES[name].example, tmp_path)
    assert before == []
    first, *others = after
    assert [each.rule for each in (first, *others)] == [name] * (2 if name == "refutation-cycle" else 1)
    path, line = REPORTED_AT[name]
    assert (first.path, first.severity) == (path, "warning" if name in WARNINGS else "error")
    assert line is None or (root / path).read_text().split("\n")[first.line - 1] == line
    assert first.problem.remedy
    assert ("Context Guard" in first.message) == (RULES[name].example.needs == "generated")


@settings(max_examples=120)
@given(
    st.sampled_from(
        [
            name
            for name, rule in RULES.items()
            if not rule.example.needs and name not in ("unreadable-file", "invalid-front-matter")
        ]
    ),
    st.sampled_from(
        [
            name
            for name in forms.FORMS
            if "mdformat" not in name
            and name not in ("no markup", "front matter", "full width", "lower case")
        ]
    ),
)
def test_one_planted_fault_gives_exactly_its_rule_in_any_form(tmp_path_factory, name, form):
    root = shop(tmp_path_factory.mktemp("planted"))
    plant(root, RULES[name].example)
    write(
        root,
        {
            path: forms.FORMS[form](data.decode())
            for path, data in contents(root).items()
            if forms.is_structured(path)
        },
    )
    assert set(rules(root)) == {name}


def test_a_renamed_folder_is_one_error(sample):
    os.rename(sample / "Booking-module/Payments-module", sample / "Booking-module/Billing-module")
    assert [(rule, path) for rule, path, _ in found(sample)] == [("missing-node", "Booking-module/index.md")]


def test_a_moved_folder_is_one_error(sample):
    os.rename(sample / "Boarding-module/Offline sync-node", sample / "Timetable-module/Offline sync-node")
    assert rules(sample) == ["missing-node"]


def test_a_renamed_folder_is_not_also_wrong_in_the_map(tmp_path):
    generate(tmp_path)
    os.rename(tmp_path / TOP / "Tax-module", tmp_path / TOP / "Duty-module")
    assert rules(tmp_path) == ["missing-node"]


def test_a_deleted_node_is_one_error(tree):
    shutil.rmtree(tree / "Tax-module")
    assert rules(tree) == ["missing-node"]


@pytest.mark.parametrize("path", [path for path in contents(SAMPLE) if path.endswith(".md")][::3])
def test_an_unreadable_file_is_not_also_missing(sample, path):
    write(sample, {path: b"\0\xff\0\0\1"})
    assert [finding for finding in found(sample) if finding[0] != "orphan-evidence"] == [
        ("unreadable-file", path, 1)
    ]


def test_a_todo_in_bugs_is_checked_as_a_todo(sample):
    folder = sample / "Booking-module/Seat holds-node"
    os.rename(folder / "todos/T001.md", folder / "bugs/T001.md")
    assert rules(sample) == ["kind-mismatch"]
    assert load_tree(sample).find("T001").status == "Done"


def test_a_gap_suppresses_errors_about_the_missing_attempt(tree):
    write(
        tree,
        {
            OTHER_BUG: TREE[OTHER_BUG]
            .replace("A2", "A3")
            .replace("B1/A1", "A2")
            .replace("NULL", "- A2: Lost.")
        },
    )
    assert rules(tree) == ["attempt-gap"]


def test_an_attempt_gets_only_its_first_error(tree):
    edit(tree, BUG, "### A2\nStatus: Confirmed", "### A2\nStatus: Refuted")
    assert rules(tree) == ["refuted-without-refuter"]


def test_a_link_that_needs_case_ignored_is_broken(tree):
    edit(tree, BUG, "tests/B1-A2.md", "tests/b1-a2.md")
    [finding] = check(load_tree(tree))
    assert finding.rule == "broken-link"
    assert "letter case" in finding.message


def test_a_repeated_yaml_key(tree):
    write(tree, {BUG: "---\nstatus: Open\nstatus: Resolved\n---\n" + TREE[BUG]})
    assert found(tree) == [("invalid-front-matter", BUG, 3)]


def test_the_nearest_status_is_suggested(tree):
    edit(tree, BUG, "Status: Resolved", "Status: Resovled")
    assert "Did you mean 'Resolved'?" in check(load_tree(tree))[0].message


def test_a_cycle_of_blockers_is_one_error(tree):
    edit(tree, BUG, "Reporter: Human", "BlockedBy: B2")
    edit(tree, OTHER_BUG, "Reporter: Human", "BlockedBy: [B1](B1.md) (first)")
    assert found(tree) == [("blocker-cycle", BUG, 3)]


def test_all_findings_come_in_a_stable_order(tree):
    edit(tree, TAX, "#### [Cart](../Cart-module/index.md)", "NULL")
    edit(tree, BUG, "RefutedBy: A2", "RefutedBy: A7")
    edit(tree, CART, "Status: Open", "Status: Pending")
    assert rules(tree) == ["refuter-not-found", "one-way-related", "status-mismatch"]


def test_an_event_alone_calls_a_confirmed_attempt_refuted(tree):
    edit(tree, BUG, "The rate was right.", "The rate was right.\n- A2 / Refuted: Still off.")
    assert rules(tree) == ["event-contradicts-attempt"]
