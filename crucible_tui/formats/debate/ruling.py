"""A debate's ruling, and what code checks in it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta

from crucible_tui.core.floor import Reading
from crucible_tui.core.messages import Message
from crucible_tui.core.quotations import Source, locate, quotable_text
from crucible_tui.core.records import Turn
from crucible_tui.core.speech import LABEL_TAG, LABELS
from crucible_tui.core.text import fold
from crucible_tui.formats.shared.parts import Cited, Part, ReviewDays, Upper, Words
from crucible_tui.formats.shared.rulings import JsonReader, ensure_minority, find_object

ENOUGH_EVIDENCE = 3
_PLAIN_VERDICTS = {
    "yes": "RECOMMEND",
    "no": "REJECT",
    "only on conditions": "CONDITIONAL",
    "unknown": "UNCERTAIN",
}


class Topic(Part):
    restated: Words


class TopicReader(JsonReader):
    model = Topic
    essential = "restated"


class Evidence(Cited, kw_only=True):
    label: Annotated[Literal["FACT", "ESTIMATE", "OPINION", "UNCERTAIN"], Upper]


class Evolution(Part):
    changed: str
    converged: str
    contested: str


class DebateRuling(Part):
    verdict: Annotated[Literal["RECOMMEND", "REJECT", "CONDITIONAL", "UNCERTAIN"], Upper]
    reasoning: Words
    evidence: Annotated[list[Evidence], Meta(min_length=ENOUGH_EVIDENCE)]
    counter_argument: Words
    preconditions: list[str]
    evolution: Evolution
    minority: Cited
    prediction: Words
    review_in_days: ReviewDays


class DebateReader(JsonReader):
    model = DebateRuling
    prose_field = "reasoning"

    def __init__(self, speeches: Sequence[Turn]) -> None:
        self._speeches = speeches

    def check(self, reading: Reading, ruling: dict[str, Any], sources: Sequence[Source]) -> None:
        verified = [piece for piece in ruling["evidence"] if piece["verified"]]
        for piece in verified:
            # A point is never shown as firmer than its speaker held it.
            own = _label_in(next(s for s in sources if s.id == piece["source"]), piece["quote"])
            piece["label"] = max(piece["label"], own or piece["label"], key=LABELS.index)
        if unverified := len(ruling["evidence"]) - len(verified):
            reading.marks.append(Message.of("mark.unverified", count=unverified))
        firm = {fold(p["quote"]) for p in verified if p["label"] in ("FACT", "ESTIMATE")}
        if ruling["verdict"] in ("RECOMMEND", "REJECT") and len(firm) < ENOUGH_EVIDENCE:
            ruling["thin"] = True
            reading.marks.append(Message.of("mark.thin", count=len(firm)))
        ensure_minority(reading, ruling, self._speeches)

    def last_resort(self, reply: str, sources: Sequence[Source]) -> Reading:
        ruling = self.sound_parts({"verdict": "UNCERTAIN", "reasoning": reply})
        reading = Reading(ruling, marks=[Message.of("mark.no_verdict")])
        ensure_minority(reading, ruling, self._speeches)
        return reading


class PlainDebateReader(DebateReader):
    """For a small model, which reasons first and then answers in plain words.

    Asked for the verdict first, or by its name, it says RECOMMEND whatever was argued.
    """

    @property
    def schema(self) -> dict[str, Any]:
        schema = super().schema
        rest = {key: part for key, part in schema["properties"].items() if key != "verdict"}
        first = {"reasoning": rest["reasoning"], "answer": {"enum": list(_PLAIN_VERDICTS)}}
        return schema | {"properties": first | rest, "required": list(first | rest)}

    def found_in(self, reply: str) -> dict[str, Any]:
        found = find_object(reply, "answer")
        verdict = _PLAIN_VERDICTS.get(str(found.get("answer")))
        return found | {"verdict": verdict} if verdict else super().found_in(reply)


def _label_in(source: Source, quote: str) -> str | None:
    text = quotable_text(source.text, source.seat)
    start = next((span[0] for span in locate(quote, text)), 0)
    labels = LABEL_TAG.findall(text, text.rfind("\n", 0, start) + 1, start)
    return labels[-1].upper() if labels else None
