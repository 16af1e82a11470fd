from functools import cache

import pytest

from crucible_tui.storage import locales
from tests.code.scene import Scene, work_in_progress

_read_once = cache(locales.read_toml)
_made_once = cache(work_in_progress)


@pytest.fixture
def scene(bench, tmp_path, tmp_path_factory, monkeypatch):
    # These tests start hundreds of runs, and half of each would go on strings and on streaming.
    monkeypatch.setattr(locales, "read_toml", _read_once)
    monkeypatch.setattr("tests.support.stand_in.CHUNKS", 1)
    # Nothing here cuts the power, so nothing needs to reach the disk.
    monkeypatch.setattr("os.fsync", lambda descriptor: None)
    return Scene(bench, tmp_path, _made_once(tmp_path_factory.getbasetemp() / "original"))
