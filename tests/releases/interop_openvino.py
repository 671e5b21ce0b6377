"""IR files in the OpenVINO runtime. conda-forge has only its C library, so Model API's steps are repeated in NumPy."""

import ctypes
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from models import IMAGENET, MEAN, STD, model_info, openvino

PIXELS = np.random.default_rng(0).integers(0, 256, (4, 5, 3), np.uint8)
NORMALIZED = (PIXELS / 255 - MEAN) / STD


def run(name, pixels):
    library = ctypes.CDLL(str(min(Path(sys.prefix, "lib").glob("libopenvino_c.so*"))))

    def made(function, *arguments):
        result = ctypes.c_void_p()
        assert getattr(library, function)(*arguments, ctypes.byref(result)) == 0, function
        return result

    def values(function):
        data = made("ov_tensor_data", made(function, request))
        return np.ctypeslib.as_array(ctypes.cast(data, ctypes.POINTER(ctypes.c_float)), (3, 4, 5))

    core = made("ov_core_create")
    model = made("ov_core_read_model", core, name.encode(), None)
    compiled = made("ov_core_compile_model", core, model, b"CPU", ctypes.c_size_t(0))
    request = made("ov_compiled_model_create_infer_request", compiled)
    values("ov_infer_request_get_input_tensor")[:] = pixels.transpose(2, 0, 1)
    assert library.ov_infer_request_infer(request) == 0
    return values("ov_infer_request_get_output_tensor").transpose(1, 2, 0).copy()


def through_model_api(name):
    """In RGB order."""
    info = {entry.tag: entry.get("value") for entry in ElementTree.parse(name).find("rt_info/model_info")}
    order = slice(None, None, 1 if info.get("reverse_input_channels") == "True" else -1)
    values = PIXELS[..., order] / (255 if info.get("intensity_mode") == "scale_to_unit" else 1)
    mean, std = (np.array(info[key].split(), float) for key in ("mean_values", "scale_values"))
    return run(name, (values - mean) / std)[..., order]


def assert_normalized(values):
    np.testing.assert_allclose(values, NORMALIZED, atol=0.02)  # Some processors compute in bfloat16.


@pytest.mark.parametrize("entries", [
    {},
    {"reverse_input_channels": True, "intensity_mode": "scale_to_unit"},
    {"mean_values": IMAGENET["mean"], "scale_values": IMAGENET["std"], "labels": "a&amp;b é"},
])
def test_an_attached_model_loads_and_normalizes(pixstat, entries):
    pixstat("attach", "doc.json", openvino("m.xml", model_info(**entries)), "--force")
    assert_normalized(through_model_api("m.xml"))
    assert pixstat.findings("m.xml") == set()


def test_the_export(pixstat):
    entries = "".join(pixstat("export", "doc.json", "--to", "openvino").splitlines()[1:-1])
    assert_normalized(through_model_api(openvino("m.xml", entries)))
    assert pixstat.findings("m.xml") == set()


def test_a_graph_that_normalizes(pixstat):
    assert_normalized(run(openvino("m.xml", steps=[("Subtract", 255 * MEAN), ("Divide", 255 * STD)]), PIXELS))
    assert pixstat.findings("m.xml") == set()
