"""A host's templates around our pages."""

import pytest

from cg_plugin.checks.example import BUG
from tests.helpers import contents, dead_links, host, mkdocs, page, run, texts, write

TITLE = '</title><script>alert("x")</script> & co'


@pytest.mark.parametrize("theme", ["material", "mkdocs"])
@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("page.title | upper", f"B1 {TITLE}".upper()),
        ("page.title | striptags", f"B1 {TITLE}"),
        ("page.title[:2]", "B1"),
        ("'a record' if '/items/B' in page.url", "a record"),
        ("'{}!'.format(page.title[:2])", "B1!"),
        ("mine", "context/items/B1/"),
    ],
    ids=["upper", "striptags", "slice", "condition", "braces", "hook"],
)
def test_a_template_that_computes_with_the_page(tree, tmp_path, theme, expression, expected):
    write(tree, {BUG: f"# B1 {TITLE}\n" + (tree / BUG).read_text().partition("\n")[2]})
    host(
        tmp_path,
        "fail_on: never",
        theme=f"{theme}, custom_dir: overrides",
        more="hooks: [hook.py]" * (expression == "mine"),
    )
    write(
        tmp_path,
        {
            "hook.py": "def on_page_context(context, page, **_): context['mine'] = page.url",
            "overrides/404.html": "Lost.",
        },
    )
    block = f'{{% block footer %}}<p id="mine">{{{{ {expression} }}}}</p>{{% endblock %}}'
    mkdocs(write(tmp_path, {"overrides/main.html": '{% extends "base.html" %}' + block}))
    assert texts(page(tmp_path / "site", "context/items/B1"), "#mine") == [expected]
    pages = [data.lower() for path, data in contents(tmp_path / "site").items() if path.endswith(".html")]
    assert not [data for data in pages if b"ctslot" in data or b"<script>alert" in data]
    assert dead_links(tmp_path / "site") == []


def test_a_theme_that_alters_what_it_prints_is_rendered_for_each_page(tree, tmp_path):
    """The shared frame has placeholders. This changes one, as a later version of Material might."""
    script = "from cg_plugin.host import theme_frame; theme_frame._PLACEHOLDERS['title'] = 'CTSLOT'; import cg_plugin.__main__"
    run("python", "-c", script, "build", tree)
    files = contents(tmp_path / "site")
    assert not any(b"ctslot" in data.lower() for data in files.values())
    assert b"<title>B1" in files["items/B1/index.html"]
