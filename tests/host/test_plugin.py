"""The plugin in other people's sites, through real MkDocs builds."""

import json
import re
import time

import pytest

from cg_plugin.checks.example import BUG, CART, OTHER_BUG
from tests.generated import generate
from tests.helpers import (
    PROJECT,
    SYMPTOM,
    cli,
    commit,
    contents,
    dead_links,
    edit,
    host,
    hrefs,
    mkdocs,
    page,
    run,
    serving,
    shop,
    texts,
    words,
    write,
)

BASE = """
theme: {name: material, features: [navigation.tabs], font: {text: Lato}}
markdown_extensions:
  - pymdownx.emoji:
      emoji_index: !!python/name:material.extensions.emoji.twemoji
plugins:
  search: {}
"""
MACROS = """
from jinja2 import Template

def on_page_markdown(markdown, page, **_):
    page.title = Template(page.title).render()
    return Template(markdown).render()
"""


def test_a_good_guest(tree, tmp_path):
    pages = {
        f"docs/guide/p{n}.md": f"# Page {n}\n\nKeeper's words. [A bug](../context/items/B1.md#a2)"
        for n in range(150)
    }
    nav = "nav:\n  - index.md\n  - History: context/\n  - Guide:\n" + "".join(
        f"    - guide/p{n}.md\n" for n in range(150)
    )
    config = "INHERIT: base.yml\nsite_name: !ENV [NAME, Host]\nstrict: true\nhooks: [macros.py]\nvalidation: {anchors: warn, omitted_files: warn}\n"
    config += "plugins:\n  context-tree: {tree: !ENV [TREE, tree]}\n"
    write(
        tmp_path,
        pages
        | {"docs/index.md": "# Home", "base.yml": BASE, "macros.py": MACROS, "mkdocs.yml": config + nav},
    )
    edit(
        tree,
        BUG,
        SYMPTOM,
        "{{ 6 * 7 }} {% broken, see [the guide](../../../docs/guide/p7.md) and [nothing](gone.md)",
    )
    edit(tree, BUG, "Total is", "{{ 6 * 7 }} Total is")
    assert "warning[unresolved-link]" in mkdocs(tmp_path)
    site = tmp_path / "site"
    item, theirs = page(site, "context/items/B1"), page(site, "guide/p7")
    assert texts(theirs, ".md-tabs a") == texts(item, ".md-tabs a") == ["Home", "History", "Guide"]
    assert "Page 99" in words(theirs)
    assert "Page 99" not in words(item)
    assert "{{ 6 * 7 }} {% broken" in words(item)
    assert texts(item, "title") == ["B1 {{ 6 * 7 }} Total is a cent off - Host"]
    assert hrefs(item, "#description + div a") == ["../../../guide/p7/"]
    assert "Lato" in (site / "context/index.html").read_text()
    assert (
        len(theirs.cssselect(".md-search")),
        len(theirs.cssselect("#ct-search")),
        len(item.cssselect(".md-search")),
    ) == (1, 0, 0)
    ours = [
        doc
        for doc in json.loads((site / "search/search_index.json").read_text())["docs"]
        if "items/B2" in doc["location"]
    ]
    assert {doc[key] for doc in ours for key in ("title", "text")} - {""} == {"B2 Refund is a cent off"}
    assert dead_links(site) == []
    assert "0 errors, 2 warnings" in run("context-tree", "check", cwd=tmp_path / "docs")


@pytest.mark.parametrize("directories", ["true", "false"])
def test_the_projects_own_site_has_no_dead_link(tmp_path, directories):
    for name in ("docs", "content", "overrides", "scripts"):
        write(tmp_path / name, contents(PROJECT / name))
    write(
        tmp_path,
        {
            "mkdocs.yml": (PROJECT / "mkdocs.yml").read_text() + f"use_directory_urls: {directories}\n",
            "CHANGELOG.md": (PROJECT / "CHANGELOG.md").read_bytes(),
        },
    )
    mkdocs(tmp_path)
    site = tmp_path / "site"
    assert dead_links(site) == []
    assert "This line comes from" in words(page(site, "context"))
    assert (
        "context/items/B001"
        in next(
            site.glob("hardest-bugs*/index.html" if directories == "true" else "hardest-bugs.html")
        ).read_text()
    )
    assert not [
        path for path in site.rglob("*.html") if re.search(r'(src|<link[^>]*href)="https?:', path.read_text())
    ]


def test_a_failed_build_lists_everything_and_leaves_the_site(tree, tmp_path):
    mkdocs(host(tmp_path))
    before = contents(tmp_path / "site")
    edit(tree, BUG, "RefutedBy: A2", "RefutedBy: A7")
    edit(tree, CART, "Status: Open", "Status: Pending")
    output = mkdocs(tmp_path, status=1)
    assert "tree/Cart-module/bugs/B1.md:27: error[refuter-not-found]" in output
    assert "error[status-mismatch]" in output
    assert contents(tmp_path / "site") == before


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ("fail_on: never", 0),
        ("rules: {status-mismatch: off}", 0),
        ("rules: {status-mismatch: warning}", 0),
        ("rules: {status-mismatch: warning}, fail_on: warning", 1),
        ("ignore: {Cart-module/: [status-mismatch]}", 0),
        ("ignore: {'Cart-*/index.md': {status-mismatch: warning}}", 0),
        ("ignore: [Tax-module/]", 1),
    ],
)
def test_severities_hold_for_the_build_and_the_command(tree, tmp_path, options, status):
    edit(tree, CART, "Status: Open", "Status: Pending")
    mkdocs(host(tmp_path, options), status=status)
    run("context-tree", "check", cwd=tmp_path, status=status)


@pytest.mark.parametrize(
    ("options", "more", "message"),
    [
        ("failon: never", "", "Did you mean 'fail_on'?"),
        ("rules: {status-mismach: off}", "", "Did you mean 'status-mismatch'?"),
        ("", "site_dir: tree/out", "inside the tree"),
        ("mount: ''", "", "has the same URL as one of the tree's"),
    ],
)
def test_wrong_settings_stop_the_build_early(tree, tmp_path, options, more, message):
    before = contents(tree)
    assert message in mkdocs(host(tmp_path, options, more), status=1)
    assert contents(tree) == before


def test_a_site_dir_around_the_tree_is_refused(tmp_path):
    before = contents(shop(tmp_path / "site/tree"))
    edit(host(tmp_path), "mkdocs.yml", "tree: tree", "tree: site/tree")
    assert "would erase it" in mkdocs(tmp_path, status=1)
    assert contents(tmp_path / "site/tree") == before


@pytest.mark.parametrize(
    ("docs", "given"),
    [("docs", "docs/store"), ("docs", "docs/store/content/main"), ("docs/store/content/main",) * 2],
)
def test_a_tree_in_docs_dir_is_published_once(tmp_path, docs, given):
    generate(tmp_path / "docs/store/content/main")
    record = f"{'store/content/main/' * (docs == 'docs')}nodes/Shop-module/{BUG}"
    write(
        tmp_path,
        {
            f"{docs}/index.md": f"# Home\n\n[B1]({record})",
            "mkdocs.yml": f"site_name: Host\ndocs_dir: {docs}\ntheme: material\nplugins: [context-tree: {{tree: {given}}}]",
        },
    )
    mkdocs(tmp_path)
    files = contents(tmp_path / "site")
    assert not [
        path for path in files if "Shop-module" in path or path.endswith(("map.json", "manifest.json"))
    ]
    assert hrefs(page(tmp_path / "site", ""), "article a") == ["context/items/B1/"]


@pytest.mark.parametrize("theme", ["mkdocs", "readthedocs"])
def test_built_in_themes(tree, tmp_path, theme):
    mkdocs(host(tmp_path, theme=theme, plugins="search, "))
    assert len(page(tmp_path / "site", "context/items/B1").cssselect(".ct-attempt")) == 2
    assert [link for link in dead_links(tmp_path / "site") if link[1] != "#"] == []


def test_a_mistake_in_an_override_names_its_line(tree, tmp_path):
    write(tmp_path, {"custom/context-tree/item.html": "\n{{ nothing.here }}"})
    assert "item.html:2" in mkdocs(host(tmp_path, theme="material, custom_dir: custom"), status=1)


def test_a_teams_own_rule(tree, tmp_path):
    source = re.findall(r"(?s)```python\n(.*?)```", (PROJECT / "docs/extending.md").read_text())[1]
    write(host(tmp_path, "custom_rules: [rules.py]"), {"rules.py": source})
    edit(tree, OTHER_BUG, "Reporter: Human", "Priority: P0")
    edit(tree, OTHER_BUG, "- A1: Still off.\n- A2: Exact.", "NULL")
    assert "B2.md:3: error[p0-needs-test]: B2 is P0 and has no test." in mkdocs(tmp_path, status=1)
    edit(tmp_path, "rules.py", "item.priority", "item.urgency")
    assert "rules.py:8: AttributeError" in run("context-tree", "check", cwd=tmp_path, status=2)


@pytest.mark.parametrize(
    ("command", "mount"), [(("mkdocs", "serve"), "context/"), (("context-tree", "serve", "tree"), "")]
)
def test_serve_survives_a_bad_edit_and_recovers(tree, tmp_path, command, mount):
    host(tmp_path, more="strict: true")
    address = f"{mount}items/B1/"
    with serving(tmp_path, *command) as (wait, log):
        first = wait(address, lambda text: SYMPTOM in text)
        edit(tree, BUG, "RefutedBy: A2", "RefutedBy: A7")
        wait(address, lambda text: "error[refuter-not-found]" in text and "livereload" in text)
        edit(tree, BUG, "Reporter:", "<<<<<<< HEAD\nReporter:")
        wait(address, lambda text: "error[merge-conflict]" in text and "livereload" in text)
        edit(tree, BUG, "<<<<<<< HEAD\n", "")
        tree.rename(tmp_path / "away")
        wait(mount, lambda text: "No context tree" in text)
        edit(tmp_path / "away", BUG, "RefutedBy: A7", "RefutedBy: A2")
        (tmp_path / "away").rename(tree)
        again = wait(address.rstrip("/"), lambda text: "ct-failure" not in text)
        # After these edits are undone, the page is the same as at the start.
        assert re.sub(r"livereload\(\d+, \d+\)", "", again) == re.sub(r"livereload\(\d+, \d+\)", "", first)
        wait(f"{mount}assets/context-tree/search/index.js", bool)
        wait(f"{mount}digests/nodes/Cart-module.md", lambda text: "B1" in text)
        assert log.read_text().count("rendered 1") == 1
        time.sleep(2)
        rebuilds = log.read_text().count("Detected file changes")
        time.sleep(2)
        assert log.read_text().count("Detected file changes") == rebuilds
    assert "Traceback" not in log.read_text()


@pytest.mark.parametrize(
    "path",
    ["context.md", "context/README.md", "context/items.md", "context/index.html", "context/changes.atom"],
)
def test_a_hosts_file_is_never_overwritten(tree, tmp_path, path):
    commit(write(host(tmp_path), {f"docs/{path}": "# Mine"}))
    assert f"{path}' has the same URL as one of the tree's" in mkdocs(tmp_path, status=1)


def test_a_hosts_page_beside_the_mount_stays_where_addresses_are_files(tree, tmp_path):
    mkdocs(write(host(tmp_path, more="use_directory_urls: false"), {"docs/context.md": "# Mine"}))
    assert "Mine" in (tmp_path / "site/context.html").read_text()


MOVER = """
import os

def {hook}(*_, **__):
    if os.path.exists("move"):
        os.remove("move")
        os.rename("tree", "away")
"""


@pytest.mark.parametrize("hook", ["on_pre_build", "on_env"])
def test_serve_survives_the_tree_being_moved_during_a_rebuild(sample, tmp_path, hook):
    tree = sample.rename(tmp_path / "tree")
    write(host(tmp_path, more="hooks: [mover.py]"), {"mover.py": MOVER.format(hook=hook)})
    with serving(tmp_path, "mkdocs", "serve", "--livereload") as (wait, log):
        wait("context/items/B001/", lambda text: "B001" in text)
        write(tmp_path, {"move": "", "tree/note.md": "# Note"})
        wait("context/", lambda text: "No context tree" in text)
        (tmp_path / "away").rename(tree)
        wait("context/items/B001/", lambda text: "B001" in text and "ct-failure" not in text)
    assert "Traceback" not in log.read_text()


@pytest.mark.parametrize("command", ["mkdocs", "context-tree"])
def test_serve_notices_a_new_baseline(tree, tmp_path, command):
    cli("init")
    edit(tree, CART, "Status: Open", "Status: Pending")
    with serving(tmp_path, command, "serve", *["--livereload"] * (command == "mkdocs")) as (wait, _):
        wait("", lambda text: "ct-failure" in text)
        cli("check", "--write-baseline")
        wait("", lambda text: "ct-failure" not in text)
