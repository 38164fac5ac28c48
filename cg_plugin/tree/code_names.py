"""One name for each file of the code, however the records spell it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cg_plugin.model import Attempt, CodeRef, Document, Item, Location, Node, Tree
from cg_plugin.parse.code_index import places_in

_ABSOLUTE = re.compile(r"/|~/|[A-Za-z]:/")
_ELIDED = re.compile(r"(?:^|(?<=/))(?:…|\.\.\.)/")
# Written from some other folder, or with its beginning lost.
_UNROOTED = re.compile(r"^(?:/|(?:\.\./)++)")


def code_refs(tree: Tree) -> Iterator[tuple[Item | Document | Node, Attempt | None, CodeRef]]:
    """A node names files in its memory."""
    yield from ((item, attempt, ref) for item, attempt in tree.attempts() for ref in attempt.code)
    yield from ((document, None, ref) for document in tree.documents for ref in document.code)
    for node in tree.nodes:
        for text in node.memory:
            yield from ((node, None, ref) for ref in places_in(text.text, Location(text.path, text.line)))


@dataclass(frozen=True)
class CodeNames:
    # The whole path for each that is cut short, or is from another machine.
    whole: Mapping[str, str] = field(default_factory=dict)
    # The names that git saw each get later.
    renamed: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def then(self, ref: CodeRef) -> str:
        """Its path at the time of the record."""
        return self.whole.get(file := ref.file, file)

    def today(self, ref: CodeRef) -> str:
        return self.all(ref)[-1] if self.renamed else self.then(ref)

    def all(self, ref: CodeRef) -> list[str]:
        return [self.then(ref), *self.renamed.get(self.then(ref), ())]


def find_code_names(tree: Tree, folder: Path | None, renamed: Mapping[str, Sequence[str]]) -> CodeNames:
    """`folder` is the code root. A short name joins a longer one only where one file fits."""

    def exists(path: str) -> bool:
        return path in renamed or bool(folder and os.path.lexists(folder / path))

    spelled = {ref.path: ref for _, _, ref in code_refs(tree)}
    written = {ref.file for ref in spelled.values() if "://" not in ref.file}
    whole = {}
    for path in filter(_ABSOLUTE.match, written):
        known = (end for end in endings(path) if ("/" in end and end in written) or exists(end))
        # Of a trace's path, a bare name is too little: `/usr/lib/json/setup.py` is not the project's.
        whole[path] = next((end for end in known if "/" in end or path == f"/{end}"), path)
    # The files that a name could mean, by their names today.
    fitting: dict[str, dict[str, str]] = {}
    for path in sorted({whole.get(each, each) for each in written}, key=_longest_first):
        *before, short = _ELIDED.split(path)
        fits = [*fitting.get(_UNROOTED.sub("", short), {}).values()]
        fits = [each for each in fits if not before or each.startswith(before[0])]
        if len(fits) == 1 and not exists(path.lstrip("/")):
            whole[path] = fits[0]
        elif not before:
            later = renamed.get(path, ())
            for name in (path, *later):
                ends = [name, *endings(name)]
                # `../other/src/a.py` is not the project's `src/a.py`.
                for end in (_UNROOTED.sub("", name), ends[-1]) if name.startswith("../") else ends:
                    fitting.setdefault(end, {}).setdefault(later[-1] if later else path, path)
    whole = {path: whole.get(name, name) for path, name in whole.items()}
    return CodeNames({path: name for path, name in whole.items() if path != name}, renamed)


def _longest_first(path: str) -> tuple[int, bool, str]:
    """By the end of it that is known, so that whatever it could mean is settled before it."""
    end = _UNROOTED.sub("", _ELIDED.split(path)[-1])
    return -len(end), end != path, path


def endings(path: str) -> Iterator[str]:
    """What follows each of its slashes, the longest first."""
    return (path[match.end() :] for match in re.finditer("/(?=.)", path))
