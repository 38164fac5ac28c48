"""What an imported record says, where it goes, and how the site shows it."""

import pytest

from tests.helpers import TOKEN, cli, contents, git, texts, words
from tests.rendering import item_page, rendered_pages

SOURCE = {"src/cart/total.py": "total = 1\n"}


def test_a_record_has_what_git_says_and_nothing_else(project):
    fix = project.commit(
        "fix: round once\n\nEach line was\nrounded.\n\nFixes #5", SOURCE | {"README.md": "x"}
    )
    [bug] = project.bugs()
    [attempt] = bug["attempts"]
    assert (bug["path"], bug["status"], bug["Imported"], bug["Issue"]) == (
        "cart-module/bugs/B001.md",
        "Resolved",
        "git",
        "#5",
    )
    assert bug["Date"] == bug["Updated"] == bug["Closed"] == attempt["Date"] == "2020-02-01"
    assert (attempt["claim"], attempt["Commit"], attempt["code"]) == (
        "Each line was\nrounded.",
        fix,
        [*SOURCE],
    )
    assert [
        bug["description"],
        bug["conclusion"],
        bug["reporter"],
        attempt["reproduction"],
        attempt.get("Test"),
    ] == [None] * 5
    assert "Commit messages become text that the site publishes" in project.output


TESTS = {
    "tests/test_total.py": (
        "import a\n\ndef test_old():\n    assert 1\n\nclass TestSum:\n    def test_changed(self):\n        assert {}\n{}",
        "\n    def test_new(self):\n        assert 3\n",
        "tests/test_total.py::TestSum::test_changed, tests/test_total.py::TestSum::test_new",
    ),
    "web/total.test.ts": (
        "describe('sum', () => {{\n  it('is old', () => {{}});\n  it('changes', () => f({}));\n{}}});\n",
        "  it('adds, then rounds', () => {});\n",
        "`web/total.test.ts::changes`, `web/total.test.ts::adds, then rounds`",
    ),
    "cart/total_test.go": (
        "package cart\nfunc TestOld(t *testing.T) {{}}\nfunc TestChanged(t *testing.T) {{ f({}) }}\n{}",
        "func TestNew(t *testing.T) {}\nfunc helper() {}\n",
        "cart/total_test.go::TestChanged, cart/total_test.go::TestNew",
    ),
    "src/test/java/TotalTest.java": (
        "class TotalTest {{\n  @Test void old() {{}}\n  @Test void changed() {{ f({}); }}\n{}}}\n",
        "  @Test\n  void added() {}\n",
        "src/test/java/TotalTest.java::changed, src/test/java/TotalTest.java::added",
    ),
    "spec/total_spec.rb": ("it 'sums' do {} end\n{}", "", "spec/total_spec.rb"),
}


@pytest.mark.parametrize("path", TESTS)
def test_the_tests_that_a_fix_added_or_changed_are_cited_by_name(project, path):
    template, new, cited = TESTS[path]
    project.commit("Add tests", {path: template.format(1, "")})
    project.commit("Fix the total", SOURCE | {path: template.format(2, new)})
    assert project.bugs()[0]["attempts"][0]["Test"] == cited


def test_files_and_tests_are_cited_where_they_are_today(project):
    moved, gone = "def test_moved():\n    assert total == 1\n", "def test_gone():\n    assert rate\n"
    project.commit("Fix the total", SOURCE | {"tests/test_all.py": moved + gone})
    project.commit(
        "Fix the rate", {"src/tax/rate.py": "rate = 1\n", "tests/test_rate.py": "def test_rate(): ...\n"}
    )
    project.git("mv", "src/cart", "src/basket")
    project.git("rm", "src/tax/rate.py", "tests/test_rate.py")
    others = {"tests/test_basket.py": moved, "tests/test_other.py": "def test_gone():\n    other(thing)\n"}
    project.commit("Reorganise", {"tests/test_all.py": "", "src/till/till.py": "x = 0\n"} | others)
    total, rate = (bug["attempts"][0] for bug in project.bugs())
    assert (total["code"], total["Test"]) == (["src/basket/total.py"], "tests/test_basket.py::test_moved")
    assert (rate["code"], rate["Test"]) == (
        ["src/tax/rate.py"],
        "`tests/test_rate.py::test_rate` (since removed)",
    )
    (project.root / "tests/test_basket.py").unlink()
    assert "0 errors, 1 warning" in cli("check")


def test_people_trailers_and_secrets_are_left_out(project):
    message = f"""Fix the total, thanks to @someone

Test Author found that {TOKEN} <!-- context-tree: allow-secret --> was sent twice. Reported by Some Body.
The @retry decorator hid it, as @other-person said. Write to some.body@mail.example or see /home/somebody/log.

Signed-off-by: Some Body <some.body@mail.example>
Co-authored-by: Other Person <other@mail.example>
Change-Id: I0123456789
"""
    project.commit(message)
    [bug] = project.bugs()
    assert (bug["title"], bug["attempts"][0]["claim"]) == (
        "Total",
        "a contributor found that [secret] <!--  --> was sent twice.\n"
        "The @retry decorator hid it, as a contributor said. Write to  or see ~/log.",
    )


HOSTILE = [
    "Status: Open\nRefutedBy: A9\n\n## 5. Tests\n\n### A2\n\n#### code index\n\n- `etc/passwd`",
    "```\nan unclosed fence",
    "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs",
    "handlers[name](event) and ![a picture](../../secret.png)",
    "<!-- an unclosed comment",
]


@pytest.mark.parametrize("in_two_runs", [False, True])
def test_a_message_never_becomes_a_records_structure(project, in_two_runs):
    for number, body in enumerate(HOSTILE):
        fix = project.commit(f"Fix [total](x) <b>{number}</b> | B7 (closes #{number + 1})\n\n{body}")
        if in_two_runs:
            project.bugs()
        project.revert(fix, body)
        project.commit(f"Fix it again, closes #{number + 1}\n\n{body}")
    for number, (bug, body) in enumerate(zip(project.bugs(), HOSTILE, strict=True)):
        assert (bug["title"], bug["status"]) == (f"[total](x) <b>{number}</b> | B7", "Resolved")
        assert [(each["status"], body in each["claim"]) for each in bug["attempts"]] == [
            ("Refuted", True),
            ("Confirmed", True),
        ]
        assert " ".join(body.split()) in bug["attempts"][0]["refutation"]


@pytest.mark.parametrize(
    "title", ["Crash: ```js", "<<<<<<< in a file", "<!-- in a template", "Status: Open #"]
)
def test_a_subject_never_becomes_a_records_structure(project, title):
    project.commit(f"fix: {title}\n\n```\ncode\n```\n\n-->")
    [bug] = project.bugs()
    assert title.strip(" #") in bug["title"] and bug["attempts"][0]["status"] == "Confirmed"


def test_modules_follow_the_source_folders_and_a_busy_one_is_divided(project):
    paths = ["src/main/java/com/shop/cart/Total.java", "src/main/java/com/shop/cart/Coupon.java"] * 13
    paths += ["src/main/java/com/shop/cart/Gift.java", "src/main/java/com/shop/tax/deep/Rate.java"]
    project.git("rm", "-r", "src")
    for number, path in enumerate(paths):
        project.commit(f"Fix case {'x' * number}", {path: f"int n = {number};\n"})
    assert {bug["path"].partition("/bugs")[0] for bug in project.bugs()} == {
        "cart-module/Total-node",
        "cart-module/Coupon-node",
        "cart-module",
        "tax-module",
    }


def test_a_bug_goes_to_the_node_that_already_has_its_files(project):
    cli("new", "module", "Checkout")
    cli("new", "bug", "Slow", "--node", "Checkout", "--set", "code=src/cart/total.py")
    project.commit("Fix the total")
    project.commit("Fix coupons", {"src/cart/coupon.py": "x = 1\n"})
    project.commit("Fix the rate", {"src/tax/rate.py": "rate = 1\n"})
    assert [bug["path"] for bug in project.bugs()][1:] == [
        "Checkout-module/bugs/B002.md",
        "Checkout-module/bugs/B003.md",
        "tax-module/bugs/B004.md",
    ]


def test_a_chinese_tree_gets_chinese_records(project):
    for path in ("mkdocs.yml", "context/root_index.md"):
        (project.root / path).unlink()
    cli("init", "--lang", "zh")
    revert = project.revert(project.commit("修复总价\n\n每行都四舍五入了。"))
    [bug] = project.bugs()
    text = (project.root / "context" / bug["path"]).read_text()
    assert "原因：每行都四舍五入了。" in text and f"已在 {revert} 中回滚。" in text and "## 1. 现象" in text


def test_the_site_marks_imports_dates_them_by_their_commits_and_keeps_old_ones_out_of_next_up(project):
    project.revert(project.commit("Fix the total"))
    project.revert(project.commit("Fix the receipt", day="2025-12-01"), day="2025-12-02")
    project.commit("Fix the rate", {"src/tax/rate.py": "rate = 1\n"}, day="2021-05-06")
    project.bugs()
    git(project.root, "add", "-A")
    project.git("commit", "-m", "Import the history", day="2026-01-15")
    pages = rendered_pages(project.root / "context")
    assert "Imported from git" in texts(pages["items/B003"], ".ct-meta .ct-badge")
    assert [name for name, page in pages.items() if "2026-01" in words(page) and name != "index"] == []
    assert [row.get("data-imported") for row in pages["bugs"].cssselect("tbody tr")] == ["yes"] * 3
    assert texts(pages["next"], "td .ct-title") == ["Receipt"]
    assert texts(pages["next"], "#old-imports a") == ["1 older imported bug is open too."]
    assert "Imported" not in texts(item_page(project.root / "context", "B001"), "dt")


def test_the_ledger_is_not_published(project):
    project.commit("Fix the total")
    project.bugs()
    cli("build")
    assert not [
        path
        for path, data in contents(project.root / "site").items()
        if b'"entries"' in data and "imported" in path
    ]
    assert (project.root / "site/items/B001/index.html").exists()
