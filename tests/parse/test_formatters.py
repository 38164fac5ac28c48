"""A formatter changes neither what a tree says nor what is wrong with it."""

import re

import mdformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.trees import write_tree
from cg_plugin import check, load_tree
from cg_plugin.checks import RULES
from cg_plugin.checks.example import BUG, CART, ROOT, TREE
from tests import forms
from tests.helpers import SAMPLE, SYMPTOM, contents, edit, found, meaning, rules, shop, write

_OWN_LINE = re.compile(r"#|\||```|~~~|    |---$|>")
_ITEM = re.compile(r" *(?:[-*+]|\d+\.) ")
# Prettier breaks neither a link nor code, and begins no line with what would open a block.
_WORD = re.compile(r"(?:!?\[[^\]]*\]\([^)]*\)|`[^`]*`|\S)+(?: (?:[-+*>]|#+|\d+[.)])(?= ))*")


def prettier(text, width):
    """Wraps paragraphs and list items as `prettier --prose-wrap always` does."""
    blocks, in_fence, is_open = [], False, False
    for line in text.split("\n"):
        in_fence ^= line.lstrip().startswith("```")
        verbatim = in_fence or not line.strip() or _OWN_LINE.match(line) or line.lstrip().startswith("```")
        if is_open and not verbatim and not _ITEM.match(line):
            blocks[-1] = (True, f"{blocks[-1][1]} {line.strip()}")
        else:
            blocks.append((not verbatim, line))
        is_open = not verbatim
    lines = []
    for wraps, block in blocks:
        margin = (_ITEM.match(block) or re.match(" *", block))[0]
        first, *words = _WORD.findall(block[len(margin) :]) if wraps else [block]
        lines.append(margin + first if wraps else block)
        for word in words:
            if len(lines[-1]) + 1 + len(word) > width:
                lines.append(" " * len(margin) + word)
            else:
                lines[-1] += f" {word}"
    return "\n".join(lines)


FORMATTERS = st.tuples(
    st.sampled_from([prettier, lambda text, width: mdformat.text(text, options={"wrap": width})]),
    st.integers(16, 120),
)


def reformat(root, formatter):
    function, width = formatter
    write(
        root,
        {p: function(data.decode(), width) for p, data in contents(root).items() if forms.is_structured(p)},
    )


def reading(root):
    """The model by its letters and digits: a formatter moves spaces and adds escapes."""

    def letters(value):
        if isinstance(value, dict):
            return {key: letters(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [letters(each) for each in value]
        return re.sub(r"[\W_]", "", re.sub(r"(?m)^\d+\. ", "", value)) if isinstance(value, str) else value

    entries = [(e.refers, e.status) for node in load_tree(root).nodes for _, e in node.item_entries()]
    return letters(meaning(root)), entries


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    generated = tmp_path_factory.mktemp("generated")
    write_tree(generated, 12)
    rich = shop(tmp_path_factory.mktemp("rich"))
    edit(
        rich,
        BUG,
        "Reporter: Human\nStatus: Resolved",
        "Owner: Tax and Payments\nReporter: Agent B\nteam: tax\nIssue: #812\nStatus: Resolved (checked on staging)\nFound in: 2.4\n**Priority:** P1\nBlockedBy: B2",
    )
    edit(rich, BUG, "same total.\n\nCause", "same total. Error: none, Status: 200.\nCause")
    edit(
        rich,
        BUG,
        "A1 / Refuted: The rate",
        "A1 / Agent B / Refuted：汇率没有问题，换了汇率结果也不变 The rate",
    )
    edit(
        rich,
        BUG,
        SYMPTOM,
        "It is **not saved at all**, see [the other bug](B2.md) and ![the receipt](a shot.png).",
    )
    write(rich, {"Cart-module/bugs/a shot.png": b"\x89PNG"})
    for path in (CART, "Cart-module/bugs/B2.md"):
        edit(rich, path, "Status: Open", "Status: In progress")
    edit(rich, CART, "Status: In", "A refund of three items is short.\nStatus: In")
    (rich / "Tax-module").rename(rich / "Tax and duty-module")
    edit(rich, ROOT, "(Tax-", "(Tax and duty-"), edit(rich, CART, "/Tax-", "/Tax and duty-")
    return [(contents(root), reading(root)) for root in (rich, generated, SAMPLE)]


@settings(max_examples=45)
@given(st.sampled_from([0, 0, 0, 0, 1, 2]), FORMATTERS)
def test_a_tree_reads_the_same(trees, tmp_path_factory, which, formatter):
    files, expected = trees[which]
    root = write(tmp_path_factory.mktemp("formatted"), files)
    reformat(root, formatter)
    assert reading(root) == expected
    assert found(root) == []


_EDITS = [
    name for name, rule in RULES.items() if not rule.example.needs and rule.example.good and rule.example.bad
]


@settings(max_examples=200)
@given(
    st.sampled_from([name for name in _EDITS if name not in ("unreadable-file", "invalid-front-matter")]),
    FORMATTERS,
)
def test_a_fault_stays_the_same_fault(tmp_path_factory, name, formatter):
    root = shop(tmp_path_factory.mktemp("faulty"))
    edit(root, *RULES[name].example[:3])
    before = [(finding.rule, finding.path, finding.problem.message) for finding in check(load_tree(root))]
    reformat(root, formatter)
    assert [
        (finding.rule, finding.path, finding.problem.message) for finding in check(load_tree(root))
    ] == before


@pytest.mark.parametrize("wrap", ["no", 30, 80])
def test_a_tree_with_no_markup_reads_the_same_or_says_what_it_cannot_tell_apart(tree, wrap):
    def plain(text):
        text = re.sub(r"(?m)^#+ (?:\[(.*)\]\(.*\)$|(.*))", lambda match: f"\n{match[1] or match[2]}\n", text)
        return re.sub(
            r"(?m)^- |`",
            "",
            text.replace(
                "Refuted: The rate was right.", "Refuted: The rate was right.\nA2 / Confirmed: Exact."
            ),
        )

    write(tree, {path: plain(text) for path, text in TREE.items() if forms.is_structured(path)})
    before = load_tree(tree).find("B1")
    assert found(tree) == []
    write(
        tree, {p: mdformat.text(data.decode(), options={"wrap": wrap}) for p, data in contents(tree).items()}
    )
    after = load_tree(tree).find("B1")
    for old, new in zip(before.attempts, after.attempts, strict=True):
        assert (old.status, old.refuters, old.events[0].verdict, old.tests[0].summary) == (
            new.status,
            new.refuters,
            new.events[0].verdict,
            new.tests[0].summary,
        )
        assert [(ref.path, ref.summary.split()) for ref in old.code] == [
            (ref.path, ref.summary.split()) for ref in new.code
        ]
    assert found(tree) == []
    edit(tree, BUG, "src/total.py", "totals")
    assert rules(tree) == ["unread-structure"]
