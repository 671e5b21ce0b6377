"""A result's classes."""

import json

import pixstat
import pytest
import samples

pytestmark = pytest.mark.filterwarnings("ignore::pixstat.PixstatWarning")


def test_classes_and_their_weights(site):
    samples.write(site.data, samples.labelled() | {"pixstat.yaml": b"classes: {names: {1: car, 2: bus}, ignore: 0}"})
    result = pixstat.scan("data", classes=True)
    assert result.classes == {"labels": [pixstat.LabelClass(1, 2 * 24 * 12, 2, 2 * 24 * 24, "car")]}
    assert result.split("all").classes["labels"][0].images == 4
    assert (result.series[1].ignored.value, result.series[1].missing_classes[0].name) == (0, "bus")
    assert json.loads(result.export("class-weights"))["median_frequency"] == [0, 1, 0]
    with pytest.raises(pixstat.UsageError, match="classes=True"):
        pixstat.scan("data").classes
