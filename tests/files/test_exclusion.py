"""What `exclude` hides stays hidden, and a pattern that hides nothing is an error."""

import json
import shutil

import pytest

from cg_plugin import UsageError, load_tree
from cg_plugin.checks.example import BUG, ROOT
from tests.helpers import cli, commit, contents, edit, host, mkdocs, page, run, serving, texts, write

PRIVATE = {
    "Security-module/index.md": "# Security\n\n## Bug\n\n### [B77 The vault opens](bugs/B77.md)\nStatus: Open\n",
    "Security-module/bugs/B77.md": "# B77 The vault opens\n\nStatus: Open\nOpened: 2025-03-04\n",
}
TAX_ENTRY = "#### [Tax](Tax-module/index.md)"


@pytest.fixture
def private(tree):
    edit(tree, ROOT, TAX_ENTRY, f"{TAX_ENTRY}\n\n#### [Security](Security-module/index.md)\nThe vault.")
    return write(tree, PRIVATE)


def ids(tree, *patterns):
    return {item.id for item in load_tree(tree, exclude=patterns).items}


def files_with(site, words):
    return [path for path, data in contents(site).items() if words.encode() in data]


@pytest.mark.parametrize(
    "pattern",
    ["Securty-module/", "tree/Security-module/", "security-MODULE/", "Security/", ".\\Security-module\\"],
)
def test_a_pattern_that_matches_nothing_is_refused_with_the_near_match(private, pattern):
    with pytest.raises(UsageError, match="Did you mean 'Security-module/'"):
        ids(private, "Tax-module/", pattern)


@pytest.mark.parametrize("name", ["[Old] Keys-module", "#1 Keys-module"])
def test_the_suggestion_works_as_a_pattern(tree, name):
    write(tree, {path.replace("Security-module", name): text for path, text in PRIVATE.items()})
    with pytest.raises(UsageError) as refusal:
        ids(tree, f"{name}/")
    assert ids(tree, str(refusal.value).split("Did you mean '")[1].split("'?")[0]) == {"B1", "B2"}


def test_patterns_work_as_in_gitignore(private):
    assert ids(private, "# Both of these\nB2.md\n\nSecurity-module\\") == {"B1"}
    assert ids(private, "B*.md", "!B77.md") == {"B77"}
    with pytest.raises(UsageError, match="not a path pattern"):
        ids(private, "[z-a]")


def test_a_typo_fails_the_check_and_both_builds_at_the_option(private, tmp_path):
    config = "site_name: Host\nplugins:\n  - context-tree:\n      tree: tree\n      exclude:\n        - Securty-module/\n"
    write(tmp_path, {"mkdocs.yml": config, "docs/index.md": "# Home"})
    for output in (cli("check", status=1), mkdocs(tmp_path, status=1), cli("build", status=1)):
        assert "\nmkdocs.yml:6: error[unmatched-exclude]" in f"\n{output}"
        assert "Did you mean 'Security-module/'?" in output
    assert not (tmp_path / "site").exists()
    assert "::error file=mkdocs.yml,line=6," in cli("check", "--format", "github", status=1)


def test_renaming_an_excluded_folder_is_an_error_that_suggests_no_other_node(private, tmp_path):
    host(tmp_path, "fail_on: never, exclude: [Security-module/]")
    cli("check")
    (private / "Security-module").rename(private / "Vault-module")
    [finding] = json.loads(cli("check", "--format", "json", status=1))["findings"]
    assert (finding["path"], "Did you mean" in finding["message"]) == ("../mkdocs.yml", False)


@pytest.mark.parametrize(
    "options",
    [
        "fail_on: never",
        "rules: {unmatched-exclude: off}",
        "ignore: {'*': [unmatched-exclude]}",
        "ignore: ['*']",
    ],
)
def test_no_other_option_and_no_baseline_lets_it_through(private, tmp_path, options):
    host(tmp_path, f"{options}, exclude: [Securty-module/, {{pattern: drafts/, optional: true}}]")
    cli("check", "--write-baseline", status=1)
    assert not (tmp_path / "context-tree-baseline.json").exists()
    output = cli("check", status=1)
    assert (output.count("error[unmatched-exclude]"), "drafts/" in output) == (1, False)


@pytest.mark.parametrize("command", ["export", "export --format csv", "show B77", "search vault"])
def test_a_command_that_runs_no_rule_prints_nothing_of_the_tree(private, tmp_path, command):
    host(tmp_path, "exclude: [Securty-module/]")
    assert "'Securty-module/' matches nothing" in cli(*command.split(), status=2)


def test_a_preview_shows_the_error_and_no_record(private, tmp_path):
    host(tmp_path, "exclude: [Securty-module/]")
    with serving(tmp_path, "mkdocs", "serve") as (wait, _):
        assert "The vault opens" not in wait("context/", lambda text: "unmatched-exclude" in text)
        assert "The vault opens" not in wait("context/items/B77/", bool)


def test_an_optional_pattern_hides_its_folder_and_tolerates_its_absence(private, tmp_path):
    host(tmp_path, "fail_on: warning, exclude: [{pattern: Security-module/, optional: true}]")
    mkdocs(tmp_path)
    with_the_folder = contents(tmp_path / "site")
    assert files_with(tmp_path / "site", "vault") == []
    shutil.rmtree(private / "Security-module")
    mkdocs(tmp_path)
    assert contents(tmp_path / "site") == with_the_folder


@pytest.mark.parametrize(
    "entry", ["{pattern: a/, optinal: true}", "{optional: true}", "{pattern: a/, optional: 3}"]
)
def test_a_mistake_in_the_long_form_is_named(tree, tmp_path, entry):
    host(tmp_path, f"exclude: [{entry}]")
    assert "Option 'exclude'" in cli("check", status=2)


def test_patterns_need_not_match_in_a_tree_that_the_config_does_not_name(private, sample, tmp_path):
    host(tmp_path, "exclude: [Security-module/]")
    assert "unmatched-exclude" not in cli("check", sample)


def test_a_pattern_may_name_an_item_that_only_a_working_folders_map_has(tmp_path):
    root = {"id": "M1", "title": "Shop", "bugs": [{"id": "B1", "title": "One"}, {"id": "B2", "title": "Two"}]}
    write(tmp_path, {".codex/context/map.json": json.dumps({"root": root})})
    assert ids(tmp_path, "bugs/B2.md") == {"B1"}


@pytest.mark.parametrize("how", ["excluded", "deleted"])
def test_the_evidence_of_an_unpublished_item_is_not_published(tree, tmp_path, how):
    edit(tree, BUG, "- A1: Still off.", "- [A1](tests/exploit.md): Still off.")
    write(
        tree,
        {
            "Cart-module/bugs/tests/exploit.md": "500 carts, ![all](dump.png)",
            "Cart-module/bugs/tests/dump.png": "500 carts",
        },
    )
    if how == "deleted":
        (tree / BUG).unlink()
    mkdocs(host(tmp_path, f"exclude: [{BUG}]" if how == "excluded" else "fail_on: never"))
    assert files_with(tmp_path / "site", "500 carts") == []
    assert how == "deleted" or files_with(tmp_path / "site", "exploit") == []


def test_a_file_in_an_evidence_folder_is_published_if_something_links_to_it(tree):
    edit(tree, BUG, "Add three items.", "As in [the plan](tests/plan.md).")
    write(
        tree / "Cart-module/bugs/tests",
        {"plan.md": "See [more](more.md).", "more.md": "More.", "other.md": "Other."},
    )
    assert [each.title for each in load_tree(tree).documents] == ["more", "plan"]


@pytest.mark.parametrize("pattern", ["Security-module/", "Security-module/**"])
def test_what_git_leaves_behind_of_a_renamed_folder_is_no_match(private, pattern):
    (private / "Security-module").rename(private / "Auth-module")
    write(private, {"Security-module/.DS_Store": "", "Security-module/bugs/B77.md.orig": ""})
    with pytest.raises(UsageError, match="matches nothing"):
        ids(private, pattern)
    assert ids(private, "*.orig", ".DS_Store") == {"B1", "B2", "B77"}


@pytest.mark.parametrize("how", ["deleted", "moved out", "renamed and emptied"])
def test_history_shows_a_record_that_is_gone_by_its_id_alone(tree, tmp_path, how):
    commit(host(write(tree, PRIVATE).parent, "exclude: [Security-module/]"))
    if how == "moved out":
        (tree / "Security-module").rename(tmp_path / "Security-module")
    else:
        shutil.rmtree(tree / "Security-module")
    if how == "renamed and emptied":
        write(tree, {"Safe-module/index.md": "# Safe\n"})
    commit(host(tmp_path, "exclude: [Safe-module/]" * (how == "renamed and emptied")), "2026-02-01")
    run("context-tree", "build", cwd=tmp_path)
    assert files_with(tmp_path / "site", "vault") == files_with(tmp_path / "site", "2025-03-04") == []
    told = [each for each in texts(page(tmp_path / "site", "changes"), ".ct-changes span") if "B77" in each]
    assert told == ["B77: deleted"] * (how != "moved out")
    comment = cli("diff", "--since", "HEAD^", "--format", "markdown")
    assert "- B77: deleted\n" in comment
