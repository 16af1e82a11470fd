"""A discovered provider's fast, mid and strong models."""

import pytest

from crucible_tui.service.installation import Installation
from crucible_tui.service.resume import reseated
from crucible_tui.storage.session_log import read_log
from tests.lanes.test_discovery import discovered
from tests.support.bench import QUESTION, request_for


@pytest.fixture
def keyed(bench, servers, monkeypatch):
    bench.write("config.toml", "")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-1")
    return bench


def lanes_of(bench, command, *options):
    result = bench.run(command, QUESTION, "--dry-run", "--json", *options)
    assert result.status == 0, result.err
    return {seat["id"]: seat["lane"] for seat in result.data["seats"]}


def test_each_seat_gets_the_model_of_its_tier(keyed):
    lanes = lanes_of(keyed, "council")
    assert lanes["chair"] == "anthropic:strong"
    assert set(lanes.values()) == {"anthropic:fast", "anthropic", "anthropic:strong"}


def test_what_the_user_chose_stands(keyed):
    assert set(lanes_of(keyed, "debate", "--model", "anthropic").values()) == {"anthropic"}
    assert set(lanes_of(keyed, "debate", "--model", "Anthropic:Fast").values()) == {
        "anthropic:fast"
    }
    keyed.write("config.toml", '[tiers]\nstrong = "anthropic:mid"')
    assert set(lanes_of(keyed, "debate").values()) == {"anthropic"}
    keyed.write("config.toml", '[lanes.anthropic]\nmodel = "anthropic/claude-sonnet-4-6"')
    assert set(lanes_of(keyed, "debate").values()) == {"anthropic"}


def test_an_entry_with_one_model_serves_every_tier(keyed, servers):
    servers('[providers.anthropic]\nkeys = ["ANTHROPIC_API_KEY"]\nmodel = "anthropic/claude-x"')
    assert set(lanes_of(keyed, "council").values()) == {"anthropic"}


def test_a_panel_has_one_lane_for_each_family(keyed, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy-2")
    assert lanes_of(keyed, "panel") == {
        "p1": "anthropic",
        "p2": "openai",
        "conductor": "anthropic:strong",
    }


def test_lanes_and_doctor_show_the_tiers(keyed):
    (lane,) = keyed.run("lanes", "--json").data
    assert lane["tiers"]["fast"]["lane"] == "anthropic:fast"
    assert lane["tiers"]["strong"]["model"] in keyed.run("lanes").out
    assert keyed.run("doctor", "--json").data["tiers"] == {
        "fast": "anthropic:fast",
        "mid": "anthropic",
        "strong": "anthropic:strong",
    }


async def test_a_stored_session_finds_its_lanes_again(keyed):
    strong = keyed.lane('"anthropic:strong"') + '[tiers]\nstrong = "anthropic:strong"'
    keyed.write("config.toml", keyed.lane("anthropic") + strong)
    assert (await keyed.run_aside("debate", QUESTION, "--json", "--rounds", "1")).status == 0
    keyed.write("config.toml", "")
    installation = Installation(None)
    await installation.lanes.discover()
    seats = reseated(installation, read_log(keyed.logs[0]), request_for())
    provider = installation.lanes.known.providers["anthropic"]
    assert {(seat.lane, seat.model) for seat in seats} == {
        ("anthropic", provider.model),
        ("anthropic:strong", provider.strong),
    }


async def test_a_variable_moves_a_provider_with_all_its_tiers(servers, monkeypatch):
    monkeypatch.setenv("DASHSCOPE_API_KEY", "dummy-1")
    assert "dashscope-intl" in (await discovered()).config_of("dashscope").api_base
    monkeypatch.setenv("DASHSCOPE_API_BASE", "https://region.invalid/v1")
    pool = await discovered()
    assert pool.config_of("dashscope:strong").api_base == "https://region.invalid/v1"
    assert pool.info("dashscope:strong").price.output > 0


async def test_settings_offer_a_tier_its_own_model(keyed):
    async with keyed.room() as visitor:
        await visitor.command("settings")
        await visitor.reaches("SettingsScreen")
        await visitor.sees("claude-sonnet")
        assert "anthropic:fast" not in visitor.text
        await visitor.press("down", "down", "enter")
        await visitor.sees("anthropic:fast")
        assert "anthropic:strong" not in visitor.text
