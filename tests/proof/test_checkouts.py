"""`verify` in a developer's normal checkout: editable installs, installed packages, and secrets in the environment."""

import sys
import sysconfig
import venv

import pytest

from tests.helpers import TOKEN, cli, commit, contents, git, write
from tests.shop import (
    BROKEN,
    EVIDENCE,
    FIX,
    GUARD,
    PYTEST,
    QUICK,
    RIGHT,
    WRONG,
    change,
    cite,
    fixed_shop,
    start,
    verify,
)

# A package in a folder that Python cannot guess, so that only the install says where it is.
PACKAGE = "python/code/shop"
TEST = "from shop.total import total\ndef test_rounding():\n    assert total([0.04] * 3) == 0.13\n"
IMPORT_HOOK = """import importlib.util, os, sys
class Finder:
    def find_spec(name, path=None, target=None):
        file = {{"shop": "__init__.py"}}.get(name, name.removeprefix("shop.") + ".py")
        if name.partition(".")[0] == "shop" and os.path.exists(f"{0}/{{file}}"):
            return importlib.util.spec_from_file_location(name, f"{0}/{{file}}")
sys.meta_path.{1}Finder)
"""


def install(root, how):
    """Make `.venv` in the checkout, with the package installed as build backends do for `pip install -e`."""
    venv.create(root / ".venv", symlinks=True)
    packages = next((root / ".venv/lib").glob("*/site-packages"))
    hook = IMPORT_HOOK.format(root / PACKAGE, "append(" if how == "last hook" else "insert(0, ")
    line = (root / PACKAGE).parent if how == "path" else "import shop_finder"
    write(packages, {"shop_finder.py": hook, "shop.pth": f"{sysconfig.get_path('purelib')}\n{line}\n"})
    return [".venv/bin/python", *PYTEST[1:]]


def package(root, fix):
    files = {f"{PACKAGE}/__init__.py": "from . import _version\n", f"{PACKAGE}/total.py": BROKEN}
    change(start(root), files | {".gitignore": ".venv\n_version.py\n", f"{PACKAGE}/_version.py": ""})
    cite(root, f"Commit: {change(root, {'tests/test_total.py': TEST} | fix)}", f"Test: {GUARD}")
    return root


@pytest.mark.parametrize("how", ["path", "last hook", "first hook"])
def test_an_editable_install_tests_the_copy(tmp_path, how):
    command = install(package(tmp_path, {f"{PACKAGE}/total.py": RIGHT}), how)
    before = contents(tmp_path)
    assert verify("level", command=command) == "verified"
    assert {path for path, data in contents(tmp_path).items() if data != before.get(path)} == {
        EVIDENCE,
        "tree/Cart-module/bugs/B1.md",
    }


def test_a_command_that_sets_pythonpath(tmp_path):
    command = install(package(tmp_path, {f"{PACKAGE}/total.py": RIGHT}), "path")
    assert verify("level", command=["env", "PYTHONPATH=tests", *command]) == "verified"
    script = ["sh", "-c", f"cd . && PYTHONPATH=. {tmp_path}/{' '.join(command)}"]
    assert "The command replaces PYTHONPATH" in verify("message", command=script, status=1)


def test_a_test_cannot_change_the_users_submodule(tmp_path, tmp_path_factory):
    library = write(tmp_path_factory.mktemp("library"), {"data.txt": "old"})
    commit(library)
    git(fixed_shop(tmp_path), "submodule", "add", library, "library")
    change(tmp_path, {})
    script = f"grep -q old library/data.txt && echo new > library/data.txt && {QUICK[2]}"
    assert verify("level", command=["sh", "-c", script]) == "weak"
    assert (tmp_path / "library/data.txt").read_text() == "old"


def test_a_working_copy_that_is_right_does_not_prove_a_commit_that_is_wrong(tmp_path):
    command = install(package(tmp_path, {f"{PACKAGE}/total.py": WRONG}), "path")
    write(tmp_path, {f"{PACKAGE}/total.py": RIGHT})
    assert verify("reason", command=command, status=1) == "fails-with-fix"


def test_a_module_that_the_copy_lacks_is_not_taken_from_the_checkout(tmp_path):
    fix = {f"{PACKAGE}/exact.py": RIGHT, "tests/test_total.py": TEST.replace("shop.total", "shop.exact")}
    command = install(package(tmp_path, fix), "last hook")
    assert verify("level", "reason", command=command) == ("weak", "missing-name")


def test_a_src_layout_needs_no_install(tmp_path):
    change(start(tmp_path), {"src/shop/__init__.py": "", "src/shop/total.py": BROKEN})
    name = change(tmp_path, {"src/shop/total.py": RIGHT, "tests/test_total.py": TEST})
    cite(tmp_path, f"Commit: {name}", f"Test: {GUARD}")
    assert verify("level") == "verified"


def test_the_copy_uses_installed_packages_but_its_own_workspace_and_caches(tmp_path):
    script = (
        "grep -q 1.1 node_modules/rates/index.js && test -f node_modules/@shop/cart/dist/built.js"
        " && mkdir -p node_modules/.cache && echo new > node_modules/.cache/entry"
        " && grep -q old node_modules/.yarn-state.yml && echo new > node_modules/.yarn-state.yml"
        " && grep -q 'round(sum' node_modules/@shop/cart/total.py"
    )
    files = {"cart/total.py": BROKEN, "cart/package.json": "{}", "cart/dist/built.js": "", "check.sh": script}
    change(start(tmp_path), files | {".gitignore": "node_modules\ndist\n"})
    name = change(tmp_path, {"cart/total.py": RIGHT, "tests/test_total.py": TEST})
    cite(tmp_path, f"Commit: {name}", f"Test: {GUARD}")
    packages = {"rates/index.js": "1.1", ".cache/entry": "old", ".yarn-state.yml": "old"}
    installed = write(tmp_path / "node_modules", packages)
    (installed / "@shop").mkdir()
    (installed / "@shop/cart").symlink_to("../../cart")
    assert verify("level", command=["sh", "check.sh"]) == "weak"
    assert {name: (installed / name).read_text() for name in packages} == packages


def test_pnpm_is_told_not_to_install_into_the_linked_packages(tmp_path, monkeypatch):
    monkeypatch.setenv("pnpm_config_verify_deps_before_run", "install")
    fixed_shop(tmp_path)
    script = "import os; exit('install first: ' + os.environ['pnpm_config_verify_deps_before_run'])"
    assert "install first: false" in cli("verify", "B1", "--", sys.executable, "-c", script, status=1)


def test_a_program_in_the_tested_project_still_gets_its_own_sitecustomize(tmp_path, monkeypatch):
    monkeypatch.setenv(
        "PYTHONPATH", str(write(tmp_path / "own", {"sitecustomize.py": "print('customised')"}))
    )
    fixed_shop(tmp_path)
    assert "customised" in cli("verify", "B1", "--", sys.executable, "-c", "exit(1)", status=1)


SECRETS = {
    "DATABASE_URL": ("postgres://shop:{}@localhost/shop", "plumcake"),
    "API_SECRET": ("{}", "back\\slash'and\"quotes"),
    "CONNECTION": ("Server=db;Password={};Timeout=5", "marzipan"),
    "AUTHORIZATION": ("Bearer {}", "damsonjam"),
    "MYSQL_URL": ("app:{}@tcp(db)/shop", "sloegin"),
    "REPO_URL": ("https://{}@forge/shop", "bilberries"),
    "APP_CONFIG": ('{{"token": "{}"}}', "greengage"),
    "DB_PASS": ("{}", "hunter"),
    "PLAIN": ("{}", "f00dface00dface99"),
    "LONG_TOKEN": ("{}", "quince-" * 8 + "medlars"),
}


def test_the_evidence_has_no_secret_path_or_colour(tmp_path, monkeypatch):
    for name, (template, secret) in SECRETS.items():
        monkeypatch.setenv(name, template.format(secret))
    monkeypatch.setenv("MODE", "production")
    short = "os.environ['LONG_TOKEN'][:12] + '...' + os.environ['LONG_TOKEN'][-12:]"
    # A message is cut short, so each test has only a part of the values.
    messages = [
        f"[os.environ[name] for name in {[*SECRETS, 'MODE'][:5]}]",
        f"[os.environ[name] for name in {[*SECRETS, 'MODE'][5:]}], {short}",
        f"'plumcake damsonjam sloegin greengage sesame99 {TOKEN}', f' {{os.getcwd()}}/src ', os.__file__, sys.argv[-4:]",
    ]
    test = "import os, sys\nfrom src.total import total\n" + "".join(
        f"def test_{number}():\n    assert total([0.04] * 3) == 0.13, '\\x1b[31m' + str([{message}])\n"
        for number, message in enumerate(messages)
    )
    name = change(start(tmp_path), FIX | {"tests/test_total.py": test})
    cite(
        tmp_path, f"Commit: {name}", f"Test: {', '.join(f'tests/test_total.py::test_{n}' for n in range(3))}"
    )
    output = cli("verify", "B1", "--", *PYTEST, "-o", "password=sesame99")
    evidence = (tmp_path / EVIDENCE).read_text()
    assert "production" in evidence and " src " in evidence
    leaks = (
        "damsonjam",
        "sloegin",
        "bilberries",
        "greengage",
        "plumcake",
        "slash",
        "marzipan",
        "hunter",
        "f00dface",
        "quince",
        "medlars",
        "sesame99",
        TOKEN,
    )
    assert not [word for word in (*leaks, "\x1b", "/tmp", sys.base_prefix) if word in evidence + output]
