"""A debate on the embedded lane, against its own requests sent straight to a fresh engine."""

import asyncio
import time
from functools import partial
from unittest import mock

import httpx

from crucible_tui.desk.desk import Desk
from crucible_tui.desk.orders import Order
from crucible_tui.desk.planning import make_plan
from crucible_tui.desk.sitting import Sitting, begin
from crucible_tui.lanes import embedded
from tests.bench import QUESTION
from tests.benchmarks.rig import clean_bench, medians

MODEL = "embedded:HuggingFaceTB/SmolLM2-135M-Instruct"


async def _timed(work, bodies):
    desk = Desk()
    try:
        await desk.lanes.download([MODEL], lambda progress: None)
        await desk.lanes[MODEL].ready()
        began = time.perf_counter()
        await work(desk, bodies)
        return time.perf_counter() - began
    finally:
        await desk.close()


async def _debate(desk, bodies, body_for=embedded.body_for):
    def seeded(request):
        bodies.append(body_for(request) | {"seed": 7})
        return bodies[-1]

    async def answer(question):
        return question.answer()

    bodies.clear()
    plan = make_plan(desk, Order(question=QUESTION, model=MODEL, rounds=2))
    sitting = Sitting(desk, begin(desk, plan), answer)
    with mock.patch.object(embedded, "body_for", seeded):
        assert await sitting.run() == "finished"
    sitting.close()


async def _straight(desk, bodies):
    lane = desk.lanes[MODEL]
    with httpx.Client(headers={"Authorization": f"Bearer {lane.key}"}, timeout=None) as client:
        for body in bodies:
            client.post(f"{lane.url}/chat/completions", json=body).raise_for_status()


def overhead():
    with clean_bench():
        bodies = []
        timed = (partial(lambda w: asyncio.run(_timed(w, bodies)), w) for w in (_debate, _straight))
        ours, straight = medians(1, *timed)
    yield "The embedded lane, against its engine", ours / straight, "×", 1.1, f"{ours:.0f} s"
