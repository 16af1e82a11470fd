"""Walks through every screen and dialog. Snapshots and screenshots are both taken from them."""

from tests.scenes import afterwards, choosing, coding, council, debate, reviewing, watching
from tests.scenes.camera import WALKS, freeze, picture, your_move

__all__ = [
    "WALKS",
    "afterwards",
    "choosing",
    "coding",
    "council",
    "debate",
    "freeze",
    "picture",
    "reviewing",
    "watching",
    "your_move",
]
