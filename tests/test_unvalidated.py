"""Records survive pickling, whether the parser or a program made them."""

import pickle

import pytest

from cg_plugin import load_tree
from cg_plugin.model import Item
from tests.helpers import SAMPLE


class Own(Item):
    team: str = "Till"


def with_a_note(item):
    vars(item)["seen"] = True
    return item


def with_its_title_last(item):
    del item.title
    item.title = "Another"
    return item


@pytest.mark.parametrize(
    "change",
    [
        lambda item: item,
        lambda item: item.model_copy(update={"title": "Another"}),
        lambda item: Item(**{name: value for name, value in item if name != "key"}),
        lambda item: Own(**dict(item)),
        with_a_note,
        with_its_title_last,
    ],
    ids=["parsed", "copied", "validated", "subclass", "annotated", "reordered"],
)
def test_a_record_comes_back_as_it_was(change):
    item = change(load_tree(SAMPLE).find("B001"))
    again = pickle.loads(pickle.dumps(item))
    assert type(again) is type(item)
    assert list(vars(again).items()) == list(vars(item).items())
    assert again.model_fields_set == item.model_fields_set
    assert again.model_dump_json() == item.model_dump_json()
    assert again.attempts[0].claim.span == item.attempts[0].claim.span is not None
