import pickle

from cg_plugin.checks.example import CART, TREE
from cg_plugin.parse.index import IndexReader


def test_reading_an_index_does_not_use_it_up():
    reader = IndexReader(CART, TREE[CART])
    first = reader.read(())
    assert [entry.fields[0].value for entry in first.entries["bug"]] == ["Resolved", "Open"]
    assert reader.read(()) == first
    assert pickle.loads(pickle.dumps(first)) == first
