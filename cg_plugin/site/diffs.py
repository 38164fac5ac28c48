"""Read the subject and the diff of each attempt's commits, cut to size and with secrets masked."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from cg_plugin.codebase.file_roles import is_product_source, is_test_file
from cg_plugin.files.outside_text import safe_code, safe_text
from cg_plugin.files.secrets import MASK
from cg_plugin.git.patches import FileDiff, commit_diffs
from cg_plugin.git.repository import GitError, Repository, open_repository
from cg_plugin.history.commits import Revision
from cg_plugin.importing.people import mark_people, with_anonymous_people
from cg_plugin.site.urls import MOUNT
from cg_plugin.snapshot import Snapshot
from cg_plugin.text import shorten

# An attempt's card shows its last commits, which share the lines among them.
MAX_COMMITS, _MAX_LINES, _MAX_LINE_LENGTH, _MAX_FILES = 10, 300, 200, 20
# A commit with a larger file is shown without its diff.
_MAX_FILE_BYTES = 5_000_000
# These files hold credentials in forms that no pattern finds, or are records that another tree may exclude.
_WITHHELD = re.compile(
    r"(?i)(?:^|/)(?:\.env[^/]*|[^/]*\.(?:env|pem|key|p12|pfx|jks|keystore|tfvars|tfstate)(?:\.(?:bak|old|orig))?"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)|\.(?:npmrc|pypirc|netrc|pgpass|htpasswd)"
    r"|(?:[^/]*[._-])?(?:secret|credential)s?(?:(?:[._-][^/]*)?\.(?:json|ya?ml|toml|ini|txt|properties|xml))?"
    r"|\.codex/.*|(?:bugs|todos|ideas|[^/]*-(?:module|node))/.*\.md|root_index\.md|\.imported\.json)$"
)
# A line of a key, whose first line may lie outside the diff.
_KEY_LINE = re.compile(r"(?m)^([^\w\n]*)(?=[a-z\d+/]*[A-Z])[A-Za-z\d+/]{60,}={0,2}(?=(?:\\n)?\W*$)")


class Diff(NamedTuple):
    subject: str
    # Each file's path, with its lines in the unified format.
    files: list[tuple[str, list[str]]]
    # Whether any file or line that the commit changed is left out.
    is_cut: bool

    def part(self, commit_count: int) -> Diff:
        """Return the part to show on a card that has this many commits."""
        room, files = _MAX_LINES // min(commit_count, MAX_COMMITS), []
        for path, lines in self.files:
            if room > 0:
                files.append((path, lines[:room]))
            room -= len(lines)
        return Diff(self.subject, files, self.is_cut or room < 0)


def read_diffs(snapshot: Snapshot) -> Mapping[str, Diff]:
    """Return the diffs by their commit's hash. There are none unless the option `diffs` is on."""
    commits = snapshot.history.commits.values() if snapshot.setup.options.diffs else ()
    revisions = {each.hash: each for found in commits for each in found.revisions[-MAX_COMMITS:]}
    with suppress(GitError):
        if revisions:
            return dict(_read(open_repository(str(snapshot.setup.folder)), revisions))
    return {}


def _read(repository: Repository, revisions: Mapping[str, Revision]) -> Iterator[tuple[str, Diff]]:
    def blobs(revision: Revision) -> list[str]:
        return [blob for file in revision.files for blob in file.blobs if blob]

    request = "".join(f"{name}\n" for name in revisions).encode()
    log = repository.run("log", "--no-walk", "--stdin", "--no-notes", "-z", "--format=%H %s", stdin=request)
    subjects = dict(each.partition(" ")[::2] for each in log.decode(errors="replace").split("\0"))
    sizes = repository.blob_sizes(blob for each in revisions.values() for blob in blobs(each))
    small = {blob for blob, size in sizes.items() if size <= _MAX_FILE_BYTES}
    # A merge is compared with its first parent.
    readable = [
        f"{name} {each.parent or ''}".strip()
        for name, each in revisions.items()
        if each.files and small.issuperset(blobs(each))
    ]
    files = {
        name: _shown_files(revisions[name], found) for name, found in commit_diffs(repository, readable, 3)
    }
    for name in revisions:
        subject = with_anonymous_people(mark_people(safe_text(subjects[name]).replace(MOUNT, "\ufffd"), []))
        yield name, Diff(shorten(subject, 200), *files.get(name, ([], True)))


def _shown_files(revision: Revision, diffs: list[FileDiff]) -> tuple[list[tuple[str, list[str]]], bool]:
    """Return the files to show, with the product's code first, and whether any is left out."""
    listed = {file.path for file in revision.files}
    changed = [each for each in diffs if each.new in listed and each.hunks]
    public = [each for each in changed if not (_WITHHELD.search(each.new) or _WITHHELD.search(each.old))]
    public.sort(key=lambda each: (not is_product_source(each.new), not is_test_file(each.new)))
    files, room = [], _MAX_LINES
    for each in public[:_MAX_FILES]:
        if room < 0:
            break
        # One line more than can be shown tells `Diff.part` that the file was cut.
        lines = list(
            islice(chain.from_iterable(_masked_lines(hunk, each.new) for hunk in each.hunks), room + 1)
        )
        files.append((each.new, lines))
        room -= len(lines)
    return files, len(files) < len(changed)


def _masked_lines(hunk: bytes, path: str) -> Iterator[str]:
    """Yield the lines of a hunk. They are masked without their signs, which would hide a secret of several lines."""
    header, *lines = (
        hunk.decode(errors="replace").replace("\r", "").rstrip("\n").split("\n")[: 2 * _MAX_LINES]
    )
    # The header ends with a line from further up, which is not needed.
    yield f"{header.partition(' @@')[0]} @@"
    code = _KEY_LINE.sub(rf"\1{MASK}", safe_code("\n".join(line[1:5000] for line in lines), path))
    for line, text in zip(lines, code.replace(MOUNT, "\ufffd").split("\n"), strict=False):
        yield line[:1] + (text if len(text) <= _MAX_LINE_LENGTH else f"{text[:_MAX_LINE_LENGTH]}…")
