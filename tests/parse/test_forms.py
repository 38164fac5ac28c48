"""An ordinary variant gives the same model as the clean file."""

import os
import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.trees import write_tree
from cg_plugin import load_tree
from cg_plugin.checks.example import BUG, CART, ROOT
from tests import forms
from tests.helpers import SAMPLE, contents, edit, faults, found, meaning, write


@pytest.fixture(scope="module")
def sample_meaning():
    return meaning(SAMPLE)


@pytest.mark.parametrize("name", forms.FORMS)
def test_form_reads_as_the_clean_tree(name, sample, sample_meaning):
    files = {path: data.decode() for path, data in contents(sample).items() if forms.is_structured(path)}
    changed = {path: forms.FORMS[name](text) for path, text in files.items()}
    assert changed != files
    write(sample, changed)
    assert meaning(sample) == sample_meaning
    assert faults(sample) == []


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    root = tmp_path_factory.mktemp("generated")
    write_tree(root, 12)
    return (
        root,
        {path: data.decode() for path, data in contents(root).items() if forms.is_structured(path)},
        meaning(root),
    )


def one_of(table, *without):
    return st.sampled_from([None, *(name for name in table if name not in without)]).map(
        lambda name: table.get(name, str)
    )


@settings(max_examples=30)
@given(st.data())
def test_any_mix_of_forms_reads_back_the_same(generated, data):
    root, files, expected = generated
    for path, text in files.items():
        for table in (
            one_of(forms.FIELDS),
            one_of(forms.LISTS, "mdformat", "mdformat, unwrapped"),
            one_of(forms.HEADINGS, "rule above", "underlined", "no markup"),
            one_of(forms.SPACES),
            one_of(forms.BYTES, "windows-1252", "gb18030"),
        ):
            text = data.draw(table)(text)
        write(root, {path: text})
    assert meaning(root) == expected
    assert faults(root) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (CART, "Cart-module/Index.md"),
        (CART, "Cart-module/README.md"),
        (ROOT, "Root_Index.md"),
        (BUG, "Cart-module/bugs/B1.MD"),
        ("Cart-module/bugs", "Cart-module/Bugs"),
        ("Cart-module/bugs/tests", "Cart-module/bugs/Tests"),
    ],
)
def test_other_spellings_of_names(tree, old, new):
    before = meaning(tree)
    os.rename(tree / old, tree / new)
    assert meaning(tree) == before
    assert found(tree) == []


@pytest.mark.parametrize(
    "link",
    [
        "Café (v2) tax-module/index.md",
        "<Café (v2) tax-module/index.md>",
        "Caf%C3%A9%20%28v2%29%20tax-module/",
        ".\\Café (v2) tax-module\\index.md",
    ],
)
def test_links_reach_a_decomposed_folder(tree, link):
    os.rename(tree / "Tax-module", tree / unicodedata.normalize("NFD", "Café (v2) tax-module"))
    edit(tree, ROOT, "Tax-module/index.md", link)
    edit(tree, CART, "../Tax-module/index.md", "../Café (v2) tax-module/index.md")
    assert found(tree) == []
    assert load_tree(tree).root.children == ["Cart-module", "Café (v2) tax-module"]


def test_litter_is_ignored(tree):
    names = (
        ".DS_Store",
        "._B1.md",
        "Thumbs.db",
        "B1.md~",
        "B1.md.bak",
        ".B1.md.swp",
        "#B1.md#",
        "B1.md.orig",
        ".git/B9.md",
    )
    write(tree, {f"Cart-module/bugs/{name}": b"\0\1" for name in names})
    assert found(tree) == []


@pytest.mark.parametrize(
    "value", ["Not resolved", "Resolved?", "Open / Resolved", "Resolved (Open)", "Done", "~~Resolved~~"]
)
def test_an_ambiguous_status_is_a_finding(tree, value):
    edit(tree, BUG, "Status: Resolved", f"Status: {value}")
    assert found(tree) == [("invalid-status", BUG, 4)]
    assert load_tree(tree).find("B1").status is None


@pytest.mark.parametrize("title", ["Total: a cent off", "Fix #12 [urgent]", "[cart] no"])
def test_a_title_in_front_matter_is_the_whole_line(tree, title):
    text = re.sub(r"# B1.*\n\nReporter: Human\nStatus: Resolved\n", "", (tree / BUG).read_text())
    write(tree, {BUG: f"---\nTitle: {title}\nstatus: resolved\nblocked_by: [B2]\nreviewed: no\n---\n{text}"})
    item = load_tree(tree).find("B1")
    assert (item.title, item.status, item.blocked_by, item.field("reviewed").value) == (
        title,
        "Resolved",
        ["B2"],
        "no",
    )
    assert item.where("status").line == 3
