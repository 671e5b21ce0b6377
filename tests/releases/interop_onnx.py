"""Baked and attached models in ONNX's checker, ONNX Runtime and OpenCV, against NumPy."""

import os
from pathlib import Path

import cv2
import numpy as np
import onnx
import onnxruntime
import pytest
from models import MEAN, STD, document, write
from onnx import TensorProto, helper, numpy_helper

onnxruntime.disable_telemetry_events()
onnxruntime.set_default_logger_severity(3)
SHAPE = [1, 3, 4, 5]


def pixels(shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def normalized(values, axis=1, mean=MEAN, std=STD):
    return np.moveaxis((np.moveaxis(values, axis, -1) / 255 - mean) / std, -1, axis)


def run(name, **inputs):
    return onnxruntime.InferenceSession(str(name), providers=["CPUExecutionProvider"]).run(None, inputs)


def model(shape=SHAPE, kind=TensorProto.FLOAT, opset=13, ir=8, nodes=None, inputs=(), initializers=(), **saving):
    """By default it hands its input back."""
    x, y = (helper.make_tensor_value_info(name, kind, shape) for name in "xy")
    graph = helper.make_graph(nodes or [helper.make_node("Identity", "x", "y")], "g", [x, *inputs], [y], initializers)
    os.makedirs("in", exist_ok=True)
    made = helper.make_model(graph, ir_version=ir, opset_imports=[helper.make_opsetid("", opset)])
    onnx.save(made, "in/m.onnx", **saving)
    return "in/m.onnx"


def bake(pixstat, name, *options, doc="doc.json"):
    pixstat("bake", doc, str(name), "-o", "baked.onnx", *options)
    onnx.checker.check_model("baked.onnx", full_check=True)
    assert pixstat.findings("baked.onnx", against=doc) == set()
    return "baked.onnx"


def assert_close(got, expected, tolerance=1e-5):
    np.testing.assert_allclose(got, expected, atol=tolerance, rtol=0)


@pytest.mark.parametrize("opset, ir", [(7, 3), (9, 3), (11, 4), (13, 7), (19, 9), (21, 10), (23, 11)])
@pytest.mark.parametrize("dtype", ["f4", "u1"])
def test_opsets_and_ir_versions(pixstat, opset, ir, dtype):
    baked = bake(pixstat, model(opset=opset, ir=ir), *["--uint8"] * (dtype == "u1"))
    assert_close(run(baked, x=pixels(SHAPE).astype(dtype))[0], normalized(pixels(SHAPE)))
    graph = onnx.load(baked).graph
    assert [node.op_type for node in graph.node] == ["Cast"] * (dtype == "u1") + ["Sub", "Div", "Identity"]
    assert len(graph.input) == (3 if ir < 4 else 1)


@pytest.mark.parametrize(
    "kind, dtype, tolerance", [(TensorProto.FLOAT16, "f2", 2**-10), (TensorProto.DOUBLE, "f8", 1e-14)]
)
def test_input_types(pixstat, kind, dtype, tolerance):
    [result] = run(bake(pixstat, model(kind=kind)), x=pixels(SHAPE).astype(dtype))
    assert result.dtype == dtype
    assert_close(result, normalized(pixels(SHAPE)), tolerance)


@pytest.mark.parametrize(
    "declared, shape, axis, layout",
    [
        (["n", 3, "h", "w"], [2, 3, 3, 3], 1, None),
        (["n", 4, 5, 3], [2, 4, 5, 3], 3, None),
        ([3, 4, 5], [3, 4, 5], 0, None),
        ([1, 3, 3, 3], [1, 3, 3, 3], 3, "nhwc"),
        (["n", "c", "h", "w"], SHAPE, 1, "nchw"),
    ],
)
def test_layouts(pixstat, declared, shape, axis, layout):
    if layout:
        assert "--layout" in pixstat.refusal("bake", "doc.json", model(declared), "-o", "baked.onnx")
    baked = bake(pixstat, model(declared), *(["--layout", layout] if layout else []))
    assert_close(run(baked, x=pixels(shape).astype("f4"))[0], normalized(pixels(shape), axis))


def test_refusals(pixstat):
    def refusal(name, *options):
        return pixstat.refusal("bake", "doc.json", name, "-o", "out.onnx", *options)

    assert "3 channels" in refusal(model([1, 1, 28, 28]))
    assert "3 channels" in refusal(model(), "--layout", "nhwc")
    assert "opset 6" in refusal(model(opset=6, ir=3))
    assert "floats" in refusal(model(kind=TensorProto.UINT8))
    assert "already" in refusal(bake(pixstat, model()))
    other = document("other.json", STD, MEAN)
    assert "different numbers baked in" in pixstat.refusal("attach", other, "baked.onnx", "--force")
    assert pixstat("attach", "doc.json", "baked.onnx") == "nothing to change\n"


def test_a_baked_release_is_not_normalized_twice(pixstat):
    pixstat("attach", document("other.json", STD, MEAN), model())
    write("m/config.json", {"model_type": "vit"})
    pixstat("bake", "doc.json", "in/m.onnx", "-o", "m/model.onnx")
    assert "own record has different numbers" in pixstat.said
    pixstat("attach", "doc.json", "m")
    assert not os.path.exists("m/preprocessor_config.json") and pixstat.findings("m") == set()
    write("m/preprocessor_config.json", {"image_mean": list(MEAN), "image_std": list(STD)})
    assert pixstat.findings("m") == {"different"} and "twice" in pixstat.inspect("m")["warnings"][0]
    for config in ({}, {"do_normalize": False}):
        write("m/preprocessor_config.json", config)
        assert "different" in pixstat.findings("m")
    write("m/preprocessor_config.json", {"do_normalize": False, "do_rescale": False})
    assert pixstat.findings("m") == set() and pixstat.inspect("m")["warnings"] == []
    assert "different numbers baked in" in pixstat.refusal("attach", "other.json", "m")


def test_several_inputs_and_branches(pixstat):
    def branch(operation):
        output = helper.make_tensor_value_info(operation, TensorProto.FLOAT, SHAPE)
        return helper.make_graph([helper.make_node(operation, "x", [operation])], operation, [], [output])

    choice = helper.make_node("If", ["flag"], "y", then_branch=branch("Identity"), else_branch=branch("Neg"))
    name = model(nodes=[choice], inputs=[helper.make_tensor_value_info("flag", TensorProto.BOOL, [])])
    assert "--input: x, flag" in pixstat.refusal("bake", "doc.json", name, "-o", "baked.onnx")
    [result] = run(bake(pixstat, name, "--input", "x"), x=pixels(SHAPE).astype("f4"), flag=np.array(False))
    assert_close(result, -normalized(pixels(SHAPE)))


def test_external_data(pixstat):
    weights = [numpy_helper.from_array(np.full(SHAPE, 2, "f4"), "w")]
    external = {"save_as_external_data": True, "location": "m.data", "size_threshold": 0}
    name = model(nodes=[helper.make_node("Mul", "xw", "y")], initializers=weights, **external)
    baked = bake(pixstat, name)
    assert_close(run(baked, x=pixels(SHAPE).astype("f4"))[0], 2 * normalized(pixels(SHAPE)))
    write("m.data", bytes(240))
    assert pixstat.findings(baked) == {"weights_changed"}
    assert "a different file" in pixstat.refusal("bake", "doc.json", name, "-o", "again.onnx")


def test_real_nchw_model(pixstat, real_models):
    original, image = real_models / "version-RFB-320.onnx", pixels([1, 3, 240, 320])
    expected = run(original, input=normalized(image).astype("f4"))
    pixstat("bake", "doc.json", str(original), "-o", "baked.onnx")
    for got, wanted in zip(run("baked.onnx", input=image.astype("f4")), expected, strict=True):
        assert_close(got, wanted)

    def in_opencv(name, values):
        net = cv2.dnn.readNetFromONNX(str(name))
        net.setInput(values.astype("f4"))
        return net.forward(["scores", "boxes"])

    for got, wanted in zip(in_opencv("baked.onnx", image), in_opencv(original, normalized(image)), strict=True):
        assert_close(got, wanted)


def test_real_nhwc_model(pixstat, real_models):
    original, image = real_models / "mnist-sm.onnx", pixels([1, 28, 28, 1])
    name = onnxruntime.InferenceSession(str(original)).get_inputs()[0].name
    pixstat("bake", document("gray.json", [0.13], [0.31]), str(original), "-o", "baked.onnx", "--uint8")
    expected = run(original, **{name: normalized(image, 3, 0.13, 0.31).astype("f4")})
    assert_close(run("baked.onnx", **{name: image})[0], expected[0])


def test_attach_keeps_the_model_and_replaces_its_own_entry(pixstat):
    before = onnx.load(model())
    helper.set_model_props(before, {"pixstat": Path("doc.json").read_text(), "author": "someone"})
    onnx.save(before, "m.onnx")
    pixstat("attach", "doc.json", "m.onnx")
    onnx.checker.check_model("m.onnx")
    after = onnx.load("m.onnx")
    assert after.graph == before.graph
    assert [entry.key for entry in after.metadata_props] == ["author", "pixstat"]
    assert pixstat("attach", "doc.json", "m.onnx") == "nothing to change\n"
    assert pixstat.inspect("m.onnx")["mean"] == list(MEAN)
