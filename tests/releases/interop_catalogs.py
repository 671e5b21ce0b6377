"""The exports for experiment trackers and model catalogues, in their own packages."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
import yaml
from models import MEAN, STD, document

os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", DVC_NO_ANALYTICS="1")
NAMES = ["Cy5 (CD4+)", "B8.A", "red"]


def test_metrics_in_mlflow_and_dvc(pixstat):
    from mlflow import MlflowClient

    pixstat("export", document("named.json", channels=NAMES), "--to", "metrics", "-o", "metrics.json")
    with open("metrics.json") as file:
        metrics = json.load(file)
    assert list(metrics.values()) == [*MEAN, *STD, 255, 50000]
    client = MlflowClient(f"file://{os.path.abspath('mlruns')}")
    run = client.create_run(client.create_experiment("e")).info.run_id
    for name, value in metrics.items():
        client.log_metric(run, name, value)
    assert client.get_run(run).data.metrics == metrics

    def dvc(*arguments):
        settings = os.environ | {"DVC_SITE_CACHE_DIR": os.path.abspath("site")}
        return subprocess.run([sys.executable, "-m", "dvc", *arguments], check=True, capture_output=True, env=settings)

    os.makedirs(".dvc")
    with open(".dvc/config", "w") as file:
        file.write("[core]\nno_scm = True\nanalytics = false\ncheck_update = false\n")
    shown = json.loads(dvc("metrics", "show", "--json", "metrics.json").stdout)
    assert shown[""]["data"]["metrics.json"]["data"] == metrics


def test_stac_mlm_in_pystac(pixstat):
    from pystac.extensions import mlm

    name = document("sized.json", options={"resize": 256, "crop": "224x200", "interpolation": "bicubic"})
    [entry] = json.loads(pixstat("export", name, "--to", "stac-mlm"))["mlm:input"]
    scaling = [mlm.ValueScaling.create(mlm.ValueScalingType(each["type"]), mean=each["mean"], stddev=each["stddev"])
               for each in entry["value_scaling"]]
    made = mlm.ModelInput.create(entry["name"], entry["bands"], mlm.InputStructure.create(**entry["input"]),
                                 entry["description"], resize_type=mlm.ResizeType(entry["resize_type"]))
    assert entry.items() <= (made.to_dict() | {"value_scaling": [each.to_dict() for each in scaling]}).items()
    assert (made.input.shape, made.resize_type) == ([-1, 3, 200, 224], mlm.ResizeType.INTERPOLATION_CUBIC)
    np.testing.assert_allclose([[each.mean, each.stddev] for each in scaling], 255 * np.transpose([MEAN, STD]))


@pytest.mark.parametrize("channels", [1, 3])
def test_bioimageio(pixstat, channels):
    from bioimageio.core import Sample, Tensor, proc_ops
    from bioimageio.spec.model import v0_5

    name = document("deep.json", [900, 1000, 1100][:channels], [200] * channels, dtype="uint16", scale=1,
                    options={"clip": "100,1500"})
    names = [f"c{index}" for index in range(channels)]
    axes = [{"type": "channel", "channel_names": names}, {"type": "space", "id": "x", "size": 3}]
    ours = yaml.safe_load(pixstat("export", name, "--to", "bioimageio"))
    described = v0_5.InputTensorDescr.model_validate({"id": "raw", "axes": axes, "data": {"type": "uint16"}} | ours)
    values = np.uint16([[0, 1000, 4000]] * channels)
    sample = Sample({"raw": Tensor(values, ("channel", "x"))}, stat={}, id=None)
    for step in described.preprocessing:
        proc_ops.get_proc(step, described)(sample)
    expected = (values.clip(100, 1500) - np.array([[900], [1000], [1100]])[:channels]) / 200
    np.testing.assert_allclose(sample.members["raw"].data, expected, atol=1e-5)
