"""Plain-language starts: a phrase at the edge of the text picks the format."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from msgspec import Struct, field

_SLOT = re.compile(r"\{(\w+)\}")
_AFTER_PHRASE = r"(?:\s*[:：,—–]\s*|\s+-\s+|[.!?]*\s+|[.!?]*$)"


class Start(Struct, frozen=True):
    """`slots` hold what stood for `{persona}` and the like in the phrase."""

    question: str
    format: str | None = None
    mode: str | None = None
    slots: dict[str, str] = field(default_factory=dict)


class _Phrase(Struct, frozen=True):
    format: str
    mode: str | None
    text: str
    language: Mapping[str, Any]

    @property
    def pattern(self) -> str:
        text, ending = self.text, ""
        stem, polite = self.language.get("language.request"), self.language.get("language.polite")
        if stem and polite and text.endswith(stem):
            text, ending = text.removesuffix(stem), rf"\s*(?:{polite})"
        # Where phrases end in a request, as Korean ones do, their spacing is free too.
        glue, space = (r"\s*", r"\s*") if ending else ("", r"\s+")
        parts = [
            rf"(?P<{part}>[^\s:,][^:,\n]{{0,40}}?)"
            if index % 2
            else glue.join(space if letter == " " else re.escape(letter) for letter in part)
            for index, part in enumerate(_SLOT.split(text))
        ]
        return "".join(parts).replace(r"\s*\s*\s*", r"\s*") + ending

    @property
    def is_request(self) -> bool:
        return self.text.endswith(self.language.get("language.request") or "\0")

    @property
    def telltale(self) -> str:
        """Letters that a text with this phrase holds too, once its spaces are taken out."""
        fixed = self.text.removesuffix(self.language.get("language.request") or "")
        return max(("".join(part.lower().split()) for part in _SLOT.split(fixed)[::2]), key=len)

    def readings(self, text: str) -> Iterator[tuple[str, dict[str, str]]]:
        """The question that is left if this phrase opens or closes the text, with its slots."""
        needs_mark = not (" " in self.text or "-" in self.text or self.is_request)
        openings = [rf"/{self.pattern}{_AFTER_PHRASE}", rf"{self.pattern}(?:\s*[:：]\s*|[.!]*$)"]
        # "인생 결정을 미뤄도 될까?" is a question, so a phrase must end where a word does.
        openings += [] if needs_mark else [rf"{self.pattern}{_AFTER_PHRASE}"]
        for opening in openings:
            if match := re.match(opening, text, re.IGNORECASE):
                yield text[match.end() :].strip(), match.groupdict()
        if finished := self.language.get("language.sentence_end"):
            tail = max(0, len(text) - 120)
            for edge in re.finditer(r"(?<=[\s.?!,])(?=\S)", text[tail:]):
                before, closing = text[: tail + edge.start()].rstrip(), text[tail + edge.start() :]
                if match := re.fullmatch(rf"{self.pattern}[\s.!?~]*", closing):
                    if re.search(finished, before[-20:]):
                        yield before.rstrip(","), match.groupdict()
                    elif self.is_request:
                        yield text, match.groupdict()  # It is the sentence's own verb.


def read_start(
    text: str,
    languages: Iterable[Mapping[str, Any]],
    fits: Callable[[str, str, str], bool] = lambda format_name, slot, value: False,
) -> Start:
    """`languages` are locale tables. `fits` says whether a value can fill a format's slot."""
    text = text.strip()
    phrases = [
        _Phrase(key.split(".")[1], ".".join(key.split(".")[2:]) or None, phrase.strip(), table)
        for table in languages
        for key, listed in table.items()
        if key.startswith("phrases.")
        for phrase in listed
    ]
    squeezed = "".join(text.lower().split())
    for phrase in sorted(phrases, key=lambda phrase: -len(_SLOT.sub("", phrase.text))):
        # Compiling every pattern would cost more than the rest of a start.
        if phrase.telltale not in squeezed:
            continue
        for question, slots in phrase.readings(text):
            if all(fits(phrase.format, slot, value) for slot, value in slots.items()):
                return Start(question, phrase.format, phrase.mode, slots)
    return Start(text)
