"""The exports for medical and satellite data, from the files through the real consumers, against NumPy."""

import re
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

RANDOM = np.random.default_rng(0)
CLIPS = [None, (-160, 200.5)]


def scan_and_export(pixstat, source, target, clip, *options):
    pixstat(source, *options, *(["--clip", "{},{}".format(*clip)] if clip else []), "-o", "stats.json")
    names = {"__name__": "snippet"}
    exec(pixstat("export", "stats.json", "--to", target), names)
    assert pixstat.said == ""
    return names


def assert_normalized(result, values, clip):
    """Both have their channels first."""
    values = np.clip(values.astype("f8"), *clip) if clip else values
    expected = (values - values.mean((1, 2), keepdims=True)) / values.std((1, 2), keepdims=True)
    np.testing.assert_allclose(np.asarray(result), expected, atol=1e-5, rtol=0)


@pytest.mark.parametrize("clip", [None, (30, 200)])
def test_monai_with_its_own_loader(pixstat, clip):
    from monai.transforms import LoadImaged

    pixels = RANDOM.integers(0, [256, 220, 100], (32, 32, 3), np.uint8)
    Image.fromarray(pixels).save("a.png")
    sample = LoadImaged("image", ensure_channel_first=True)({"image": "a.png"})
    result = scan_and_export(pixstat, "a.png", "monai", clip)["normalize_dict"](sample)["image"]
    assert_normalized(result, pixels.T, clip)  # MONAI puts x before y.


def test_monai_does_not_invert_monochrome1_with_the_reader_that_the_export_names(pixstat):
    import pydicom
    from monai.transforms import LoadImage

    dataset = pydicom.dcmread(Path(pydicom.__file__).parent / "data/test_files/MR_small.dcm")
    dataset.PhotometricInterpretation = "MONOCHROME1"
    dataset.save_as("a.dcm")
    pixstat("a.dcm", "-o", "stats.json")
    exec(pixstat("export", "stats.json", "--to", "monai"), names := {})
    [reader] = re.findall(r'reader="(\w+)"', pixstat.said)
    image = LoadImage(reader=reader, ensure_channel_first=True)("a.dcm")
    assert_normalized(names["normalize"](image), dataset.pixel_array.T[None], None)


@pytest.mark.parametrize("clip", CLIPS)
@pytest.mark.parametrize("channels", [1, 4])
def test_monai_takes_a_volume_of_integers(pixstat, clip, channels):
    volume = RANDOM.integers(-1000, 1000, (channels, 5, 16, 16), np.int16)
    np.save("a.npy", volume.transpose(1, 2, 3, 0))
    result = scan_and_export(pixstat, "a.npy", "monai", clip, "--scale=1000")["normalize"](volume)
    assert_normalized(result.reshape(channels, -1, 16), volume.reshape(channels, -1, 16), clip)


@pytest.mark.parametrize("clip", CLIPS)
def test_torchgeo_normalizes_the_batches_of_a_trainer(pixstat, clip):
    import lightning
    import rasterio
    from torchgeo import datasets

    bands = RANDOM.integers(-500, 500, (13, 32, 32), np.int16) + 10 * np.arange(13, dtype=np.int16)[:, None, None]
    Path("scenes").mkdir()
    with rasterio.open("scenes/a.tif", "w", "GTiff", 32, 32, 13, "EPSG:32633", rasterio.Affine(10, 0, 0, 0, -10, 320),
                       "int16") as file:
        file.write(bands)
    scenes = datasets.RasterDataset("scenes")

    class Patches(datasets.NonGeoDataset):
        def __init__(self, split):
            pass

        def __len__(self):
            return 1

        def __getitem__(self, index):
            return {"image": scenes[scenes.bounds]["image"]}

    class Model(lightning.LightningModule):
        def test_step(self, batch):
            self.seen = batch["image"]

    module = scan_and_export(pixstat, "scenes", "torchgeo", clip, "--scale=10000")["DataModule"](Patches)
    model = Model()
    lightning.Trainer(accelerator="cpu", logger=False, enable_progress_bar=False).test(model, module)
    assert model.seen.dtype == torch.float32
    assert_normalized(model.seen[0], bands, clip)
