import compileall
import gc
import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.helpers import BIN, PROJECT, SAMPLE, build, contents, shop, write

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
os.environ |= {"NO_MKDOCS_2_WARNING": "true", "DISABLE_MKDOCS_2_WARNING": "true"}
os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"
# Tests make thousands of commits, and git would start a maintenance process after each one.
os.environ |= {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "maintenance.auto", "GIT_CONFIG_VALUE_0": "false"}
# Git would copy its sample hooks into each new repository.
os.environ["GIT_TEMPLATE_DIR"] = ""
# At the default threshold, garbage collection takes about 5% of the time of the tests that run in this process.
gc.set_threshold(50_000)
# A job in the background ignores interrupts, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Hundreds of processes import the package, and with PYTHONDONTWRITEBYTECODE each would compile it.
compileall.compile_dir(PROJECT / "cg_plugin", quiet=1)


@pytest.fixture(autouse=True)
def apart(tmp_path, tmp_path_factory, monkeypatch):
    """Away from this project's own mkdocs.yml, and from the user's folders."""
    monkeypatch.chdir(tmp_path)
    # `mktemp` would list the folders of all earlier tests to choose a name.
    state = tmp_path_factory.getbasetemp() / "state" / tmp_path.name
    state.mkdir(parents=True)
    monkeypatch.setenv("XDG_STATE_HOME", str(state))
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)


@pytest.fixture
def tree(tmp_path):
    return shop(tmp_path / "tree")


@pytest.fixture
def sample(tmp_path):
    return write(tmp_path / "content", contents(SAMPLE))


@pytest.fixture(scope="session")
def sample_site(tmp_path_factory):
    root = tmp_path_factory.mktemp("sample")
    write(root / "content", contents(SAMPLE))
    return build(root / "content", root / "site", "--repo-url", "https://github.com/example/skerry")
