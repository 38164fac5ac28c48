"""What a release offered to programs. Later ones may add to these lists, and never take from them."""

import copy
import json
import re

import pytest

import cg_plugin
from cg_plugin import Location, Problem, Tree, UsageError, check, load_tree, rule
from tests.helpers import cli, edit, mkdocs, page, run, texts, write

CONFIG, LANG = "-f --config-file", "--lang [en|zh]"
COMMANDS = {
    "init": f"[TREE] {LANG} --ci [github|gitlab]",
    "build": f"[TREE] {CONFIG} {LANG} -o --output --repo-url",
    "serve": f"[TREE] {CONFIG} {LANG} -a --dev-addr",
    "check": f"[TREE] {CONFIG} --format [text|json|github|gitlab] --since --fail-on [error|warning|never] --baseline --write-baseline",
    "explain": "[RULE]",
    "fix": f"[TREE] {CONFIG} --dry-run",
    "new": f"{{bug|todo|idea|node|module|attempt}} {CONFIG} {LANG} --tree --node --refutes --because",
    "renumber": f"PATH {CONFIG} --tree",
    "diff": f"[TREE] {CONFIG} --since --format [text|json|markdown]",
    "show": f"ID {CONFIG} --tree",
    "tried": f"PATH... {CONFIG} --tree --format [text|json]",
    "export": f"[TREE] {CONFIG} --format [json|csv] --schema",
}
ERRORS = """
    unreadable-file merge-conflict invalid-front-matter missing-index broken-link map-mismatch secret invalid-status
    conflicting-field missing-status id-mismatch kind-mismatch duplicate-id blocker-not-found blocker-cycle
    duplicate-attempt attempt-gap current-attempt unknown-attempt refuted-without-refuter refuted-without-reason
    refuter-not-found refuter-not-later refuter-on-confirmed refutation-cycle event-contradicts-attempt
    closed-without-confirmed-attempt status-mismatch unlisted-item missing-item unlisted-child missing-node
    sub-not-child history-rewritten
""".split()
WARNINGS = """
    manifest-mismatch unresolved-link orphan-evidence stray-file missing-code-path closed-without-record
    missing-section attempt-without-verdict title-mismatch one-way-related record-deleted
""".split()
EVERY_OPTION = """
site_name: Host
theme: {name: material, font: false, custom_dir: custom}
hooks: [hook.py]
plugins:
  - context-tree:
      tree: context
      mount: /past/bugs/
      rules: {missing-section: off, one-way-related: error, stray-file: warning}
      ignore: [Old/, {Draft/: [unlisted-item]}, {Trial/: {secret: warning}}, {Later/: warning}, {Gone/: }]
      fail_on: warning
      baseline: accepted.json
      exclude: ideas/
      custom_rules: [rules.py]
      code_root: .
      repo_url: https://gitlab.example/team/shop
      branch: stable
      history: true
      authors: true
      search: off
      enabled: true
"""
HOOK = """
from cg_plugin import current_tree, page_path

def on_page_markdown(markdown, **_):
    tree = current_tree()
    return f"[{tree.items[0].id}]({page_path(tree.items[0])}) [{tree.root.title}]({page_path(record=tree.root)})"
"""
RULES = """
from cg_plugin import Problem, rule

@rule("needs-owner", severity="warning")
def needs_owner(tree):
    return [Problem(item.where("Owner"), "No owner.") for item in tree.items if item.kind == "bug" and not item.field("Owner")]
"""
BUG = "context/Cart-module/bugs/B001.md"


def words_of(text):
    return set(re.findall(r"[-\w]+", text))


@pytest.mark.parametrize("command", COMMANDS)
def test_commands_flags_and_choices(command):
    assert words_of(COMMANDS[command]) <= words_of(cli(command, "--help"))


def test_rule_names_and_severities():
    listed = dict(reversed(line.split()) for line in cli("explain").splitlines())
    assert listed.items() >= (dict.fromkeys(ERRORS, "error") | dict.fromkeys(WARNINGS, "warning")).items()


def test_options_template_blocks_and_the_api_of_a_build(project):
    def override(name, blocks, shown):
        inside = "".join(
            f'{{% block {block} %}}<i class="mine">{block}</i>{{{{ super() }}}}{{% endblock %}}'
            for block in blocks
        )
        source = f'{{% block source %}}<i class="mine">{shown}</i>{{{{ super() }}}}{{% endblock %}}'
        return {f"custom/context-tree/{name}": f'{{% extends "!context-tree/{name}" %}}{inside}{source}'}

    blocks = ["breadcrumbs", "title", "content", "facts", "conclusion", "attempts", "contents"]
    files = {
        "mkdocs.yml": EVERY_OPTION,
        "hook.py": HOOK,
        "rules.py": RULES,
        "accepted.json": '{"schema": 1, "findings": []}',
        "src/total.py": "",
        "docs/index.md": "# Home",
        **override(
            "item.html", blocks, "{{ page.title }}, {{ item.status }}, {{ prose('*ours*').striptags() }}"
        ),
        **override("node.html", ["title"], "{{ node.title }}, {{ prose('*ours*').striptags() }}"),
    }
    mkdocs(write(project, files))
    item = page(project / "site", "past/bugs/items/B001")
    assert set(texts(item, ".mine")) == {*blocks, "B001 Total is a cent off, Open, ours"}
    assert texts(page(project / "site", "past/bugs/nodes/Cart-module"), ".mine") == ["title", "Cart, ours"]
    assert "https://gitlab.example/team/shop/-/blob/stable/src/total.py#L40" in item.xpath("//@href")
    assert page(project / "site", "").xpath("//article//@href") == [
        "past/bugs/items/B001/",
        "past/bugs/nodes/root/",
    ]
    edit(project, BUG, "Owner: Payments\n", "")
    assert "warning[needs-owner]: No owner." in cli("check", status=1)


def test_json_keys(project):
    def keys(*arguments, status=0):
        return json.loads(cli(*arguments, "--format", "json", status=status))

    edit(project, BUG, "Status: Open", "Status: Pending")
    [finding] = keys("check", status=1)["findings"]
    assert finding.keys() >= {"rule", "severity", "path", "line", "message", "other", "fixable"}
    assert finding["other"].keys() >= {"path", "line"}
    [change] = keys("diff", "--since", "main")["changes"]
    assert change.keys() >= {"id", "title", "event", "attempt", "old", "new", "path", "text"}
    write(project, {"context/report.md": "# Report\n\nType: bug\nLocation: `src/total.py:3`\n"})
    tried = keys("tried", "src/total.py")
    assert tried["documents"][0].keys() >= {"title", "path"}
    assert tried["attempts"][0].keys() >= set(
        "item title item_status conclusion attempt status claim refuted_by refutation files path".split()
    )


def test_a_gitlab_fingerprint_stays_the_same(project):
    """GitLab would take a finding with a new one for a new finding."""
    edit(project, BUG, "Status: Open", "Status: Pending")
    [finding] = json.loads(cli("check", "--format", "gitlab", status=1))
    assert finding.keys() >= {"description", "check_name", "severity", "location"}
    assert finding["fingerprint"] == "df346a00bb3a4f71219cb6ef7a0f792e3ad42b8744d3585216af229d02460638"


def test_the_python_api(project):
    names = "Attempt CodeRef Event Finding Item Location Node Problem Tree UsageError check current_tree load_tree page_path rule"
    assert set(names.split()) <= {name for name in cg_plugin.__all__ if getattr(cg_plugin, name)}
    tree = load_tree(path=project, exclude=["ideas/"])
    item = tree.find("B001")
    attempt = item.attempts[0]
    assert [each.id for each in tree.items] == ["B001", "T001"]
    assert tree.node(item.node).title == "Cart"
    assert tree.resolve("B001/A2", item) == (item, item.attempt("A2"))
    assert (item.field("Owner").value, item.where("Owner").line) == ("Payments", 5)
    assert item.where("Absent") == item.location == Location("Cart-module/bugs/B001.md", 1)
    assert (attempt.field("Status").value, attempt.claim.text) == ("Refuted", "The tax rate is stale.")
    assert tree.model_dump().keys() >= {"generated", "nodes", "items", "unassigned", "documents"}
    assert Tree(generated=False, nodes=tree.nodes, items=[item], unassigned=None, documents=[]).find("B001")

    @rule("mine", severity="warning")
    def mine(tree):
        yield Problem(Location(item.path, 2), "Wrong.", "Mend it.", item.location)

    [finding] = check(tree, rules={"mine": "error"}, custom=[mine])
    assert isinstance(finding, cg_plugin.Finding)
    assert (finding.rule, finding.severity, finding.path, finding.line) == ("mine", "error", item.path, 2)
    assert (finding.message, finding.other) == (f"Wrong. See {item.path}:1. Mend it.", item.location)
    with pytest.raises(UsageError):
        load_tree(project / "absent")


def test_a_program_can_dump_a_record_inside_its_own_data(project):
    """In a new process, where nothing has made a record's schema yet."""
    program = """
import inspect, sys, pydantic_core
from cg_plugin import Event, load_tree
print(*inspect.signature(Event).parameters)
print(pydantic_core.to_json({"mine": load_tree(sys.argv[1]).items[0]}).decode())
"""
    fields, dumped = run("python", "-c", program, project).splitlines()
    assert "label" in fields.split()
    assert json.loads(dumped)["mine"]["id"] == "B001"


def test_a_subclass_of_location_is_copied_whole():
    class Top(Location):
        def __init__(self, path):
            super().__init__(path, 1)
            self.note = "mine"

    twin = copy.deepcopy(Top("a.md"))
    assert (type(twin), twin.path, twin.line, twin.note) == (Top, "a.md", 1, "mine")
