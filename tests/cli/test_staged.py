"""The pre-commit hook judges the commit, and not whatever else lies in the working tree."""

import subprocess

import pytest
import yaml

from cg_plugin.checks.example import CART, OTHER_BUG
from tests.helpers import PROJECT, cli, commit, edit, git, write

[HOOK] = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_bytes())


@pytest.fixture
def project(tree, tmp_path):
    commit(write(tmp_path, {"README.md": "A fictional shop.\n"}))
    write(tmp_path, {".git/hooks/pre-commit": f"#!/bin/sh\n{HOOK['entry']}\n"})
    (tmp_path / ".git/hooks/pre-commit").chmod(0o755)
    return tmp_path


def refusal(project, *arguments):
    with pytest.raises(subprocess.CalledProcessError) as error:
        git(project, "commit", "-m", "Work", *arguments)
    return error.value.stderr


def test_a_commit_that_leaves_out_the_new_record_is_stopped(project):
    cli("new", "bug", "Late", "--node", "Cart")
    assert "error[missing-item]" in refusal(project, "-a")
    git(project, "add", "--intent-to-add", "tree")
    assert "error[missing-item]" in refusal(project, f"tree/{CART}")
    git(project, "commit", "-am", "Work")


def test_unfinished_work_does_not_stop_an_unrelated_commit(project, tree):
    write(tree, {"Cart-module/bugs/B3.md": "# B3 Unlisted", "新-module/notes.md": "No index yet."})
    (tree / "Empty-module").mkdir()
    edit(tree, CART, "Status: Resolved", "Status: Pending")
    (tree / OTHER_BUG).unlink()
    git(write(project, {"README.md": "Changed.\n"}), "commit", "-m", "Work", "README.md")
    assert cli("check", "--staged") == "0 errors, 0 warnings.\n"
    cli("check", status=1)


def test_a_mistake_that_is_corrected_only_on_disk_is_stopped(project, tree):
    edit(tree, CART, "Status: Open", "Status: Pending")
    git(project, "add", "tree")
    cli("fix")
    assert "error[status-mismatch]" in refusal(project)


def test_a_baseline_counts_once_it_is_staged(project, tree):
    edit(tree, CART, "Status: Open", "Status: Pending")
    cli("check", "--write-baseline")
    assert "error[status-mismatch]" in refusal(project, "-a")
    git(project, "add", "context-tree-baseline.json")
    git(project, "commit", "-am", "Work")


def test_a_tree_that_git_does_not_track_stops_no_commit(project, tree):
    git(project, "rm", "-r", "--cached", "tree")
    edit(tree, CART, "Status: Open", "Status: Pending")
    git(project, "commit", "-m", "Work")
    assert git(project, "ls-files") == "README.md"


def test_it_needs_a_repository(tree):
    assert "--staged needs" in cli("check", "--staged", status=2)


def test_the_options_and_what_they_exclude_are_the_staged_ones(project, tree):
    def configure(pattern):
        write(project, {"mkdocs.yml": f"plugins: [context-tree: {{tree: tree, exclude: [{pattern}]}}]"})

    write(tree, {"drafts/plan.md": "Private words."})
    configure("drafts/")
    git(project, "add", "mkdocs.yml")
    assert "'drafts/' matches nothing" in refusal(project)
    git(project, "add", "tree")
    configure("darfts/")
    (tree / "drafts").rename(tree / "plans")
    git(project, "commit", "-m", "Work")
    git(project, "add", "mkdocs.yml")
    configure("plans/")
    assert "'darfts/' matches nothing" in refusal(project)
