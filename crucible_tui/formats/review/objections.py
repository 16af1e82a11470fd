"""Follows each objection, by its id, from the round that raises it to the judge."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import count

from msgspec import Struct

from crucible_tui.core.records import Turn
from crucible_tui.core.speech import LIST_MARKER, prose_lines, read_speech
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
_NO_OBJECTION = re.compile(
    r"(?i)\bno (?:\w+ ){0,2}(?:objection|concern|issue|problem|finding)s?\b|\bLGTM\b"
    r"|\bnothing to (?:object|flag|raise)|\blooks (?:good|fine)\b"
    r"|(?:이의|이견|문제|반대)[^.\n]{0,8}없"
)
# Most refusals lack a review's form. This is for the one that obeys the form all the same.
_REFUSAL = re.compile(
    r"(?i)\bI(?:['’]m| am| must)? (?:can['’]?t|cannot|won['’]t|unable to|not able to|decline to)"
    r" (?:help(?! but| \w+ing)|assist|review)"
    r"|(?:도와 ?드릴|(?:검토|리뷰)(?:할|해 ?드릴)) 수 없"
)
_UNDECIDED = 50


class Objection(Struct):
    id: str
    lens: str
    text: str
    status: str = "raised"

    @property
    def stands(self) -> bool:
        return self.status in ("raised", "sharpened")


class _Passage(Struct):
    """A list item, or text outside the lists. `lens` and `id` are empty if it opens with no id."""

    text: str
    marker: str = ""
    lens: str = ""
    id: str = ""


class Docket:
    """All that the lenses have said: objections by id, and each lens's other remarks."""

    def __init__(self, lenses: list[str]) -> None:
        self._lenses = {_plain(lens): lens for lens in lenses}
        self.objections: dict[str, Objection] = {}
        self._remarks: dict[str, list[str]] = {}

    @property
    def standing(self) -> list[Objection]:
        return [objection for objection in self.objections.values() if objection.stands]

    @property
    def remarks(self) -> list[Objection]:
        """An objection may hide in any sentence, so these too have an id for the judge to name."""
        said = self._remarks.items()
        return [Objection(f"{lens}-remarks", lens, "\n  ".join(texts)) for lens, texts in said]

    def is_review(self, reply: str, *, cites: bool, small: bool) -> bool:
        """Whether a reply takes any stand on the target. It `cites` if it names a real line."""
        speech = read_speech(reply)
        passages = list(self._passages(speech.body))
        if cites or any(passage.id for passage in passages):
            return True
        listed = any(passage.marker for passage in passages)
        # A small model is asked for a list, and for no support.
        stand = speech.support not in (None, _UNDECIDED) or (
            listed and (small or speech.support is not None)
        )
        takes_stand = stand or speech.badge or _NO_OBJECTION.search(speech.body)
        return bool(takes_stand) and not _REFUSAL.search(speech.body)

    def hear(self, turn: Turn) -> None:
        body = _without_quotations(turn)
        if turn.failed:
            return self._remark(turn, body)
        passages = list(self._passages(body))
        named = any(passage.id for passage in passages)
        content = bool(_NO_OBJECTION.search(body)) or (turn.support or 0) > _UNDECIDED
        all_object = turn.round == 1 and not (named or content)
        if all_object and body.strip() and not any(passage.marker for passage in passages):
            return self._raise(turn.seat, body.strip())
        # Ids that were given come first, so that none of them is taken by an item without one.
        for passage in sorted(passages, key=lambda passage: passage.lens != turn.seat):
            # The task's parts are numbered, and so may be the parts of its answer.
            listed = passage.marker and (all_object or not passage.marker[0].isdigit())
            if passage.id:
                self._hear_named(turn, passage)
            elif listed and not (_MARK.match(passage.text) or _NO_OBJECTION.match(passage.text)):
                self._raise(turn.seat, passage.text)
            else:
                self._remark(turn, passage.text)

    def _hear_named(self, turn: Turn, item: _Passage) -> None:
        mark, objection = _MARK.match(item.text), self.objections.get(item.id)
        status, words = (mark.lastgroup or "", item.text[mark.end() :]) if mark else ("", item.text)
        if turn.round > 1 and item.lens != turn.seat:  # Nobody can drop another's objection.
            self._remark(turn, words and f"On {item.id}: {words}")
        elif objection is None and item.lens == turn.seat:
            self.objections[item.id] = Objection(item.id, item.lens, words, status or "raised")
        elif objection is None or turn.round == 1:
            self._raise(turn.seat, item.text)
        else:
            objection.status = status or objection.status
            if objection.stands and words:
                objection.text += f"\n  → {words}"
        if turn.seat == item.lens and not self.objections[item.id].stands:
            self._remark(turn, words and f"On dropping {item.id}: {words}")

    def _raise(self, lens: str, text: str) -> None:
        key = next(f"{lens}-{n}" for n in count(1) if f"{lens}-{n}" not in self.objections)
        self.objections[key] = Objection(key, lens, text)

    def _remark(self, turn: Turn, text: str) -> None:
        if text.strip():
            self._remarks.setdefault(turn.seat, []).append(f"(round {turn.round}) {text.strip()}")

    def _passages(self, body: str) -> Iterator[_Passage]:
        """The whole body, in order."""
        lines = body.split("\n")
        prose, passage, indent = dict(prose_lines(lines)), _Passage(""), 0
        for index, line in enumerate(lines):
            marker = LIST_MARKER.match(line) if index in prose else None
            words = line[marker.end() :] if marker else line
            found = _ID.match(words) if index in prose else None
            lens = self._lenses.get(_plain(found["lens"]), "") if found else ""
            in_item = passage.marker or passage.id
            nested = in_item and marker and len(marker["indent"]) > indent and not lens
            if lens or (marker and not nested):
                yield passage
                indent = len(marker["indent"]) if marker else 0
                passage = _Passage(words, marker["marker"] if marker else "")
                if found and lens:
                    key = f"{lens}-{int(found['number'])}"
                    passage = _Passage(words[found.end() :], passage.marker, lens, key)
            elif line.strip():
                set_apart = index in prose and not (line[0].isspace() or lines[index - 1].strip())
                if in_item and passage.text and set_apart:
                    yield passage
                    passage = _Passage("")
                passage.text = f"{passage.text}\n{line}".strip()
        yield passage


def _without_quotations(turn: Turn) -> str:
    """A blockquote that was traced to nobody is the lens's own."""
    lines = read_speech(turn.text).body.split("\n")
    quoted = {n for q in turn.quotes if q.verified for n in range(q.line, q.line + q.lines)}
    return "\n".join("" if n in quoted else line for n, line in enumerate(lines))


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", fold(name))
