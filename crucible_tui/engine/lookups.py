"""Gives a seat passages of the searched files, and lets it look up more before it speaks.

Every passage is logged before it is shown, so a resumed turn asks for none of them again.
"""

from __future__ import annotations

import asyncio
import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice

import msgspec
from msgspec.structs import replace

from crucible_tui.core.chat import Tool, ToolCall
from crucible_tui.core.events import LocalRecord, LookedUp, Reported, Tried
from crucible_tui.core.evidence import PASSAGES_FOUND, PASSAGES_GIVEN, Searchable
from crucible_tui.core.floor import Cue
from crucible_tui.core.lane import Lane, LaneError
from crucible_tui.core.messages import CrucibleError, Halt
from crucible_tui.core.prompt import Material
from crucible_tui.core.quotations import locate
from crucible_tui.core.records import USER, ContextFile, Turn
from crucible_tui.core.state import from_log
from crucible_tui.core.text import clean, one_line
from crucible_tui.core.text_calls import calls_in
from crucible_tui.engine.caller import Caller, Reply
from crucible_tui.engine.code_workspace import LiveCodeWorkspace
from crucible_tui.engine.session import LiveTurn, Session

# What a session can look things up in now: its attached files first, then any repository.
Searched = Callable[[], list[Searchable]]
_SEARCH = Tool(
    "search",
    "Finds passages in the user's long files or repository. It matches words, so use those that"
    " the file would use, in its language.",
    {"query": "a few words"},
)
_READ = Tool(
    "read",
    "Shows a few passages of one such file, from a place in it.",
    {"source": "the file's name or path"},
    {"at": 'a place such as "page 3", "line 40" or "sheet Fees, row 2"'},
)
_TOOLS = (_SEARCH, _READ)
_MAY_LOOK = (
    "Before you answer you may use the search and read tools, {left} more times at most. Look for"
    " what your own case turns on and the passages above don't settle. When you have enough, write"
    " your answer."
)
_NO_MORE = "You can look up nothing more. Write your answer now."
_BROKEN = ToolCall("", "")
_MOST_CARRIED = 12
# A longer reply is a speech, even if it quotes something that looks like a call.
_LONGEST_CALL = 600


def _as_material(passage: ContextFile, priority: int) -> Material:
    text = passage.text or ""
    first, last = passage.place_at(0), passage.place_at(len(text))
    title = f"Passage of {passage.name}, {first if first == last else f'{first} to {last}'}"
    if passage.code:  # It is cited by its line numbers, and not quoted.
        lines = enumerate(text.split("\n"), first.line or 1)
        return Material(title, "\n".join(f"{n} | {line}" for n, line in lines), priority=priority)
    return Material(title, text, priority=priority, file=passage)


def _with_passages(cue: Cue, passages: Iterable[ContextFile], at: int, priority: int) -> Cue:
    materials = list(cue.prompt.materials)
    for passage in passages:
        new = _as_material(passage, priority)
        if all((material.title, material.text) != (new.title, new.text) for material in materials):
            materials.insert(at, new)
            at += 1
    return replace(cue, prompt=replace(cue.prompt, materials=tuple(materials)))


def _listings(cue: Cue) -> list[int]:
    return [n for n, material in enumerate(cue.prompt.materials) if material.search_for is not None]


class Lookups:
    """Acts on a cue whose prompt tells of searched files. Any other passes through unchanged."""

    def __init__(
        self,
        session: Session,
        caller: Caller,
        searched: Searched,
        workspace: LiveCodeWorkspace | None,
    ) -> None:
        self._session, self._state = session, session.state
        self._caller, self._searched, self._workspace = caller, searched, workspace
        # Seats that start together want the same passages, and one search will do.
        self._searching = asyncio.Lock()

    async def given(self, cue: Cue) -> Cue:
        """With the passages that fit the question best, and those that the talk has turned on."""
        if not (places := _listings(cue)):
            return cue
        state, materials = self._state, cue.prompt.materials
        heard = [turn for m in materials if (turn := state.turns.get(m.turn or ""))]
        shared = list(state.brief.code_around)
        later = self._quoted_in(heard) + self._read_before(cue.seat)
        if question := materials[places[0]].search_for:
            shared += await self._best(question, PASSAGES_GIVEN)
            for argument in [turn.text for turn in heard if turn.seat == USER][-1:]:
                later += await self._best(argument, PASSAGES_FOUND)
            self._report_opened()
        cue = _with_passages(cue, shared, places[0] + 1, priority=0)
        return _with_passages(cue, later, len(cue.prompt.materials), priority=0)

    def _quoted_in(self, turns: list[Turn]) -> list[ContextFile]:
        names = {file.name for file in self._state.brief.context}
        quotes = [quote for turn in turns for quote in turn.quotes if quote.place]
        holders = (
            (
                one
                for one in self._state.passages
                if quote.source == one.name in names and locate(quote.text, one.text or "")
            )
            for quote in quotes[-_MOST_CARRIED:]
        )
        return [passage for found in holders for passage in islice(found, 1)]

    def _read_before(self, seat: str) -> list[ContextFile]:
        """A lens keeps the code that it has read, and the judge of a review gets that of all."""
        state = self._state
        read = state.passages if state.seats[seat].rules else state.looked_up_by(seat)
        return [one for one in read if one.code and state.brief.repository][-_MOST_CARRIED:]

    async def _best(self, query: str, limit: int) -> list[ContextFile]:
        # A fork keeps these records, and may have other files.
        digests = " ".join(file.digest for file in self._state.brief.context)
        key = "best/" + hashlib.sha256(f"{digests}\n{query}".encode()).hexdigest()[:16]
        async with self._searching:
            if key not in self._state.lookups:
                found = await _in_thread(_search, self._searched()[:1], query, limit)
                # A question may share no word with the files, as when their languages differ.
                found = found or await _in_thread(self._openings, limit)
                self._session.append(LookedUp(key, found))
        return self._state.lookups[key].passages

    def _openings(self, limit: int) -> list[ContextFile]:
        found = []
        for name in [file.name for file in self._state.brief.context if file.digest][:limit]:
            with suppress(ValueError):
                found += _read(self._searched()[:1], name, "")[:1]
        return found

    def _report_opened(self) -> None:
        files = [file for file in self._state.files if not (file.digest or file.code)]
        opened = sorted({file.name for file in files})
        if self._state.brief.has_searched_files and self._state.facts.get("opened") != opened:
            self._session.append(Reported({"opened": opened}))

    async def call(self, lane: Lane, cue: Cue, live: LiveTurn) -> tuple[Cue, Reply]:
        """The seat's answer, and its cue with all that it looked up."""
        state, done = self._state, list[str]()
        may_look = live.kind == "speech" or cue.reads is not None
        if not (may_look and state.brief.lookups and _listings(cue)) or state.seats[cue.seat].small:
            return cue, await self._caller.call(lane, cue, live)
        while True:
            left = state.brief.lookups - len(done)
            if (step := f"lookups/{live.id}/{len(done)}") not in state.records:
                reply = await self._caller.call(lane, _offered(cue, done, left), live)
                if not (calls := _calls_of(reply)):
                    return cue, reply
                self._session.append(Tried(live.id, reply.usage))
                if left <= 0:
                    raise LaneError("no_speech")
                self._session.append(LocalRecord(step, msgspec.to_builtins(calls[:left])))
            for call in from_log(state.records[step], list[ToolCall]) or [_BROKEN]:
                record = await self._once(f"{live.id}/{len(done)}", cue, call, live)
                done.append(f"{record.sought}: {record.outcome}")
                cue = _with_passages(cue, record.passages, len(cue.prompt.materials), priority=2)

    async def _once(self, key: str, cue: Cue, call: ToolCall, live: LiveTurn) -> LookedUp:
        query, source, at = (str(call.values.get(name) or "") for name in ("query", "source", "at"))
        sought = one_line(clean(", ".join(filter(None, (query, source, at)))), 200)
        live.doing.append(f"⌕ {sought}")
        if key in self._state.lookups:
            return self._state.lookups[key]
        sources, found = self._searched(), list[ContextFile]()
        if cue.reads is not None and self._workspace:
            sources.append(await self._workspace.files_with(cue.reads))
        try:
            if call.name == _SEARCH.name:
                found = await _in_thread(_search, sources, query, PASSAGES_FOUND)
            elif call.name == _READ.name:
                found = await _in_thread(_read, sources, source, at)
            else:
                raise ValueError("That was not a valid call. The tools are search and read.")
            places = "; ".join(f"{passage.name}, {passage.place_at(0)}" for passage in found)
            outcome = f"see the passages of {places}" if found else "nothing has those words"
        except ValueError as error:
            outcome = str(error)
        self._session.append(LookedUp(key, found, cue.seat, sought, outcome))
        self._report_opened()
        return self._state.lookups[key]


async def _in_thread(look: Callable[..., list[ContextFile]], *given: object) -> list[ContextFile]:
    try:
        return await asyncio.to_thread(look, *given)
    except CrucibleError as error:
        raise Halt(error.message) from error


def _search(sources: list[Searchable], query: str, limit: int) -> list[ContextFile]:
    return [passage for source in sources for passage in source.search(query, limit)]


def _read(sources: list[Searchable], name: str, at: str) -> list[ContextFile]:
    refusals = []
    for source in sources:
        try:
            return source.read(name, at)
        except ValueError as error:
            refusals.append(str(error))
    raise ValueError(" ".join(refusals) or "It can't be read any more.")


def _offered(cue: Cue, done: list[str], left: int) -> Cue:
    log = (Material("What you have looked up", "\n".join(done), priority=2),) if done else ()
    prompt = replace(
        cue.prompt,
        materials=(*cue.prompt.materials, *log),
        tools=_TOOLS if left > 0 else (),
        task=f"{cue.prompt.task}\n\n{_MAY_LOOK.format(left=left) if left > 0 else _NO_MORE}",
    )
    # A reply that is held to a schema can't be a call.
    return replace(
        cue, prompt=prompt, shape=replace(cue.shape, schema=None) if left > 0 else cue.shape
    )


def _calls_of(reply: Reply) -> list[ToolCall]:
    if reply.calls or len(reply.text) > _LONGEST_CALL:
        return list(reply.calls)
    written = calls_in(reply.text, _TOOLS)
    return [_BROKEN] if written is None else written
