"""The index reads a text in its own quick way, and a query with `words.chunks`. They must cut it alike."""

import random

import pytest

from cg_plugin.search import numbering, words

PIECES = [
    *"ab 1_-./\\\n\t\0\x1c\x85\u00a0\u2003\u3000，é支付失败かな한\U00020000😀",
    *("hold", "src/cart.py", "3.1.2", "支付超时", "x" * 90, "a." * 50),
]


@pytest.mark.parametrize("most", [3, 100_000])
@pytest.mark.parametrize("seed", range(3))
def test_a_row_holds_each_texts_chunks(seed, most, monkeypatch):
    monkeypatch.setattr(numbering, "_MOST_PIECES", most)
    monkeypatch.setattr(numbering, "_MOST_RUNS", most)
    chance = random.Random(seed)
    ascii_pieces = [each for each in PIECES if each.isascii()]
    texts = ["".join(chance.choices(pieces, k=30)) for pieces in (PIECES, ascii_pieces) * 150]
    numbered = numbering.Numbering()
    for text in texts:
        numbered.add_text(text)
    expected = [chunk for text in texts for chunk in words.chunks(text)]
    assert numbered.distinct_count() == len(set(expected))
    distinct = list(numbered.distinct)
    assert [distinct[number] for number in numbered.row] == expected
