"""What Home offers under Seats for each format, and what each choice does to the order."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec.structs import replace

from crucible_tui.core.messages import CrucibleError
from crucible_tui.core.records import in_language
from crucible_tui.service.installation import Installation
from crucible_tui.service.request import SessionRequest

if TYPE_CHECKING:
    from crucible_tui.ui.app import CrucibleApp
    from crucible_tui.views.blocks import Line

PICK = "pick"
# The option that holds what the user picked.
_PICKED = {"debate": "personas", "review": "lenses", "panel": "lanes"}


def _personas(
    installation: Installation, format_name: str, without: tuple[str, ...]
) -> list[tuple[str, str]]:
    language = installation.strings.language
    return [
        (key, f"{in_language(p.name, language)} — {in_language(p.tagline, language)}")
        for key, p in installation.personas(format_name).items()
        if key not in without
    ]


def offer(installation: Installation, request: SessionRequest) -> tuple[list[tuple[str, str]], str]:
    """The options as (value, label), and the value that the order has now."""
    t, options = installation.strings, request.options

    def named(*values: str) -> list[tuple[str, str]]:
        return [(v, f"{t(f'seating.{v}')} — {t(f'about.seating.{v}')}") for v in values]

    if request.format == "council":
        from crucible_tui.formats.council.setup import BENCHES, CHAIR

        if options.get("mode") == "solo":
            return _personas(installation, "council", (CHAIR,)), [*options.get("personas", []), ""][
                0
            ]
        benches = [*named("chair"), *((name, t(f"bench.{name}")) for name in BENCHES)]
        decides = options.get("mode", "decision") == "decision"
        return benches if decides else [], options.get("bench") or "chair"
    usual = {"debate": ("core", "extended"), "review": ("fitting",), "panel": ("families",)}
    if request.format not in usual:
        return [], ""
    value = "extended" if options.get("extended") else usual[request.format][0]
    return named(*usual[request.format], PICK), PICK if options.get(
        _PICKED[request.format]
    ) else value


def seated(request: SessionRequest, value: str) -> SessionRequest:
    if request.format != "council":
        extended = {"extended": value == "extended"} if request.format == "debate" else {}
        return request.with_options(**{_PICKED[request.format]: []}, **extended)
    if request.options.get("mode") == "solo":
        return request.with_options(personas=[value])
    return request.with_options(bench=None if value == "chair" else value)


async def pick(app: CrucibleApp, request: SessionRequest) -> SessionRequest:
    """Let the user tick personas, lenses or a panel's lanes, and see what that would cost."""
    from crucible_tui.formats.debate.setup import CORE, SYNTHESIZER
    from crucible_tui.service.announcement import announcement
    from crucible_tui.service.plan import make_plan
    from crucible_tui.service.preparing import one_per_family
    from crucible_tui.ui.dialogs.checklist import Checklist
    from crucible_tui.ui.dialogs.pickers import lane_options
    from crucible_tui.views.blocks import Line

    await app.launcher.discovered()
    installation, t, key = app.installation, app.t, _PICKED[request.format]
    always = (*CORE, SYNTHESIZER) if request.format == "debate" else ("contrarian", "judge")
    options = (
        lane_options(app) if key == "lanes" else _personas(installation, request.format, always)
    )
    ticked = request.options.get(key) or (one_per_family(installation) if key == "lanes" else [])
    plain = seated(request, "")

    def remarks(values: list[str]) -> list[Line]:
        try:
            plan = make_plan(
                installation, replace(plain.with_options(**{key: values}), question="?")
            )
        except CrucibleError as error:
            return [Line(t.render(error.message), tone="warn")]
        return [Line(text, tone="muted") for text in announcement(plan, t)]

    values = await app.push_screen_wait(
        Checklist(t(f"home.pick.{request.format}"), options, ticked, remarks)
    )
    return request if values is None else plain.with_options(**{key: values})
