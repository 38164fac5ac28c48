"""The index is built with `TokenEncoder`, and a query is split with `analysis.tokenize`. They must agree."""

import random
from collections import Counter

import pytest

from cg_plugin.search import analysis, symbols, token_ids

PIECES = [
    *"ab 1_-./\\\n\t\0\x1c\x85\u00a0\u2003\u3000，é支付失败かな한\U00020000😀",
    *("hold", "src/cart.py", "3.1.2", "支付超时", "x" * 90, "a." * 50),
    *("C", "++", "#", "??", "$", "=", ".NET", "ｶ", "ﾞ", "Ｃ＋＋", "น้ำ", "\u200b", "\u0301"),
]


@pytest.mark.parametrize("most", [3, 100_000])
@pytest.mark.parametrize("seed", range(3))
def test_the_encoder_gives_the_same_tokens_as_tokenize(seed, most, monkeypatch):
    monkeypatch.setattr(token_ids, "_MAX_CACHED_PIECES", most)
    monkeypatch.setattr(token_ids, "_MAX_PENDING_RUNS", most)
    chance = random.Random(seed)
    ascii_pieces = [each for each in PIECES if each.isascii()]
    texts = ["".join(chance.choices(pieces, k=30)) for pieces in (PIECES, ascii_pieces) * 150]
    encoder = token_ids.TokenEncoder()
    for text in texts:
        encoder.add_text(text)
    expected = [token for text in texts for token in analysis.tokenize(text)]
    expected_symbols = Counter(term for text in texts for term in symbols.symbol_terms(text))
    assert encoder.vocabulary_size() == len({*expected, *expected_symbols})
    vocabulary = list(encoder.vocabulary)
    tokens = [vocabulary[number] for number in encoder.ids]
    assert [token for token in tokens if token not in expected_symbols] == expected
    assert Counter(token for token in tokens if token in expected_symbols) == expected_symbols
