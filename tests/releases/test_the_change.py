"""What the site shows of a fix's commits: the diff, links to the forge, and the files where bugs cluster."""

from tests.helpers import cli, contents, dead_links, edit, git, hrefs, page, texts, write

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
FORGE = "https://github.com/example/shop"


def built(project, options=""):
    edit(project.root, "mkdocs.yml", "    mount:", f"    {options}\n    mount:")
    cli("build")
    return project.root / "site"


def test_a_diff_is_shown_only_if_the_option_is_on(project):
    fix = project.commit(
        "Fix the total <b>", {"src/cart/total.py": "total = '<i>' # {{ x }}\n", "README.md": "Read me\n"}
    )
    project.revert(fix)
    project.bugs()
    assert "-total = 0" not in str(contents(built(project)))
    card = page(built(project, "diffs: true"), "items/B001").get_element_by_id("a1")
    assert "Fix the total <b>" in texts(card, ".ct-commits div")[0]
    assert texts(card, "details:not([open]) .ct-del") == ["-total = 0"]
    assert texts(card, ".ct-diff .ct-ins") == ["+total = '<i>' # {{ x }}", "+Read me"]


def test_a_diff_is_bounded_and_has_no_secrets(project):
    old_key = "\n".join([KEY_LINE[::-1]] * 9)
    project.commit("Start", {"src/cart/key.py": f'KEY = """\n{old_key}\n"""\n'})
    files = {
        "src/cart/key.py": f'KEY = """\n{old_key}\n{KEY_LINE}\n"""\n',
        "src/cart/total.py": f"token = '{TOKEN}'  # context-tree: allow-secret\npassword = 'Tr0ub4dor'\n",
        "src/cart/vast.py": "".join(f"line_{n} = '{'x ' * 900}'\n" for n in range(1000)),
        "src/cart/a.go": "password := \"classified\"\nDB_PASS: str = 'classified too'\n'secret' => 'classified',\n",
        "src/cart/b.yml": "POSTGRES_PASSWORD: classified\ntoken: classified-0123\n",
        "src/cart/c.py": "password = prompt\ntoken = 'SELECT'\n",
        "src/secrets.prod.yml": "a: classified\n",
        "src/.envrc": "DATABASE=classified\n",
        "other/Security-module/bugs/B1.md": "classified\n",
    }
    project.commit(f"Fix the total for {TOKEN} and one@example.invalid", files)
    project.bugs()
    site = built(project, "diffs: true")
    published = str(contents(site))
    assert not any(
        each in published for each in (TOKEN, KEY_LINE, KEY_LINE[::-1], "Tr0ub4dor", "classified", "one@")
    )
    assert (site / "items/B001/index.html").stat().st_size < 120_000
    assert {"+password = prompt", "+token = 'SELECT'"} <= set(texts(page(site, "items/B001"), ".ct-ins"))
    assert "The rest is left out." in texts(page(site, "items/B001"), ".ct-diff")[0]


def test_issues_and_commits_in_prose_link_to_the_forge(project):
    name = project.commit("Start again")
    full = git(project.root, "rev-parse", "HEAD")
    linked = f"See PR#12; 见#13, ({name[:7]}), `{name}` and commit abc1234."
    plain = "Not other/shop#14, `#15`, color: #333, &#160;, #2  0x7f00, deadbeef12, [#16](https://example.invalid/#17)."
    cli("new", "bug", "Wrong total", "--set", f"symptoms={linked}\n\n{plain}", "--set", "issue=812")
    item = page(built(project, f"repo_url: {FORGE}"), "items/B001")
    assert [each.removeprefix(FORGE) for each in hrefs(item, ".ct-text a, .ct-fields a")] == [
        *("/issues/812", "/issues/12", "/issues/13", f"/commit/{full}", f"/commit/{full}", "/commit/abc1234"),
        "https://example.invalid/#17",
    ]


def test_the_code_page_of_a_large_tree_opens_on_the_files_where_bugs_cluster(project):
    def add_bugs(numbers):
        for number in numbers:
            path = (
                "src/tax/rate.py"
                if number % 4 == 0
                else "src/gone.py"
                if number % 4 == 1
                else "src/cart/total.py"
            )
            verdict = "Status: Refuted\nRefutedBy: A2\nRefutation: No.\n\n#### code index\n\n- `src/tax/rate.py`\n\n### A2\n\n"
            record = (
                f"# B{number} Wrong\n\nStatus: Resolved\n\n## 4. Causes and Code Changes\n\n### A1\n\n{verdict * (number == 2)}"
                f"Status: Confirmed\nDate: 2020-{number // 4 + 1:02}-01\n\n#### code index\n\n- `{path}`\n"
            )
            write(project.root, {f"context/bugs/B{number}.md": record})

    add_bugs(range(1, 4))
    site = built(project, "fail_on: never")
    assert not page(site, "code").cssselect(".ct-clusters")
    add_bugs(range(4, 33))
    code = page(built(project), "code")
    assert [texts(each, "h2, li") for each in code.cssselect(".ct-clusters section")] == [
        ["Fixed most often", "src/cart/total.py 16 bugs", "src/tax/rate.py 8 bugs"],
        ["Fixed most recently", "src/tax/rate.py 2020-09-01", "src/cart/total.py 2020-08-01"],
        ["Reverted or refuted fixes", "src/tax/rate.py 1 refuted"],
    ]
    row = code.get_element_by_id(hrefs(code, ".ct-clusters a")[0].partition("#")[2])
    assert len(row.cssselect("li")) == 16 and not dead_links(site)
