"""A mount inside a section of the host's navigation."""

import pytest

from tests.helpers import dead_links, host, mkdocs, page, texts, two_trees


def test_the_sidebar_names_each_tree_of_the_section(tmp_path):
    mkdocs(two_trees(tmp_path, more="nav: [Team: [index.md, Past: [Web: past/web/], Kiosk: till/]]"))
    for name, title in (("past/web/items/B1", "Web"), ("till", "Kiosk")):
        assert texts(page(tmp_path / "site", name), ".ct-host a") == ["Team", "Home", "Web", "Kiosk"]
        assert texts(page(tmp_path / "site", name), ".ct-host [aria-current]") == [title]
    assert dead_links(tmp_path / "site") == []


@pytest.mark.parametrize(
    ("theme", "selector", "expected"),
    [
        ("material, font: false, features: [navigation.tabs]", ".md-tabs__item--active", "Team"),
        (
            "material, font: false, features: [navigation.tabs]",
            ".ct-host:not(.ct-host-tabs) [aria-current]",
            "Bugs",
        ),
        ("mkdocs", ".dropdown-item.active", "Bugs"),
        ("readthedocs", ".wy-menu a.current", "Bugs"),
    ],
)
def test_other_layouts_name_the_mount_too(tree, tmp_path, theme, selector, expected):
    mkdocs(host(tmp_path, more="nav: [index.md, Team: [Bugs: context/]]", theme=theme))
    assert texts(page(tmp_path / "site", "context/items/B1"), selector) == [expected]
