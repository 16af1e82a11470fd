"""A code move's worktrees, and the last step: its change reaching the user's repository."""

from __future__ import annotations

import re
from pathlib import Path

from msgspec.structs import replace

from crucible_tui.core.changes import Patch, Works
from crucible_tui.core.events import Recorded, Reported
from crucible_tui.core.messages import CrucibleError, Message, say
from crucible_tui.core.state import State
from crucible_tui.core.text import fold, one_line
from crucible_tui.desk.desk import Desk
from crucible_tui.engine.session import Session
from crucible_tui.formats.base import options_of
from crucible_tui.storage.paths import display
from crucible_tui.workspace.git import find_repository
from crucible_tui.workspace.patches import describe, file_safe
from crucible_tui.workspace.sweeping import sweep, trees_folder
from crucible_tui.workspace.workshop import Workshop

_INTENT, _DONE = "delivery/intent", "delivery/done"


def workshop_for(desk: Desk, session: Session) -> tuple[Workshop, Works]:
    """A session from elsewhere works on the repository that the user is in, whatever it names."""
    works = options_of(session.state.brief, Works)
    own = desk.store.made_here(session.path) and works.repository
    repository = find_repository(Path(works.repository) if own else Path.cwd())
    folder = session.path.parent
    trees = trees_folder(desk.paths, folder.name)
    began = session.state.began
    keeps_rounds = own and began.forked_after and began.parent
    parent = desk.store.path_of(began.parent or "").parent if keeps_rounds else None
    return Workshop(repository, folder, trees, works.setup, works.time_limit, parent), works


def on_offer(state: State) -> Patch:
    """The accepted change, unless the user has it already."""
    accepted = state.status == "finished" and state.facts.get("stop") == "pass"
    if not accepted or _DONE in state.records:
        return Patch()
    change = str(state.facts.get("change"))
    return replace(
        state.patch_of(change), file=f"patches/{file_safe(change.partition('/')[2])}.patch"
    )


def branch_for(state: State) -> str:
    return "crucible/" + (re.sub(r"[\W_]+", "-", fold(state.question))[:40].strip("-") or "change")


async def deliver(desk: Desk, session: Session, branch: str | None = None) -> Message:
    """Apply the change to the working tree or, given a `branch`, commit it there."""
    state, (workshop, _) = session.state, workshop_for(desk, session)
    patch, tried = on_offer(state), state.records.get(_INTENT)
    # The user agreed to the text, and in a log from elsewhere the bytes could be anything.
    if describe(patch.data, "").diff != patch.diff:
        raise CrucibleError("error.patch_not_as_shown")
    session.append(Recorded(_INTENT, "commit" if branch else "apply"))
    if branch:
        branch = await workshop.commit(patch, branch, one_line(state.question, 72))
    elif not (tried == "apply" and await workshop.is_applied(patch)):
        await workshop.apply(patch)
    session.append(Recorded(_DONE, True), Reported({"delivered": branch or True}))
    return say("code.committed", branch=branch) if branch else say("code.applied")


async def clear_leftovers(desk: Desk) -> list[Message]:
    """Save and remove the worktrees of a run that was killed."""
    return [say("notice.unfinished_work", file=display(file)) for file in await sweep(desk.paths)]
