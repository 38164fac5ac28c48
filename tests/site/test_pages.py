import json
import re

import pytest

from benchmarks.trees import write_tree
from cg_plugin.checks.example import CART, OTHER_BUG, TREE
from cg_plugin.history.changes import WORDING
from cg_plugin.site.forge import Forge
from tests.generated import generate
from tests.helpers import (
    PROJECT,
    build,
    cli,
    contents,
    dead_links,
    edit,
    host,
    hrefs,
    mkdocs,
    page,
    texts,
    words,
    write,
)


def test_an_item_has_its_conclusion_first_and_cards_that_link_both_ways(sample_site):
    item = page(sample_site, "items/B001")
    assert texts(item, "article h2")[:3] == ["Current conclusion", "Symptoms", "Attempts"]
    assert (hrefs(item, "#a3 .ct-head a"), hrefs(item, "#a4 .ct-head a")) == (["#a4"], ["#a3"])
    assert texts(item, "#a3 .ct-why")[0].startswith("Why it was refuted: In the failing sale")
    assert "def test_last_space" in texts(item, "#a2 details")[0]
    assert "NULL" not in "".join(path.read_text() for path in sample_site.rglob("*.html"))


def test_a_node_has_totals_for_all_below_it(sample_site):
    node = page(sample_site, "nodes/Booking-module")
    assert texts(node, ".ct-total p:nth-child(2)") == [
        "3 unfinished of 5",
        "2 unfinished of 3",
        "0 unfinished of 1",
    ]
    assert texts(node, "#below + table .ct-wide > a") == ["Seat holds", "Payments"]
    assert texts(
        page(sample_site, "nodes/Booking-module/Seat holds-node"),
        ".ct-crumbs a, #related + table .ct-wide > a",
    ) == ["Skerry", "Booking", "Payments"]


def test_next_up(sample_site):
    upcoming = page(sample_site, "next")
    assert texts(upcoming, "#ready + div td:first-child") == ["B010", "T002", "B005", "T006", "B014"]
    blocked = [each.split()[0] for each in texts(upcoming, "#blocked + div a:not(.ct-title)")]
    assert blocked == ["B003", "T002", "T004", "B005"]
    assert texts(upcoming, "#waiting + div td:first-child") == ["B001", "B008"]


def test_a_generated_tree_and_its_empty_pages(tmp_path):
    site = build(generate(tmp_path / "tree"), tmp_path / "site")
    assert texts(page(site, "nodes/M2"), "h1") == ["Cart"]
    assert "LegacyNode: N22" in words(page(site, "unassigned"))
    assert texts(page(site, ""), ".ct-bar a") == ["Overview", "Bugs", "Next up", "Ruled out", "Code"]
    assert hrefs(page(site, "items/B1"), "#a1 .ct-head a") == [
        "#a2",
        "../../items/B-lost-one/#a1",
        "../../items/B2/#a1",
    ]
    assert dead_links(site) == []


def test_shared_colliding_and_unsafe_ids_get_pages_of_their_own(tree, tmp_path):
    ids = ["b2", "B-a#b?", "B-x%20", "CON", "B-y.", "B2.html"]
    files = {
        f"Cart-module/bugs/{name}.md": TREE[OTHER_BUG].replace("# B2 Refund", f"# {name} Number{n}")
        for n, name in enumerate(ids)
    }
    write(tree, files | {"Tax-module/bugs/B2.md": TREE[OTHER_BUG], "tax-module/index.md": "# Lower"})
    mkdocs(host(tmp_path, "rules: {duplicate-id: off, unlisted-item: off, unlisted-child: off}"))
    site = tmp_path / "site"
    assert hrefs(page(site, "context/items/B2"), "td:first-child a") == [
        "../../items/B2/Cart-module/",
        "../../items/B2/Tax-module/",
    ]
    paths = list(contents(site / "context"))
    assert len({path.casefold() for path in paths}) == len(paths)
    assert not [path for path in paths if re.search(r'[<>:"|?*#%]|\./|/CON/', path)]
    assert len(set(hrefs(page(site, "context/bugs"), "td:first-child a"))) == len(ids) + 3
    assert dead_links(site) == []


def test_a_page_weighs_the_same_in_a_larger_tree(tree, tmp_path):
    def weight(size):
        for number in range(size):
            record = (
                TREE[OTHER_BUG]
                .replace("# B2", f"# B{number + 1000}")
                .replace("B1/A1", "A2")
                .replace("B1.", "A2.")
            )
            write(
                tree,
                {
                    f"N{number:03}-node/index.md": f"# N{number:03}",
                    f"N{number:03}-node/bugs/B{number + 1000}.md": record,
                },
            )
        cli("fix", tree)
        return (build(tree, tmp_path / "site") / "items/B1/index.html").stat().st_size

    small, large = weight(40), weight(400)
    # Counts gain a digit.
    assert large - small < 20


def test_a_large_project_gets_its_code_page_in_parts(tmp_path):
    write_tree(tmp_path / "tree", 300)
    site = build(tmp_path / "tree", tmp_path / "site")
    assert len(list(site.glob("code/*/index.html"))) > 1
    assert dead_links(site) == []


def test_health_leads_to_the_page(tree, tmp_path):
    edit(tree, CART, "Refund is a cent off", "Refund")
    edit(tree, OTHER_BUG, "Status: Refuted\nRefutedBy: B1/A1\nRefutation: See B1.", "")
    health = page(build(tree, tmp_path / "site"), "health")
    assert texts(health, "article h2") == ["attempt-without-verdict 1 warning", "title-mismatch 1 warning"]
    assert hrefs(health, ".ct-findings a") == ["../items/B2/#a1", "../nodes/Cart-module/", "../items/B2/"]


@pytest.mark.parametrize(
    ("url", "lines", "expected"),
    [
        ("https://github.com/a/b.git", "3-9", "https://github.com/a/b/blob/main/src/a%20b.py#L3-L9"),
        (
            "https://me:pw@gitlab.example/a/b/",
            "3-9",
            "https://gitlab.example/a/b/-/blob/main/src/a%20b.py#L3-9",
        ),
        (
            "https://c.example/{branch}/{path}#lines-{line}:{end}",
            "3",
            "https://c.example/main/src/a%20b.py#lines-3:3",
        ),
        ("https://c.example/{branch}/{path}#lines-{line}:{end}", None, "https://c.example/main/src/a%20b.py"),
    ],
)
def test_repository_links(url, lines, expected):
    assert Forge(url, "main").file("src/a b.py", lines) == expected


def test_every_word_of_the_interface_has_chinese():
    package = PROJECT / "cg_plugin"
    source = "".join(path.read_text() for path in package.rglob("*") if path.suffix in (".html", ".py"))
    used = {match[1] for match in re.findall(r"""(?:(?<![\w.])t|locale)\((["'])(.+?)\1""", source)} | set(
        re.findall(r'tab ?= ?"(.+?)"', source)
    )
    assert len(used) > 100
    assert (used | set(WORDING.values())) - set(
        json.loads((package / "site/locales/zh.json").read_text())
    ) - {"…"} == {"{old} → {new}"}
