"""The formats. Each is a package here that exports a `FORMAT`, and is imported when it is used."""

from __future__ import annotations

from importlib import import_module

from crucible_tui.core.messages import CrucibleError
from crucible_tui.formats.base import Format

NAMES = ("debate",)


def format_named(name: str) -> Format:
    if name not in NAMES:
        raise CrucibleError("error.format", name=name)
    found: Format = import_module(f"{__name__}.{name}").FORMAT
    return found


def preload(name: str) -> None:
    """Import what a format needs only later, such as pydantic, while something else is awaited."""
    from crucible_tui.formats.shared.prompts import compile_templates

    compile_templates(name)
    import_module(f"{__name__}.{name}.ruling")
