import shutil

import pytest

from tests.helpers import STORED, commit, contents, write
from tests.release.projects import STORED_0_2, recreate_project


@pytest.fixture
def project(tmp_path):
    commit(write(tmp_path, contents(STORED / "project")))
    return tmp_path


@pytest.fixture(scope="session")
def recreated(tmp_path_factory):
    return recreate_project(tmp_path_factory.mktemp("shop"))


@pytest.fixture
def project_0_2(recreated, tmp_path):
    return shutil.copytree(recreated, tmp_path, dirs_exist_ok=True)


@pytest.fixture
def trees_0_2(tmp_path):
    return write(tmp_path, contents(STORED_0_2 / "trees"))
