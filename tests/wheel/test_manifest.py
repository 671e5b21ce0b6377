"""Manifests as DataFrames, and clean."""

import os
import pickle
import shutil
from pathlib import Path

import pixstat
import pytest
from conftest import PIXELS


@pytest.mark.parametrize("manifest", [True, "m.csv", "m.jsonl"])
def test_the_manifest_is_a_dataframe(manifest):
    names = ["=0.png", b"caf\xe9.png", "thé.png", *(f"{n}.png" for n in range(3, 10))]
    for index, name in enumerate(names):
        os.rename(f"data/{index}.png", f"data/{os.fsdecode(name)}")
    table = pixstat.scan("data", manifest=manifest).manifest
    table = table.set_index("path").loc[names]
    assert "thé.png" in str(table) and table.loc[b"caf\xe9.png", "height"] == 8
    assert table[["mean_0", "mean_1", "mean_2"]].to_numpy() == pytest.approx(PIXELS.mean((1, 2)) / 255, rel=1e-14)
    assert table.std_2.to_numpy() == pytest.approx(PIXELS.std((1, 2))[:, 2] / 255, rel=1e-14)
    assert (table.width == 12).all() and table.duplicate_set.isna().all()


@pytest.mark.parametrize("manifest", [True, "m.jsonl"])
def test_rows_name_their_input_split_and_sample(manifest):
    for index in range(10):
        os.renames(f"data/{index}.png", f"data/{'train' if index < 7 else 'val'}/00{index}.png")
    table = pixstat.scan("data", manifest=manifest).split("val").manifest
    assert table["split"].tolist() == ["train"] * 7 + ["val"] * 3 and set(table["input"]) == {"images"}
    assert table["sample"].nunique() == 10


def test_clean_returns_its_counts():
    shutil.copy("data/0.png", "data/0 copy.png")
    assert pixstat.clean("data", "keep.txt", keep=["near", "blank"])["dropped"]["duplicate"] == 1
    assert pixstat.scan("data", list="keep.txt").document["images"]["used"] == 10


def test_accumulators_keep_rows_of_arrays_and_of_files():
    arrays = pixstat.Accumulator(axes="NHWC", manifest=True).update(PIXELS[:4])
    files = pixstat.Accumulator(manifest=True).update_files({"cat/7.png": Path("data/7.png").read_bytes()})
    table = arrays.merge(files).result().manifest
    assert table.path.tolist() == [*(f"image {index} of batch 0" for index in range(4)), "cat/7.png"]
    assert table.mean_1.to_numpy() == pytest.approx(PIXELS[[0, 1, 2, 3, 7], ..., 1].mean((1, 2)) / 255, rel=1e-14)
    with pytest.raises(pixstat.UsageError, match="rows would be lost"):
        pickle.dumps(arrays)
