"""A scripted model behind the three APIs that the agents call: OpenAI's responses and chat
completions, and Gemini's.

    with Backend([Step("I will look.", "bash", {"command": "ls"}), Step("Done.")]) as backend:
        ...  # point an agent at backend.url

A request gets the step whose number is that of the tool results in it. A step calls its tool
whether or not the agent offered it. `requests` keeps every body. The steps may also be a
function that gives them, which is called for each request.
"""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Step:
    """Words, then a tool call. `arguments` that are one string go to a custom tool."""

    say: str = ""
    tool: str | None = None
    arguments: dict | str | None = None
    # Codex offers an MCP server's tools in one.
    namespace: str | None = None


def _responses(step, call):
    items = []
    if step.say:
        content = [{"type": "output_text", "text": step.say}]
        items.append({"type": "message", "role": "assistant", "id": f"m{call}", "content": content})
    if step.tool:
        given = (
            {"type": "custom_tool_call", "input": step.arguments}
            if isinstance(step.arguments, str)
            else {"type": "function_call", "arguments": json.dumps(step.arguments)}
        )
        given |= {"namespace": step.namespace} if step.namespace else {}
        items.append({"call_id": call, "name": step.tool} | given)
    yield {"type": "response.created", "response": {"id": call}}
    for item in items:
        if item["type"] == "message":
            yield {"type": "response.output_item.added", "item": item | {"content": []}}
            yield {"type": "response.output_text.delta", "delta": step.say}
        yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": call}}


def _chat(step, call):
    def chunk(delta, reason=None):
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return {"id": call, "object": "chat.completion.chunk", "choices": [choice]}

    yield chunk({"role": "assistant", "content": step.say})
    if step.tool:
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        calls = [{"index": 0, "id": call, "type": "function", "function": function}]
        yield chunk({"tool_calls": calls})
    yield chunk({}, "tool_calls" if step.tool else "stop")


def _gemini(step, call):
    parts = [{"text": step.say}] if step.say else []
    if step.tool:
        parts.append({"functionCall": {"id": call, "name": step.tool, "args": step.arguments}})
    yield {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}


def tool_results(body):
    """What the agent has told the model about its tool calls, in any of the three APIs."""
    parts = [part for content in body.get("contents", []) for part in content["parts"]]
    return [
        *(item["output"] for item in body.get("input", []) if "output" in item),
        *(message["content"] for message in body.get("messages", []) if message["role"] == "tool"),
        *(part["functionResponse"] for part in parts if "functionResponse" in part),
    ]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def _send(self, text, kind="application/json", status=200):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(text.encode())

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.refuses_keys:
            error = {"message": "Incorrect API key provided", "code": "invalid_api_key"}
            return self._send(json.dumps({"error": error}), status=401)
        if ":countTokens" in self.path:
            return self._send(json.dumps({"totalTokens": 100}))
        if ":generateContent" in self.path:  # Gemini CLI asks which model to use.
            routing = json.dumps({"complexity_reasoning": "Simple.", "complexity_score": 1})
            return self._send(json.dumps(next(_gemini(Step(routing), ""))))
        self.server.requests.append(body)
        steps = self.server.steps() if callable(self.server.steps) else self.server.steps
        number = min(len(tool_results(body)), len(steps) - 1)
        api = _gemini if "contents" in body else _chat if "messages" in body else _responses
        events = map(json.dumps, api(steps[number], f"call_{number}"))
        lines = [*events, "[DONE]"] if api is _chat else events
        return self._send("".join(f"data: {line}\n\n" for line in lines), "text/event-stream")


class Backend(ThreadingHTTPServer):
    def __init__(self, steps, refuses_keys=False):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps, self.refuses_keys, self.requests = steps, refuses_keys, []

    @property
    def tool_results(self):
        return max(map(tool_results, self.requests), key=len, default=[])

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
