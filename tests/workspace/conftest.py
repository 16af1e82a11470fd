import pytest

from crucible_tui.storage.paths import Paths
from crucible_tui.workspace.sweeping import trees_folder
from crucible_tui.workspace.workshop import Workshop
from tests.workspace.repos import Repo


@pytest.fixture
def project(tmp_path):
    files = {"a.py": "one\ntwo\nthree\n", "lib/b.py": "b\n", ".gitignore": "*.log\n"}
    return Repo(tmp_path / "내 프로젝트", files)


@pytest.fixture
def session(clean_environment):
    folder = Paths.find().sessions / "s1"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def open_shop(project, session):
    def opened(repository=project.path, **options):
        return Workshop(repository, session, trees_folder(Paths.find(), "s1"), **options)

    return opened
