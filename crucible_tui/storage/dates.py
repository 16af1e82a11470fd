"""Dates as people type them."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date

from crucible_tui.core.text import fold

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = re.compile(rf"(?<![a-z])({'|'.join(_MONTHS)})[a-z]*")
_TIME = re.compile(r"t?\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?\s*(?:z|[ap]m|[+-]\d\d:?\d\d)?")


def readings(text: str) -> list[date]:
    """Every date that the text could mean: none if it is no date, several if it is ambiguous."""
    text = _TIME.sub(" ", fold(text))
    numbers = re.findall(r"\d{1,9}", text)
    if len(numbers) == 1 and len(numbers[0]) == 8:
        numbers = [numbers[0][:4], numbers[0][4:6], numbers[0][6:]]
    orders: list[tuple[str, str, str]] = []
    if (named := _MONTH.search(text)) and len(numbers) == 2:
        day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
        orders = [(year, str(_MONTHS.index(named[1]) + 1), day)]
    elif len(numbers) == 3:
        a, b, c = numbers
        if len(a) == 4 or "년" in text:
            orders = [(a, b, c)]
        else:
            orders = [(c, b, a), (c, a, b)] + ([(a, b, c)] if len(c) < 4 else [])
    found = set()
    for year, month, day in orders:
        with suppress(ValueError):
            if len(year) in (2, 4):
                found.add(date(int(year) + (2000 if len(year) == 2 else 0), int(month), int(day)))
    return sorted(found)
