"""A turn in a worktree. An agent edits it by itself; a plain model is given the tool loop."""

from __future__ import annotations

import asyncio
from functools import partial

from msgspec.structs import replace

from crucible_tui.core.floor import Cue, Job
from crucible_tui.core.lane import Lane, LaneError, WorkDir
from crucible_tui.core.records import Turn
from crucible_tui.engine.caller import Caller
from crucible_tui.engine.code_workspace import LiveCodeWorkspace
from crucible_tui.engine.session import LiveTurn, Session
from crucible_tui.engine.tool_loop import ToolLoop
from crucible_tui.engine.turns import ended
from crucible_tui.engine.worktree_tools import GuidedWorktreeTools, WorktreeTools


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
        if lane.info.capabilities.edits_files:
            reply = await caller.call(lane, cue, live, work_dir)
        else:
            place = (workspace, work_dir, live.seat, job.read_only)
            earlier, limits = workspace.holds_earlier_work(live), workspace.run_limits
            tools = (
                GuidedWorktreeTools(*place, earlier, session.state.brief.question)
                if lane.info.capabilities.guided
                else WorktreeTools(*place, earlier)
            )
            seen = await asyncio.to_thread(tools.first_look)
            prompt = replace(cue.prompt, materials=(*cue.prompt.materials, *seen))
            loop = ToolLoop(session, caller, lane, live, tools, limits.max_steps, limits.max_cost)
            reply = await loop.run(replace(cue, prompt=prompt))
    except LaneError:
        await workspace.collect(live)
        raise
    if not job.read_only:
        await workspace.collect(live)
    elif not reply.text:
        raise LaneError("empty")
    status = "truncated" if reply.truncated else "done"
    return ended(live, cue, lane, status=status, text=reply.text, usage=reply.usage)
