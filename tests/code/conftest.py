import pytest

from tests.code.scene import Scene


@pytest.fixture
def scene(bench, tmp_path):
    return Scene(bench, tmp_path)
