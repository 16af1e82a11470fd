"""A turn in a worktree. An agent edits it by itself; a plain model is given the tool loop."""

from __future__ import annotations

from functools import partial

from crucible_tui.core.floor import Cue, Job
from crucible_tui.core.lane import Lane, LaneError, WorkDir
from crucible_tui.core.records import Turn
from crucible_tui.engine.caller import Caller
from crucible_tui.engine.code_workspace import LiveCodeWorkspace
from crucible_tui.engine.session import LiveTurn, Session
from crucible_tui.engine.tool_loop import ToolLoop
from crucible_tui.engine.turns import ended


async def work(
    session: Session,
    workspace: LiveCodeWorkspace,
    caller: Caller,
    lane: Lane,
    cue: Cue,
    job: Job,
    live: LiveTurn,
) -> Turn:
    work_dir = WorkDir(await workspace.worktree(live, job), partial(workspace.permit, live))
    try:
        if lane.info.kind in ("acp", "command"):
            reply = await caller.call(lane, cue, live, work_dir)
        else:
            earlier = workspace.holds_earlier_work(live)
            reply = await ToolLoop(
                session, workspace, caller, lane, cue, live, work_dir, earlier
            ).run()
    except LaneError:
        await workspace.collect(live)
        raise
    if not job.read_only:
        await workspace.collect(live)
    elif not reply.text:
        raise LaneError("empty")
    status = "truncated" if reply.truncated else "done"
    return ended(live, cue, lane, status=status, text=reply.text, usage=reply.usage)
