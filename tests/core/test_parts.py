import pytest

from crucible_tui.formats.code.ruling import Grade, Ranking, Score
from crucible_tui.formats.council.ruling import QuickRuling
from crucible_tui.formats.debate.ruling import DebateRuling
from crucible_tui.formats.shared.parts import conform, schema_of, sound_parts_of

DEFECT = {"severity": "**Minor**", "at": " a.py:1 ", "wrong": "It is off by one."}


def test_what_models_really_write_is_tidied():
    written = {
        "verdict": "[pass].",
        "scores": [{"criterion": "1", "met": "Yes"}, {"criterion": 2.0, "met": "false"}],
        "defects": [DEFECT | {"correct": ["Add", "one."], "mood": "calm"}],
        "follow_ups": None,
    }
    assert conform(Grade, written) == (
        {
            "verdict": "PASS",
            "scores": [{"criterion": 1, "met": True}, {"criterion": 2, "met": False}],
            "defects": [DEFECT | {"severity": "minor", "at": "a.py:1", "correct": "Add\none."}],
            "mentor_note": "",
            "follow_ups": [],
        },
        [],
    )
    assert conform(Ranking, {"ranking": [{"attempt": "Attempt b"}]})[0] == {
        "ranking": [{"attempt": "B", "scores": [], "reason": ""}]
    }


@pytest.mark.parametrize("met", ["partly", "", None, 2, [], {}, "\ud800"])
def test_an_unclear_score_is_never_read_as_met(met):
    data, (fault,) = conform(Score, {"criterion": 1, "met": met})
    assert (data, fault.place) == (None, ("met",))


def test_every_fault_is_named_and_the_sound_parts_are_kept():
    written = {"verdict": "maybe", "defects": [{"severity": "major", "wrong": " "}, DEFECT]}
    data, faults = conform(Grade, written)
    assert data is None
    assert {".".join(fault.place): fault.problem for fault in faults} == {
        "verdict": "Expected one of 'PASS', 'REVISE', 'REJECT'",
        "scores": "It is missing",
        "defects.0.at": "It is missing",
        "defects.0.wrong": "Expected `str` of length >= 1",
    }
    kept = sound_parts_of(Grade, written)
    assert (kept["verdict"], [defect["at"] for defect in kept["defects"]]) == (None, ["a.py:1"])


def test_a_schema_is_an_object_with_its_fields_in_the_declared_order():
    schema = schema_of(DebateRuling)
    assert (schema["type"], schema["properties"]["verdict"]["type"]) == ("object", "string")
    assert list(schema["properties"])[:3] == ["verdict", "reasoning", "evidence"]
    assert list(schema["$defs"]["Evidence"]["properties"]) == ["seat", "quote", "label"]
    assert "$defs" not in schema_of(QuickRuling)
    assert "default" not in schema_of(Ranking)["$defs"]["Rank"]["properties"]["scores"]
