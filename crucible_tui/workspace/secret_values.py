"""The values in files that usually hold secrets, and how they are kept out of other text."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable

_SETTING = re.compile(r"""\s*(?:export +)?["']?([\w.-]+)["']?\s*[=:]\s*(?=[^\s=])""")
_SECRET_NAME = re.compile(r"(?i)key|secret|token|pass|pwd|auth|credential")
_URL_PASSWORD = re.compile(r"://[^\s/:@]*:([^\s/@]{4,})@")
_QUOTED = re.compile(r"""(["'])(.+?)\1""")
_STAND_IN = re.compile(r"<hidden [0-9a-f]{6}>")
_SHORTEST_NAMED, _SHORTEST_OTHER = 6, 12


def _parts(line: str) -> tuple[str, str]:
    """A setting's name and its value. Any other line is all value."""
    setting = _SETTING.match(line)
    return (setting[1], line[setting.end() :].strip()) if setting else ("", line.strip())


def values_in(lines: Iterable[str]) -> set[str]:
    """What could be a secret. A value such as `true` or `localhost` is in too much other text."""
    found: set[str] = set()
    for line in lines:
        name, value = _parts(line.lstrip("# "))
        value = quoted[2] if (quoted := _QUOTED.match(value)) else value.partition(" #")[0]
        shortest = _SHORTEST_NAMED if _SECRET_NAME.search(name) else _SHORTEST_OTHER
        if len(value) >= shortest and (name or not line.startswith("#")):
            found.add(value)
        found.update(_URL_PASSWORD.findall(line))
    return found


def without_values(text: str, values: Iterable[str]) -> str:
    """For prose and output, never for code: whoever writes a secret file could hide code so."""
    for value in sorted(values, key=len, reverse=True):
        text = text.replace(value, "•••")
    return text


class MaskedFile:
    """A secret file's text with a stand-in for each value, so that a model can edit it unseen."""

    def __init__(self, text: str, salt: str) -> None:
        self._salt, self._values = salt, dict[str, str]()
        self.text = "\n".join(map(self._masked, text.split("\n")))

    def _masked(self, line: str) -> str:
        if not re.search(r"\w", value := _parts(line)[1]):
            return line
        # Made from the value, so that it means the same after other lines have moved.
        digest = hashlib.sha256(f"{self._salt}{value}".encode(errors="replace")).hexdigest()
        stand_in = f"<hidden {digest[:6]}>"
        self._values[stand_in] = value
        before, _, after = line.rpartition(value)
        return before + stand_in + after

    def restored(self, text: str) -> str:
        if unknown := set(_STAND_IN.findall(text)) - self._values.keys():
            raise ValueError(f"The file has no {min(unknown)}. Read it again, and copy exactly.")
        return _STAND_IN.sub(lambda stand_in: self._values[stand_in[0]], text)
