"""A server's scans, saved results and watches."""

import dataclasses
import datetime
import functools
import os
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from ._connection import Connection
from ._documents import load
from ._errors import Call, UsageError, warn
from ._options import Source, Sources, Splits, file_name, normalized, source_names
from ._process import Output
from ._remote_job import download_manifest, finish_job
from ._remote_result import exporter_at, fetch_result, saved_exporter
from ._result import Result, result_of
from ._saved import (
    LATEST,
    SavedResult,
    Version,
    is_label,
    is_url,
    parse_label,
    parse_name,
    parse_url,
    saved_of,
    version_of,
)
from ._series import Listing, listing_of
from ._watches import Baseline, Watch, numbers_at, watch_of


class Client:
    """A pixstat server. It needs no local program, and uses no proxy.

    `token` is PIXSTAT_TOKEN, or else PIXSTAT_READ_TOKEN, unless given. A scan waits `patience` seconds for a server
    that is unavailable.
    """

    def __init__(self, url: str, token: str | None = None, *, patience: float = 300) -> None:
        self.url, self.patience = url, patience
        self._server = Connection(url, token)

    def __repr__(self) -> str:
        return f"pixstat.Client({self.url!r})"

    def scan(self, source: Sources = (), *, save: str | None = None, quiet: bool = False, **options: object) -> Result:
        """As `pixstat.scan`, with sources named `ROOT/sub`. KeyboardInterrupt cancels the job.

        With `save`, the server keeps the result as `NAME` or `NAME@VERSION`, and its `.saved` says where.
        """
        saving = normalized({"save": save})
        names, settings = source_names(source), normalized(options)
        with Call("client.scan", names, settings | saving) as call:
            job = finish_job(self._server, {"sources": names, "options": settings, **saving}, self.patience, quiet)
        saved = saved_of(self._server.url, job.last_event["saved"]) if saving else None
        exporter = saved_exporter(self._server, saved) if saved else exporter_at(self._server, f"{job.route}/result")
        result = result_of(Output(job.document), quiet, call, exporter)
        result.saved = saved
        result._read_manifest = functools.partial(download_manifest, self._server, job.route)
        return result

    def ls(self, source: Sources = (), *, quiet: bool = False, **options: object) -> Listing:
        """As `pixstat.ls`. The options that only a scan takes are ignored."""
        with Call("client.ls", source_names(source), normalized(options)) as call:
            answer = self._server.ask("POST", "/v1/listing", {"sources": call.sources, "options": call.options}, None)
        warn([] if quiet else answer["warnings"], call)
        return listing_of(answer)

    def save(self, result: Result | Source, name: str) -> SavedResult:
        """Keeps a result or a document as `NAME@VERSION`, or as `NAME` under the next number if it is not the last."""
        return self._save(result.document if isinstance(result, Result) else self._document(file_name(result)), name)

    def _document(self, place: str) -> dict[str, Any]:
        """The client's token is only for its own server."""
        is_own = is_url(place) and parse_url(place).server == self._server.url
        return (self.load(place) if is_own else load(place)).document

    def save_job(self, job: str, name: str) -> SavedResult:
        """The same for the result of the job with this ID."""
        return self._save({"job": job}, name)

    def _save(self, body: dict[str, Any], label: str) -> SavedResult:
        name, version = parse_label(label)
        method, route = ("PUT", f"/v1/results/{name}/{version}") if version else ("POST", f"/v1/results/{name}")
        with self._server.open(method, route, body) as response:
            record = self._server.read_json(response)
        return SavedResult(self._server.url, name, record["version"], created=response.status == 201)

    def load(self, saved: str | SavedResult, *, input: str | None = None, split: Splits | None = None) -> Result:
        """A saved result: `NAME@VERSION`, `NAME` for the latest, or its URL on this server."""
        splits = split if split is None or isinstance(split, str) else ",".join(split)
        choice = normalized({"input": input, "split": splits})
        return fetch_result(self._server, dataclasses.replace(self._locate(saved), **choice))

    def delete(self, saved: str | SavedResult) -> None:
        """Removes `NAME@VERSION` for good."""
        found = self._locate(saved)
        if found.version == LATEST:
            raise UsageError(f"name the version to delete, as in '{found.name}@1'")
        self._server.ask("DELETE", f"/v1/results/{found.name}/{found.version}")

    def _locate(self, saved: str | SavedResult) -> SavedResult:
        if isinstance(saved, str) and not is_url(saved):
            name, version = parse_label(saved)
            return SavedResult(self._server.url, name, version or LATEST)
        found = parse_url(saved if isinstance(saved, str) else saved.url)
        if found.server != self._server.url:
            raise UsageError(f"{found} is saved on {found.server}, and this is a client of {self._server.url}")
        return found

    def datasets(self) -> dict[str, Version]:
        """The latest version of each name."""
        rows = self._server.ask("GET", "/v1/results?latest=true")["results"]
        return {row["name"]: version_of(self._server.url, row) for row in rows}

    def versions(self, name: str) -> list[Version]:
        """The newest first."""
        route = f"/v1/results/{parse_name(name)}"
        return [version_of(self._server.url, row) for row in self._server.ask("GET", route)["versions"]]

    def find(self, fingerprint: str) -> list[SavedResult]:
        """The saved results of the data that has this fingerprint, the oldest first."""
        rows = self._server.ask("GET", "/v1/results?" + urlencode({"fingerprint": fingerprint}))["results"]
        return [saved_of(self._server.url, row) for row in rows]

    def watch(
        self,
        name: str,
        source: Sources = (),
        *,
        interval: float | str | datetime.timedelta | None = None,
        baseline: Baseline | None = None,
        gates: Mapping[str, object] | None = None,
        **options: object,
    ) -> Watch:
        """Has the server scan at an interval, such as "6h", and save each change as a version of `name`.

        `gates` are those of `pixstat.compare`, as in `{"max_shift": 0.1}`. A watch of that name keeps the settings
        that are not given.
        """
        route = _watch_route(name)
        seconds = interval.total_seconds() if isinstance(interval, datetime.timedelta) else interval
        body = {"sources": source_names(source), "options": normalized(options), **normalized({"interval": seconds})}
        body |= {"gates": normalized(gates)} if gates is not None else {}
        body |= {"baseline": self._baseline(baseline)} if baseline is not None else {}
        return watch_of(self._server.ask("PUT", route, body))

    def _baseline(self, baseline: Baseline) -> str | dict[str, Any]:
        """The server calls no one, so it is sent the numbers of all that it does not hold itself."""
        if isinstance(baseline, Result):
            return baseline.document
        if isinstance(baseline, str) and is_label(baseline) and not os.path.exists(baseline):
            return baseline
        name = baseline.url if isinstance(baseline, SavedResult) else file_name(baseline)
        if not is_url(name):
            return numbers_at(name)
        saved = parse_url(name)
        return self._document(name) if saved.server != self._server.url or saved.input or saved.split else str(saved)

    def watches(self) -> dict[str, Watch]:
        """By their names."""
        return {row["name"]: watch_of(row) for row in self._server.ask("GET", "/v1/watches")["watches"]}

    def check(self, name: str) -> Watch:
        """Scans a watch's dataset now, and waits for the outcome."""
        return watch_of(self._server.ask("POST", _watch_route(name) + "/check", timeout=None))

    def accept(self, name: str) -> Watch:
        """Lets the failed files that a watch shows count as known."""
        return watch_of(self._server.ask("POST", _watch_route(name) + "/accept", timeout=None))

    def unwatch(self, name: str) -> None:
        """Ends a watch. Its versions stay."""
        self._server.ask("DELETE", _watch_route(name))


def _watch_route(name: str) -> str:
    return f"/v1/watches/{parse_name(name)}"
