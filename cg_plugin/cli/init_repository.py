"""Helpers for `init` that find the repository's web address and add a CI workflow."""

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

from cg_plugin.cli.common import print_text
from cg_plugin.git.repository import GitError, run
from cg_plugin.setup import repository_root
from cg_plugin.site.remote import Remote, read_remote, web_address
from cg_plugin.write.starters import NewFiles
from cg_plugin.write.starters.workflows import Jobs, workflow_text

WORKFLOWS = {"github": ".github/workflows/context-tree.yml", "gitlab": ".gitlab-ci.yml"}
# Where the jobs are written if the project already has a .gitlab-ci.yml.
_GITLAB_INCLUDE = ".gitlab/context-tree.yml"
# A placeholder whose URL does not exist. pip would look up a bare name on PyPI, where anybody could register
# it.
_PLACEHOLDER_REQUIREMENT = "mkdocs-context-tree @ git+https://git.example/mkdocs-context-tree"


def _git(*arguments: str, folder: Path = Path()) -> str:
    """Return the output of a git command, or "" if it fails."""
    with suppress(GitError):
        return os.fsdecode(run(str(folder), *arguments)).strip()
    return ""


def repository_url() -> str | None:
    """Return the web address of the remote `origin`. If its host is unknown, print how to set the address."""
    # The two addresses differ if `insteadOf` is configured, and either of them may be an alias.
    addresses = _git("remote", "get-url", "origin"), _git("config", "remote.origin.url")
    remotes = [_resolve_ssh_alias(remote) for address in addresses if (remote := read_remote(address))]
    url = next(filter(None, map(web_address, remotes)), None)
    if remotes and not url:
        print_text(
            f"'{remotes[0].host}' is not a known git host. For links to code, set the plugin's repo_url "
            "to the repository's web address, or to a template with {path}."
        )
    return url


def _resolve_ssh_alias(remote: Remote) -> Remote:
    """Resolve an SSH host alias to the real host. `ssh -G` reads the user's configuration and does not connect."""
    if remote.scheme == "ssh":
        with suppress(OSError, subprocess.SubprocessError):
            command = ["ssh", "-G", "--", remote.host]
            settings = subprocess.run(
                command, capture_output=True, stdin=subprocess.DEVNULL, timeout=10
            ).stdout
            if host := re.search(r"(?m)^hostname (\S+)", os.fsdecode(settings)):
                return remote._replace(host=host[1].lower())
    return remote


def add_workflow(forge: str, here: Path, jobs: Jobs, files: NewFiles) -> None:
    """Add the CI workflow for "github" or "gitlab" to `files`, with instructions for the user."""
    root = repository_root(here) or here
    branch = _git("symbolic-ref", "--short", "refs/remotes/origin/HEAD").removeprefix("origin/")
    known = _git("for-each-ref", "--format=%(refname:short)", "refs/heads/main", "refs/heads/master").split()
    requirement = _requirement(root)
    path = root / WORKFLOWS[forge]
    existing = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else None
    if forge == "gitlab" and existing is not None and not re.search(r"(?m)^context-tree-check:", existing):
        path = root / _GITLAB_INCLUDE
        files.messages.append(_how_to_include(existing))
    is_new = not path.exists()
    text = workflow_text(
        forge,
        jobs,
        branch=branch or next(iter(known), _git("symbolic-ref", "--short", "HEAD") or "main"),
        folder=here.relative_to(root).as_posix(),
        code_folder=Path(os.path.relpath(jobs.code_folder, root)).as_posix(),
        requirement=requirement or _PLACEHOLDER_REQUIREMENT,
        is_included=path == root / _GITLAB_INCLUDE,
    )
    files.add(path, text)
    if is_new and jobs.has_test_command and not jobs.project:
        files.messages.append("In the workflow, add the steps that install what your test_command needs.")
    if is_new and not jobs.project and any(options.junit for options in jobs.all_options):
        files.messages.append("The workflow does not run your tests, so it ignores the junit option.")
    if is_new and requirement:
        files.messages.append(f"CI installs the plugin from {requirement}, and must be able to read that.")
    elif is_new:
        files.messages.append("In the workflow, set CONTEXT_TREE to where CI can install the plugin from.")


def _how_to_include(existing: str) -> str:
    """Return the instructions for including our jobs in an existing .gitlab-ci.yml."""
    if re.search(rf"(?m)^[^#\n]*{re.escape(_GITLAB_INCLUDE)}", existing):
        return f"Kept .gitlab-ci.yml, which already includes {_GITLAB_INCLUDE}."
    if re.search(r"(?m)^include:", existing):
        # A second `include` would replace the first.
        return f"Kept .gitlab-ci.yml. Add this to the list under its 'include':\n\n  - local: {_GITLAB_INCLUDE}\n"
    return f"Kept .gitlab-ci.yml. Add this to it:\n\ninclude:\n  - local: {_GITLAB_INCLUDE}\n"


def _installed_from() -> dict[str, Any]:
    """Return pip's record of where this package was installed from, or {} if there is none."""
    with suppress(PackageNotFoundError, ValueError):
        return dict(json.loads(distribution("mkdocs-context-tree").read_text("direct_url.json") or "{}"))
    return {}


def _requirement(root: Path) -> str | None:
    """Return a requirement with which pip, run in `root` on another machine, installs this same version."""
    origin = _installed_from()
    url, subdirectory = urlsplit(str(origin.get("url", ""))), origin.get("subdirectory", "")
    vcs = origin.get("vcs_info", {})
    if url.scheme == "file":
        path = Path(url2pathname(url.path), subdirectory).resolve()
        return (None if vcs else _path_requirement(path, root)) or _clone_requirement(
            path, vcs.get("commit_id")
        )
    if vcs:
        return (
            _git_requirement(origin["url"], vcs["commit_id"], subdirectory) if vcs["vcs"] == "git" else None
        )
    # Apart from the parameters that GitLab adds for a branch, a query may hold a token or a signature.
    if url.scheme not in ("http", "https") or parse_qs(url.query, True).keys() - {"ref_type", "inline"}:
        return None
    digest = origin.get("archive_info", {}).get("hashes", {}).get("sha256")
    # A git host builds an archive again for each request, so only a wheel has a stable hash.
    parameters = {"sha256": digest if url.path.endswith(".whl") else None, "subdirectory": subdirectory}
    fragment = "&".join(f"{name}={value}" for name, value in parameters.items() if value)
    return url._replace(netloc=url.netloc.rpartition("@")[2], fragment=fragment).geturl()


def _path_requirement(path: Path, root: Path) -> str | None:
    """Return the relative path of a wheel or a folder, if every checkout of `root` will contain it."""
    root = root.resolve()
    if not path.exists() or not path.is_relative_to(root) or (repository_root(path) or root) != root:
        return None
    relative = f"./{path.relative_to(root).as_posix()}".removesuffix("/.")
    return None if path != root and _git("check-ignore", relative, folder=root) else relative


def _clone_requirement(folder: Path, commit: str | None) -> str | None:
    """Return a requirement for the remote of a local clone, if that remote has the commit."""
    commit = commit or _git("rev-parse", "HEAD", folder=folder)
    if not (
        _git("ls-files", "pyproject.toml", folder=folder)
        and _git("for-each-ref", f"--contains={commit}", "refs/remotes/origin", folder=folder)
    ):
        return None
    subdirectory = _git("rev-parse", "--show-prefix", folder=folder).rstrip("/")
    return _git_requirement(_git("remote", "get-url", "origin", folder=folder), commit, subdirectory)


def _git_requirement(address: str, commit: str, subdirectory: str) -> str | None:
    """Return a `git+` requirement without credentials, or None if the address would not work elsewhere."""
    remote = read_remote(address)
    if not remote or remote.is_alias or "?" in remote.path:
        return None
    # Over HTTP the user name may be a token, so it is dropped. SSH needs the name, which is not a secret.
    user = f"{remote.user}@" if remote.scheme == "ssh" and remote.user else ""
    url = f"git+{remote.scheme}://{user}{remote.host}{remote.port}/{remote.path}@{commit}"
    return f"{url}#subdirectory={subdirectory}" if subdirectory else url
