"""A turn in a worktree. An agent edits it by itself; a plain model is given the tool loop."""

from __future__ import annotations

from functools import partial

from crucible_tui.core.floor import Cue, Job
from crucible_tui.core.lane import Lane, LaneError, Site
from crucible_tui.core.records import Turn
from crucible_tui.engine.calling import Caller
from crucible_tui.engine.session import LiveTurn, Session
from crucible_tui.engine.shop import LiveShop
from crucible_tui.engine.tool_loop import ToolLoop
from crucible_tui.engine.turns import ended


async def work(
    session: Session, shop: LiveShop, caller: Caller, lane: Lane, cue: Cue, job: Job, live: LiveTurn
) -> Turn:
    site = Site(await shop.worktree(live, job), partial(shop.permit, live))
    try:
        if lane.info.kind in ("acp", "command"):
            reply = await caller.call(lane, cue, live, site)
        else:
            earlier = shop.holds_earlier_work(live)
            reply = await ToolLoop(session, shop, caller, lane, cue, live, site, earlier).run()
    except LaneError:
        await shop.collect(live)
        raise
    if not job.read_only:
        await shop.collect(live)
    elif not reply.text:
        raise LaneError("empty")
    status = "truncated" if reply.truncated else "done"
    return ended(live, cue, lane, status=status, text=reply.text, usage=reply.usage)
