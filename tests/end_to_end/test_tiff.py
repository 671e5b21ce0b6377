import zlib

import numpy as np
import pytest
import tifffile
import writers as w
from expected import assert_is_of, pillow, problems, warnings


def planar(samples, **options):
    return w.tiff(np.moveaxis(samples, 2, 0), planarconfig="separate", **options)


def interleaved(samples, **options):
    return w.tiff(samples, planarconfig="contig", **options)


@pytest.mark.parametrize("dtype", "u1 i1 u2 i2 u4 i4 f2 f4 f8".split())
@pytest.mark.parametrize("write", [planar, interleaved])
@pytest.mark.parametrize(
    "layout", [{"rowsperstrip": 7, "byteorder": ">"}, {"tile": (16, 16), "bigtiff": True, "compression": "zlib"}]
)
def test_every_type_and_layout(pixstat, dtype, write, layout):
    samples = w.noise((19, 21, 5), dtype)
    assert_is_of(pixstat.one(write(samples, **layout)), samples)


@pytest.mark.parametrize("bits, signed", [(2, 0), (4, 0), (4, 1), (10, 0), (12, 1), (20, 0), (24, 0), (24, 1)])
def test_samples_that_are_no_whole_words(pixstat, bits, signed):
    stored = w.noise((5, 7), "u4") >> (32 - bits)
    rows = np.packbits((stored[..., None] >> np.arange(bits)[::-1] & 1).reshape(5, -1), axis=1)
    values = stored.astype("i8") - (stored.astype("i8") >> (bits - 1) << bits) * signed
    if bits < 8 and not signed:
        values = values * 255 // (2**bits - 1)
    dtype = "ui"[signed] + str(1 if bits <= 8 else 2 if bits <= 16 else 4)
    assert_is_of(pixstat.one(w.bare_tiff(rows.tobytes(), 7, 5, bits, {339: 1 + signed})), values.astype(dtype))


@pytest.mark.parametrize("switches", ["-c lzw:2", "-c zstd", "-c packbits -p separate", "-c jpeg -r 16"])
def test_codecs(pixstat, switches):
    content = pixstat.tool(f"tiffcp {switches} in out", w.encode(w.picture(), "TIFF"))
    assert_is_of(pixstat.one(content), pillow(content))


@pytest.mark.parametrize("dtype, predictor", [("u1", 2), ("i2", 2), ("u4", 2), ("f4", 3), ("f8", 3)])
@pytest.mark.parametrize("write, switches", [(planar, "-r 5"), (interleaved, "-t -w 16 -l 16")])
def test_deflate_with_a_predictor(pixstat, dtype, predictor, write, switches):
    samples = w.noise((19, 21, 2), dtype)
    order = "-B" if predictor == 2 else "-L"  # tiffcp itself garbles big-endian floats.
    content = pixstat.tool(f"tiffcp -c zip:{predictor} {order} {switches} in out", write(samples))
    assert_is_of(pixstat.one(content), samples)


def test_a_rounded_lowest_float_is_still_nodata(pixstat):
    samples = w.noise((4, 4), "f4")
    samples[0] = lowest = np.finfo("f4").min
    assert_is_of(pixstat.one(w.tiff(samples, nodata="-3.40282e+38")), samples, nodata=lowest)


def test_subsampled_ycbcr(pixstat):
    blocks = w.noise((12, 16, 6))  # Four lumas and two chromas for each 2 x 2 pixels.
    tags = {259: 8, 262: 6, 277: 3}
    content = w.bare_tiff(zlib.compress(blocks.tobytes()), 32, 24, 8, tags)
    assert_is_of(pixstat.one(content), pillow(content))


def test_planes_are_joined_for_colour_conversion(pixstat):
    cmyk, rgb = w.picture("CMYK"), w.picture()
    content = planar(np.array(cmyk), photometric="separated", tile=(16, 16))
    assert_is_of(pixstat.one(content), np.array(cmyk.convert("RGB")))
    assert_is_of(pixstat.one(planar(np.array(rgb), photometric="rgb"), "--color", "gray"), np.array(rgb.convert("L")))


@pytest.mark.parametrize(
    "dtype, text", [("i2", "-9999"), ("u1", "0"), ("f4", "-3.4028235e+38"), ("f4", "0.1"), ("f2", "0.1"), ("f8", "nan")]
)
def test_nodata_is_left_out_band_by_band(pixstat, dtype, text):
    samples, nodata = w.noise((9, 9, 3), dtype), np.array(float(text)).astype(dtype)
    samples[2:5, :, 0] = samples[:, :, 2] = nodata
    assert_is_of(pixstat.one(interleaved(samples, nodata=text)), samples, nodata=nodata)
    assert_is_of(pixstat.one(interleaved(samples, nodata="5"), "--nodata", text), samples, nodata=nodata)
    assert_is_of(pixstat.one(interleaved(samples, nodata=text), "--nodata", "none"), samples)


def test_nodata_that_the_type_cannot_hold_matches_nothing(pixstat):
    samples = w.noise((40, 40))
    assert_is_of(pixstat.one(w.tiff(samples, nodata="-9999")), samples)


@pytest.mark.parametrize("nodata", [None, "7"])
def test_sparse_tiles_are_nodata_or_zero(pixstat, nodata):
    tile = w.noise((16, 16), "u2")
    content = w.tiff(iter([tile, None]), shape=(16, 32), dtype="u2", tile=(16, 16), nodata=nodata, compression="zlib")
    assert_is_of(pixstat.one(content), np.hstack([tile, np.full_like(tile, nodata or 0)]), nodata=nodata and 7)
    assert warnings(pixstat.scan("image")) == ([] if nodata else ["unwritten_tiles"])


def test_unlike_pages_earn_a_warning_and_overviews_do_not(pixstat):
    def with_second_page(rows, **tags):
        def write(file):
            with tifffile.TiffWriter(file) as writer:
                writer.write(page)
                writer.write(page[rows], **tags)

        return w.written(write)

    page = w.noise((8, 8))
    stack = pixstat.one(with_second_page(np.s_[1:]))
    pyramid = pixstat.one(with_second_page(np.s_[::2, ::2], subfiletype=1))
    assert_is_of(stack, page)
    assert (warnings(stack), warnings(pyramid)) == (["pages"], [])


def test_a_damaged_jpeg_strip_is_noticed(pixstat):
    content = pixstat.tool("tiffcp -c jpeg -r 64 in out", w.encode(w.picture(size=(64, 64)), "TIFF"))
    damaged = content[:600] + b"\xff\xd9" + content[602:]
    assert problems(pixstat.write({"a.tif": content, "b.tif": damaged}).scan()) == {"b.tif": "corrupt"}


@pytest.mark.parametrize("layout", [{"tile": (256, 256)}, {"rowsperstrip": 9999, "compression": "zlib"}])
def test_a_large_file_is_read_in_place_with_the_same_result(pixstat, layout):
    samples = w.noise((3000, 3100), "u2")
    on_disk = pixstat.one(w.tiff(samples, **layout))
    assert_is_of(on_disk, samples)
    assert pixstat.scan("-", stdin=(pixstat.folder / "image").read_bytes())["state"] == on_disk["state"]
