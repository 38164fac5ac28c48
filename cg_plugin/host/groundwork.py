"""What a site needs of its tree alone. A fork works it out while this process checks and plans."""

from __future__ import annotations

import math
import pickle
from collections.abc import Callable
from functools import partial
from typing import Any

from cg_plugin.host.drawing import A_SHARE, LARGE
from cg_plugin.model import Tree
from cg_plugin.search.cards import item_card
from cg_plugin.setup import Setup
from cg_plugin.site import Site, environment
from cg_plugin.site.catalog import similar_in
from cg_plugin.site.locale import tree_language
from cg_plugin.workers import Shared, is_forked, workers_for

# In items.
_A_TASK = 1000


class Groundwork:
    """It does nothing for a small tree, nor where the tree would first have to be sent to a worker."""

    def __init__(self, on_loss: Callable[[str], None] | None) -> None:
        self._tasks: list[Callable[[], Any]] = []
        # None of its results is used until all are wanted.
        self._shared = Shared(_do, None, self._tasks, on_loss, ahead=math.inf)
        # The numbers of each kind's tasks.
        self._cards: list[int] = []
        self._similar: int | None = None
        self._templates: list[int] = []

    def begin(self, setup: Setup, language: str | None, tree: Tree) -> None:
        size = len(tree.items)
        # A team's rule may yet sort or filter the tree's lists, and the fork would not see that.
        if setup.options.custom_rules or not (workers_for(size / A_SHARE) and is_forked()):
            return
        # Only a large site's index is made by a process that has to be sent its cards.
        if size > LARGE and setup.options.search != "off":
            self._cards = [self._add(_pickled_cards, tree, first) for first in range(0, size, _A_TASK)]
        self._similar = self._add(lambda: dict(similar_in(tree.items)))
        language = language or tree_language(tree)
        self._templates = [self._add(environment.compile_ahead, name, language) for name in environment.USUAL]
        self._shared.add_workers(1)

    def _add(self, do: Callable[..., object], *given: object) -> int:
        self._tasks.append(partial(do, *given))
        return len(self._tasks) - 1

    def pickled_cards(self) -> list[bytes]:
        """Those of the items, in several lists, or none."""
        return [self._shared.result(number) for number in self._cards]

    def hand_over(self, site: Site) -> None:
        """All but the cards."""
        if self._similar is not None:
            site.catalog.similar = self._shared.result(self._similar)
            for number in self._templates:
                environment.add_compiled(self._shared.result(number))
            self.close()

    def close(self) -> None:
        self._shared.close()


def _do(_: None, task: Callable[[], Any]) -> Any:
    return task()


def _pickled_cards(tree: Tree, first: int) -> bytes:
    cards = [item_card(item) for item in tree.items[first : first + _A_TASK]]
    return pickle.dumps(cards, pickle.HIGHEST_PROTOCOL)
