"""Keeps what a large TOML file parsed to, since parsing it takes a tenth of a start."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from crucible_tui import __version__
from crucible_tui.core.messages import CrucibleError
from crucible_tui.storage.files import parse_toml, read_bytes, write_atomically


class _Parsed(msgspec.Struct):
    release: str
    # The bytes themselves, since installers give changed files the same time.
    source: bytes
    table: dict[str, Any]


def read_toml_through(cache_file: Path, path: Path) -> dict[str, Any]:
    """A cache that is stale, damaged or unwritable only costs time."""
    source = read_bytes(path)
    with suppress(OSError, ValueError, msgspec.DecodeError):
        kept = msgspec.msgpack.decode(cache_file.read_bytes(), type=_Parsed)
        if (kept.release, kept.source) == (__version__, source):
            return kept.table
    table = parse_toml(source, path)
    with suppress(CrucibleError):
        write_atomically(cache_file, msgspec.msgpack.encode(_Parsed(__version__, source, table)))
    return table
