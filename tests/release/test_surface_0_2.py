"""What release 0.2 added for programs. Later ones may add to these lists, and never take from them."""

import json
import re
import shlex
import sys

import pytest
import yaml

from cg_plugin import check, load_tree
from tests.forked import forked
from tests.helpers import PROJECT, cli, commit, contents, edit, git, mkdocs, page, texts, write
from tests.release.projects import stored

TREE = "--tree -f --config-file"
COMMANDS = {
    "check": "--junit",
    "new": "--set",
    "set": TREE,
    "search": f"{TREE} --limit --format text json",
    "verify": f"{TREE} --timeout",
    "tried": "--since --format markdown github gitlab",
}
RULES = {
    "guessed-encoding": "warning",
    "unread-structure": "warning",
    "commit-not-found": "warning",
    "test-not-found": "warning",
    "test-not-run": "warning",
    "test-failed": "error",
}
TRIED_KEYS = set(
    "item title item_status conclusion attempt status claim refuted_by refutation files path".split()
)
BUG = "context/Cart-module/bugs/B001.md"
HOOK = """
from cg_plugin import current_tree

def on_page_markdown(markdown, **_):
    return current_tree().items[0].title
"""


def printed(*arguments, status=0):
    return json.loads(cli(*arguments, "--format", "json", status=status))


@pytest.mark.parametrize("command", COMMANDS)
def test_commands_flags_and_choices(command):
    assert set(COMMANDS[command].split()) <= set(re.findall(r"[-\w]+", cli(command, "--help")))


def test_rule_names_and_severities():
    assert dict(reversed(line.split()) for line in cli("explain").splitlines()).items() >= RULES.items()


def test_the_names_that_set_takes(project_0_2):
    cli("set", "B002", "title=Refund is off", "node=Cart", "Owner=Tills", "symptoms=-", input="Fictional.")
    values = ["cause=Rounded twice.", "reproduction=Refund.", "code=src/total.py Once.", "result=Exact."]
    cli("set", "B002/A2", *values, "commit=HEAD", "test=tests/test_total.py", "verdict=Confirmed")
    cli("set", "B002", "conclusion=Round once.", "status=Resolved")
    item = load_tree("context").find("B002")
    assert (item.title, item.node, item.status) == ("Refund is off", "Cart-module", "Resolved")
    assert (item.description.text, item.conclusion.text) == ("Fictional.", "Round once.")
    assert item.field("Owner").value == "Tills"
    attempt = item.attempts[1]
    assert (attempt.status, attempt.claim.text) == ("Confirmed", "Rounded twice.")
    assert (attempt.reproduction.text, attempt.tests[0].summary) == ("Refund.", "Exact.")
    assert (attempt.code[0].path, attempt.code[0].summary) == ("src/total.py", "Once.")
    assert attempt.field("Commit").value[:7] == git(project_0_2, "rev-parse", "HEAD")[:7]
    assert attempt.field("Test").value == "tests/test_total.py"


def test_set_drops_a_proof_with_its_test_and_refuses_to_rewrite_history(project_0_2):
    before = contents(project_0_2 / "context")
    cli("set", "B001/A1", "cause=Something else.", status=2)
    assert contents(project_0_2 / "context") == before
    cli("set", "B001/A2", "test=tests/test_total.py", "Owner=Tills")
    cli("set", "B001", "Owner=")
    item = load_tree("context").find("B001")
    assert (item.attempts[1].field("Verified"), item.field("Owner")) == (None, None)


def test_the_exit_statuses_of_verify(project_0_2, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    proof = load_tree("context").find("B001").attempts[1].field("Verified").value
    edit(project_0_2, BUG, f"Verified: {proof}\n", "")
    cli("verify", "B001/A2", "--", "true", "{test}", status=1)
    cli("verify", "B001/A2", "--timeout", "0.1", "--", "sleep", "30", status=2)
    assert load_tree("context").find("B001").attempts[1].field("Verified") is None
    cli("verify", "B001", "--", sys.executable, "-m", "pytest", "{test}")
    assert proof in load_tree("context").find("B001").attempts[1].field("Verified").value


def test_the_json_of_search(project_0_2):
    hit = {
        "id": "B001",
        "status": "Resolved",
        "conclusion": "Round once, at the end.",
        "title": "Total is a cent off",
        "path": "Cart-module/bugs/B001.md",
        "attempt": "A1",
        "refuted": True,
        "similar": False,
    }
    output = cli("search", "-", "--limit", "1", "--format", "json", input="The tax rate is stale")
    [found] = json.loads(output)["results"]
    assert found.items() >= hit.items()
    assert "tree" not in found
    document = printed("search", "the café pays")["results"][0]
    assert [document[key] for key in ("id", "status", "conclusion", "attempt")] == [None] * 4
    assert printed("search", "zeppelin")["results"] == []


def test_tried_since_reports_a_fix_that_is_reverted_whole(project_0_2):
    assert cli("tried", "--since", "main") == ""
    git(project_0_2, "switch", "-c", "topic")
    git(project_0_2, "revert", "--no-edit", stored("commits.json")[-1]["hash"])
    [row] = [each for each in printed("tried", "--since", "main")["attempts"] if each["alarm"]]
    assert row.keys() >= TRIED_KEYS
    assert (row["item"], row["attempt"], row["alarm"]) == ("B001", "A2", "undone")
    assert "src/total.py" in [place["path"] for place in row["places"]]
    assert all(place.keys() >= {"path", "line"} for place in row["places"])
    assert "B001" in cli("tried", "--since", "main", "--format", "markdown")
    assert re.search(r"(?m)^::\w+ file=src/total\.py,", cli("tried", "--since", "main", "--format", "github"))
    issues = json.loads(cli("tried", "--since", "main", "--format", "gitlab"))
    assert "src/total.py" in [each["location"]["path"] for each in issues]
    assert issues[0].keys() >= {"description", "check_name", "severity", "fingerprint"}


def test_tried_since_reports_a_refuted_change_that_is_made_again_whole(project_0_2):
    def alarms():
        return [(each["attempt"], each["alarm"]) for each in printed("tried", "--since", "main")["attempts"]]

    before, refuted = (each["files"]["src/tax.py"] for each in stored("commits.json")[:2])
    commit(write(project_0_2, {"src/tax.py": before}), day="2026-03-02")
    git(project_0_2, "switch", "-c", "topic")
    commit(write(project_0_2, {"src/tax.py": f"{before}\n\nCURRENCY = 'EUR'\n"}), day="2026-03-03")
    assert alarms() == [("A1", None)]
    commit(write(project_0_2, {"src/tax.py": refuted}), day="2026-03-04")
    assert alarms() == [("A1", "repeated")]


def test_the_junit_option(project_0_2):
    edit(project_0_2, "reports/run.xml", " />", "><failure/></testcase>")
    assert "test-failed" in [each["rule"] for each in printed("check", status=1)["findings"]]


def test_commands_and_json_with_several_trees(trees_0_2):
    def trees(rows):
        return sorted({row["tree"] for row in rows})

    both = ["till/context", "web/context"]
    commit(trees_0_2)
    assert trees(printed("search", "total is off")["results"]) == both
    assert trees(printed("tried", "src/total.py")["attempts"]) == both
    assert printed("export")["items"][0]["title"] == "The web total is off"
    assert "--tree" in cli("show", "B001", status=2)
    for tree in both:
        cli("set", "B001", "title=Wrong sums", "--tree", tree)
    changes = printed("diff", "--since", "main")["changes"]
    assert trees(changes) == both
    assert changes[0].keys() >= {"id", "title", "event", "attempt", "old", "new", "path", "text"}


def test_mounts_template_blocks_and_the_api_of_a_build_with_several_trees(trees_0_2):
    """`test_surface.py` has the blocks and variables of `item.html` and `node.html`."""
    blocks = ["breadcrumbs", "title", "source", "contents"]
    template = '{% extends "!context-tree/base.html" %}' + "".join(
        f'{{% block {block} %}}<i class="mine">{block}</i>{{{{ super() }}}}{{% endblock %}}'
        for block in blocks
    )
    overview = """{% extends "!context-tree/overview.html" %}
{% block content %}<p class="path">{{ path_code("src/<a>.py") }}</p>{{ super() }}{% endblock %}"""
    edit(trees_0_2, "mkdocs.yml", "font: false}", "font: false, custom_dir: custom}\nhooks: [hook.py]")
    files = {"custom/context-tree/base.html": template, "custom/context-tree/overview.html": overview}
    mkdocs(write(trees_0_2, files | {"hook.py": HOOK}))
    site = trees_0_2 / "site"
    for mount in ("web", "till"):
        assert f"The {mount} total is off" in texts(page(site, f"{mount}/items/B001"), "h1")[0]
        assert texts(page(site, mount), ".path code") == ["src/<a>.py"]
    shown = {
        text for name in ("web", "web/health", "web/items/B001") for text in texts(page(site, name), ".mine")
    }
    assert shown >= set(blocks)
    assert "The web total is off" in texts(page(site, ""), "article p")


def test_the_python_api(project_0_2):
    def guesses(**arguments):
        return [each for each in check(load_tree("context", **arguments)) if each.rule == "guessed-encoding"]

    assert [(each.path, each.tree) for each in guesses(encoding=None)] == [("Cart-module/rounding.md", None)]
    assert guesses(encoding="cp1252") == []


def test_the_pre_commit_hook(project_0_2):
    hooks = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_bytes())
    [hook] = [each for each in hooks if each["id"] == "context-tree-check"]
    program, *arguments = shlex.split(hook["entry"])
    assert forked(program, arguments, project_0_2)[0] == 0
    edit(project_0_2, BUG, "Status: Resolved", "Status: Pending")
    git(project_0_2, "add", BUG)
    assert forked(program, arguments, project_0_2)[0] == 1


def test_the_number_of_workers_comes_from_the_environment(project_0_2, monkeypatch):
    """`tests/host/test_workers.py` compares the sites that different numbers give."""
    for number, status in [("2", 0), ("0", 2)]:
        monkeypatch.setenv("CONTEXT_TREE_WORKERS", number)
        found, output = forked("context-tree", ["build"], project_0_2)
        assert found == status, output
    assert "CONTEXT_TREE_WORKERS" in output
