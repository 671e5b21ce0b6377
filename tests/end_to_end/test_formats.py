import struct

import numpy as np
import pytest
import writers as w
from expected import assert_is_of, pillow, warnings
from PIL import Image

MODES = {
    "PNG": "1 L LA P RGB RGBA",
    "JPEG": "L RGB CMYK",
    "GIF": "L P",
    "BMP": "1 L P RGB RGBA",
    "PPM": "1 L RGB",
    "WEBP": "RGB RGBA",
    "JPEG2000": "L LA RGB RGBA",
    "TIFF": "1 L LA P RGB RGBA CMYK",
}


@pytest.mark.parametrize("name, mode", [(name, mode) for name, modes in MODES.items() for mode in modes.split()])
def test_pixels_are_pillows(pixstat, name, mode):
    content = w.encode(w.picture(mode), name)
    assert_is_of(pixstat.one(content), pillow(content))
    assert_is_of(pixstat.one(content, "--color", "gray"), np.array(Image.fromarray(pillow(content)).convert("L")))


@pytest.mark.parametrize("name", ["PNG", "TIFF", "JPEG2000"])
def test_deep_gray_stays_as_stored(pixstat, name):
    image = w.picture("I;16")
    content = w.encode(image, name)
    if name == "JPEG2000":  # Pillow 9.4 writes 16 bits wrongly.
        content = pixstat.tool("cp in a.png; opj_compress -i a.png -o a.jp2 -n 2; mv a.jp2 out", w.encode(image, "PNG"))
    assert_is_of(pixstat.one(content), np.array(image))


@pytest.mark.parametrize("switches", ["-arithmetic", "-progressive", "-restart 1"])
def test_recoded_jpeg_has_the_same_pixels(pixstat, switches):
    content = w.encode(w.picture(), "JPEG")
    assert_is_of(pixstat.one(pixstat.tool(f"jpegtran {switches} in > out", content)), pillow(content))


def test_ycck_jpeg(pixstat):
    content = bytearray(w.encode(w.picture("CMYK"), "JPEG"))
    content[content.index(b"Adobe") + 11] = 2
    assert_is_of(pixstat.one(content), pillow(content))


@pytest.mark.parametrize("name", ["GIF", "WEBP", "PNG", "MPO"])
def test_only_the_first_frame_counts(pixstat, name):
    content = w.encode(w.picture(), name, save_all=True, append_images=[w.picture(seed=1)])
    assert_is_of(pixstat.one(content), pillow(content))


@pytest.mark.parametrize("options", [{}, {"transparency": 5}, {"interlace": False}])
def test_gif_frame_smaller_than_its_canvas(pixstat, options):
    content = w.encode(w.picture("P"), "GIF", **options)
    content = content[:6] + struct.pack("<HH", 50, 40) + content[10:]
    assert_is_of(pixstat.one(content), pillow(content))


@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_lossless_avif(pixstat, mode):
    content = pixstat.tool("cp in a.png; avifenc --lossless a.png out", w.png(mode=mode))
    assert_is_of(pixstat.one(content), pillow(w.png(mode=mode)))


def test_deep_monochrome_avif_is_gray(pixstat):
    white = w.encode(Image.new("L", (16, 16), 255), "PNG")
    content = pixstat.tool("cp in a.png; avifenc -d 10 -y 400 --min 0 --max 0 a.png out", white)
    assert_is_of(pixstat.one(content), np.full((16, 16), 1023, np.uint16))


@pytest.mark.parametrize(
    "content",
    [
        w.bmp(w.noise((5, 7), "<u2"), 16),
        w.bmp(w.noise((5, 7), "<u2"), 16, masks=(0xF800, 0x07E0, 0x001F), header_bytes=108),
        w.bmp(w.noise((5, 7), "<u4"), 32, masks=(0xFF000000, 0xFF0000, 0xFF00), header_bytes=108),
        w.bmp(w.noise((5, 7, 3)), 24, os2=True),
        b"P5\n# four bits\n3 1\n15\n\x00\x07\x0f",
        b"P2\r\n3 1\r\n100\r\n1 50 99",
        b"P3 1 2 10 1 3 5 7 9 10\n",
        b"P1\n3 2\n101\n001\n",
        b"P4 9 2\n\xa5\x80\x0f\x00",
    ],
    ids=range(9),
)
def test_rare_variants_of_bmp_and_pnm(pixstat, content):
    assert_is_of(pixstat.one(content), pillow(content))


COLORS = w.noise((16, 3))


def indexed_bmp(data, bits, compression, height=3):
    """Five pixels wide."""
    header = struct.pack("<IiiHHI12xI4x", 40, 5, height, 1, bits, compression, len(COLORS))
    header += b"".join(bytes([blue, green, red, 0]) for red, green, blue in COLORS)
    return b"BM" + struct.pack("<III", 0, 0, 14 + len(header)) + header + bytes.fromhex(data)


@pytest.mark.parametrize(
    "content",
    [
        indexed_bmp("0207 0003 010203 00 0000  0109 0002 0201 0204 0001", 8, 1),
        indexed_bmp("0005 771230 00 0000  0190 0002 0201 0244 0001", 4, 2),
        indexed_bmp("00044000 90000000 77123000", 4, 0, height=-3),
    ],
    ids=["RLE8", "RLE4", "top-down"],
)
def test_indexed_bmp(pixstat, content):
    pixels = COLORS[[[0, 0, 0, 4, 4], [9, 0, 0, 0, 0], [7, 7, 1, 2, 3]]]
    assert_is_of(pixstat.one(content), pixels)
    assert_is_of(pixstat.one(content, "--crop", "5x2"), pixels[:2])


@pytest.mark.parametrize(
    "content, kind",
    [
        (indexed_bmp("0607 0001", 8, 1), "corrupt"),
        (indexed_bmp("0507 0000 0005 0102", 8, 1), "truncated"),
        (indexed_bmp("00" * 24, 8, 4), "unsupported"),
        (b"P2 2 1 255 17 x", "corrupt"),
        (b"P2 2 1 255 17  ", "truncated"),
        (b"Pf\n2 1\n-1\n\0\0\0\0", "truncated"),
    ],
    ids=range(6),
)
def test_bad_bmp_and_pnm(pixstat, content, kind):
    assert f"({kind})" in pixstat.write({"image": content}).refusal("image")


def test_deep_pnm_stays_as_stored(pixstat):
    samples = w.noise((4, 5, 3), "u2") % 4096
    assert_is_of(pixstat.one(b"P6 5 4 4095\n" + samples.astype(">u2").tobytes()), samples)


def test_float_formats(pixstat):
    rgb = w.noise((6, 5, 3), "f4")
    assert_is_of(pixstat.one(w.exr(rgb)), rgb)
    assert_is_of(pixstat.one(b"PF\n5 6\n-2.0\n" + rgb.tobytes()), rgb)
    big_endian = b"Pf\n5 6\n1.0\n" + rgb[::-1, :, 0].astype(">f4").tobytes()
    assert_is_of(pixstat.one(big_endian, "--crop", "5x3"), rgb[2:5, :, 0])
    radiance = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n" + bytes([128, 64, 32, 129, 200, 100, 50, 136])
    assert_is_of(pixstat.one(radiance), np.array([[[1, 0.5, 0.25], [200, 100, 50]]], "f4"))


def test_ycc_jpeg_2000(pixstat):
    image = w.picture("YCbCr")
    assert_is_of(pixstat.one(w.encode(image, "JPEG2000")), np.array(image.convert("RGB")))


def test_exr_channels_are_never_made_up(pixstat):
    samples = w.noise((6, 5, 4), "f4")
    assert_is_of(pixstat.one(w.exr(samples[..., :1], "Z")), samples[..., :1])
    with_depth = pixstat.one(w.exr(samples, "RGBZ"))
    assert_is_of(with_depth, samples[..., :3])
    assert warnings(with_depth) == ["channels_dropped"]
    for names in ("RG", "XYZ"):
        assert "(unsupported)" in pixstat.write({"image": w.exr(samples[..., : len(names)], names)}).refusal("image")


@pytest.mark.parametrize("bands, dtype", [(4, "u2"), (5, "i2")])
def test_jpeg_2000_bands(pixstat, bands, dtype):
    planes = w.noise((bands, 8, 9), dtype)
    sign = "s" if dtype == "i2" else "u"
    command = f"cp in a.rawl; opj_compress -i a.rawl -F 9,8,{bands},16,{sign} -n 2 -o a.j2k; mv a.j2k out"
    assert_is_of(pixstat.one(pixstat.tool(command, planes.tobytes())), planes.transpose(1, 2, 0))


def test_nodata_compares_stored_values(pixstat):
    image = w.picture("P")
    kept = np.array(image.convert("RGB"))[np.array(image) != 3]
    assert_is_of(pixstat.one(w.encode(image, "PNG"), "--nodata", "3"), kept[None])
    bits = w.png(mode="1")
    assert_is_of(pixstat.one(bits, "--nodata", "1"), pillow(bits), nodata=255)
    assert_is_of(pixstat.one(bits, "--nodata", "255"), pillow(bits))


@pytest.mark.parametrize(
    "name, content",
    [
        ("Photoshop", b"8BPS\0\1"),
        ("HDF5 or NetCDF under this name", b"\x89HDF\r\n\x1a\n"),
        ("LMDB under this name", struct.pack("<16xI", 0xBEEFC0DE)),
        ("Parquet or Arrow under this name", b"PAR1\x15\x04"),
    ],
)
def test_formats_without_a_decoder_are_named(pixstat, name, content):
    [problem] = pixstat.write({"a.png": w.png(), "data": content}).scan()["problems"]
    assert problem["kind"] == "unsupported"
    assert problem["message"].startswith(f"{name} is not supported; ")
