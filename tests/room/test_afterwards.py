"""Replay, the library, the journal and the settings, by keyboard alone."""

from pathlib import Path

import pytest

from crucible_tui.storage.session_log import read_log
from crucible_tui.ui.keys import _JAMO
from tests.scenes import story
from tests.scenes.afterwards import LOGS, past_debate
from tests.scenes.camera import dialog

LAYOUTS = pytest.mark.parametrize("layout", [{}, _JAMO], ids=["latin", "korean"])


def replaying(bench, file=None):
    return bench.room(first=lambda app: app.replay(read_log(file or bench.logs[0]), alone=True))


@LAYOUTS
async def test_every_replay_key(bench, layout):
    await past_debate(bench, "en")
    calls, before = len(bench.asked), bench.logs[0].read_bytes()
    async with replaying(bench) as visitor:

        async def after(*keys):
            await visitor.press(*(layout.get(key, key) for key in keys))
            return visitor.app.screen.position + 1

        await visitor.sees("Replay 1/8")
        assert [await after(k) for k in ("l", "right", "h", "left", "left")] == [2, 3, 2, 1, 1]
        assert [await after(k) for k in ("]", "[", "end", "g", "G", "home")] == [7, 3, 8, 1, 8, 1]
        assert "SHIFTED" not in visitor.text and "62" not in visitor.text
        assert [await after("c") for _ in range(3)] == [5, 7, 5]
        assert "PARTIALLY CONCEDED" in visitor.text and "SHIFTED" not in visitor.text

        assert await after("enter") == 2
        assert visitor.app.screen.marks == ("Building it takes two engineers for a year",)
        assert await after("backspace") == 5

        await visitor.press("/")
        await visitor.send("NOBODY EVER")
        assert [await after(), await after("n"), await after("p")] == [7, 2, 7]
        await after("y")
        assert "That decides the order" in visitor.app.clipboard
        await after("tab", "z")
        assert "Optimist" in visitor.text and "scripted-c" not in visitor.text
        await after("z", "g", "+", "+", "+", "+", "space")
        await visitor.sees("Replay 8/8")

        for key, screen in (("v", "VerdictScreen"), ("?", "HelpDialog"), ("f", "ForkDialog")):
            await visitor.press(layout.get(key, key))
            await visitor.reaches(screen)
            await visitor.press("escape")
        await visitor.press(layout.get("e", "e"), "enter")
        await visitor.until(lambda: list(Path().glob("*.html")))
        await visitor.press(layout.get("q", "q"))
        assert visitor.app._exit
    assert (len(bench.asked), bench.logs[0].read_bytes()) == (calls, before)


async def test_an_interrupted_session_from_elsewhere_replays_and_resumes(bench):
    await past_debate(bench, "en")
    sent = Path("sent.jsonl")
    sent.write_bytes(cut := b"".join(bench.logs[0].read_bytes().splitlines(True)[:4])[:-9])
    async with replaying(bench, sent) as visitor:
        await visitor.sees("cut off in its last line")
        await visitor.press("end")
        await visitor.sees("unfinished")
        await visitor.press("r")
        await visitor.reaches("DecisionDialog")
    assert sent.read_bytes() == cut


async def test_a_follow_up_can_be_asked_from_a_replay(bench):
    await past_debate(bench, "en")
    bench.script("followup/1/optimist", text="Only if volume doubles.")
    async with replaying(bench) as visitor:
        await visitor.reaches("Replay")
        await visitor.press("v", "a")
        await dialog(visitor, "ask")
        await visitor.paste("Really?")
        await visitor.press("tab", "right", "enter")
        await visitor.sees("Only if volume doubles.")


async def test_the_library_filters_in_korean_opens_resumes_and_deletes(bench):
    await past_debate(bench, "ko")
    bench.script("verdict", fault="401", times=1)
    await bench.run_aside("Move to Lisbon?", "--mode", "quick")
    async with bench.room() as visitor:
        await visitor.press("ctrl+l")
        await visitor.sees("Lisbon", story.QUESTIONS["ko"], "incomplete")
        await visitor.press(*"환불")
        await visitor.until(lambda: "Lisbon" not in visitor.text)
        await visitor.press("enter")
        await visitor.sees("Replay 6/8")
        await visitor.press("q", "ctrl+d", "enter")
        assert len(bench.logs) == 2
        await visitor.press("ctrl+d", "right", "enter")
        await visitor.sees("No session matches")
        await visitor.press("backspace", "backspace")
        await visitor.sees("Lisbon")
        await visitor.press("ctrl+r")
        await visitor.reaches("DecisionDialog")
    assert len(bench.logs) == 1


@LAYOUTS
async def test_an_outcome_is_recorded_in_the_journal(bench, layout):
    (log := Path("decision-log.md")).write_text(LOGS["en"])
    async with bench.room() as visitor:
        await visitor.sees("Due for review", "Busan")
        await visitor.press("ctrl+o")
        await visitor.sees("ambiguous")
        await visitor.press(layout.get("r", "r"))
        await visitor.send("Nobody applied.")
        await visitor.sees("can't be empty: Accuracy")
        await visitor.press("right", "left", "enter")
        await visitor.sees("CONDITIONAL  0 of 1")
        await visitor.press(layout.get("q", "q"))
        await visitor.until(lambda: "Busan" not in visitor.text)
    assert log.read_text() == LOGS["en"].replace("2026 | | |", "2026 | Nobody applied. | Miss |")


async def test_settings_take_effect_and_leave_the_config_alone(bench):
    story.three_lanes(bench)
    config = (bench.home / "config.toml").read_text()
    async with bench.room() as visitor:
        await visitor.press("f2")
        await visitor.sees("demo-c")
        await visitor.press("down", "down", "down", "enter")
        await visitor.send("demo-c")
        await visitor.sees("demo-c ▾")
        await visitor.press("up", "up", "up", "right")
        await visitor.sees("설정")
        await visitor.press("ㅏ")
        await visitor.send("sk-dummy-key")
        await visitor.sees("ANTHROPIC_API_KEY")
        await visitor.until(lambda: visitor.app._notifications)
        assert "sk-dummy" not in visitor.text
    seats = (await bench.run_aside("debate", "x?", "--dry-run", "--json")).data["seats"]
    assert seats[0]["lane"] == "demo-c"
    assert (bench.home / "config.toml").read_text() == config


async def test_home_seats_a_persona_of_one_s_own(bench):
    bench.write("personas/cfo.toml", 'name = "Our CFO"\nbrief = "You guard the runway."')
    async with bench.room() as visitor:
        await visitor.sees("stand-in")
        await visitor.press("f4")
        await visitor.send("my pick")
        await visitor.reaches("Checklist")
        await visitor.press("pagedown", "up", "space", "enter")
        await visitor.reaches("Home")
        await visitor.send("Hire?")
        await visitor.until(lambda: "debate/opening/1/cfo" in bench.asked)
