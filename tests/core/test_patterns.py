import re

import pytest

from crucible_tui.core.patterns import deferred


def test_it_matches_with_its_flags():
    pattern = deferred(r"(?P<word>ship)", re.IGNORECASE)
    assert pattern.search("We SHIP")["word"] == "SHIP"
    assert pattern.sub("wait", "Ship, ship") == "wait, wait"


def test_it_is_compiled_only_when_it_is_used():
    pattern = deferred("(")
    assert pattern.pattern == "("
    with pytest.raises(re.error):
        pattern.match("")
