"""Loaded by each Python that a verify command starts, so that it imports the worktree's code.

Crucible never imports this file. It is copied to a folder on `PYTHONPATH`, beside its settings, and
runs on the project's own Python, which may be old and has only the standard library.
"""

from __future__ import annotations

import json
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from typing import Any

_HERE = os.path.dirname(__file__)
_INSTALLED = f"{os.sep}site-packages{os.sep}"


class WorktreeFinder:
    """An import finder that asks the others, and swaps a checkout's file for the worktree's."""

    def __init__(self, worktree: str, checkouts: list[str], changed: list[str]) -> None:
        self._worktree, self._checkouts, self._changed = worktree, checkouts, changed

    def _in_checkout(self, path: str) -> str | None:
        real = os.path.realpath(path) + os.sep
        if _INSTALLED in real or real.startswith((self._worktree + os.sep, _HERE + os.sep)):
            return None
        library = os.path.realpath(os.path.dirname(os.__file__)) + os.sep
        top = next((top for top in self._checkouts if real.startswith(top + os.sep)), None)
        return os.path.relpath(real, top) if top and not real.startswith(library) else None

    def moved(self, path: str) -> str:
        name = self._in_checkout(path)
        twin = os.path.normpath(os.path.join(self._worktree, name)) if name else path
        return twin if os.path.exists(twin) else path

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        others = sys.meta_path[sys.meta_path.index(self) + 1 :]
        asked = (one.find_spec(name, path, target) for one in others if hasattr(one, "find_spec"))
        spec = next(filter(None, asked), None)
        if not (spec and spec.has_location and spec.origin):
            return spec
        twin = self.moved(spec.origin)
        if twin != spec.origin:
            return spec_from_file_location(name, twin)
        doubt = self._in_checkout(spec.origin) or self._copied_from(spec.origin)
        if doubt:
            with open(os.path.join(_HERE, "doubts"), "ab") as doubts:
                doubts.write(os.fsencode(doubt) + b"\0")
        return spec

    def _copied_from(self, origin: str) -> str | None:
        """The changed file of which this is an older copy, as `pip install .` leaves one."""
        module = origin.partition(_INSTALLED)[2].replace(os.sep, "/")
        for name in self._changed:
            if module and f"/{name}".endswith(f"/{module}"):
                own = os.path.join(self._worktree, name)
                in_a_package = os.path.exists(own[: -len(module)] + "__init__.py")
                if not in_a_package and _content(own) != _content(origin):
                    return name
        return None


def _content(path: str) -> bytes | None:
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return file.read()


def _start() -> None:
    # The prefix is there to show what a Python imported without this file.
    sys.pycache_prefix = None
    with open(os.path.join(_HERE, "settings.json"), "rb") as settings:
        finder = WorktreeFinder(**json.load(settings))
    sys.path[:] = [finder.moved(entry) for entry in sys.path if entry != _HERE]
    sys.meta_path.insert(0, finder)
    hidden = PathFinder.find_spec("sitecustomize")
    if hidden and hidden.loader:
        hidden.loader.exec_module(module_from_spec(hidden))


if __name__ == "sitecustomize":
    _start()
