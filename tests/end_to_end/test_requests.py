"""Commands as JSON requests, and their events."""

import base64
import json
import os

import numpy as np
import pytest
import writers as w


def events(pixstat, request, code=0, stdin=b""):
    pixstat.write({"request.json": request if isinstance(request, bytes) else json.dumps(request).encode()})
    output, errors = pixstat.command("--request", "request.json", code=code, stdin=stdin)
    assert errors == ""
    return [json.loads(line) for line in output.splitlines()]


def test_a_scan_gives_its_warnings_and_then_its_document(pixstat):
    pixstat.write({f"data/{name}.png": w.png(seed) for seed, name in enumerate(["train/a", "train/b", "val/a"])})
    pixstat.write({"data/train/cut.png": w.png(0)[:60], "data/x": b"", "data/y": b""})
    options = {"exclude": ["x*", "y*"], "clip": [0, 200], "audit": False, "nodata": None, "layout": "files"}
    left_out, splits, result = events(pixstat, {"operands": ["data"], "options": options})
    document = pixstat.scan("data", "--exclude=x*", "--exclude=y*", "--clip=0,200", "--layout=files")
    assert result == {"event": "result", "json": document}
    assert splits == {"event": "warning", **document["warnings"][0]} and splits["options"] == {"split": "train"}
    assert left_out["kind"] == "failed" and "train/cut.png" in left_out["message"]


@pytest.mark.parametrize("name", [b"ls", b"--help", b"--", b"\xff"])
def test_an_operand_is_only_a_name(pixstat, name):
    pixstat.write({os.fsdecode(name) + "/a.png": w.png(0)})
    [result] = events(pixstat, {"operands": [{"base64": base64.b64encode(name).decode()}]})
    assert result["json"]["images"]["used"] == 1


def test_standard_input_is_left_for_the_data(pixstat):
    [result] = events(pixstat, {"operands": ["-"]}, stdin=w.png(0))
    assert result["json"]["mean"] == pixstat.one(w.png(0))["mean"]


def test_an_error_has_its_kind_and_advice(pixstat):
    pixstat.write({"a.npy": w.npy(np.zeros((3, 64, 64), "u1"))})
    [error] = events(pixstat, {"operands": ["a.npy"]}, code=1)
    assert (error["event"], error["kind"]) == ("error", "data") and "--" not in error["message"]
    assert [each["options"] for each in error["advice"]] == [{"axes": "CHW"}, {"axes": "ZHW"}, {"axes": "NHW"}]


def test_a_failed_gate_follows_the_result(pixstat):
    pixstat.write({"a.png": w.png(0), "b.png": w.png(1)})
    documents = [pixstat.saved(f"{name}.json", f"{name}.png") for name in "ab"]
    result, error = events(pixstat, {"command": "compare", "operands": documents, "options": {"same_data": True}}, 1)
    assert (result["json"]["ok"], error["event"], error["kind"]) == (False, "error", "same_data")


def test_an_export_is_text_or_bytes_or_its_numbers(pixstat):
    pixstat.write({"a.npy": w.npy(np.array([0, 102], "u1").reshape(1, 1, 2, 1))})
    document = pixstat.saved("a.json", "a.npy", "--clip=0,204")

    def result(**options):
        return events(pixstat, {"command": "export", "operands": [document], "options": options})[-1]

    assert result(to="keras")["text"] == pixstat.command("export", document, "--to=keras")[0]
    pixstat.command("export", document, "--to=batchnorm", "-o", "b")
    assert base64.b64decode(result(to="batchnorm")["text"]["base64"]) == (pixstat.folder / "b").read_bytes()
    assert result(to="pytorch", numbers=True)["json"] == {"mean": [0.2], "std": [0.2], "scale": 255, "clip": [0, 0.8]}
    assert result(to="keras", numbers=True)["json"] == {"mean": [51], "std": [51], "scale": 1, "clip": None}


@pytest.mark.parametrize(
    "request_, words",
    [
        (b"{", "not valid JSON"),
        ([], "not a JSON object"),
        ({"comand": "ls"}, "did you mean command"),
        ({"command": "claen"}, "did you mean clean"),
        ({"operands": "data"}, "operands is not a JSON array"),
        ({"operands": [["data"]]}, "an operand takes one value"),
        ({"operands": [{"base64": "?"}]}, "an operand takes one value"),
        ({"operands": ["a\0b"]}, "without NUL"),
        ({"options": {"help": True}}, "there is no option 'help'"),
        ({"options": {"axes": ["HW", "WH"]}}, "axes takes one value"),
        ({"command": "ls", "options": {"resize": 8}}, "there is no option 'resize'"),
    ],
)
def test_a_wrong_request_is_one_error(pixstat, request_, words):
    [error] = events(pixstat, request_, code=2)
    assert error["kind"] == "usage" and words in error["message"]
