"""--blend against Pillow's alpha_composite, and the warning that advises it."""

import io
import struct
import zlib

import numpy as np
import pytest
import writers as w
from expected import assert_is_of, preprocessed, warnings
from PIL import Image

RGBA = w.picture("RGBA")
FEW = Image.fromarray(w.noise((23, 37, 3)) // 128 * 200)


def over(content, color, mode="RGB"):
    image = Image.open(io.BytesIO(content)).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", image.size, color), image).convert(mode)


def bmp_with_alpha():
    content = bytearray(w.bmp(w.noise((5, 7), "<u4"), 32, masks=(0xFF0000, 0xFF00, 0xFF), header_bytes=108))
    content[66:70] = struct.pack("<I", 0xFF000000)
    return bytes(content)


def deep_png(pixels, color_type, chunks=()):
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in pixels)
    return w.png_file(pixels.shape[1], pixels.shape[0], 16, color_type, zlib.compress(rows), chunks=chunks)


FILES = {
    "png": w.encode(RGBA, "PNG"),
    "gray png": w.png(mode="LA"),
    "palette png": w.encode(RGBA.quantize(50), "PNG"),
    "4-bit palette png": w.encode(RGBA.quantize(9), "PNG", bits=4),
    "png with a colour": w.encode(FEW, "PNG", transparency=(200, 0, 200)),
    "png with a gray": w.encode(FEW.getchannel(0), "PNG", transparency=200),
    "gif": w.encode(FEW.quantize(8), "GIF", transparency=3),
    "webp": w.encode(RGBA, "WEBP", lossless=True),
    "jpeg 2000": w.encode(RGBA, "JPEG2000"),
    "bmp": bmp_with_alpha(),
    "tiff": w.encode(RGBA, "TIFF"),
    "gray tiff": w.encode(w.picture("LA"), "TIFF"),
    "planar tiff": w.tiff(np.array(RGBA).transpose(2, 0, 1), photometric="rgb", planarconfig="separate"),
    "premultiplied tiff": w.tiff(np.array(RGBA), photometric="rgb", extrasamples=["assocalpha"]),
    "opaque": w.png(),
}


@pytest.mark.parametrize("name", FILES)
def test_it_gives_pillows_bytes(pixstat, name):
    assert_is_of(pixstat.one(FILES[name], "--blend", "#ff8007"), np.array(over(FILES[name], "#ff8007")))
    gray = pixstat.scan("image", "--blend", "255,128,7", "--color", "gray")
    assert_is_of(gray, np.array(over(FILES[name], "#ff8007", "L")))


def test_every_value_at_every_alpha(pixstat):
    content = w.png_of(np.dstack(np.mgrid[:256, :256]).astype("u1"))
    for color, level in [("white", 255), ("BLACK", 0), ("77,77,77", 77)]:
        assert_is_of(pixstat.one(content, "--blend", color), np.array(over(content, (level,) * 3, "L")))


@pytest.mark.parametrize("name", ["png", "palette png", "gray png"])
def test_it_comes_before_the_resize(pixstat, name):
    document = pixstat.one(FILES[name], "--blend=#0080ff", "--resize=16", "--crop=12", "--audit", "--histogram")
    assert_is_of(document, preprocessed(over(FILES[name], "#0080ff"), 16, 12))


def test_sixteen_bits(pixstat):
    rgba = w.noise((9, 11, 4), "u2").astype(int)
    alpha, backdrop = rgba[..., 3:], np.array([255, 128, 0]) * 257
    expected = np.rint((rgba[..., :3] * alpha + backdrop * (65535 - alpha)) / 65535).astype("u2")
    assert_is_of(pixstat.one(deep_png(rgba, 6), "--blend=#ff8000"), expected)
    gray = rgba[..., 0] // 20000 * 300
    keyed = deep_png(gray, 0, [(b"tRNS", struct.pack(">H", 300))])
    assert_is_of(pixstat.one(keyed, "--blend=white"), np.where(gray == 300, 65535, gray).astype("u2"))


def test_floats(pixstat):
    rgba = (w.noise((9, 11, 4)) / 256).astype("f4")
    color, alpha = rgba[..., :3], rgba[..., 3:]
    assert_is_of(pixstat.one(w.exr(rgba, "RGBA"), "--blend=white"), color + (1 - alpha))
    halves = w.tiff(rgba.astype("f2"), photometric="rgb", extrasamples=["unassalpha"])
    assert pixstat.one(halves, "--blend=white")["mean"] == pytest.approx((color * alpha + 1 - alpha).mean((0, 1)))


def test_the_last_of_an_arrays_four_bands_is_alpha(pixstat):
    array = w.written(lambda file: np.save(file, np.array(RGBA)))
    document = pixstat.one(array, "--blend=white", "--axes=HWC", name="a.npy")
    assert_is_of(document, np.array(over(FILES["png"], "white")))


def sketch(ink, mode="RGBA"):
    image = Image.new("RGBA", (40, 32), ink)
    image.putalpha(Image.fromarray(w.noise((32, 40), "?").astype("u1") * 250))
    return w.encode(image.quantize(2) if mode == "P" else image.convert(mode), "PNG")


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
@pytest.mark.parametrize("ink, color", [("black", "white"), ("#102060", "white"), ("white", "black")])
def test_a_picture_in_alpha_is_advised(pixstat, mode, ink, color):
    document = pixstat.one(sketch(ink, mode))
    assert max(document["std"]) < 0.02
    assert (warnings(document), document["warnings"][0]["options"]) == (["picture_in_alpha"], {"blend": color})
    assert pixstat.command("image")[1].endswith(f"\n  pixstat image --blend {color}  # the picture as it is seen\n")
    assert warnings(pixstat.scan("image", "--blend", color)) == warnings(pixstat.scan("image", "--color=bands")) == []


def test_ordinary_transparency_earns_no_warning(pixstat):
    assert warnings(pixstat.one(FILES["png"])) == []
    assert warnings(pixstat.one(w.encode(Image.new("RGBA", (40, 32), "red"), "PNG"))) == []
    pixstat.write({f"icons/{seed}.png": w.png(seed, "RGBA") for seed in range(11)} | {"icons/11.png": sketch("black")})
    assert warnings(pixstat.scan("icons")) == []


def test_merges_exports_and_the_cache_know_the_colour(pixstat):
    pixstat.write({"a/0.png": FILES["png"], "b/0.png": FILES["gray png"]})
    white, plain = pixstat.saved("a.json", "a", "--blend=#FFFFFF"), pixstat.saved("b.json", "b")
    assert 'blend is "white" in one and unset in the other' in pixstat.command("merge", white, plain, code=1)[1]
    assert "images blended over white" in pixstat.command("export", white, "--to", "torchvision")[1]
    for flags in ([], ["--blend=white"], ["--blend=black"]):
        assert pixstat.scan("a", "--cache=cache", *flags) == pixstat.scan("a", *flags)


@pytest.mark.parametrize("color", ["", "pink", "#fff", "#ggffff", "1,2", "1,2,256", "1,2,-3", "1,2,3,4", "1,,3"])
def test_a_bad_colour_is_refused(pixstat, color):
    assert "--blend takes white, black, #rrggbb" in pixstat.command(".", f"--blend={color}", code=2)[1]


def test_bands_are_not_blended(pixstat):
    assert "--blend removes it" in pixstat.command(".", "--blend=white", "--color=bands", code=2)[1]
