"""Shapes and pages with two likely readings are asked about, once, and each printed command leads to a result."""

import json
import shlex

import h5py
import numpy as np
import pytest
import tifffile
import writers as w
from expected import problems, warnings


def commands(errors):
    lines = [line for line in errors.splitlines() if line.startswith("  pixstat ")]
    assert 0 < len(lines) <= 6 and all("  # " in line for line in lines)
    return [shlex.split(line, comments=True)[1:] for line in lines]


def offered(errors):
    return [command[command.index("--axes") + 1] for command in commands(errors) if "--axes" in command]


def run(pixstat, command):
    return json.loads(pixstat.command(*command)[0])


def assert_counts(result, arrays, channel_axis=None):
    rows = [a.reshape(1, -1) if channel_axis is None else np.moveaxis(a, channel_axis, 0) for a in arrays]
    channels = np.hstack([row.reshape(len(row), -1) for row in rows]).astype("f8") / result["scale"]
    assert result["count"] == [channels.shape[1]] * len(channels)
    assert result["mean"] == pytest.approx(channels.mean(1), rel=1e-12)
    assert result["std"] == pytest.approx(channels.std(1), rel=1e-12)


def hdf5(array, key="data"):
    def write(file):
        with h5py.File(file, "w") as group:
            group[key] = array

    return w.written(write)


def zarr(array):
    header = {"zarr_format": 2, "shape": array.shape, "chunks": array.shape, "dtype": array.dtype.str, "order": "C"}
    header |= {"compressor": None, "filters": None, "fill_value": 0}
    return {".zarray": json.dumps(header).encode(), ".".join("0" * array.ndim): array.tobytes()}


def stored(name, array):
    if name.endswith(".zarr"):
        return {f"{name}/{part}": content for part, content in zarr(array).items()}
    return {name: {"npy": w.npy, "npz": lambda a: w.npz(data=a), "h5": hdf5}[name.split(".")[-1]](array)}


def pages(stack):
    def write(file):
        with tifffile.TiffWriter(file) as writer:
            for page in stack:
                writer.write(page, metadata=None)

    return w.written(write)


def series(pattern, shape, count=4):
    return {pattern.format(i): w.noise(shape, "u2", seed=i) for i in range(count)}


def as_npy(arrays):
    return {name: w.npy(array) for name, array in arrays.items()}


@pytest.mark.parametrize("name, shape, likeliest", [
    ("007.npy", (32, 16, 16), "CHW"), ("cat.npz", (32, 16, 16), "CHW"), ("latents.npy", (16, 28, 28), "CHW"),
    ("a.npy", (4, 64, 64), "CHW"), ("a.h5", (2, 8, 8), "CHW"), ("features/1.npy", (512, 7, 7), "CHW"),
    ("tile_1.zarr", (202, 16, 16), "ZHW"), ("scene.npy", (70, 90, 80), "CHW"), ("1.npy", (1, 32, 16, 16), "NCHW"),
    ("chip.h5", (24, 24, 14), "HWC"), ("1.npz", (20, 24, 10), "HWC"), ("1.npy", (64, 512, 5), "HWC"),
    ("1.npy", (16, 16, 32), "HWC"), ("a.zarr", (100, 70, 80), "HWC"), ("volumes/1.npy", (40, 40, 30), "HWZ"),
    ("radar.h5", (3, 24, 24, 49), "NHWC"), ("radar.npy", (2, 8, 8, 49), "NHWC"), ("1.npy", (2, 9, 3, 8, 8), "NTCHW"),
])
def test_two_likely_readings_are_a_question_and_each_answer_works(pixstat, name, shape, likeliest):
    array = w.noise(shape, "u2")
    errors = pixstat.write(stored(f"d/{name}", array)).refusal("d")
    assert str(shape) in errors and offered(errors)[0] == likeliest
    for axes, command in zip(offered(errors), commands(errors), strict=True):
        assert_counts(run(pixstat, command), [array], axes.index("C") if "C" in axes else None)


@pytest.mark.parametrize("name, shape, channel_axis", [
    ("0.npy", (10, 28, 28), None), ("data.npy", (200, 16, 16), None), ("data.h5", (200, 32, 24), None),
    ("faces.npy", (6, 48, 64), None), ("x_train.npy", (80, 70, 64), None), ("batch_1.npy", (16, 32, 32), None),
    ("volumes/1.npy", (40, 32, 32), None), ("0.npy", (300, 8, 8), None), ("0.npy", (24, 24, 3), 2),
    ("a.npz", (4, 24, 24, 3), 3), ("a.zarr", (4, 16, 16, 13), 3), ("a.npy", (4, 9, 9, 200), 3),
])
def test_one_likely_reading_is_no_question(pixstat, name, shape, channel_axis):
    array = w.noise(shape, "u2")
    document = pixstat.write(stored(f"d/{name}", array)).scan("d")
    assert_counts(document, [array], channel_axis)
    assert warnings(document) == []


@pytest.mark.parametrize("source", ["d", "d.tar", "-"])
def test_a_series_is_asked_about_once_whatever_its_sizes(pixstat, source):
    arrays = {f"s2/{i:03}.npy": w.noise((1 + i % 7, 5, 8, 8), "u2", seed=i) for i in range(200)}
    archive = w.tar(as_npy(arrays))
    pixstat.write({f"d/{name}": content for name, content in as_npy(arrays).items()} | {"d.tar": archive})
    errors = pixstat.refusal(source, stdin=archive)
    assert errors.count(".npy") == 1 and "s2/000.npy has the shape (1, 5, 8, 8)" in errors and "200 files" in errors
    assert "--exclude" not in errors and len(errors) < 800
    assert_counts(pixstat.scan(source, "--axes", offered(errors)[0], stdin=archive), arrays.values(), 1)


def test_a_choice_of_arrays_is_asked_once_too(pixstat):
    content = w.npz(arr_0=w.noise((8, 8, 3)), arr_1=w.noise((8, 8, 3)))
    errors = pixstat.write({f"d/{i}.npz": content for i in range(30)}).refusal("d")
    assert errors.count(".npz") == 1 and "30 files" in errors and len(commands(errors)) == 2


def test_a_file_counts_once_however_many_arrays_it_has(pixstat):
    def write(file):
        with h5py.File(file, "w") as group:
            for case in range(5):
                group[f"{case}/image"] = w.noise((6, 16, 16))

    assert "; 2 files" in pixstat.write({f"d/{i}.h5": w.written(write) for i in range(2)}).refusal("d")


def test_a_damaged_archive_is_named_beside_the_question(pixstat):
    pixstat.write(as_npy(series("d/{}.npy", (6, 16, 16), 30)) | {"d/z.tar": w.tar({"a.png": w.png()})[:600]})
    errors = pixstat.refusal("d")
    assert "30 files" in errors and "d/z.tar" in errors and commands(errors)[-1][-2:] == ["--exclude", "z.tar"]


def test_a_scan_that_asks_leaves_nothing_wrong_in_the_cache(pixstat):
    images = {f"d/z{i:03}.tar": w.tar({"a.png": w.png(i)}) for i in range(300)}
    pixstat.write(images | as_npy(series("d/a/{}.npy", (6, 16, 16), 1))).refusal("d", "--cache", "c", threads=1)
    (pixstat.folder / "d/a/0.npy").unlink()
    assert pixstat.scan("d", "--cache", "c")["images"]["used"] == 300


@pytest.mark.parametrize("shape, axes", [((16, 20, 6), "HWC"), ((2, 6, 16, 16), "NCHW")])
def test_series_that_need_different_answers(pixstat, shape, axes):
    optical, radar = series("d/s2/{}.npy", (10, 16, 16), 5), series("d/s1/{}.npy", shape)
    errors = pixstat.write(as_npy(optical | radar)).refusal("d")
    results = [run(pixstat, command) for command in commands(errors)]
    assert_counts(results[0], optical.values(), 0)
    assert_counts(results[1], radar.values(), axes.index("C"))
    assert "project file" in errors
    project = f"inputs: {{a: {{files: s2/*, axes: CHW}}, b: {{files: s1/*, axes: {axes}}}}}"
    first, second = pixstat.scan("d", "--project", project)["inputs"]
    assert_counts(first, optical.values(), 0)
    assert_counts(second, radar.values(), axes.index("C"))


@pytest.mark.parametrize("shape", [(16, 16, 3), (2, 16, 16, 3)])
def test_an_answer_that_does_not_fit_another_series_leads_on(pixstat, shape):
    latents, photos = series("d/z/{}.npy", (8, 16, 16)), series("d/rgb/{}.npy", shape)
    pixstat.write(as_npy(latents | photos))
    first, second = commands(pixstat.refusal("d", "--axes", "CHW"))
    assert_counts(run(pixstat, first), latents.values(), 0)
    assert_counts(run(pixstat, second), photos.values(), -1)


def test_equal_pages_are_a_question(pixstat):
    stacks = series("d/{}.tif", (9, 16, 20))
    errors = pixstat.write({name: pages(stack) for name, stack in stacks.items()}).refusal("d")
    assert "d/0.tif has 9 pages of 16 x 20" in errors and "4 files" in errors
    slices, bands, first = (run(pixstat, command) for command in commands(errors))
    assert_counts(slices, stacks.values())
    assert_counts(bands, stacks.values(), 0)
    assert_counts(first, [stack[0] for stack in stacks.values()])
    assert warnings(slices) == warnings(bands) == warnings(first) == []


@pytest.mark.parametrize("shape, likeliest", [((5, 2, 9, 11), "ZCHW"), ((24, 24, 14), "HWC"), ((6, 9, 11, 3), "ZHW")])
def test_the_answers_follow_tifffiles_shape(pixstat, shape, likeliest):
    array = w.noise(shape, "u2")
    errors = pixstat.write({"a.tif": w.tiff(array, photometric="rgb" if shape[-1] == 3 else "minisblack")}).refusal()
    results = [run(pixstat, command) for command in commands(errors)]
    assert offered(errors)[0] == likeliest
    assert_counts(results[0], [array], likeliest.find("C"))


def test_pages_are_asked_about_in_every_kind_of_scan(pixstat):
    files = {name: pages(stack) for name, stack in series("d/{}.tif", (2, 8, 8), 40).items()}
    pixstat.write(files | {"d.tar": w.tar(files)})
    errors = pixstat.refusal("d")
    for arguments in (["d.tar"], ["d", "--cache", "c"], ["d", "--cache", "c"], ["d", "--sample", "2"]):
        assert offered(pixstat.refusal(*arguments)) == offered(errors)
    merged = pixstat.complete("merge", *(pixstat.saved(f"{i}.json", "d", f"--shard={i}/2") for i in range(2)))
    assert merged.returncode == 1 and errors.splitlines()[0] in merged.stderr.decode()


def test_stacks_that_are_channels_stay_apart(pixstat):
    signal, background = (series(f"d/pCellz20{{}}y2805x9962Ch{channel}.tif", (10, 8, 8)) for channel in range(2))
    pixstat.write({name: w.tiff(stack) for name, stack in signal.items()})
    pixstat.write({name: w.tiff(stack // 4) for name, stack in background.items()})
    document = run(pixstat, commands(pixstat.refusal("d"))[0])
    assert_counts(document, [np.stack([a, b // 4]) for a, b in zip(signal.values(), background.values())], 0)
    assert document["channels"] == ["ch0", "ch1"]


def test_a_rare_stack_counts_with_its_first_page(pixstat):
    images, stack = series("d/{}.tif", (8, 8), 9), w.noise((2, 8, 8), "u2")
    pixstat.write({name: w.tiff(image) for name, image in images.items()} | {"d/9.tif": pages(stack)})
    document = pixstat.scan("d")
    assert_counts(document, [*images.values(), stack[0]])
    assert warnings(document) == ["pages"]
    assert "9.tif has 2 pages" in pixstat.refusal("d", "--exclude", "[0-4].tif")


@pytest.mark.parametrize("shape, settings, flags", [
    ((5, 16, 20), {}, ["--axes", "ZHW"]),
    ((5, 2, 16, 20), {}, ["--axes", "ZCHW"]),
    ((5, 2, 16, 20), {"imagej": True, "metadata": {"axes": "ZCYX"}}, []),
])
def test_label_stacks_follow_their_images(pixstat, shape, settings, flags):
    stacks, label = series("d/images/{}.tif", shape), np.zeros((5, 16, 20), "u1")
    label[:3, 4:12, 6:18] = 1
    pixstat.write({name: w.tiff(stack, **settings) for name, stack in stacks.items()})
    pixstat.write({f"d/masks/{i}.tif": pages(label) for i in range(4)})
    if flags:
        errors = pixstat.refusal("d", "--foreground")
        assert "masks" not in errors and flags[1] in offered(errors)
    inside = [stack[:3, ..., 4:12, 6:18] for stack in stacks.values()]
    for arguments in (["d", "--foreground"], ["d/images", "--mask", "d/masks"]):
        document = pixstat.scan(*arguments, *flags)
        assert_counts(document, inside, 1 if len(shape) == 4 else None)
        assert problems(document) == {}
