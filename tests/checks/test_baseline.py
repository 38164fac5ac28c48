"""A baseline identifies a finding by its message's id and arguments, and never by a built-in sentence."""

import json
from pathlib import Path

from cg_plugin.checks.example import BUG, CART, OTHER_BUG
from cg_plugin.messages import Message
from tests.helpers import cli, edit, shop, write

BASELINE = "context-tree-baseline.json"
CUSTOM_RULE = """
from cg_plugin import Problem, rule

@rule("needs-owner")
def needs_owner(tree):
    yield Problem(tree.find("B1").location, "B1 has no owner.")
"""


def read_entries():
    return json.loads(Path(BASELINE).read_bytes())["findings"]


def write_entries(*entries):
    Path(BASELINE).write_text(json.dumps({"schema": 1, "findings": entries}))


def entry_without_id(message, **changes):
    return {"rule": "unresolved-link", "path": BUG, "message": message} | changes


def add_broken_links(tree, *targets):
    links = "".join(f"See [the log]({target}).\n\n" for target in targets)
    edit(tree, BUG, "The total is 9.98", links + "The total is 9.98")


def new_findings(*arguments):
    output = cli("check", *arguments, "--fail-on", "never", "--format", "json")
    return [each["message"] for each in json.loads(output)["findings"]]


def test_an_entry_has_an_id_arguments_and_readable_text(tree):
    edit(tree, CART, "Status: Open", "Status: Pending")
    cli("check", tree, "--write-baseline")
    assert json.loads(Path(BASELINE).read_bytes()) == {
        "schema": 1,
        "findings": [
            {
                "rule": "status-mismatch",
                "path": CART,
                "message": "The index says that B2 is Pending, and the item says Open.",
                "id": "status-mismatch",
                "arguments": {"item": "B2", "index_status": "Pending", "item_status": "Open"},
            }
        ],
    }


def test_rewording_messages_does_not_break_a_baseline(tree, monkeypatch):
    """The message of `closed-without-record` has another message as an argument, which is reworded too."""
    edit(tree, BUG, "Round once, at the end.", "NULL")
    cli("check", tree, "--write-baseline")

    def reworded(message_id, template, **arguments):
        return Message(message_id, f"<{template}>", **arguments)

    monkeypatch.setattr("cg_plugin.checks.items.Message", reworded)
    assert cli("check", tree) == "0 errors, 0 warnings. The baseline accepts 1 more.\n"
    write_entries()
    assert "<B1 is Resolved with no <conclusion>.>" in cli("check", tree)


def test_an_entry_with_an_id_does_not_accept_other_arguments(tree):
    add_broken_links(tree, "a.log")
    cli("check", tree, "--write-baseline")
    edit(tree, BUG, "a.log", "b.log")
    output = cli("check", tree)
    assert "0 errors, 1 warning." in output
    assert f"stale baseline entry: {BUG}: unresolved-link: 'a.log' leads nowhere." in output


def test_an_entry_without_an_id_matches_by_rule_path_and_count(tree):
    add_broken_links(tree, "a.log", "b.log")
    entry = entry_without_id("An old sentence.")
    write_entries(entry, entry)
    assert cli("check", tree) == "0 errors, 0 warnings. The baseline accepts 2 more.\n"
    write_entries(entry, entry, entry)
    assert cli("check", tree).count("stale baseline entry") == 1
    write_entries(entry, entry | {"path": OTHER_BUG}, entry | {"rule": "broken-link"})
    output = cli("check", tree)
    assert "0 errors, 1 warning. The baseline accepts 1 more." in output
    assert output.count("stale baseline entry") == 2


def test_exact_entries_are_matched_first(tree):
    add_broken_links(tree, "a.log")
    cli("check", tree, "--write-baseline")
    add_broken_links(tree, "b.log")
    write_entries(entry_without_id("'a.log' leads nowhere."), *read_entries())
    assert cli("check", tree) == "0 errors, 0 warnings. The baseline accepts 2 more.\n"


def test_an_entry_without_an_id_prefers_the_finding_with_its_text(tree):
    add_broken_links(tree, "new.log", "old.log")
    write_entries(entry_without_id("'old.log' leads nowhere."))
    [message] = new_findings(tree)
    assert "new.log" in message


def test_a_custom_rule_is_matched_by_its_text(tmp_path):
    shop(tmp_path / "tree")
    config = "plugins: [context-tree: {tree: tree, custom_rules: [rules.py]}]"
    write(tmp_path, {"mkdocs.yml": config, "rules.py": CUSTOM_RULE})
    cli("check", "--write-baseline")
    assert new_findings() == []
    edit(tmp_path, "rules.py", "no owner", "no reviewer")
    assert "B1 has no reviewer." in cli("check", status=1)


def test_rewriting_a_shared_baseline_keeps_the_entries_of_other_trees(tmp_path):
    for name in ("till", "web"):
        add_broken_links(shop(tmp_path / name), "a.log", "b.log")
    config = "plugins: [context-tree: {tree: till, mount: till}, context-tree: {tree: web, mount: web}]"
    write(tmp_path, {"mkdocs.yml": config})
    cli("check", "--write-baseline")
    kept = [read_entries()[0], entry_without_id("An old sentence.", tree="till")]
    write_entries(*kept, entry_without_id("An old sentence.", tree="web"))

    cli("check", "web", "--write-baseline")
    assert [each for each in read_entries() if each["tree"] == "till"] == kept
    assert [each["id"] for each in read_entries() if each["tree"] == "web"] == ["unresolved-link"] * 2
    assert cli("check") == "0 errors, 0 warnings. The baseline accepts 4 more.\n"
