from functools import cache

import pytest

from crucible_tui.storage import locales
from tests.code.scene import Scene

_read_once = cache(locales.read_toml)


@pytest.fixture
def scene(bench, tmp_path, monkeypatch):
    # These tests start hundreds of runs, and half of each would go on strings and on streaming.
    monkeypatch.setattr(locales, "read_toml", _read_once)
    monkeypatch.setattr("tests.stand_in.CHUNKS", 1)
    return Scene(bench, tmp_path)
