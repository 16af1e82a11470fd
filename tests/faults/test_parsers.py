"""Each parser's promises, on seeded mutations of its samples and on what fuzzing has found."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.faults.parsers import PARSERS

FOUND = [
    ("anonymity", b"GPT" + b"2" * 60 + b"+"),
    ("tool_calls", rb'{"path": "~a\u0000"}'),
    ("tool_calls", rb'{"path": "~a\ud800"}'),
    ("rubric", b"1. \n  It adds tax"),
    ("server_events", b"[" * 5000),
]


@pytest.mark.parametrize("name", PARSERS)
@settings(max_examples=20)
@given(st.data())
def test_a_parser_keeps_its_promises(name, data):
    parser = PARSERS[name]
    text = data.draw(st.sampled_from(parser.seeds))
    splices = st.tuples(st.integers(0, len(text)), st.integers(0, 3), st.sampled_from(parser.words))
    for place, dropped, word in data.draw(st.lists(splices, max_size=4)):
        text = text[:place] + word.encode() + text[place + dropped :]
    parser.check(text)


@pytest.mark.parametrize(("name", "data"), FOUND, ids=lambda value: value[:24])
def test_what_fuzzing_found(name, data):
    PARSERS[name].check(data)
