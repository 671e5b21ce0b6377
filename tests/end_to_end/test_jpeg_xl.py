"""JPEG XL as cjxl and libjxl write it."""

import ctypes
import io
import struct

import numpy as np
import pytest
import writers as w
from expected import assert_is_of, pillow, preprocessed, problems
from libraries import c_library
from PIL import Image, ImageCms, ImageOps


def jxl(pixstat, content, options="-d 0"):
    return pixstat.tool(f"cjxl -e 2 --num_threads=0 {options} in out", content)


def jxl_of_bands(planes, extra_type):
    """The first plane is gray, and the others are extra channels, as GDAL stores bands. cjxl cannot write these."""
    library = c_library("jxl")
    library.JxlEncoderCreate.restype = library.JxlEncoderFrameSettingsCreate.restype = ctypes.c_void_p
    encoder = ctypes.c_void_p(library.JxlEncoderCreate(None))
    header, channel, colors = ((ctypes.c_uint32 * 64)() for _ in range(3))
    library.JxlEncoderInitBasicInfo(header)
    header[1:4] = planes.shape[2], planes.shape[1], 8  # Width, height and bits.
    header[9], header[13], header[14] = 1, 1, len(planes) - 1  # Not XYB, one colour, and the extra channels.
    assert library.JxlEncoderSetBasicInfo(encoder, header) == 0
    library.JxlColorEncodingSetToSRGB(colors, 1)
    assert library.JxlEncoderSetColorEncoding(encoder, colors) == 0
    library.JxlEncoderInitExtraChannelInfo(extra_type, channel)
    for index in range(len(planes) - 1):
        assert library.JxlEncoderSetExtraChannelInfo(encoder, ctypes.c_size_t(index), channel) == 0
    frame = ctypes.c_void_p(library.JxlEncoderFrameSettingsCreate(encoder, None))
    library.JxlEncoderSetFrameLossless(frame, 1)
    one_byte, size = struct.pack("IIIN", 1, 2, 0, 0), ctypes.c_size_t(planes[0].size)
    assert library.JxlEncoderAddImageFrame(frame, one_byte, planes[0].tobytes(), size) == 0
    for index, plane in enumerate(planes[1:]):
        assert library.JxlEncoderSetExtraChannelBuffer(frame, one_byte, plane.tobytes(), size, index) == 0
    library.JxlEncoderCloseInput(encoder)
    output = ctypes.create_string_buffer(1 << 16)
    end, left = ctypes.c_void_p(ctypes.addressof(output)), ctypes.c_size_t(len(output))
    assert library.JxlEncoderProcessOutput(encoder, ctypes.byref(end), ctypes.byref(left)) == 0
    library.JxlEncoderDestroy(encoder)
    return output.raw[: -left.value]


@pytest.mark.parametrize("mode, container", [("1", 0), ("L", 1), ("LA", 0), ("RGB", 0), ("RGBA", 1)])
def test_lossless_pixels_are_the_source_s(pixstat, mode, container):
    source = w.png(mode=mode)
    content = jxl(pixstat, source, f"-d 0 --keep_invisible=1 --container={container}")
    assert content.startswith(b"\xff\x0a") != container
    assert_is_of(pixstat.one(content), pillow(source))
    if mode.endswith("A"):
        assert_is_of(pixstat.one(content, "--color", "bands"), pillow(source, mode))


def test_lossy_pixels_are_djxl_s(pixstat):
    content = jxl(pixstat, w.png(), "-d 2")
    expected = pillow(pixstat.tool("djxl in a.png; mv a.png out", content)).reshape(-1, 3) / 255
    document = pixstat.one(content)
    assert np.allclose([document["mean"], document["std"]], [expected.mean(0), expected.std(0)], rtol=0, atol=1e-4)


def test_a_lossy_image_with_an_icc_profile_is_not_left_linear(pixstat):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    curve = profile.index(b"para") + 12
    # A gamma of 2.3 in place of 2.4 has no name in JPEG XL, so the profile itself is stored.
    profile = profile[:curve] + struct.pack(">I", int(2.3 * 65536)) + profile[curve + 4:]
    source = w.encode(Image.new("RGB", (32, 32), (150, 100, 50)), "PNG", icc_profile=profile)
    mean = np.array(pixstat.one(jxl(pixstat, source, "-d 1"))["mean"])
    assert np.allclose(mean * 255, [150, 100, 50], atol=6)


@pytest.mark.parametrize("bits", [10, 12, 15, 16])
def test_deep_samples_stay_as_stored(pixstat, bits):
    samples = w.noise((40, 50, 3), "u2") >> (16 - bits)
    # cjxl 0.7 misreads a PPM with any other maximum.
    source = b"P6\n50 40\n65535\n" + np.rint(samples / (2**bits - 1) * 65535).astype(">u2").tobytes()
    assert_is_of(pixstat.one(jxl(pixstat, source, f"-d 0 --override_bitdepth={bits}")), samples)


def test_floats_are_not_clamped(pixstat):
    samples = w.noise((6, 5), "f4")
    assert_is_of(pixstat.one(jxl(pixstat, b"Pf\n5 6\n-1.0\n" + samples.tobytes())), samples)


def test_extra_channels_are_bands_unless_they_have_another_meaning(pixstat):
    planes = w.noise((6, 9, 11))
    optional, depth = 16, 1
    assert_is_of(pixstat.one(jxl_of_bands(planes, optional)), planes.transpose(1, 2, 0))
    assert_is_of(pixstat.one(jxl_of_bands(planes[:2], depth)), planes[0])


def test_an_animation_counts_its_first_frame(pixstat):
    gif = w.encode(w.picture("P"), "GIF", save_all=True, append_images=[w.picture("P", seed=1)], duration=100)
    assert_is_of(pixstat.one(jxl(pixstat, gif)), pillow(gif))


@pytest.mark.parametrize("mode, options", [("L", {}), ("RGB", {}), ("RGB", {"progressive": True, "subsampling": 0})])
def test_a_recompressed_jpeg_counts_as_the_original(pixstat, mode, options):
    jpeg = w.encode(w.picture(mode, (300, 200)), "JPEG", comment=bytes(60_000), **options)
    assert_is_of(pixstat.one(jxl(pixstat, jpeg, "")), pillow(jpeg))


@pytest.mark.parametrize("orientation, size", [(3, (32, 32)), (5, (32, 24)), (6, (37, 23)), (8, (600, 9))])
def test_it_is_upright(pixstat, orientation, size):
    jpeg = w.encode(w.picture("RGB", size), "JPEG", exif=w.exif(orientation))
    expected = preprocessed(ImageOps.exif_transpose(Image.open(io.BytesIO(jpeg))), crop="7x3")
    for options in ("", "-j 0 -d 0"):
        assert_is_of(pixstat.one(jxl(pixstat, jpeg, options), "--crop", "7x3"), expected)


def test_cut_and_oversized_files_are_named(pixstat):
    whole = [jxl(pixstat, w.png(), "-d 1"), jxl(pixstat, w.png(), "-d 0 --container=1")]
    whole.append(jxl(pixstat, w.encode(w.picture(), "JPEG"), ""))
    files = {f"{i}-{size}.jxl": content[:size] for i, content in enumerate(whole) for size in (20, 300, -1)}
    expected = dict.fromkeys(files, "truncated")
    # A height in 30 bits, the same width, and default metadata.
    for side in (50_000, 2_000_000):
        files[f"{side}.jxl"] = b"\xff\x0a" + (0b110 | side - 1 << 3 | 1 << 33 | 0b11 << 36).to_bytes(64, "little")
        expected[f"{side}.jxl"] = "too_large"
    document = pixstat.one(w.tar(files | {f"whole-{name}": whole[1] for name in files}), name="a.tar")
    assert problems(document) == {f"a.tar/{name}": kind for name, kind in expected.items()}
    assert_is_of(document, *[pillow(w.png())] * len(files))
