"""The steps of a debate."""

from __future__ import annotations

from msgspec import Struct, field

from crucible_tui.core import limits
from crucible_tui.core.floor import Cue, Floor
from crucible_tui.core.lane import Shape
from crucible_tui.core.messages import Halt, Message
from crucible_tui.core.prompt import Material
from crucible_tui.core.questions import ANOTHER_ROUND, TO_VERDICT, Answer, Field, Form, NextMove
from crucible_tui.core.records import Badge, Seat, Turn
from crucible_tui.core.speech import LABELS
from crucible_tui.formats.debate.options import DebateOptions
from crucible_tui.formats.debate.ruling import DebateReader, PlainDebateReader, TopicReader
from crucible_tui.formats.debate.seats import (
    RULING_WORDS,
    SYNTHESIZER,
    USUAL_ROUNDS,
    first_option,
)
from crucible_tui.formats.shared.materials import all_said, background
from crucible_tui.formats.shared.prompts import prompt
from crucible_tui.formats.shared.seats import gaps, shuffled, speakers


async def run(floor: Floor) -> None:
    options = DebateOptions.of(floor.brief)
    debate = Debate(floor, options, floor.brief.question or await _find_topic(floor, options))
    move = Answer(ANOTHER_ROUND)
    while True:
        while move.choice == ANOTHER_ROUND:
            await debate.hold_round(move.values.get("argument"))
            move = await debate.next_move()
        await debate.rule()
        # The user can come back from the verdict to argue another round.
        if not (encore := floor.move_after_ruling(len(debate.rounds))):
            return
        move = encore


async def _find_topic(floor: Floor, options: DebateOptions) -> str:
    conversation = [Material("The conversation", options.conversation)]
    task = prompt(floor, "debate/topic", floor.seats[SYNTHESIZER], conversation)
    found = await floor.consult(Cue("intake", 0, SYNTHESIZER, task, words=60), TopicReader())
    if found.ruling is None:
        raise Halt(Message.of("halt.topic"), *filter(None, [found.error]))
    topic = Field("topic", Message.of("form.topic.field"), found.ruling["restated"], required=True)
    answer = await floor.ask(Form("debate/topic", "topic", ("start",), fields=(topic,)))
    question = limits.check_length(answer.values["topic"])
    floor.report(question=question)
    floor.notice(Message.of("notice.topic", topic=question))
    return question


class Debate(Struct):
    floor: Floor
    options: DebateOptions
    question: str
    rounds: list[list[Turn]] = field(default_factory=list)
    arguments: list[Turn] = field(default_factory=list)
    converged_at: int | None = None

    async def hold_round(self, argument: str | None) -> None:
        new = self.floor.argue(len(self.rounds), argument) if argument else None
        self.arguments += [new] if new else []
        if not self.rounds and (option := first_option(self.question)):
            self.floor.notice(Message.of("notice.either_or", option=option))
        cues = [self._cue(seat, new) for seat in speakers(self.floor.seats.values())]
        self.rounds.append(await self.floor.all_speak(cues))
        if self._rounds_held_firm() >= 2 and self.converged_at is None:
            self.converged_at = len(self.rounds)
            self.floor.report(converged_at=self.converged_at)
            self.floor.notice(Message.of("notice.converged", round=self.converged_at))

    def _cue(self, seat: Seat, new_argument: Turn | None) -> Cue:
        """A seat reads the last round, the user's arguments and its own opening, and no more."""
        number, previous = len(self.rounds) + 1, self.rounds[-1] if self.rounds else []
        opening = [turn for turn in self.rounds[0] if turn.seat == seat.id] if number > 2 else []
        heard = all_said(self.floor, [*previous, *self.arguments, *opening])
        phase = "rebuttal" if previous else "opening"
        task = prompt(
            self.floor,
            f"debate/{phase}",
            seat,
            [*background(self.floor, self.question), *heard],
            round=number,
            either_or=bool(first_option(self.question)),
            gaps=gaps(previous),
            must_answer=new_argument is not None and new_argument.to in (None, seat.id),
            overheard=new_argument is not None and new_argument.to not in (None, seat.id),
        )
        shape = Shape(badge=number > 1, support=True, labels=LABELS)
        return Cue(phase, number, seat.id, task, seat.persona.words[1], shape)

    def _rounds_held_firm(self) -> int:
        firm = [all(turn.badge is Badge.MAINTAINED for turn in turns) for turns in self.rounds]
        return firm[::-1].index(False)  # Round 1 has no badges, so there is always one.

    async def next_move(self) -> Answer:
        brief, held, firm = self.floor.brief, len(self.rounds), self._rounds_held_firm()
        if (planned := brief.arguments.get(held, "")) or held < brief.kept_rounds:
            return Answer(ANOTHER_ROUND, {"argument": planned})
        if self.options.mode == "quick" or held >= (brief.rounds or limits.ROUNDS):
            return Answer(TO_VERDICT)
        enough = firm >= 2 or held >= (brief.rounds or USUAL_ROUNDS)
        move = NextMove(
            held,
            converged=firm == 2,
            unattended=TO_VERDICT if enough else ANOTHER_ROUND,
        )
        return await self.floor.ask(move)

    async def rule(self) -> None:
        kind = PlainDebateReader if self.floor.seats[SYNTHESIZER].small else DebateReader
        reader = kind([turn for turns in self.rounds for turn in turns])
        first = await self.floor.rule(self._synthesis(nth=1), reader)
        if self.options.double_check and first.ruling:
            second = (await self.floor.consult(self._synthesis(nth=2), reader)).ruling
            was, now = first.ruling["verdict"], second["verdict"] if second else None
            result = "unchecked" if now is None else "held" if now == was else "flipped"
            self.floor.report(double_check={"round": first.round, "result": result, "verdict": now})
            self.floor.notice(Message.of(f"notice.{result}", first=was, verdict=now or was))

    def _synthesis(self, nth: int) -> Cue:
        history: list[Turn] = []
        for number, turns in enumerate(self.rounds, 1):
            # The double check reads each round backwards. The rounds keep their order in time.
            history += shuffled(self.floor, turns)[:: 1 if nth == 1 else -1]
            history += [argument for argument in self.arguments if argument.round == number]
        task = prompt(
            self.floor,
            "debate/verdict",
            self.floor.seats[SYNTHESIZER],
            [*background(self.floor, self.question), *all_said(self.floor, history)],
            either_or=bool(first_option(self.question)),
            gaps=gaps(history),
        )
        return Cue("verdict", len(self.rounds), SYNTHESIZER, task, RULING_WORDS, nth=nth)
