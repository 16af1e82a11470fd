"""Patches as records for the log, and as files in a session's folder."""

from __future__ import annotations

import base64
import re
from pathlib import Path

from crucible_tui.core.changes import Patch
from crucible_tui.core.diff_reader import DiffReader, Section
from crucible_tui.core.targets import clean_lines, clean_path
from crucible_tui.storage.files import write_atomically
from crucible_tui.workspace.diffs import decode_sides

_FOLDER = "patches"
# A line of content always starts with its sign, so these can't match inside a hunk.
_FILE_START = re.compile(r"^(?=diff --git )", re.MULTILINE)
_BINARY_HUNK = "\nGIT binary patch\n"


def file_safe(name: str) -> str:
    return re.sub(r"^\.|[^\w.-]", "-", name) or "-"


def patch_file(label: str, *, unfinished: bool = False) -> str:
    return f"{_FOLDER}/{file_safe(label)}{'.unfinished' if unfinished else ''}.patch"


def describe(data: bytes, file: str) -> Patch:
    """The record for the output of `git diff --binary`."""
    shown: list[str] = []
    for part in filter(None, _FILE_START.split(data.decode(errors="surrogateescape"))):
        text, binary, _ = part.partition(_BINARY_HUNK)
        shown += decode_sides(text.removesuffix("\n").split("\n"))
        if binary:
            shown.append("Binary files differ")
    diff = "".join(f"{line}\n" for line in clean_lines(shown))
    sections = _sections(data)
    return Patch(
        diff,
        "" if diff.encode() == data else base64.b64encode(data).decode(),
        [clean_path(path) for path in _paths(sections)],
        sum(line.sign in "+-" for section in sections for line in section.lines),
        file,
    )


def touched_paths(patch: Patch) -> list[str]:
    """As the file system spells them, which the cleaned `Patch.files` may not."""
    return _paths(_sections(patch.data))


def _sections(data: bytes) -> list[Section]:
    return list(DiffReader(data.decode(errors="surrogateescape").split("\n"), "patch").sections())


def _paths(sections: list[Section]) -> list[str]:
    names = (name for section in sections for name in (section.old_path, section.path))
    return list(dict.fromkeys(filter(None, names)))


def ensure_saved(patch: Patch, session_folder: Path) -> Path:
    """The file that holds exactly this patch. A forked or shared session may not have it yet."""
    # The name comes from a log, which someone else may have written.
    label = file_safe(Path(patch.file).name.removesuffix(".patch") or "change")
    path, number = session_folder / patch_file(label), 1
    while path.exists() and path.read_bytes() != patch.data:
        number += 1
        path = session_folder / patch_file(f"{label}-{number}")
    if not path.exists():
        write_atomically(path, patch.data)
    return path
