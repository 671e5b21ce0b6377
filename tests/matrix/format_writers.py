"""How the files of each format are written. A writer takes images of N x H x W x 3 bytes, and returns files by name."""

import gzip
import json
import pickle
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import clips
import download_writers as d
import h5py
import netCDF4
import numpy as np
import pydicom
import volume_writers as v
import writers as w
import zarr
from astropy.io.fits import PrimaryHDU
from PIL import Image
from store import CLUSTER_PROGRAMS

Files = dict[str, bytes]
Write = Callable[[np.ndarray], Files]


@dataclass(frozen=True)
class Writer:
    write: Write
    # The number of images that `write` takes.
    images: int = 1
    side: int = 32
    # What a scan needs to read the files.
    options: dict[str, str] = field(default_factory=dict)


def image(name: str, encode: Callable[[np.ndarray], bytes]) -> Writer:
    return Writer(lambda images: {name: encode(images[0])})


def container(name: str, encode: Callable[[np.ndarray], bytes], side: int = 32, **options: str) -> Writer:
    return Writer(lambda images: {name: encode(images)}, 2, side, options)


def by_tool(command: str) -> Writer:
    return Writer(lambda images: w.converted(command, w.png_of(images[0])))


def by_pillow(name: str, kind: str) -> Writer:
    return image(name, lambda rgb: w.encode(Image.fromarray(rgb), kind))


def pngs(images: np.ndarray) -> Files:
    return {f"{number}.png": w.png_of(rgb) for number, rgb in enumerate(images)}


def volume(rgb: np.ndarray) -> np.ndarray:
    """Two slices, along the last axis."""
    return rgb[..., :2].astype("i2") * 3 - 100


def dicom(rgb: np.ndarray) -> bytes:
    dataset = pydicom.dcmread(Path(pydicom.__file__).parent / "data/test_files/CT_small.dcm")
    dataset.Rows, dataset.Columns = rgb.shape[:2]
    dataset.PixelData = volume(rgb)[..., 0].tobytes()
    return w.written(dataset.save_as)


def radiance(rgb: np.ndarray) -> bytes:
    exponents = np.full(rgb.shape[:2], 129, "u1")
    header = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n" % rgb.shape[:2]
    return header + np.dstack([rgb | 128, exponents]).tobytes()


def video(rgb: np.ndarray) -> bytes:
    arguments = f"-f rawvideo -pix_fmt rgb24 -s {rgb.shape[1]}x{rgb.shape[0]} -i - {clips.H264} -threads 1"
    return clips.ffmpeg(arguments, name="out.mp4", stdin=np.array([rgb, rgb // 2]).tobytes())


def hdf5(images: np.ndarray) -> bytes:
    def write(file: object) -> None:
        with h5py.File(file, "w") as root:
            root.create_dataset("images", data=images, chunks=(1, *images.shape[1:]), compression="gzip")

    return w.written(write)


def netcdf(images: np.ndarray) -> bytes:
    def write(folder: Path) -> None:
        with netCDF4.Dataset(folder / "a.nc", "w", format="NETCDF3_CLASSIC") as file:
            for name, size in zip(("time", "y", "x"), images.shape):
                file.createDimension(name, size)
            file.createVariable("height", "i2", ("time", "y", "x"))[:] = images[..., 0]

    return w.written_by(write)["a.nc"]


def by_pyarrow(name: str, statement: str) -> Writer:
    """Debian 12 has no pyarrow, so the cluster suite's Python writes `table` to `out`."""
    program = f"""import sys, pyarrow as pa
table, out = pa.table({{"image": [bytes.fromhex(cell) for cell in sys.argv[1:]]}}), sys.stdout.buffer
{statement}"""
    command = [str(CLUSTER_PROGRAMS / "python"), "-I", "-c", program]
    return container(name, lambda images: subprocess.check_output(command + [x.hex() for x in pngs(images).values()]))


def zarr_2(images: np.ndarray) -> Files:
    chunks = (1, images.shape[1] // 2, *images.shape[2:])
    return w.written_by(lambda folder: zarr.save_array(str(folder / "a.zarr"), images, chunks=chunks))


def zarr_3(images: np.ndarray) -> Files:
    metadata = {
        "zarr_format": 3, "node_type": "array", "shape": images.shape, "data_type": "uint8", "fill_value": 0,
        "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [1, *images.shape[1:]]}},
        "chunk_key_encoding": {"name": "default"}, "codecs": [{"name": "bytes"}],
    }
    chunks = {f"a.zarr/c/{number}/0/0/0": rgb.tobytes() for number, rgb in enumerate(images)}
    return chunks | {"a.zarr/zarr.json": json.dumps(metadata).encode()}


def pixel_csv(images: np.ndarray) -> bytes:
    rows = images[..., 0].reshape(len(images), -1)
    lines = [["label", *(f"pixel{number}" for number in range(rows.shape[1]))], *([1, *row] for row in rows)]
    return "".join(",".join(map(str, line)) + "\n" for line in lines).encode()


def detached_metaimage(images: np.ndarray) -> Files:
    return {"a.mhd": v.meta_header(volume(images[0]), "a.raw"), "a.raw": v.raw(volume(images[0]))}


def tiff_with_sidecar(images: np.ndarray) -> Files:
    shown = w.noise(images.shape[1:3]) > 63
    return {"a.tif": w.tiff(images[0, ..., 0]), "a.tif.msk": w.tiff(shown * np.uint8(255))}


def tfrecord(images: np.ndarray) -> bytes:
    return w.tfrecord([w.example({"image/encoded": [png]}) for png in pngs(images).values()])


# By the name of the row in the registry. A row that is not here must have an `example`.
ROW_WRITERS = {
    "DICOM": image("a.dcm", dicom),
    "JPEG": by_pillow("a.jpg", "JPEG"),
    "PNG": by_pillow("a.png", "PNG"),
    "TIFF": by_pillow("a.tif", "TIFF"),
    "WebP": by_pillow("a.webp", "WEBP"),
    "GIF": by_pillow("a.gif", "GIF"),
    "AVIF": by_tool("avifenc --speed 10 in.png a.avif"),
    "HEIC": by_tool("heif-enc -p preset=ultrafast -o a.heic in.png"),
    "FITS": image("a.fits", lambda rgb: w.written(PrimaryHDU(volume(rgb).T).writeto)),
    "MRC": image("a.mrc", lambda rgb: v.mrc(volume(rgb).T)),
    "BMP": by_pillow("a.bmp", "BMP"),
    "JPEG 2000": by_pillow("a.jp2", "JPEG2000"),
    "OpenEXR": image("a.exr", lambda rgb: w.exr(rgb / 7)),
    "Radiance HDR": image("a.hdr", radiance),
    "NIfTI": image("a.nii.gz", lambda rgb: v.nifti_gz(volume(rgb))),
    "NRRD": image("a.nrrd", lambda rgb: v.nrrd_header(volume(rgb)) + v.raw(volume(rgb))),
    "MetaImage": image("a.mha", lambda rgb: v.meta_header(volume(rgb)) + v.raw(volume(rgb))),
    "ENVI": Writer(lambda images: dict(zip(("a.hdr", "a.img"), v.envi(volume(images[0]))))),
    "JPEG XL": by_tool("cjxl -e 2 --num_threads=0 in.png a.jxl"),
    "video": image("a.mp4", video),
    "CIFAR batch": container("data_batch_1.bin", lambda images: w.cifar(images, [1])),
    "STL-10 file": container("train_X.bin", d.stl10, side=96),
    "tar archive": container("a.tar", lambda images: w.tar(pngs(images))),
    "NumPy archive": container("a.npz", lambda images: w.npz(images=images)),
    "zip archive": container("a.zip", lambda images: w.zip_file(pngs(images))),
    "NumPy array": container("a.npy", w.npy),
    "MAT-file": container("train_32x32.mat", d.svhn),
    "HDF5 file": container("a.h5", hdf5),
    "NetCDF file": container("a.nc", netcdf),
    "TFRecord file": container("a.tfrecord", tfrecord),
    "RecordIO file": container("a.rec", lambda images: w.recordio(map(w.image_record, pngs(images).values()))),
    "MRC stack": container("a.mrcs", lambda images: v.mrc(images[..., 0].astype("i2"))),
    "LMDB database": container("a/data.mdb", lambda images: d.lmdb_file(pngs(images))),
    "pickle": container("data_batch_1", lambda images: pickle.dumps(d.cifar_batch(images), 2)),
    "Parquet file": by_pyarrow("a.parquet", "import pyarrow.parquet as pq; pq.write_table(table, out, 1)"),
    "Arrow file": by_pyarrow("a.arrow", "with pa.ipc.new_stream(out, table.schema) as it: it.write_table(table, 1)"),
    "IDX file": container("train-images-idx3-ubyte", lambda images: w.idx(images[..., 0])),
    "Zarr": Writer(zarr_2, images=2),
    "CSV of pixels": container("a.csv", pixel_csv),
    "raw bytes": container("a.raw", np.ndarray.tobytes, shape="32x32x3"),
}

# Other forms of those formats, which take other paths through a scan.
VARIANT_WRITERS = {
    "Zarr 3": Writer(zarr_3, images=2),
    "detached MetaImage": Writer(detached_metaimage),
    "TIFF with a sidecar": Writer(tiff_with_sidecar),
    "compressed tar": container("a.tar.gz", lambda images: gzip.compress(w.tar(pngs(images)))),
}
