"""One stand-in model that speaks each vendor's streaming protocol, and keeps its requests."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def _anthropic(text):
    message = {"id": f"msg_{id(text)}", "type": "message", "role": "assistant", "model": "stand-in"}
    usage = {"input_tokens": 10, "output_tokens": 5}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(text):
    item = {"type": "message", "id": "msg_1", "role": "assistant"}
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    content = [{"type": "output_text", "text": text}]
    return [
        {"type": "response.created", "response": {"id": "resp_1"}},
        {"type": "response.output_item.added", "item": item | {"content": []}},
        {"type": "response.output_item.done", "item": item | {"content": content}},
        {"type": "response.completed", "response": {"id": "resp_1", "usage": usage}},
    ]


def _chat(text):
    head = {"id": "chat_1", "object": "chat.completion.chunk", "model": "stand-in", "created": 1}
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    return [
        head | {"choices": [{"index": 0, "delta": {"role": "assistant", "content": text}}]},
        head | {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}], "usage": usage},
    ]


def _gemini(text):
    candidate = {"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15}
    return [{"candidates": [candidate], "usageMetadata": usage}]


def _anthropic_search(word):
    start, _, _, stop, delta, end = _anthropic("")
    block = {"type": "tool_use", "id": "toolu_1", "name": _SEARCH, "input": {}}
    given = {"type": "input_json_delta", "partial_json": json.dumps({"query": word})}
    return [
        start,
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": given},
        stop,
        delta | {"delta": {"stop_reason": "tool_use"}},
        end,
    ]


def _responses_search(word):
    """Codex's models call tools from a script."""
    created, _, _, completed = _responses("")
    script = f"text(await tools.{_SEARCH}({json.dumps({'query': word})}))"
    item = {"type": "custom_tool_call", "call_id": "call_1", "name": "exec", "input": script}
    return [created, {"type": "response.output_item.done", "item": item}, completed]


def _must_submit(request):
    """A scripted run of Cline goes on until the model calls this tool."""
    return any(tool["function"]["name"] == "submit_and_exit" for tool in request.get("tools", ()))


def _chat_submission(text):
    start, end = _chat(text)
    arguments = json.dumps({"summary": f"It is done: {text}", "verified": True})
    function = {"name": "submit_and_exit", "arguments": arguments}
    call = {"index": 0, "id": "call_end", "type": "function", "function": function}
    start["choices"][0]["delta"]["tool_calls"] = [call]
    end["choices"][0]["finish_reason"] = "tool_calls"
    return [start, end]


_SEARCH = "mcp__sessionlog__search_sessions"
_SEARCHES = {_anthropic: _anthropic_search, _responses: _responses_search}
_PROTOCOLS = {"/messages": _anthropic, "/responses": _responses, "/chat/": _chat, "ontent": _gemini}


class Model(ThreadingHTTPServer):
    """To `say WORD` it answers `heard-` and every such word in the conversation so far.

    To `recall WORD` it first calls our search tool.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.is_rate_limited = False
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.requests.append(body)
        protocol = next((p for key, p in _PROTOCOLS.items() if key in self.path), None)
        if protocol is None:
            return self.send_error(404)
        if self.server.is_rate_limited:
            return self.send_error(429)
        text = "-".join(["heard", *dict.fromkeys(re.findall(r"say (zz\w+)", body))])
        request = json.loads(body)
        if '"title"' in json.dumps([request.get("output_config"), request.get("text")]):
            text = '{"title": "A stand-in title"}'
        events = protocol(text)
        wanted = re.search(r"recall (zz\w+)", body)
        if wanted and not re.search("toolu_1|call_1", body):
            events = _SEARCHES[protocol](wanted[1])
        if protocol is _chat and _must_submit(request):
            events = _chat_submission(text)
        streams = ":generateContent" not in self.path
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if streams else "application/json")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            frame = f"{name}data: {json.dumps(event)}\n\n" if streams else json.dumps(event)
            self.wfile.write(frame.encode())
        if protocol is _chat:
            self.wfile.write(b"data: [DONE]\n\n")
        return None

    def log_message(self, *_):
        pass
