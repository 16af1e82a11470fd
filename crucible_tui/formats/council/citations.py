"""Checks that the files and past rulings which a seat names are ones that it was given."""

from __future__ import annotations

import re
from collections.abc import Sequence

from crucible_tui.core.records import Citation

_SOURCE = re.compile(
    r"(?<![\w.-])\w[\w.-]{0,80}\.(?:md|markdown|txt|csv|json|ya?ml|toml|pdf|docx?|xlsx?|org|rst)"
    r"(?![a-z0-9])|(?<!\d)\d{8}-\d{6}-[0-9a-f]{6}",
    re.IGNORECASE,
)


def sources_cited(given: Sequence[str], body: str) -> list[Citation]:
    found = []
    # Longest first, and taken out once found, since a name may hold spaces or another name.
    for name in sorted(set(given), key=lambda name: (-len(name), name)):
        pattern = rf"(?<![^\W_])(?<![.-])(?<!\w_){re.escape(name)}(?![a-z0-9])"
        body, count = re.subn(pattern, " ", body, flags=re.IGNORECASE)
        found += [Citation(name, True)] if count else []
    return found + [Citation(name) for name in dict.fromkeys(_SOURCE.findall(body))]
