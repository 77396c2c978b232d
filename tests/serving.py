"""The real server, on loopback: in a thread of the test, or as a process of its own."""

import json
import os
import re
import select
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx

from ui.listening import listen, url_of

_RAGCTX = [sys.executable, "-c", "from ui.cli import main; main()"]
PATIENCE_SECONDS = 120


def eventually(condition):
    """The condition's value, as soon as it has one."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return value


def client_of(url, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx.Client(base_url=url, headers=headers, timeout=PATIENCE_SECONDS, trust_env=False)


@contextmanager
def running(site):
    """Yields the server's URL."""
    from ui.server import server_for

    server = server_for(site)
    with listen("127.0.0.1", 0) as listener:
        url = url_of(listener)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            eventually(lambda: server.started or not thread.is_alive())
            yield url
        finally:
            server.should_exit = True
            thread.join()


class ServerProcess:
    """`ragctx serve` or `demo`, on a free port. It starts at once, and `url` waits for it."""

    def __init__(self, data, *arguments, command="serve", env=None):
        self._output = tempfile.NamedTemporaryFile(suffix=".log")  # noqa: SIM115
        self.process = subprocess.Popen(
            [*_RAGCTX, command, "--data", data, "--port", "0", *arguments],
            env=os.environ | (env or {}),
            stderr=self._output,
        )

    @property
    def log(self):
        return Path(self._output.name).read_text()

    @property
    def url(self):
        def announced():
            assert self.process.poll() is None, self.log
            return re.search(r"ready at (http://[\d.:]+)", self.log)

        return eventually(announced)[1]

    def stop(self):
        """Its exit status after SIGTERM."""
        self.process.terminate()
        return self.process.wait(PATIENCE_SECONDS)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self._output.close()


class _HeldReply(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server
        model.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self._send(model.opening)
        while model.holds:
            if select.select([self.connection], [], [], 0.02)[0]:
                model.hung_up += 1
                return
        self._send(model.rest, model.finish)

    def _send(self, text, finish=None):
        choice = {"index": 0, "delta": {"content": text}, "finish_reason": finish}
        self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\n".encode())

    def log_message(self, *_):
        pass


@contextmanager
def held_llm():
    """An LLM server that sends `opening`, is silent while it `holds`, and then sends `rest`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _HeldReply) as model:
        model.opening, model.rest, model.finish = "You get ", "25 days. [1]", "stop"
        model.holds, model.hung_up, model.requests = False, 0, []
        address = f"http://127.0.0.1:{model.server_port}/v1"
        model.settings = {"model": "held", "base_url": address, "timeout_s": 600}
        threading.Thread(target=model.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield model
        finally:
            model.holds = False
            model.shutdown()
