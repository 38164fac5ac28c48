"""An index of cases by word, so that matching a cited test does not scan a whole report."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

from cg_plugin.proof.reports import Case

_WORD = re.compile(r"\w+")


class CaseIndex:
    def __init__(self, cases: Sequence[Case]) -> None:
        self._tests = [case for case in cases if case.name]
        # The results of whole files, classes and packages, whose tests did not run.
        self.containers = [case for case in cases if not case.name and (case.classname or case.file)]
        # The failures that stopped a whole run, and so belong to every test.
        self.run_failures = [
            case for case in cases if case.is_load_failure and not (case.classname or case.file)
        ]
        self._by_word: dict[str, list[Case]] = defaultdict(list)
        for case in self._tests:
            for word in set(
                _WORD.findall(" ".join((case.file, case.suite, case.classname, case.name, *case.titles)))
            ):
                self._by_word[word].append(case)

    def candidates(self, *texts: str) -> Sequence[Case]:
        """Return a short list that includes every test whose names contain all the words of the texts."""
        words = _WORD.findall(" ".join(texts))
        return min((self._by_word.get(word, []) for word in words), key=len, default=self._tests)
