"""What looks like structure is read as it was meant, or gets a finding at its line."""

import pytest

from cg_plugin import load_tree
from cg_plugin.checks.example import BUG, CART, OTHER_BUG, ROOT, TREE
from tests import forms
from tests.generated import TOP, generate
from tests.helpers import (
    SYMPTOM,
    build,
    cli,
    commit,
    contents,
    dead_links,
    edit,
    found,
    meaning,
    rules,
    write,
)

SECOND = "### A2\nStatus: Confirmed"
CLAIM = "Cause: Each line is rounded."
EVENT = "- A1 / Refuted: The rate was right."
ENTRY = "### [B2 Refund is a cent off](bugs/B2.md)\nStatus: Open"


def item(tree, name="B1"):
    return load_tree(tree).find(name)


def reported(tree):
    """Each finding's rule, and the text of its line."""
    return [(rule, (tree / path).read_text().split("\n")[line - 1]) for rule, path, line in found(tree)]


@pytest.mark.parametrize(
    "value",
    [
        *(
            "B2-A2",
            "b2-a2",
            "B2 (A2)",
            "B2（A2）",
            "A2 of B2",
            "A2 in bug B2",
            "A2 on B2",
            "B2 的 A2",
            "B2的A2",
            "B2's A2",
        ),
        *(
            "B2: A2",
            "B2.A2",
            "B2_A2",
            "B2 attempt 2",
            "attempt 2 of B2",
            "B2 的第2次尝试",
            "[A2](B2.md)",
            "**B2** `A2`",
        ),
        *("~~A2~~ B2/A2", "B2/A2 <!-- was A2 -->", "B2/A2, which showed that A1 is wrong"),
    ],
)
def test_another_items_attempt(tree, value):
    edit(tree, BUG, "RefutedBy: A2", f"RefutedBy: {value}")
    assert [name.upper() for name in item(tree).attempts[0].refuters] == ["B2/A2"]
    assert found(tree) == []
    write(tree, {BUG: (tree / BUG).read_text().replace("B2", "B7").replace("b2", "b7")})
    assert "refuter-not-found" in rules(tree)


@pytest.mark.parametrize(
    "value",
    [
        "2",
        "#2",
        "Attempt 2",
        "尝试 2",
        "A2, which showed that A1 is wrong",
        "A2（A1 的假设不成立）",
        "A2 in UTF-8 mode",
        "A2 in i18n",
        "the i18n test of A2",
        "A2; A1 was wrong",
        "A2，A1 的假设不成立",
        "第3轮测试，A2",
    ],
)
def test_its_own_attempt(tree, value):
    edit(tree, BUG, "RefutedBy: A2", f"RefutedBy: {value}")
    assert (item(tree).attempts[0].refuters, found(tree)) == (["A2"], [])


@pytest.mark.parametrize(
    ("value", "blockers"),
    [
        ("B1-A2", ["B1"]),
        ("A2 of B1", ["B1"]),
        ("~~T9~~ B1", ["B1"]),
        ("B1, which needs v2", ["B1"]),
        ("the v2 API", []),
        ("4410", []),
    ],
)
def test_blockers(tree, value, blockers):
    edit(tree, OTHER_BUG, "Reporter: Human", f"BlockedBy: {value}")
    assert (item(tree, "B2").blocked_by, found(tree)) == (blockers, [])


@pytest.mark.parametrize("name", ["B2/A2", "b2-a2", "A2 of B2", "B2 的 A2"])
def test_the_command_line_reads_them_too(tree, name):
    assert cli("show", name) == cli("show", "B2")
    cli("new", "attempt", "B1", "--refutes", name, "--because", "No.")
    assert item(tree, "B2").attempts[1].refuters == ["B1/A3"]


@pytest.mark.parametrize(
    "heading",
    [
        "### Attempt 2",
        "### ✅ A2",
        "### B1-A2",
        "### B1 / A2: rounding",
        "### 第2次尝试",
        "#### A2 rounding theory",
        "## Attempt 2",
        "### 2026-06-01 A2",
        "### ~~A2~~",
        "### [done] A2",
    ],
)
def test_an_attempts_heading(tree, heading):
    edit(tree, BUG, SECOND, f"{heading}\nStatus: Confirmed")
    first, second = item(tree).attempts
    assert (first.claim.text, second.status, second.claim.text) == (
        "The tax rate is stale.",
        "Confirmed",
        "Each line is rounded.",
    )
    assert ([ref.path for ref in second.code], found(tree)) == (["src/total.py"], [])


def test_a_further_attempt_under_another_heading_contradicts_the_header(tree):
    edit(tree, BUG, "## 5. Tests", "### Attempt 3\nStatus: Confirmed\n\nCause: The cache.\n\n## 5. Tests")
    assert reported(tree) == [("current-attempt", "CurrentAttempt: A2")]


@pytest.mark.parametrize(
    ("line", "verdict", "actor"),
    [
        ("- A1 - Confirmed: ok", "Confirmed", None),
        ("- A1 → Confirmed", "Confirmed", None),
        ("- A1 已确认：ok", "Confirmed", None),
        ("- 2026-06-01 A1 / Confirmed: ok", "Confirmed", "2026-06-01"),
        ("- [2026-06-01 09:30] A1 / Confirmed: ok", "Confirmed", "2026-06-01 09:30"),
        ("- A1 / Confirmed by Human: ok", "Confirmed", "Human"),
        ("- Attempt 1 / Confirmed: ok", "Confirmed", None),
        ("- B1-A1 (Confirmed): ok", "Confirmed", None),
        ("- A1 (Confirmed) ok", "Confirmed", None),
        ("- ~~A2~~ A1 / Confirmed: ok", "Confirmed", "~~A2~~"),
        ("- A1 - Confirmed nothing yet", None, None),
    ],
)
def test_a_verdict(tree, line, verdict, actor):
    edit(tree, BUG, EVENT, line)
    [event] = item(tree).attempts[0].events
    assert (event.verdict, event.actor) == (verdict, actor)
    assert reported(tree) == ([("event-contradicts-attempt", line)] if verdict else [])


@pytest.mark.parametrize(
    ("path", "old", "before", "line", "after"),
    [
        *(
            (BUG, CLAIM, f"{CLAIM}\n", line, "")
            for line in (
                "Status: Refuted",
                "**RefutedBy:** A3",
                "状态：已推翻",
                "BlockedBy: B2",
                "Refutation: No.",
            )
        ),
        (BUG, "Round the sum.", "Round the sum.\n\n", "Status: Refuted", ""),
        *((BUG, SECOND, f"{SECOND}\n", f"RefutedBy: {value}", "") for value in ("B7", "the tester")),
        *(
            (BUG, SECOND, f"{SECOND}\n", line, "")
            for line in ("RefutedBy A3", "RefuteBy: A3", "Refutation: It was luck.", "BlockedBy: B2")
        ),
        *(
            (OTHER_BUG, SECOND, "### A2\n", line, "")
            for line in ("Verdict: Refuted", "Staus: Refuted", "Status = Refuted")
        ),
        (OTHER_BUG, SECOND, "", "### A2 (Refuted)", ""),
        *((BUG, "RefutedBy: A2", "", f"RefutedBy: A2{rest}", "") for rest in (", B2", " (B2)", "（B2 的）")),
        *((CART, "Status: Open", "", line, "") for line in ("Status - Open", "State: Open")),
        (BUG, CLAIM, f"{CLAIM}\n", "### Attempt 3 of the retry loop", ""),
        *(
            (BUG, "## 5. Tests", "", heading, "\nCause: The cache.\n\n## 5. Tests")
            for heading in ("#### A2", "### Third try", "### B2-A3")
        ),
        *((BUG, "Reporter: Human", "", line, "") for line in ("Priorty: P0", "Blocked: B2", "RefutedBy: A2")),
        (BUG, "CurrentAttempt: A2", "CurrentAttempt: A2\n\n", "BlockedBy B2", ""),
        *(
            (BUG, EVENT, "", line, "")
            for line in (
                "- A1 / Confimed: ok",
                "- A1 / Not confirmed: ok",
                "- A1: Confirmed",
                "- A1: Confirmed by Human",
                "- Human on A1: Confirmed",
            )
        ),
        (BUG, "Add three items.", "", "Status: Confirmed", ""),
        (CART, ENTRY, "", "### [B1 Refund is a cent off](bugs/B2.md)", "\nStatus: Open"),
        (CART, "Status: Open", "", "A refund. Status: Opne", ""),
    ],
)
def test_what_is_not_read_is_named(tree, path, old, before, line, after):
    edit(tree, path, old, before + line + after)
    assert reported(tree) == [("unread-structure", line)]
    assert "0 errors, 1 warning" in cli("fix", tree)


@pytest.mark.parametrize(
    "text",
    [
        "Status: 503",
        "`Status: Refuted`",
        "> Status: Refuted",
        "<!-- Status: Refuted -->",
        "~~Status: Refuted~~",
        "```\nStatus: Refuted\n```",
        "Status codes differ.",
        "#### A2 in detail",
    ],
)
def test_pasted_text_is_no_near_miss(tree, text):
    edit(tree, BUG, CLAIM, f"{CLAIM}\n{text}")
    edit(tree, BUG, SYMPTOM, "Status: Refuted\nRefutedBy: A9\n### Attempt 7\n- A1 / Confimed: no")
    assert found(tree) == []


def test_a_reason_is_a_refutation_only_where_something_was_refuted(tree):
    edit(tree, BUG, SECOND, f"{SECOND}\nReason: The tests pass.")
    attempt = item(tree).attempts[1]
    assert (attempt.refutation, attempt.field("Reason").value, found(tree)) == (None, "The tests pass.", [])
    cli("new", "attempt", "B1", "--refutes", "A2", "--because", "Off again.")
    assert item(tree).attempts[1].refutation.text == "Off again."


@pytest.mark.parametrize("old", ["~~P0~~", "~P0~", "<!-- P0 -->", "<del>P0</del>"])
def test_a_value_that_is_struck_out_is_not_live_and_is_still_shown(tree, old):
    edit(
        tree,
        BUG,
        "Reporter: Human\nStatus: Resolved",
        f"Priority: {old} P2\nStatus: {old.replace('P0', 'Open')} Resolved",
    )
    edit(tree, BUG, "CurrentAttempt: A2", f"CurrentAttempt: {old.replace('P0', 'A1')} A2")
    assert (item(tree).priority, item(tree).status, found(tree)) == ("P2", "Resolved", [])
    assert f"{old} P2" in cli("export")
    cli("new", "attempt", "B1")
    assert f"CurrentAttempt: {old.replace('P0', 'A1')} A3" in (tree / BUG).read_text()


@pytest.mark.parametrize(
    "comment",
    ["<!--\nStatus: Refuted\n-->", "<!-- was:\n\nStatus: Refuted -->", f"<!--\n{TREE[OTHER_BUG]}-->"],
)
@pytest.mark.parametrize("place", ["Reporter: Human", SYMPTOM, SECOND, "Round the sum.", "- A1: Still off."])
def test_a_comment_is_no_structure_and_is_kept(tree, place, comment):
    edit(tree, BUG, place, f"{place}\n{comment}")
    assert [(each.id, each.status) for each in item(tree).attempts] == [
        ("A1", "Refuted"),
        ("A2", "Confirmed"),
    ]
    assert (item(tree).status, found(tree)) == ("Resolved", [])
    assert "<!--" in cli("export")


def test_a_comment_gives_no_verdict_and_lists_no_item(tree):
    edit(tree, BUG, SECOND, "### A2\n<!--\nStatus: Confirmed\n-->")
    edit(tree, CART, ENTRY, f"<!--\n{ENTRY}\n-->")
    assert rules(tree) == ["closed-without-confirmed-attempt", "unlisted-item"]


def test_a_comment_that_is_never_closed_hides_nothing(tree):
    edit(tree, BUG, SYMPTOM, "<!-- cut off")
    edit(tree, BUG, "Exact.", "a --> b <!-- c -->")
    assert (len(item(tree).attempts), found(tree)) == (2, [])


@pytest.mark.parametrize(
    "name", ["TEMPLATE.md", "_bug-template.md", "B000-template.md", "Bxxx.md", "缺陷模板.md"]
)
def test_a_template_is_no_record(tree, name):
    write(
        tree,
        {f"Cart-module/bugs/{name}": TREE[BUG].replace("B1", "B000").replace("Resolved", "Open | Resolved")},
    )
    assert ([each.id for each in load_tree(tree).items], found(tree)) == (["B1", "B2"], [])


def test_a_bug_about_a_template_is_a_record(tree):
    write(tree, {"Cart-module/bugs/email-template.md": "# The mail is empty\n\nStatus: Open\n"})
    assert "unlisted-item" in rules(tree)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({BUG: "---\nid: B2\n---\n" + TREE[BUG]}, ("id-mismatch", BUG, 2)),
        ({"Cart-module/bugs/b2.md": TREE[OTHER_BUG]}, ("duplicate-id", "Cart-module/bugs/b2.md", 1)),
        (
            {"Cart-module/bugs/B3/index.md": TREE[OTHER_BUG].replace("B2", "B3")},
            ("stray-file", "Cart-module/bugs/B3/index.md", 1),
        ),
    ],
)
def test_an_id_that_is_not_where_it_should_be(tree, files, expected):
    assert found(write(tree, files)) == [expected]


@pytest.mark.parametrize(
    "entry",
    [
        *(
            f"### [B2 Refund is a cent off](bugs/B2.md){rest}"
            for rest in (
                "\nA refund. Status:\n{}",
                "\nStatus:\n{}",
                "\n退款少了。Status: {}",
                " (Status: {})",
                "\nA refund.\n**状态：** {}",
                " — {}",
                "\nA refund. Status: {} LegacyNode:\nN2",
            )
        ),
        *(
            f"### {mark} [B2 Refund is a cent off](bugs/B2.md)\nStatus: {{}}"
            for mark in ("✅", "[P0]", "Urgent:")
        ),
        "### [B2 Refund is a cent off][b2]\nStatus: {}\n\n[b2]: bugs/B2.md",
        "### [Refund is a cent off][b2]\nStatus: {}\n\n[b2]: bugs/B2.md",
        "## Bugs (1)\n\n| Bug | Owner | Status |\n|---|---|---|\n| [B2 Refund is a cent off](bugs/B2.md) | Tax | {} |",
        "## Bugs (open)\n\n| Status | ID | Title |\n|---|---|---|\n| {} | B2 | [Refund is a cent off](bugs/B2.md) |",
        "## Bug\n\n- [x] [B2 Refund is a cent off](bugs/B2.md) Status: {}",
        "## Bug\n\n- [B2 Refund is\n  a cent off](bugs/B2.md)\n  Status: {}",
        "## Bug\n\nB2 Refund is a cent off A refund. Status: {}",
    ],
)
def test_an_entrys_status_is_checked_and_fixed_wherever_it_stands(tree, entry):
    edit(tree, CART, ENTRY, entry.format("Open"))
    right = contents(tree)
    assert found(tree) == []
    edit(tree, CART, entry.format("Open"), entry.format("In progress"))
    assert rules(tree) == ["status-mismatch"]
    cli("fix", tree)
    assert contents(tree) == right


@pytest.mark.parametrize(
    "entry",
    [
        "## Bug\n\n- B2 {} — ask before closing",
        "## Bug\n\n- [x] [B2 {}](bugs/B2.md)",
        "### [P0] [B2 {}](bugs/B2.md)",
        "### [B2 {}][b2]\n\n[b2]: bugs/B2.md",
    ],
)
def test_fix_changes_only_the_words_of_a_stale_title(tree, entry):
    edit(tree, CART, ENTRY, entry.format("Refund is wrong"))
    assert rules(tree) == ["title-mismatch"]
    cli("fix", tree)
    assert (tree / CART).read_text() == TREE[CART].replace(ENTRY, entry.format("Refund is a cent off"))
    assert found(tree) == []


@pytest.mark.parametrize("wrap", ["keep", "no", 20])
def test_conflict_markers_after_a_formatter(tree, wrap):
    edit(tree, BUG, SYMPTOM, "Before.\n<<<<<<< HEAD\nOurs.\n=======\nTheirs.\n>>>>>>> topic")
    write(tree, {BUG: forms.mdformat.text((tree / BUG).read_text(), options={"wrap": wrap})})
    assert rules(tree) == ["merge-conflict"]


def test_fields_in_a_quote(tree):
    expected = meaning(tree)
    write(tree, {BUG: forms.sub(r"^(?=Reporter|Status|CurrentAttempt|Refut)", "> ")(TREE[BUG])})
    assert (meaning(tree), found(tree)) == (expected, [])


@pytest.mark.parametrize(
    "pasted",
    [
        "## Environment\nLinux",
        "*Steps to reproduce*\nClick.",
        "## Steps to reproduce\nClick.",
        "## 3. Reproduction\nClick.",
        "# Tests\nNone.",
        "Test:\nnone",
        "## 7. Logs\nNone.",
    ],
)
@pytest.mark.parametrize("form", ["as is", "unnumbered"])
def test_a_pasted_heading_stays_in_the_description(tree, pasted, form):
    text = forms.FORMS.get(form, str)(TREE[BUG]).replace(SYMPTOM, f"{SYMPTOM}\n\n{pasted}")
    if form == "unnumbered" and "3." in pasted:
        text, pasted = (each.replace("## 3. ", "## ") for each in (text, pasted))
    read = item(write(tree, {BUG: text}))
    assert (read.description.text, read.sections, found(tree)) == (f"{SYMPTOM}\n\n{pasted}", [], [])


@pytest.mark.parametrize("place", ["Add three items.", "The tax rate is stale."])
def test_a_pasted_heading_stays_in_an_attempt(tree, place):
    edit(tree, BUG, place, f"{place}\n\n## Environment\nLinux")
    first = item(tree).attempts[0]
    assert f"{place}\n\n## Environment\nLinux" in (first.claim.text, first.reproduction.text)


@pytest.mark.parametrize("word", ["待确认", "待定位", "待补充", "待记录修复方法", "未修", "未知"])
def test_the_writers_placeholders_are_empty(tree, word):
    for old in (
        SYMPTOM,
        "Round once, at the end.",
        "Each line is rounded.",
        "Human",
        "Still off.",
        "- `src/total.py`\n  Round the sum.",
    ):
        edit(tree, BUG, old, word)
    assert word not in cli("export")
    assert rules(tree) == ["closed-without-record"]
    edit(tree, BUG, "Add three items.", f"原因{word}。")
    assert item(tree).attempts[0].reproduction.text == f"原因{word}。"


def test_a_ticket_in_front_matter_is_no_comment(tree):
    write(tree, {BUG: "---\nissue: #4410\nsee: also #12\nowner: Tax # for now\n---\n" + TREE[BUG]})
    assert [item(tree).field(name).value for name in ("issue", "see", "owner")] == [
        "#4410",
        "also #12",
        "Tax",
    ]


def test_a_generated_node_may_begin_with_a_dot(tmp_path):
    tree = {
        path.replace("Cart-", ".NET 服务-"): text.replace("Cart-", ".NET%20服务-").replace(
            "Cart", ".NET 服务"
        )
        for path, text in TREE.items()
    }
    root = generate(tmp_path / "made", tree | {OTHER_BUG: TREE[OTHER_BUG]})
    (
        (root / TOP / OTHER_BUG).unlink(),
        (root / TOP / "Cart-module/bugs").rmdir(),
        (root / TOP / "Cart-module").rmdir(),
    )
    edit(root, "map.json", "Cart-", ".NET 服务-")
    assert (load_tree(root).node("M2").title, found(root)) == (".NET 服务", [])
    site = build(root, tmp_path / "site")
    assert (site / "items/B1/index.html").exists()
    assert dead_links(site) == []


def test_by_hand_a_dotted_folder_is_read_only_if_an_index_lists_it(tree):
    write(tree, {".old-module/index.md": "# Hushed", ".old-module/bugs/B9.md": "# B9 Hushed\nStatus: Open"})
    commit(tree)
    (tree / ".old-module/bugs/B9.md").unlink()
    commit(tree)
    assert found(tree) == []
    assert b"Hushed" not in b"".join(contents(build(tree, tree.parent / "site")).values())
    edit(tree, ROOT, "#### [Tax]", "#### [Hushed](.old-module/index.md)\n\n#### [Tax]")
    assert ("Hushed" in cli("export", tree), found(tree)) == (True, [])


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_title_may_run_over_several_lines(tree, gap):
    for path in (OTHER_BUG, CART):
        edit(tree, path, "Refund is a", f"Refund{gap}is a")
    assert (item(tree, "B2").title, item(tree, "B2").note, found(tree)) == ("Refund is a cent off", None, [])


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (CART, "Status: Open", "Status: Open\nThe API returned status: pending"),
        (CART, "Status: Open", "订单状态：待验收"),
        (BUG, EVENT, f"{EVENT}\n- ~~A1 / Confirmed: ok~~"),
        (BUG, "Exact.", "Exact.\n- 第1轮：200 carts"),
        (BUG, "same total.\n\nCause: ", "same total. The real cause: rounding.\n\n"),
        (CART, ENTRY, "- [B2 Refund is a cent off](bugs/B2.md)\n  Status: Open"),
        (CART, ENTRY, "**[B2 Refund is a cent off](bugs/B2.md)**\nStatus: Open"),
    ],
)
def test_prose_and_neighbours_are_left_alone(tree, path, old, new):
    edit(tree, path, old, new)
    before, first = contents(tree), item(tree).attempts[0]
    assert (len(first.tests), len(first.events), first.claim.text) == (1, 1, "The tax rate is stale.")
    assert cli("fix", tree) == "Nothing to fix.\n0 errors, 0 warnings.\n"
    assert contents(tree) == before


def test_a_status_with_odd_spaces_around_it_is_read(tree):
    edit(tree, CART, "Status: Open", "Status: \x0bOpen\x0b|")
    assert found(tree) == []


def test_a_stray_opener_and_a_later_arrow_hide_no_section(tree):
    edit(tree, BUG, SYMPTOM, "<!-- header")
    edit(tree, BUG, "Round the sum.", "Close it with -->")
    assert (len(item(tree).attempts), found(tree)) == (2, [])


def test_a_label_that_names_its_own_definition_is_not_retitled(tree):
    edit(tree, CART, ENTRY, "### [B2 Old title]\nStatus: Open\n\n[B2 Old title]: bugs/B2.md")
    assert "Nothing to fix" in cli("fix", tree)
    assert rules(tree) == ["title-mismatch"]


def test_renumber_follows_these_forms(tree):
    edit(tree, OTHER_BUG, SECOND, SECOND.replace("A2", "B2-A2"))
    edit(tree, OTHER_BUG, "- A2: Exact.", "- B2-A2: Exact.")
    edit(tree, CART, ENTRY, "### [B2 Refund is a cent off][b]\nStatus: Open\n\n[b]: bugs/B2.md")
    cli("renumber", tree / OTHER_BUG)
    assert (item(tree, "B3").attempts[1].tests[0].summary, found(tree)) == ("Exact.", [])
