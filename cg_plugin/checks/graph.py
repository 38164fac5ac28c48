"""Find cycles in a directed graph."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TypeVar

_T = TypeVar("_T", bound=Hashable)


def find_cycles(edges: Mapping[_T, Sequence[_T]]) -> Iterator[list[_T]]:
    """Yield each strongly connected component that contains a cycle.

    This is Kosaraju's algorithm, written without recursion.
    """
    finished: list[_T] = []
    seen: set[_T] = set()
    for start in edges:
        stack = [] if start in seen else [(start, iter(edges[start]))]
        seen.add(start)
        while stack:
            following = next(
                (vertex for vertex in stack[-1][1] if vertex in edges and vertex not in seen), None
            )
            if following is None:
                finished.append(stack.pop()[0])
            else:
                seen.add(following)
                stack.append((following, iter(edges[following])))
    backward: dict[_T, list[_T]] = {}
    for source, targets in edges.items():
        for target in targets:
            backward.setdefault(target, []).append(source)
    for start in reversed(finished):
        if start in seen:
            seen.remove(start)
            group = [start]
            for member in group:
                found = seen.intersection(backward.get(member, ()))
                seen -= found
                group += [vertex for vertex in dict.fromkeys(backward.get(member, ())) if vertex in found]
            if len(group) > 1 or start in edges[start]:
                yield group
