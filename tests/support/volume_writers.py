"""Volumes, written by their specifications. An array's first axis varies fastest on disk, as in nibabel."""

import gzip
import struct
import tempfile
from pathlib import Path

import mrcfile
import numpy as np

NIFTI_TYPES = {"u1": 2, "i2": 4, "i4": 8, "f4": 16, "f8": 64, "i1": 256, "u2": 512, "u4": 768, "i8": 1024, "u8": 1280}
NRRD_TYPES = {"u1": "uchar", "i2": "short", "u2": "unsigned short", "f4": "float", "i8": "int64"}
META_TYPES = {"u1": "MET_UCHAR", "i2": "MET_SHORT", "f4": "MET_FLOAT"}
ENVI_TYPES = {"u1": 1, "i2": 2, "f4": 4, "u2": 12}


def raw(array):
    return array.tobytes("F")


def is_big(array):
    return array.dtype.str[0] == ">"


def nifti_header(array, version=1, slope=0, intercept=0, pair=False, shape=None, datatype=None, extension=b""):
    order, shape = ">" if is_big(array) else "<", shape or array.shape
    dims = [len(shape), *shape, *[1] * (7 - len(shape))]
    types = datatype or NIFTI_TYPES[array.dtype.str[1:]], 8 * array.itemsize
    magic = b"n%s%d\0" % (b"i" if pair else b"+", version)
    size = 348 if version == 1 else 540
    offset = 0 if pair else size + 4 + len(extension)
    if version == 1:
        header = struct.pack(order + "i36x8h14x2h34x3f224x4s", size, *dims, *types, offset, slope, intercept, magic)
    else:
        fields = size, magic + b"\r\n\x1a\n", *types, *dims, offset, slope, intercept
        header = struct.pack(order + "i8s2h8q88xq2d348x", *fields)
    return header if pair else header + bytes(4) + extension


def nifti(array, **options):
    return nifti_header(array, **options) + raw(array)


def nifti_gz(array, **options):
    return gzip.compress(nifti(array, **options), 1)


def lines(first, separator, fields):
    return (first + "".join(f"{name.replace('_', ' ')}{separator}{value}\n" for name, value in fields.items())).encode()


def nrrd_header(array, **fields):
    usual = {"type": NRRD_TYPES[array.dtype.str[1:]], "dimension": array.ndim, "sizes": " ".join(map(str, array.shape)),
             "endian": "big" if is_big(array) else "little", "encoding": "raw"}
    return lines("NRRD0005\n# a comment\ntype:=not a field\n", ": ", usual | fields) + b"\n"


def meta_header(array, data="LOCAL", channels=1, **fields):
    shape = array.shape[channels > 1:]
    usual = {"NDims": len(shape), "DimSize": " ".join(map(str, shape)), "BinaryDataByteOrderMSB": is_big(array),
             "ElementNumberOfChannels": channels, "ElementType": META_TYPES[array.dtype.str[1:]]}
    return lines("ObjectType = Image\n", " = ", usual | fields | {"ElementDataFile": data})


def envi(image, interleave="bsq", **fields):
    """The header and the data of an image of H x W x C."""
    usual = dict(zip(["lines", "samples", "bands"], image.shape))
    usual |= {"data_type": ENVI_TYPES[image.dtype.str[1:]], "byte_order": int(is_big(image)), "interleave": interleave}
    order = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}[interleave]
    header = lines("ENVI\ndescription = {\n bands = 99\n}\n", " = ", usual | fields)
    return header, bytes(fields.get("header_offset", 0)) + image.transpose(order).tobytes()


def mrc(array, extension=b""):
    """As mrcfile writes it, whose arrays have the fastest axis last."""
    with tempfile.TemporaryDirectory() as folder:
        with mrcfile.new(path := Path(folder, "a.mrc"), array) as file:
            file.set_extended_header(np.frombuffer(extension, "V1"))
        return path.read_bytes()
