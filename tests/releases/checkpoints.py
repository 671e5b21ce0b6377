"""Files as torch.save writes them, made without PyTorch. interop_checkpoints.py reads PyTorch's own."""

import collections
import io
import json
import pickle
import struct
import sys
import types
import zipfile
from unittest import mock

import numpy as np

STORAGES = {"float32": "FloatStorage", "float64": "DoubleStorage", "float16": "HalfStorage", "int64": "LongStorage"}
MODULES = {name: types.ModuleType(name) for name in ("torch", "torch._utils")}


def named(module, name):
    made = type(name, (), {"__module__": module})
    setattr(MODULES[module], name, made)
    return made


REBUILD = named("torch._utils", "_rebuild_tensor_v2")
STORAGE_CLASSES = {dtype: named("torch", name) for dtype, name in STORAGES.items()}
Storage = collections.namedtuple("Storage", "values")


class Tensor:
    def __init__(self, values, dtype="f4", offset=0, shape=None, strides=None):
        self.values = np.array(values, dtype)
        shape = self.values.shape if shape is None else shape
        self.layout = offset, shape, strides or tuple(step // self.values.itemsize for step in self.values.strides)

    def __reduce__(self):
        return REBUILD, (Storage(self.values), *self.layout, False, collections.OrderedDict())


def conv(channels=3, out=8):
    return Tensor(np.zeros((out, channels, 3, 3)))


def pickled(content, protocol=2):
    """Returns the pickle, and the values of each storage."""
    storages, file = [], io.BytesIO()

    class Pickler(pickle.Pickler):
        def persistent_id(self, value):
            if isinstance(value, Storage):
                storages.append(value.values)
                return "storage", STORAGE_CLASSES[value.values.dtype.name], str(len(storages)), "cpu", value.values.size

    with mock.patch.dict(sys.modules, MODULES):
        Pickler(file, protocol).dump(content)
    return file.getvalue(), {str(key): values for key, values in enumerate(storages, 1)}


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in members.items():
            archive.writestr(f"archive/{name}", data)
    return file.getvalue()


def members_of(content, name="data", protocol=2):
    data, storages = pickled(content, protocol)
    return {f"{name}.pkl": data} | {f"{name}/{key}": values.tobytes() for key, values in storages.items()}


def checkpoint(content, protocol=2):
    return zipped(members_of(content, protocol=protocol))


def legacy_checkpoint(content):
    data, storages = pickled(content)
    start = b"".join(pickle.dumps(value, 2) for value in (0x1950A86A20F9469CFC6C, 1001, {"little_endian": True}))
    tensors = b"".join(struct.pack("<q", values.size) + values.tobytes() for values in storages.values())
    return start + data + pickle.dumps(list(storages), 2) + tensors


def state_as_safetensors(state):
    header, data = {}, b""
    for name, tensor in sorted(state.items()):
        values = tensor.values.astype("f4")
        offsets = [len(data), len(data) + values.nbytes]
        header[name] = {"dtype": "F32", "shape": values.shape, "data_offsets": offsets}
        data += values.tobytes()
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data
