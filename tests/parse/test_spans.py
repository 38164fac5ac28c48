"""A value's span holds that value, however the file is dressed; and an edit lands on it in the file itself."""

import pytest

from cg_plugin import load_tree
from cg_plugin.checks.example import BUG, CART, OTHER_BUG
from cg_plugin.edits.lines import Lines
from tests import forms
from tests.helpers import TOKEN, cli, contents, edit, found, write


def values(tree):
    """Each value that a writer may change, with the words that it should hold."""
    for item in tree.items:
        yield item.location, f"{item.id} {item.title}"
        for owner in (item, *item.attempts):
            yield from ((field, field.value) for field in owner.fields)
        texts = [item.description, item.conclusion, *(attempt.claim for attempt in item.attempts)]
        yield from ((text, text.text) for text in texts if text)
    for node in tree.nodes:
        for entry in (entry for entries in node.entries.values() for entry in entries):
            yield entry, entry.title
            yield from ((field, field.value) for field in entry.fields)


def letters(text):
    return "".join(filter(str.isalnum, text))


@pytest.mark.parametrize("form", ["as is", *forms.FORMS])
def test_a_span_holds_its_value(sample, form):
    change = forms.FORMS.get(form, str)
    write(
        sample, {p: change(data.decode()) for p, data in contents(sample).items() if forms.is_structured(p)}
    )
    tree = load_tree(sample)
    lines = {path: Lines(path, text) for path, text in tree.sources.texts.items()}
    checked = list(values(tree))
    assert len(checked) > 200
    for at, value in checked:
        line, column, end_line, end_column = at.span
        held = [lines[at.path][number] for number in range(line, end_line + 1)]
        held[-1] = held[-1][:end_column]
        assert letters("\n".join(held)[column:]) == letters(value), at


def test_spans_come_whole_from_a_worker(sample, monkeypatch):
    def spans():
        return [(at, at.span.line, at.span) for at, _ in values(load_tree(sample))]

    alone = spans()
    monkeypatch.setenv("CONTEXT_TREE_WORKERS", "3")
    assert spans() == alone


@pytest.mark.parametrize(
    "line",
    [
        "Sta\u200btus:\u00a0\u200b{}\u200b  ",
        f"Status: {{}} (seen with {TOKEN})",
        f"Seen with {TOKEN}. Status: {{}}",
    ],
)
def test_an_edit_keeps_what_the_reader_does_not_see(tree, line):
    before = (tree / CART).read_text()
    edit(tree, CART, "Status: Resolved", line.format("Pending"))
    cli("fix", tree, status=None)
    assert (tree / CART).read_text() == before.replace("Status: Resolved", line.format("Resolved"))


def test_an_edit_between_two_secrets_is_refused(tree):
    edit(tree, OTHER_BUG, "RefutedBy: B1/A1", f"RefutedBy: ({TOKEN}) B1/A1 ({TOKEN})")
    before = contents(tree)
    assert "holds a secret" in cli("renumber", tree / BUG, status=2)
    assert contents(tree) == before


def test_renumber_follows_a_reference_link_and_a_value_on_the_next_line(tree):
    edit(tree, OTHER_BUG, "RefutedBy: B1/A1", "RefutedBy:\nB1/A1")
    write(tree, {"notes.md": "See [it][1].\n\n[1]: Cart-module/bugs/B1.md\n"})
    cli("renumber", tree / BUG)
    assert found(tree) == []
