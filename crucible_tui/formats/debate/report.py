"""How a debate is shown."""

from __future__ import annotations

from functools import cached_property

from crucible_tui.core import limits
from crucible_tui.formats.debate.options import DebateOptions
from crucible_tui.formats.debate.ruling import DebateRuling
from crucible_tui.views import blocks as b
from crucible_tui.views.report import Report, Sections, bullets, prose


class DebateReport(Report[DebateRuling]):
    ruling_model = DebateRuling
    hues = {"RECOMMEND": "green", "REJECT": "red", "CONDITIONAL": "amber", "UNCERTAIN": "violet"}
    remarks = ("either_or",)
    beside = ("evolution", "prediction")

    @cached_property
    def mode(self) -> str | None:
        options = DebateOptions.readable_in(self.state.brief)
        return options.mode if options.chose("mode") else None

    @property
    def has_rounds(self) -> bool:
        return self.mode != "quick"

    @property
    def takes_arguments(self) -> bool:
        return self.mode == "participatory"

    def actions(self) -> dict[str, str]:
        more = self.state.last_round < limits.ROUNDS
        return {"another_round": "key.verdict.another_round"} if more else {}

    def reasoning(self, ruling: DebateRuling) -> str | None:
        return ruling.reasoning

    def prediction(self) -> tuple[str | None, int | None]:
        ruling = self.ruling or DebateRuling()
        return ruling.prediction, ruling.review_in_days

    def sections(self, ruling: DebateRuling) -> Sections:
        return {
            "evidence": [q for piece in ruling.evidence for q in self.quoted(piece, piece.label)],
            "counter_argument": prose(ruling.counter_argument),
            "preconditions": bullets(ruling.preconditions),
            "minority": self.quoted(ruling.minority),
            "evolution": [
                b.Line(str(words), self.t.name_of("ruling", name), bullet=True)
                for name, words in ruling.evolution or ()
                if words
            ],
            "prediction": self.prediction_blocks(ruling.prediction, ruling.review_in_days),
        }

    def checks(self) -> list[b.Line]:
        check, t = self.state.fact("double_check", dict[str, object]), self.t
        if not check or check.get("round") != self.state.last_round:
            return super().checks()
        first, second = (t.name_of("verdict", str(v)) for v in (self.verdict, check.get("verdict")))
        words = t(f"notice.{check.get('result')}", first=first, verdict=second)
        tone = "muted" if check.get("result") == "held" else "warn"
        return [b.Line(words, tone=tone), *super().checks()]
