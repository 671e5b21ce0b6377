"""Writes a first corpus for a harness: seeds.py HARNESS FOLDER."""

import gzip
import subprocess
import sys
import zipfile
from pathlib import Path
from pickle import dumps

import numpy as np

TESTS = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(TESTS / "support"), str(TESTS / "releases")]
import checkpoints as c  # noqa: E402
import download_writers as d  # noqa: E402
import models  # noqa: E402
import volume_writers as v  # noqa: E402
import writers as w  # noqa: E402


def png():
    for mode in ("1", "L", "LA", "P", "RGB", "RGBA", "I;16"):
        yield w.encode(w.picture(mode, (9, 7)), "PNG")
    for color, depth in ((0, 2), (2, 16), (3, 4), (6, 8)):
        for interlace in (0, 1):  # The harness also deflates these rows itself.
            yield w.png_file(1, 1, depth, color, bytes(9), interlace, [(b"PLTE", bytes(range(48)))])
            yield w.png_file(5, 5, depth, color, bytes([1, 2, 3, 4] * 60), interlace, [(b"PLTE", bytes(range(48)))])


def npy():
    for dtype in ("u1", ">i2", "<f2", "<f8", "?", "<u4"):
        for shape in ((2, 5, 6, 3), (5, 6, 7), (5, 6, 3), (7,)):
            yield w.npy(w.noise(shape, dtype))
    yield w.npy(np.asfortranarray(w.noise((2, 5, 6, 3))))
    yield w.npz(x=w.noise((2, 5, 6, 3)), y=w.noise((2,)))


def idx():
    for dtype in ("u1", "i2", "f4"):
        for shape in ((2, 5, 6), (2, 3, 3, 3), (7,)):
            yield w.idx(w.noise(shape, dtype))


def netcdf():
    import netCDF4

    for kind in ("NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA"):
        for times in (None, 2):
            file = netCDF4.Dataset("seed.nc", "w", format=kind, memory=1)
            for name, size in {"time": times, "y": 5, "x": 3}.items():
                file.createDimension(name, size)
            file.createVariable("time", "f8", ("time",))[:] = range(2)
            variable = file.createVariable("t2m", "i2", ("time", "y", "x"), fill_value=-1)
            variable[:] = w.noise((2, 5, 3), "i2")
            variable.setncatts({"scale_factor": 0.5, "missing_value": [1, 2], "_Unsigned": "true"})
            yield bytes(file.close())


def tfrecord():
    image = w.encode(w.picture("RGB", (4, 4)), "PNG")
    yield w.example({"image/encoded": [image], "label": 3})
    yield w.example({"a": [image, image], "b": [b"text"]})
    yield w.example({"image_raw": [bytes(24)], "height": 2, "width": 4, "depth": 3})
    yield w.tfrecord([w.example({"image": [image]})])


def recordio():
    image = w.encode(w.picture("RGB", (4, 4)), "PNG")
    yield w.recordio([w.image_record(b"", [2, 3]), w.image_record(image), image])
    yield w.recordio([w.image_record(image + bytes(-len(image) % 4) + w.RECORDIO_SIGNATURE * 2, [1])])


def pickle():
    batch = d.cifar_batch(w.noise((2, 8, 8, 3)))
    yield d.python2_pickle(batch)
    arrays = {"x": np.asfortranarray(w.noise((2, 5, 6, 3), ">i2")), "y": [np.int64(1), 1.5, None, b"", (2**70,)]}
    for protocol in range(2, 6):
        for value in (batch, arrays, w.noise((5, 6, 3), "f4"), [np.array([{}])]):
            yield dumps(value, protocol)
    yield d.transposed_pickle(w.noise((2, 3, 5, 6)), (0, 2, 3, 1))


def mat():
    for compressed in (False, True):
        yield d.mat(compressed, y=w.noise((1, 2), "f8"), name=np.array([[b"a"]]), X=w.noise((16, 16, 3, 2)))


def lmdb():
    image = w.noise((4, 5, 3))
    records = {"a": w.encode(w.picture("RGB", (4, 4)), "PNG"), "b": d.datum(image), "label-1": b"cat"}
    yield d.lmdb_file(records)
    yield d.lmdb_file({"c": d.datum(w.noise((20, 20, 3), "f4"))}, named=records)


def image():
    for name in ("JPEG", "GIF", "BMP", "PPM", "WEBP", "TIFF"):
        for mode in ("L", "RGB"):
            yield w.encode(w.picture(mode, (9, 7)), name)
    yield w.encode(w.picture("RGB", (9, 7)), "JPEG", progressive=True)
    for mode in ("1", "P", "CMYK", "YCbCr"):
        yield w.encode(w.picture(mode, (9, 7)), "TIFF")
    yield w.tiff(w.noise((5, 18, 18), "i2"), planarconfig="separate", tile=(16, 16), nodata="7", compression="zlib")
    yield w.bmp(w.noise((3, 5), "<u2"), 16, masks=(0xF800, 0x07E0, 0x001F))


def nifti():
    for dtype in ("u1", ">i2", "<f4", "<i8"):
        for shape in ((5, 4, 3), (3, 2, 2, 2, 3)):
            for version in (1, 2):
                yield v.nifti(w.noise(shape, dtype), version=version, slope=2)
    yield v.nifti_gz(w.noise((5, 4, 3)))
    yield v.nifti_header(w.noise((5, 4, 3)), pair=True)


def nrrd():
    array = w.noise((3, 4, 2, 2), ">i2")
    yield v.nrrd_header(array, kinds="RGB-color space space time", byte_skip=-1) + v.raw(array)
    yield v.nrrd_header(array, encoding="gzip", line_skip=1) + b"\n" + gzip.compress(v.raw(array))
    yield v.nrrd_header(array, encoding="text", space_directions="(1,0) (0,1) none (1,1)") + b"12 " * 48
    yield v.nrrd_header(array, data_file="a.img", byte_skip=2)


def metaimage():
    array = w.noise((3, 4, 2, 2), "<f4")
    yield v.meta_header(array, channels=3, HeaderSize=-1) + v.raw(array)
    yield v.meta_header(array, CompressedData=True) + gzip.compress(v.raw(array))
    yield v.meta_header(array, BinaryData=False) + b"1.5 " * 48
    yield v.meta_header(array, "a.img", HeaderSize=2)


def envi():
    lists = {"band_names": "{a,\nb}", "data_gain_values": "{2, 2}", "data_offset_values": "{1, 1}"}
    for interleave in ("bsq", "bil", "bip"):
        yield v.envi(w.noise((5, 4, 2), ">u2"), interleave, header_offset=3, data_ignore_value=0, **lists)[0]


def mrc():
    for dtype in ("i1", ">i2", "<u2", "<f2", ">f4"):
        yield v.mrc(w.noise((3, 4, 5), dtype), extension=bytes(6))


def fits():
    from astropy.io.fits import CompImageHDU, HDUList, ImageHDU, PrimaryHDU

    for dtype in ("i1", "u2", "i8", "f4"):
        yield w.written(PrimaryHDU(w.noise((3, 4, 5), dtype)).writeto)
    chips = [ImageHDU(w.noise((4, 5), "i2"), name=name) for name in ("SCI", "ERR", "SCI")]
    chips[0].header["BLANK"] = 7
    yield w.written(HDUList([PrimaryHDU(), *chips, CompImageHDU(w.noise((4, 5), "i2"))]).writeto)


def jpeg():
    for number, size in enumerate([(17, 9), (33, 40), (96, 80)] * 4):
        image = w.picture("RGB" if number < 9 else "L", size)
        content = w.encode(image, "JPEG", quality=5 + 8 * number, subsampling=number // 3 % 3, optimize=number % 2)
        yield content
        for switches in "-restart 2B", "-progressive", "-progressive -restart 3B":
            yield subprocess.run(["jpegtran", *switches.split()], input=content, capture_output=True, check=True).stdout
    yield w.encode(w.picture("RGB", (8, 8)).resize((300, 200)), "JPEG", progressive=True)  # It has two strips.


def safetensors():
    yield models.safetensors()
    yield models.safetensors(__metadata__={"format": "pt"})


def torch():
    """The harness makes a zip of members that are joined so."""
    def joined(members):
        return b"\n==member==".join(name.encode() + b"\n" + data for name, data in members.items())

    numbers = {"0.mean": c.Tensor([0.1, 0.2, 0.3]), "0.std": c.Tensor([[[1]], [[2]], [[3]]]),
               "0.pixel_scale": c.Tensor(255), "0.clip": c.Tensor([0, 1]), "1.weight": c.Tensor(np.ones((1, 3, 1, 1)))}
    beside = {"state_dict": numbers, "args": {"mean": np.ones(3), "std": [np.float32(1), 2.0, c.Tensor(3)]}}
    yield c.legacy_checkpoint(beside)
    yield joined(c.members_of(beside))
    yield joined(c.members_of(beside, protocol=5))
    # TorchScript and exported programs, from the tests that have PyTorch.
    for path in sorted((TESTS / "releases/programs").iterdir()):
        with zipfile.ZipFile(path) as archive:
            yield joined({name.partition("/")[2]: archive.read(name) for name in archive.namelist()})


def literals():
    yield b"""T.Normalize(mean=[.4, 1e-1, 125 / 255], std=np.array([x / 255 for x in (1, 2, 3)]))  # mean: 1
mean, std = (0.5,) * 3, torch.tensor([1, 2, 3], dtype=f).view(3, 1, 1)
add_argument("--img_mean", type=float, default=[1, 2, 3]); PIXEL_STD: !!python/tuple
  - 1
| channel | mean | std |
|---|--:|--:|
| R | 0.4 | 0.2 |
<!-- pixstat:begin --> a mean of 1, 2, 3 and **standard deviation** `[1]` <!-- pixstat:end -->"""


def onnx():
    dimensions = b"".join(w.field(1, bytes([8, size])) for size in (1, 3, 8, 8))
    image = w.field(11, w.field(1, b"x") + w.field(2, w.field(1, b"\x08\x01" + w.field(2, dimensions))))
    weights = w.field(5, w.field(8, b"w") + w.field(13, w.field(1, b"location") + w.field(2, b"m.data")))
    branch = w.field(5, w.field(6, w.field(1, w.field(1, b"x"))))
    yield b"\x08\x03" + w.field(7, w.field(1, w.field(1, b"x") + branch) + weights + image) + w.field(8, b"\x10\x09")


def document():
    yield (TESTS / "document/pixstat-1.json").read_bytes()
    yield (TESTS / "releases/pixstat-release-1.json").read_bytes()
    yield (TESTS / "releases/pixstat-release-1-inputs.json").read_bytes()


harness, folder = sys.argv[1], Path(sys.argv[2])
folder.mkdir(parents=True, exist_ok=True)
for number, seed in enumerate(globals()[harness]()):
    (folder / f"seed-{number}").write_bytes(seed)
