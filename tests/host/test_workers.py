"""Reading and drawing in several processes: the same site, and a clean end when one of them fails."""

import multiprocessing
import operator
import os
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from benchmarks.repository import commit_history
from benchmarks.trees import write_tree
from cg_plugin.errors import UsageError
from cg_plugin.workers import Shared
from tests.helpers import TOKEN, cli, commit, contents, host, run, write

# It leaves a note that an item was drawn.
OVERRIDE = """{% extends "!context-tree/item.html" %}
{% block facts %}{{ super() }}<p>Overridden {{ {"id": item.id}.id }}</p>
{% set _ = site.snapshot.setup.base.joinpath("drawn").touch() %}{% endblock %}"""
HOOK = """
import multiprocessing, os, time
from mkdocs.plugins import event_priority

if os.environ.get("SPAWN"):
    multiprocessing.set_start_method("spawn", force=True)

# Until a worker has drawn an item, which this process might otherwise take from it.
@event_priority(-100)
def on_env(env, **_):
    while os.environ["CONTEXT_TREE_WORKERS"] != "1" and not os.path.exists("drawn"):
        time.sleep(0.02)

def on_post_page(output, page, config):
    return output + f"<!-- hooked {page.url} -->"
"""
RULE = '''
from cg_plugin import Problem, rule

@rule("needs-owner", "warning")
def needs_owner(tree):
    """Somebody must answer for it."""
    yield from (Problem(item.location, "No owner.") for item in tree.items if not item.field("Owner"))
'''
# As sitecustomize.py. The first process writes no item's page until another has.
WITNESS = """
import os, sys, time

first = os.environ.setdefault("FIRST_PROCESS", str(os.getpid()))
def witness(event, arguments):
    if event == "open" and arguments[1] == "w" and "/items/B" in str(arguments[0]):
        if str(os.getpid()) != first:
            os.makedirs("written", exist_ok=True)
        while not os.path.exists("written"):
            time.sleep(0.02)
sys.addaudithook(witness)
"""
SPAWN = "import multiprocessing; multiprocessing.set_start_method('spawn')"
AS_LARGE = "from cg_plugin.host import drawing; drawing.LARGE = 0"
# The worker with this number, counted from 1, does this in place of sending its first result.
FAULT = """
import os, pickle, sys, time
from cg_plugin.cli import run
from mkdocs.__main__ import cli

forks = []
def fault(*_):
    open("worker", "w").write(f"{{os.getpid()}}\\n")
    {action}
def in_worker():
    if len(forks) == {number}:
        pickle.dumps = fault
os.register_at_fork(before=lambda: forks.append(1), after_in_child=in_worker)
{more}
{entry}()
"""
# With three processes, reading has two workers and the pages get one at once.
STAGES = {"reading": 1, "groundwork": 3, "indexing": 4, "drawing": 5}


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


def faulty(stage, action, entry="run", more=""):
    script = FAULT.format(number=STAGES[stage], action=action, entry=entry, more=more)
    arguments = ["build", "tree", "-o", "site"] if entry == "run" else ["build", "--strict"]
    return subprocess.Popen(
        [sys.executable, "-c", script, *arguments],
        env=os.environ | {"CONTEXT_TREE_WORKERS": "3"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )


def stuck_worker():
    soon(lambda: Path("worker").exists() and Path("worker").read_text().endswith("\n"))
    return int(Path("worker").read_text())


def remarks(output):
    return [line for line in output.splitlines() if not re.search(r"\([\d.]+ s\)$", line)]


@pytest.fixture
def larger(tmp_path):
    write_tree(tmp_path / "tree", 40, "ordinary")
    return tmp_path / "tree"


@pytest.mark.parametrize("workers", ["1", "3"])
def test_a_failing_override_names_its_page(larger, tmp_path, workers):
    override = (
        '{% extends "!context-tree/item.html" %}'
        '{% block facts %}{{ item.nope if item.id == "B007" }}{% endblock %}'
    )
    host(tmp_path, theme="material, font: false, custom_dir: look")
    write(tmp_path, {"look/context-tree/item.html": override})
    output = run("mkdocs", "build", status=1, CONTEXT_TREE_WORKERS=workers)
    assert "Error building page 'context/items/B007.md'" in output


# Only without a custom rule does a fork compile our templates, which the override then extends.
@pytest.mark.parametrize("rules", ["rules.py", ""])
def test_any_number_of_workers_gives_the_same_bytes(sample, tmp_path, rules):
    tree = sample.rename(tmp_path / "tree")
    odd = {
        "old.md": "# 旧的\n\n支付失败，见 B001。".encode("gb18030"),
        "crlf.md": "\ufeff# Notes\r\n\r\nB002\r\n",
    }
    write(tree, odd | {"key.md": f"# Key\n\n{TOKEN}"})
    options = f"custom_rules: [{rules}], rules: {{secret: warning}}"
    host(tmp_path, options, "hooks: [hook.py]", "material, font: false, custom_dir: look", "search, ")
    commit(write(tmp_path, {"look/context-tree/item.html": OVERRIDE, "hook.py": HOOK, "rules.py": RULE}))

    def built(**environment):
        (tmp_path / "drawn").unlink(missing_ok=True)
        run("mkdocs", "build", "--strict", SOURCE_DATE_EPOCH="0", **environment)
        return contents(tmp_path / "site")

    alone = built(CONTEXT_TREE_WORKERS="1")
    assert all(words in alone["context/items/B001/index.html"] for words in (b"Overridden B001", b"hooked"))
    assert (b"needs-owner" in alone["context/health/index.html"]) == bool(rules)
    assert not any(TOKEN.encode() in data for data in alone.values())
    for environment in ({}, {"SPAWN": "1"}):
        together = built(CONTEXT_TREE_WORKERS="3", **environment)
        assert together.keys() == alone.keys()
        assert [path for path in alone if together[path] != alone[path]] == []


def built_after(statement, workers, **environment):
    script = f"{statement}\nimport cg_plugin.__main__"
    run("python", "-c", script, "build", "tree", CONTEXT_TREE_WORKERS=workers, **environment)
    return contents(Path("site"))


@pytest.mark.parametrize("statement", ["", SPAWN, AS_LARGE], ids=["forked", "spawned", "large"])
def test_workers_write_the_same_pages_themselves(larger, tmp_path, statement):
    alone = built_after("", "1")
    write(tmp_path, {"witness/sitecustomize.py": WITNESS})
    assert built_after(statement, "3", PYTHONPATH=str(tmp_path / "witness")) == alone
    assert (tmp_path / "written").exists()


def test_a_theme_that_alters_what_it_prints_is_drawn_for_each_page(larger):
    # As if a later Material did.
    altering = "from cg_plugin.host import frame; frame._SLOTS['title'] = 'CTSLOT'"
    alone = built_after(altering, "1")
    assert not any(b"ctslot" in data.lower() for data in alone.values())
    assert b"<title>B007" in alone["items/B007/index.html"]
    assert built_after(altering, "3") == alone
    assert built_after(f"{altering}; {SPAWN}", "3") == alone


@pytest.mark.parametrize("change", ["reverse()", "pop(0)"])
def test_a_rule_that_changes_the_list_of_items(larger, tmp_path, change):
    rule = f"import cg_plugin\n@cg_plugin.rule('own')\ndef own(tree):\n    tree.items.{change}\n    return ()"
    host(write(tmp_path, {"own.py": rule}), "custom_rules: [own.py]")
    assert built_after(AS_LARGE, "3") == built_after("", "1")


def test_a_script_that_sorts_the_items_leaves_each_its_own_search_hit(larger, tmp_path):
    hook = "import cg_plugin\ndef on_nav(nav, **_):\n    cg_plugin.current_tree().items.reverse()"
    found = []
    for hooks in ("", "hooks: [hook.py]"):
        run("mkdocs", "build", cwd=host(write(tmp_path, {"hook.py": hook}), more=hooks))
        found.append(contents(tmp_path / "site/context/assets/context-tree/search"))
    assert found[0]
    assert found[0] == found[1]


def test_several_trees_keep_to_the_number_of_workers(tmp_path):
    counting = """
import multiprocessing
def on_nav(nav, **_):
    print("Workers:", len(multiprocessing.active_children()))
"""
    for name in "abc":
        write_tree(tmp_path / name, 40, "ordinary")
    plugins = ", ".join(f"context-tree: {{tree: {name}, mount: {name}}}" for name in "abc")
    config = f"site_name: Three\nhooks: [hook.py]\nplugins: [{plugins}]"
    write(tmp_path, {"mkdocs.yml": config, "hook.py": counting, "docs/index.md": "# Home"})
    assert re.search("Workers: [01]\n", run("mkdocs", "build", CONTEXT_TREE_WORKERS="2"))


def test_findings_are_the_same_with_workers(larger):
    for number, path in enumerate(sorted(larger.rglob("B*.md"))[::7]):
        slips = ["\n<<<<<<< HEAD\n", f"\n{TOKEN}\n", "\n### Attempt nine\n", "\n[it](nowhere.md)\n"]
        path.write_text(path.read_text() + slips[number % 4])
    alone = cli("check", larger, "--format", "json", status=1)
    assert (
        run("context-tree", "check", larger, "--format", "json", status=1, CONTEXT_TREE_WORKERS="3") == alone
    )


def test_a_long_history_is_the_same_with_workers(larger, tmp_path):
    commit_history(tmp_path, "tree", 300)
    for workers in "13":
        run("context-tree", "build", larger, "-o", workers, CONTEXT_TREE_WORKERS=workers)
    alone = contents(tmp_path / "1")
    assert "Open → In progress" in alone["changes.atom"].decode()
    assert contents(tmp_path / "3") == alone


def test_a_small_tree_starts_no_process(tree):
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import cg_plugin.__main__"
    loaded = run("python", "-c", script, "build", tree).split()
    assert "cg_plugin.host.drawing" in loaded
    assert "multiprocessing" not in loaded


def test_an_error_in_a_worker_is_told_as_without_one(tree, tmp_path):
    host(tmp_path, theme="material, custom_dir: look")
    write(tmp_path, {"look/context-tree/item.html": "\n{{ item.nothing.more }}"})
    assert "item.html:2: " in run("mkdocs", "build", status=1, CONTEXT_TREE_WORKERS="3")


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize("end", ["death", "interrupt"])
def test_a_bad_end_leaves_the_old_site_and_no_process(larger, tmp_path, stage, end):
    old = contents(
        write(tmp_path / "site", {"index.html": "Old", ".context-tree.json": '{"files": ["index.html"]}'})
    )
    with faulty(stage, "time.sleep(100)") as process:
        worker = stuck_worker()
        os.kill(worker, signal.SIGKILL) if end == "death" else os.killpg(process.pid, signal.SIGINT)
        (message,) = remarks(process.communicate(timeout=60)[0])
    assert ("A worker process was ended by signal 9" if end == "death" else "interrupted") in message
    assert process.returncode == (2 if end == "death" else 130)
    assert not is_running(worker)
    assert contents(tmp_path / "site") == old
    assert not [path for path in tmp_path.glob(".site*") if path.is_dir()]


@pytest.mark.parametrize("entry", ["run", "cli"])
def test_a_failed_check_does_not_wait_for_the_groundwork(larger, tmp_path, entry):
    waiting = """
def wait():
    while len(forks) == 3 and not (os.path.exists("worker") and os.path.getsize("worker")):
        time.sleep(0.02)
os.register_at_fork(after_in_parent=wait)
"""
    host(write(tmp_path, {"tree/key.md": f"# Key\n\n{TOKEN}"}))
    with faulty("groundwork", "time.sleep(100)", entry, waiting) as process:
        assert "key.md" in process.communicate(timeout=60)[0]
    assert process.returncode == 1
    assert not is_running(stuck_worker())


def test_a_spawned_worker_that_dies_before_it_has_its_work(tmp_path, monkeypatch):
    # Only a worker runs this, and its work is more than a pipe holds.
    dying = "import os, sys\nif '--multiprocessing-fork' in sys.argv: os._exit(3)"
    monkeypatch.setenv("PYTHONPATH", str(write(tmp_path, {"sitecustomize.py": dying})))
    with Shared(operator.getitem, bytes(1 << 20), [0], apart=True) as shared:
        shared.add_workers(1)
        with pytest.raises(UsageError, match="ended with status 3"):
            shared.result(0)


@pytest.mark.skipif(sys.platform != "linux", reason="Only a fork has this function.")
def test_a_worker_rests_while_its_large_results_are_not_used(tmp_path):
    def do(size, number):
        (tmp_path / str(number)).touch()
        return bytes([number]) * size

    with Shared(do, 2 << 20, range(12), ahead=8 << 20) as shared:
        shared.add_workers(1)
        while not (tmp_path / "3").exists():
            time.sleep(0.02)
        time.sleep(1)
        assert len(list(tmp_path.iterdir())) < 7
        assert [shared.result(number)[-1] for number in range(12)] == list(range(12))


def test_a_spawned_worker_does_not_import_from_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"signal.py": "raise SystemExit(3)"}))
    with Shared(operator.call, eval, ["__import__('os').getpid()"], apart=True) as shared:
        shared.add_workers(1)
        assert shared.result(0) != os.getpid()
    assert not os.environ.get("PYTHONSAFEPATH")


def test_an_interrupt_that_another_thread_takes_loses_no_worker(monkeypatch):
    process, started, asked = multiprocessing.get_context("spawn").Process, [], threading.Event()
    other = threading.Thread(target=lambda: asked.wait() and signal.raise_signal(signal.SIGINT))

    def start(self, start=process.start):
        start(self)
        started.append(self)
        asked.set()
        other.join()

    monkeypatch.setattr(process, "start", start)
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    other.start()
    try:
        with pytest.raises(KeyboardInterrupt), Shared(operator.add, 1, [1], apart=True) as shared:
            shared.add_workers(1)
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert started[0].exitcode is not None


def test_workers_end_with_a_build_that_is_killed(larger):
    with faulty("drawing", "time.sleep(100)") as process:
        worker = stuck_worker()
        process.kill()
    soon(lambda: not is_running(worker))


@pytest.mark.parametrize("stage", ["groundwork", "indexing", "drawing"])
def test_mkdocs_has_emptied_its_site_and_so_finishes_the_new_one(larger, tmp_path, stage, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    run("mkdocs", "build", cwd=host(tmp_path))
    whole = contents(tmp_path / "site")
    with faulty(stage, "os._exit(3)", "cli") as process:
        assert process.communicate(timeout=60)[0].count("A worker process ended with status 3") == 1
    assert process.returncode == 0
    assert contents(tmp_path / "site") == whole


def test_progress_counts_the_reading(tree, tmp_path):
    slow = "import time\nfrom cg_plugin import rule\n@rule('slow')\ndef slow(tree):\n    return time.sleep(1) or ()"
    write(
        tmp_path,
        {"mkdocs.yml": "plugins: [context-tree: {tree: tree, custom_rules: [slow.py]}]", "slow.py": slow},
    )
    assert float(re.search(r"read and checked .*\((.*) s\)", run("context-tree", "build"))[1]) >= 1


def test_progress_counts_only_the_pages_that_a_hook_leaves(tree, tmp_path):
    hook = """
from mkdocs.plugins import event_priority

@event_priority(-95)
def on_files(files, config):
    files.remove(files.get_file_from_path("context/items/B1.md"))
"""
    host(write(tmp_path, {"hook.py": hook}), more="hooks: [hook.py]")
    drawn = re.search(r"drew (\d+) pages", run("mkdocs", "build"))[1]
    assert int(drawn) == len(list(tmp_path.glob("site/context/**/index.html")))


def test_a_wrong_number_of_workers(tree):
    assert "should be a number" in run("context-tree", "check", tree, status=2, CONTEXT_TREE_WORKERS="all")
