"""Tiny datasets under the names that the README and the recipes use. RandomState never changes its numbers."""

import io
import json
from pathlib import Path

import clips
import nibabel
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pydicom
import writers as w
import xarray
from PIL import Image


def noise(seed, shape, low=0, high=256, dtype="u1"):
    return np.random.RandomState(seed).randint(low, high, shape).astype(dtype)


def photo(seed, brightness=0):
    """Images differ in their brightness, so the std of all pixels is not the mean of their own stds."""
    pixels = noise(seed, (48, 64, 3), 0, 100) + np.array([60, 40, 20], "u1") + seed % 4 * 20 + brightness
    return w.encode(Image.fromarray(pixels), "PNG")


def classification():
    files, seed = {}, 0
    for split, count in ("train", 8), ("val", 2):
        for name in "cat", "dog":
            for seed in range(seed + 1, seed + count + 1):
                files[f"{split}/{name}/{seed}.png"] = photo(seed)
    return files


def folds():
    rows = [f"{path},{number % 4}" for number, path in enumerate(classification()) if path.startswith("train")]
    return "\n".join(["path,fold", *rows]).encode()


def image_processor():
    """Has the numbers of the training images, by NumPy."""
    training = [Image.open(io.BytesIO(png)) for path, png in classification().items() if path.startswith("train")]
    pixels = np.array(training).reshape(-1, 3) / 255
    return json.dumps({"image_processor_type": "ViTImageProcessor", "do_resize": False,
                       "image_mean": pixels.mean(0).tolist(), "image_std": pixels.std(0).tolist()}).encode()


def label(seed):
    classes = np.zeros((48, 64), "u1")
    classes[30:], classes[24:36, 4 * seed:4 * seed + 12] = 1, 2
    return classes


def segmentation():
    files = {}
    for seed in range(10):
        split = "train" if seed < 8 else "val"
        files[f"{split}/images/{seed}.png"] = photo(seed)
        files[f"{split}/masks/{seed}.png"] = w.encode(Image.fromarray(label(seed)), "PNG")
    return files


def two_sensors():
    files = {}
    for seed in range(6):
        files[f"optical/tile{seed}.tif"] = w.tiff(noise(seed, (32, 32, 3), 200, 3000, "u2"), photometric="rgb")
        radar = noise(seed, (32, 32), -25, -5, "f4")
        radar[:, :6] = -9999
        files[f"radar/tile{seed}.tif"] = w.tiff(radar)
    return files


def ct_slice(number):
    dataset = pydicom.Dataset()
    dataset.update(dict(
        SOPClassUID=pydicom.uid.CTImageStorage, SOPInstanceUID=f"2.25.{number + 1}", Modality="CT", Rows=32, Columns=32,
        SamplesPerPixel=1, PhotometricInterpretation="MONOCHROME2", BitsAllocated=16, BitsStored=16, HighBit=15,
        PixelRepresentation=0, RescaleSlope=1, RescaleIntercept=-1024,
        PixelData=noise(number, (32, 32), 24, 2000, "<u2").tobytes()))
    return w.written(lambda file: dataset.save_as(file, implicit_vr=True, little_endian=True, enforce_file_format=True))


def nnunet():
    description = {"channel_names": {"0": "CT"}, "labels": {"background": 0, "liver": 1, "tumour": 2},
                   "numTraining": 3, "file_ending": ".nii"}
    files = {"dataset.json": json.dumps(description).encode()}
    for seed in range(3):
        volumes = {f"imagesTr/liver_{seed}_0000.nii": noise(seed, (48, 64, 4), -200, 300, "i2"),
                   f"labelsTr/liver_{seed}.nii": np.dstack([label(seed)] * 4)}
        files |= {name: nibabel.Nifti1Image(volume, np.eye(4)).to_bytes() for name, volume in volumes.items()}
    return files


def write_weather(path):
    grid = {"time": np.arange("2015", "2020", dtype="datetime64[Y]").astype("datetime64[ns]"), "level": [500, 850],
            "lat": np.linspace(-60, 60, 16), "lon": np.arange(0, 360, 15)}
    heights = noise(0, (5, 2, 16, 24), -900, 900, "f4") + np.array([54000, 14000], "f4")[:, None, None]
    variables = {"z": (list(grid), heights), "t2m": (["time", "lat", "lon"], noise(1, (5, 16, 24), 250, 305, "f4"))}
    xarray.Dataset(variables, grid).to_zarr(path, zarr_format=2)


def hub_dataset():
    """As a repository on Hugging Face's Hub has it."""
    def table(seeds):
        rows = pa.table({"img": [{"bytes": photo(seed), "path": None} for seed in seeds], "label": list(seeds)})
        return w.written(lambda file: pq.write_table(rows, file))

    return {"plain_text/train-00000-of-00001.parquet": table(range(8)),
            "plain_text/test-00000-of-00001.parquet": table(range(8, 10))}


def write_all(folder: Path):
    datasets = {
        "data": classification(),
        "new-data": {f"{seed}.png": photo(seed, brightness=30) for seed in range(100, 108)},
        "streets": segmentation(),
        "flood": two_sensors(),
        "ct-study": {f"{number}.dcm": ct_slice(number) for number in range(4)},
        "Dataset001_Liver": nnunet(),
        "cifar10": hub_dataset(),
        "my-model": {"preprocessor_config.json": image_processor()},
        ".": {"clip.mp4": clips.clip(), "labels.csv": folds(), "train.tar": w.tar(classification())},
    }
    for name, files in datasets.items():
        for path, content in files.items():
            (folder / name / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / name / path).write_bytes(content)
    write_weather(folder / "era5.zarr")
