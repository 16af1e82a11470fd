"""A scripted provider with an entry-level account's limits, and a clock that skips its waits."""

import asyncio
import json
import threading
import time

from crucible_tui.engine.listener import listen
from tests.support.stand_in import Handler


class SkippingClock:
    """Real time, with each sleep skipped once no reply is on its way."""

    def __init__(self):
        self.skipped, self._replies = 0.0, 0

    def now(self):
        return time.monotonic() + self.skipped

    async def listen(self, *arguments):
        self._replies += 1
        try:
            return await listen(*arguments)
        finally:
            self._replies -= 1

    async def sleep(self, seconds):
        end = self.now() + seconds
        await asyncio.sleep(0.01)
        while self._replies and self.now() < end:
            await asyncio.sleep(0.01)
        self.skipped += max(0, end - self.now())


def error(message, **more):
    return {"error": {"message": message, **more}}


def size_of(request):
    """The tokens of a request's prompt, and its cap on the reply."""
    body = request.body
    return len(request.prompt) // 4, body.get("max_tokens") or body["max_completion_tokens"]


class Refusals:
    """Makes a stand-in ask `refuse(request)`, which gives a status and a body, or else None."""

    def __init__(self, provider, refuse, now=time.monotonic):
        self.refused, self.accepted, self.times = [], [], []
        lock, this = threading.Lock(), self

        class Refusing(Handler):
            def _answer(self, request, *rest):
                with lock:
                    refusal = refuse(request)
                    this.times.append(now())
                    (this.refused if refusal else this.accepted).append(request)
                if not refusal:
                    return super()._answer(request, *rest)
                data = json.dumps(refusal[1], indent=2).encode()
                self.send_response(refusal[0])
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

        provider.RequestHandlerClass = Refusing


class FreeTier:
    """So many requests and tokens in any minute, the cap counted in. It refuses as Groq does."""

    def __init__(self, now, requests=5, tokens=8000):
        self.now, self.requests, self.tokens, self.taken = now, requests, tokens, []

    def __call__(self, request):
        now, asked = self.now(), sum(size_of(request))
        self.taken = [(at, size) for at, size in self.taken if at > now - 60]
        used = sum(size for _, size in self.taken)
        tokens = f"on tokens per minute (TPM): Limit {self.tokens}"
        if asked > self.tokens:
            words = f"Request too large for model `m` {tokens}, Requested {asked}, please reduce"
            return 413, error(f"{words} your message size.", code="rate_limit_exceeded")
        if len(self.taken) >= self.requests:
            limit = f"on requests per minute (RPM): Limit {self.requests}, Requested 1"
        elif used + asked > self.tokens:
            limit = f"{tokens}, Used {used}, Requested {asked}"
        else:
            return self.taken.append((now, asked))
        wait = f"Please try again in {self.taken[0][0] + 60 - now:.3f}s."
        words = f"Rate limit reached for model `m` {limit}. {wait}"
        return 429, error(words, code="rate_limit_exceeded")
