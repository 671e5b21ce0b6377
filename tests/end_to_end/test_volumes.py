import bz2
import gzip
import json
import struct
import time
import zlib

import numpy as np
import pytest
import tifffile
import volume_writers as v
import writers as w
from expected import answer, assert_is_of, pillow, problems, warnings
from PIL import Image


def values(shape, dtype="<i2", seed=0):
    return np.random.default_rng(seed).integers(0, 120, shape).astype(dtype)


VOLUME = values((12, 10, 5))
SCENE = values((9, 11, 5), ">u2")


def assert_channels(document, *channels):
    assert document["count"] == [channel.size for channel in channels]
    for key, statistic in ("mean", np.mean), ("std", np.std):
        expected = [statistic(channel.astype("f8")) / document["scale"] for channel in channels]
        assert document[key] == pytest.approx(expected, rel=1e-11)


def last_axis(array):
    return np.moveaxis(array, -1, 0)


def test_nifti_of_every_type_version_and_byte_order(pixstat):
    arrays = [values((7, 6, 3), order + code, seed) for seed, code in enumerate(v.NIFTI_TYPES) for order in "<>"]
    for i, array in enumerate(arrays):
        pixstat.write({f"a{i}.nii": v.nifti(array, extension=bytes(32)), f"s{i}.NII.GZ": v.nifti_gz(array, version=2)})
    document = pixstat.scan()
    assert_channels(document, np.concatenate([array.astype("f8") for array in arrays * 2]))
    assert (document["images"]["used"], warnings(document)) == (40, [])


@pytest.mark.parametrize("slope, intercept, expected", [(0.5, -7, VOLUME / 2 - 7), (0, 9, VOLUME), (np.nan, 9, VOLUME)])
def test_nifti_scaling(pixstat, slope, intercept, expected):
    content = v.nifti_gz(VOLUME, slope=slope, intercept=intercept)
    assert_channels(pixstat.one(content), expected)
    assert_channels(pixstat.scan("-", "--stored", stdin=content), VOLUME)


def test_nifti_colors_and_vectors(pixstat):
    rgb = values((3, 8, 7, 4), "u1")
    document = pixstat.one(v.nifti(rgb, shape=(8, 7, 4), datatype=128, slope=2))
    assert document["channels"] == ["R", "G", "B"]
    assert_channels(document, *rgb)
    vectors = values((8, 7, 4, 2, 3), "f4")
    assert_channels(pixstat.one(v.nifti_gz(vectors)), *last_axis(vectors))


def test_the_fourth_axis_is_time_unless_something_says_channels(pixstat):
    array = values((8, 7, 4, 3))
    described = json.dumps({"modality": {"0": "FLAIR", "1": "T1w", "2": "T2w"}}).encode()
    files = {"dataset.json": described, "scans/a.nii.gz": v.nifti_gz(array)}
    pixstat.write({"fmri/x/a.nii": v.nifti(array), "task/imagesTr/a.nii": v.nifti(array), "d.tar": w.tar(files)})
    pixstat.write({f"d/{name}": content for name, content in files.items()})
    assert_channels(pixstat.scan("fmri"), array)
    for arguments in ["fmri", "--axes", "WHZC"], ["task"], ["task/imagesTr"], ["d"], ["d.tar"]:
        assert_channels(document := pixstat.scan(*arguments), *last_axis(array))
    assert document["channels"] == ["FLAIR", "T1w", "T2w"]
    assert "4 axes" in pixstat.refusal("fmri", "--axes", "HW")


@pytest.mark.parametrize("axes", ["WHZC", "WHCZ", "CWHZ", "HWZC", "ZHWC", "WCHT", "WZCH"])
@pytest.mark.parametrize("write", [v.nifti, v.nifti_gz])
def test_any_order_of_axes(pixstat, axes, write):
    array = values((6, 8, 10, 12), ">i2")
    planes = array.transpose([axes.replace("T", "Z").index(letter) for letter in "CZHW"])
    assert_channels(pixstat.one(write(array), "--axes", axes), *planes)
    top, left = (planes.shape[2] - 2) // 2, (planes.shape[3] - 4) // 2
    assert_channels(pixstat.scan("image", "--axes", axes, "--crop", "4x2"), *planes[..., top:top + 2, left:left + 4])


def test_a_large_volume_is_read_in_pieces(pixstat):
    array = values((700, 500, 7, 2), "f4")
    pixstat.write({"imagesTr/a.nii": v.nifti(array)})
    assert_channels(document := pixstat.scan(), *last_axis(array))
    assert answer(pixstat.scan(threads=1)) == answer(document)
    assert_channels(pixstat.scan(".", "--crop", "400"), *last_axis(array[150:550, 50:450]))


@pytest.mark.parametrize("flags", [[], ["--crop", "2"]])
def test_a_compressed_volume_is_not_held(pixstat, flags):
    planes = [gzip.compress(bytes([value]) * 2**22, 1) * 20 for value in (1, 3, 8)]
    header = gzip.compress(v.nifti_header(VOLUME, shape=(1024, 1024, 40, 3)))
    document = pixstat.write({"imagesTr/a.nii.gz": header + b"".join(planes)}).scan(".", *flags, memory_mb=150)
    assert document["mean"] == [257, 3 * 257, 8 * 257]


def test_a_bad_volume_costs_only_itself(pixstat):
    good = v.nifti_gz(values((40, 40, 9)))
    bad = {
        "cut.nii.gz": (good[:-900], "truncated"),
        "cut-in-checksum.nii.gz": (good[:-3], "truncated"),
        "checksum.nii.gz": (w.flipped(good, len(good) - 6), "corrupt"),
        "cut.nii": (v.nifti(VOLUME)[:-1], "truncated"),
        "page.nii.gz": (b"<html>", "not_an_image"),
        "giant.nii.gz": (v.nifti_gz(VOLUME, version=2, shape=(9, 9, 2**62, 2**62)), "truncated"),
        "wide.nii": (v.nifti(VOLUME, version=2, shape=(2**40, 9)), "too_large"),
        "negative.nii": (v.nifti(VOLUME, shape=(9, 9, -1)), "corrupt"),
        "complex.nii": (v.nifti(VOLUME, datatype=32), "unsupported"),
        "intercept.nii": (v.nifti(VOLUME, slope=2, intercept=np.inf), "corrupt"),
        "past-32-bits.nii": (v.nifti(VOLUME.astype("i8") << 40), "unsupported"),
        "hex.nrrd": (v.nrrd_header(VOLUME, encoding="hex"), "unsupported"),
        "list.nhdr": (v.nrrd_header(VOLUME, data_file="LIST"), "unsupported"),
        "cut.nrrd": (v.nrrd_header(VOLUME, encoding="bz2") + bz2.compress(v.raw(VOLUME))[:-30], "corrupt"),
        "words.nrrd": (v.nrrd_header(VOLUME, encoding="text") + b"1 two " * 600, "corrupt"),
        "alone.mhd": (v.meta_header(VOLUME, "gone.raw"), "unreadable"),
        "up.mhd": (v.meta_header(VOLUME, "../a.raw"), "unsupported"),
        "alone.hdr": (v.envi(SCENE)[0], "unreadable"),
    }
    files = {f"{i}.nii.gz": v.nifti_gz(VOLUME) for i in range(20)}
    files |= {name: content for name, (content, _) in bad.items()}
    pixstat.write({f"d/{name}": content for name, content in files.items()} | {"d.tar": w.tar(files)})
    for source, prefix in ("d", ""), ("d.tar", "d.tar/"):
        assert_channels(document := pixstat.scan(source), np.stack([VOLUME] * 20))
        assert problems(document) == {prefix + name: kind for name, (_, kind) in bad.items()}


def test_encodings_and_skips_of_nrrd_and_metaimage(pixstat):
    big, data, text = VOLUME.astype(">i2"), v.raw(VOLUME), " ".join(map(str, VOLUME.ravel("F"))).encode()
    files = {
        "raw.nrrd": v.nrrd_header(big) + v.raw(big),
        "windows.nrrd": v.nrrd_header(VOLUME).replace(b"\n", b"\r\n") + data,
        "gzip.nrrd": v.nrrd_header(VOLUME, encoding="gzip", byte_skip=3) + gzip.compress(b"abc" + data),
        "gzip-end.nrrd": v.nrrd_header(VOLUME, encoding="gz", byte_skip=-1) + gzip.compress(b"abc" + data),
        "bzip2.nrrd": v.nrrd_header(VOLUME, encoding="bzip2") + bz2.compress(data),
        "text.nrrd": v.nrrd_header(big, encoding="ASCII") + text,
        "end.nrrd": v.nrrd_header(VOLUME, byte_skip=-1) + b"abcde" + data,
        "lines.nrrd": v.nrrd_header(VOLUME, line_skip=2, byte_skip=1) + b"one\ntwo\n!" + data,
        "raw.mha": v.meta_header(big) + v.raw(big),
        "zlib.mha": v.meta_header(VOLUME, CompressedData=True) + zlib.compress(data),
        "text.mha": v.meta_header(VOLUME, BinaryData=False) + text,
        "end.mha": v.meta_header(VOLUME, HeaderSize=-1) + b"abc" + data,
    }
    document = pixstat.write(files).scan(".", "--crop", "4")
    assert problems(document) == {}
    assert_channels(document, np.stack([VOLUME[4:8, 3:7]] * len(files)))


def test_channels_of_nrrd_and_metaimage(pixstat):
    array = values((3, 8, 7, 4), "u1")
    for header, expected in [
        (v.nrrd_header(array, kinds="RGB-color domain domain domain"), array),
        (v.nrrd_header(array, kinds="space space space list"), last_axis(array)),
        (v.nrrd_header(array, kinds="space space space time"), [array]),
        (v.nrrd_header(array, space_directions="none (1, 0, 0) (0,1,0) (0,0,1)"), array),
        (v.meta_header(array, channels=3), array),
    ]:
        assert_channels(pixstat.one(header + v.raw(array)), *expected)
    assert_channels(pixstat.one(v.meta_header(array) + v.raw(array), "--axes", "CZHW"), *last_axis(array))


@pytest.mark.parametrize("interleave, names", [("bsq", "a.hdr a"), ("bil", "a.img.hdr a.img"), ("bip", "A.HDR A.DAT")])
def test_envi(pixstat, interleave, names):
    fields = {"header_offset": 7, "data_ignore_value": "5.0e+00", "band_names": "{\n a, b b,\n c, d, e}",
              "data_gain_values": "{2, 2, 2, 2, 2}", "data_offset_values": "{1, 1, 1, 1, 1}"}
    document = pixstat.write(dict(zip(names.split(), v.envi(SCENE, interleave, **fields)))).scan()
    assert (document["channels"], warnings(document)) == (["a", "b b", "c", "d", "e"], [])
    assert_channels(document, *(band[band != 5] * 2 + 1 for band in last_axis(SCENE)))
    assert_channels(pixstat.scan(".", "--crop", "3", "--stored", "--nodata", "none"), *last_axis(SCENE[3:6, 4:7]))


def test_envi_with_a_gain_for_each_band_is_refused(pixstat):
    pixstat.write(dict(zip(["a.hdr", "a.bsq"], v.envi(SCENE, data_gain_values="{1, 2, 3, 4, 5}"))))
    assert "--stored" in pixstat.refusal()
    assert_channels(pixstat.scan(".", "--stored"), *last_axis(SCENE))


LOOKS_LIKE_JPEG_XL = np.full((12, 10, 1), 0x0AFF, "<i2")
DETACHED = {
    "a.hdr": v.nifti_header(VOLUME, pair=True), "a.img": v.raw(VOLUME),
    "b.hdr": v.nifti_header(VOLUME, pair=True, version=2), "b.img.gz": gzip.compress(v.raw(VOLUME)),
    "c.hdr": v.nifti_header(VOLUME, pair=True)[:344] + bytes(4), "c.img": v.raw(VOLUME),
    "d.mhd": v.meta_header(VOLUME, "d.raw", HeaderSize=3), "d.raw": b"abc" + v.raw(VOLUME),
    "e.nhdr": v.nrrd_header(VOLUME, data_file="./data/other.gz", encoding="gz"),
    "data/other.gz": gzip.compress(v.raw(VOLUME)),
    **dict(zip(["f.hdr", "f.dat"], v.envi(LOOKS_LIKE_JPEG_XL))),
}


def test_detached_headers_in_folders_and_archives(pixstat):
    pixstat.write({f"d/{name}": content for name, content in DETACHED.items()})
    document = pixstat.scan("d")
    assert_channels(document, np.dstack([VOLUME] * 5 + [LOOKS_LIKE_JPEG_XL]))
    assert (document["images"]["used"], warnings(document)) == (6, [])
    assert answer(pixstat.scan("d", "--shape", "3x1")) == answer(document)
    assert answer(pixstat.scan("-", stdin=w.tar(DETACHED))) == answer(document)
    items = list(DETACHED.items())
    for members in sorted(items), items[::-1], items[::2] + items[1::2], items[1::2] + items[::2]:
        archived = pixstat.one(w.tar(dict(members)), name="d.tar")
        assert (answer(archived), problems(archived)) == (answer(document), {})
    for arguments in ["d/d.mhd"], ["d", "--include", "*.mhd"], ["d.tar", "--include", "*.mhd"]:
        assert_channels(pixstat.scan(*arguments), VOLUME)


def assert_found_everywhere(pixstat, files, header, check):
    pixstat.write({f"d/{name}": content for name, content in files.items()})
    pixstat.write({"d.tar": w.tar(files), "reversed.tar": w.tar(dict(reversed(files.items())))})
    pixstat.write({"d.zip": w.zip_file(files)})
    for source in "d", f"d/{header}", "d.tar", "reversed.tar", "d.zip":
        check(document := pixstat.scan(source, "--strict"))
        assert (document["images"]["used"], warnings(document)) == (1, [])
    check(pixstat.scan("-", stdin=w.tar(files)))


@pytest.mark.parametrize("header", [v.nifti_header(VOLUME, pair=True), v.nifti_header(VOLUME, pair=True, version=2),
                                    v.nifti_header(VOLUME, pair=True)[:344] + bytes(4)], ids=["1", "2", "Analyze"])
@pytest.mark.parametrize("name, pack", [("a.img.gz", gzip.compress), ("a.img", bytes)])
def test_a_pair_with_a_gzipped_header(pixstat, header, name, pack):
    files = {"a.hdr.gz": gzip.compress(header), name: pack(v.raw(VOLUME))}
    assert_found_everywhere(pixstat, files, "a.hdr.gz", lambda document: assert_channels(document, VOLUME))
    assert "a.hdr.gz" in pixstat.write({"d/a.hdr.gz": w.flipped(files["a.hdr.gz"], -6)}).refusal("d")


def test_a_gzipped_hdr_may_be_a_radiance_picture(pixstat):
    picture = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 2\n" + bytes([128, 64, 32, 129]) * 4
    for files in {"a.hdr.gz": gzip.compress(picture)}, {"a.tar": w.tar({"a.hdr.gz": gzip.compress(picture)})}:
        assert pixstat.write(files).scan(*files)["mean"] == [1, 0.5, 0.25]


def test_envis_data_file_may_have_any_ending(pixstat):
    header, data = v.envi(SCENE, header_offset=5)
    files = {"a.hdr": header, "a.enp": data + b"more", "a.hyspex": data, "a.log": b"notes", "a.b.c": bytes(len(data))}
    assert_found_everywhere(pixstat, files, "a.hdr", lambda document: assert_channels(document, *last_axis(SCENE)))
    time.sleep(2.1)  # A file that has just changed is not cached.
    assert_channels(pixstat.scan("d", "--cache", "cache"), *last_axis(SCENE))
    pixstat.write({"d/a.hyspex": v.envi((SCENE + 1).astype(SCENE.dtype), header_offset=5)[1]})
    assert_channels(pixstat.scan("d", "--cache", "cache"), *last_axis(SCENE + 1))
    assert f"has its {len(data):,} bytes" in pixstat.write({"d/a.hyspex": data[:-1]}).refusal("d")


def test_the_cache_notices_data_files_and_folder_names(pixstat):
    array = values((8, 7, 4, 2))
    pixstat.write({"e/a.mhd": v.meta_header(VOLUME, "other.raw"), "time/a.nii": v.nifti(array)})
    pixstat.write({"first.raw": v.raw(VOLUME), "changed.raw": v.raw(VOLUME + 1)})
    (pixstat.folder / "e/other.raw").symlink_to("../first.raw")
    time.sleep(2.1)  # A file that has just changed is not cached.
    assert_channels(pixstat.scan("e", "--cache", "cache"), VOLUME)
    (pixstat.folder / "e/other.raw").unlink()
    (pixstat.folder / "e/other.raw").symlink_to("../changed.raw")
    assert_channels(pixstat.scan("e", "--cache", "cache"), VOLUME + 1)
    assert_channels(pixstat.scan("time", "--cache", "cache"), array)
    (pixstat.folder / "time").rename(pixstat.folder / "imagesTr")
    assert_channels(pixstat.scan("imagesTr", "--cache", "cache"), *last_axis(array))


def brain(seed, dtypes):
    """Channels with a zero background, and a label with one small lesion."""
    x, y, z = np.ogrid[-1:1:64j, -1:1:64j, -1:1:24j]
    inside = x**2 + y**2 + z**2 < 0.4
    noise = np.random.default_rng(seed).normal(0, 5, (len(dtypes), *inside.shape))
    channels = [(inside * (90 + 20 * i + 30 * x + noise[i])).astype(dtype) for i, dtype in enumerate(dtypes)]
    return channels, ((x - 0.1 * seed)**2 + y**2 + z**2 < 0.02).astype("u1") * 2


@pytest.mark.parametrize("image, label, tokens, names, dtypes", [
    ("BraTS_{0}/BraTS_{0}_{1}", "BraTS_{0}/BraTS_{0}_seg", "t1 t1ce t2 flair", None, "i2 f4 i2 i2"),
    ("GLI-{0}-000/GLI-{0}-000-{1}", "GLI-{0}-000/GLI-{0}-000-seg", "t1n t1c t2w t2f", None, "u1 u1 u1 u1"),
    ("imagesTr/case_{0}_{1}", "labelsTr/case_{0}", "0000 0001", "T2 ADC", "f4 i2"),
    ("imagesTr/case_{0}", "labelsTr/case_{0}", "", "FLAIR T1w T2w", "f4 f4 f4"),
])
def test_medical_layouts(pixstat, image, label, tokens, names, dtypes):
    cases = [brain(seed, dtypes.split()) for seed in range(3)]
    for seed, (channels, lesion) in enumerate(cases):
        files = dict(zip(tokens.split(), channels)) or {"": np.stack(channels, -1)}
        pixstat.write({image.format(f"0000{seed}", token) + ".nii.gz": v.nifti_gz(it) for token, it in files.items()})
        pixstat.write({label.format(f"0000{seed}") + ".nii.gz": v.nifti_gz(lesion)})
    if names:
        pixstat.write({"dataset.json": json.dumps({"channel_names": dict(enumerate(names.split()))}).encode()})
    channels = np.stack([channels for channels, _ in cases], 1)
    lesions = channels[:, np.stack([lesion for _, lesion in cases]) > 0]
    assert_channels(document := pixstat.scan(), *channels)
    assert document["channels"] == (names or tokens).split()
    assert_channels(document := pixstat.scan(".", "--foreground", "--quantiles", "0.5"), *lesions)
    medians = np.ravel(document["quantiles"]["values"]) * document["scale"]
    assert medians == pytest.approx(np.median(lesions, 1), abs=0.1)
    if names:
        assert_channels(pixstat.scan("imagesTr", "--mask", "labelsTr"), *lesions)


def test_a_mask_may_have_a_detached_header_or_be_scaled(pixstat):
    mask = (VOLUME % 2).astype("u1")
    pixstat.write({"d/a.nii": v.nifti(VOLUME), "m/a.mhd": v.meta_header(mask, "a.raw"), "m/a.raw": v.raw(mask)})
    assert_channels(pixstat.scan("d", "--mask", "m"), VOLUME[mask > 0])
    scaled = v.nifti(np.where(mask, 32767, -32768).astype("i2"), slope=1 / 65535, intercept=32768 / 65535 + 1e-7)
    assert_channels(pixstat.write({"scaled/a.nii": scaled}).scan("d", "--mask", "scaled"), VOLUME[mask > 0])


def test_volumes_are_sampled_listed_and_sharded_like_images(pixstat):
    files = {f"{i}.nii.gz": v.nifti_gz(VOLUME + i) for i in range(4)} | DETACHED
    pixstat.write({f"d/{name}": content for name, content in files.items()})
    pixstat.write({"d.tar": w.tar(dict(reversed(files.items()))), "list.txt": b"1.nii.gz\nd.mhd\n"})
    for source in "d", "d.tar":
        assert pixstat.scan(source, "--sample", "5")["images"]["used"] == 5
    assert_channels(pixstat.scan("d", "--list", "list.txt"), np.stack([VOLUME + 1, VOLUME]))
    shards = [pixstat.saved(f"{i}.json", "d", "--shard", f"{i}/2") for i in range(2)]
    assert answer(pixstat.merge(*shards)) == answer(pixstat.scan("d"))


def test_a_slide_with_jpeg_tiles(pixstat):
    content = pixstat.tool("tiffcp -c jpeg:r -t -w 16 -l 16 in out", w.encode(w.picture("RGB", (48, 32)), "TIFF",
                                                                              description="Aperio Image Library"))
    assert_is_of(pixstat.one(content, name="a.svs"), pillow(content))


@pytest.mark.parametrize("compression", [33003, 33005])
def test_a_slide_counts_its_full_level(pixstat, compression):
    stored = w.noise((64, 96, 3))
    tiles = [w.encode(Image.fromarray(stored[y:y + 32, x:x + 32]), "JPEG2000", no_jp2=True, mct=0)
             for y in (0, 32) for x in (0, 32, 64)]

    def write(file):
        with tifffile.TiffWriter(file) as writer:
            writer.write(iter(tiles), shape=(50, 90, 3), dtype="u1", tile=(32, 32), compression="zlib",
                         photometric="rgb", description="Aperio Image Library v12", metadata=None)
            for shape, tile in ((50, 90, 3), None), ((12, 22, 3), (16, 16)), ((70, 70, 3), None):
                writer.write(w.noise(shape), tile=tile, photometric="rgb", metadata=None)

    content = w.written(write).replace(struct.pack("<HHIH", 259, 3, 1, 8), struct.pack("<HHIH", 259, 3, 1, compression))
    document = pixstat.one(content, name="a.svs")
    if compression == 33003:
        stored = pillow(w.encode(Image.frombytes("YCbCr", (96, 64), stored.tobytes()).convert("RGB"), "PNG"))
    assert_is_of(document, stored[:50, :90])
    assert warnings(document) == []
