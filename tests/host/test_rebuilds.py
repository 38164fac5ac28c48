"""What `serve` notices besides the tree's files, and what it shows when a rebuild fails."""

import pytest

from cg_plugin.checks.example import BUG
from cg_plugin.host.watch import git_paths
from tests.helpers import SYMPTOM, commit, contents, edit, git, host, serving, write

COMMANDS = [(("mkdocs", "serve", "--livereload"), "context/"), (("context-tree", "serve"), "")]


@pytest.mark.parametrize(("command", "mount"), COMMANDS)
def test_serve_follows_commits_and_the_configuration(tree, tmp_path, command, mount):
    write(host(tmp_path), {"tree/plans.md": "# Secret plans", ".gitignore": "serve.log"})
    (tmp_path / "mkdocs.yml").rename(tmp_path / "base.yml")
    commit(write(tmp_path, {"mkdocs.yml": "INHERIT: base.yml\n"}))
    edit(tree, BUG, SYMPTOM, "It is off.")
    plans = f"{mount}documents/plans/"
    with serving(tmp_path, *command) as (wait, log):
        wait(plans, lambda text: "Secret plans" in text)
        commit(tmp_path, "2026-03-04")
        wait(f"{mount}items/B1/", lambda text: "2026-03-04" in text)
        edit(tmp_path, "base.yml", "tree: tree,", "tree: tree, exlude: [plans.md]")
        failure = wait(plans, lambda text: "ct-failure" in text)
        assert "exlude" in failure
        assert "livereload" in failure
        assert "Secret plans" not in failure + wait(f"{mount}llms.txt", bool)
        edit(tmp_path, "base.yml", "exlude", "exclude")
        assert "Secret plans" not in wait(mount, lambda text: "ct-failure" not in text)
        write(tmp_path, {"mkdocs.yml": "INHERIT: [base.yml\n"})
        wait(mount, lambda text: "ct-failure" in text and "mkdocs.yml" in text)
    assert "Traceback" not in log.read_text()


def test_every_change_of_the_history_is_watched_and_nothing_else(tree, tmp_path):
    def notices(folder, *arguments):
        paths = git_paths(folder)
        before = [each.read_bytes() if each.is_file() else contents(each) for each in paths]
        git(folder, *arguments)
        return [each.read_bytes() if each.is_file() else contents(each) for each in paths] != before

    assert notices(tree, "init", "-b", "main")
    assert not notices(tree, "add", "-A")
    assert notices(tree, "commit", "-m", "Start")
    git(tree, "pack-refs", "--all")
    git(tree, "worktree", "add", "-b", "fix/one", tmp_path / "other")
    for folder in (tree, tmp_path / "other"):
        assert not notices(folder, "status")
        assert notices(folder, "commit", "--allow-empty", "-m", "More")
        assert notices(folder, "tag", f"{folder.name}/v1.0.0")
        assert notices(folder, "checkout", "--detach", "HEAD~")
