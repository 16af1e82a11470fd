"""This machine's settings, lanes and sessions. Each is loaded when it is first needed."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from crucible_tui.core.messages import Message
from crucible_tui.core.records import Persona
from crucible_tui.storage.config import load_config
from crucible_tui.storage.locales import Locales, Strings
from crucible_tui.storage.paths import Paths
from crucible_tui.storage.remembered import Remembered
from crucible_tui.storage.themes import Themes

if TYPE_CHECKING:
    from crucible_tui.lanes.pool import LanePool
    from crucible_tui.storage.library import Library
    from crucible_tui.storage.sessions import SessionStore


class Installation:
    def __init__(self, language: str | None = None) -> None:
        self.paths = Paths.find()
        self.config = load_config(self.paths.config_file)
        self.remembered = Remembered(self.paths.data / "remembered.toml")
        self.locales = Locales(self.paths.config / "locales")
        self.themes = Themes(self.paths.config / "themes")
        if self.config.language:
            self.locales.check(self.config.language, self.paths.config_file)
        if self.config.theme:
            self.themes.check(self.config.theme, self.paths.config_file)
        chosen = self.locales.check(language, "--lang") if language else self.setting("language")
        self.strings: Strings = self.locales[str(chosen or self.locales.of_system())]
        self._personas: dict[str, dict[str, Persona]] = {}

    def _configured(self, name: str) -> object:
        table, _, key = name.rpartition(".")
        return getattr(self.config.tiers if table == "tiers" else self.config, key, None)

    def setting(self, name: str) -> object:
        """A setting such as `theme` or `tiers.fast`, from the app or the config."""
        return self.remembered.get(name, self._configured(name))

    def remember(self, name: str, value: object) -> None:
        self.remembered.set(name, value, self._configured(name))

    def personas(self, format_name: str) -> dict[str, Persona]:
        from crucible_tui.storage.personas import load_personas

        if format_name not in self._personas:
            self._personas[format_name] = load_personas(format_name, self.paths.config / "personas")
        return self._personas[format_name]

    @cached_property
    def lanes(self) -> LanePool:
        from crucible_tui.lanes.keys import Keys
        from crucible_tui.lanes.pool import LanePool

        return LanePool(self.config, self.paths, Keys())

    @cached_property
    def store(self) -> SessionStore:
        from crucible_tui.storage.sessions import SessionStore

        return SessionStore(self.paths)

    @cached_property
    def library(self) -> Library:
        from crucible_tui.storage.library import Library

        return Library(self.store, self.paths.cache)

    def delete_session(self, session_id: str) -> None:
        from crucible_tui.workspace.leftovers import trees_folder
        from crucible_tui.workspace.removal import remove

        self.store.delete(session_id)
        remove(trees_folder(self.paths, session_id))
        self.library.entries(limit=1)  # The index holds the session's words too.

    async def tidy(self) -> list[Message]:
        """Clear up after a crash. With nothing to clear, it imports nothing."""
        with suppress(OSError):
            if any((self.paths.data / "worktrees").iterdir()):
                from crucible_tui.service.delivery import clear_leftovers

                return await clear_leftovers(self)
        return []

    async def close(self) -> None:
        if "lanes" in self.__dict__:
            await self.lanes.close()
