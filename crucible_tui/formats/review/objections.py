"""Follows each objection, by its id, from the round that raises it to the judge."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct

from crucible_tui.core.records import Turn
from crucible_tui.core.speech import LIST_MARKER, own_words, prose_lines, read_speech
from crucible_tui.core.text import fold

_DRESS = r"[*_`\\ ]{0,4}"
_ID = re.compile(
    rf"(?:#{{1,6}} )?{_DRESS}[\[【(]?(?P<lens>[^\W\d_][\w -]{{0,40}}?)[-_ ]?(?P<number>\d{{1,3}})"
    rf"(?:\\?[\]】)]|(?=[*_`]*[:\s])){_DRESS}[:—–-]? ?"
)
_MARKS = {
    "sharpened": "sharpened|구체화|강화",
    "conceded": "conceded|인정|양보",
    "withdrawn": "withdrawn|철회",
}
_ANY_MARK = "|".join(f"(?P<{name}>{words})" for name, words in _MARKS.items())
# In brackets or in bold, or followed by a colon: "conceded" may also just begin a sentence.
_MARK = re.compile(
    rf"{_DRESS}[\[【(]?(?:{_ANY_MARK})(?:\\?[\]】)]|\*\*|\s*[:.—–]|\s*$){_DRESS}[:—–-]? ?", re.I
)
_FEWEST_WORDS_OF_PROSE = 25


class Objection(Struct):
    id: str
    lens: str
    text: str
    status: str = "raised"

    @property
    def stands(self) -> bool:
        return self.status in ("raised", "sharpened")


class Docket:
    def __init__(self, lenses: list[str]) -> None:
        self._lenses = {_plain(lens): lens for lens in lenses}
        self.objections: dict[str, Objection] = {}

    @property
    def standing(self) -> list[Objection]:
        return [objection for objection in self.objections.values() if objection.stands]

    def hear(self, turn: Turn) -> None:
        body = own_words(read_speech(turn.text).body)
        items = list(self._items(body))
        # A lens whose opening failed raises its objections when it first speaks.
        if all(objection.lens != turn.seat for objection in self.objections.values()):
            items = [item for item in items if turn.round == 1 or item[0] in ("", turn.seat)]
            return self._open(turn, body, items)
        for lens, key, text in items:
            if lens == turn.seat:  # Nobody can drop another's objection.
                self._amend(lens, key, text)

    def _open(self, turn: Turn, body: str, items: list[tuple[str, str, str]]) -> None:
        """An objection is never lost for want of an id."""
        named = [item for item in items if item[0]]
        prose = len(body.split()) >= _FEWEST_WORDS_OF_PROSE
        unnamed = (items or ([("", "", body.strip())] if prose else [])) if turn.round == 1 else []
        for lens, key, text in named or unnamed:
            number = 1
            while lens != turn.seat or key in self.objections:
                lens, key, number = turn.seat, f"{turn.seat}-{number}", number + 1
            self.objections[key] = Objection(key, lens, text)

    def _amend(self, lens: str, key: str, text: str) -> None:
        mark, objection = _MARK.match(text), self.objections.get(key)
        status, words = (mark.lastgroup or "", text[mark.end() :]) if mark else ("raised", text)
        if objection is None:
            self.objections[key] = Objection(key, lens, words, status)
        elif mark and objection.stands:
            objection.status = status
            if status == "sharpened" and words:
                objection.text += f"\n  → {words}"

    def _items(self, body: str) -> Iterator[tuple[str, str, str]]:
        """Each list item as (lens, id, text). The first two are empty if it has no id."""
        lines = body.split("\n")
        prose, item, indent = dict(prose_lines(lines)), None, 0
        for index, line in enumerate(lines):
            marker = LIST_MARKER.match(line) if index in prose else None
            words = line[marker.end() :] if marker else line
            found = _ID.match(words) if index in prose else None
            lens = self._lenses.get(_plain(found["lens"]), "") if found else ""
            nested = item and marker and len(marker["indent"]) > indent and not lens
            if lens or (marker and not nested):
                yield from [item] if item else []
                indent = len(marker["indent"]) if marker else 0
                item = ("", "", words)
                if found and lens:
                    item = (lens, f"{lens}-{int(found['number'])}", words[found.end() :])
            elif item and line.strip():
                if (
                    line[0].isspace()
                    or index not in prose
                    or lines[index - 1].strip()
                    or not item[2]
                ):
                    item = (item[0], item[1], f"{item[2]}\n{line}".strip())
                else:
                    yield item
                    item = None
        yield from [item] if item else []


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", fold(name))
