"""cluster.py BINARY PHOTOS TILES [ROW...]: the rows of S3, Dask and merge. Everything listens on loopback.

It runs in the environment of the cluster tests.
"""

import asyncio
import contextlib
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from race import ROUNDS, race
from service import show, timed

PROJECT = Path(__file__).resolve().parents[2]
sys.path += [str(PROJECT / "client/python"), str(PROJECT / "tests/support")]

import pixstat  # noqa: E402
from store import seaweedfs, variables_for, without_aws  # noqa: E402

DELAY_SECONDS = 0.02
DASK_SCAN_SECONDS = 30
DOCUMENTS = 10_000


@contextlib.contextmanager
def delayed(port: int) -> Iterator[int]:
    """A port that passes each request on to `port` late. It parses nothing, and so takes less of the cores."""

    async def copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, delay_s: float) -> None:
        with contextlib.suppress(ConnectionError), contextlib.closing(writer):
            while piece := await reader.read(1 << 20):
                await asyncio.sleep(delay_s)
                writer.write(piece)
                await writer.drain()

    async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        from_store, to_store = await asyncio.open_connection("127.0.0.1", port, limit=1 << 20)
        await asyncio.gather(copy(reader, to_store, DELAY_SECONDS), copy(from_store, writer, 0))

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(relay, "127.0.0.1", 0, backlog=512))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    try:
        yield server.sockets[0].getsockname()[1]
    finally:
        loop.call_soon_threadsafe(server.close)


def in_turns(first: Callable[[], Any], second: Callable[[], Any]) -> tuple[float, float]:
    """The median seconds of two scans, which must give the same numbers."""
    rounds = [(timed(first), timed(second)) for _ in range(ROUNDS)]
    if len({(*result.mean, *result.std) for pair in rounds for _, result in pair}) > 1:
        raise SystemExit("the scans give different numbers")
    return statistics.median(pair[0][0] for pair in rounds), statistics.median(pair[1][0] for pair in rounds)


class Cluster:
    def __init__(self, binary: Path, photos: Path, tiles: Path) -> None:
        self.binary, self.photos, self.tiles = binary, photos, tiles

    def s3(self) -> None:
        """The store and the delay run on this machine too, so the first row leaves them half the cores."""
        files = (file for file in self.photos.rglob("*") if file.is_file())
        with tempfile.TemporaryDirectory(dir=self.photos.parent) as scratch, seaweedfs(Path(scratch)) as store:
            source = store.put("private/photos", {file.relative_to(self.photos): file.read_bytes() for file in files})
            os.sync()
            with delayed(store.port) as port:
                os.environ.update(variables_for(port))
                cores = len(os.sched_getaffinity(0))
                for threads in sorted({max(1, cores // 2), cores}):
                    disk_s, s3_s = in_turns(
                        lambda: pixstat.scan(self.photos, threads=threads, quiet=True),
                        lambda: pixstat.scan(source, threads=threads, quiet=True),
                    )
                    what = f"JPEGs from S3 with 20 ms added to each request, on {threads} of {cores} cores"
                    show(what, f"{s3_s / disk_s:.2f}× the time from disk: {s3_s:.2f} s, {disk_s:.2f} s", "1.5×")

    def dask(self) -> None:
        from distributed import Client, LocalCluster

        once_s = min(timed(lambda: pixstat.scan(self.photos, threads=2, quiet=True))[0] for _ in range(2))
        sources = [self.photos] * math.ceil(DASK_SCAN_SECONDS / once_s)
        # Its other modes probe an outside address.
        cluster = LocalCluster(
            host="127.0.0.1", dashboard_address="127.0.0.1:0", processes=True, n_workers=2, threads_per_worker=1
        )
        with cluster, Client(cluster) as client:
            local_s, dask_s = in_turns(
                lambda: pixstat.scan(sources, threads=2, quiet=True),
                lambda: pixstat.dask.scan(client, sources, quiet=True),
            )
        figure = f"{dask_s / local_s:.2f}× the time of two local threads: {dask_s:.1f} s, {local_s:.1f} s"
        show("two one-thread Dask workers", figure, "1.2×")

    def merge(self) -> None:
        scan = [str(self.binary), str(self.tiles), "--json", "--quiet"]
        shards = self.tiles.with_name(f"{self.tiles.name}-shards")  # Kept, since they take minutes to make.
        shards.mkdir(exist_ok=True)
        with contextlib.chdir(shards):

            def write_shard(index: int) -> str:
                flags = ["--threads=1", f"--shard={index}/{DOCUMENTS}", f"--output={index}.json"]
                if not os.path.exists(f"{index}.json"):
                    subprocess.run(scan + flags, stdout=subprocess.DEVNULL, check=True)
                return f"{index}.json"

            with ThreadPoolExecutor(os.cpu_count()) as pool:
                parts = list(pool.map(write_shard, range(DOCUMENTS)))
            runs = race({"merge": [self.binary, "merge", "--json", "--quiet", *parts]})["merge"]
        whole = json.loads(subprocess.check_output(scan))
        if runs.numbers != whole["mean"] + whole["std"]:
            raise SystemExit("the merged shards give other numbers than the whole")
        show(f"merging {DOCUMENTS:,} documents", f"{runs.seconds:.2f} s, {runs.peak_mb:.0f} MB", "5 s, 200 MB")


def main() -> None:
    cluster = Cluster(*(Path(argument).resolve() for argument in sys.argv[1:4]))
    for name in os.environ.keys() - without_aws(os.environ).keys():
        del os.environ[name]
    os.environ["PIXSTAT_BINARY"] = str(cluster.binary)
    print("\n| past one machine | measured | goal |\n|---|---|--:|")
    for row in (cluster.s3, cluster.dask, cluster.merge):
        if row.__name__ in sys.argv[4:] or not sys.argv[4:]:
            row()


if __name__ == "__main__":
    main()
