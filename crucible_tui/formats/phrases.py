"""Plain-language starts: a phrase at the edge of the text picks the format."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from crucible_tui.core.messages import CrucibleError

_SLOT = re.compile(r"\{(\w+)\}")
# A letter, or either of two, written as a Korean particle is: 이(가).
_LETTER = re.compile(r"(.)(?:\((.)\))?")
_AFTER_PHRASE = r"(?:\s*[:：,—–]\s*|\s+-\s+|[.!?]*\s+|[.!?]*$)"
_FIRST_FLAG = re.compile(rf"(--[a-z]+){_AFTER_PHRASE}", re.IGNORECASE)
_LAST_FLAG = re.compile(r"(?<=\s)(--[a-z]+)$", re.IGNORECASE)
_WORDS_IN_A_NAME = 3
# Whether a value can fill a format's slot: (format, slot, value).
Fits = Callable[[str, str, str], bool]


class Start(Struct, frozen=True):
    """What a typed text asks for.

    `slots` hold what stood for `{persona}` and the like in the phrase. `flagged` says that the
    mode was named by a flag, as in `/crucible --pm`.
    """

    question: str
    format: str | None = None
    mode: str | None = None
    slots: dict[str, str] = field(default_factory=dict)
    flagged: bool = False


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
            else glue.join(
                space if one == " " else f"[{one}{other}]" if other else re.escape(one)
                for one, other in _LETTER.findall(part)
            )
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
        parts = re.split(r"\{\w+\}|.\(.\)", fixed)
        return max(("".join(part.lower().split()) for part in parts), key=len)

    def readings(self, text: str, flags: Iterable[str]) -> Iterator[tuple[str, dict[str, str]]]:
        """The question that is left if this phrase opens or closes the text, with its slots."""
        needs_mark = not (" " in self.text or "-" in self.text or self.is_request)
        openings = [rf"[/$]{self.pattern}{_AFTER_PHRASE}", rf"{self.pattern}(?:\s*[:：]\s*|[.!]*$)"]
        # "인생 결정을 미뤄도 될까?" is a question, so a phrase must end where a word does.
        openings += [] if needs_mark else [rf"{self.pattern}{_AFTER_PHRASE}"]
        openings += [rf"{self.pattern}\s+(?={flag}(?![\w-]))" for flag in flags if flag in text]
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


def _without_flags(text: str, flags: Mapping[str, str]) -> tuple[str, list[str]]:
    """The text without the flags at its two ends, and their modes. One in its midst is a word."""
    modes = []
    for find in (_FIRST_FLAG.match, _LAST_FLAG.search):
        while (match := find(text)) and (mode := flags.get(match[1].lower())):
            text = (text[: match.start()] + text[match.end() :]).strip()
            modes.append(mode)
    return text, modes


def _with_persona(start: Start, format_name: str, fits: Fits) -> Start:
    """Takes the name from the question, in `--solo economist: Raise prices?`."""
    for count in range(_WORDS_IN_A_NAME, 0, -1):
        name = rf"([\w-]+(?: [\w-]+){{{count - 1}}}){_AFTER_PHRASE}"
        if (match := re.match(name, start.question)) and fits(format_name, "persona", match[1]):
            rest = start.question[match.end() :]
            return replace(start, question=rest, slots={"persona": match[1]})
    return start


def read_start(
    text: str,
    languages: Iterable[Mapping[str, Any]],
    fits: Fits = lambda format_name, slot, value: False,
    flags: Mapping[str, Mapping[str, str]] | None = None,
) -> Start:
    """`languages` are locale tables. `flags` has, for each format, the mode that a flag names."""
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
        own = (flags or {}).get(phrase.format, {})
        bare, outer = _without_flags(text, own)
        for question, slots in phrase.readings(bare, own):
            if all(fits(phrase.format, slot, value) for slot, value in slots.items()):
                question, inner = _without_flags(question, own)
                modes = list(dict.fromkeys([*inner, *outer]))
                if modes[1:]:
                    raise CrucibleError("error.two_modes", modes=", ".join(modes))
                if not modes:
                    return Start(question, phrase.format, phrase.mode, slots)
                start = Start(question, phrase.format, modes[0], slots, flagged=True)
                # A mode whose own phrases name a persona may be followed by that name.
                kin = (p for p in phrases if (p.format, p.mode) == (phrase.format, start.mode))
                named = not slots and any("{persona}" in p.text for p in kin)
                return _with_persona(start, phrase.format, fits) if named else start
    return Start(text)
