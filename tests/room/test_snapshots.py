"""Every screen and dialog, in both languages. Update with `pytest --snapshot-update -n 0`."""

import pytest
from pytest_textual_snapshot import SVGImageExtension

from tests import scenes

SIZES = {"small": (80, 24), "large": (160, 48)}
# The large size is kept for the walks whose layout it changes.
CASES = [(walk, code, "small") for walk in scenes.WALKS for code in ("en", "ko")] + [
    (walk, "en", "large") for walk in scenes.WALKS if walk in ("debate", "council", "review")
]


@pytest.mark.parametrize(("walk", "language", "size"), CASES)
async def test_screen(bench, snapshot, walk, language, size):
    scenes.freeze(bench)
    pictures = {
        name: await scenes.picture(visitor)
        async for name, visitor in scenes.WALKS[walk](bench, language, SIZES[size])
    }
    for name, picture in pictures.items():
        assert picture == snapshot(name=name, extension_class=SVGImageExtension)
