"""Baked and attached models in ONNX's checker, ONNX Runtime and OpenCV, against NumPy."""

import json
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
    assert "floats from 0 to 255" in pixstat.inspect("baked.onnx")["feed"]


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


def steps(*operations, shape=SHAPE, end="Identity"):
    """A model that applies each (operation, constant) in turn."""
    nodes, constants, value = [], [], "x"
    for index, (operation, numbers) in enumerate(operations):
        constants.append(numpy_helper.from_array(np.asarray(numbers, "f4"), f"c{index}"))
        nodes.append(helper.make_node(operation, [value, f"c{index}"], [value := f"v{index}"]))
    constants.append(numpy_helper.from_array(np.eye(3, dtype="f4")[..., None, None], "w"))
    nodes.append(helper.make_node(end, [value, "w"] if end == "Conv" else [value], "y"))
    return model(shape, nodes=nodes, initializers=constants)


M, S = MEAN[:, None, None], STD[:, None, None]


@pytest.mark.parametrize("operations, divisor", [
    ([("Sub", M), ("Div", S)], 255),
    ([("Sub", 255 * M[None]), ("Mul", 1 / (255 * S))], 1),
    ([("Div", 255), ("Div", S), ("Add", -M / S)], 1),
])
def test_someone_elses_normalization_is_read_and_not_repeated(pixstat, operations, divisor):
    name = steps(*operations, end="Conv")
    assert_close(run(name, x=(pixels(SHAPE) / divisor).astype("f4"))[0], normalized(pixels(SHAPE)))
    assert pixstat.findings(name) == set()
    assert "twice" in pixstat.refusal("bake", "doc.json", name, "-o", "baked.onnx")
    write("in/preprocessor_config.json", {"image_mean": list(MEAN), "image_std": list(STD)})
    assert pixstat.findings("in") == pixstat.findings(name) == {"different"}
    write("in/preprocessor_config.json", {"do_normalize": False, "do_rescale": divisor == 255})
    assert pixstat.findings("in") == set()
    write("in/preprocessor_config.json", {"do_normalize": False, "do_rescale": divisor != 255})
    assert pixstat.findings("in") == {"units"}


@pytest.mark.parametrize("operations, shape, kind", [
    ([("Sub", M), ("Div", S**2)], SHAPE, "variance_as_std"),
    ([("Sub", M), ("Div", S), ("Sub", M), ("Div", S)], SHAPE, "different"),
    ([("Sub", MEAN), ("Div", STD)], [1, 3, 3, 3], "axis"),
    ([("Sub", M), ("Div", STD)], ["n", 3, "h", "w"], "axis"),
    ([("Sub", np.ones(SHAPE))], SHAPE, "unknown"),
])
@pytest.mark.parametrize("end", ["Conv", "Identity"])
def test_a_record_does_not_hide_a_wrong_graph(pixstat, operations, shape, kind, end):
    name = steps(*operations, shape=shape, end=end)
    pixstat("attach", "doc.json", name)
    assert kind in pixstat.findings(name)


def test_a_wrong_std_in_a_baked_graph(pixstat):
    baked = onnx.load(bake(pixstat, model()))
    std = next(tensor for tensor in baked.graph.initializer if tensor.name == "pixstat_std")
    std.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(std) * np.float32(1.1), std.name))
    onnx.save(baked, "baked.onnx")
    pixstat("attach", "doc.json", "baked.onnx")
    assert pixstat.findings("baked.onnx") == {"different"}


@pytest.mark.parametrize("kind", ["buffers", "batchnorm", "channels"])
def test_graphs_that_pytorch_exports(pixstat, kind):
    import torch

    class Net(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.norm, self.conv = torch.nn.BatchNorm2d(3, affine=False), torch.nn.Conv2d(3, 1, 1)
            self.norm.running_mean, self.norm.running_var = torch.tensor(MEAN).float(), torch.tensor(STD**2).float()

        def forward(self, x):
            mean, std = self.norm.running_mean, torch.tensor(STD).float()
            if kind == "channels":
                return self.conv(torch.stack([(x[:, c] - MEAN[c]) / STD[c] for c in range(3)], 1))
            return self.conv(self.norm(x) if kind == "batchnorm" else (x - mean[:, None, None]) / std.view(1, -1, 1, 1))

    torch.onnx.export(Net().eval(), torch.zeros(SHAPE), "m.onnx", dynamo=False, do_constant_folding=False)
    assert pixstat.findings("m.onnx") == ({"unknown"} if kind == "channels" else set())


def test_bake_sees_the_config_beside_the_model(pixstat):
    name = model()
    write("in/preprocessor_config.json", {"image_mean": 0.5, "image_std": 0.5})
    for output in ("in/baked.onnx", "in/onnx/baked.onnx"):
        os.makedirs("in/onnx", exist_ok=True)
        assert "twice" in pixstat.refusal("bake", "doc.json", name, "-o", output)
    pixstat("bake", "doc.json", name, "-o", "baked.onnx")
    assert "do not use it with the baked model" in pixstat.said and "trained with its numbers" in pixstat.said


def test_the_record_says_that_someone_elses_graph_normalizes(pixstat):
    for operations, feed in ([("Sub", M), ("Div", S)], "0 to 1"), ([("Sub", 255 * M), ("Div", 255 * S)], "0 to 255"):
        pixstat("attach", "doc.json", steps(*operations, end="Conv"))
        record = json.loads(onnx.load("in/m.onnx").metadata_props[0].value)
        assert record["normalizes_itself"]
        assert f"floats from {feed} in the shape (1, 3, 4, 5), and do not normalize" in record["feed"]
    pixstat("attach", "doc.json", steps(end="Conv"))
    assert not json.loads(onnx.load("in/m.onnx").metadata_props[0].value)["normalizes_itself"]
    assert pixstat.findings("in/m.onnx", "--strict") == {"record_only"}


def test_each_input_is_baked_in_turn(pixstat):
    depth = document("depth.json", [2000], [500], dtype="uint16", scale=1, dataset={"fingerprint": "xxh3:" + "0" * 32})
    name = model(nodes=[helper.make_node("Add", ["x", "depth"], "y")],
                 inputs=[helper.make_tensor_value_info("depth", TensorProto.FLOAT, [1, 1, 4, 5])])
    pixstat("bake", "doc.json", name, "-o", "one.onnx", "--input", "x", "--uint8")
    assert "the input depth has no numbers" in pixstat("verify", "one.onnx", "--against", "doc.json", code=1)
    assert "depth takes 1 channel" in pixstat.refusal("attach", "doc.json", "one.onnx", "--input", "depth")
    pixstat("attach", depth, "one.onnx")
    assert [each["normalizes_itself"] for each in pixstat.inspect("one.onnx")["inputs"]] == [True, False]
    assert "already" in pixstat.refusal("bake", "doc.json", "one.onnx", "-o", "two.onnx", "--input", "x")

    [result] = run(bake(pixstat, "one.onnx", "--input", "depth", doc=depth), x=pixels(SHAPE),
                   depth=np.full([1, 1, 4, 5], 3000, "f4"))
    assert_close(result, normalized(pixels(SHAPE)) + 2)
    assert pixstat.findings("baked.onnx", "--strict") == set() and pixstat.inspect("baked.onnx")["normalizes_itself"]
    pixstat("attach", depth, "baked.onnx", "--input", "dept", code=2)
    assert "did you mean depth" in pixstat.said
