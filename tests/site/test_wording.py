"""Findings in Chinese: nothing that the product says is left out, and nothing that a user wrote is altered."""

import ast
import json
import re

import pytest

from cg_plugin import check, load_tree
from cg_plugin.checks import RULES
from cg_plugin.checks.example import BUG, CART, TREE
from cg_plugin.checks.finding import Finding
from cg_plugin.checks.registry import rule
from cg_plugin.model import Location, Problem
from cg_plugin.site.wording import Wording
from cg_plugin.sources.secret_patterns import kinds
from cg_plugin.text import has_han
from tests.checks.test_rules import findings_before_and_after
from tests.helpers import PROJECT, edit, shop

PACKAGE = PROJECT / "cg_plugin"
TABLES = json.loads((PACKAGE / "site/locales/zh-findings.json").read_bytes())
GENERATED, GENERATED_ZH = next(each for each in TABLES["*"].items() if "generated" in each[0])
LINES = [(name, *line) for name in RULES for line in TABLES.get(name, {}).items()]
ZH, EN = Wording("zh"), Wording("en")


def finding(name, message="", remedy=""):
    return Finding(name, "error", BUG, 1, Problem(Location(BUG, 1), message, remedy))


@pytest.mark.parametrize("name", RULES)
def test_example_is_told_in_either_language(name, tmp_path):
    example = RULES[name].example
    generated = example.needs == "generated"
    found = findings_before_and_after(example, tmp_path)[2][0]

    assert found.rule == name
    for text in (ZH.reason(RULES[name]), ZH.message(found), ZH.remedy(found)):
        assert has_han(text) and "\n" not in text
    assert ZH.remedy(found).endswith(GENERATED_ZH) == generated
    assert (EN.message(found), EN.remedy(found)) == (found.problem.message, found.problem.remedy)
    assert EN.reason(RULES[name]).split(" ") == RULES[name].reason.split()


@pytest.mark.parametrize(
    "text",
    ["A1", "It's off. See ('x'), \"y\". Why?", "{} {0} {a.b} }{ %s \\1", "one\ntwo ", "总额。不对", ""],
)
def test_every_line_is_reached_and_keeps_what_fills_it(text):
    for name, english, chinese in LINES:
        values = [f"{text}<{n}>{text}" for n in range(english.count("{}"))]
        said, expected = english.format(*values), chinese.format(*values)
        assert has_han(chinese) and all(value in expected for value in values)
        assert ZH.message(finding(name, said)) == ZH.remedy(finding(name, "", said)) == expected
        remedy = ZH.remedy(finding(name, "", f"{said} {GENERATED}"))
        assert remedy == expected + " " * chinese.endswith("}") + GENERATED_ZH


def test_a_title_that_reads_like_a_message_is_not_translated(tmp_path):
    title = "No index lists B1. Finish the merge. {0}"
    edit(shop(tmp_path), CART, "[B1 Total is a cent off]", f"[B1 {title}]")
    (found,) = check(load_tree(tmp_path))
    assert ZH.message(found) == f"索引项写的是“{title}”，但标题是“Total is a cent off”。"


def test_a_quotation_may_hold_quotes():
    found = finding("record-deleted", "B2 'Can't find 'rate' in 'tax'.' was deleted.")
    assert ZH.message(found) == "B2“Can't find 'rate' in 'tax'.”被删除了。"


def test_a_quotation_with_no_sure_end_stays_english():
    message = "The entry says 'a', and the title is 'b', and the title is 'c'."
    assert ZH.message(finding("title-mismatch", message)) == message


def test_a_custom_rule_stays_english():
    @rule("needs-owner")
    def needs_owner(tree):
        """Somebody must answer for it."""

    found = finding("needs-owner", "B1 has no status.", f"Remove it. {GENERATED}")
    assert ZH.reason(needs_owner) == "Somebody must answer for it."
    assert (ZH.message(found), ZH.remedy(found)) == (found.problem.message, found.problem.remedy)
    assert ZH.remedy(finding("needs-owner")) == ""


@pytest.mark.timeout(30)
def test_long_text_that_almost_fits():
    for name, english, _ in LINES:
        if english.count("{}") > 1:
            first, second, *_, last = english.split("{}")
            assert ZH.message(finding(name, first + second * 100_000 + last))


def wordings(node):
    """The strings below a node, with `{}` for what is put in. None that is no part of a finding."""
    if isinstance(node, ast.Call) and re.search(
        r"Example|(Usage|Value|Type)Error|^re\.", ast.unparse(node.func)
    ):
        return
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in node.values)
    elif isinstance(node, ast.Constant):
        yield from [node.value] if isinstance(node.value, str) else []
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from wordings(child)


def test_every_wording_in_the_source_has_chinese():
    """After adding or rewording a message or a remedy, give it a line in `locales/zh-findings.json`."""
    sources = [path.read_text("utf-8") for path in PACKAGE.rglob("*.py") if path.name != "custom.py"]
    said = {
        text
        for source in sources
        if re.search(r"\b(Problem|RefusedError|unread|from_reader)\(", source)
        for text in wordings(ast.parse(source))
        # A sentence, or words that go into one.
        if re.search(r"[\w}'] .*[.?] ?$|[a-z]+ [a-z]+", text)
    }
    said |= {f"This looks like {kind.name}." for kind in kinds()}
    known = "\n".join(english for table in TABLES.values() for english in table)
    missing = {text for text in said if not re.search(".*".join(map(re.escape, text.split("{}"))), known)}
    assert len(said) > 200
    # What the rules' examples quote from their tree is no wording.
    assert [text for text in missing if not any(text in file for file in TREE.values())] == []


def test_every_rule_has_its_table():
    assert set(TABLES) == {"*", *RULES}
    assert [name for name in RULES if RULES[name].remedy not in TABLES[name]] == []
