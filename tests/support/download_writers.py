"""Pickles as Python 2 wrote them, MAT-files and LMDB databases."""

import ctypes
import pickle
import struct
import tempfile
from pathlib import Path

import numpy as np

import writers as w
from libraries import c_library


def cifar_batch(images, labels="labels"):
    count = len(images)
    return {
        b"batch_label": b"training batch 1 of 5",
        labels.encode(): list(range(count)),
        b"data": np.ascontiguousarray(images.transpose(0, 3, 1, 2)).reshape(count, -1),
        b"filenames": [b"leptodactylus_s_%06d.png" % number for number in range(count)],
    }


def python2_pickle(batch):
    """As cPickle wrote CIFAR: protocol 2, with bytes as str and a memo that begins at 1."""
    memo = iter(range(1, 1 << 30))

    def put():
        index = next(memo)
        return b"q%c" % index if index < 256 else b"r" + struct.pack("<I", index)

    def dump(value):
        if isinstance(value, int):
            return b"K%c" % value if value < 256 else b"M" + struct.pack("<H", value)
        if isinstance(value, bytes):
            return (b"U%c" % len(value) if len(value) < 256 else b"T" + struct.pack("<I", len(value))) + value + put()
        if isinstance(value, list):
            return b"]" + put() + b"(" + b"".join(map(dump, value)) + b"e"
        if isinstance(value, dict):
            return b"}" + put() + b"(" + b"".join(dump(key) + dump(item) for key, item in value.items()) + b"u"
        return (
            b"cnumpy.core.multiarray\n_reconstruct\n" + put() + b"cnumpy\nndarray\n" + put() + b"K\0\x85U\1b\x87R"
            + put() + b"(K\1" + b"".join(map(dump, value.shape)) + b"\x86"
            + b"cnumpy\ndtype\n" + put() + b"U\2u1K\0K\1\x87R" + put()
            + b"(K\3U\1|NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK\0tb\x89" + dump(value.tobytes()) + b"tb"
        )

    content = b"\x80\2" + dump(batch) + b"."
    assert pickle.loads(content, encoding="bytes").keys() == batch.keys()
    return content


def transposed_pickle(stored, order):
    """As NumPy 2.3 writes `stored.transpose(order)` under protocol 5."""

    class Transposed:
        def __reduce__(self):
            rebuild = stored.__reduce_ex__(5)[0]
            return rebuild, (bytearray(stored.tobytes()), stored.dtype, stored.shape, "K", order)

    return pickle.dumps({"images": Transposed()}, 5)


def numpy2_pickle(value, protocol):
    """NumPy 2 renamed numpy.core. The frames keep their old sizes, which pixstat does not use."""
    content = pickle.dumps(value, protocol)
    for module in (b"multiarray", b"numeric"):
        old, new = b"numpy.core." + module, b"numpy._core." + module
        content = content.replace(b"\x8c%c" % len(old) + old, b"\x8c%c" % len(new) + new)
        content = content.replace(b"c" + old, b"c" + new)
    assert b"numpy._core" in content
    return content


def mat(compressed=True, version=5, **variables):
    """Through matio, since Debian's SciPy cannot be installed beside the Boost that pixstat is built with."""
    matio = c_library("matio")
    matio.Mat_CreateVer.restype = matio.Mat_VarCreate.restype = ctypes.c_void_p
    codes = {"uint8": (9, 2), "int16": (10, 3), "float32": (7, 7), "float64": (6, 9), "bytes8": (4, 2)}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "a.mat"
        file = ctypes.c_void_p(matio.Mat_CreateVer(bytes(path), None, {5: 0x100, 7.3: 0x200}[version]))
        for name, array in variables.items():
            shape, samples = (ctypes.c_size_t * array.ndim)(*array.shape), array.tobytes("F")
            made = matio.Mat_VarCreate(name.encode(), *codes[array.dtype.name], array.ndim, shape, samples, 0)
            assert matio.Mat_VarWrite(file, ctypes.c_void_p(made), int(compressed)) == 0
            matio.Mat_VarFree(ctypes.c_void_p(made))
        matio.Mat_Close(file)
        return path.read_bytes()


def svhn(images, **options):
    return mat(**options, X=images.transpose(1, 2, 3, 0), y=np.ones((len(images), 1)))


def stl10(images):
    return images.transpose(0, 3, 2, 1).tobytes()


def lmdb_file(*commits, **named):
    """Each commit is a dict, in which None deletes a key. Keywords are named databases."""
    import lmdb

    with tempfile.TemporaryDirectory() as folder:
        with lmdb.open(folder, map_size=1 << 30, max_dbs=len(named), sync=False) as environment:
            for name, records in [(None, commit) for commit in commits] + list(named.items()):
                database = environment.open_db(name.encode(), dupsort=name == "dupsort") if name else None
                with environment.begin(database, write=True) as commit:
                    for key, value in records.items() if isinstance(records, dict) else records:
                        key = key.encode() if isinstance(key, str) else key
                        commit.delete(key) if value is None else commit.put(key, value)
        return (Path(folder) / "data.mdb").read_bytes()


def datum(image, packed=False):
    """Of an H x W x C array, or of an encoded image."""
    if isinstance(image, bytes):
        return w.field(4, image) + b"\x28\x07\x38\x01"
    planes = image.transpose(2, 0, 1)
    sizes = b"".join(w.varint(number << 3) + w.varint(size) for number, size in enumerate(planes.shape, 1))
    if image.dtype == np.uint8:
        return sizes + w.field(4, planes.tobytes()) + b"\x28\x07\x38\x00"
    return sizes + (w.field(6, planes.tobytes()) if packed else b"".join(b"\x35" + x.tobytes() for x in planes.flat))
