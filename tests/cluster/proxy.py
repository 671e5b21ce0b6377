"""Stands between pixstat and the store, notes each request, and spoils those that a test picks."""

import contextlib
import http.client
import http.server
import threading
from dataclasses import dataclass
from urllib.parse import parse_qs, unquote


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: tuple = ()
    cut_at: int | None = None
    """The connection closes after this many bytes of the body."""


def refusal(status, code, message="", headers=()):
    return Reply(status, f"<Error><Code>{code}</Code><Message>{message}</Message></Error>".encode(), headers)


class Request:
    def __init__(self, handler, store_port):
        self.target, self.headers, self.store_port = handler.path, handler.headers, store_port
        self.method, self.connection = handler.command, handler.client_address
        path, _, query = self.target.partition("?")
        self.bucket, _, self.key = unquote(path[1:]).partition("/")
        self.query = {name: values[0] for name, values in parse_qs(query, keep_blank_values=True).items()}
        self.is_listing = "list-type" in self.query
        self.first_byte = int(self.headers.get("Range", "bytes=0-")[6:].split("-")[0])
        self.tries = 0
        """Of this target, with this one."""

    def forward(self):
        """With its own Host, which is signed."""
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.store_port, timeout=60)) as connection:
            connection.request("GET", self.target, headers=dict(self.headers))
            response = connection.getresponse()
            kept = [(name, response.headers[name]) for name in ("ETag", "Content-Range") if name in response.headers]
            return Reply(response.status, response.read(), tuple(kept))


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.answer(Request(self, self.server.store_port))
        self.close_connection = reply is None or reply.cut_at is not None
        if reply is not None:
            self.send_response_only(reply.status)
            for name, value in [*reply.headers, ("Content-Length", len(reply.body))]:
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body[:reply.cut_at])

    do_CONNECT = do_HEAD = do_POST = do_GET


class Proxy(http.server.ThreadingHTTPServer):
    """`rule` takes a Request, and gives a Reply, or None to hang up."""

    request_queue_size = 512

    def __init__(self, store_port, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.store_port, self.rule = store_port, Request.forward
        self.requests, self.tries, self.lock = [], {}, threading.Lock()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def answer(self, request):
        with self.lock:
            request.tries = self.tries[request.target] = self.tries.get(request.target, 0) + 1
            self.requests.append(request)
        return self.rule(request)

    def take_keys(self):
        """Of the objects that were asked for since the last call."""
        requests, self.requests = self.requests, []
        return sorted(request.key for request in requests if not request.is_listing)
