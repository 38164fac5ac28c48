"""Names with signs, operators, case, width, and scripts without spaces."""

import random
import string
import unicodedata

import pytest

from cg_plugin import load_tree
from cg_plugin.search.analysis import fold
from cg_plugin.search.documents import tree_documents
from cg_plugin.search.index import Index
from cg_plugin.search.query import parse_query
from cg_plugin.search.rank import rank
from tests.helpers import cli
from tests.reports import bugs
from tests.search.spellings import PUNCTUATION, QUERIES, REPORTS
from tests.search.test_search import ids, results


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    return bugs(tmp_path_factory.mktemp("spellings") / "tree", REPORTS)


@pytest.mark.parametrize(("item", "text"), [(item, text) for item in QUERIES for text in QUERIES[item]])
def test_what_comes_first(reports, item, text):
    assert [(each["id"], each["similar"]) for each in results(reports, text, 1)] == [(item, False)]


def test_only_the_records_that_have_the_sign_match(reports):
    for text, expected in {
        "C++": ["B2", "B4"],
        '"C"': ["B1"],
        "C#": ["B3"],
        "??": ["B7"],
        "||": ["B8"],
        "!=": ["B11"],
        "++": ["B10"],
        "==": [],
        '".NET"': ["B6"],
        '"price||fallback"': ["B8"],
        '"price fallback"': ["B7", "B8"],
        "C# zzzqqq": ["B3"],
    }.items():
        assert sorted(ids(reports, text)) == expected, text
    # `C` is also the start of other words, but not of `C++`, `C#` or `c++17`.
    assert "B4" not in ids(reports, "C", 100)


def test_the_letters_of_a_thai_word_in_other_words_are_only_similar(tmp_path):
    tree = bugs(tmp_path / "tree", {"B1": ("เงาบนดิน", "มืด"), "B2": ("ชำระเงินไม่ได้", "ช้า")})
    assert [(each["id"], each["similar"]) for each in results(tree, "เงิน")] == [("B2", False), ("B1", True)]


def test_the_command_shows_the_line_that_has_the_operator(reports):
    assert "  Match: It has a != b and row->>key.\n" in cli("search", "--tree", reports, "!=")


def test_any_punctuation_is_a_valid_query(reports):
    index, chance = Index(list(tree_documents(load_tree(reports)))), random.Random(1)
    texts = ["".join(chance.choices(string.punctuation + " ", k=chance.randint(1, 6))) for _ in range(500)]
    for text in (*PUNCTUATION, *texts):
        for hit in rank(index, parse_query(text)).hits:
            assert set(text) & set("".join(REPORTS[index.documents[hit.document].item.id])), text


def test_the_operators_in_a_log_change_no_rank(tmp_path):
    words = [f"step{number % 40}" for number in range(200)]
    plain, signs = " ".join(words), " => ".join(words[:100]) + " && " + " !== ".join(words[100:])
    for name, texts in {"one": (plain, signs), "other": (signs, plain)}.items():
        tree = bugs(tmp_path / name, {f"B{n}": ("Log", text) for n, text in enumerate(texts, 1)})
        for query in ("step7", "step7 step8", " => ".join(words[:40])):
            assert [(each["id"], each["similar"]) for each in results(tree, query)] == [
                ("B1", False),
                ("B2", False),
            ]


def test_a_phrase_at_the_end_of_a_text_that_normalising_lengthens(tmp_path):
    tree = bugs(tmp_path / "tree", {"B1": ("น้ำ", "ทำน้ำ" * 50 + "ชำระเงิน")})
    assert ids(tree, '"ชำระเงิน"') == ["B1"]


def test_folding_joins_all_that_unicode_joins():
    for letter in map(chr, range(0x20000)):
        if letter.casefold() != letter or unicodedata.decomposition(letter):
            assert fold(letter) == fold(unicodedata.normalize("NFKC", letter).casefold()), hex(ord(letter))
