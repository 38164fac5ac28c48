import hashlib
import json

import pytest

from cg_plugin import UsageError, load_tree
from cg_plugin.checks.example import BUG, CART, OTHER_BUG, ROOT
from tests.generated import generate
from tests.helpers import SAMPLE, SYMPTOM, edit, found, rules, shop, write


def test_an_attempt_is_whole_and_knows_its_lines():
    tree = load_tree(SAMPLE)
    item = tree.find("B001")
    lines = (SAMPLE / item.path).read_text().split("\n")
    first, second, third, _ = item.attempts
    assert (first.status, first.refuted_by, first.events[0].actor) == ("Refuted", "A2", "Human")
    assert (second.code[0].path, second.code[0].lines) == ("skerry/booking/holds.py", "88")
    assert second.tests[0].content.startswith("```python")
    assert "06:16:25 ticket" in third.traces[0].content
    for text in (first.claim, first.refutation, first.reproduction, item.conclusion, item.description):
        assert lines[text.line - 1].endswith(text.text)
    assert lines[second.location.line - 1] == "### A2"
    assert tree.node(item.node).title == "Seat holds"


def test_parsed_records_are_as_pydantic_would_make_them():
    tree = load_tree(SAMPLE)
    attempts = [attempt for _, attempt in tree.attempts()]
    parts = [part for each in attempts for part in (*each.events, *each.code)]
    for record in (*tree.nodes, *tree.documents, *tree.items, *attempts, *parts):
        validated = type(record)(**vars(record))
        assert list(vars(validated).items()) == list(vars(record).items())


def test_home_is_the_deepest_index_that_lists_it(tree):
    write(
        tree,
        {
            "Cart-module/Total-node/index.md": "# Total\n\n## Bug\n\n### [B1 Total is a cent off](../bugs/B1.md)\nStatus: Resolved\n"
        },
    )
    edit(tree, CART, "### Sub\n\nNULL", "### Sub\n\n#### [Total](Total-node/index.md)")
    edit(tree, ROOT, "#### [Tax]", "#### [Total](Cart-module/Total-node/index.md)\n\n#### [Tax]")
    assert [item.node for item in load_tree(tree).items] == ["Cart-module/Total-node", "Cart-module"]
    assert found(tree) == []


@pytest.mark.parametrize("markup", [True, False])
def test_a_node_may_be_called_bug(tmp_path, markup):
    root = "# Top\n\n## Related modules and nodes\n\n### Sub\n\n#### [Bug](Bug-node/index.md)\n\n## Bug\n\n## Todo\n"
    child = "# Bug\n\nA button.\n\n## Bug\n\n## Todo\n"
    if not markup:
        root, child = (
            text.replace("[Bug](Bug-node/index.md)", "Bug").replace("#", "").replace("\n ", "\n").lstrip()
            for text in (root, child)
        )
    write(tmp_path, {ROOT: root, "Bug-node/index.md": child})
    assert [
        (node.title, node.description and node.description.text) for node in load_tree(tmp_path).nodes
    ] == [("Top", None), ("Bug", "A button.")]
    assert found(tmp_path) == []


def test_generated_layout_in_a_store(tmp_path):
    generate(tmp_path / "content/main")
    shop(tmp_path / "sessions/s1")
    tree = load_tree(tmp_path)
    assert [(node.id, node.parent) for node in tree.nodes] == [("M1", None), ("M2", "M1"), ("M3", "M1")]
    assert {item.id: item.node for item in tree.items} == {"B1": "M2", "B2": "M2", "B-lost-one": None}
    assert tree.generated
    assert found(tmp_path) == []


def test_without_a_map_the_sole_folder_is_the_root(tmp_path):
    generate(tmp_path)
    (tmp_path / "map.json").unlink()
    assert load_tree(tmp_path).root.title == "Shop"
    assert found(tmp_path) == []


def test_the_manifest_allows_other_line_ends(tmp_path):
    generate(tmp_path)
    path = "nodes/Shop-module/" + BUG
    data = (tmp_path / path).read_bytes()
    assert {"path": path, "sha256": hashlib.sha256(data).hexdigest()} in json.loads(
        (tmp_path / "manifest.json").read_text()
    )["files"]
    write(tmp_path, {path: data.replace(b"\n", b"\r\n")})
    assert found(tmp_path) == []


def test_several_trees_are_named(tmp_path):
    shop(tmp_path / "one"), shop(tmp_path / "deep/two")
    with pytest.raises(UsageError, match=r"(?s)2 context trees.*two.*one"):
        load_tree(tmp_path)


def test_extra_words_fields_and_sections_are_kept(tree):
    edit(tree, BUG, "Reporter: Human", "Reporter: Human\nOwner: Payments\n  and Tax\n\nA free note.\n")
    edit(tree, BUG, "### A1\nStatus", "### A1: stale rate theory\nReviewer: Agent B\nStatus")
    edit(tree, BUG, "same total.", "same total.\nError: none\n\nTwice.")
    edit(tree, BUG, "## 5. Tests", "## Rollout\n\nOn Monday.\n\n## 5. Tests\n\nAll on staging.")
    item = load_tree(tree).find("B1")
    assert (item.field("Owner").value, item.note.text) == ("Payments\nand Tax", "A free note.")
    assert (item.attempts[0].title, item.attempts[0].field("Reviewer").value) == (
        "stale rate theory",
        "Agent B",
    )
    assert item.attempts[0].refutation.text == "A fresh rate gives the same total.\nError: none\n\nTwice."
    assert [(s.title, s.text) for s in item.sections] == [
        ("Rollout", "On Monday."),
        ("Tests", "All on staging."),
    ]


@pytest.mark.parametrize(
    ("value", "refuters"),
    [
        ("A2, B2/A2", ["A2", "B2/A2"]),
        ("a2、B2 / A2", ["A2", "B2/A2"]),
        ("[A2](B2.md#a2)", ["B2/A2"]),
        ("A2 (not A9)", ["A2"]),
        ("A2,\nB2/A2", ["A2", "B2/A2"]),
    ],
)
def test_refuters(tree, value, refuters):
    edit(tree, BUG, "RefutedBy: A2", f"RefutedBy: {value}")
    assert load_tree(tree).find("B1").attempts[0].refuters == refuters
    assert found(tree) == []


@pytest.mark.parametrize(
    ("entry", "path", "lines", "summary"),
    [
        ("src/total.py", "src/total.py", None, ""),
        ("- src/total.py:40: Round.", "src/total.py", "40", "Round."),
        ("- `src/a b.py:4-9` — Round.", "src/a b.py", "4-9", "Round."),
        ("- [total.py](../../../src/total.py#L7)\n  Round.", "src/total.py", "7", "Round."),
        ("Makefile\nRound.", "Makefile", None, "Round."),
    ],
)
def test_code_index_entries(tree, entry, path, lines, summary):
    edit(tree, BUG, "- `src/total.py`\n  Round the sum.", entry)
    assert [(ref.path, ref.lines, ref.summary) for ref in load_tree(tree).find("B1").attempts[1].code] == [
        (path, lines, summary)
    ]
    assert found(tree) == []


PASTED = [
    "Status: 503",
    "# restart it\n## and again\n#include <x>",
    "```\n## 5. Tests\n### A7\nStatus: Refuted\n<<<<<<< HEAD\n```",
    "````md\n```\n### A7\n```\n````",
    "Vec<T> | {{ x }} {% y %}",
    "Steps:\n1. Add\n2. Test\n3. Reproduction",
    "Tests\nA4 paper jams.",
    "```sh\nnever closed",
    "totals\n=======\n9.98",
]


@pytest.mark.parametrize("text", PASTED)
@pytest.mark.parametrize("place", [SYMPTOM, "Add three items.", "The tax rate is stale."])
def test_pasted_text_is_text(tree, place, text):
    edit(tree, BUG, place, f"{place}\n{text}")
    item = load_tree(tree).find("B1")
    assert found(tree) == []
    assert [(a.id, a.status) for a in item.attempts] == [("A1", "Refuted"), ("A2", "Confirmed")]
    kept = [item.description, item.attempts[0].reproduction, item.attempts[0].claim, *item.sections]
    everything = "\n".join(getattr(each, "title", "") + each.text for each in kept)
    assert all(line.lstrip("# ") in everything for line in text.split("\n"))


def test_an_unclosed_fence_does_not_pair_with_a_later_one(tree):
    edit(tree, BUG, SYMPTOM, "```\nlog")
    edit(tree, BUG, "Cause: Each line is rounded.", "Cause: ```py\nround(x)\n```")
    assert [a.status for a in load_tree(tree).find("B1").attempts] == ["Refuted", "Confirmed"]
    assert found(tree) == []


VALID = {
    "confirmed, though acceptance failed": (
        BUG,
        "- A1 / Refuted: The rate was right.",
        "- A2 / Human: Refuted, acceptance failed.",
    ),
    "refuted, though it passed": (BUG, "- A1: Still off.", "- A1: Passed, and accepted."),
    "a failed test on a confirmed attempt": (BUG, "Exact.", "Failed."),
    "several confirmed": (
        OTHER_BUG,
        "Status: Refuted\nRefutedBy: B1/A1\nRefutation: See B1.",
        "Status: Confirmed",
    ),
    "a verdict that was overturned": (
        BUG,
        "- A1 / Refuted",
        "- A1 / Confirmed: So it seemed.\n- A1 / Refuted",
    ),
    "an actor": (BUG, "- A1 / Refuted", "- A1 / Executor B"),
    "no reporter": (BUG, "Reporter: Human", "Reporter: NULL"),
    "the next attempt, just opened": (OTHER_BUG, "CurrentAttempt: A2", "CurrentAttempt: A3"),
    "a status pasted into a summary": (CART, "Status: Open", "Status: 503\n# why\n\nStatus: Open"),
    "an entry with no id": (CART, "[B2 Refund", "[Refund"),
    "an id in a summary": (CART, "Status: Open", "B7 is like it.\nStatus: Open"),
    "evidence that only names a file": (
        "Cart-module/bugs/tests/B1-A2.md",
        "500 carts, all exact.",
        "- sessions/x.md",
    ),
    "a code link that left the tree": (BUG, "`src/total.py`", "[gone](../../../src/gone.py)"),
}


@pytest.mark.parametrize("case", VALID)
def test_valid_though_it_looks_wrong(tree, case):
    edit(tree, *VALID[case])
    assert found(tree) == []


def test_a_todos_attempts_need_no_verdict():
    assert [attempt.status for attempt in load_tree(SAMPLE).find("T001").attempts] == [None] * 3
    assert found(SAMPLE) == []


def test_a_closed_record_may_be_null_throughout(tree):
    sections = "## 1. 现象\n（无）\n## 2. 后续纠正事件\nNULL\n## 3. 复现\n### A1\nNULL\n## 4. 原因与代码改动\n### 当前有效结论\nNULL\n\nNULL\n## 5. 测试\n- A1：NULL\n"
    write(tree, {BUG: f"# B1 Total is a cent off\nStatus: Resolved\nCurrentAttempt: A1\n{sections}"})
    (tree / "Cart-module/bugs/tests/B1-A2.md").unlink()
    item = load_tree(tree).find("B1")
    assert (item.description, item.conclusion, [attempt.status for attempt in item.attempts]) == (
        None,
        None,
        [None],
    )
    assert rules(tree) == ["closed-without-record"]


@pytest.mark.parametrize("second", ["```py", "```"])
def test_an_unclosed_fence_does_not_hide_the_next_attempt(tree, second):
    edit(tree, BUG, "The tax rate is stale.", "Stale.\n```\nlog")
    edit(tree, BUG, "Each line is rounded.", f"Rounded.\n{second}\nround(x)\n```")
    assert [a.status for a in load_tree(tree).find("B1").attempts] == ["Refuted", "Confirmed"]


def test_two_summaries_cut_inside_a_fence_hide_no_entry(tree):
    for status in ("Status: Resolved", "Status: Open"):
        edit(tree, CART, status, f"```\nthe log begins\n\n{status}")
    assert [entry.status for entry in load_tree(tree).nodes[1].entries["bug"]] == ["Resolved", "Open"]
    assert found(tree) == []


def test_a_remark_on_a_status_is_kept(tree):
    edit(tree, BUG, "Status: Resolved", "Status: Resolved (checked on staging)")
    item = load_tree(tree).find("B1").model_dump()
    assert (item["status"], [field["value"] for field in item["fields"]]) == (
        "Resolved",
        ["Resolved (checked on staging)"],
    )


def test_a_link_to_its_own_evidence_is_checked_anywhere_on_the_line(tree):
    edit(tree, BUG, "- A1: Still off.", "- A1: Still off, see [the run](tests/B1-A1.md).")
    assert rules(tree) == ["broken-link"]


def test_a_bold_attempt_among_headings(tree):
    edit(tree, BUG, "### A2\nStatus", "**A2**\nStatus")
    assert [a.status for a in load_tree(tree).find("B1").attempts] == ["Refuted", "Confirmed"]


def test_headers_pasted_into_a_refutation_are_its_text(tree):
    pasted = "\nDate: Tue, 3 Mar\nStatus: 503\nDate: Wed, 4 Mar"
    edit(tree, BUG, "same total.", "same total." + pasted)
    assert load_tree(tree).find("B1").attempts[0].refutation.text.endswith(pasted)
    assert found(tree) == []


@pytest.mark.parametrize(
    ("target", "content"),
    [("B2.md", None), ("../index.md", None), ("tests", None), ("notes.md", "See [the rates](rates.md).")],
)
def test_a_test_that_links_to_a_record_does_not_swallow_it(tree, target, content):
    write(tree, {"Cart-module/bugs/notes.md": "See [the rates](rates.md)."})
    edit(tree, BUG, "- A1: Still", f"- [A1]({target}): Still")
    read = load_tree(tree)
    assert read.find("B1").attempts[0].tests[0].content == content
    assert [item.id for item in read.items] == ["B1", "B2"]
    assert len(read.documents) == (content is None)
    assert found(tree) == [("unresolved-link", "Cart-module/bugs/notes.md", 1)]
