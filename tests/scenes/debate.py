"""Home, a debate, and what can go wrong in one."""

from pathlib import Path
from unittest import mock

from crucible_tui.core.price import Price
from tests.scenes import story
from tests.scenes.camera import walk, your_move
from tests.support.bench import request_for


@walk
async def debate(bench, language, size):
    story.tell(bench, language)
    Path("values.md").write_text("We stay small. Last year, fees came to $41,000 (4,100만 원).\n")
    async with bench.room(size=size, language=language) as visitor:
        await visitor.sees("scripted-a")
        await visitor.paste(story.QUESTIONS[language])
        yield "home", visitor
        await visitor.press("enter")
        await your_move(visitor, 1)
        await visitor.send(story.ARGUMENTS[language])
        await your_move(visitor, 2)
        yield "room", visitor
        await visitor.press("f1")
        yield "help", visitor
        await visitor.press("escape", "ctrl+p")
        await visitor.reaches("Palette")
        yield "commands", visitor
        await visitor.press("escape", "f2")
        yield "notices", visitor
        await visitor.press("escape", "tab", "tab", "z")
        yield "zoom", visitor
        await visitor.press("z", "ctrl+r")
        await visitor.reaches("DecisionDialog")
        yield "log-create", visitor
        await visitor.press("escape")
        yield "verdict", visitor
        await visitor.press("enter")
        yield "source", visitor
        Path("decision-log.md").write_text("| Date | Decision | Verdict |\n|---|---|---|\n")
        await visitor.press("escape", "l")
        yield "log-append", visitor
        await visitor.press("escape", "a")
        await visitor.reaches("FormDialog")
        yield "follow-up", visitor


@walk
async def troubles(bench, language, size):
    story.tell(bench, language)
    config = bench.home / "config.toml"
    config.write_text("confirm_above_usd = 0.01\n" + config.read_text())
    bench.script("opening/1/(alternative|pre-mortem)", fault="401")
    bench.script("rebuttal", text="[MAINTAINED]\n-\n[SUPPORT 50]")
    bench.script("verdict", fault="402")
    order = request_for(question=story.QUESTIONS[language], options={"extended": True})
    async with bench.room(order, size, language) as visitor:
        await visitor.reaches("FormDialog")
        await visitor.until(lambda: visitor.app.home.form._discovered)
        yield "cost", visitor
        await visitor.press("enter")
        await your_move(visitor, 1)
        yield "five-seats", visitor
        await visitor.press("ctrl+n")
        await your_move(visitor, 2)
        await visitor.press("ctrl+n")
        await visitor.reaches("FormDialog")
        room = visitor.app.screen_stack[-2]
        await visitor.until(lambda: not room._flying)
        yield "converged", visitor
        await visitor.press("enter")
        await visitor.sees("402")
        await visitor.until(lambda: not room.busy)
        yield "no-ruling", visitor


@walk
async def first_run(bench, language, size):
    bench.write("config.toml", "")
    notes = Path.home() / ".claude" / "context"
    notes.mkdir(parents=True)
    (notes / "values.md").write_text("We stay small.\n")
    async with bench.room(size=size, language=language) as visitor:
        await visitor.sees("Qwen3")
        await visitor.send(story.QUESTIONS[language])
        await visitor.reaches("FormDialog")
        yield "other-context", visitor
        await visitor.press("enter")
        await visitor.reaches("SetupDialog")
        yield "setup", visitor
        await visitor.press("enter")
        await visitor.reaches("KeyDialog")
        await visitor.press("escape", "down", "enter")
        await visitor.reaches("ServerDialog")
        await visitor.send("ftp://example.com")
        await visitor.until(lambda: not visitor.app.screen.trying)
        yield "server-refused", visitor
        # The server's port differs from run to run, so its address is kept out of the picture.
        with mock.patch(
            "crucible_tui.ui.dialogs.server.server_url", lambda _: bench.provider.url + "/v1"
        ):
            await visitor.press("ctrl+u", *"localhost:8000", "tab", *"dummy", "enter")
            await visitor.sees("stand-in")
        yield "server", visitor
        with mock.patch("crucible_tui.lanes.keys._keyring", lambda: None):
            await visitor.press("enter")
            await visitor.sees("CRUCIBLE_SERVER_KEY")
        yield "key-not-kept", visitor


@walk
async def choosing(bench, language, size):
    story.three_lanes(bench)
    async with bench.room(size=size, language=language) as visitor:
        await visitor.sees("demo-c")
        await visitor.paste(f"review: {story.QUESTIONS[language]}")
        await visitor.until(lambda: "2" in visitor.app.home.choices["mode"].options)
        yield "home-phrase", visitor
        # litellm's own table changes with each of its releases.
        listed = {"anthropic/claude-sonnet-5-5": Price(3e-6, 15e-6), "xai/grok-4.3": None}
        with mock.patch("crucible_tui.lanes.prices.catalogue", lambda _: listed):
            await visitor.press("f3")
            await visitor.sees("xai/grok-4.3")
        await visitor.press("tab")
        yield "models", visitor


@walk
async def topic(bench, language, size):
    bench.script("intake", json={"restated": story.QUESTIONS[language]})
    bench.script("opening", fault="stall", text="")
    order = request_for(options={"conversation": "user: billing?"}, language=language)
    async with bench.room(order, size, language) as visitor:
        await visitor.reaches("FormDialog")
        room = visitor.app.screen_stack[-2]
        await visitor.until(lambda: not room._flying)
        yield "topic", visitor
        await visitor.press("enter")
        await visitor.until(lambda: len(bench.asked) == 4 and visitor.text.count("⋯") == 3)
        await visitor.press("ctrl+q")
        await visitor.reaches("FormDialog")
        yield "quit", visitor
