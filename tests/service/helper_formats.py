"""A small dataset in each format that a helper program reads."""

import functools
from pathlib import Path

import clips
import h5py
import pydicom.data
import writers as w

TABLES = Path(__file__).parents[1] / "end_to_end"


def write_hdf5(folder):
    with h5py.File(folder / "a.h5", "w") as file:
        file.create_dataset("images", data=w.noise((4, 32, 32, 3)), chunks=(1, 32, 32, 3), compression="gzip")


WRITERS = {
    "dicom": lambda: {"a.dcm": (Path(pydicom.data.__file__).parent / "test_files/CT_small.dcm").read_bytes()},
    "avif": lambda: w.converted("avifenc in.png a.avif", w.png()),
    "heic": lambda: w.converted("heif-enc -p preset=ultrafast -o a.heic in.png", w.png()),
    "exr": lambda: {"a.exr": w.exr(w.noise((9, 9, 3), "f4"))},
    "jpeg_xl": lambda: w.converted("cjxl -e 2 --num_threads=0 in.png a.jxl", w.png()),
    "video": lambda: {"a.mp4": clips.clip()},
    "hdf5": lambda: w.written_by(write_hdf5),
    "parquet": lambda: {"a.parquet": (TABLES / "hub.parquet").read_bytes()},
    "arrow": lambda: {"a.arrow": (TABLES / "hub.arrow").read_bytes()},
}
IN_HELPERS = list(WRITERS)
HDR = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n" + bytes([128, 64, 32, 129])


@functools.cache
def files_of(name):
    return WRITERS[name]()
