"""HTTP requests to one server, with its token."""

import contextlib
import http.client
import json
import os
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from ._errors import PixstatError, ServerError, UsageError, error_of

TIMEOUT_SECONDS = 60
# As in the program.
_MAX_BODY_BYTES = 1_000_000_000


class Connection:
    def __init__(self, url: str, token: str | None) -> None:
        try:
            self._address = urlsplit(url if "://" in url else f"http://{url}")
            is_valid = self._address.scheme in ("http", "https") and self._address.hostname and self._address.port != 0
        except ValueError:
            is_valid = False
        if not is_valid or "@" in self._address.netloc:
            raise UsageError("a server's URL must look like http://127.0.0.1:8470")
        self._prefix = self._address.path.rstrip("/")
        self.url = f"{self._address.scheme}://{self._address.netloc}{self._prefix}"
        if token is None:
            token = os.environ.get("PIXSTAT_TOKEN", "").strip() or os.environ.get("PIXSTAT_READ_TOKEN", "")
        self.token = token.strip()
        if not self.token.isprintable():
            raise UsageError("the token contains a control character")

    @contextlib.contextmanager
    def open(
        self, method: str, route: str, body: object = None, timeout: float | None = TIMEOUT_SECONDS
    ) -> Iterator[http.client.HTTPResponse]:
        """Sends `body` as JSON. A refusal is raised."""
        # urllib would use the environment's proxies, and follow redirects with the token.
        connect = http.client.HTTPSConnection if self._address.scheme == "https" else http.client.HTTPConnection
        headers = {} if body is None else {"Content-Type": b"application/json"}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}".encode()
        try:
            with contextlib.closing(connect(self._address.netloc, timeout=timeout)) as connection:
                connection.request(method, self._prefix + route, None if body is None else json.dumps(body), headers)
                with connection.getresponse() as response:
                    if response.status >= 300:
                        raise self._refusal(response)
                    yield response
        except (OSError, http.client.HTTPException) as error:
            raise ServerError(f"cannot reach {self.url}: {error}") from error

    def ask(
        self, method: str, route: str, body: object = None, timeout: float | None = TIMEOUT_SECONDS
    ) -> dict[str, Any]:
        """The response's JSON."""
        with self.open(method, route, body, timeout) as response:
            return self.read_json(response)

    def read_json(self, response: http.client.HTTPResponse) -> dict[str, Any]:
        content = bytearray()
        while piece := response.read(1 << 20):
            content += piece
            if len(content) > _MAX_BODY_BYTES:
                raise ServerError(f"{self.url} sent more than {_MAX_BODY_BYTES:,} bytes", response.status)
        if response.length:
            raise http.client.IncompleteRead(bytes(content), response.length)
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(answer := json.loads(content or "{}"), dict):
                return answer
        raise self.stranger(response.status)

    def stranger(self, status: int | None = 200) -> ServerError:
        return ServerError(f"{self.url} does not look like a pixstat server", status)

    def _refusal(self, response: http.client.HTTPResponse) -> PixstatError:
        try:
            problem = self.read_json(response)
            message = problem["detail"]
        except (ServerError, KeyError):
            return ServerError(f"{self.url} answered {response.status} {response.reason}", response.status)
        if response.status not in (400, 422):
            return ServerError(message, response.status)
        return error_of(problem | {"kind": "usage" if response.status == 400 else "data", "message": message})
