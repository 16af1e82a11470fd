"""These tests install large programs, so they are skipped unless they are asked for."""

import os
from pathlib import Path

import pytest

from tests.real.installed import install_agents

# Read now, since every test's environment is emptied before it runs.
_ASKED_FOR = os.environ.get("CRUCIBLE_REAL_PROGRAMS") == "1"
_KEPT_IN = os.environ.get("CRUCIBLE_REAL_FOLDER")


def pytest_collection_modifyitems(items):
    skip = pytest.mark.skip(reason="set CRUCIBLE_REAL_PROGRAMS=1 to install and run real programs")
    for item in items:
        if not _ASKED_FOR and item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(skip)


@pytest.fixture(scope="session")
def install_folder(tmp_path_factory):
    """Where programs are installed. CRUCIBLE_REAL_FOLDER keeps them from one run to the next."""
    folder = Path(_KEPT_IN).resolve() if _KEPT_IN else tmp_path_factory.mktemp("programs")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@pytest.fixture(scope="session")
def agent_path(install_folder):
    """The folders to put on PATH for fresh copies of the agents."""
    return install_agents(install_folder / "agents")
