"""A loopback server that speaks OpenAI's protocol, well or badly."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    """The request's model names the behaviour. Any other name gets the server's `pieces`."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        behaviour = request["model"]
        if behaviour.isdigit():
            self.send_error(int(behaviour))
            return
        self.send_response(200)
        self.send_header(
            "Content-Type", "text/html" if behaviour == "html" else "text/event-stream"
        )
        self.end_headers()
        with suppress(OSError):
            self._reply(behaviour)
        self.server.finished.set()

    def _reply(self, behaviour):
        if behaviour == "html":
            self.wfile.write(b"<html>Please sign in</html>")
        elif behaviour == "stall":
            self.rfile.read(1)  # Returns when the client hangs up.
        elif behaviour == "drip":
            while not self.server.closing.wait(0.02):
                self._piece("drip ")
        elif behaviour == "garble":
            self.wfile.write(b"data: {not json\n\n")
        else:
            self._send(choices=[])
            for piece in self.server.pieces:
                self._piece(piece)
            if behaviour != "truncate":
                self._piece(None, "length" if behaviour == "length" else "stop")
                if behaviour == "small-window":
                    self._send(choices=[], usage={"prompt_tokens": 20})
                self.wfile.write(b"data: [DONE]\n\n")

    def _piece(self, text, finish=None):
        self._send(choices=[{"index": 0, "delta": {"content": text}, "finish_reason": finish}])

    def _send(self, **chunk):
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

    def log_message(self, *_):
        pass


@contextmanager
def llm_server(*pieces):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.pieces, server.requests = pieces, []
        server.closing, server.finished = threading.Event(), threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
