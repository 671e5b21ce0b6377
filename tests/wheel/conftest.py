"""The installed wheel, for which tests/wheel.sh runs these. Expected numbers come from NumPy."""

import io

import numpy as np
import pytest
from PIL import Image

PIXELS = np.random.default_rng(0).integers(0, 256, (10, 8, 12, 3), np.uint8)


def encoded(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def check(result, values=PIXELS, scale=255):
    """`values` have their channels last."""
    values = np.asarray(values).reshape(-1, np.shape(values)[-1]).astype(np.longdouble) / scale
    assert result.mean == pytest.approx(values.mean(0).astype(float), rel=1e-14)
    assert result.std == pytest.approx(values.std(0).astype(float), rel=1e-13)


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    for index, pixels in enumerate(PIXELS):
        (tmp_path / f"data/{index}.png").write_bytes(encoded(pixels))
