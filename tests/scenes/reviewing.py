"""A review of a diff, and a panel. No model wrote these replies."""

from pathlib import Path

from tests.scenes import story
from tests.scenes.camera import at_rest, dialog, walk
from tests.support.bench import request_for
from tests.workspace.repos import Repo

BEFORE = """def find_user(db, email):
    return db.execute("SELECT * FROM users WHERE email = ?", [email]).fetchone()
"""
AFTER = '''def find_user(db, email):
    """Look a user up, whatever the case of the address."""
    query = f"SELECT * FROM users WHERE lower(email) = '{email.lower()}'"
    return db.execute(query).fetchone()
'''
WORDS = {
    "en": [
        "The address goes into the query as text, so a quote in it logs in as anyone.",
        "`lower(email)` can't use the index, so each login scans the table.",
        "Store addresses in lower case instead, and leave the query alone.",
        "Bind the address as a parameter.",
        "With 4,000 users the scan takes a millisecond.",
        "Not as it is. It fixes the case and opens an injection.",
    ],
    "ko": [
        "주소가 쿼리에 그대로 들어가서 따옴표 하나로 누구로든 로그인됩니다.",
        "`lower(email)`은 인덱스를 못 써서 로그인마다 전체를 훑습니다.",
        "주소를 소문자로 저장하고 쿼리는 그대로 두세요.",
        "주소를 매개변수로 넘기세요.",
        "사용자가 4,000명이면 1밀리초입니다.",
        "이대로는 안 됩니다. 대소문자는 고쳤지만 인젝션이 열렸습니다.",
    ],
}


def tell(bench, language):
    story.three_lanes(bench)
    Repo(Path.cwd(), {"auth.py": BEFORE}).write({"auth.py": AFTER})
    injection, scan, instead, bind, small, rationale = WORDS[language]
    speeches = {
        "opening/1/security": f"- [security-1] auth.py:3 {injection}\n[SUPPORT 5]",
        "opening/1/performance": f"- [performance-1] auth.py:3 {scan}\n[SUPPORT 40]",
        "opening/1/contrarian": f"- [contrarian-1] auth.py:1 {instead}\n[SUPPORT 20]",
        "rebuttal/2/security": f"[MAINTAINED]\n> {instead}\n\n- [security-1] [SHARPENED] auth.py:4 {bind}\n[SUPPORT 5]",
        "rebuttal/2/performance": f"[PARTIALLY_CONCEDED]\n> {instead}\n\n- [performance-1] [WITHDRAWN] {small}\n[SUPPORT 30]",
        "rebuttal/2/contrarian": f"[MAINTAINED]\n> {injection}\n\n- [contrarian-1] [SHARPENED] auth.py:1 {instead}\n[SUPPORT 10]",
    }
    for turn, text in speeches.items():
        bench.script(f"^review/{turn}", text=text)
    blocking = [{"id": "security-1", "text": bind, "at": "auth.py:3"}]
    ruling = {
        "verdict": "REVISE",
        "blocking": blocking,
        "tradeoffs": [instead],
        "rationale": rationale,
    }
    bench.script("^review/verdict", json=ruling)


@walk
async def review(bench, language, size):
    tell(bench, language)
    order = request_for("review", options={"lenses": ["security", "performance"]})
    async with bench.room(order, size, language) as visitor:
        await at_rest(visitor, "VerdictScreen")
        yield "review-verdict", visitor
        await visitor.press("enter")
        await visitor.reaches("CodeDialog")
        yield "review-line", visitor
        await visitor.press("escape", "escape", "[", "enter")
        yield "review", visitor


@walk
async def panel(bench, language, size):
    story.three_lanes(bench)
    for seat, voice in (("p1", "optimist"), ("p2", "critic"), ("p3", "pragmatist")):
        bench.script(f"opening/1/{seat}", text=story.SPEECHES[language][f"opening/1/{voice}"])
    async with bench.room(request_for("panel"), size, language) as visitor:
        await visitor.sees("scripted-c")
        await visitor.press("f4", "down", "enter")
        await visitor.reaches("Checklist")
        yield "panel-roster", visitor
        await visitor.press("space", "down", "space", "enter")
        await visitor.reaches("Home")
        await visitor.send(story.QUESTIONS[language])
        await dialog(visitor, "one_family")
        yield "one-family", visitor
        await visitor.press("escape", "f4", "up", "enter", "enter")
        await dialog(visitor, "cost")
        bench.script("critique", text="[PARTIALLY_CONCEDED]\n…\n[SUPPORT 40]")
        bench.script("verdict", json=_panel_ruling(language))
        await visitor.press("enter")
        await at_rest(visitor, "VerdictScreen")
        yield "panel-verdict", visitor
        await visitor.press("q")
        await visitor.reaches("Home")
        await visitor.send("review: " + story.QUESTIONS[language])
        await dialog(visitor, "attach")
        yield "attach", visitor


def _panel_ruling(language):
    ruling = story.ruling(language)
    agreed, disputed = (ruling["evolution"][key] for key in ("converged", "contested"))
    return {
        "verdict": ruling["reasoning"],
        "consensus": [{"text": agreed, "seats": ["p1", "p2", "p3"]}],
        "disagreements": [{"text": disputed, "seats": ["p2"]}],
        "minority": ruling["minority"],
    }
