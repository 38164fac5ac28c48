"""Build links to files, commits and issues on a forge (a git host such as GitHub), or from a URL template."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from cg_plugin.text import code_path


class UrlFormat(NamedTuple):
    """The templates that a forge appends to the repository's URL."""

    file: str
    line: str
    lines: str
    commit: str = "/commit/"
    # Some forges take the branch as a query parameter, and show the default branch without it.
    branch_query: str = ""
    issue: str = "/issues/"


GITHUB = UrlFormat("/blob/{branch}/{path}", "#L{line}", "#L{line}-L{end}")
GITLAB = UrlFormat("/-/blob/{branch}/{path}", "#L{line}", "#L{line}-{end}", "/-/commit/", issue="/-/issues/")
GITEA = UrlFormat("/src/branch/{branch}/{path}", "#L{line}", "#L{line}-L{end}")
GITEE = UrlFormat("/blob/{branch}/{path}", "#L{line}", "#L{line}-{end}")
BITBUCKET = UrlFormat("/src/{branch}/{path}", "#lines-{line}", "#lines-{line}:{end}", "/commits/")
BITBUCKET_DATA_CENTER = UrlFormat(
    "/browse/{path}", "#{line}", "#{line}-{end}", "/commits/", "?at={branch}", ""
)
# Azure DevOps selects characters, so a range of whole lines ends at the start of the next line.
_SELECTION = "&line={line}&lineEnd={after}&lineStartColumn=1&lineEndColumn=1"
AZURE = UrlFormat("?path=/{path}", _SELECTION, _SELECTION, branch_query="&version=GB{branch}", issue="")

PUBLIC_HOSTS = {
    "github.com": GITHUB,
    "gitlab.com": GITLAB,
    "bitbucket.org": BITBUCKET,
    "codeberg.org": GITEA,
    "gitea.com": GITEA,
    "gitee.com": GITEE,
}


def url_format_of(url: str) -> UrlFormat | None:
    """Return the format of the forge at a URL, or None if neither the host nor the path identifies the forge."""
    parts = urlsplit(url)
    host = (parts.hostname or "").removeprefix("www.")
    if host in PUBLIC_HOSTS:
        return PUBLIC_HOSTS[host]
    if "gitlab" in host:
        return GITLAB
    if "/_git/" in parts.path:
        return AZURE
    if re.search(r"/(?:projects|users)/[^/]+/repos/[^/]+$", parts.path):
        return BITBUCKET_DATA_CENTER
    if "gitea" in host or "forgejo" in host:
        return GITEA
    return GITHUB if host.startswith("github.") or host.endswith(".ghe.com") else None


def home_page(url: str) -> str:
    """Return the URL of a repository's home page, given that URL or an HTTP clone URL."""
    # Credentials in the address would be published on every page.
    url = re.sub(r"(?<=://)[^/]*@", "", url)
    if "{path}" in url:
        return url.rstrip("/").removesuffix(".git")
    url = re.split(r"[?#]", url)[0].rstrip("/").removesuffix(".git")
    if clone := re.fullmatch(r"(\w+://[^/]*bitbucket[^/]*(?:/.+)?)/scm/(~?)([^/]+)/([^/]+)", url):
        return f"{clone[1]}/{'users' if clone[2] else 'projects'}/{clone[3]}/repos/{clone[4]}"
    return re.sub(r"(/repos/[^/]+)/browse$", r"\1", url)


class Forge:
    """Builds links into one repository. Paths are relative to its root. Without a `url`, every link is None."""

    def __init__(self, url: str | None, branch: str | None) -> None:
        self.branch = quote(branch or "HEAD")
        self.url = home_page(url) if url else None
        self.is_template = "{path}" in (url or "")
        self.url_format = url_format_of(self.url or "") or GITHUB

    def file(self, path: str, lines: str | None = None, revision: str | None = None) -> str | None:
        """Return the URL of a file, or None for a path outside the repository. `lines` is like `12` or `12-20`."""
        if not self.url or "://" in path or "*" in path or re.match(r"[A-Za-z]:|/|~", path):
            return None
        path = code_path(path) or "."
        if path.startswith(".."):
            return None
        first, _, last = (lines or "").partition(",")[0].partition("-")
        branch = revision or self.branch
        if self.is_template:
            return self._fill_template(quote(path), first, last or first, branch)
        url_format, end = self.url_format, last or first
        tail = url_format.file + (url_format.branch_query if branch != "HEAD" else "")
        if revision:
            tail = tail.replace("/src/branch/", "/src/commit/").replace("=GB", "=GC")
        if first:
            tail += url_format.lines if last else url_format.line
        return self.url + tail.format(
            branch=branch,
            # A browser removes a `.` from the path of a URL, but not from its query.
            path="" if path == "." and url_format is AZURE else quote(path),
            line=first,
            end=end,
            after=int(end) + 1 if re.fullmatch(r"[0-9]{1,9}", end) else end,
        )

    def commit(self, name: str) -> str | None:
        return f"{self.url}{self.url_format.commit}{name}" if self.url and not self.is_template else None

    def issue(self, number: str) -> str | None:
        return (
            f"{self.url}{self.url_format.issue}{number}"
            if self.url and self.url_format.issue and not self.is_template
            else None
        )

    def _fill_template(self, path: str, first: str, last: str, branch: str) -> str:
        """Fill in the user's URL template. Without a line number, the part that holds `{line}` is removed."""
        url = self.url or ""
        if not first:
            url = re.sub(r"[#?&;:][^#?&;:/]*\{line\}[^&/]*", "", url)
        for name, value in (("branch", branch), ("line", first), ("end", last), ("path", path)):
            url = url.replace(f"{{{name}}}", value)
        return url
