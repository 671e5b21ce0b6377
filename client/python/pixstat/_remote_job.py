"""Follows a job on a server to its end, across the server's restarts."""

import contextlib
import io
import json
import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from ._connection import Connection
from ._errors import PixstatError, ServerError, warn
from ._manifest import manifest_in

_CANCEL_SECONDS = 1
_RETRY_SECONDS = 0.2
_MAX_SUBMISSIONS = 3
# No response, or a status from a proxy or a stopping server that means "unavailable".
_UNAVAILABLE = (None, 502, 503, 504)


@dataclass(frozen=True)
class DoneJob:
    route: str
    last_event: dict[str, Any]
    document: dict[str, Any]


def finish_job(server: Connection, request: dict[str, Any], patience: float, quiet: bool) -> DoneJob:
    """Any exception, such as KeyboardInterrupt, cancels the job."""
    for _ in range(_MAX_SUBMISSIONS):
        if not isinstance(identifier := server.ask("POST", "/v1/jobs", request).get("id"), str):
            raise server.stranger()
        route = "/v1/jobs/" + quote(identifier, safe="")
        try:
            job = _await(server, route, patience, quiet)
        except BaseException:
            with contextlib.suppress(PixstatError):
                server.ask("DELETE", route, timeout=_CANCEL_SECONDS)
            raise
        if job is not None:
            return job
    raise ServerError(f"{server.url} lost this job repeatedly, so the job may be crashing it")


def _await(server: Connection, route: str, patience: float, quiet: bool) -> DoneJob | None:
    """None if the server has forgotten the job."""
    unavailable_since = None
    while True:
        event: dict[str, Any] = {}
        try:
            with server.open("GET", f"{route}/events") as events:
                for line in events:
                    unavailable_since = None
                    if line.startswith(b"data: ") and line.endswith(b"\n"):
                        event = json.loads(line.removeprefix(b"data: "))
            if "ended" not in event:
                raise ServerError(f"{server.url} ended the job's events early")
            return DoneJob(route, event, server.ask("GET", f"{route}/result"))
        except ServerError as error:
            if error.status == 404 and "ended" not in event:
                return None
            if error.status not in _UNAVAILABLE:
                raise
            if unavailable_since is None:
                unavailable_since = time.monotonic()
                message = f"the server is unavailable; waiting up to {patience:g} s for it"
                warn([] if quiet else [{"kind": "server", "message": message}])
            if time.monotonic() - unavailable_since >= patience:
                raise
        time.sleep(_RETRY_SECONDS)


def download_manifest(server: Connection, route: str) -> object:
    with server.open("GET", f"{route}/manifest") as response:
        content = response.read()  # Unlike a read in pieces, it notices a response that ends early.
    return manifest_in(io.BytesIO(content), "manifest.csv")
