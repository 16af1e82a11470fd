"""The `--json` result. Scripts depend on it: keys may be added, and never renamed."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

from crucible_tui.core.events import LOG_VERSION, Began
from crucible_tui.core.records import Brief, Seat, Turn
from crucible_tui.core.state import State
from crucible_tui.storage.locales import Strings

SCHEMA = 1


def dumps(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"


def seats_as_data(seats: Iterable[Seat]) -> list[dict[str, str]]:
    return [
        {"id": seat.id, "lane": seat.lane, "model": seat.model, "family": seat.family}
        for seat in seats
        if not seat.benched
    ]


def _turn(turn: Turn, t: Strings) -> dict[str, Any]:
    return {
        "id": turn.id,
        "phase": turn.phase,
        "round": turn.round,
        "seat": turn.seat,
        "status": turn.status,
        "text": turn.text,
        "badge": turn.badge,
        "support": turn.support,
        "error": t.render(turn.error) if turn.error else None,
        "quotes": [
            {"text": q.text, "verified": q.verified, "source": q.source} for q in turn.quotes
        ],
        "citations": [{"text": c.text, "verified": c.verified} for c in turn.citations],
        "skipped": turn.skipped,
        "to": turn.to,
    }


def as_data(state: State, t: Strings) -> dict[str, Any]:
    usage, ruling = state.usage, state.ruling
    remarks = [*state.notices, *(ruling.faults if ruling else []), *state.reasons]
    notices = [t.render(remark, state.seats) for remark in remarks]
    notices += [
        t("caveat.absent", who=t.seat(gap.seat, state.seats), rounds=gap.round)
        for gap in state.gaps()
    ]
    notices += [t("caveat.small")] if any(seat.small for seat in state.table) else []
    result = {
        "schema": SCHEMA,
        "id": state.id,
        "format": state.brief.format,
        "status": state.status,
        "language": state.brief.language,
        "question": state.question,
        "seats": seats_as_data(state.table),
        "context": [document.name for document in state.brief.context],
        "turns": [_turn(turn, t) for turn in state.spoken()],
        "converged_at": state.facts.get("converged_at"),
        "ruling": ruling.ruling if ruling else None,
        "distinct_models": state.distinct_models(),
        "notices": notices,
        "usage": {
            "calls": usage.calls,
            "input_tokens": usage.input_tokens,
            "output_tokens": usage.output_tokens,
            "cost_usd": None if usage.cost_usd is None else round(usage.cost_usd, 8),
        },
        "transcript": state.facts.get("transcript"),
        "parent": state.began.parent,
    }
    if state.writes_code:
        patch = state.patch_of(state.facts.get("change"))
        result["diff"] = patch.data.decode(errors="replace") if patch else None
    return result | {key: value for key, value in state.facts.items() if key not in result}


def nothing_as_data(format_name: str, language: str, notices: list[str]) -> dict[str, Any]:
    """The result of a gate that had nothing to review, and so began no session."""
    began = Began(LOG_VERSION, "", 0, 0, Brief(format_name, "", language), [])
    empty = as_data(State(began), Strings(language, [], None))
    return empty | {"id": None, "status": "finished", "notices": notices}
