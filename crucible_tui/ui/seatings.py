"""What Home offers under Seats for each format, and what each choice does to the order."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec.structs import replace

from crucible_tui.core.messages import CrucibleError
from crucible_tui.core.records import in_language
from crucible_tui.desk.desk import Desk
from crucible_tui.desk.orders import Order

if TYPE_CHECKING:
    from crucible_tui.ui.app import CrucibleApp
    from crucible_tui.views.blocks import Line

PICK = "pick"
# The option that holds what the user picked.
_PICKED = {"debate": "personas", "review": "lenses", "panel": "lanes"}


def _personas(desk: Desk, format_name: str, without: tuple[str, ...]) -> list[tuple[str, str]]:
    language = desk.strings.language
    return [
        (key, f"{in_language(p.name, language)} — {in_language(p.tagline, language)}")
        for key, p in desk.personas(format_name).items()
        if key not in without
    ]


def offer(desk: Desk, order: Order) -> tuple[list[tuple[str, str]], str]:
    """The options as (value, label), and the value that the order has now."""
    t, options = desk.strings, order.options

    def named(*values: str) -> list[tuple[str, str]]:
        return [(v, f"{t(f'seating.{v}')} — {t(f'about.seating.{v}')}") for v in values]

    if order.format == "council":
        from crucible_tui.formats.council.setup import BENCHES, CHAIR

        if options.get("mode") == "solo":
            return _personas(desk, "council", (CHAIR,)), [*options.get("personas", []), ""][0]
        benches = [*named("chair"), *((name, t(f"bench.{name}")) for name in BENCHES)]
        decides = options.get("mode", "decision") == "decision"
        return benches if decides else [], options.get("bench") or "chair"
    usual = {"debate": ("core", "extended"), "review": ("fitting",), "panel": ("families",)}
    if order.format not in usual:
        return [], ""
    value = "extended" if options.get("extended") else usual[order.format][0]
    return named(*usual[order.format], PICK), PICK if options.get(_PICKED[order.format]) else value


def seated(order: Order, value: str) -> Order:
    if order.format != "council":
        extended = {"extended": value == "extended"} if order.format == "debate" else {}
        return order.with_options(**{_PICKED[order.format]: []}, **extended)
    if order.options.get("mode") == "solo":
        return order.with_options(personas=[value])
    return order.with_options(bench=None if value == "chair" else value)


async def pick(app: CrucibleApp, order: Order) -> Order:
    """Let the user tick personas, lenses or a panel's lanes, and see what that would cost."""
    from crucible_tui.desk.announcing import announcement
    from crucible_tui.desk.planning import make_plan
    from crucible_tui.desk.preparing import one_per_family
    from crucible_tui.formats.debate.setup import CORE, SYNTHESIZER
    from crucible_tui.ui.dialogs.checklist import Checklist
    from crucible_tui.ui.dialogs.pickers import lane_options
    from crucible_tui.views.blocks import Line

    await app.launcher.discovered()
    desk, t, key = app.desk, app.t, _PICKED[order.format]
    always = (*CORE, SYNTHESIZER) if order.format == "debate" else ("contrarian", "judge")
    options = lane_options(app) if key == "lanes" else _personas(desk, order.format, always)
    ticked = order.options.get(key) or (one_per_family(desk) if key == "lanes" else [])
    plain = seated(order, "")

    def remarks(values: list[str]) -> list[Line]:
        try:
            plan = make_plan(desk, replace(plain.with_options(**{key: values}), question="?"))
        except CrucibleError as error:
            return [Line(t.tell(error.message), tone="warn")]
        return [Line(text, tone="muted") for text in announcement(plan, t)]

    values = await app.push_screen_wait(
        Checklist(t(f"home.pick.{order.format}"), options, ticked, remarks)
    )
    return order if values is None else plain.with_options(**{key: values})
