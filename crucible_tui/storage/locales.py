"""Interface strings and start phrases, one TOML file for each language."""

from __future__ import annotations

import locale
import os
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from crucible_tui.core.messages import CrucibleError, Message
from crucible_tui.core.records import USER, Seat, in_language
from crucible_tui.core.text import clean
from crucible_tui.storage.config import flatten
from crucible_tui.storage.files import read_toml, toml_files
from crucible_tui.storage.paths import bundled

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_SHARE_OF_WORDS = 0.3


class Strings:
    """One language. What its files lack is taken from English."""

    def __init__(self, language: str, files: list[Path], english: Strings | None) -> None:
        self.language = language
        self._files, self._english = files, english

    @cached_property
    def table(self) -> dict[str, Any]:
        table: dict[str, Any] = {}
        for path in self._files:
            entries = flatten(read_toml(path))
            for key, value in entries.items():
                _check_entry(path, key, value)
            table |= entries
        return table

    def has(self, key: str) -> bool:
        return key in self.table or bool(self._english and self._english.has(key))

    def __call__(self, key: str, /, **values: Any) -> str:
        if values.get("count") == 1 and f"{key}_one" in self.table:
            key += "_one"
        if key not in self.table:
            if self._english:
                return self._english(key, **values)
            # A key from a later release: its values still say something.
            return " ".join([key, *map(str, values.values())])
        template = str(self.table[key])
        return _PLACEHOLDER.sub(lambda name: str(values.get(name[1], name[0])), template)

    def name_of(self, key: str, value: str) -> str:
        """The word for a value such as a verdict, or the value itself if there is none."""
        return self(f"{key}.{value}") if self.has(f"{key}.{value}") else value

    def seat(self, seat_id: str | None, seats: Mapping[str, Seat]) -> str:
        if seat_id == USER:
            return self("seat.user")
        seat = seats.get(seat_id or "")
        if seat is None:
            return seat_id or ""
        name = in_language(seat.persona.name, self.language)
        return f"{name} ({seat.model.rpartition('/')[2]})" if seat.persona.anonymous else name

    def render(self, message: Message, seats: Mapping[str, Seat] | None = None) -> str:
        """A message in words, with seat ids as names. A lane's fault comes with its mend."""
        values = dict(message.values)
        for key in ("seat", "seats"):
            if key in values:
                ids = values[key] if isinstance(values[key], list) else [values[key]]
                values[key] = ", ".join(self.seat(str(one), seats or {}) for one in ids)
        for key in values.keys() & {"verdict", "mode", "bench", "left_out"}:
            values[key] = self.name_of(key, str(values[key]))
        if not message.key.startswith("fault."):
            return clean(self(message.key, **values))
        detail = f" ({values['detail']})" if values.get("detail") else ""
        mend = message.key.replace("fault.", "mend.")
        advice = f" {self(mend)}" if self.has(mend) else ""
        return clean(f"{self(message.key, **values)}{detail}.{advice}")


def _check_entry(path: Path, key: str, value: Any) -> None:
    wants_list = key.startswith("phrases.")
    problem = None
    if wants_list and not (isinstance(value, list) and all(isinstance(v, str) for v in value)):
        problem = "Expected a list of strings"
    elif not wants_list and not isinstance(value, str):
        problem = "Expected a string"
    elif key in ("language.script", "language.polite", "language.sentence_end"):
        try:
            re.compile(value)
        except re.error as error:
            problem = str(error)
    if problem:
        raise CrucibleError("error.value", file=str(path), name=key, detail=problem)


class Locales:
    def __init__(self, own_folder: Path) -> None:
        shipped, own = toml_files(bundled("locales")), toml_files(own_folder)

        self._all: dict[str, Strings] = {}
        for code in dict.fromkeys(["en", *shipped, *own]):
            files = [found[code] for found in (shipped, own) if code in found]
            self._all[code] = Strings(code, files, self._all.get("en"))

    @property
    def codes(self) -> list[str]:
        return list(self._all)

    def __getitem__(self, code: str) -> Strings:
        return self._all.get(code, self._all["en"])

    def check(self, code: str, where: object) -> str:
        if code.strip().lower() not in self._all:
            known = ", ".join(self.codes)
            raise CrucibleError("error.language", name=code, known=known, file=str(where))
        return code.strip().lower()

    def of_system(self) -> str:
        names = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
        setting = next(filter(None, names), None) or locale.getlocale()[0] or ""
        code = locale.normalize(re.split("[-_.]", setting)[0].lower())[:2]
        return code if code in self._all else "en"

    def of_text(self, text: str, preferred: str) -> str:
        """The language that a question is in, by its script; else one in Latin letters."""
        words = [word for word in text.split() if any(map(str.isalpha, word))]
        for code, strings in self._all.items():
            if script := strings.table.get("language.script"):
                written = [bool(re.search(script, word)) for word in words]
                # Korean about software is full of Latin names, but it ends in Korean.
                ends_so = sum(written) > 1 and written[-1]
                if ends_so or (words and sum(written) >= _SHARE_OF_WORDS * len(words)):
                    return code
        return "en" if words and "language.script" in self[preferred].table else preferred
