"""Groups, histograms, quantiles, covariance, the audit, and compare."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
import volume_writers as v
import writers as w
from expected import exact, pixels_of, warnings

SHARES = [0, 0.001, 0.07, 0.1, 0.25, 1 / 3, 0.5, 0.55, 0.999, 1]
QUANTILES = "--quantiles=" + ",".join(map(str, SHARES))
TYPES = ["u1", "i1", "u2", "i2", "u4", "i4", "f2", "f4", "f8"]


def bands(samples, **options):
    return w.tiff(samples, planarconfig="contig", **options)


def quantiles(pixels):
    return np.quantile(pixels, SHARES, axis=0, method="inverted_cdf")


def mixed_kinds(pixstat):
    """Writes RGB, gray and 16-bit gray. Returns their pixels as RGB, in 16-bit units."""
    rgb, gray, deep = w.noise((10, 20, 3)), w.noise((9, 11), seed=1), w.noise((7, 5), "u2")
    pixstat.write({"a/rgb.png": w.png_of(rgb), "b/gray.png": w.png_of(gray), "c/deep.png": w.png_of(deep)})
    return pixels_of(rgb * np.int64(257), np.dstack([gray * np.int64(257)] * 3), np.dstack([deep] * 3))


@pytest.mark.parametrize(
    "depth, groups",
    [
        (1, {".": [0], "a": [1, 2, 3], "b.tar": [4, 5]}),
        (2, {".": [0, 1, 4], "a/x": [2], "a/y": [3], "b.tar/x": [5]}),
    ],
)
def test_groups(pixstat, depth, groups):
    images = [w.noise((5 + seed, 7, 3), seed=seed) for seed in range(6)]
    files = [w.png_of(image) for image in images]
    pixstat.write(dict(zip(["0.png", "a/1.png", "a/x/2.png", "a/y/z/3.png"], files)))
    pixstat.write({"b.tar": w.tar({"4.png": files[4], "x/5.png": files[5]}), "bad/only.png": b""})
    found = pixstat.scan(".", "--group-by", str(depth))["groups"]
    assert list(found) == list(groups)
    for name, members in groups.items():
        pixels = pixels_of(*[images[index] for index in members])
        mean, std = map(list, zip(*(exact(values, 255) for values in pixels.T)))
        assert found[name] == {"mean": mean, "std": std, "count": [len(pixels)] * 3, "images": {"used": len(members)}}


def test_a_group_has_the_documents_channels_and_scale(pixstat):
    pixels = mixed_kinds(pixstat)
    group = pixstat.scan(".", "--group-by", "1")["groups"]["c"]
    assert list(zip(group["mean"], group["std"])) == [exact(pixels[-35:, 0], 65535)] * 3


def test_groups_whose_names_are_not_utf8_lose_no_images(pixstat):
    pixstat.write({"data/caf\udce9/a.png": w.png(0), "data/caf\udce8/b.png": w.png(1)})
    for document in [pixstat.scan("data", "--group-by=1"), pixstat.merge(pixstat.saved("a", "data", "--group-by=1"))]:
        assert sum(group["images"]["used"] for group in document["groups"].values()) == 2


@pytest.mark.parametrize(
    "folders, used",
    [
        ("train val", 1),
        ("images/train2017 images/val2017", 1),
        ("seg_train/a seg_test/a", 1),
        ("Training Testing", 1),
        ("a/train b/test", 1),
        ("val test", 2),
        ("restraint contest", 2),
        ("bullet_train goldfish test_tube", 3),  # ImageNet's classes.
    ],
)
def test_which_folders_are_splits(pixstat, folders, used):
    pixstat.write({f"{folder}/a.png": w.png(seed) for seed, folder in enumerate(folders.split())})
    document = pixstat.scan(".", "--group-by=2")
    assert (document["images"]["used"], warnings(document)) == (used, [])
    assert sum(group["images"]["used"] for group in document["groups"].values()) == len(folders.split())


@pytest.mark.parametrize("dtype", TYPES)
def test_quantiles_histogram_and_covariance(pixstat, dtype):
    images = [w.noise((50, 100, 2), dtype), w.noise((10, 10, 2), dtype, 1)]
    pixstat.write({"a.tif": bands(images[0], tile=(16, 48)), "b.tif": bands(images[1])})
    document = pixstat.scan(".", QUANTILES, "--histogram", "--covariance", "--scale", "4")
    pixels = pixels_of(*images).astype(float) / 4
    error = 0 if dtype in ["u1", "i1", "u2", "i2", "f2"] else 2**-11
    assert document["quantiles"]["q"] == SHARES
    np.testing.assert_allclose(document["quantiles"]["values"], quantiles(pixels), rtol=error, atol=0)
    np.testing.assert_allclose(document["covariance"], np.cov(pixels.T, ddof=0), rtol=1e-11)
    for values, start, width, counts in zip(pixels.T, *document["histogram"].values()):
        edges = start + width * np.arange(1, len(counts))
        below = [np.searchsorted(np.sort(values + side * error * abs(values)), edges) for side in (1, -1)]
        assert start <= values.min() + error * abs(values.min()) and sum(counts) == len(values)
        assert (below[0] <= np.cumsum(counts)[:-1]).all() and (np.cumsum(counts)[:-1] <= below[1]).all()


def test_float_quantiles_hold_over_many_magnitudes(pixstat):
    values = w.noise((40, 40), "f8") * 10.0 ** (w.noise((40, 40), "i1") * 1.0)
    document = pixstat.one(w.tiff(values), QUANTILES)
    np.testing.assert_allclose(document["quantiles"]["values"], quantiles(pixels_of(values)), rtol=2**-11, atol=0)


@pytest.mark.parametrize("centre", [0, 300, 101325, -1e6])
def test_float_quantiles_are_within_a_thousandth_of_the_std(pixstat, centre):
    values = np.random.default_rng(1).normal(centre, 2, (4, 300, 300))
    pixstat.write({f"d/{i}.tif": w.tiff(image) for i, image in enumerate(values)})
    found = pixstat.scan("d", QUANTILES)["quantiles"]
    assert abs(found["values"] - quantiles(pixels_of(*values))).max() <= found["error"][0] < 1e-3 * values.std()
    names = [pixstat.saved(str(i), "d", QUANTILES, f"--shard={i}/3") for i in range(3)]
    assert pixstat.merge(*names)["quantiles"] == found


@pytest.mark.parametrize("dtype, low, high", [("u1", -5, 200), ("i2", -160, 240), ("u1", 0.5, 99.5), ("f4", 1, 4)])
def test_clip(pixstat, dtype, low, high):
    values = w.noise((30, 40), dtype)
    document = pixstat.one(w.tiff(values), f"--clip={low},{high}", "--scale=1", QUANTILES)
    clipped = np.clip(values.astype(float), low, high)
    assert [document["mean"][0], document["std"][0]] == pytest.approx([clipped.mean(), clipped.std()], rel=1e-14)
    assert document["dtype"] == values.dtype
    assert document["quantiles"]["values"] == quantiles(pixels_of(clipped)).tolist()
    assert pixstat.merge(pixstat.saved("a.json", "image", f"--clip={low},{high}", "--scale=1", QUANTILES))[
        "quantiles"
    ] == document["quantiles"]


def test_clip_leaves_nodata_out(pixstat):
    document = pixstat.one(w.tiff(np.array([[0, -7, 5, 90]], "i2"), nodata="0"), "--clip=0,10")
    assert (document["count"], document["mean"]) == ([3], [5])
    assert "LO,HI" in pixstat.command(".", "--clip=3,1", code=2)[1]


def test_float_bins_are_no_finer_than_the_sketch(pixstat):
    """Temperatures in kelvin, evenly spread, must not come out as a comb."""
    counts = pixstat.one(w.tiff(np.linspace(280, 300, 10000, dtype="f4").reshape(100, 100)), "--histogram")
    assert min(counts["histogram"]["counts"][0]) > 0


@pytest.mark.parametrize("mode, color", [("L", "auto"), ("RGB", "auto"), ("RGBA", "auto"), ("RGBA", "bands")])
def test_histogram_of_bytes(pixstat, mode, color):
    pixels = pixels_of(np.array(w.picture(mode)))[:, : 4 if color == "bands" else 3]
    histogram = pixstat.one(w.png(mode=mode), "--histogram", "--color", color, "--nodata", "5")["histogram"]
    assert histogram["counts"] == [np.bincount(values[values != 5], minlength=256).tolist() for values in pixels.T]
    assert (set(histogram["start"]), set(histogram["width"])) == ({0}, {1 / 255})


def test_mixed_kinds(pixstat):
    pixels = mixed_kinds(pixstat)
    document = pixstat.scan(".", QUANTILES, "--histogram", "--covariance")
    assert document["quantiles"]["values"] == (quantiles(pixels) / 65535).tolist()
    assert document["histogram"]["counts"] == [np.bincount(v // 257, minlength=256).tolist() for v in pixels.T]
    np.testing.assert_allclose(document["covariance"], np.cov(pixels.T / 65535, ddof=0), rtol=1e-12)


def test_what_is_left_out_is_in_no_histogram(pixstat):
    members = {"a.png": w.png(0), "b.png": w.png(1), "a.npy": w.npy(w.noise((9, 9, 3))), "cut.png": w.png(2)[:-99]}
    document = pixstat.one(w.tar(members | {"c.tif": bands(w.noise((4, 4, 5)))}), "--histogram", name="a.tar")
    assert [sum(counts) for counts in document["histogram"]["counts"]] == [2 * 37 * 23] * 3


def test_covariance_takes_complete_pixels_and_does_not_cancel(pixstat):
    samples = np.where(w.noise((90, 90, 3), "?"), np.nan, 1e9 + w.noise((90, 90, 3), "f8").cumsum(axis=2))
    complete = samples[~np.isnan(samples).any(axis=2)] - 1e9
    document = pixstat.one(bands(samples), "--covariance")
    np.testing.assert_allclose(document["covariance"], np.cov(complete.T, ddof=0), rtol=1e-12)


def test_audit(pixstat):
    images = {f"{i:02}.png": w.noise((8 + i % 3, 5 + i, 3), seed=i) // (1 + i % 4) for i in range(24)}
    images["red.png"] = w.noise((9, 9, 3)) // np.array([1, 99, 99], "u1")
    images["white.png"] = np.full((3, 3, 3), 255, "u1")
    audit = pixstat.write({name: w.png_of(image) for name, image in images.items()}).scan(".", "--audit")["audit"]

    heights, widths = np.array([image.shape[:2] for image in images.values()]).T
    for key, values in {"width": widths, "height": heights, "aspect_ratio": widths / heights}.items():
        assert audit["sizes"][key] == np.quantile(values, audit["sizes"]["q"], method="inverted_cdf").tolist()
    assert audit["sizes"]["distinct"] == len(set(zip(widths, heights)))

    means = np.array([pixels_of(image).mean(axis=0) for image in images.values()]) / 255
    mean = means.mean(axis=1)
    std = np.array([pixels_of(image).var(axis=0).mean() ** 0.5 for image in images.values()]) / 255
    looks = np.array([mean, std, means[:, 0] - mean, means[:, 2] - mean]).T
    unusual = abs((looks - looks.mean(axis=0)) / looks.std(axis=0)).max(axis=1)
    lists = {"darkest": (mean, 1), "brightest": (mean, -1), "flattest": (std, 1), "unusual": (unusual, -1)}
    for key, (values, sign) in lists.items():
        first = np.argsort(sign * values)[:10]
        assert audit[key] == [{"path": list(images)[i], "value": pytest.approx(values[i], rel=1e-5)} for i in first]

    pixels = pixels_of(*images.values())
    assert audit["clipped"] == {"low": (pixels == 0).mean(0).tolist(), "high": (pixels == 255).mean(0).tolist()}
    assert (audit["duplicates"]["sets"], audit["duplicates"]["list"]) == (0, [])
    assert audit["blank"]["count"] == (std == 0).sum()


def test_duplicates(pixstat):
    pixstat.write({f"train/{index:02}.png": w.png(0) for index in range(15)})
    pixstat.write({"val.tar": w.tar({"z.png": w.png(0), "other.png": w.png(3)})})
    pixstat.write({f"train/{name}.png": w.png(1) for name in "ab"} | {"train/c.bmp": w.encode(w.picture(), "BMP")})
    leaked = ["train/00.png", "val.tar/z.png"] + [f"train/{index:02}.png" for index in range(1, 9)]
    splits = ["train", "val"] + ["train"] * 8
    copies = ["train/a.png", "train/b.png"]
    duplicates = pixstat.scan(".", "--audit")["audit"]["duplicates"]
    assert duplicates.pop("list") == [
        {"copies": 17, "kind": "pixels", "across_splits": True, "across_classes": False, "paths": leaked,
         "splits": splits},
        {"copies": 2, "kind": "bytes", "across_splits": False, "across_classes": False, "paths": copies},
    ]
    kinds = {"bytes": 1, "pixels": 1, "near": 0}
    assert duplicates == {"sets": 2, "surplus": 17, "across_splits": 1, "across_classes": 0, "kinds": kinds}


def test_the_audits_lists_are_bounded(pixstat):
    files = [w.png_of(np.zeros((1 + index % 35, 1 + index // 35), "u1")) for index in range(1100)]
    archive = w.zip_file({f"{index}{copy}.png": file for index, file in enumerate(files) for copy in "ab"})
    audit = pixstat.one(archive, "--audit", name="a.zip")["audit"]
    assert (audit["duplicates"]["sets"], len(audit["duplicates"]["list"])) == (1100, 100)
    assert sum(cell["images"] for cell in audit["sizes"]["cells"]) == 2200


@pytest.mark.parametrize("dtype, expected", [("i2", [0.5, 0.25]), ("f4", [None, None])])
def test_clipping_is_at_the_ends_of_the_type(pixstat, dtype, expected):
    samples = np.tile(np.array([-32768, -32768, 0, 32767], dtype), (300, 100))
    clipped = pixstat.one(w.tiff(samples), "--audit")["audit"]["clipped"]
    assert clipped["low"] + clipped["high"] == expected


def test_the_table_shows_every_section(pixstat):
    mixed_kinds(pixstat)
    table = pixstat.command(".", "--group-by=1", "--histogram", "--quantiles=0.5", "--covariance", "--audit")[0]
    assert all(word in table for word in ["group", "█", "quantile", "covariance", "darkest", "duplicates"])


def documents(pixstat, first, second, *options):
    pixstat.write({"a.png": w.png_of(first), "b.png": w.png_of(second)})
    return [pixstat.saved(name + ".json", name + ".png", *options) for name in "ab"]


@pytest.mark.parametrize("shape", [(20, 30, 3), (30, 20)])
def test_compare(pixstat, shape):
    first, second = np.array(w.picture(size=(30, 20))), w.noise(shape, seed=1) // 2
    output, said = pixstat.command("compare", *documents(pixstat, first, second, "--histogram"), "--json")
    a, b = pixels_of(first) / 255, pixels_of(second) / 255
    assert (json.loads(output), said) == (
        {
            "channels": ["R", "G", "B"],
            "shift": pytest.approx(((b.mean(0) - a.mean(0)) / a.std(0)).tolist()),
            "std_ratio": pytest.approx((b.std(0) / a.std(0)).tolist()),
            "wasserstein": pytest.approx(abs(np.sort(a, 0) - np.sort(b, 0)).mean(0).tolist()),
            "warnings": [],
            "images": [1, 1],
            "ok": True,
            "failed": [],
        },
        "",
    )


def test_max_shift(pixstat):
    names = documents(pixstat, np.array([[10, 30]], "u1"), np.array([[5, 25]], "u1"))
    assert "Wasserstein" not in pixstat.command("compare", *names, "--max-shift", "0.51")[0]
    table, said = pixstat.command("compare", *names, "--max-shift", "0.49", code=1)
    assert "-0.5000" in table and "gray" in said
    pixstat.command("compare", *names, "--max-shift", "nan", code=2)


def test_any_shift_of_a_flat_channel_is_too_much(pixstat):
    flat, other = documents(pixstat, np.array([[9, 9]], "u1"), np.array([[9, 10]], "u1"))
    pixstat.command("compare", flat, flat, "--max-shift", "0")
    pixstat.command("compare", flat, other, "--max-shift", "1000", code=1)


def test_compare_warns_and_refuses(pixstat):
    plain, deep = documents(pixstat, w.noise((9, 9, 3)), w.noise((9, 9), "u2"))
    assert "units differ" in pixstat.command("compare", plain, deep)[1]
    resized = pixstat.command("a.png", "--resize", "4", "--audit", "--json")[0].encode()
    said = pixstat.command("compare", plain, "-", stdin=resized)[1]
    assert said.endswith("resize is unset in one and 4 in the other\n")
    pixstat.write({"c.tif": bands(w.noise((4, 4, 5)))})
    assert "cannot be compared" in pixstat.command("compare", plain, pixstat.saved("c.json", "c.tif"), code=1)[1]


@pytest.mark.skipif("PIXSTAT_SANITIZED" in os.environ, reason="a sanitizer must be the first library")
@pytest.mark.parametrize("limit", ["--nofile=64", "--nofile=4096", "--data=100000000"])
def test_files_that_open_slowly_give_the_same_document(pixstat, limit):
    pixstat.write({f"data/{i}.png": w.png(i) for i in range(200)})
    (pixstat.folder / "data/5-gone.png").symlink_to("nowhere")
    library = Path(pixstat.binary).with_name("libslow-open.so").resolve(strict=True)
    slowly = ("prlimit", limit, "env", f"LD_PRELOAD={library}")
    assert pixstat.scan("data", prefix=slowly) == pixstat.scan("data")


EXTRAS = ["--histogram", "--quantiles=0.5", "--covariance", "--audit"]


@pytest.mark.parametrize("seed", range(4))
def test_no_extra_changes_the_numbers_of_rescaled_values(pixstat, seed):
    content = v.nifti(w.noise((31, 29, 3), "i2", seed), slope=0.37 + seed, intercept=-1024.1)
    plain = pixstat.one(content, name="a.nii")
    for extra in EXTRAS:
        assert [pixstat.scan("a.nii", extra)[key] for key in ("mean", "std")] == [plain["mean"], plain["std"]]


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_no_extra_changes_the_mean_of_floats(pixstat, dtype):
    planes = np.random.default_rng(0).normal(size=(2, 90, 91)).astype(dtype)
    pixstat.write({"a.tif": w.tiff(planes, planarconfig="separate")})
    for extra in ([], *zip(EXTRAS)):
        assert pixstat.scan("a.tif", *extra)["mean"] == [exact(plane, 1)[0] for plane in planes]
