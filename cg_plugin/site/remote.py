"""Derive the URL of a repository's web page from a git remote, if that is possible without guessing."""

from __future__ import annotations

import re
from typing import NamedTuple

from cg_plugin.site.forge import PUBLIC_HOSTS, home_page, url_format_of

_URL = re.compile(r"(https?|git|ssh)://(?:([^/]*)@)?([\w.-]+)(:\d+)?/(.+)")
# This matches `user@host:path`. A single letter before the colon would be a Windows drive.
_SCP = re.compile(r"(?:([^/@:]+)@)?([\w.-]{2,}):(?!//)/?(.+)")
_SSH_HOSTS = {
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
}


class Remote(NamedTuple):
    scheme: str
    user: str
    host: str
    # The port includes its leading colon, and is empty if the remote has none.
    port: str
    path: str

    @property
    def is_alias(self) -> bool:
        """Whether the host looks like an alias from the user's SSH configuration."""
        host = self.host
        if self.scheme != "ssh" or host in PUBLIC_HOSTS or host in _SSH_HOSTS:
            return False
        return (
            not re.fullmatch(r".+\.[a-z]+|[\d.]+", host)
            or bool(re.fullmatch(r"(?:github|bitbucket)\.\w+", host))
            or any(re.search(rf"\b{re.escape(public)}\b", host) for public in PUBLIC_HOSTS)
        )


def read_remote(address: str) -> Remote | None:
    """Parse a remote's address. Return None for a local path."""
    if url := _URL.fullmatch(address):
        return Remote(url[1], (url[2] or "").partition(":")[0], url[3].lower(), url[4] or "", url[5])
    if scp := _SCP.fullmatch(address):
        return Remote("ssh", scp[1] or "", scp[2].lower(), "", scp[3])
    return None


def web_address(remote: Remote) -> str | None:
    """Return the URL of the repository's home page, or None if the forge is not recognised."""
    if remote.scheme.startswith("http"):
        url = f"{remote.scheme}://{remote.host}{remote.port}/{remote.path}"
    elif remote.host in ("ssh.dev.azure.com", "vs-ssh.visualstudio.com"):
        url = re.sub(r"^v3/([^/]+/[^/]+)/", r"https://dev.azure.com/\1/_git/", remote.path)
    else:
        host = _SSH_HOSTS.get(remote.host, remote.host)
        # A dedicated SSH host does not reveal the name of the web host.
        if remote.is_alias or re.search(r"\b(?:alt)?ssh\b", host):
            return None
        is_data_center = "bitbucket" in host and host not in PUBLIC_HOSTS
        url = f"https://{host}/scm/{remote.path}" if is_data_center else f"https://{host}/{remote.path}"
    url = home_page(url)
    return url if url.startswith(("https://", "http://")) and url_format_of(url) else None
