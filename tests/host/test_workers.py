"""Rendering in several processes gives the same site, and ends cleanly when one of them fails."""

import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from benchmarks.trees import write_tree
from tests.helpers import BIN, TOKEN, commit, contents, host, mkdocs, run, write

# It notes which process renders each item.
OVERRIDE = """{% extends "!context-tree/item.html" %}
{% block facts %}{{ super() }}<p>Overridden {{ item.id }}</p>
{% set _ = site.snapshot.setup.base.joinpath("/proc/self").resolve().name %}
{% set _ = site.snapshot.setup.base.joinpath("rendered-" ~ _).touch() %}{% endblock %}"""
HOOK = """
import os

def on_post_page(output, page, config):
    open(f"hooked-{os.getpid()}", "w").close()
    return output + f"<!-- hooked {page.url} -->"
"""
# As sitecustomize.py: each worker writes its process id to a file, and then runs `action`.
FAULT = """
import os, sys, time

def in_worker():
    with open("workers", "a") as file:
        file.write(f"{{os.getpid()}}\\n")
    {action}

def audit(event, arguments):
    global is_worker
    if is_worker and event == "open" and str(arguments[0]).endswith("item.html"):
        is_worker = False
        in_worker()

def mark():
    global is_worker
    is_worker = True

is_worker = False
os.register_at_fork(after_in_child=mark)
sys.addaudithook(audit)
"""


@pytest.fixture
def larger(tmp_path):
    write_tree(tmp_path / "tree", 40, "ordinary")
    return tmp_path / "tree"


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def soon(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def faulty_build(action):
    """Yield the process of a build, and the id of a worker that has reached the action."""
    folder = write(Path("fault").absolute(), {"sitecustomize.py": FAULT.format(action=action)})
    paths = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    with subprocess.Popen(
        [BIN / "context-tree", "build", "tree", "-o", "site"],
        env=os.environ | {"CONTEXT_TREE_WORKERS": "2", "PYTHONPATH": paths},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as process:
        soon(lambda: Path("workers").exists() and "\n" in Path("workers").read_text())
        yield process, int(Path("workers").read_text().split()[0])


def test_any_number_of_workers_gives_the_same_bytes(sample, tmp_path):
    write(sample.rename(tmp_path / "tree"), {"key.md": f"# Key\n\n{TOKEN}"})
    host(tmp_path, "rules: {secret: warning}", "hooks: [hook.py]", "material, custom_dir: look", "search, ")
    commit(write(tmp_path, {"look/context-tree/item.html": OVERRIDE, "hook.py": HOOK}))

    def build(workers):
        run("mkdocs", "build", "--strict", SOURCE_DATE_EPOCH="0", CONTEXT_TREE_WORKERS=workers)
        return contents(tmp_path / "site")

    def processes(prefix):
        return {path.name.partition("-")[2] for path in tmp_path.glob(f"{prefix}-*")}

    alone = build("1")
    assert all(words in alone["context/items/B001/index.html"] for words in (b"Overridden B001", b"hooked"))
    assert not any(TOKEN.encode() in data for data in alone.values())
    assert processes("rendered") == processes("hooked")
    assert build("3") == alone
    assert len(processes("hooked")) == 2
    assert processes("rendered") - processes("hooked")


def test_a_failing_override_names_its_page_and_its_line(larger, tmp_path):
    override = '{% extends "!context-tree/item.html" %}\n{% block facts %}{{ item.nope if item.id == "B007" }}{% endblock %}'
    write(host(tmp_path, theme="material, custom_dir: look"), {"look/context-tree/item.html": override})
    output = run("mkdocs", "build", status=1, CONTEXT_TREE_WORKERS="3")
    assert "Error building page 'context/items/B007.md'" in output
    assert "item.html:2: " in output


def test_a_script_that_sorts_the_items_leaves_each_its_own_search_hit(larger, tmp_path):
    hook = "import cg_plugin\ndef on_nav(nav, **_):\n    cg_plugin.current_tree().items.reverse()"
    found = []
    for hooks in ("", "hooks: [hook.py]"):
        mkdocs(host(write(tmp_path, {"hook.py": hook}), more=hooks))
        found.append(contents(tmp_path / "site/context/assets/context-tree/search"))
    assert found[0]
    assert found[0] == found[1]


def test_the_build_finishes_without_a_worker_that_died(larger, tmp_path):
    run("context-tree", "build", "tree", "-o", "whole", CONTEXT_TREE_WORKERS="1")
    with faulty_build("os._exit(3)") as (process, _):
        assert process.communicate(timeout=60)[0].count("A worker process died") == 1
    assert process.returncode == 0
    assert contents(tmp_path / "site") == contents(tmp_path / "whole")


def test_an_interrupt_leaves_the_old_site_and_no_process(larger, tmp_path):
    old = {"index.html": b"Old", ".context-tree.json": b'{"files": ["index.html"]}'}
    write(tmp_path / "site", old)
    with faulty_build("time.sleep(1)") as (process, worker):
        os.killpg(process.pid, signal.SIGINT)
        output = process.communicate(timeout=60)[0]
    assert [line for line in output.splitlines() if not line.endswith(" s)")] == [
        "context-tree: interrupted."
    ]
    assert process.returncode == 130
    assert not is_running(worker)
    assert contents(tmp_path / "site") == old
    assert not [path for path in tmp_path.glob(".site*") if path.is_dir()]


def test_workers_end_with_a_build_that_is_killed(larger):
    with faulty_build("time.sleep(100)") as (process, worker):
        process.kill()
    soon(lambda: not is_running(worker))


def test_progress_counts_only_the_pages_that_a_hook_leaves(tree, tmp_path):
    hook = """
from mkdocs.plugins import event_priority

@event_priority(-95)
def on_files(files, config):
    files.remove(files.get_file_from_path("context/items/B1.md"))
"""
    output = mkdocs(host(write(tmp_path, {"hook.py": hook}), more="hooks: [hook.py]"))
    rendered = re.search(r"rendered (\d+) pages", output)[1]
    assert int(rendered) == len(list(tmp_path.glob("site/context/**/index.html")))


def test_a_wrong_number_of_workers_stops_before_the_site_is_emptied(tree, tmp_path):
    write(host(tmp_path), {"site/index.html": "Old"})
    assert "should be a number" in run("mkdocs", "build", status=1, CONTEXT_TREE_WORKERS="all")
    assert contents(tmp_path / "site") == {"index.html": b"Old"}
