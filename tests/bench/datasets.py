"""Makes the benchmark's datasets out of the real ones, once."""

import io
import os
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tifffile

FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz")


class Datasets:
    def __init__(self, real: Path, folder: Path) -> None:
        self.real, self.folder = real, folder
        folder.mkdir(parents=True, exist_ok=True)

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        path, unfinished = self.folder / name, self.folder / f"unfinished-{name}"
        if not path.exists():
            shutil.rmtree(unfinished, ignore_errors=True)
            make(unfinished)
            unfinished.rename(path)
        return path

    def repeated(self, source: Path, times: int) -> Path:
        """Copies, not links, so that no cache holds them all as one."""

        def copy(path: Path) -> None:
            for number in range(times):
                shutil.copytree(source, path / f"{number:03}", copy_function=shutil.copyfile)
            for folder in path.rglob("*/"):
                folder.chmod(0o755)

        return self.made(f"{source.name}-x{times}", copy)

    def cifar(self) -> Path:
        return self.made("cifar10", lambda path: shutil.unpack_archive(self.real / "cifar10-test.tar.gz", path))

    def saved_again(self, name: str, suffix: str, side: int = 0, **options: object) -> Path:
        """ImageNet's photographs as Pillow saves them with these options, and shrunk to `side` if that is given."""

        def write(path: Path) -> None:
            from PIL import Image

            path.mkdir()
            for number, file in enumerate(sorted((self.real / "imagenet-500").rglob("*.JPEG"))):
                image = Image.open(file).convert("RGB")
                (image.resize((side, side)) if side else image).save(path / f"{number:03}.{suffix}", **options)

        return self.made(name, write)

    def nifti(self) -> Path:
        """Eight synthetic CT volumes of 256 x 256 x 128 int16 as .nii.gz: a noisy body in air."""

        def write(path: Path) -> None:
            import nibabel

            path.mkdir()
            x, y = np.meshgrid(np.linspace(-1, 1, 256), np.linspace(-1, 1, 256))
            body = (x**2 + y**2 < 0.7)[..., None]
            for seed in range(8):
                voxels = np.where(body, np.random.default_rng(seed).normal(40, 25, (256, 256, 128)), -1024)
                nibabel.Nifti1Image(voxels.astype("i2"), np.eye(4)).to_filename(path / f"scan{seed}.nii.gz")

        return self.made("nifti", write)

    def eurosat(self) -> Path:
        """1,000 tiles of 64 x 64 x 13: the three real ones, each time with other noise."""

        def write(path: Path) -> None:
            path.mkdir()
            tiles = [tifffile.imread(file) for file in sorted((self.real / "satellite/eurosat").rglob("*.tif"))]
            random = np.random.default_rng(0)
            for number in range(1000):
                tile = tiles[number % len(tiles)] + random.integers(0, 8, tiles[0].shape, np.uint16)
                tifffile.imwrite(path / f"{number}.tif", tile, photometric="minisblack", planarconfig="contig")

        return self.made("eurosat", write)

    def ct_slices(self) -> Path:
        """500 uncompressed slices of 512 x 512: pydicom's real CT slice and its header, enlarged, with noise."""

        def write(path: Path) -> None:
            import pydicom.data

            path.mkdir()
            dataset = pydicom.dcmread(Path(pydicom.data.__file__).parent / "test_files/CT_small.dcm")
            pixels = dataset.pixel_array.repeat(4, 0).repeat(4, 1)
            dataset.Rows, dataset.Columns = pixels.shape
            random = np.random.default_rng(0)
            for number in range(500):
                dataset.PixelData = (pixels + random.integers(0, 8, pixels.shape, np.int16)).tobytes()
                dataset.save_as(path / f"{number}.dcm")

        return self.made("ct-slices", write)

    def tar(self, source: Path) -> Path:
        def write(path: Path) -> None:
            with tarfile.open(path, "w") as archive:
                archive.add(source, ".")

        return self.made(f"{source.name}.tar", write)

    def zip(self, source: Path) -> Path:
        def write(path: Path) -> None:
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for file in sorted(source.rglob("*")):
                    archive.write(file, file.relative_to(source))

        return self.made(f"{source.name}.zip", write)

    def array(self) -> Path:
        """The CIFAR-10 files five times over, as one array."""

        def write(path: Path) -> None:
            from PIL import Image

            np.save(path, np.stack([Image.open(file) for file in sorted(self.cifar().rglob("*.png"))] * 5))

        return self.made("cifar10-x5.npy", write)

    def tiny(self, layout: str, count: int) -> Path:
        """PNGs of 4 x 4 in one folder, in folders of 1,000, or in a tar. Hard links spare the disk."""
        from PIL import Image

        Image.new("RGB", (4, 4), (10, 20, 30)).save(buffer := io.BytesIO(), "PNG")
        png = buffer.getvalue()

        def write_files(path: Path) -> None:
            for first in range(0, count, 1000):
                folder = path / (f"{first:07}" if layout == "folders" else "")
                folder.mkdir(parents=True, exist_ok=True)
                (folder / f"{first:07}.png").write_bytes(png)
                for number in range(first + 1, first + 1000):
                    os.link(f"{folder}/{first:07}.png", f"{folder}/{number:07}.png")

        def write_tar(path: Path) -> None:
            member = tarfile.TarInfo()
            member.size = len(png)
            with path.open("wb") as archive:
                for number in range(count):
                    member.name = f"{number:07}.png"
                    archive.write(member.tobuf(tarfile.GNU_FORMAT) + png.ljust(512, b"\0"))
                archive.write(bytes(1024))

        return self.made(f"tiny-{count}-{layout}", write_tar if layout == "tar" else write_files)

    def distinct(self, count: int) -> Path:
        """16 x 16 crops of CIFAR-10's images in one array, of which many look alike."""

        def write(path: Path) -> None:
            from PIL import Image

            images = np.stack([Image.open(file) for file in sorted(self.cifar().rglob("*.png"))])
            corners = [(y, x) for y in range(17) for x in range(17)]
            np.random.default_rng(0).shuffle(corners)
            with path.open("wb") as file:
                np.save(file, np.concatenate([images[:, y:y + 16, x:x + 16] for y, x in corners[:count // 10_000]]))

        return self.made(f"crops-{count}.npy", write)

    def chunked(self, suffix: str) -> Path:
        """EuroSAT's tiles ten times over, in chunks of 8: as HDF5 with gzip and shuffle, or as Zarr with zstd."""

        def write(path: Path) -> None:
            import h5py
            import zarr

            tiles = np.stack([tifffile.imread(file) for file in sorted(self.eurosat().iterdir())])
            layout = {"shape": (10 * len(tiles), *tiles.shape[1:]), "chunks": (8, *tiles.shape[1:]), "dtype": "u2"}
            if suffix == "h5":
                array = h5py.File(path, "w").create_dataset("x", compression="gzip", shuffle=True, **layout)
            else:
                array = zarr.create(store=str(path), **layout)
            for first in range(0, array.shape[0], len(tiles)):
                array[first:first + len(tiles)] = tiles

        return self.made(f"chunked.{suffix}", write)

    def giant(self, suffix: str) -> Path:
        """A photograph, tiled to 30,000 x 30,000 as TIFF, and to 20,000 x 20,000 as PNG and JPEG."""

        def write(path: Path) -> None:
            from PIL import Image

            photo = np.array(Image.open(min((self.real / "kodak").iterdir())))[:512, :512]
            if suffix == "tif":
                # With fewer levels, so that the file fits a small page cache.
                tiles = iter([zlib.compress((photo & 0xF0).tobytes())] * 59 * 59)
                layout = {"shape": (30_000, 30_000, 3), "dtype": "u1", "tile": (512, 512), "compression": "zlib"}
                tifffile.imwrite(path, tiles, **layout)
            else:
                image = Image.fromarray(np.tile(photo[:500, :500], (40, 40, 1)))
                image.save(path, {"png": "PNG", "jpg": "JPEG"}[suffix], compress_level=1)

        return self.made(f"giant.{suffix}", write)
