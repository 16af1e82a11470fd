"""The files of an attached folder, less those that must not be read."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from crucible_tui.core.messages import CrucibleError
from crucible_tui.workspace.exclusions import reason_to_leave_out
from crucible_tui.workspace.git import Git

_INSTALLED = ("node_modules", "__pycache__")


def walk(folder: Path) -> Iterator[tuple[Path, str | None]]:
    """Each file, or folder that is not entered, with any reason to leave it out."""
    root, ignored = Path(os.path.realpath(folder)), _ignored(folder)
    unlisted: list[OSError] = []
    for here, folders, files in os.walk(root, onerror=unlisted.append):
        if Path(here) != root and ".git" in (*folders, *files):
            ignored |= _ignored(Path(here))
        entries = [Path(here, name) for name in sorted([*folders, *files]) if name != ".git"]
        reasons = {path: _reason(path, root, ignored) for path in entries}
        folders[:] = sorted(name for name in folders if not reasons.get(Path(here, name), "git"))
        for path, reason in reasons.items():
            if reason or not path.is_dir():
                yield folder / path.relative_to(root), reason
    for error in unlisted:
        yield folder / Path(error.filename).relative_to(root), "special"


def _reason(path: Path, root: Path, ignored: set[Path]) -> str | None:
    if by_name := reason_to_leave_out(path.relative_to(root).as_posix()):
        return by_name
    if path in ignored or path.name.startswith((".", "~$")) or path.name in _INSTALLED:
        return "ignored"
    # What a link leads to is either read under its own name, or must not be read at all.
    if path.is_symlink():
        return "link"
    return None if os.path.isfile(path) or os.path.isdir(path) else "special"


def _ignored(folder: Path) -> set[Path]:
    """A folder that git ignores as a whole was still named by the user, and is read."""
    root = Path(os.path.realpath(folder))
    with suppress(CrucibleError):  # There is no repository, or no git.
        listed = Git(root).ask("ls-files", "-z", "-oi", "--exclude-standard", "--directory")
        return {root / name for name in listed.split("\0") if name}
    return set()
