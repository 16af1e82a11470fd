"""Where things are kept."""

from __future__ import annotations

import os
from pathlib import Path

from msgspec import Struct

_PACKAGE = Path(__file__).parent.parent


def bundled(folder: str) -> Path:
    """A data folder that ships with the product: inside a wheel, or at the top of a checkout."""
    packed = _PACKAGE / "_data" / folder
    return packed if packed.is_dir() else _PACKAGE.parent / folder


def display(path: Path | str) -> str:
    """A path as short as it can be written."""
    path = Path(path)
    for base, prefix in ((Path.cwd(), "."), (Path.home(), "~")):
        if base != base.parent and path.is_relative_to(base):
            return f"{prefix}{os.sep}{path.relative_to(base)}"
    return str(path)


class Paths(Struct, frozen=True):
    config: Path
    data: Path
    cache: Path

    @classmethod
    def find(cls) -> Paths:
        if home := os.environ.get("CRUCIBLE_HOME"):
            root = Path(home).expanduser().absolute()
            return cls(root, root, root / "cache")
        from platformdirs import PlatformDirs

        folders = PlatformDirs("crucible", appauthor=False)
        return cls(folders.user_config_path, folders.user_data_path, folders.user_cache_path)

    @property
    def config_file(self) -> Path:
        return self.config / "config.toml"

    @property
    def context(self) -> Path:
        return self.config / "context"

    @property
    def sessions(self) -> Path:
        return self.data / "sessions"

    @property
    def transcripts(self) -> Path:
        return self.data / "transcripts"
