"""The formats. Each is a module here that exports a `FORMAT`, and is imported when it is used."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from crucible_tui.core.messages import CrucibleError

if TYPE_CHECKING:
    from crucible_tui.formats.base import Format

CODE_MOVES = ("loop", "forge", "race", "relay")
NAMES = ("debate", "council", "review", "panel", *CODE_MOVES)
# The formats that can seat a persona by name.
PERSONA_FOLDERS = ("debate", "council", "review")


def folder_of(name: str) -> str:
    """Where a format's personas and prompts are."""
    return "code" if name in CODE_MOVES else name


def format_named(name: str) -> Format:
    if name not in NAMES:
        raise CrucibleError("error.format", name=name)
    module = f"code.{name}" if name in CODE_MOVES else name
    found: Format = import_module(f"{__name__}.{module}").FORMAT
    return found
