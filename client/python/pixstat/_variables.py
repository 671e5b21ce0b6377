"""Describes the arrays of xarray, h5py, Zarr and Dask as a NetCDF file would, so that the same rules read them."""

import importlib
from collections.abc import Mapping
from typing import Any

from ._arrays import is_dataset
from ._blocks import Blocks

_EPOCH = {"year": 1970, "month": 1, "day": 1, "hour": 0, "minute": 0, "second": 0, "microsecond": 0}
_SECONDS = "seconds since 1970-01-01"


def blocks_of(value: Any, label: str) -> list[Blocks]:
    """A Dataset's variables or the one array, and then the coordinates."""
    if not hasattr(value, "coords"):
        return [Blocks(value, label, dimensions=_dimensions(value))]
    coordinates = [_coordinate(str(name), each, label) for name, each in value.coords.items() if each.ndim < 2]
    texts = {"coordinates": " ".join(each.name for each in coordinates)}
    if is_dataset(value):
        arrays = {str(name): each.variable for name, each in value.data_vars.items()}
    else:  # Without a name of its own, it takes Dask's for its graph.
        is_named = value.name is not None and value.name not in _dask_names(value)
        arrays = {str(value.name) if is_named else "": value.variable}
    labels = {name: f"{name} of {label}" if is_dataset(value) else label for name in arrays}
    variables = [
        Blocks(each, labels[name], name, _dimensions(each), _texts(each.attrs) | texts) for name, each in arrays.items()
    ]
    for each in variables:
        if each.dtype.kind == "b" and is_dataset(value):  # As xarray stores it. Otherwise it would be black and white.
            each.dtype = importlib.import_module("numpy").dtype("i1")
    return variables + coordinates


def _dask_names(array: Any) -> list[str]:
    return [] if array.chunks is None else [getattr(array.data, "name", "")]


def _dimensions(array: Any) -> list[str]:
    """Those of xarray, of Zarr 3, or that xarray has written to Zarr 2."""
    if hasattr(array, "encoding"):
        return list(map(str, array.dims))
    names: Any = getattr(getattr(array, "metadata", None), "dimension_names", ())
    names = names or getattr(array, "attrs", {}).get("_ARRAY_DIMENSIONS", ())
    return [str(name or "") for name in names] if len(names) == len(array.shape) else []


def _texts(attributes: Mapping[str, Any]) -> dict[str, str]:
    """Values are counted as the array gives them, so no attribute that would scale or hide them is passed on."""
    return {name: attributes[name] for name in ("units", "calendar") if isinstance(attributes.get(name), str)}


def _coordinate(name: str, coordinate: Any, label: str) -> Blocks:
    """Times become numbers, as in a file."""
    numpy = importlib.import_module("numpy")
    values, texts = numpy.asarray(coordinate.values), _texts(coordinate.attrs)
    first = values.flat[0] if values.size else None
    if values.dtype.kind == "M":
        values = (values - numpy.datetime64(0, "s")) / numpy.timedelta64(1, "s")
        texts = {"units": _SECONDS, "calendar": "proleptic_gregorian"}
    elif values.dtype.kind == "m":
        values, texts = values / numpy.timedelta64(1, "h"), {"units": "hours"}
    elif first is not None and hasattr(first, "calendar"):  # cftime's.
        epoch = first.replace(**_EPOCH)
        values = numpy.reshape([(time - epoch).total_seconds() for time in values.flat], values.shape)
        texts = {"units": _SECONDS, "calendar": first.calendar}
    elif values.dtype.kind not in "biuf":
        values = numpy.reshape([str(value) for value in values.flat], values.shape)
    return Blocks(numpy.asarray(values), f"{name} of {label}", name, _dimensions(coordinate.variable), texts)
