"""What each feature must do in each place. A check raises an exception whose first line says what went wrong."""

import contextlib
import io
import json
import math
import os
import pty
import re
import shlex
from collections.abc import Callable, Iterator
from pathlib import PurePath
from urllib.parse import urlencode

import numpy as np
import samples
import volume_writers as v
import writers as w
from PIL import Image
from places import Place, Refusal, output_of, within_dataset

SHARDS = 3
SMALL_SAMPLE = 3
ONLY_REFUSAL = "reads its source twice"


def expect(what: str, got: object, wanted: object) -> None:
    if got != wanted:
        raise AssertionError(f"{what}: got {got}, expected {wanted}")


def expect_numbers(document: dict, wanted: dict) -> None:
    expect("images used", document["images"]["used"], wanted["images"]["used"])
    for key in ("count", "mean", "std"):
        expect(key, document[key], wanted[key])


def pixels_key(row: dict) -> str:
    """It is the same for two rows of a manifest only if their images are, since those are noise."""
    return repr((row["mean"], row["std"]))


@contextlib.contextmanager
def unless_read_twice(place: Place) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        if not (place.is_stream and ONLY_REFUSAL in str(refusal)):
            raise


class Reference:
    """The plain scan of the folder, its units, and a mask for each of them."""

    def __init__(self, folder: Place) -> None:
        self.folder, self.document, self.rows = folder, folder.scan(), folder.manifest()
        self.used = self.document["images"]["used"]
        self.distinct = len(set(map(pixels_key, self.rows)))
        expect("problems", self.document["problems"], [])
        expect("rows of the manifest", len({row["path"] for row in self.rows}), self.used)
        expect("sizes of the images", len({(row["width"], row["height"]) for row in self.rows}), 1)
        if written := folder.dataset.images:
            expect("images used, and distinct ones", (self.used, self.distinct), (written, written - 1))
        self.mask_folder = f"{folder.home}/masks"
        self.masked_count = self.write_masks()
        self.masked: dict | None = None

    def write_masks(self) -> int | None:
        """Returns the number of pixels that they let through, unless the files hide some by themselves."""
        height, width = self.rows[0]["height"], self.rows[0]["width"]
        slices = math.ceil(self.document["count"][0] / (self.used * height * width))
        # The frames of a clip share one mask.
        frames, slices = (slices, 1) if self.document["images"].get("frames") else (1, slices)
        masks = w.noise((self.used, slices, height, width)) // 128
        masks.flat[0], masks.flat[-1] = 0, 1
        for row, mask in zip(self.rows, masks):
            stem = PurePath(row["path"].removesuffix(".gz")).with_suffix("")
            file = {f"{stem}.png": w.png_of(mask[0])} if slices == 1 else {f"{stem}.nii": v.nifti(mask.T)}
            samples.write(self.folder.folder / self.mask_folder, file)
        return frames * int(masks.sum()) if frames * masks.size == self.document["count"][0] else None


def check_plain(place: Place, reference: Reference) -> None:
    expect_numbers(place.scan(), reference.document)


def check_shards(place: Place, reference: Reference) -> None:
    shards = [place.scan(shard=f"{index}/{SHARDS}") for index in range(SHARDS)]
    expect_numbers(json.loads(place.ask("POST", "/v1/merge", {"documents": shards})), reference.document)
    expect("one shard has all", any(shard["images"]["used"] == reference.used for shard in shards), False)


def check_cache(place: Place, reference: Reference) -> None:
    """It counts the server's hits, so nothing else may use the server meanwhile."""
    if place.is_stream:
        for _ in range(2):
            expect_numbers(place.scan(cache=place.file("cache")), reference.document)
        return
    target = "/v1/stats?" + urlencode({"dataset": place.served_as} | place.dataset.options)
    metrics = []
    for _ in range(2):
        expect_numbers(json.loads(place.ask("GET", target)), reference.document)
        metrics.append(place.server.metrics())
    hits, misses = (metrics[1][name] - metrics[0][name] for name in ("cache_hits_total", "cache_misses_total"))
    expect("the cache served the second scan", hits > 0, True)
    expect("misses of the second scan", misses, 0)


def check_sample(place: Place, reference: Reference) -> None:
    with unless_read_twice(place):
        expect_numbers(place.scan(sample=reference.used), reference.document)
        document = place.scan(sample=SMALL_SAMPLE)
        expect("the population", document["sampling"]["population"], reference.used)
        expect("the sample's size", document["images"]["used"], SMALL_SAMPLE)


def options_in(flags: list[str]) -> dict[str, str]:
    """Each of the flags has a value."""
    words = [word for flag in flags for word in (flag.split("=", 1) if flag.startswith("--") else [flag])]
    return {name.removeprefix("--").replace("-", "_"): value for name, value in zip(words[::2], words[1::2])}


def check_clean(place: Place, reference: Reference) -> None:
    """`clean` takes no upload and no memory, so there the folder is cleaned, and the printed options are used."""
    cleaned = place if place.is_source else reference.folder
    keep = place.file("keep.txt")
    printed = cleaned.command("clean", "-o", keep, "--keep", "blank,small,near").decode()
    arguments = shlex.split(re.findall(r"\bpixstat (.*--list.*)", printed)[-1], comments=True)

    listed = {within_dataset(line) for line in (place.folder / keep).read_text().splitlines()}
    kept = [row for row in reference.rows if row["path"] in listed]
    expect("listed paths that no unit has", len(listed) - len(kept), 0)
    expect("kept images, and distinct ones", (len(kept), len(set(map(pixels_key, kept)))), (reference.distinct,) * 2)

    result = place.run(*arguments, "--json") if place.is_source else place.start_scan(options_in(arguments[1:]))
    document = json.loads(output_of(result))
    expect("images used", document["images"]["used"], len(kept))
    expect("count", document["count"], [count * len(kept) // reference.used for count in reference.document["count"]])
    # All images have as many pixels, so their moments pool without weights.
    means, stds = (np.array([row[key] for row in kept]) for key in ("mean", "std"))
    for key, pooled in (("mean", means.mean(0)), ("std", np.sqrt((stds**2).mean(0) + means.var(0)))):
        if not np.allclose(document[key], pooled, rtol=1e-12, atol=1e-12):
            expect(key, document[key], pooled.tolist())


def check_masks(place: Place, reference: Reference) -> None:
    document = place.scan(mask=reference.mask_folder)
    expect("images used", document["images"]["used"], reference.used)
    expect("the masks hid pixels", document["count"] < reference.document["count"], True)
    if reference.masked_count:
        expect("count", set(document["count"]), {reference.masked_count})
    reference.masked = reference.masked or reference.folder.scan(mask=reference.mask_folder)
    expect_numbers(document, reference.masked)


def check_manifest(place: Place, reference: Reference) -> None:
    got, wanted = (
        sorted((within_dataset(row["path"]), pixels_key(row)) for row in rows)
        for rows in (place.manifest(), reference.rows)
    )
    expect("rows", len(got), len(wanted))
    for row, wanted_row in zip(got, wanted):
        expect("a row", row, wanted_row)


def check_thumbnails_in_report(place: Place) -> None:
    """A stream has no name to ask a server for, but its document can be made into a report."""
    document = place.file("audit.json")
    (place.folder / document).write_text(json.dumps(place.scan(audit=True)))
    result = place.run("report", document, "--thumbnails", "-o", "-")
    if ONLY_REFUSAL.encode() not in result.stderr:
        page = output_of(result)
        expect("the report's warnings", result.stderr.decode().strip(), "")
        expect("the report has thumbnails", b"data:image/jpeg" in page, True)


def check_thumbnails(place: Place, reference: Reference) -> None:
    if place.is_stream:
        return check_thumbnails_in_report(place)
    pairs = set()
    for row in place.manifest():
        query = urlencode({"dataset": place.served_as, "path": row["path"]} | place.dataset.options)
        jpeg = place.ask("GET", "/v1/thumbnail?" + query)
        expect("a thumbnail's size", Image.open(io.BytesIO(jpeg)).size, (row["width"], row["height"]))
        pairs.add((pixels_key(row), jpeg))
    expect("distinct thumbnails", (len(pairs), len({jpeg for _, jpeg in pairs})), (reference.distinct,) * 2)


def check_ls(place: Place, reference: Reference) -> None:
    with unless_read_twice(place):
        series = json.loads(place.command("ls", "--json"))["series"]
        expect("images", sum(one["images"] for one in series if one["role"] == "images"), reference.used)


def check_terminal(place: Place, reference: Reference) -> None:
    """For its progress bar, the program counts the dataset's bytes beside the scan."""
    screen, terminal = pty.openpty()
    with os.fdopen(screen), os.fdopen(terminal):
        result = place.start_scan(place.dataset.options, stderr=terminal)
        os.write(terminal, b"\n")  # Reading an empty screen would wait.
        result.stderr = os.read(screen, io.DEFAULT_BUFFER_SIZE).strip()
    expect_numbers(json.loads(output_of(result)), reference.document)


FEATURES: dict[str, Callable[[Place, Reference], None]] = {
    "plain": check_plain,
    "shards": check_shards,
    "cache": check_cache,
    "sample": check_sample,
    "clean": check_clean,
    "masks": check_masks,
    "manifest": check_manifest,
    "thumbnails": check_thumbnails,
    "ls": check_ls,
    "terminal": check_terminal,
}
# Nobody can ask for these: `ls` has no --server, and an accumulator neither lists nor prints.
NO_CELLS = {("upload", "ls"), ("memory", "ls"), ("memory", "terminal")}
