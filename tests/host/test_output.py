"""`context-tree build` never loses a published site."""

import os
import pty
import re
import resource
import signal
import subprocess
import time

import pytest

from benchmarks.trees import write_tree
from cg_plugin.checks.example import BUG
from tests.forked import started
from tests.helpers import BIN, SAMPLE, build, cli, contents, edit, mkdocs, run, write


def start(tree, site, **more):
    return subprocess.Popen(
        [BIN / "context-tree", "build", tree, "-o", site],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        **more,
    )


def test_a_failed_check_leaves_the_site(tree, tmp_path):
    before = contents(build(tree, tmp_path / "site"))
    edit(tree, BUG, "Status: Resolved", "Status: Fixed")
    assert "invalid-status" in run("context-tree", "build", tree, "-o", "site", status=1)
    assert contents(tmp_path / "site") == before


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_build_leaves_the_site_and_the_next_clears_up(tree, tmp_path, how):
    (tmp_path / "out").mkdir()
    site = build(tree, tmp_path / "out/site")
    before = contents(site)
    write_tree(tmp_path / "large", 400)
    with start(
        tmp_path / "large",
        site,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not list(site.parent.glob(".site.*/site/items")):
            assert process.poll() is None
            time.sleep(0.01)
        os.killpg(process.pid, how)
        assert b"Traceback" not in process.communicate()[0]
    assert process.returncode != 0
    assert contents(site) == before
    build(tree, site)
    assert os.listdir(site.parent) == ["site"]


def test_a_full_disk_leaves_the_site(tree, tmp_path):
    before = contents(build(tree, tmp_path / "site"))
    with start(
        SAMPLE, "site", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
    ) as process:
        output = process.communicate()[0].decode()
    assert (process.returncode, "File too large" in output, "Traceback" in output) == (2, True, False)
    assert contents(tmp_path / "site") == before
    assert sorted(os.listdir(tmp_path)) == ["site", "tree"]


def test_a_kill_between_two_renames_is_undone(tree, tmp_path):
    before = contents(build(tree, tmp_path / "site"))
    (tmp_path / "site").rename(tmp_path / ".site.context-tree-old")
    assert contents(build(tree, tmp_path / "site")) == before
    assert sorted(os.listdir(tmp_path)) == ["site", "tree"]


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("tree/site", "inside the tree"),
        ("tree", "contains the tree"),
        (".", "contains the tree"),
        ("mine", "did not write"),
        ("mine/notes.txt", "is a file"),
    ],
)
def test_a_wrong_folder_is_refused(tree, tmp_path, output, message):
    before = contents(write(tmp_path, {"mine/notes.txt": "Mine."}))
    assert message in run("context-tree", "build", tree, "-o", output, status=2)
    assert contents(tmp_path) == before


def test_a_file_added_to_our_own_site_is_not_erased(tree, tmp_path):
    write(build(tree, tmp_path / "site"), {"items/mine.txt": "Mine."})
    assert "items/mine.txt" in run("context-tree", "build", tree, "-o", "site", status=2)


def test_two_builds_do_not_mix(tree, sample, tmp_path):
    alone = [contents(build(each, tmp_path / name)) for each, name in ((tree, "one"), (sample, "two"))]
    with (
        started("context-tree", ["build", tree, "-o", "site"], ".", "first.log") as first,
        started("context-tree", ["build", sample, "-o", "site"], ".", "second.log") as second,
    ):
        first.join(200), second.join(200)
    assert (first.exitcode, second.exitcode) == (0, 0)
    assert contents(tmp_path / "site") in alone


def test_the_same_input_gives_the_same_bytes(tmp_path):
    files = contents(SAMPLE)
    write(tmp_path / "a/content", files), write(tmp_path / "b/content", dict(reversed(files.items())))
    run("context-tree", "build", "content", cwd=tmp_path / "a", PYTHONHASHSEED="1", TZ="Pacific/Kiritimati")
    plain = {"LANG": "C", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run("context-tree", "build", "content", cwd=tmp_path / "b", PYTHONHASHSEED="2", TZ="Etc/GMT+12", **plain)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert contents(tmp_path / "a/content") == files


def test_a_long_build_counts_on_a_terminal_and_prints_phases_elsewhere(tmp_path):
    write_tree(tmp_path / "tree", 220)
    ours, theirs = pty.openpty()
    subprocess.run([BIN / "context-tree", "build"], stderr=theirs, check=True)
    assert re.search(rb"\rRendering pages: 2\d\d of", os.read(ours, 9999))
    phases = re.findall(r"(?m)^context-tree: (\w+)", run("context-tree", "build"))
    assert phases == ["read", "rendered", "wrote"]


def test_build_replaces_what_mkdocs_wrote_until_the_host_has_a_page(tree, tmp_path):
    cli("init")
    mkdocs(tmp_path)
    run("context-tree", "build", cwd=tmp_path)
    write(tmp_path, {".mkdocs/guide.md": "# Guide"})
    mkdocs(tmp_path)
    assert "did not write" in run("context-tree", "build", cwd=tmp_path, status=2)
    assert (tmp_path / "site/guide/index.html").exists()


def test_a_hidden_file_that_mkdocs_kept_is_not_ours_to_erase(tree, tmp_path):
    cli("init")
    mkdocs(write(tmp_path, {"site/.htaccess": "Require valid-user"}))
    assert "'.htaccess'" in run("context-tree", "build", cwd=tmp_path, status=2)


def test_files_from_the_hosts_overrides_are_not_ours_to_erase(tree, tmp_path):
    cli("init")
    edit(
        write(tmp_path, {"overrides/team.html": "Our team."}),
        "mkdocs.yml",
        "theme:",
        "theme:\n  custom_dir: overrides\n  static_templates: [team.html]",
    )
    mkdocs(tmp_path)
    assert "did not write" in run("context-tree", "build", cwd=tmp_path, status=2)
