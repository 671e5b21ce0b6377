"""Stores a miniature's pixels as files, and works out the numbers to expect of them."""

import io
import re

import numpy as np
import volume_writers as v
import writers as w
from PIL import Image
from pydicom import uid
from pydicom.dataset import Dataset, FileMetaDataset
from scenes import HEIGHT, WIDTH, cast, digest


class Miniature:
    """`contents` maps a path to pixels, bytes, or (bytes, pixels). Each pattern finds the files that count together."""

    def __init__(self, contents, least, wanted, also=()):
        pairs = {path: stored(path, content) for path, content in contents.items()}
        self.files = {path: data for path, (data, _) in pairs.items()}
        rows = {path: pixels for path, (_, pixels) in pairs.items() if pixels is not None}
        self.least = least
        self.wanted = [channel for pattern in wanted for channel in moments(rows, pattern)]
        self.also = [channel for pattern in also for channel in moments(rows, pattern)]


def moments(rows, pattern):
    pixels = np.concatenate([part for path, part in rows.items() if re.search(pattern, path)]).astype("f8")
    return list(zip(pixels.mean(0).tolist(), pixels.std(0).tolist()))


def stored(path, content):
    """A file's bytes, and its decoded pixels with a column for each channel."""
    if isinstance(content, bytes):
        return content, None
    if isinstance(content, tuple):
        return content[0], content[1].reshape(-1, 1)
    suffix = path.rpartition(".")[2].lower()
    if suffix in ("nii", "gz"):
        return (v.nifti_gz if suffix == "gz" else v.nifti)(content.T), content.reshape(-1, 1)
    if suffix == "npy":
        data = w.npy(content)
    elif suffix == "pfm":
        data = b"Pf\n%d %d\n-1\n" % content.shape[::-1] + content[::-1].astype("<f4").tobytes()
    elif suffix == "tif":
        is_rgb = content.shape[2:] == (3,)
        data = w.tiff(content, photometric="rgb" if is_rgb else "minisblack", metadata=None,
                      planarconfig="contig" if content.ndim == 3 else None)
    else:
        data = w.encode(Image.fromarray(content), Image.registered_extensions()["." + suffix], quality=92)
        image = Image.open(io.BytesIO(data))
        content = np.asarray(image.convert({"RGBA": "RGB", "1": "L"}[image.mode]) if image.mode in ("RGBA", "1")
                             else image)
    return data, content.reshape(content.shape[0] * content.shape[1], -1)


def dicom(pixels, modality, series, number, intercept=0, **tags):
    """One slice, as (bytes, pixels). `series` begins with the patient."""
    def identifier(*key):
        return f"2.25.{int(digest(*key)[:24], 16)}"

    dataset = Dataset()
    dataset.update(dict(
        SOPClassUID=uid.CTImageStorage if modality == "CT" else uid.MRImageStorage, Modality=modality,
        SOPInstanceUID=identifier(series, number), SeriesInstanceUID=identifier(series), InstanceNumber=number,
        StudyInstanceUID=identifier(series[0], modality), ImageType=["ORIGINAL", "PRIMARY", "AXIAL"], Rows=HEIGHT,
        Columns=WIDTH, SamplesPerPixel=1, PhotometricInterpretation="MONOCHROME2", BitsAllocated=16, BitsStored=16,
        HighBit=15, PixelRepresentation=0, **tags))
    if intercept:
        dataset.RescaleSlope, dataset.RescaleIntercept = 1, intercept
    samples = cast(pixels.astype("i4") - intercept, "<u2")
    dataset.add_new("PixelData", "OW", samples.tobytes())
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    dataset.is_little_endian, dataset.is_implicit_VR = True, False
    return w.written(lambda file: dataset.save_as(file, write_like_original=False)), samples.astype("i4") + intercept
