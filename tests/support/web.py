"""A web server on loopback for the files of a folder, with the habits and the faults of real ones."""

import contextlib
import email.utils
import gzip
import hashlib
import re
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit


@dataclass
class Request:
    method: str
    target: str
    headers: dict
    sent: int = 0
    """The bytes of the response's body."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def handle(self):
        with contextlib.suppress(OSError):  # A client hangs up once it has enough.
            super().handle()

    def do_GET(self):
        site = self.server.site
        self.record = Request(self.command, self.path, {name.lower(): value for name, value in self.headers.items()})
        site.requests.append(self.record)
        self.route, self.query = unquote(urlsplit(self.path).path), urlsplit(self.path).query
        if not site.intercept(self):
            site.answer(self)

    do_HEAD = do_POST = do_GET

    def reply(self, status, body=b"", headers=None, framing="length", cut=None):
        """`framing` is length, chunks or close. With `cut`, the connection ends after that many bytes of the body."""
        self.send_response(status)
        own = {"length": {"Content-Length": len(body)}, "chunks": {"Transfer-Encoding": "chunked"}}.get(framing, {})
        for name, value in (own | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        is_cut = cut is not None and cut < len(body)
        self.close_connection = is_cut or framing == "close"
        if self.command != "HEAD":
            body = body[:cut]
            self.record.sent = len(body)
            if framing == "chunks":
                body = (b"%x\r\n%s\r\n" % (len(body), body) if body else b"") + (b"" if is_cut else b"0\r\n\r\n")
            self.wfile.write(body)
        return True

    def send_content(self, content, headers=None, ranges=True, validator="etag", encodes=False, **framing):
        validators = {"etag": {"ETag": f'"{hashlib.sha1(content).hexdigest()}"'},
                      "time": {"Last-Modified": email.utils.formatdate(sum(content[-4096:]), usegmt=True)}}
        headers = validators.get(validator, {}) | (headers or {})
        if encodes:
            content, headers = gzip.compress(content, 1, mtime=0), headers | {"Content-Encoding": "gzip"}
        asked = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")) if ranges else None
        if not asked:
            return self.reply(200, content, headers, **framing)
        first, last = int(asked[1]), min(int(asked[2] or len(content)), len(content) - 1)
        if first > last:
            return self.reply(416, headers={"Content-Range": f"bytes */{len(content)}"})
        headers["Content-Range"] = f"bytes {first}-{last}/{len(content)}"
        return self.reply(206, content[first:last + 1], headers, **framing)


class Web:
    """A context that serves `folder` at `url`. `habits` go to `send_content`, and `tls` is an SSLContext.

    `intercept` gets each request's handler first, and returns true if it has replied.
    """

    def __init__(self, folder, tls=None, **habits):
        self.folder, self.habits, self.requests = Path(folder), habits, []
        self.intercept = lambda handler: False
        kind = type("Server", (ThreadingHTTPServer,), {"request_queue_size": 256, "site": self})
        self.server = kind(("127.0.0.1", 0), Handler)
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.server.shutdown()
        self.server.server_close()

    @property
    def sent(self):
        return sum(request.sent for request in self.requests)

    def answer(self, handler):
        path = self.folder / handler.route.lstrip("/")
        if not path.is_file():
            return handler.reply(404, b"<html>Not found</html>", {"Content-Type": "text/html"})
        return handler.send_content(path.read_bytes(), **self.habits)
