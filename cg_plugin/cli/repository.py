"""What `init` takes from the git repository, and the workflow that it adds there."""

from __future__ import annotations

import json
import os
import re
import subprocess
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit
from urllib.request import url2pathname

from cg_plugin.cli.common import say
from cg_plugin.git.repository import GitError, run
from cg_plugin.setup import repository_root
from cg_plugin.site.remote import Remote, read_remote, web_address
from cg_plugin.write.starters import NewFiles

_STARTERS = Path(__file__).parents[1] / "write" / "starters"
WORKFLOWS = {"github": ".github/workflows/context-tree.yml", "gitlab": ".gitlab-ci.yml"}
_INCLUDED = ".gitlab/context-tree.yml"
# It leads nowhere. pip would look a bare name up on PyPI, where anybody may take it.
_NOWHERE = "mkdocs-context-tree @ git+https://git.example/mkdocs-context-tree"

_ALONE = """\
  # No rules, so it runs in the pipelines that any other job would, and causes no merge request pipeline.
"""
_BESIDE_OTHERS = """\
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH
"""
_LAST_STAGE = """\
.post
  # Every pipeline has that stage, and none is made for it alone. In any other, these jobs could
  # make a merge request pipeline without your tests, and GitLab would judge the merge by it."""


def _git(*arguments: str, folder: Path = Path()) -> str:
    with suppress(GitError):
        return os.fsdecode(run(str(folder), *arguments)).strip()
    return ""


def repository_url() -> str | None:
    """Says how to set it where the remote does not tell."""
    # The two differ under `insteadOf`, which may lead to an alias or away from one.
    addresses = _git("remote", "get-url", "origin"), _git("config", "remote.origin.url")
    remotes = [_behind_alias(remote) for address in addresses if (remote := read_remote(address))]
    url = next(filter(None, map(web_address, remotes)), None)
    if remotes and not url:
        say(
            f"'{remotes[0].host}' is no forge that we know. For links to code, set the plugin's repo_url "
            "to the repository's web address, or to a template with {path}."
        )
    return url


def _behind_alias(remote: Remote) -> Remote:
    """An alias may look like any host. `ssh -G` reads the user's settings, and connects to nothing."""
    if remote.scheme == "ssh":
        with suppress(OSError, subprocess.SubprocessError):
            command = ["ssh", "-G", "--", remote.host]
            settings = subprocess.run(
                command, capture_output=True, stdin=subprocess.DEVNULL, timeout=10
            ).stdout
            if host := re.search(r"(?m)^hostname (\S+)", os.fsdecode(settings)):
                return remote._replace(host=host[1].lower())
    return remote


def add_workflow(forge: str, here: Path, files: NewFiles) -> None:
    root = repository_root(here) or here
    branch = _git("symbolic-ref", "--short", "refs/remotes/origin/HEAD").removeprefix("origin/")
    known = _git("for-each-ref", "--format=%(refname:short)", "refs/heads/main", "refs/heads/master").split()
    requirement = _requirement(root)
    texts = {
        "BRANCH": branch or next(iter(known), _git("symbolic-ref", "--short", "HEAD") or "main"),
        "FOLDER": here.relative_to(root).as_posix(),
        "REQUIREMENT": requirement or _NOWHERE,
    }
    values = {name: json.dumps(text, ensure_ascii=False) for name, text in texts.items()}
    values |= {"STAGE": "test", "RULES": _ALONE}
    path = root / WORKFLOWS[forge]
    theirs = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else None
    if forge == "gitlab" and theirs is not None and not re.search(r"(?m)^context-tree-check:", theirs):
        path = root / _INCLUDED
        values |= {"STAGE": _LAST_STAGE, "RULES": _BESIDE_OTHERS}
        files.said.append(_how_to_include(theirs))
    is_new = not path.exists()
    starter = (_STARTERS / f"{forge}.yml").read_text(encoding="utf-8")
    files.add(path, re.sub(r"@([A-Z]+)@", lambda match: values[match[1]], starter))
    if is_new and requirement:
        files.said.append(f"CI installs the plugin from {requirement}, and must be able to read that.")
    elif is_new:
        files.said.append("In the workflow, set CONTEXT_TREE to where CI can install the plugin from.")


def _how_to_include(theirs: str) -> str:
    if re.search(rf"(?m)^[^#\n]*{re.escape(_INCLUDED)}", theirs):
        return f"Kept .gitlab-ci.yml, which already includes {_INCLUDED}."
    if re.search(r"(?m)^include:", theirs):
        # A second `include` would replace the first.
        return f"Kept .gitlab-ci.yml. Add this to the list under its 'include':\n\n  - local: {_INCLUDED}\n"
    return f"Kept .gitlab-ci.yml. Add this to it:\n\ninclude:\n  - local: {_INCLUDED}\n"


def _installed_from() -> dict[str, Any]:
    with suppress(PackageNotFoundError, ValueError):
        return dict(json.loads(distribution("mkdocs-context-tree").read_text("direct_url.json") or "{}"))
    return {}


def _requirement(root: Path) -> str | None:
    """What pip, run in `root` on another machine, takes to install this copy."""
    origin = _installed_from()
    url, inner = urlsplit(str(origin.get("url", ""))), origin.get("subdirectory", "")
    vcs = origin.get("vcs_info", {})
    if url.scheme == "file":
        path = Path(url2pathname(url.path), inner).resolve()
        return (None if vcs else _in_repository(path, root)) or _in_clone(path, vcs.get("commit_id"))
    if vcs:
        return _git_requirement(origin["url"], vcs["commit_id"], inner) if vcs["vcs"] == "git" else None
    # Any query but GitLab's for a branch may be a token or a signature.
    if url.scheme not in ("http", "https") or parse_qs(url.query, True).keys() - {"ref_type", "inline"}:
        return None
    digest = origin.get("archive_info", {}).get("hashes", {}).get("sha256")
    # A forge packs an archive anew for each request, so only a wheel's bytes are sure to stay.
    marks = {"sha256": digest if url.path.endswith(".whl") else None, "subdirectory": inner}
    fragment = "&".join(f"{name}={value}" for name, value in marks.items() if value)
    return url._replace(netloc=url.netloc.rpartition("@")[2], fragment=fragment).geturl()


def _in_repository(path: Path, root: Path) -> str | None:
    """A wheel or folder that a checkout of `root` will have."""
    root = root.resolve()
    if not path.exists() or not path.is_relative_to(root) or (repository_root(path) or root) != root:
        return None
    relative = f"./{path.relative_to(root).as_posix()}".removesuffix("/.")
    return None if path != root and _git("check-ignore", relative, folder=root) else relative


def _in_clone(folder: Path, commit: str | None) -> str | None:
    """Where a local clone came from, if the commit is there too."""
    commit = commit or _git("rev-parse", "HEAD", folder=folder)
    if not (
        _git("ls-files", "pyproject.toml", folder=folder)
        and _git("for-each-ref", f"--contains={commit}", "refs/remotes/origin", folder=folder)
    ):
        return None
    inner = _git("rev-parse", "--show-prefix", folder=folder).rstrip("/")
    return _git_requirement(_git("remote", "get-url", "origin", folder=folder), commit, inner)


def _git_requirement(address: str, commit: str, inner: str) -> str | None:
    remote = read_remote(address)
    if not remote or remote.is_alias or "?" in remote.path:
        return None
    # Over HTTP the user's name may be a token. SSH needs the name, and keeps its key elsewhere.
    user = f"{remote.user}@" if remote.scheme == "ssh" and remote.user else ""
    url = f"git+{remote.scheme}://{user}{remote.host}{remote.port}/{remote.path}@{commit}"
    return f"{url}#subdirectory={inner}" if inner else url
