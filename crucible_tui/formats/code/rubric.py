"""A rubric: the yes/no criteria that a change is graded by."""

from __future__ import annotations

import re

from crucible_tui.core.strings import Strings

FEWEST_CRITERIA, MOST_CRITERIA = 3, 7
_BY_BUILD = re.compile(r"(?i)(?:build|빌드)\s*:|[\[(](?:build|빌드)[\])]")
# Word processors have their own bullets, and people omit the space. "1.5 s" and "-v" are text.
_MARKER = re.compile(
    r" *(?:(?:[-*+‐‑‒–—−－]|[(]?[a-z][)]|[가나다라마바사][.)]) +"
    r"|[•◦‣⁃∙·ㆍ▪▫■□●○☐☑\uf0a7\uf0b7①-⑳] *"
    r"|[(（]?\d{1,3}[.)．）](?: +|(?=[^\W\d]))|-(?=[가-힣]|[A-Z][a-z]))"
)
_ZERO_WIDTH = re.compile("[\u200b\u200e\u200f\u2060]")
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
    # A word processor puts a tab after a list's marker, and a web page a no-break space.
    text = re.sub(r"[^\S\n]", " ", _ZERO_WIDTH.sub("", text))
    lines = _NO_CRITERION.sub("", text).split("\n")
    lines = [line if re.search(r"\w", line) else "" for line in lines]
    listed = any(map(_MARKER.match, lines))
    criteria: list[str] = []
    in_item = False
    for line in lines:
        if marker := _MARKER.match(line):
            criteria.append(re.sub(r"^\[[ xX]\] *", "", line[marker.end() :]).strip())
        elif line and not listed:
            criteria.append(line.strip())
        elif line and criteria and (in_item or line[0].isspace()):
            criteria[-1] = f"{criteria[-1]} {line.strip()}".strip()
        in_item = bool(marker or (line and in_item))
    return criteria
