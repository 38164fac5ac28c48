"""Real files, real commands and real git, for all the tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from inspect import signature
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import ProxyHandler, build_opener

import lxml.html
import pytest
from click.testing import CliRunner

from cg_plugin import check, load_tree
from cg_plugin.checks.example import BUG, ROOT, TREE
from cg_plugin.cli import main
from tests.forked import COMMANDS, forked, started

PROJECT = Path(__file__).parents[1]
SAMPLE = PROJECT / "content"
STORED = PROJECT / "tests/release/stored"
BIN = Path(sys.executable).parent
SYMPTOM = "The total is 9.98, not 9.99."
# In pieces, so that no scanner takes this repository for a leak.
TOKEN = "gh" + "p_" + "Zk3Jd8wPq1Lm9Xc4Vb7Nt2Ry6Hs5Gf0AeUiO"


def write(root, files):
    for path, content in files.items():
        target = Path(root, path)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(root)


def shop(root):
    return write(root, TREE)


def edit(root, path, old, new):
    text = (root / path).read_bytes().decode()
    assert old in text
    write(root, {path: text.replace(old, new, 1)})


def contents(root):
    return {p.relative_to(root).as_posix(): p.read_bytes() for p in sorted(root.rglob("*")) if p.is_file()}


def found(root, **options):
    return [(f.rule, f.path, f.line) for f in check(load_tree(root), **options)]


def faults(root):
    """For a tree in any encoding: a guess that was right is none."""
    return found(root, rules={"guessed-encoding": "off"})


def rules(root):
    return [rule for rule, _, _ in faults(root)]


def meaning(root):
    """The model without its places, and without fields as they were typed."""

    def strip(value):
        if isinstance(value, dict):
            placed = {"location", "line", "target", "file", "language"} | (
                {"path"} if "line" in value else set()
            )
            return {key: strip(each) for key, each in value.items() if key not in placed}
        return [strip(each) for each in value] if isinstance(value, list) else value

    tree = load_tree(root)
    nodes = [(node.title, node.parent, node.children, node.related) for node in tree.nodes]
    return {"items": strip(tree.model_dump()["items"]), "nodes": nodes}


def cli(*arguments, status=0, input=None):
    """A command, in this process. A `status` of None accepts any."""
    # Before 8.2, click mixes stderr into stdout unless it is told not to.
    apart = {"mix_stderr": False} if "mix_stderr" in signature(CliRunner).parameters else {}
    result = CliRunner(**apart).invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)
    assert status in (None, result.exit_code), result.output
    return result.stdout if status != 2 else result.stderr


def run(program, *arguments, status=0, cwd=None, **environment):
    """Run a program in another process, check its exit status, and return all that it printed."""
    # Python reads its own environment variables only when it starts, so a forked process would miss them.
    if program in COMMANDS and environment.keys() <= {"CONTEXT_TREE_WORKERS", "SOURCE_DATE_EPOCH"}:
        exit_status, output = forked(program, arguments, cwd or ".", **environment)
    else:
        done = subprocess.run(
            [BIN / program, *map(str, arguments)],
            cwd=cwd,
            env=os.environ | environment,
            capture_output=True,
            timeout=200,
        )
        exit_status, output = done.returncode, (done.stdout + done.stderr).decode()
    assert exit_status == status, output
    assert 'Traceback (most recent call last):\n  File "/' not in output
    return output


def build(tree, site, *options):
    run("context-tree", "build", tree, "-o", site, *options, cwd=site.parent)
    return site


def host(root, options="", more="", theme="material, font: false", plugins=""):
    """A host site around the tree at `root/tree`."""
    config = f"site_name: Host\ntheme: {{name: {theme}}}\nplugins: [{plugins}context-tree: {{tree: tree, {options}}}]\n{more}"
    return write(root, {"mkdocs.yml": config, "docs/index.md": "# Home\n\nThe lighthouse keeper's manual."})


def two_trees(root, first="mount: past/web", second="mount: till", more="", inside=""):
    """A host site around the trees `web` and `till`."""
    shop(root / f"{inside}web")
    till = shop(root / f"{inside}till")
    edit(till, ROOT, "# Shop", "# Till")
    edit(till, BUG, SYMPTOM, "The kiosk freezes.")
    plugins = (
        f"[context-tree: {{tree: {inside}web, {first}}}, context-tree: {{tree: {inside}till, {second}}}]"
    )
    config = f"site_name: Host\ntheme: {{name: material, font: false}}\nplugins: {plugins}\n{more}"
    return write(root, {"mkdocs.yml": config, "docs/index.md": "# Home"})


def mkdocs(root, status=0, strict=True):
    return run("mkdocs", "build", *["--strict"] * strict, status=status, cwd=root)


def page(site, name):
    return lxml.html.fromstring((site / name / "index.html").read_bytes().decode())


def words(element):
    return " ".join(element.text_content().split())


def texts(element, selector):
    return [words(each) for each in element.cssselect(selector)]


def hrefs(element, selector):
    return [each.get("href") for each in element.cssselect(selector)]


def dead_links(site):
    pages = {
        path: lxml.html.fromstring(path.read_bytes().decode())
        for path in site.rglob("*.html")
        if path.name != "404.html"
    }
    anchors = {path: set(document.xpath("//@id")) for path, document in pages.items()}
    assert pages
    dead = []
    for path, document in pages.items():
        for link in set(document.xpath("//@href | //@src")):
            url = urlsplit(link)
            if not url.scheme:
                target = Path(os.path.normpath(path.parent / unquote(url.path))) if url.path else path
                target = target / "index.html" if target.is_dir() else target
                if not target.is_file() or (
                    url.fragment and unquote(url.fragment) not in anchors.get(target, ())
                ):
                    dead.append((str(path.relative_to(site)), link))
    return dead


def git(root, *arguments, day="2026-01-01"):
    when = f"{day}T12:00:00+08:00"
    identity = [
        "-c",
        "user.name=Test Author",
        "-c",
        "user.email=author@test.invalid",
        "-c",
        "protocol.file.allow=always",
    ]
    environment = os.environ | {
        "GIT_AUTHOR_DATE": when,
        "GIT_COMMITTER_DATE": when,
        "GIT_CONFIG_GLOBAL": os.devnull,
    }
    return subprocess.run(
        ["git", *identity, *map(str, arguments)],
        cwd=root,
        env=environment,
        check=True,
        capture_output=True,
        text=True,
    ).stdout.strip()


def commit(root, day="2026-01-01"):
    if not (root / ".git").exists():
        git(root, "init", "-b", "main")
    git(root, "add", "-A")
    git(root, "commit", "-m", "Work", day=day)


def need(program, how):
    path = os.environ.get(program.upper()) or shutil.which(program) or shutil.which(program, path=BIN)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            f"{program} is not on PATH or in ${program.upper()}: {how}"
        )
    return path


@contextmanager
def serving(root, program, *arguments):
    """Yields a function that waits until a page passes a test, and the server's log."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"

    def wait(path, test):
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            with suppress(OSError):
                text = (
                    build_opener(ProxyHandler({}))
                    .open(f"http://{address}/{path}", timeout=30)
                    .read()
                    .decode()
                )
                if test(text):
                    return text
            time.sleep(0.1)
        pytest.fail(f"{path} never passed:\n{log.read_text()}")

    log = root / "serve.log"
    with started(program, [*arguments, "-a", address], root, log):
        yield wait, log
