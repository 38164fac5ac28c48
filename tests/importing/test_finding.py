"""Which changes `import` takes for fixes, and how it groups them."""

import pytest

from tests.helpers import cli, contents

FIXES = {
    "fix(cart): round the total once (#12)": "Round the total once",
    "fix(Popup)!: close on Escape": "Close on Escape (Popup)",
    "[bugfix] Stepper: keep the value": "Keep the value (Stepper)",
    ":bug: Keep the coupon": "Keep the coupon",
    "BUG: empty carts have no total": "Empty carts have no total",
    "Fixed a crash in `total()`.": "Crash in `total()`",
    "[SHOP-7] Fix NaN for free items": "NaN for free items",
    "#31: Fix parse_price on commas": "parse_price on commas",
    "Handle an empty basket\n\nCloses #32": "Handle an empty basket",
    "Allow a price of zero. Fixes #33": "Allow a price of zero",
    "Count refunds too\n\nThis fixes a bug in the daily sum.": "Count refunds too",
    "SHOP-8 total() throws KeyError for a gift": "total() throws KeyError for a gift",
    "Fix a typo that caused a NameError": "Typo that caused a NameError",
    "Fix formatting of negative sums": "Formatting of negative sums",
    "Fix the discount, and fix lint": "Discount, and fix lint",
    "Fixes #34": "Bug in total.py",
    "修复购物车总价为负的问题": "购物车总价为负的问题",
    "fix：优惠券重复使用": "优惠券重复使用",
    "结算时保留运费，解决 #35": "结算时保留运费",
}
OTHER_WORK = [
    "feat: add coupons\n\nCloses #40",
    "Add gift cards. Fixes #41",
    "fix #42: add a wish list",
    "Use a fixed width for prices",
    "Add the fix_price rule",
    "Fix typo in an error message",
    "Fix lint errors",
    "fix(ci): cache the wheels",
    "fix(deps): update the parser",
    "Fix failing tests",
    "Fix the tests on Windows",
    "docs: fix the example",
    "chore: fix imports",
    "Bump the parser to 2.0 to fix a warning",
    "Rename the cart and fix its callers",
    "Prefix each line",
    "v1.2.0",
    "修复错别字",
    "新增优惠券",
    "Minor code refactoring\n\nFixes #43",
    "Make the cart a module\n\nFixes #44",
    "Set up browser testing\n\nCloses #45",
    "Document the rates\n\nFixes #46",
    "Dark mode\n\nCloses #47",
    "Support YAML config, fixes #48",
    "Show bug count on dashboard",
    "Keep the header fixed",
    "Handle gift cards",
    "Fix golint warnings",
    "Fix a couple small shellcheck errors",
    "Fix go vet",
    "Fix prettier",
    "Fix black formatting",
    "Fix warnings",
    "Fix unused imports",
    "fix style",
    "Fix PR comments",
    "Fix review feedback",
    "Fix copyright year",
    "fix: bump lodash to 4.17.21",
    "fix: update dependencies",
    "Fix flaky test caused by timing",
    "Fix typo in ValueError message",
    "解决冲突",
    "解决合并冲突",
    "修复ci",
    "修复 lint 问题",
    "修复eslint报错",
    "修复单元测试报错",
    "修复购物车文档错误",
]
# The titles of these fixes are not compared.
MORE_FIXES = [
    "Make the total exact\n\nIt was wrong for refunds. Fixes #50",
    "Support a total when the cart is empty, fixes #51",
    "Fix #52: make coupons case insensitive",
    "fix(Search): style error in dark mode",
    "Upgrade script: fix crash on empty db",
    "fix(parser): handle docstring with backslash",
    "Fix parsing of # in comments",
    "Fix squash option being ignored",
    "Crash on startup fixed",
    "Login redirect is fixed",
    "Resolve deadlock in the worker pool",
    "Repair broken pagination",
    "Prevent crash when the cart is empty",
    "fixbug: total",
    "修复文档上传失败的问题",
    "fix: 修复注释无法保存",
    "fix: 依赖版本解析错误",
    "修复样式冲突",
    "发布文章时报错修复",
    "升级页面白屏问题修复",
    "更正金额计算",
    "优化特殊字符密码修改失败问题",
    "update src/cart/total.js. 修复总价为负",
]
FIXES_IF_TESTED = [
    "Correct rounding of tax",
    "Solve login redirect loop",
    "Avoid division by zero in average",
    "Handle None in total()",
]


def test_fixes_get_a_readable_title_and_other_work_is_left_out(project):
    for message in (*FIXES, *OTHER_WORK):
        project.commit(message)
    assert project.titles() == list(FIXES.values())


def test_fixes_are_found_in_other_words_and_beside_a_word_for_a_chore(project):
    messages = {project.commit(message): message for message in MORE_FIXES}
    for number, message in enumerate(FIXES_IF_TESTED, 1):
        files = {"src/tax/rate.py": f"rate = {number}\n", f"tests/test_{number}.py": "def test_it(): ...\n"}
        messages[project.commit(message, files)] = message
    assert [messages[bug["attempts"][0]["Commit"]] for bug in project.bugs()] == list(messages.values())


def test_a_comment_without_asterisks_is_not_code(project):
    source = "/**\nThe {}.\n*/\nexport const total = {};\n"
    for message, word, value in (
        ("Add a total", "sum", 0),
        ("Fix a word", "total", 0),
        ("Fix the value", "total", 1),
    ):
        project.commit(message, {"src/cart/total.ts": source.format(word, value)})
    assert project.titles() == ["Value"]


@pytest.mark.parametrize(
    "files",
    [
        {"README.md": "Words.\n", "docs/conf.py": "x = 1\n"},
        {"tests/test_total.py": "def test_it(): ...\n"},
        {
            ".github/workflows/ci.yml": "on: push\n",
            "package.json": "{}",
            "poetry.lock": "x",
            "setup.py": "x = 1",
        },
        {"src/cart/Total.java": "import java.util.Date;\n// See {@link Date}.\n"},
        {"src/cart/total.py": "# The sum.\ntotal = 0\n\n"},
        {"src/cart/total.py": '"""The sum.\n\nIt is exact.\n"""\ntotal = 0\n'},
    ],
    ids=["docs", "tests", "build", "import", "comment", "docstring"],
)
def test_a_fix_changes_source_code(project, files):
    project.commit("Fix the total", files)
    assert project.bugs() == []
    assert "Found no new fix in 2 commits" in project.output


def test_a_teams_own_pattern_and_a_starting_point(project):
    project.commit("SHOP-1 Totals")
    project.git("tag", "v1")
    project.commit("SHOP-2 Refunds")
    assert project.titles("--since", "v1") == []
    assert [
        (bug["title"], bug["Issue"]) for bug in project.bugs("--since", "v1", "--match", r"^SHOP-\d")
    ] == [("Refunds", "SHOP-2")]
    assert "not a regular expression" in cli("import", "--match", "(", status=2)
    assert "cannot find the commit 'v9'" in cli("import", "--since", "v9", status=2)


def test_changelog_entries_and_news_fragments(project):
    log = "# Changes\n\n### Added\n\n- Carts.\n{}\n### Fixed\n\n- Old.\n{}"
    project.commit("Start a changelog", {"CHANGELOG.md": log.format("", "")})
    changes = [
        ("Round once", {"CHANGELOG.md": log.format("", "- Totals are\n  exact. {issue}`5`\n")}),
        ("Coupons", {"CHANGELOG.md": log.format("- Coupons.\n", "- Totals are\n  exact. {issue}`5`\n")}),
        ("Keep the rate", {"CHANGES.rst": "Unreleased\n----------\n\n- The rate is no longer lost.\n"}),
        ("Sort the lines", {"changes/7.bugfix.rst": "Lines keep their order."}),
        ("Wish lists", {"changes/8.feature.rst": "Fixes the lack of wish lists."}),
        (
            "Count gifts",
            {"src/changes/changes.xml": '<action type="fix" issue="SHOP-9">Gifts &amp; all.</action>\n'},
        ),
    ]
    for number, (message, files) in enumerate(changes):
        project.commit(message, files | {"src/tax/rate.py": f"rate = {number + 1}\n"})
    assert [(bug["title"], bug.get("Issue"), bug["attempts"][0]["Changelog"]) for bug in project.bugs()] == [
        ("Round once", "#5", "Totals are exact."),
        ("Keep the rate", None, "The rate is no longer lost."),
        ("Sort the lines", "#7", "Lines keep their order."),
        ("Count gifts", "SHOP-9", "Gifts & all."),
    ]


@pytest.mark.parametrize(
    ("message", "number"),
    [
        ("Merge pull request #7 from someone/topic\n\nFix the total", "#7"),
        ("Fix the total (#7)", "#7"),
        ("Merge branch 'topic' into 'main'\n\nFix the total\n\nSee merge request team/shop!7", "!7"),
        ("Merge pull request 'Fix the total' (#7) from topic into main", "#7"),
        ("Merged in topic (pull request #7)\n\nFix the total", "#7"),
        ("!7 Fix the total", "!7"),
    ],
)
def test_the_commits_of_a_pull_request_are_one_attempt(project, message, number):
    commits = project.merge(
        message, "Round once", "Fix a mistake", ("Add a test", {"tests/test_a.py": "def test_a(): ...\n"})
    )
    [bug] = project.bugs()
    [attempt] = bug["attempts"]
    assert (bug["title"], bug.get("Issue"), attempt["Pull request"]) == ("Total", None, number)
    assert (attempt["Commit"], attempt["Test"]) == (", ".join(commits), "tests/test_a.py::test_a")


def test_a_feature_that_fixes_its_own_mistakes_is_no_fix(project):
    project.merge(
        "Merge pull request #1 from someone/coupons\n\nAdd coupons", "Add coupons", "Fix the expiry"
    )
    project.commit("Fix the sum (#9)\n\n* Fix the sum\n\n* Refactor\n\n* Fix refunds too\n\nThey were lost.")
    project.commit("Gift cards (#2)\n\n* Add gift cards\n\n* Fix the balance")
    project.merge("Merge pull request #3 from someone/patch-1\n\nPatch 1", "Fix the refund total")
    project.merge("Merge branch 'stable'", "Fix the rate", "Fix the receipt")
    bugs = project.bugs()
    assert [bug["title"] for bug in bugs] == ["Sum", "Refund total", "Rate", "Receipt"]
    assert bugs[0]["attempts"][0]["claim"] == "* Fix refunds too\n\nThey were lost."


def test_a_later_fix_for_the_same_issue_is_a_further_attempt(project):
    project.git("remote", "add", "origin", "git@forge.example:team/shop.git")
    project.commit("Fix the total\n\nFixes #5")
    project.commit("Fix the rate\n\nFixes other/project#5. See #5.")
    project.commit("Round refunds too\n\nFixes https://forge.example/team/shop/issues/5", day="2020-04-01")
    first, _ = project.bugs()
    assert [(each["status"], each["refuters"]) for each in first["attempts"]] == [("Confirmed", [])] * 2
    assert (first["status"], first["Date"], first["Closed"]) == ("Resolved", "2020-02-01", "2020-04-01")


def test_only_an_issue_that_is_closed_or_labels_the_subject_groups_fixes(project):
    issues = {
        "Fix a crash in the cart\n\nFixes #1": "#1",
        "Fix slow search after #1": None,
        "Fix email\n\nFixes https://forge.example/other/lib/issues/1": None,
        "Fix login\n\nThis does not fix #1.": None,
        "Fix parsing of GPT-4 replies": None,
        "Fix GPT-4 token count": None,
        "Fix colour #333 in the header": None,
        "Fix the footer's colour #333": None,
        "fix: SHOP-2 keep the coupon": "SHOP-2",
        "Fix the receipt (SHOP-3)": "SHOP-3",
        "Fix SHOP-4 by rounding once": "SHOP-4",
        "Fix the rate, #5": "#5",
        "Fix the wrong discount #6": "#6",
        "修复运费错误#7": "#7",
    }
    for message in issues:
        project.commit(message)
    assert [bug.get("Issue") for bug in project.bugs()] == list(issues.values())


def test_a_pull_request_of_unrelated_fixes_gives_a_bug_for_each(project):
    project.merge(
        "Merge pull request #1 from team/staging\n\nStaging", "fix: wrong total", "fix: lost coupon"
    )
    for number, title in ((2, "This week"), (3, "Fix the receipt")):
        commits = [
            (f"fix: {name}", {f"src/cart/{name}.py": f"{name} = {number}\n"}) for name in ("login", "mail")
        ]
        project.merge(f"Merge pull request #{number} from team/topic\n\n{title}", *commits)
    assert project.titles() == ["Wrong total", "Lost coupon", "Login", "Mail", "Receipt"]


def test_a_follow_up_that_adds_the_changelog_entry_joins_the_fix(project):
    fix = project.commit("reject signs in prices (#7)")
    files = {"CHANGELOG.md": "### Fixed\n\n- Signs are rejected.\n", "src/tax/rate.py": "rate = 1\n"}
    follow_up = project.commit("Reject signs in prices (#7).", files)
    [bug] = project.bugs()
    assert [(each["Commit"], each["Changelog"]) for each in bug["attempts"]] == [
        (f"{fix}, {follow_up}", "Signs are rejected.")
    ]


@pytest.mark.parametrize("options", [["-x"], []])
def test_a_cherry_pick_is_the_same_attempt(project, options):
    project.git("branch", "stable")
    project.commit("Add a rate", {"src/tax/rate.py": "rate = 1\n"})
    fix = project.commit("Fix the total")
    project.git("switch", "stable")
    picked = project.git("cherry-pick", *options, fix)
    project.git("switch", "main")
    project.git("merge", "--no-edit", "stable")
    [bug] = project.bugs()
    assert [set(each["Commit"].split(", ")) for each in bug["attempts"]] == [{fix, picked}]


def verdicts(bug):
    return [(each["status"], each["refuted_by"], each["refutation"]) for each in bug["attempts"]]


def test_a_revert_is_refuted_by_the_fix_that_followed(project):
    project.revert(project.commit("Fix the total (closes #5)"), "It broke refunds.\n\nSigned-off-by: Someone")
    project.commit("Round once\n\nFixes #5", day="2020-04-01")
    second = project.revert(project.commit("Fix rounding of the tax rate"))
    project.commit("Fix rounding of the tax rate, for refunds too", day="2020-03-05")
    first, other = project.bugs()
    assert verdicts(first) == [("Refuted", "A2", "It broke refunds."), ("Confirmed", None, None)]
    assert verdicts(other) == [("Refuted", "A2", f"Reverted in {second}."), ("Confirmed", None, None)]
    assert (first["status"], first["attempts"][0]["RefutedOn"]) == ("Resolved", "2020-03-01")


@pytest.mark.parametrize(
    "message", ['Revert "Fix the total (#7)" (#8)', "Undo it\n\nReverts team/shop#7", "回滚总价的改动"]
)
def test_a_revert_that_no_fix_follows_opens_the_bug_again(project, message):
    project.commit("Fix the total (#7)")
    project.commit(message, {"src/cart/total.py": "total = 0\n"})
    project.commit("Fix the receipt")
    bug, _ = project.bugs()
    assert (bug["status"], bug.get("Closed"), bug["current_attempt"]) == ("Open", None, "A2")
    assert [(each["status"], each["refuted_by"], each["code"]) for each in bug["attempts"]][1] == (
        None,
        None,
        [],
    )


@pytest.mark.parametrize("how", ["revert of the revert", "cherry-pick", "other words"])
def test_a_change_that_is_applied_again_unchanged_was_not_refuted(project, how):
    fixed = {"src/cart/total.py": "total = 1\n"}
    fix = project.commit("Fix the total", fixed)
    revert = project.revert(fix, "The release is frozen.")
    if how == "other words":
        project.commit("Once more", fixed)
    else:
        project.revert(revert) if how.startswith("revert") else project.git("cherry-pick", fix)
    [bug] = project.bugs()
    assert (bug["status"], verdicts(bug)) == ("Resolved", [("Confirmed", None, None)])


def test_a_fix_that_rolls_something_back_is_no_revert(project):
    project.commit("Fix the total (#8)")
    project.commit("Rollback transaction on error, fixes regression from #8")
    project.commit("撤销订单时金额错误，修复 #8 的遗漏")
    project.commit("Fix the rate (#9)")
    project.commit("Roll back the change from #9")
    bugs = project.bugs()
    assert [bug["status"] for bug in bugs] == ["Resolved", "Resolved", "Resolved", "Open"]
    assert bugs[1]["attempts"][0]["claim"] == "A regression from B001."


def test_reverting_part_of_a_pull_request_refutes_it_only_if_that_part_is_the_fix(project):
    fix, logging = project.merge(
        "Merge pull request #5 from someone/topic\n\nFix the total",
        "Fix the total",
        ("Add debug logging", {"src/tax/rate.py": "print(0)\n"}),
    )
    project.revert(logging)
    assert [bug["status"] for bug in project.bugs()] == ["Resolved"]
    project.revert(fix)
    assert [bug["status"] for bug in project.bugs()] == ["Open"]


def test_a_revert_of_other_work_is_no_bug(project):
    project.revert(project.commit("Add coupons"))
    project.revert(project.commit("Fix typo"))
    assert project.bugs() == []


def test_a_regression_names_the_other_bug(project):
    fix = project.commit("Fix the total")
    project.commit(f"Fix refunds\n\nThis is a regression from {fix[:7]}.")
    assert project.bugs()[1]["attempts"][0]["claim"].endswith("A regression from B001.")


def test_a_dry_run_lists_what_and_why_and_writes_nothing(project):
    fix = project.commit("Round once\n\nFixes #5")
    before = contents(project.root)
    output = cli("import", "--dry-run")
    assert (
        f"B001 Round once (Resolved)\n  A1 {fix[:7]}: it fixes #5\nWould import 1 bug from 2 commits"
        in output
    )
    assert contents(project.root) == before
