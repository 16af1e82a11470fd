"""Every format that this release has, found by its folder."""

from __future__ import annotations

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any

from crucible_tui import formats
from crucible_tui.core.messages import CrucibleError
from crucible_tui.core.state import State
from crucible_tui.core.strings import Strings
from crucible_tui.formats.base import Format
from crucible_tui.views.report import PLAIN_HUE, AnyReport, Report


@cache
def all_formats() -> dict[str, Format]:
    folders = (module.name for module in pkgutil.iter_modules(formats.__path__) if module.ispkg)
    modules = (import_module(f"{formats.__name__}.{folder}") for folder in folders)
    found: list[Format] = [one for module in modules for one in getattr(module, "FORMATS", ())]
    return {one.name: one for one in sorted(found, key=lambda one: one.order)}


def default_format() -> Format:
    return next(iter(all_formats().values()))


def format_named(name: str) -> Format:
    if name not in all_formats():
        raise CrucibleError("error.format", name=name, known=", ".join(all_formats()))
    return all_formats()[name]


def report_of(state: State, t: Strings) -> AnyReport:
    """A session from a later release may be of a format that is not here, and still shows."""
    known = all_formats().get(state.brief.format)
    return known.report(state, t) if known else Report[Any](state, t)


def hue_of(result: str | None) -> str:
    """The colour of a verdict that stands in a list, away from its session."""
    known = (one.report.hues.get(result or "") for one in all_formats().values())
    return next(filter(None, known), PLAIN_HUE)
