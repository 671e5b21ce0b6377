"""Tells kinds of arrays apart by what they can do, and brings their samples into this machine's memory."""

from typing import Any

# DLPack's number for the CPU.
_CPU = 1


def is_dataset(value: object) -> bool:
    """xarray's."""
    return hasattr(value, "data_vars") and hasattr(value, "coords")


def is_chunked(value: Any) -> bool:
    """An array of xarray, h5py, Zarr or Dask, which may be larger than memory."""
    return not is_dataset(value) and all(hasattr(value, name) for name in ("shape", "dtype", "chunks"))


def is_array(value: object) -> bool:
    protocols = ("__dlpack__", "__array_interface__", "__cuda_array_interface__")
    return isinstance(value, memoryview) or is_chunked(value) or any(hasattr(value, name) for name in protocols)


def _is_on_gpu(value: Any) -> bool:
    if hasattr(value, "__dlpack_device__"):
        return bool(value.__dlpack_device__()[0] != _CPU)
    return hasattr(value, "__cuda_array_interface__")


def as_array(value: Any) -> Any:
    """The same memory, unless it is on a GPU, is yet to be read, or is in a form that the module does not read."""
    if is_chunked(value) and hasattr(value, "encoding"):  # xarray's, around any other.
        value = value.data
    if is_chunked(value):
        value = value.compute() if hasattr(value, "compute") else value[...]
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        return value.float() if str(value.dtype) == "torch.bfloat16" else value
    if _is_on_gpu(value):
        value = value.get() if hasattr(value, "get") else value.__array__()  # CuPy refuses the latter, and JAX has it.
    if hasattr(value, "flags") and hasattr(value, "dtype"):
        if not value.dtype.isnative or not value.flags.aligned or any(stride < 0 for stride in value.strides):
            return value.astype(value.dtype.newbyteorder("="), order="C")
    return value


def is_masked(value: object) -> bool:
    """NumPy's masked array."""
    return hasattr(type(value), "mask") and hasattr(type(value), "filled")
