"""A scripted model on loopback: Messages for Claude Code, Responses for Codex, else Chat Completions."""

import itertools
import json
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from dsh_handoff.demo import replies


@dataclass
class Call:
    name: str
    arguments: dict | str  # Text for a free-form tool.
    namespace: str | None = None


@dataclass
class Reply:
    content: str | Call
    input_tokens: int = 1000


@dataclass
class Model:
    """Answers each request that offers tools with the next reply of `script`, then with "Done."."""

    script: list = field(default_factory=list)
    requests: list = field(default_factory=list)
    # Answers a request that may come at any time, such as a subagent's. It returns None for all others.
    aside: Callable = lambda _: None

    def __post_init__(self):
        model, numbers = self, itertools.count(1)

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["content-length"])))
                stream = _DIALECTS.get(self.path.partition("?")[0].rpartition("/")[2])
                if stream is None:
                    return self.send_error(404)
                body = stream(model._reply(request), f"{id(model):x}_{next(numbers)}")
                self.send_response(200)
                self.send_header("content-type", "text/event-stream")
                self.end_headers()
                return self.wfile.write(body)

            def do_CONNECT(self):
                self.send_error(403)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def _reply(self, request):
        offers = [item for item in request.get("input", []) if item.get("type") == "additional_tools"]
        wants_a_title = "format" in request.get("text", {})
        if wants_a_title or not (request.get("tools") or any(offer["tools"] for offer in offers)):
            return Reply("A summary by the model.")
        self.requests.append(text := json.dumps(request, ensure_ascii=False))
        reply = self.aside(text) or (self.script.pop(0) if self.script else "Done.")
        reply = reply(text) if callable(reply) else reply
        return reply if isinstance(reply, Reply) else Reply(reply)

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def _messages(reply, _):
    content = reply.content
    said = (
        {"calls": [replies.Call(content.name, content.arguments)]}
        if isinstance(content, Call)
        else {"text": content}
    )
    return replies.Reply(**said, input_tokens=reply.input_tokens).body()


def _responses(reply, number):
    content = reply.content
    if not isinstance(content, Call):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": content}]}
    else:
        item = {"call_id": f"call_{number}", "name": content.name, "namespace": content.namespace}
        if isinstance(content.arguments, str):
            item |= {"type": "custom_tool_call", "input": content.arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(content.arguments)}
    usage = {"input_tokens": reply.input_tokens, "output_tokens": 10, "total_tokens": reply.input_tokens + 10}
    events = [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "item": {"id": f"item_{number}", **item}},
        {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}},
    ]
    return "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events).encode()


def _completions(reply, number):
    content = reply.content
    if isinstance(content, Call):
        function = {"name": content.name, "arguments": json.dumps(content.arguments)}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        delta, reason = {"tool_calls": [call]}, "tool_calls"
    else:
        delta, reason = {"content": content}, "stop"
    usage = {"prompt_tokens": reply.input_tokens, "completion_tokens": 10}
    chunks = [
        {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": None}]},
        {
            "choices": [{"index": 0, "delta": {}, "finish_reason": reason}],
            "usage": usage | {"total_tokens": sum(usage.values())},
        },
    ]
    common = {"id": f"chat_{number}", "object": "chat.completion.chunk", "created": 1, "model": "scripted"}
    return "".join(
        f"data: {data}\n\n" for data in [*(json.dumps(common | c) for c in chunks), "[DONE]"]
    ).encode()


_DIALECTS = {"messages": _messages, "responses": _responses, "completions": _completions}
