import pytest

from cg_plugin.checks.example import OTHER_BUG
from cg_plugin.parse.item import read_item
from cg_plugin.parse.planning import blockers_in_prose
from tests.helpers import cli, edit


@pytest.mark.parametrize(
    ("value", "words"),
    [
        *(
            (f"B1{joint}legal", ["legal"])
            for joint in (", and ", " + ", " & ", " or ", "和", " (API) 与 ", "; ")
        ),
        ("供应商合同和B1", ["供应商合同"]),
        ("terms and conditions, B1", ["terms and conditions"]),
        ("B1, see https://x.example/a,b", ["see https://x.example/a,b"]),
        ("B1: its schema, and its index; legal", ["legal"]),
        ("the contract (signed, not sent)", ["the contract (signed, not sent)"]),
        ("(legal)", ["(legal)"]),
        *((value, []) for value in ("B1（接口，字段）", "B1 - a, b", "B1, which has a, b", "B1 涉及接口")),
        *((value, []) for value in ("暂无", "No", "None (was B1)")),
    ],
)
def test_what_blocks_besides_items(value, words):
    source = f"# B2 Late\n\nStatus: Open\nBlockedBy: {value}\n\n## 1. Symptoms\n"
    assert blockers_in_prose(read_item("bugs/B2.md", source, "bug").item) == words


def test_a_digest_has_the_words_too(tree):
    edit(tree, OTHER_BUG, "Status: Open", "Status: Open\nPriority: High\nBlockedBy: B1 + legal")
    shown = cli("show", "B2")
    assert "bug, Open, High," in shown
    assert "Blocked by: B1, legal" in shown
