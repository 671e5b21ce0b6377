"""bench.py BUILD [NAME...]: prints the tables of docs/performance.md. ./run bench sets it up."""

import os
import shlex
import statistics
import subprocess
import sys
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

from cifar_pickles import write_batches
from clips import many_clips, two_hour_clip
from datasets import FASHION_MNIST, Datasets
from race import Runs, race
from saved import bench_saved
from service import bench_service
from weather import write_netcdf, write_zarr

# A shorter race would measure how Python starts.
LEAST_PEER_SECONDS = 3


class Bench:
    def __init__(self, build: Path, real: Path) -> None:
        self.build, self.real = build, real
        self.data = Datasets(real, build / "bench-data")
        self.parquet_files = [build / "conda-tables/bin/python", "-B", Path(__file__).parent / "parquet_files.py"]

    def pixstat(self, *arguments: object) -> list[object]:
        return [self.build / "pixstat", "--json", "--quiet", *arguments]

    def peer(self, name: str, *arguments: object) -> list[object]:
        python = self.build / "conda-dali/bin/python" if name == "dali_cpu" else sys.executable
        return [python, "-B", Path(__file__).parent / "peers" / f"{name}.py", *arguments]

    def long_enough(self, source: Path, times: int, peers: list[str]) -> Path:
        while True:
            folder = self.data.repeated(source, times)
            trial = race({name: self.peer(name, folder) for name in peers}, rounds=1)
            if min(runs.seconds for runs in trial.values()) > LEAST_PEER_SECONDS:
                return folder
            times *= 2

    @cached_property
    def wheel(self) -> Path:
        """The folder that it is installed in."""
        wheel = subprocess.check_output([Path(__file__).parents[2] / "run", "wheel"], text=True).splitlines()[-1]
        folder = self.data.folder / "wheel"
        run(sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--upgrade", "--target", folder, wheel)
        return folder

    def table(self, name: str, folder: Path, copies: int, rows: int) -> Path:
        return self.data.made(name, lambda path: run(*self.parquet_files, "write", path, folder, copies, rows))

    def against_scripts(self, source: Path, times: int, are_jpegs: bool = False, are_tiny: bool = False) -> None:
        scripts = ["opencv_pool", "pillow_pool"]
        folder = self.long_enough(source, times, scripts)
        commands = {"pixstat": self.pixstat(folder)}
        commands["pixstat's wheel"] = [self.wheel / "pixstat/bin/pixstat", *self.pixstat(folder)[1:]]
        commands["decoding alone"] = [self.build / "decode-only", folder]
        if are_jpegs:
            scripts = [*scripts, "torchvision_pool"]
        commands["pixstat, one thread"] = self.pixstat(folder, "--threads", 1)
        # On tiny images, libvips takes eight times as long as the others.
        scripts += ["dali_cpu"] if are_tiny else ["vips_pool", "dali_cpu"]
        commands |= {name: self.peer(name, folder) for name in scripts}
        show(folder.name, race(commands))

    def imagenet(self) -> None:
        self.against_scripts(self.real / "imagenet-500", 10, are_jpegs=True)

    def progressive(self) -> None:
        photos = self.data.saved_again("progressive", "jpg", quality=90, progressive=True)
        self.against_scripts(photos, 4, are_jpegs=True)

    def small(self) -> None:
        thumbnails = self.data.saved_again("small", "jpg", side=64, quality=75)
        self.against_scripts(thumbnails, 200, are_jpegs=True, are_tiny=True)

    def webp(self) -> None:
        self.against_scripts(self.data.saved_again("webp", "webp", quality=80), 4)

    def resize(self) -> None:
        folder = self.data.repeated(self.real / "imagenet-500", 10)
        commands = {"pixstat": self.pixstat(folder, "--resize", 256, "--crop", 224)}
        commands["decoding alone"] = [self.build / "decode-only", folder]
        commands["pillow_resize_pool"] = self.peer("pillow_resize_pool", folder)
        show(f"{folder.name}, resized and cropped", race(commands))

    def details(self) -> None:
        folder = self.data.repeated(self.real / "imagenet-500", 10)
        commands = {"pixstat": self.pixstat(folder)}
        commands |= {flags: self.pixstat(folder, *flags.split()) for flags in ("--histogram", "--covariance")}
        commands["from a tar"] = self.pixstat(self.data.tar(folder))
        commands["from a zip"] = self.pixstat(self.data.zip(folder))
        slow_open = f"LD_PRELOAD={self.build / 'libslow-open.so'}"
        commands["2 ms added to each open"] = ["env", slow_open, *self.pixstat(folder)]
        show(folder.name, race(commands))

    def audit(self) -> None:
        for folder in self.data.repeated(self.real / "imagenet-500", 10), self.data.cifar():
            commands = {"pixstat --audit": self.pixstat(folder, "--audit"), "pixstat": self.pixstat(folder)}
            commands["pixstat --manifest"] = self.pixstat(folder, "--manifest", self.data.folder / "manifest.csv")
            show(folder.name, race(commands | {"imagehash_pool": self.peer("imagehash_pool", folder)}))
        files = {f"{count:,}": self.data.distinct(count) for count in (100_000, 1_000_000)}
        for flags in (["--audit"], ["--manifest", f"{self.data.folder}/manifest.csv"]):
            # Their answers differ, so each runs alone.
            runs = {name: race({name: self.pixstat(file, *flags)}, rounds=1)[name] for name, file in files.items()}
            show(f"distinct images, {flags[0]}", runs)

    def accumulator(self) -> None:
        run("env", f"PYTHONPATH={self.wheel}", sys.executable, "-BP", Path(__file__).parent / "accumulator.py")

    def cache(self) -> None:
        folder, cache = self.data.repeated(self.data.cifar(), 5), self.data.folder / "cache"
        cached = self.pixstat(folder, "--cache", cache)
        afresh = f"{shlex.join(['rm', '-rf', str(cache)])}; exec {shlex.join(map(str, cached))}"
        show(folder.name, race({"pixstat": self.pixstat(folder), "first": ["sh", "-c", afresh], "second": cached}))

    def serial(self) -> None:
        print("\n| source | listing and reading | merging | greatest speed-up |\n|---|--:|--:|--:|")
        folders = self.data.repeated(self.real / "imagenet-500", 10), self.data.repeated(self.data.cifar(), 5)
        sources = [source for folder in folders for source in (folder, self.data.tar(folder), self.data.zip(folder))]
        tables = [self.table(f"cifar10-x20-{rows}.parquet", folders[1], 4, rows) for rows in (100, 200_000)]
        for source in [*sources, self.data.array(), *tables]:
            runs = [subprocess.check_output([self.build / "serial-share", source]).split() for _ in range(3)]
            listing, merging = (statistics.median(map(float, column)) for column in zip(*runs))
            print(f"| {source.name} | {listing:.2f}% | {merging:.2f}% | {100 / (listing + merging):.0f}× |", flush=True)

    def million(self) -> None:
        for layout in ("one-folder", "folders", "tar"):
            commands = {f"{count:,}": self.pixstat(self.data.tiny(layout, count)) for count in (100_000, 1_000_000)}
            show(f"small files: {layout}", race(commands, rounds=3))

    def kodak(self) -> None:
        self.against_scripts(self.real / "kodak", 40)

    def cifar(self) -> None:
        self.against_scripts(self.data.cifar(), 10, are_tiny=True)

    def dataloader(self) -> None:
        for source, times, batch in ((self.real / "imagenet-500", 10, 1), (self.data.cifar(), 5, 256)):
            folder = self.data.repeated(source, times)
            commands = {"pixstat": self.pixstat(folder), "dataloader": self.peer("dataloader", folder, batch)}
            show(folder.name, race(commands, rounds=1))

    def eurosat(self) -> None:
        folder = self.long_enough(self.data.eurosat(), 20, ["tifffile_pool"])
        show(folder.name, race({"pixstat": self.pixstat(folder), "tifffile_pool": self.peer("tifffile_pool", folder)}))

    def nifti(self) -> None:
        folder = self.long_enough(self.data.nifti(), 4, ["nibabel_pool"])
        show(folder.name, race({"pixstat": self.pixstat(folder), "nibabel_pool": self.peer("nibabel_pool", folder)}))

    def dicom(self) -> None:
        folder = self.long_enough(self.data.ct_slices(), 8, ["pydicom_pool"])
        show(folder.name, race({"pixstat": self.pixstat(folder), "pydicom_pool": self.peer("pydicom_pool", folder)}))

    def chunked(self) -> None:
        for path in map(self.data.chunked, ("h5", "zarr")):
            show(path.name, race({"pixstat": self.pixstat(path), "chunked_pool": self.peer("chunked_pool", path)}))

    def weather(self) -> None:
        for suffix, write in ("", write_netcdf), (".zarr", write_zarr):
            small, large = (self.data.made(f"era5-{n}{suffix}", partial(write, files=n)) for n in (4, 40))
            show(small.name, race({"pixstat": self.pixstat(small), "xarray_dask": self.peer("xarray_dask", small)}))
            show(large.name, race({"pixstat": self.pixstat(large)}, rounds=1))

    def video(self) -> None:
        folder = many_clips(self.data)
        show(folder.name, race({"pixstat": self.pixstat(folder), "pyav_pool": self.peer("pyav_pool", folder)}))
        file = two_hour_clip(self.data)
        # Their answers differ, so each runs alone.
        every = race({"pixstat": self.pixstat(file)}, rounds=1)
        show(file.name, every | race({"--frames 8": self.pixstat(file, "--frames", 8)}, rounds=1))

    def parquet(self) -> None:
        folder = self.data.repeated(self.real / "imagenet-500", 10)
        hub, one_group = self.table("hub.parquet", folder, 1, 100), self.table("one-group.parquet", folder, 1, 5000)
        commands = {"pixstat, from a folder": self.pixstat(folder)}
        commands["pixstat, row groups of 100"] = self.pixstat(hub)
        commands["pixstat, one row group"] = self.pixstat(one_group)
        commands["datasets_loop"] = [self.parquet_files[0], *self.peer("datasets_loop", hub)[1:]]
        show(f"{folder.name} as Parquet", race(commands))
        run(*self.parquet_files, "memory", self.build / "pixstat", self.table("10-gb.parquet", folder, 19, 9500))

    def fashion(self) -> None:
        commands = {"pixstat": self.pixstat(FASHION_MNIST), "numpy_idx": self.peer("numpy_idx", FASHION_MNIST)}
        show("Fashion-MNIST", race(commands))

    def pickles(self) -> None:
        folder = self.data.made("cifar-10-batches-py", lambda path: write_batches(self.data.cifar(), path))
        show(folder.name, race({"pixstat": self.pixstat(folder), "numpy_pickles": self.peer("numpy_pickles", folder)}))

    def start(self) -> None:
        show("one small image", race({"pixstat": self.pixstat(min(self.data.cifar().rglob("*.png")))}, rounds=25))

    def giants(self) -> None:
        for suffix in ("tif", "png", "jpg"):
            file = self.data.giant(suffix)
            show(f"{file.name}, {file.stat().st_size / 1e6:,.0f} MB", race({"pixstat": self.pixstat(file)}, rounds=3))

    def service(self) -> None:
        folder = self.data.repeated(self.real / "imagenet-500", 10)
        bench_service(self.build / "pixstat", folder, self.data.tar(folder))
        bench_saved(self.build / "pixstat", folder)

    def cluster(self) -> None:
        photos = self.data.repeated(self.real / "imagenet-500", 10)
        script = [self.build / "conda-cluster/bin/python", "-B", Path(__file__).parent / "cluster.py"]
        subprocess.run(list(map(str, [*script, self.build / "pixstat", photos, self.data.cifar()])), check=True)


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True)


def show(title: str, results: dict[str, Runs]) -> None:
    first = next(iter(results.values())).seconds
    print(f"\n| {title} | seconds | against the first row | cores busy | peak MB |\n|---|--:|--:|--:|--:|")
    for name, runs in results.items():
        ratio = runs.seconds / first
        print(f"| {name} | {runs.seconds:.3f} | {ratio:.2f}× | {runs.cores:.1f} | {runs.peak_mb:.1f} |", flush=True)


def main() -> None:
    if "PIXSTAT_TEST_DATA" not in os.environ:
        sys.exit("set PIXSTAT_TEST_DATA to the folder of real datasets; docs/performance.md lists them")
    bench = Bench(Path(sys.argv[1]), Path(os.environ["PIXSTAT_TEST_DATA"]))
    races: list[Callable[[], None]] = [
        bench.imagenet, bench.kodak, bench.cifar, bench.eurosat, bench.fashion, bench.start, bench.giants,
        bench.dataloader, bench.resize, bench.details, bench.million, bench.service, bench.cluster,
        bench.dicom, bench.nifti, bench.chunked, bench.pickles, bench.video, bench.parquet, bench.cache, bench.serial,
        bench.audit, bench.accumulator, bench.weather, bench.progressive, bench.small, bench.webp,
    ]
    by_name = {each.__name__: each for each in races}
    if unknown := set(sys.argv[2:]) - by_name.keys():
        sys.exit(f"there is no benchmark {', '.join(sorted(unknown))}; there are {', '.join(by_name)}")
    for name in sys.argv[2:] or by_name:
        by_name[name]()


if __name__ == "__main__":
    main()
