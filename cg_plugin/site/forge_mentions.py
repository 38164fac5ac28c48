"""Find the issues and the commits that a text names, as in `#123` and `3fa9c07`, and link them to the forge."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator

from cg_plugin.importing.tracker.columns import FORGES
from cg_plugin.model import Item
from cg_plugin.site.forge import Forge

_HASH = re.compile(r"[0-9a-f]{7,64}")
_MENTION = re.compile(
    # A colour, a character's entity, a stack frame and another repository's issue look similar.
    r"(?:(?<![\w&#/=\\])|(?<=\bPR)|(?<=[Ii]ssue)|(?<=\d/))(?<!olor: )(?<!olor:)(?<!olor )(?<!olour )(?<!ground: )"
    r"#(?P<issue>[1-9]\d{0,6})(?!\w|\.\d| +0x|  )"
    rf"|(?P<word>\b[Cc]ommit |提交 ?)?(?<![\w#/=:@-])(?<!\w\.)(?P<hash>{_HASH.pattern})(?![\w/-]|\.\w)",
    re.ASCII,
)


class ForgeMentions:
    """`commits` has the full hashes of the branch's commits. Any other hex number is not linked."""

    def __init__(self, forge: Forge, commits: Collection[str]) -> None:
        self._forge, self._commits = forge, sorted(commits) if forge.url else []

    def commit_url(self, name: str) -> str | None:
        """Return the URL of the branch's commit that has this hash, which may be abbreviated."""
        at = bisect_left(self._commits, name) if _HASH.fullmatch(name) else len(self._commits)
        found = [each for each in self._commits[at : at + 1] if each.startswith(name)]
        return self._forge.commit(found[0]) if found else None

    def find(self, text: str, item: Item | None) -> Iterator[tuple[int, int, str]]:
        """Yield the start, the end and the URL of each mention in the text of an item or of another file."""
        for match in _MENTION.finditer(text) if self._forge.url else ():
            if match["issue"]:
                url = self._forge.issue(match["issue"]) if _has_forge_issues(item) else None
            else:
                # A shallow clone may lack the commit, so a hash also counts if the text calls it one.
                url = self.commit_url(match["hash"]) or (match["word"] and self._forge.commit(match["hash"]))
            if url:
                yield match.start() if match["issue"] else match.start("hash"), match.end(), url


def _has_forge_issues(item: Item | None) -> bool:
    """Return False for a report from a tracker such as Bugzilla, whose numbers are its own."""
    sources = (item.imported_from or "git").split(", ") if item else ["git"]
    return sources[-1] in ("git", *FORGES)
