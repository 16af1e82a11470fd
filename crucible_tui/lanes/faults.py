"""Turns what a provider said into a cause, with no key left in it."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable
from email.utils import parsedate_to_datetime

from crucible_tui.core.lane import Cause, LaneError
from crucible_tui.core.text import clean, one_line

_CAUSES: dict[int, Cause] = {
    401: "key", 402: "credit", 403: "key", 404: "model", 408: "server", 413: "too_big", 429: "rate",
}  # fmt: skip
# Some providers answer 400 or 429 for these.
_TELLTALES: dict[Cause, str] = {
    "key": r"api[ _-]?key.{0,20}(not valid|invalid)|(invalid|incorrect|missing).{0,20}api[ _-]?key",
    "credit": r"insufficient[ _](quota|balance|credit)|credit balance is too low",
    "model": r"provider not provided|invalid model|unknown model|not a valid model"
    r"|model.{0,80}(not found|does not exist)",
    "too_big": r"context (length|window|size)|prompt is too long",
}
_LOGGED_OUT = re.compile(
    r"(?i)not (logged|signed) in|not authenticated|unauthenticated|unauthori[sz]ed"
    r"|failed to authenticate"
    r"|(log ?in|auth\w*) (is )?(required|failed|expired)|(please|must|need to) (log|sign) ?in"
    r"|\brun \S* ?/?login|set an auth method|" + _TELLTALES["key"]
)
# How an agent's whole output starts when it is the program that speaks, and not its model.
_COMPLAINT = re.compile(
    r"(?i)\W{0,4}(?:(?:api |fatal |http )?error|fatal)(?: \(?\d{3}\)?)?[:\]]"
    r'|\{\s*"(?:error"|type":\s*"error")|Traceback \(most recent call last\)'
    r"|(?:execution error|request timed out|prompt is too long|credit balance is too low"
    r"|invalid api key|not logged in|(?:[\w-]+ ){0,3}limit (?:reached|exceeded)"
    r"|you've hit your (?:\w+ )?limit)(?:\.?\Z| ?[·∙|])"
)
# An agent that fails in the middle of a reply says so on its last line.
_LAST_COMPLAINT = re.compile(r"(?m)^API Error\b.*\Z")
_LONGEST_COMPLAINT = 2000
_RATE_LIMITED = r"rate.?limit|usage limit|limit reached|hit your|quota|\b429\b"
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_KEY_SHAPED = re.compile(
    r"\b(?:sk|xai|gsk|hf)[-_][\w*.-]{8,}|\bAIza[\w-]{20,}"
    r"|(?<=Bearer )\S{8,}|(?<=[?&]key=)[^&\s]+|(?<=://)[^/\s@]+(?=@)"
)
_known_secrets: set[str] = set()


def keep_secret(key: str | None) -> str | None:
    """Note a key in use, so that `redact` hides it whatever it looks like."""
    if key:
        _known_secrets.add(key)
    return key


def _secrets() -> Iterable[str]:
    named = (v.strip() for k, v in os.environ.items() if _SECRET_NAME.search(k) and len(v) >= 12)
    return sorted({*named, *(s for s in _known_secrets if len(s) >= 4)}, key=len, reverse=True)


def hide_keys(text: str) -> str:
    """Hide the keys that this machine has, and nothing that merely looks like one."""
    for secret in filter(None, _secrets()):
        text = text.replace(secret, "•••")
    return text


def redact(text: str) -> str:
    return _KEY_SHAPED.sub("•••", hide_keys(text))


def fault(cause: Cause, detail: str = "", retry_after: float | None = None) -> LaneError:
    return LaneError(cause, one_line(redact(clean(detail)), 400), retry_after)


def agent_fault(words: str, otherwise: Cause) -> LaneError:
    """Agents have no common status for being logged out, so their words must tell."""
    return fault("login" if _LOGGED_OUT.search(words) else otherwise, words)


def raise_if_complaint(reply: str) -> None:
    """Some agents print their error where the reply belongs, and end as if all were well."""
    words = clean(reply).strip()
    if last := _LAST_COMPLAINT.search(words):
        words = last[0]
    elif len(words) > _LONGEST_COMPLAINT or not _COMPLAINT.match(words):
        return
    signs: dict[Cause, str] = {**_TELLTALES, "rate": _RATE_LIMITED}
    told = (cause for cause, sign in signs.items() if re.search(sign, words, re.IGNORECASE))
    raise agent_fault(words, next(told, "server"))


def http_fault(status: int, detail: str, retry_after: str | None = None) -> LaneError:
    cause = _CAUSES.get(status, "server" if status >= 500 else "request")
    if status in (400, 422, 429):
        said = (name for name, sign in _TELLTALES.items() if re.search(sign, detail, re.I))
        told = next(said, cause)
        cause = told if status != 429 or told == "credit" else cause
    return fault(cause, f"HTTP {status}: {detail}", _seconds(retry_after))


def _seconds(retry_after: str | None) -> float | None:
    if not retry_after:
        return None
    if re.fullmatch(r"\d{1,9}(\.\d+)?", retry_after.strip()):
        return float(retry_after)
    try:
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    except ValueError:
        return None
