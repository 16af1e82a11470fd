"""What the four moves are given: a rubric, lanes and limits."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Literal

from msgspec import Struct

from crucible_tui.core.messages import CrucibleError, Message
from crucible_tui.core.records import Brief, Persona, Seat
from crucible_tui.core.speech import LIST_MARKER
from crucible_tui.core.state import State
from crucible_tui.formats.base import ExpectedCall, Format, Role, options_of
from crucible_tui.formats.shared.table import numbered

JUDGE = "judge"
FEWEST_CRITERIA, MOST_CRITERIA = 3, 7
USUAL_CAP, HARD_CAP = 2, 3
RULING_WORDS = 500
_BY_BUILD = re.compile(r"(?i)(?:build|빌드)\s*:|[\[(](?:build|빌드)[\])]")
# Front matter, a comment, and both kinds of heading. "#12 is fixed" is none of them.
_NO_CRITERION = re.compile(
    r"\A---\n(?:\w+:.*\n)+---$|<!--(?s:.*?)-->|^[ \t]*#(?!\d).*|\A\s*\w.*\n-{3,}$|^.+\n={3,}$",
    re.MULTILINE,
)
# An executor reads and writes far more than it says, in many steps. These are rough.
_WORK_READS, _WORK_WRITES, _DIFF_WORDS = 15_000, 1500, 1500


class Options(Struct):
    """`lanes` are the executors'. An empty name leaves the choice to the usual rules."""

    criteria: list[str]
    lanes: list[str] = []
    judge: str | None = None
    cap: int = USUAL_CAP
    scope: list[str] = []
    verify: list[str] = []
    setup: list[str] = []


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


def check(brief: Brief, seats: Sequence[Seat]) -> list[Message]:
    options = options_of(brief, Options)
    count = sum(bool(criterion.strip()) for criterion in options.criteria)
    if not FEWEST_CRITERIA <= count == len(options.criteria) <= MOST_CRITERIA:
        raise CrucibleError("error.rubric", count=count)
    if not 0 <= options.cap <= HARD_CAP:
        raise CrucibleError("error.cap", limit=HARD_CAP)
    if not options.verify and any(map(is_by_build, options.criteria)):
        raise CrucibleError("error.rubric_needs_verify")
    remarks = (
        [Message.of("notice.setup", commands="; ".join(options.setup))] if options.setup else []
    )
    verify = Message.of("notice.verify", commands="; ".join(options.verify))
    return [*remarks, verify if options.verify else Message.of("notice.no_verify")]


def cast_attempts(brief: Brief, personas: Mapping[str, Persona]) -> list[Role]:
    options = options_of(brief, Options)
    roles = [
        Role(f"p{number}", numbered(personas["attempt"], number), lane=lane)
        for number, lane in enumerate(options.lanes, 1)
    ]
    return [*roles, judge_of(roles, personas[JUDGE], options.judge)]


def judge_of(executors: Sequence[Role], persona: Persona, lane: str | None) -> Role:
    apart = tuple(role.id for role in executors)
    return Role(persona.id, persona, rules=True, lane=lane, apart_from=apart)


def work_call(seat: str) -> ExpectedCall:
    return ExpectedCall(seat, _WORK_READS, _WORK_WRITES)


def reading_call(seat: str, diffs: int = 1) -> ExpectedCall:
    return ExpectedCall(seat, diffs * _DIFF_WORDS, RULING_WORDS)


def _answer(state: State) -> Literal["yes", "no"]:
    return "yes" if state.facts.get("stop") == "pass" else "no"


code_move = partial(
    Format, flow_version=1, check=check, always_confirms=True, last_argument=0, answer=_answer
)
