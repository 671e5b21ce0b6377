"""Scans on a Dask cluster: one task a shard, merged as a tree."""

import contextlib
import functools
import json
import uuid
from dataclasses import dataclass
from typing import TYPE_CHECKING

from . import _commands
from ._errors import BinaryNotFoundError, UsageError
from ._options import Options, Sources, normalized, source_names
from ._process import Killed, Output, find_binary
from ._result import Result, result_of, extra_warnings

if TYPE_CHECKING:
    from distributed import Client, Future

__all__ = ["scan"]

# More shards balance the load and lose less work when a worker dies, but each shard lists the whole source.
_SHARDS_PER_THREAD = 4
_MIN_SHARDS, _MAX_SHARDS = 8, 1024
_FAN_IN = 16

# On a worker: the scans whose result nobody waits for.
_abandoned: set[str] = set()


def scan(
    client: "Client", source: Sources = (), *, shards: int | None = None, quiet: bool = False, **options: object
) -> Result:
    """As `pixstat.scan`, on the workers of `client`. Each needs this package, the program and the same `source`.

    `shards` is four for each of the cluster's threads, within 8 to 1,024, unless given. A task takes one of a worker's
    threads, so `threads` is 1 unless given.
    """
    if options.get("manifest"):
        raise UsageError("a scan on Dask has no manifest; scan shards with --manifest, and join those with merge")
    settings: Options = {"threads": "1", **normalized(options)}
    if "shard" in settings:
        raise UsageError("each task sets its own shard; give their number as shards=")
    if shards is None:
        shards = min(max(_SHARDS_PER_THREAD * sum(client.nthreads().values()), _MIN_SHARDS), _MAX_SHARDS)
    if not str(shards).isdecimal() or int(shards) < 1:
        raise UsageError(f"shards takes a whole number from 1, not {shards!r}")
    # Only the merged result shows which kinds of image do not match the rest.
    last_step: Options = {"strict": settings.pop("strict")} if "strict" in settings else {}

    work = _Scan(uuid.uuid4().hex, source_names(source), settings, int(shards))
    whole = _submit(client, work, last_step)
    try:
        output: Output = whole.result()
    except BaseException:
        with contextlib.suppress(Exception):  # The cluster may be gone.
            client.cancel([whole])
            client.run(_abandon, work.id, on_error="ignore")  # Cancelling does not stop a task that has begun.
        raise
    return result_of(output, quiet, None if _has_binary() else functools.partial(_export, client, output.body))


@dataclass(frozen=True)
class _Scan:
    id: str
    sources: list[str]
    options: Options
    shards: int

    def scan_shard(self, index: int) -> Output:
        options: Options = {**self.options, "shard": f"{index}/{self.shards}"}
        attempt = functools.partial(_commands.scan, self.sources, options, lambda: self.id in _abandoned)
        try:
            output = attempt()
        except Killed:
            # A batch system signals all of a worker's processes. The scan must not fail if pixstat dies first.
            output = attempt()
        return Output(output.body, extra_warnings(json.loads(output.body), output.warnings))


def _submit(client: "Client", work: _Scan, last_step: Options) -> "Future":
    """Dask recomputes the results of a lost worker. A shard has one place in the tree, so it is counted once."""
    parts = client.map(work.scan_shard, range(work.shards), key=f"pixstat-shard-{work.id}")
    while len(parts) > _FAN_IN:
        groups = [parts[first:first + _FAN_IN] for first in range(0, len(parts), _FAN_IN)]
        parts = [client.submit(_merge, group, {"partial": True}, pure=False) for group in groups]
    return client.submit(_merge, parts, last_step, pure=False)


def _merge(parts: list[Output], options: Options) -> Output:
    merged = _commands.merge([part.body for part in parts], options)
    return Output(merged.body, list(dict.fromkeys(warning for part in parts for warning in part.warnings)))


def _abandon(scan_id: str) -> None:
    _abandoned.add(scan_id)


def _has_binary() -> bool:
    try:
        return bool(find_binary())
    except BinaryNotFoundError:
        return False


def _export(client: "Client", document: bytes, target: str) -> Output:
    output: Output = client.submit(_commands.export, document, target, pure=False).result()
    return output
