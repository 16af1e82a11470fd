"""Regular expressions that cost nothing until they are used."""

from __future__ import annotations

import re
from typing import Any, cast


class _Deferred:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        found = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, found)
        return found


def deferred(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """For a long or wide pattern, which takes milliseconds to compile and most starts never use.

    Call its own methods: the functions of `re` take only the real thing.
    """
    return cast("re.Pattern[str]", _Deferred(pattern, flags))
