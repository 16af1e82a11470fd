"""The sessions that a finished one leads to: the same again, or mending a review's blockers."""

from __future__ import annotations

from pathlib import Path

from crucible_tui.core.state import State
from crucible_tui.formats.code.setup import FEWEST_CRITERIA, MOST_CRITERIA
from crucible_tui.service.installation import Installation
from crucible_tui.service.preparing import default_rubric
from crucible_tui.service.request import SessionRequest

_KEPT_OPTIONS = ("base", "lenses", "criteria", "lanes", "judge", "cap", "scope")
_COMMANDS = ("verify", "setup")


def again(installation: Installation, state: State, *, own: bool) -> SessionRequest:
    """The same order, on the files as they are now. Only the user's `own` names files or lanes."""
    brief, kept = state.brief, _KEPT_OPTIONS + _COMMANDS if own else ("lenses", "criteria")
    return SessionRequest(
        brief.format,
        str(brief.options.get("source", brief.question)),
        {key: value for key, value in brief.options.items() if key in kept},
        seats={s.id: s.lane for s in state.table if own and brief.format in ("review", "relay")},
        context=tuple(Path(d.path) for d in brief.context if own and d.path),
        language=brief.language if brief.language in installation.locales.codes else None,
        rounds=brief.rounds,
    )


def blockers(state: State) -> list[str]:
    listed = ((state.ruling and state.ruling.ruling) or {}).get("blocking")
    return [
        " ".join(
            filter(None, [str(item.get("text")), item.get("verified") and f"({item.get('at')})"])
        )
        for item in (listed if isinstance(listed, list) else [])
        if isinstance(item, dict)
    ]


def fix_request(installation: Installation, state: State) -> SessionRequest:
    """A loop whose rubric is the blockers. No blocker is lost to the rubric's limits."""
    t, found = installation.locales[state.brief.language], blockers(state)
    if len(found) > MOST_CRITERIA:
        found[MOST_CRITERIA - 1 :] = ["; ".join(found[MOST_CRITERIA - 1 :])]
    criteria = [t("rubric.blocker", text=text) for text in found]
    criteria += default_rubric(installation, t.language)[1:][
        : max(FEWEST_CRITERIA - len(criteria), 0)
    ]
    return SessionRequest("loop", t("rubric.mend", target=state.question), {"criteria": criteria})
