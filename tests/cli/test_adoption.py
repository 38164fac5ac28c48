"""From installing to a checked merge, as a newcomer does it."""

import os
import re
import shlex
import subprocess
import sys
import sysconfig
import tomllib

import pytest
import yaml

from cg_plugin.checks.example import CART
from tests.helpers import (
    BIN,
    PROJECT,
    cli,
    commit,
    contents,
    dead_links,
    edit,
    git,
    mkdocs,
    page,
    run,
    shop,
    texts,
    write,
)


def test_from_init_to_a_green_build(tmp_path):
    git(tmp_path, "init", "-b", "main")
    cli("init", "--lang", "zh", "--ci", "github")
    cli("new", "module", "结算")
    cli("new", "bug", "总额少了一分钱", "--node", "结算")
    cli("new", "attempt", "B001", "--refutes", "A1", "--because", "换了汇率结果不变。")
    commit(tmp_path)
    mkdocs(tmp_path)
    edit(tmp_path, "context/结算-module/bugs/B001.md", "Status: Open", "Status: InProgress")
    assert "'context-tree fix' can correct 1" in mkdocs(tmp_path, status=1)
    cli("fix")
    cli("check", "--since", "main")
    mkdocs(tmp_path)
    assert texts(page(tmp_path / "site", "items/B001"), ".ct-meta .ct-badge, .ct-why") == [
        "处理中",
        "推翻依据： 换了汇率结果不变。",
    ]
    assert dead_links(tmp_path / "site") == []


def test_init_overwrites_nothing(tree, tmp_path):
    before = contents(write(tmp_path, {"mkdocs.yml": "site_name: Mine\n", ".gitlab-ci.yml": "mine: {}\n"}))
    output = cli("init", "--ci", "gitlab")
    assert 'tree: "tree"' in output
    assert "local: .gitlab/context-tree.yml" in output
    assert contents(tmp_path).items() >= before.items()
    assert (
        yaml.safe_load((tmp_path / ".gitlab/context-tree.yml").read_text())[".context-tree"]["variables"][
            "GIT_DEPTH"
        ]
        == "0"
    )


def test_init_in_the_trees_own_folder(tree, monkeypatch):
    commit(tree)
    git(tree, "remote", "add", "origin", "git@gitlab.example:team/shop.git")
    monkeypatch.chdir(tree)
    cli("init")
    mkdocs(tree)
    assert (
        "https://gitlab.example/team/shop/-/blob/HEAD/src/total.py"
        in (tree.parent / "tree-site/items/B1/index.html").read_text()
    )


@pytest.fixture
def checkout(tmp_path_factory):
    root = tmp_path_factory.mktemp("checkout")
    write(
        root / "cg_plugin",
        {path: data for path, data in contents(PROJECT / "cg_plugin").items() if "__pycache__" not in path},
    )
    write(
        root,
        {
            name: (PROJECT / name).read_bytes()
            for name in ("pyproject.toml", "README.md", ".gitignore", ".pre-commit-hooks.yaml")
        },
    )
    commit(root)
    return root


@pytest.fixture
def offline(tmp_path_factory):
    """Settings with which a new environment takes its dependencies from this one, and this package from nowhere."""
    folder = tmp_path_factory.mktemp("dependencies")
    for entry in os.scandir(sysconfig.get_path("purelib")):
        if "context_tree" not in entry.name:
            (folder / entry.name).symlink_to(entry.path)
    return {
        "PYTHONPATH": str(folder),
        "PIP_NO_INDEX": "1",
        "PIP_NO_BUILD_ISOLATION": "0",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    }


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installs_outside_the_checkout(source, checkout, offline, tree, tmp_path):
    requirement = f"git+file://{checkout}"
    if source == "wheel":
        # This builds the sdist, and then builds the wheel from it, so it tests both.
        run("python", "-m", "build", "--no-isolation", "-o", tmp_path / "dist", checkout)
        [requirement] = tmp_path.glob("dist/*.whl")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "clean"], check=True)
    python = tmp_path / "clean/bin/python"
    run(python, "-m", "pip", "install", requirement, **offline)
    assert str(tmp_path / "clean") in run(
        python, "-c", "import cg_plugin; print(cg_plugin.__file__)", **offline
    )
    assert list(tmp_path.glob("clean/lib/*/site-packages/cg_plugin/py.typed"))
    version = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["version"]
    assert version in run(python, "-m", "cg_plugin", "--version", **offline)
    run(python.with_name("context-tree"), "build", "tree", "-o", "alone", **offline)
    run(python.with_name("context-tree"), "init", "--ci", "github", **offline)
    run(python, "-m", "properdocs" if source == "wheel" else "mkdocs", "build", "--strict", **offline)
    assert dead_links(tmp_path / "alone") == dead_links(tmp_path / "site") == []


def test_the_pre_commit_hook(checkout, offline, tmp_path):
    project = shop(tmp_path / "project/tree").parent
    hooks = {
        "repos": [
            {
                "repo": str(checkout),
                "rev": git(checkout, "rev-parse", "HEAD"),
                "hooks": [{"id": "context-tree-check"}],
            }
        ]
    }
    commit(write(project, {".pre-commit-config.yaml": yaml.dump(hooks)}))
    environment = offline | {"PRE_COMMIT_HOME": str(tmp_path / "cache"), "VIRTUALENV_NO_PERIODIC_UPDATE": "1"}
    assert "Passed" in run("pre-commit", "run", "--all-files", cwd=project, **environment)
    edit(project / "tree", CART, "Status: Open", "Status: Pending")
    assert "status-mismatch" in run("pre-commit", "run", "--all-files", cwd=project, status=1, **environment)
    git(project, "checkout", ".")
    cli("new", "bug", "Late", "--tree", project / "tree")
    git(project, "add", "--update")
    assert "missing-item" in run("pre-commit", "run", cwd=project, status=1, **environment)


FIRST_STEPS = [PROJECT / name for name in ("README.md", "docs/index.md", "docs/quick-start-zh.md")]
MANUAL = [
    path
    for path in sorted(PROJECT.glob("docs/*.md"))
    if "```sh" in path.read_text() and path not in FIRST_STEPS[1:]
]


def run_commands(path):
    lines = [
        line for block in re.findall(r"(?s)```sh\n(.*?)```", path.read_text()) for line in block.splitlines()
    ]
    for program, *arguments in (shlex.split(line, comments=True) for line in lines):
        if program == "make":
            # CI runs these for real, and this test is one step of that.
            subprocess.run(["make", "--dry-run", *arguments], cwd=PROJECT, check=True, capture_output=True)
        else:
            assert (BIN / program).exists()
            run(program, *arguments)


@pytest.mark.parametrize("path", [FIRST_STEPS[0], *MANUAL], ids=lambda path: path.name)
def test_the_manuals_commands_run(path, sample, tmp_path):
    commit(tmp_path)
    run_commands(path)
    assert "0 errors" in cli("check", sample)


@pytest.mark.parametrize("pages", [(0, 1), (1,), (2,)], ids=["readme-then-manual", "manual", "chinese"])
def test_the_first_steps_work_in_an_empty_folder(pages, tmp_path):
    for index in pages:
        run_commands(FIRST_STEPS[index])
    assert len(texts(page(tmp_path / "site", "items/B001"), ".ct-why")) == 1
    assert dead_links(tmp_path / "site") == []


def test_the_manuals_python_and_record_are_right(sample, tree):
    source = re.findall(r"(?s)```python\n(.*?)```", (PROJECT / "docs/extending.md").read_text())[0]
    assert "B001 Pending ['Refuted', 'Confirmed', 'Refuted', 'Confirmed']" in run("python", "-c", source)
    record = re.search(r"(?s)```markdown\n(.*?)```", (PROJECT / "docs/format.md").read_text())[1]
    write(tree, {"Tax-module/bugs/B001.md": record})
    assert "0 errors, 0 warnings" in cli("fix", tree)
