"""Findings in Chinese: every message is translated, and nothing that a user wrote is altered."""

import ast
import json
import re
from string import Formatter

import pytest

from cg_plugin import Problem, check, load_tree, rule
from cg_plugin.checks import RULES
from cg_plugin.checks.example import BUG, CART
from cg_plugin.messages import Message
from cg_plugin.site.wording import Wording
from cg_plugin.text import has_han
from tests.checks.test_rules import findings_before_and_after
from tests.generated import generate
from tests.helpers import PROJECT, edit

PACKAGE = PROJECT / "cg_plugin"
CATALOGUE = json.loads((PACKAGE / "site/locales/zh-findings.json").read_bytes())
CHINESE, ENGLISH = Wording("zh"), Wording("en")


@pytest.fixture(scope="module")
def messages():
    """Return the id, template and argument names of each `Message(...)` in the source. All must be literal."""
    return [
        (*map(ast.literal_eval, node.args), {keyword.arg for keyword in node.keywords})
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "Message"
    ]


def placeholders(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name is not None}


def has_words(template):
    return any(re.search("[A-Za-z]", text) for text, *_ in Formatter().parse(template))


def test_the_catalogue_has_exactly_the_messages_and_the_reasons_of_the_rules(messages):
    """After adding or removing a message or a rule, update `site/locales/zh-findings.json`."""
    ids = {message_id for message_id, _, _ in messages}
    assert set(CATALOGUE) == ids | {f"{name}.reason" for name in RULES}


def test_each_translation_is_chinese_and_has_the_same_placeholders(messages):
    for message_id, template, arguments in messages:
        chinese = CATALOGUE[message_id]
        assert placeholders(chinese) == placeholders(template) == arguments, message_id
        assert has_han(chinese) or not has_words(template), message_id


def test_no_id_has_two_templates(messages):
    templates = {}
    for message_id, template, _ in messages:
        assert templates.setdefault(message_id, template) == template, message_id


@pytest.mark.parametrize("name", RULES)
def test_each_example_is_reported_in_both_languages(name, tmp_path):
    _, _, findings = findings_before_and_after(RULES[name].example, tmp_path)
    problem = findings[0].problem

    assert findings[0].rule == name
    for text in (problem.message, problem.remedy, RULES[name].remedy):
        assert isinstance(text, Message)
        assert has_han(CHINESE.translate(text))
        assert ENGLISH.translate(text) == text
    assert problem.remedy.id.endswith(".remedy")
    assert has_han(CHINESE.reason(RULES[name]))
    assert ENGLISH.reason(RULES[name]).split(" ") == RULES[name].reason.split()


@pytest.mark.parametrize(
    "text",
    [
        "It's off. See ('x'), \"y\". Why?",
        "{} {0} {item} }{ %s \\1",
        "one\ntwo ",
        "总额。不对",
        "missing-status",
    ],
)
def test_every_translation_keeps_its_arguments_unchanged(messages, text):
    for message_id, template, names in messages:
        # A placeholder with a format, such as {limit:,}, takes a number.
        numbers = {name: 7 for _, name, spec, _ in Formatter().parse(template) if spec}
        texts = {name: f"{text}<{name}>{text}" for name in names - numbers.keys()}
        translated = CHINESE.translate(Message(message_id, template, **numbers, **texts))
        assert all(value in translated for value in texts.values()), message_id


@pytest.mark.parametrize("title", ["No index lists B1. Finish the merge. {0}", "a', but the title is 'b"])
def test_a_title_that_reads_like_a_message_is_not_translated(tree, title):
    edit(tree, CART, "[B1 Total is a cent off]", f"[B1 {title}]")
    [finding] = check(load_tree(tree))
    assert (
        CHINESE.translate(finding.problem.message)
        == f"索引项写的是“{title}”，但标题是“Total is a cent off”。"
    )


def test_a_message_inside_a_message_is_translated(tree):
    edit(tree, BUG, "Round once, at the end.", "NULL")
    edit(tree, BUG, "- A1: Still off.\n- [A2](tests/B1-A2.md): Exact.", "NULL")
    (tree / "Cart-module/bugs/tests/B1-A2.md").unlink()
    [finding] = check(load_tree(tree))
    assert finding.problem.message == "B1 is Resolved with no test, no conclusion."
    assert CHINESE.translate(finding.problem.message) == "B1 的状态是 Resolved，却没有测试，也没有结论。"


def test_the_text_of_a_custom_rule_is_not_translated(tmp_path):
    @rule("needs-owner")
    def needs_owner(tree):
        """Somebody must answer for it."""
        yield Problem(tree.find("B1").location, "B1 has no status.", "Remove {it}.")

    [finding] = check(load_tree(generate(tmp_path)), custom=[needs_owner])
    assert CHINESE.reason(needs_owner) == "Somebody must answer for it."
    assert CHINESE.translate(finding.problem.message) == "B1 has no status."
    assert CHINESE.translate(finding.problem.remedy) == f"Remove {{it}}. {CATALOGUE['generated.remedy']}"
