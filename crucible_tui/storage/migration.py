"""Reads the events of an older log as today's. The file itself is never rewritten."""

from __future__ import annotations

import re
from contextlib import suppress

import msgspec

from crucible_tui.core import events
from crucible_tui.core.questions import Answer

# Version 1 had one type each for records, facts and notices, and told them apart by their keys.
_LOCAL_RECORDS = ("decision-log/", "transcript/", "delivery/", "steps/")
_MOVE = re.compile(r"debate/(move|encore)/([0-9]{1,9})")
_LOCAL_FACTS = ("transcript", "delivered")
_NOTICES: dict[str, type[events.Noticed]] = {
    "notice.similar": events.LocalNotice,
    "notice.existential": events.LocalNotice,
    "notice.unfinished_work": events.LocalNotice,
    "notice.worktree_left": events.LocalNotice,
    "notice.shortened": events.Warned,
    "notice.unread": events.Warned,
}


def from_version_1(event: events.Event) -> list[events.Event]:
    """A version-1 log that was resumed later ends in newer events, and those stay as they are."""
    match event:
        case events.Recorded(key, value) if key.startswith(_LOCAL_RECORDS):
            return [events.LocalRecord(key, value)]
        case events.Recorded(key, value) if move := _MOVE.fullmatch(key):
            with suppress(msgspec.ValidationError):
                answer = msgspec.convert(value, Answer)
                return [events.Moved(int(move[2]), answer, after_ruling=move[1] == "encore")]
        case events.Reported(facts) if local := {k: facts[k] for k in _LOCAL_FACTS if k in facts}:
            rest = {key: value for key, value in facts.items() if key not in local}
            return [*([events.Reported(rest)] if rest else []), events.LocalFacts(local)]
        case events.Noticed(notice) if notice.key in _NOTICES:
            return [_NOTICES[notice.key](notice)]
    return [event]
