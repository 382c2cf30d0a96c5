"""An OpenAI-compatible server on loopback whose replies a test chooses."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append({**request, "headers": dict(self.headers)})
        reply = self.server.script(*(message["content"] for message in request["messages"]))
        if isinstance(reply, tuple):
            return self.answer(*reply)
        if isinstance(reply, int):
            return self.answer(reply, {"error": {"message": f"scripted failure {reply}"}})
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": reply}}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        completion = {"id": "1", "object": "chat.completion", "created": 0, "model": request["model"]}
        return self.answer(200, {**completion, "choices": [choice], "usage": usage})

    def answer(self, status, document, headers=()):
        body = json.dumps(document).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Model(ThreadingHTTPServer):
    request_queue_size = 256


@contextlib.contextmanager
def scripted_model(script):
    """`script(*contents)` gives the reply's text, an HTTP status, or (status, document, headers)."""
    with Model(("127.0.0.1", 0), Handler) as server:
        server.script, server.requests = script, []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
