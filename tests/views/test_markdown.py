import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from crucible_tui.formats.catalogue import report_of
from crucible_tui.views import blocks
from crucible_tui.views.markdown import as_markdown, file_stem
from tests.views.states import Page, attacks, filled_with, seat, speech, state_of

VIEWER = MarkdownIt("commonmark").enable("table")
PLAIN_TAGS = {
    "h1", "h2", "h3", "p", "ul", "ol", "li", "blockquote", "strong", "em", "code", "pre", "hr",
    "br", "table", "thead", "tbody", "tr", "th", "td",
}  # fmt: skip
PIECES = [
    "`", "```", "~~~", "\n", "\n\n", "    ", "\t", "> ", "- ", "\\", "|", "\n-|-\n", "<b>", "<!--",
    "[a]", "(b)", ": b", "!", "a", "`<b>`", "# ",
]  # fmt: skip


def viewed(state, locales):
    return Page(VIEWER.render(as_markdown(report_of(state, locales["en"]))))


def said(text):
    return state_of([seat("a")], [speech("a", text), speech("a", "The `end`.", 2)])


def test_the_transcript_has_the_verdict_first_and_every_speech(told, locales):
    state = told("ko")
    page = Page(VIEWER.render(as_markdown(report_of(state, locales["ko"]))))
    assert [words for _, words in page.all("h2")] == ["판결: 조건부", "1라운드", "2라운드"]
    assert len(page.all("blockquote")) == 7
    assert file_stem(state).endswith("-결제-시스템을-직접-구축해야-할까")


@pytest.mark.parametrize("attack", attacks())
def test_outside_text_stays_text_wherever_it_stands(locales, attack):
    page = viewed(filled_with(attack), locales)
    assert page.tags <= PLAIN_TAGS
    assert page.all("h1") == [({}, " ".join(attack.split()))]
    assert [words for _, words in page.all("td")][:3] == [" ".join(attack.split())] * 3


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_speech_adds_html_or_swallows_the_next(locales, text):
    page = viewed(said(text), locales)
    assert page.tags <= PLAIN_TAGS
    assert (page.all("h2")[-1][1], page.all("code")[-1][1]) == ("Round 2", "end")


@pytest.mark.parametrize("text", ["a|b\n-|-\n`x|<b>`", "`a\n`<b>`", "` `<b>` `", "- a\n```\n<b>"])
def test_code_cannot_be_turned_back_into_html(locales, text):
    page = viewed(said(text), locales)
    assert "<b>" in page.text
    assert "b" not in page.tags


def test_a_fence_inside_code_is_kept(locales):
    assert viewed(said("````\n```py\n~~~\n````"), locales).all("pre") == [({}, "```py\n~~~\n")]


@pytest.mark.parametrize("text", ["# a", "> a", "- a", "+ a", "1. a", "2026. 3. 2.", "---"])
def test_a_plain_line_never_becomes_a_block(locales, monkeypatch, text):
    monkeypatch.setattr(blocks, "turn_blocks", lambda *_: [blocks.Line(text)])
    assert viewed(said(""), locales).all("p")[-1][1] == text


def test_a_diff_is_shown_exactly(locales, monkeypatch):
    diff = "-```\n````\n+<b>\n"
    monkeypatch.setattr(blocks, "turn_blocks", lambda *_: [blocks.Code(diff, "diff")])
    assert viewed(said(""), locales).all("code")[-1] == ({"class": "language-diff"}, diff)
