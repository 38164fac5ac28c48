"""Two instances of the plugin in one site. Both trees have a B1, at the same path."""

import json
import re
import shutil

import pytest

from cg_plugin import load_tree
from cg_plugin.checks.example import BUG, CART, OTHER_BUG, ROOT
from cg_plugin.setup import RESERVED_FOLDERS
from tests.generated import generate
from tests.helpers import (
    SYMPTOM,
    cli,
    commit,
    contents,
    dead_links,
    edit,
    hrefs,
    mkdocs,
    page,
    run,
    serving,
    shop,
    texts,
    two_trees,
    words,
    write,
)

BASELINE = "context-tree-baseline.json"


@pytest.fixture
def project(tmp_path):
    return two_trees(tmp_path)


def go_stale(project, *trees):
    for tree in trees:
        edit(project / tree, CART, "Status: Open", "Status: Pending")


def test_each_has_its_pages_and_its_nav_entry(project):
    mkdocs(project)
    site = project / "site"
    assert SYMPTOM in words(page(site, "past/web/items/B1"))
    assert "The kiosk freezes." in words(page(site, "till/items/B1"))
    assert texts(page(site, "till/items/B1"), ".ct-host a") == ["Home", "Shop", "Till"]
    assert texts(page(site, "till/items/B1"), ".ct-host [aria-current]") == ["Till"]
    assert "(past/web/llms.txt)\n- [Till](till/llms.txt)" in (site / "llms.txt").read_text()
    assert dead_links(site) == []


def test_the_hosts_nav_names_and_places_them(project):
    mkdocs(two_trees(project, more="nav: [Kiosk: till/, index.md, Past: [Web: past/web/]]"))
    assert texts(page(project / "site", "till"), ".ct-host a") == ["Kiosk", "Home", "Past"]


@pytest.mark.parametrize("inside", ["", "docs/"])
def test_a_link_to_the_other_tree_leads_to_its_page_and_nothing_private_comes_out(tmp_path, inside):
    project = two_trees(
        tmp_path, inside=inside, second=f"mount: till, exclude: [{'' if inside else 'plans.md'}]"
    )
    edit(project / f"{inside}web", BUG, SYMPTOM, f"As [in the till](../../../till/{OTHER_BUG}).")
    if not inside:
        write(
            project,
            dict.fromkeys(("web/sessions/a.md", "till/sessions/a.md", "till/plans.md"), "Private words."),
        )
    mkdocs(project)
    assert hrefs(page(project / "site", "past/web/items/B1"), "#description + div a") == [
        "../../../../till/items/B2/"
    ]
    assert not [path for path, data in contents(project / "site").items() if b"Private words" in data]
    assert dead_links(project / "site") == []


def test_current_tree_is_the_first_and_page_path_knows_both(project):
    hook = (
        "from cg_plugin import current_tree, load_tree, page_path\n"
        "def on_page_markdown(markdown, **_):\n"
        "    return ' '.join(page_path(tree.find('B1')) for tree in (current_tree(), load_tree('till')))\n"
    )
    mkdocs(write(two_trees(project, more="hooks: [hook.py]"), {"hook.py": hook}))
    assert "past/web/items/B1.md till/items/B1.md" in words(page(project / "site", ""))


def test_each_has_its_own_rules_in_the_build_and_the_command(tmp_path):
    project = two_trees(tmp_path, first="mount: past/web, rules: {status-mismatch: warning}")
    go_stale(project, "web")
    mkdocs(project)
    cli("check")
    go_stale(project, "till")
    for output in (mkdocs(project, status=1), cli("check", status=1)):
        assert f"web/{CART}:19: warning[status-mismatch]" in output
        assert f"till/{CART}:19: error[status-mismatch]" in output
        assert "1 error, 1 warning." in output
    findings = json.loads(cli("check", "--format", "json", status=1))["findings"]
    assert [(each["tree"], each["path"]) for each in findings] == [("web", CART), ("till", CART)]
    assert (
        len({each["fingerprint"] for each in json.loads(cli("check", "--format", "gitlab", status=1))}) == 2
    )
    assert "1 error, 0 warnings." in cli("check", "till", status=1)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("mount: Past/Web", "both have pages at '/past/web/'"),
        ("mount: past/web/code", "both have pages at '/past/web/code/'"),
        ("mount: till, failon: never", "Did you mean 'fail_on'?"),
    ],
)
def test_what_stops_the_build_stops_check(tmp_path, second, message):
    assert message in mkdocs(two_trees(tmp_path, second=second), status=1)
    assert message in cli("check", status=2)


def test_every_folder_under_a_mount_is_known_to_be_taken(sample_site):
    assert {path.name for path in sample_site.iterdir() if path.is_dir()} <= set(RESERVED_FOLDERS)


def test_a_tree_at_the_root_leads_agents_to_the_other(tmp_path):
    two_trees(tmp_path, first="mount: ''")
    (tmp_path / "docs/index.md").rename(tmp_path / "docs/about.md")
    mkdocs(tmp_path)
    assert re.match(
        r"(?s)# Shop.*digests/.*\[Till\]\(till/llms.txt\)", (tmp_path / "site/llms.txt").read_text()
    )


def test_a_tree_that_is_not_enabled_is_checked_and_not_published_and_may_be_absent(tmp_path):
    project = two_trees(tmp_path, first="enabled: false", inside="docs/")
    go_stale(project, "docs/web", "docs/till")
    assert "2 findings" in cli("check", "--write-baseline")
    assert "stale" not in mkdocs(project)
    assert not [path for path, data in contents(project / "site").items() if SYMPTOM.encode() in data]
    shutil.rmtree(project / "docs/web")
    mkdocs(project)
    cli("check")


def test_a_tree_inside_another_has_to_be_excluded_there(project):
    (project / "till").rename(project / "web/till")
    edit(project, "mkdocs.yml", "tree: till", "tree: web/till")
    assert "add '/till/' to the 'exclude' option of 'web'" in cli("check", status=2)
    edit(project, "mkdocs.yml", "tree: web,", "tree: web, exclude: [/till/],")
    mkdocs(project)


def test_one_baseline_keeps_the_trees_apart(project):
    go_stale(project, "till")
    cli("check", "--write-baseline")
    assert [each["tree"] for each in json.loads((project / BASELINE).read_bytes())["findings"]] == ["till"]
    mkdocs(project)
    go_stale(project, "web")
    assert "1 error, 0 warnings" in cli("check", status=1)
    cli("check", "web", "--write-baseline")
    assert cli("check") == "0 errors, 0 warnings. The baseline accepts 2 more.\n"
    write(project, {"mkdocs.yml": "plugins: [context-tree: {tree: ./till/}]"})
    assert f"stale baseline entry: web/{CART}" in cli("check")


def test_a_baseline_from_when_there_was_one_tree_is_the_firsts(project):
    config = (project / "mkdocs.yml").read_text()
    go_stale(project, "web", "till")
    write(project, {"mkdocs.yml": "plugins: [context-tree: {tree: web}]"})
    cli("check", "--write-baseline")
    assert "tree" not in json.loads((project / BASELINE).read_bytes())["findings"][0]
    write(project, {"mkdocs.yml": config})
    assert [each["tree"] for each in json.loads(cli("check", "--format", "json", status=1))["findings"]] == [
        "till"
    ]
    cli("check", "till", "--write-baseline")
    assert "accepts 2 more" in cli("check")


def test_a_tree_that_mkdocs_yml_does_not_name_leaves_the_baseline_alone(project):
    go_stale(project, "web")
    cli("check", "--write-baseline")
    assert "--baseline" in cli("check", shop(project / "third"), "--write-baseline", status=2)
    cli("check")


def test_fix_and_diff_cover_both(project):
    commit(project)
    for tree in ("web", "till"):
        edit(project / tree, OTHER_BUG, "Status: Open", "Status: Pending")
    assert cli("fix", "--dry-run").count("+Status: Pending") == 2
    assert "Fixed 2 findings in 2 files" in cli("fix")
    assert cli("diff", "--since", "main").splitlines() == [
        f"{tree}: B2: Open → Pending  (Refund is a cent off)" for tree in ("web", "till")
    ]
    assert [
        each["tree"] for each in json.loads(cli("diff", "--since", "main", "--format", "json"))["changes"]
    ] == ["web", "till"]


def test_fix_corrects_one_tree_beside_a_generated_one(project):
    before = contents(generate(project / "made"))
    edit(project, "mkdocs.yml", "tree: web", "tree: made")
    go_stale(project, "till")
    assert "Fixed 1 finding" in cli("fix")
    assert contents(project / "made") == before


def test_a_command_asks_for_the_tree_only_where_a_name_is_in_both(project):
    for command in (
        ["show", "B1"],
        ["new", "attempt", "B2"],
        ["new", "bug", "x", "--node", "Cart"],
        ["renumber", BUG],
    ):
        assert "'--tree web' or '--tree till'" in cli(*command, status=2)
    assert "kiosk" in cli("show", "B1", "--tree", "till")
    cli("new", "module", "Printer", "--tree", "till")
    assert cli("new", "bug", "Jams", "--node", "Printer") == "Created till/Printer-module/bugs/B3.md\n"
    assert "Jams" in cli("show", "B3")
    assert cli("new", "attempt", "B3") == "Opened A2 in till/Printer-module/bugs/B3.md\n"
    assert cli("new", "todo", "Rounding") == "Created web/todos/T1.md\n"
    cli("renumber", f"till/{BUG}")
    assert [item.id for item in load_tree("till").items] == ["B2", "B3", "B4"]
    tried = json.loads(cli("tried", "src/total.py", "--format", "json"))["attempts"]
    assert [(each["tree"], each["item"]) for each in tried] == [
        ("web", "B1"),
        ("web", "B2"),
        ("till", "B2"),
        ("till", "B4"),
    ]
    cli("check")


def test_a_command_for_one_tree_takes_the_first_and_says_so(project):
    assert "using only 'web'" in run("context-tree", "export")
    assert json.loads(cli("export", "till"))["nodes"][0]["title"] == "Till"


def test_one_tree_at_two_mounts_has_each_finding_once(project):
    edit(project, "mkdocs.yml", "tree: till", "tree: web")
    mkdocs(project)
    go_stale(project, "web")
    assert cli("check", status=1).count("status-mismatch") == 1
    assert "Fixed 1 finding" in cli("fix")
    assert SYMPTOM in cli("show", "B1")


def test_serve_follows_both(project):
    with serving(project, "mkdocs", "serve") as (wait, log):
        wait("till/items/B1/", lambda text: "kiosk" in text)
        edit(project / "till", ROOT, "# Till", "# Counter")
        wait("till/", lambda text: "Counter" in text)
        edit(project / "web", BUG, "RefutedBy: A2", "RefutedBy: A7")
        assert wait("till/items/B1/", lambda text: "refuter-not-found" in text).count("ct-failure") == 1
    assert "Traceback" not in log.read_text()


def test_serving_the_second_alone_keeps_its_baseline(project):
    go_stale(project, "till")
    cli("check", "--write-baseline")
    with serving(project, "context-tree", "serve", "till") as (wait, _):
        assert "ct-failure" not in wait("items/B1/", lambda text: "kiosk" in text)


def test_a_baseline_that_one_tree_has_alone_names_none(project):
    go_stale(project, "till")
    cli("check", "till", "--baseline", "till.json", "--write-baseline")
    alone = (project / "till.json").read_text()
    assert '"tree"' not in alone
    cli("check", "till", "--baseline", "till.json")
    two_trees(project, second="mount: till, baseline: till.json")
    go_stale(project, "till")
    cli("check", "--write-baseline")
    assert (project / "till.json").read_text() == alone


def test_a_path_or_the_current_folder_says_which_tree(project, monkeypatch):
    cli("new", "node", "Extra", "--tree", "web")
    assert "No node" in cli("new", "bug", "x", "--node", "till/Extra-node", status=2)
    assert "Created till/Cart-module/" in cli("new", "bug", "x", "--node", "till/Cart-module")
    monkeypatch.chdir(project / "till")
    assert cli("new", "idea", "y") == "Created ideas/I1.md\n"


def test_renumber_lists_links_from_the_other_tree(project):
    edit(project / "web", BUG, SYMPTOM, f"See [it](../../../till/{OTHER_BUG}).")
    assert f"web/{BUG}:9: See [it]" in cli("renumber", f"till/{OTHER_BUG}")


def test_one_tree_at_two_mounts_with_other_rules(tmp_path):
    project = two_trees(tmp_path, first="mount: a, rules: {status-mismatch: off}")
    edit(project, "mkdocs.yml", "tree: till", "tree: web")
    go_stale(project, "web")
    cli("check", "--write-baseline")
    assert "stale" not in cli("check")
    assert "Fixed 1 finding" in cli("fix")


def test_serve_follows_a_tree_that_is_added_and_a_new_baseline(project):
    config = (project / "mkdocs.yml").read_text()
    edit(project, "mkdocs.yml", ", context-tree: {tree: till, mount: till}", "")
    with serving(project, "mkdocs", "serve") as (wait, _):
        wait("past/web/", bool)
        write(project, {"mkdocs.yml": config})
        wait("till/", bool)
        go_stale(project, "till")
        wait("till/", lambda text: "ct-failure" in text)
        cli("check", "--write-baseline")
        wait("till/", lambda text: "ct-failure" not in text)
