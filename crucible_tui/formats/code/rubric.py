"""A rubric: the yes/no criteria that a change is graded by."""

from __future__ import annotations

import re

from crucible_tui.core.speech import LIST_MARKER
from crucible_tui.core.strings import Strings

FEWEST_CRITERIA, MOST_CRITERIA = 3, 7
_BY_BUILD = re.compile(r"(?i)(?:build|빌드)\s*:|[\[(](?:build|빌드)[\])]")
# Front matter, a comment, and both kinds of heading. "#12 is fixed" is none of them.
_NO_CRITERION = re.compile(
    r"\A---\n(?:\w+:.*\n)+---$|<!--(?s:.*?)-->|^[ \t]*#(?!\d).*|\A\s*\w.*\n-{3,}$|^.+\n={3,}$",
    re.MULTILINE,
)


def default_rubric(t: Strings) -> list[str]:
    return [t(f"rubric.{name}") for name in ("task", "harm", "scope")]


def is_by_build(criterion: str) -> bool:
    return bool(_BY_BUILD.match(criterion) or _BY_BUILD.fullmatch(criterion.rpartition(" ")[2]))


def read_rubric(text: str) -> list[str]:
    """A list's items or, where there is no list, the lines. Headings are no criteria."""
    # A word processor puts a tab after a list's marker.
    lines = _NO_CRITERION.sub("", text).replace("\t", " ").split("\n")
    lines = [line if re.search(r"\w", line) else "" for line in lines]
    listed = any(map(LIST_MARKER.match, lines))
    criteria: list[str] = []
    in_item = False
    for line in lines:
        if marker := LIST_MARKER.match(line):
            criteria.append(re.sub(r"^\[[ xX]\] *", "", line[marker.end() :]).strip())
        elif line and not listed:
            criteria.append(line.strip())
        elif line and criteria and (in_item or line[0].isspace()):
            criteria[-1] = f"{criteria[-1]} {line.strip()}".strip()
        in_item = bool(marker or (line and in_item))
    return criteria
