import pytest

from crucible_tui.core.figures import unsourced


@pytest.mark.parametrize(
    ("said", "material"),
    [
        ("41k", "41,000"),
        ("$41,000", "4만 1천 달러"),
        ("4만 1천", "41000"),
        ("4.1만", "4만1000"),
        ("1천 2백만 원", "12 million"),
        ("1억 2,000만원", "$120M"),
        ("15%", "15 percent"),
        ("3 vendors", "three vendors"),
        ("offer.pdf page 22 and cart.py:40", ""),
    ],
)
def test_one_figure_has_many_spellings(said, material):
    assert unsourced(f"- [FACT] It is {said} in all.", [material]) == []


def test_only_a_facts_own_figures_are_listed():
    speech = (
        "We have 77 days.\n- [FACT] Churn is 5%, on\n  42k users and 41k accounts.\n"
        "- [ESTIMATE] It takes 90 days. [FACT] 매출은 3억 원이다.\n\n> [FACT] A rival said 99."
    )
    assert unsourced(speech, ["41,000 accounts, 142k, 제3조"]) == ["5%", "42k", "3억"]
