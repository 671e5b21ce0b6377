"""A small dataset in each format, under the name of its row in core/formats/registry.cpp."""

import functools
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pydicom.data
import zarr
from astropy.io.fits import PrimaryHDU

DATASETS = Path(__file__).parents[1] / "end_to_end"
sys.path.append(str(DATASETS))

import clips  # noqa: E402
import download_writers as d  # noqa: E402
import volume_writers as v  # noqa: E402
import writers as w  # noqa: E402

IMAGES = w.noise((4, 32, 32, 3))
VOLUME = w.noise((8, 7, 6), "i2")


def written_by(write):
    """The files that `write` leaves in a folder."""
    with tempfile.TemporaryDirectory() as name:
        write(folder := Path(name))
        return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def converted(command, png=None):
    def write(folder):
        (folder / "in.png").write_bytes(png or w.png())
        subprocess.run(command + " && rm in.png", shell=True, cwd=folder, check=True, capture_output=True)

    return written_by(write)


def write_hdf5(folder):
    with h5py.File(folder / "a.h5", "w") as file:
        file.create_dataset("images", data=IMAGES, chunks=(1, 32, 32, 3), compression="gzip")


def write_netcdf(folder):
    with netCDF4.Dataset(folder / "a.nc", "w", format="NETCDF3_CLASSIC") as file:
        for name, size in zip(("time", "y", "x"), VOLUME.shape):
            file.createDimension(name, size)
        file.createVariable("height", "i2", ("time", "y", "x"))[:] = VOLUME


def by_pillow(kind, ending):
    return lambda: {"a" + ending: w.encode(w.picture(), kind)}


WRITERS = {
    "dicom": lambda: {"a.dcm": (Path(pydicom.data.__file__).parent / "test_files/CT_small.dcm").read_bytes()},
    "jpeg": by_pillow("JPEG", ".jpg"),
    "png": by_pillow("PNG", ".png"),
    "tiff": by_pillow("TIFF", ".tif"),
    "webp": by_pillow("WEBP", ".webp"),
    "gif": by_pillow("GIF", ".gif"),
    "avif": lambda: converted("avifenc in.png a.avif"),
    "heic": lambda: converted("heif-enc -p preset=ultrafast -o a.heic in.png"),
    "fits": lambda: {"a.fits": w.written(PrimaryHDU(VOLUME).writeto)},
    "mrc": lambda: {"a.mrc": v.mrc(VOLUME)},
    "bmp": by_pillow("BMP", ".bmp"),
    "pnm": by_pillow("PPM", ".ppm"),
    "pfm": lambda: {"a.pfm": b"Pf\n2 1\n-1.0\n" + np.array([0.25, 0.5], "<f4").tobytes()},
    "jpeg2000": by_pillow("JPEG2000", ".jp2"),
    "exr": lambda: {"a.exr": w.exr(w.noise((9, 9, 3), "f4"))},
    "hdr": lambda: {"a.hdr": b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n" + bytes([128, 64, 32, 129])},
    "nifti": lambda: {"a.nii.gz": v.nifti_gz(VOLUME)},
    "nrrd": lambda: {"a.nrrd": v.nrrd_header(VOLUME) + v.raw(VOLUME)},
    "metaimage": lambda: {"a.mha": v.meta_header(VOLUME) + v.raw(VOLUME)},
    "envi": lambda: dict(zip(("a.hdr", "a.img"), v.envi(VOLUME))),
    "jpeg_xl": lambda: converted("cjxl -e 2 --num_threads=0 in.png a.jxl"),
    "video": lambda: {"a.mp4": clips.clip()},
    "cifar": lambda: {"data_batch_1.bin": w.cifar(IMAGES, [1])},
    "stl10": lambda: {"train_X.bin": d.stl10(w.noise((2, 96, 96, 3)))},
    "tar": lambda: {"a.tar": w.tar({"a.png": w.png()})},
    "npz": lambda: {"a.npz": w.npz(images=IMAGES)},
    "zip": lambda: {"a.zip": w.zip_file({"a.png": w.png()})},
    "npy": lambda: {"a.npy": w.npy(IMAGES)},
    "mat": lambda: {"train_32x32.mat": d.svhn(IMAGES)},
    "hdf5": lambda: written_by(write_hdf5),
    "netcdf": lambda: written_by(write_netcdf),
    "tfrecord": lambda: {"a.tfrecord": w.tfrecord([w.example({"image/encoded": [w.png()]})])},
    "recordio": lambda: {"a.rec": w.recordio([w.image_record(w.png())])},
    "mrc_stack": lambda: {"a.mrcs": v.mrc(VOLUME)},
    "lmdb": lambda: {"a/data.mdb": d.lmdb_file({"a": w.png()})},
    "pickle": lambda: {"data_batch_1": pickle.dumps(d.cifar_batch(IMAGES), 2)},
    "parquet": lambda: {"a.parquet": (DATASETS / "hub.parquet").read_bytes()},
    "arrow": lambda: {"a.arrow": (DATASETS / "hub.arrow").read_bytes()},
    "idx": lambda: {"train-images-idx3-ubyte": w.idx(IMAGES[..., 0])},
    # These two have no row.
    "zarr": lambda: written_by(lambda folder: zarr.save_array(str(folder / "a.zarr"), IMAGES, chunks=(1, 32, 32, 3))),
    "csv": lambda: {"a.csv": f"label,{','.join(f'pixel{i}' for i in range(784))}\n1{',7' * 784}\n".encode()},
}
# Rows that only recognise a file, to say that it is not supported.
NOT_READ = {"camera_raw", "other_video"}
IN_HELPERS = ["dicom", "avif", "heic", "exr", "jpeg_xl", "video", "hdf5", "parquet", "arrow"]


@functools.cache
def files_of(name):
    return WRITERS[name]()
