"""The workflows and the links that `init` sets up."""

import json
import os
import re
import shutil
import subprocess
import sysconfig

import pytest
import yaml

from cg_plugin.checks.example import BUG, OTHER_BUG
from tests.helpers import (
    PROJECT,
    cli,
    commit,
    edit,
    git,
    host,
    need,
    page,
    run,
    serving,
    shop,
    two_trees,
    words,
    write,
)

GITHUB = ".github/workflows/context-tree.yml"
WHEEL = "mkdocs_context_tree-0.1.0-py3-none-any.whl"


def test_the_github_workflow_is_valid_and_deploys_nothing(tree, tmp_path):
    commit(tmp_path)
    cli("init", "--ci", "github")
    subprocess.run([need("actionlint", "install it from conda-forge or Homebrew")], check=True)
    jobs = yaml.safe_load((tmp_path / ".github/workflows/context-tree.yml").read_text())["jobs"]
    assert [job["steps"][0]["with"]["fetch-depth"] for job in jobs.values()] == [0, 0]
    assert "--since" in jobs["check"]["steps"][-1]["run"]
    assert jobs["build"]["steps"][-1]["uses"].startswith("actions/upload-artifact")


def init_installed_from(origin, folder, elsewhere, forge="github"):
    """`init`, run by a copy whose direct_url.json is `origin`."""
    files = {"METADATA": "Name: mkdocs-context-tree\nVersion: 0.1.0\n", "direct_url.json": json.dumps(origin)}
    write(elsewhere / "mkdocs_context_tree-0.1.0.dist-info", files)
    with pytest.MonkeyPatch.context() as patch:
        # A forked command gets this process's `sys.path`.
        patch.syspath_prepend(elsewhere)
        return run("context-tree", "init", "--ci", forge, cwd=folder)


@pytest.fixture
def address(tree, tmp_path, tmp_path_factory):
    """The address that `init` writes, or None where it asks for one."""
    commit(write(tmp_path, {".gitignore": "dist\n", f"dist/{WHEEL}": "", f"vendor/{WHEEL}": ""}))

    def written(origin):
        (tmp_path / GITHUB).unlink(missing_ok=True)
        output = init_installed_from(origin, tmp_path, tmp_path_factory.mktemp("installed"))
        text = (tmp_path / GITHUB).read_text()
        assert "hunter2" not in output + text
        value = yaml.safe_load(text)["env"]["CONTEXT_TREE"]
        assert ("set CONTEXT_TREE" in output) == ("git.example" in value)
        return None if "git.example" in value else value

    return written


VCS = {"vcs_info": {"vcs": "git", "commit_id": "abc"}}
ARCHIVE = {"archive_info": {"hashes": {"sha256": "f00"}}}


@pytest.mark.parametrize(
    ("origin", "expected"),
    [
        ({"url": "https://hunter2@code.example/t.git", **VCS}, "git+https://code.example/t.git@abc"),
        (
            {"url": "ssh://git@code.example:22/t", "subdirectory": "x", **VCS},
            "git+ssh://git@code.example:22/t@abc#subdirectory=x",
        ),
        ({"url": "ssh://git@github-work/a/t", **VCS}, None),
        (
            {"url": f"https://me:hunter2@f.example/{WHEEL}", **ARCHIVE},
            f"https://f.example/{WHEEL}#sha256=f00",
        ),
        ({"url": "https://f.example/main.zip", **ARCHIVE}, "https://f.example/main.zip"),
        ({"url": "https://f.example/main.zip?token=hunter2", **ARCHIVE}, None),
        ({}, None),
    ],
)
def test_ci_installs_from_the_url_that_this_copy_came_from(address, origin, expected):
    assert address(origin) == expected


def test_ci_installs_a_file_only_if_its_checkout_has_it(address, tmp_path):
    assert address({"url": (tmp_path / "vendor" / WHEEL).as_uri(), **ARCHIVE}) == f"./vendor/{WHEEL}"
    assert address({"url": (tmp_path / "vendor").as_uri(), "dir_info": {}}) == "./vendor"
    assert address({"url": (tmp_path / "dist" / WHEEL).as_uri(), **ARCHIVE}) is None


def test_ci_installs_from_a_local_clones_origin_once_it_has_the_commit(address, tmp_path):
    clone = write(tmp_path / "plugin", {"pyproject.toml": ""})
    commit(clone)
    git(clone, "remote", "add", "origin", "https://me:hunter2@code.example/t.git")
    origin = {"url": clone.as_uri(), "dir_info": {}}
    assert address(origin) is None
    git(clone, "update-ref", "refs/remotes/origin/main", "HEAD")
    assert address(origin) == f"git+https://code.example/t.git@{git(clone, 'rev-parse', 'HEAD')}"


@pytest.mark.parametrize("remote", ["git@github-work:a/b.git", "https://me:hunter2@code.example/a/b"])
def test_init_writes_no_guess_at_a_web_address(tree, tmp_path, remote):
    commit(tmp_path)
    git(tmp_path, "remote", "add", "origin", remote)
    output = cli("init")
    assert output.count("repo_url") == 1 and "hunter2" not in output
    assert "repo_url" not in (tmp_path / "mkdocs.yml").read_text()


def test_a_remote_that_git_rewrites_to_an_alias_keeps_its_links(tree, tmp_path):
    commit(tmp_path)
    git(tmp_path, "remote", "add", "origin", "https://github.com/a/b")
    git(tmp_path, "config", "url.git@github-work:.insteadOf", "https://github.com/")
    cli("init")
    assert "repo_url: https://github.com/a/b\n" in (tmp_path / "mkdocs.yml").read_text()


BRANCH = {"CI_PIPELINE_SOURCE": "push", "CI_COMMIT_BRANCH": "work", "CI_DEFAULT_BRANCH": "main"}
MAIN = BRANCH | {"CI_COMMIT_BRANCH": "main"}
REQUEST = {"CI_PIPELINE_SOURCE": "merge_request_event", "CI_DEFAULT_BRANCH": "main"}
ON_REQUESTS = [{"if": '$CI_PIPELINE_SOURCE == "merge_request_event"'}]
CHECK, BUILD = "context-tree-check", "context-tree-build"


def gitlab_jobs(config):
    jobs = {name: job for name, job in config.items() if "script" in job}
    return {name: config.get(job.get("extends"), {}) | job for name, job in jobs.items()}


def pipeline(config, variables):
    """The jobs that GitLab would run, for the few forms of rule that are used here."""

    def holds(rule):
        first, *rest = (variables.get(w[1:]) if w[0] == "$" else w[1:-1] for w in rule["if"].split(" == "))
        return first == rest[0] if rest else bool(first)

    workflow = config.get("workflow", {}).get("rules")
    by_default = workflow or variables["CI_PIPELINE_SOURCE"] != "merge_request_event"
    stages = {}
    for name, job in gitlab_jobs(config).items():
        assert job["stage"] in [".pre", *config.get("stages", ["build", "test", "deploy"]), ".post"]
        if any(map(holds, job["rules"])) if "rules" in job else by_default:
            stages[name] = job["stage"]
    is_made = set(stages.values()) - {".pre", ".post"} and (not workflow or any(map(holds, workflow)))
    return set(stages) if is_made else set()


@pytest.mark.parametrize(
    "theirs",
    [
        {"unit": {"stage": "test", "script": "false"}},
        {"stages": ["verify"], "unit": {"stage": "verify", "script": "false"}},
        {"unit": {"stage": "test", "script": "false", "rules": ON_REQUESTS}},
        {
            "workflow": {"rules": [*ON_REQUESTS, {"if": "$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH"}]},
            "unit": {"stage": "test", "script": "false"},
        },
    ],
)
def test_gitlab_jobs_join_a_projects_pipelines_and_make_none(tree, tmp_path, theirs):
    write(tmp_path, {".gitlab-ci.yml": yaml.dump(theirs)})
    cli("init", "--ci", "gitlab")
    both = yaml.safe_load((tmp_path / ".gitlab/context-tree.yml").read_text()) | theirs
    for event, ours in ((BRANCH, {CHECK}), (REQUEST, {CHECK}), (MAIN, {CHECK, BUILD})):
        assert pipeline(both, event) == ({"unit", *ours} if pipeline(theirs, event) else set())


def test_gitlab_jobs_run_alone_and_never_outvote_tests_added_later(tree, tmp_path):
    cli("init", "--ci", "gitlab")
    ours = yaml.safe_load((tmp_path / ".gitlab-ci.yml").read_text())
    assert [pipeline(ours, event) for event in (BRANCH, REQUEST, MAIN)] == [{CHECK}, set(), {CHECK, BUILD}]
    assert pipeline(ours | {"workflow": {"rules": ON_REQUESTS}}, REQUEST) == {CHECK}
    write(tmp_path, {".gitlab-ci.yml": yaml.dump(ours)})
    assert "CONTEXT_TREE" not in cli("init", "--ci", "gitlab")
    assert not (tmp_path / ".gitlab").exists()


def test_init_asks_for_no_second_include(tree, tmp_path):
    write(tmp_path, {".gitlab-ci.yml": "include:\n  - local: mine.yml\n"})
    assert "under its 'include'" in cli("init", "--ci", "gitlab")
    write(tmp_path, {".gitlab-ci.yml": "include:\n  - local: .gitlab/context-tree.yml\n"})
    assert "already includes" in cli("init", "--ci", "gitlab")


# The plugin and pytest are installed already, so pip only has to find the files that it is given.
OFFLINE = """
pip() { for word; do case "$word" in *.whl | *.txt) test -f "$word" || return;; esac; done; }
python() { if [ "$2" = venv ]; then command python "$@" --without-pip; else command python "$@"; fi; }
"""
# The user's own site needs packages that CI does not have, and names a report that no job writes.
DEMANDING_SITE = """
site_name: Shop
theme: {name: absent}
markdown_extensions: [absent]
plugins:
  - absent
  - context-tree:
      tree: tree
      junit: build/run.xml
"""
TESTED_PROJECT = {
    "requirements.txt": "",
    "tests/test_total.py": "from src.total import total\n\ndef test_total():\n    assert total == 1\n",
}


class Runner:
    """A project whose site is in a sub-folder, and a machine that runs its jobs.

    The branch `work` deletes a bug or, if the project has tests, makes the test of a fixed bug fail.
    """

    def __init__(self, root, forge, has_tests=False):
        self.origin, self.checkout, self.temp = root / "origin", root / "checkout", root / "temp"
        tree = shop(self.origin / "the shop/tree")
        edit(tree, OTHER_BUG, "is stale.", "is stale.\n\n#### code index\n- `src/total.py`")
        config = DEMANDING_SITE
        if has_tests:
            write(self.origin, TESTED_PROJECT)
            edit(tree, BUG, "Status: Confirmed", "Status: Confirmed\nTest: tests/test_total.py::test_total")
            config += "      test_command: python -m pytest {test}\n"
        files = {f"vendor/{WHEEL}": "", "src/total.py": "total = 1\n", "the shop/mkdocs.yml": config}
        commit(write(self.origin, files))
        wheel = {"url": (self.origin / "vendor" / WHEEL).as_uri(), **ARCHIVE}
        init_installed_from(wheel, tree.parent, root / "installed", forge)
        commit(self.origin)
        git(self.origin, "switch", "-c", "work")
        if not has_tests:
            (tree / BUG).unlink()
        commit(write(self.origin, {"src/total.py": "total = 22\n"}))
        git(root, "init", self.checkout)
        git(self.checkout, "remote", "add", "origin", self.origin)
        if forge == "github":
            # With `fetch-depth: 0`, GitHub fetches every branch. GitLab fetches only the pipeline's own.
            git(self.checkout, "fetch", "origin")

    def start_job(self, branch):
        git(self.checkout, "fetch", "origin", branch)
        git(self.checkout, "switch", "--detach", "FETCH_HEAD")
        shutil.rmtree(self.temp, ignore_errors=True)
        self.temp.mkdir()

    def run(self, lines, variables, folder="."):
        machine = {
            "TMPDIR": str(self.temp),
            "PYTHONPATH": os.pathsep.join([str(PROJECT), sysconfig.get_path("purelib")]),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        return subprocess.run(
            ["bash", "-eo", "pipefail", "-c", "\n".join([OFFLINE, *lines])],
            cwd=self.checkout / folder,
            env=os.environ | machine | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def gitlab_job(self, name, event):
        """Run a job, and return its process and the job's `artifacts` setting."""
        job = gitlab_jobs(yaml.safe_load((self.origin / ".gitlab-ci.yml").read_text()))[name]
        variables = event | job["variables"] | {"CI_PROJECT_DIR": str(self.checkout)}
        if event is REQUEST:
            variables["CI_MERGE_REQUEST_DIFF_BASE_SHA"] = git(self.origin, "rev-parse", "main")
        return self.run(job["before_script"] + job["script"], variables), job["artifacts"]

    def code_quality_rules(self, artifacts):
        report = json.loads((self.checkout / artifacts["reports"]["codequality"]).read_text())
        return {each["check_name"] for each in report}

    def github_job(self, name):
        """Run a job's steps by GitHub's rules. Return the steps that failed the job, and all the output."""
        workflow = yaml.safe_load((self.origin / GITHUB).read_text())
        files = {"GITHUB_ENV": self.temp / "env", "GITHUB_PATH": self.temp / "path"}
        write(self.temp, {"env": "", "path": ""})
        variables = workflow["env"] | files | {"GITHUB_BASE_REF": "main", "RUNNER_TEMP": self.temp}
        failed, tolerated, output = [], [], ""
        for step in (workflow["defaults"]["run"] | each for each in workflow["jobs"][name]["steps"]):
            conditions = {
                None: not failed,
                "${{ !cancelled() }}": True,
                "${{ !cancelled() && steps.tests.outcome == 'failure' }}": "tests" in tolerated,
            }
            if "run" not in step or not conditions[step.get("if")]:
                continue
            variables |= dict(line.split("=", 1) for line in files["GITHUB_ENV"].read_text().splitlines())
            variables["PATH"] = os.pathsep.join(
                [*files["GITHUB_PATH"].read_text().split(), os.environ["PATH"]]
            )
            done = self.run([step["run"]], variables, step["working-directory"])
            output += done.stdout
            if done.returncode and step.get("continue-on-error"):
                tolerated.append(step["id"])
            elif done.returncode:
                failed.append(step.get("name") or " ".join(step["run"].split()[:2]))
        return failed, output


@pytest.mark.parametrize("event", [BRANCH, REQUEST, MAIN], ids=["branch", "request", "main"])
def test_the_gitlab_scripts(tmp_path, event):
    runner = Runner(tmp_path, "gitlab")
    runner.start_job(event.get("CI_COMMIT_BRANCH", "work"))
    done, artifacts = runner.gitlab_job(CHECK, event)
    assert done.returncode == (event is not MAIN), done.stdout
    assert ({"record-deleted", "refuted-here"} <= runner.code_quality_rules(artifacts)) == (event is not MAIN)
    if event is MAIN:
        done, artifacts = runner.gitlab_job(BUILD, event)
        assert done.returncode == 0, done.stdout
        assert (runner.checkout / artifacts["paths"][0] / "index.html").exists()


def test_the_github_scripts(tmp_path):
    runner = Runner(tmp_path, "github")
    text = (runner.origin / GITHUB).read_text()
    on_node_24 = {"checkout": 5, "setup-python": 6, "upload-artifact": 6}
    assert {name: int(major) for name, major in re.findall(r"actions/(.+)@v(\d+)", text)} == on_node_24
    assert "verify" not in text
    runner.start_job("main")
    assert runner.github_job("build")[0] == []
    assert (runner.temp / "site/index.html").exists()
    runner.start_job("work")
    failed, output = runner.github_job("check")
    assert failed == ["context-tree check"]
    assert (
        "::notice file=src/total.py,line=1,title=refuted-here::Tried here before, and refuted: B2/A1"
        in output
    )
    assert "record-deleted" in output


def result_on_site(site):
    return words(page(site, "items/B1")).partition("tests/test_total.py::test_total")[2][:40].lower()


def test_on_gitlab_a_failed_test_is_reported_and_published_and_fails_the_job(tmp_path):
    runner = Runner(tmp_path, "gitlab", has_tests=True)
    runner.start_job("work")
    done, artifacts = runner.gitlab_job(CHECK, REQUEST)
    assert done.returncode == 1 and "1 failed" in done.stdout
    assert "test-failed" in runner.code_quality_rules(artifacts)
    done, artifacts = runner.gitlab_job(BUILD, MAIN)
    assert (done.returncode, artifacts["when"]) == (1, "always")
    assert "failed" in result_on_site(runner.checkout / artifacts["paths"][0])


def test_on_github_a_failed_test_is_reported_and_fails_the_job(tmp_path):
    runner = Runner(tmp_path, "github", has_tests=True)
    runner.start_job("work")
    failed, output = runner.github_job("check")
    assert failed == ["context-tree check", "Fail if the tests failed"]
    assert "the bug is back" in output


def test_a_pull_request_passes_with_a_real_proof_and_fails_with_a_forged_one(tmp_path):
    runner = Runner(tmp_path, "github", has_tests=True)
    site = runner.origin / "the shop"
    commit(write(runner.origin, {"src/total.py": "total = 1\n"}))
    fix = git(runner.origin, "rev-parse", "HEAD")
    edit(site / "tree", BUG, "\nTest:", f"\nCommit: {fix}\nTest:")
    run("context-tree", "verify", "B1", cwd=site)
    commit(runner.origin)
    runner.start_job("work")
    failed, output = runner.github_job("check")
    assert failed == [] and "B1/A2 is verified" in output, output
    unrelated = git(runner.origin, "rev-parse", "main")
    edit(runner.checkout / "the shop/tree", BUG, f"Commit: {fix}", f"Commit: {unrelated}")
    commit(runner.checkout)
    shutil.rmtree(runner.temp)
    failed, output = runner.github_job("check")
    assert failed == ["context-tree verify"], output


@pytest.mark.parametrize(
    ("change", "failed", "result"),
    [
        ({}, [], "passed"),
        ({"conftest.py": "import absent\n"}, ["Fail if the tests failed"], "not run"),
        ({f"the shop/tree/{OTHER_BUG}": "<<<<<<< HEAD\n"}, ["context-tree check"], None),
    ],
    ids=["passing", "no-report", "inconsistent-tree"],
)
def test_on_github_only_an_inconsistent_tree_stops_the_site(tmp_path, change, failed, result):
    runner = Runner(tmp_path, "github", has_tests=True)
    runner.start_job("main")
    write(runner.checkout, change)
    assert runner.github_job("build")[0] == failed
    site = runner.temp / "site"
    assert result in result_on_site(site) if result else not site.exists()


def test_the_workflow_collects_the_reports_of_a_maven_run_that_fails(tmp_path):
    runner = Runner(tmp_path, "github", has_tests=True)
    report = '<testsuite><testcase classname="tests.test_total" name="test_total"><failure/></testcase></testsuite>'
    wrapper = f"#!/bin/sh\nreports=cart/target/surefire-reports\nmkdir -p $reports\necho '{report}' > $reports/TEST-a.xml\nexit 1"
    (write(runner.origin, {"pom.xml": "", "mvnw": wrapper}) / "mvnw").chmod(0o755)
    edit(runner.origin, "the shop/mkdocs.yml", "python -m pytest {test}", "./mvnw test -Dtest={test}")
    (runner.origin / GITHUB).unlink()
    run("context-tree", "init", "--ci", "github", cwd=runner.origin / "the shop")
    commit(runner.origin)
    runner.start_job("work")
    assert runner.github_job("build")[0] == ["Fail if the tests failed"]
    assert "failed" in result_on_site(runner.temp / "site")


def test_the_workflow_builds_each_enabled_tree_of_a_site(tmp_path):
    two_trees(tmp_path, first="mount: past/web", second='mount: ""')
    cli("init", "--ci", "github")
    steps = yaml.safe_load((tmp_path / GITHUB).read_text())["jobs"]["build"]["steps"]
    script = "\n".join(step["run"] for step in steps if step.get("run", "").startswith("context-tree"))
    subprocess.run(["bash", "-ec", script], env=os.environ | {"RUNNER_TEMP": str(tmp_path)}, check=True)
    assert "kiosk" in words(page(tmp_path / "site", "items/B1"))
    assert "9.98" in words(page(tmp_path / "site", "past/web/items/B1"))


def test_a_missing_report_stops_a_check_and_a_build_but_not_reading_or_a_preview(tree, tmp_path):
    host(tmp_path, "junit: run.xml")
    assert "no JUnit report" in cli("check", status=2)
    assert "no JUnit report" in cli("build", "--junit", "other.xml", status=2)
    assert "9.98" in cli("show", "B1")
    cli("tried", "src/total.py")
    with serving(tmp_path, "mkdocs", "serve") as (wait, log):
        assert "ct-failure" not in wait("context/items/B1/", lambda text: "9.98" in text)
    assert "no JUnit report at 'run.xml' yet" in log.read_text()


def package(script="", *dependencies, **fields):
    return json.dumps(
        {"scripts": {"test": script}, "devDependencies": dict.fromkeys(dependencies, "*")} | fields
    )


PYTEST, UNITTEST = "python -m pytest {test}", {"setup.py": "", "shop/tests/test_total.py": ""}
# For each layout: its files, the test command, and a part of the workflows.
PROJECTS = {
    "unittest": (UNITTEST, PYTEST, "pip install pytest -e ."),
    "python-with-javascript-docs": (
        UNITTEST
        | {
            "package.json": package("", "jest"),
            "node_modules/a/a.test.js": "",
            "node_modules/a/b.test.js": "",
        },
        PYTEST,
        "--junitxml",
    ),
    "extras": (
        {"pyproject.toml": '[project]\nrequires-python = ">=3.13"\noptional-dependencies.test = ["pytest"]'},
        PYTEST,
        "-e '.[test]'",
    ),
    "uv": (
        {"pyproject.toml": '[dependency-groups]\ntests = ["pytest"]', "uv.lock": ""},
        PYTEST,
        "sync --active --group tests",
    ),
    "poetry": (
        {"pyproject.toml": '[tool.poetry.group.test.dependencies]\npytest = "*"'},
        PYTEST,
        "install --with test",
    ),
    "jest with settings": (
        {"package.json": package("TZ=UTC jest --config cfg.js"), "package-lock.json": ""},
        "npm test -- {test}",
        "npm ci",
    ),
    "jest": ({"package.json": package("jest"), "package-lock.json": ""}, "npx jest {test}", "npm ci"),
    "jest-after-vitest": (
        {"package.json": package("jest", "jest", "vitest")},
        "npx jest {test}",
        "jest-junit",
    ),
    "yarn-4": (
        {"package.json": package("", "vitest"), "yarn.lock": "", ".yarnrc.yml": ""},
        "yarn vitest run {test}",
        "yarn install",
    ),
    "pnpm-workspace": (
        {
            "package.json": package("pnpm -r test"),
            "pnpm-workspace.yaml": "",
            "packages/cli/package.json": package("vitest"),
            "packages/ui/package.json": package("vitest"),
            "packages/ui/a.spec.ts": "",
        },
        "npx --prefix=packages/ui vitest run {test} --root=packages/ui",
        "pnpm install",
    ),
    "yarn-workspace": (
        {"package.json": package(workspaces=["ui"]), "yarn.lock": "", "ui/package.json": package("jest")},
        "npx --prefix=ui jest {test} --projects=ui",
        "yarn install",
    ),
    "mocha": ({"package.json": package("mocha")}, "npx mocha {test}", "xunit"),
    "node": (
        {"package.json": package("tsc && node --import tsx --test")},
        "node --import tsx --test {test}",
        "=junit",
    ),
    "go-with-a-python-script": (
        {"go.mod": "", "a_test.go": "", "b_test.go": "", "tests/test_cli.py": ""},
        "go test {test}",
        "gotestsum",
    ),
    "maven": ({"pom.xml": ""}, "mvn test -Dtest={test}", "surefire-reports"),
    "maven-wrapper": ({"pom.xml": "", "mvnw": ""}, "./mvnw test -Dtest={test}", "./mvnw --batch-mode"),
    "gradle": ({"build.gradle.kts": "", "gradlew": ""}, "./gradlew test --tests {test}", "test-results"),
    "django": (UNITTEST | {"manage.py": ""}, None, '--junit ""'),
    "only-documentation": (
        {"requirements.txt": "mkdocs", "package.json": package("eslint")},
        None,
        '--junit ""',
    ),
    "invalid-manifests": ({"pyproject.toml": b"\xff[", "package.json": "[1]"}, None, '--junit ""'),
}


@pytest.mark.parametrize(("files", "command", "step"), PROJECTS.values(), ids=PROJECTS)
def test_init_recognises_a_project(tmp_path, files, command, step):
    write(tmp_path, files)
    assert (command or "No test runner") in cli("init", "--ci", "github")
    options = yaml.safe_load((tmp_path / "mkdocs.yml").read_text())["plugins"][0]["context-tree"]
    assert options.get("test_command") == command
    cli("init", "--ci", "gitlab")
    for path in (GITHUB, ".gitlab-ci.yml"):
        text = (tmp_path / path).read_text()
        assert step in text
        assert ("context-tree verify --since" in text) == bool(command)
    for job in gitlab_jobs(yaml.safe_load((tmp_path / ".gitlab-ci.yml").read_text())).values():
        subprocess.run(["bash", "-nc", "\n".join(job["before_script"] + job["script"])], check=True)
    subprocess.run([need("actionlint", "install it from conda-forge or Homebrew"), GITHUB], check=True)


def test_init_suggests_a_test_command_for_a_configuration_that_it_keeps(tree, tmp_path):
    line = '      test_command: "go test {test}"\n'
    write(tmp_path, {"go.mod": "", "mkdocs.yml": "site_name: Mine\n"})
    assert f'      tree: "tree"\n{line}' in cli("init")
    host(tmp_path, "junit: run.xml")
    output = cli("init", "--ci", "github")
    assert line in output and "ignores the junit option" in output
    assert "verify" not in (tmp_path / GITHUB).read_text()


def test_the_workflow_follows_the_users_test_command_and_code_root(tree, tmp_path):
    write(tmp_path / "web", {"go.mod": "", "a_test.go": "", "package.json": package("jest")})
    host(tmp_path, "code_root: web, test_command: [npx, jest, '{test}']")
    assert "test_command" not in cli("init", "--ci", "github")
    steps = yaml.safe_load((tmp_path / GITHUB).read_text())["jobs"]["check"]["steps"]
    [tests] = (step for step in steps if step.get("id") == "tests")
    assert tests["working-directory"] == "web" and "npx jest" in tests["run"]
    host(tmp_path, "test_command: 'make test T={test}'")
    assert "add the steps that install" in cli("init", "--ci", "gitlab")
    assert "context-tree verify --since" in (tmp_path / ".gitlab-ci.yml").read_text()


@pytest.mark.parametrize(
    ("behind", "url"), [("gitlab.com", "https://gitlab.com/team/shop"), ("10.1.2.3", None)]
)
def test_ssh_says_what_an_alias_stands_for(tree, tmp_path, monkeypatch, behind, url):
    commit(tmp_path)
    git(tmp_path, "remote", "add", "origin", "git@gitlab.work:team/shop.git")
    (write(tmp_path / "bin", {"ssh": f"#!/bin/sh\necho user git; echo hostname {behind}"}) / "ssh").chmod(
        0o755
    )
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    cli("init")
    assert (
        yaml.safe_load((tmp_path / "mkdocs.yml").read_text())["plugins"][0]["context-tree"].get("repo_url")
        == url
    )


def test_a_token_in_the_remotes_query_is_not_written(tree, tmp_path):
    commit(tmp_path)
    git(tmp_path, "remote", "add", "origin", "https://gitlab.com/team/shop.git?private_token=abc")
    cli("init")
    assert "repo_url: https://gitlab.com/team/shop\n" in (tmp_path / "mkdocs.yml").read_text()
