"""--where, --group-by NAME and columns of splits in Parquet and Arrow. pandas says which rows are selected."""

import decimal
import io
import json

import numpy as np
import pandas as pd
import pixstat
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import samples
from documents import failure, results
from PIL import Image
from test_tables import WRITERS, cells, each_format, parquet, put, table

IMAGES = [samples.noise(seed, side=8) for seed in range(12)]
PIXELS = np.stack([np.asarray(Image.open(io.BytesIO(content))) for content in IMAGES])
SPLITS = ["train"] * 5 + ["validation", "test"] + ["train"] * 3 + ["validation"] * 2
TRAIN = [row for row, split in enumerate(SPLITS) if split == "train"]
TIMES = pd.Series(pd.date_range("2017-08-01 06:00", periods=12, freq="31D")).mask(lambda times: times.index == 3)
FRAME = pd.DataFrame({
    "site": ["b", "a", None, "c d", "a", "b", "b", "b", "b", "b", "e", "a"],
    "kind": pd.Categorical(list("xyzxyzxyzxyz")),
    "k": [0, 0, 0, 0, 0, 1, 1, 2, 2, 2, 10, 10],
    "big": np.uint64(2**63) + np.arange(12, dtype="u8"),
    "score": [1, 1, np.nan, 1, 1, 0.1, -2.5, 1e-7, 3, 4, 5, 6],
    "single": np.float32(0.1) * np.array([1, 2, 4] * 4, "f4"),
    "ok": [True] * 5 + [False, True] * 3 + [False],
    "time": TIMES,
    "zoned": TIMES.dt.tz_localize("UTC"),
    "day": TIMES.dt.date,
    "price": [decimal.Decimal(row) / 4 for row in range(12)],
})
CONDITIONS = {
    "site=a": FRAME.site == "a",
    "site!=b": FRAME.site != "b",
    "site=c d,e": FRAME.site.isin(["c d", "e"]),
    "site>=b": FRAME.site >= "b",
    "site=''": FRAME.site.isna(),
    "kind!=x,y": ~FRAME.kind.isin(["x", "y"]),
    "k!=0": FRAME.k != 0,
    "k=1,10": FRAME.k.isin([1, 10]),
    "k>=2": FRAME.k >= 2,
    "k<1.5": FRAME.k < 1.5,
    "k<=1": FRAME.k <= 1,
    f"big={2**63 + 1}": FRAME.big == 2**63 + 1,
    "score!=1": FRAME.score != 1,
    "score<0.1": FRAME.score < 0.1,
    "score>-3": FRAME.score > -3,
    "single=0.1": FRAME.single == np.float32(0.1),
    "ok=true": FRAME.ok,
    "ok=0": ~FRAME.ok,
    "time<2018": FRAME.time < "2018",
    "time<=2018-02": FRAME.time < "2018-03",
    "time!=2017": FRAME.time.dt.year != 2017,
    "time>2017-09-01T05:59": FRAME.time > "2017-09-01 05:59",
    "zoned>=2018-03": FRAME.zoned >= "2018-03",
    "day=2017-10-02": FRAME.time.dt.strftime("%F") == "2017-10-02",
    "price>1.25": FRAME.price > decimal.Decimal("1.25"),
}


def with_frame(**columns):
    rows = pa.Table.from_pandas(FRAME, preserve_index=False)
    for name, column in columns.items():
        rows = rows.append_column(name, pa.array(column))
    return rows


def scan(site, *arguments, **options):
    return json.loads(site.scan(*arguments, **options))


def assert_rows(numbers, rows):
    pixels = PIXELS[rows] / 255
    assert numbers["images"]["used"] == len(pixels)
    assert numbers["mean"] == pytest.approx(pixels.mean((0, 1, 2)), abs=1e-14)
    assert numbers["std"] == pytest.approx(pixels.std((0, 1, 2)), abs=1e-14)


def files_and_paths(site):
    paths = [f"images/my {row}.png" for row in range(12)]
    samples.write(site.folder / "set", dict(zip(paths, IMAGES)))
    return paths


@pytest.mark.parametrize("form", [*WRITERS, "paths.parquet", "paths.csv", "paths.jsonl"])
def test_conditions_select_what_pandas_does(site, form):
    if form in WRITERS:
        source = [put(site, form, with_frame(image=cells(IMAGES)))]
    else:
        frame = FRAME.assign(path=files_and_paths(site))
        source = ["--list", site.folder / "set" / form]
        pq.write_table(pa.Table.from_pandas(frame), site.folder / "set/paths.parquet", row_group_size=5)
        frame.to_csv(site.folder / "set/paths.csv")
        frame.to_json(site.folder / "set/paths.jsonl", orient="records", lines=True, date_format="iso",
                      double_precision=7)
    for condition, selected in CONDITIONS.items():
        print(condition)
        assert_rows(scan(site, *source, where=condition), selected.to_numpy())
    assert_rows(scan(site, *source, where=["k>0", "site=b"]), ((FRAME.k > 0) & (FRAME.site == "b")).to_numpy())
    for column in ["kind", "k"]:
        groups, expected = scan(site, *source, group_by=column)["groups"], FRAME.groupby(column, observed=True).indices
        assert groups.keys() == set(map(str, expected))
        for value, rows in expected.items():
            assert_rows(groups[str(value)], rows)


def without_chunks(content, is_lost):
    damaged, footer = bytearray(content), pq.read_metadata(io.BytesIO(content))
    for group in range(footer.num_row_groups):
        for chunk in map(footer.row_group(group).column, range(footer.num_columns)):
            if is_lost(group, chunk.path_in_schema):
                start = chunk.dictionary_page_offset or chunk.data_page_offset
                damaged[start:start + chunk.total_compressed_size] = b"\xff" * chunk.total_compressed_size
    return bytes(damaged)


@pytest.mark.parametrize("condition", ["k!=0", "k=1,10", "site=e", "ok=false", "zoned>=2018-03", "price>1.25"])
def test_row_groups_that_the_statistics_exclude_are_not_read(site, condition):
    content = parquet(with_frame(image=cells(IMAGES), split=["train"] * 12))
    samples.write(site.folder, {"a.parquet": without_chunks(content, lambda group, column: group == 0)})
    selected = CONDITIONS.get(condition, FRAME.site == "e" if "site" in condition else ~FRAME.ok).to_numpy()
    assert_rows(scan(site, "a.parquet", where=condition), selected)
    assert scan(site, "a.parquet", where=condition, sample=1)["images"]["used"] == 1
    assert "cannot be read" in failure(site, "a.parquet")


def test_the_images_of_unselected_rows_are_not_read(site):
    images = [content if row in (1, 4, 11) else content[:40] for row, content in enumerate(IMAGES)]
    content = parquet(with_frame(image=cells(images)), write_statistics=False)
    lost = without_chunks(content, lambda group, column: group == 1 and column.startswith("image"))
    samples.write(site.folder, {"a.parquet": lost})
    assert_rows(scan(site, "a.parquet", "--strict", where="site=a"), [1, 4, 11])


@each_format
def test_a_column_of_splits(site, name):
    source = put(site, name, with_frame(image=cells(IMAGES), split=pa.array(SPLITS).dictionary_encode()))
    assert_rows(whole := scan(site, source), TRAIN)
    assert_rows(whole["inputs"][0]["splits"]["val"], [5, 10, 11])
    assert_rows(scan(site, source, where="split!=test"), np.array(SPLITS) != "test")
    assert_rows(scan(site, source, where="k>0"), [7, 8, 9])
    assert scan(site, source, sample=3)["images"]["used"] == 3
    for options in [{}, {"where": "k=10", "group_by": "site"}]:
        for shard in range(3):
            (site.folder / f"{shard}.json").write_bytes(site.scan(source, shard=f"{shard}/3", **options))
        assert results(site.scan("merge", "0.json", "1.json", "2.json")) == results(site.scan(source, **options))


def test_a_column_divides_only_the_training_file(site):
    is_valid = [row % 2 == 1 for row in range(8)]
    samples.write(site.folder / "set", {
        "train.parquet": parquet(table(image=cells(IMAGES[:8]), is_valid=is_valid)),
        "test.parquet": parquet(table(image=cells(IMAGES[8:]), is_valid=[False] * 4))})
    assert_rows(scan(site, "set"), [0, 2, 4, 6])
    site.command("init", "set", "-o", "set/pixstat.yaml")
    assert_rows(scan(site, "set"), [0, 2, 4, 6])
    assert_rows(scan(site, "set", split="test"), [8, 9, 10, 11])


@each_format
def test_classes_by_name_and_fields_of_structs(site, name):
    features = {"image": {"_type": "Image"}, "label": {"_type": "ClassLabel", "names": ["cat", "dog", "owl"]}}
    meta = [{"note": "x", "year": 2010 + row} for row in range(12)]
    source = put(site, name, table(features, image=cells(IMAGES), label=[0, 1, 2] * 4, meta=meta, tags=[[1]] * 12))
    assert_rows(scan(site, source, where=["label=dog,2", "meta.year<2015"]), [1, 2, 4])
    assert_rows(scan(site, source, group_by="label")["groups"]["owl"], [2, 5, 8, 11])
    assert "no class 'cow'; it has cat, dog, owl" in failure(site, source, "--where=label=cow", code=2)
    assert "has no column 'year'; it has label, meta.note, meta.year" in failure(site, source, "--where=year=1")
    assert "holds numbers, and 'x' is not a number" in failure(site, source, "--where=meta.year=x", code=2)
    assert "the column tags holds none of those" in failure(site, source, "--where=tags=1")
    nothing = failure(site, source, "--where=meta.year>2030")
    assert "--where selects nothing" in nothing and "meta.year has values such as 2010, " in nothing


def test_labels_stay_apart_where_the_first_rows_are_left_out(site):
    Image.fromarray(np.eye(8, dtype="u1")).save(mask := io.BytesIO(), "PNG")
    rows = table(image=cells(IMAGES * 5), mask=cells([mask.getvalue()] * 60), n=range(60), split=SPLITS * 5)
    source = put(site, "a.parquet", rows)
    assert_rows(document := scan(site, source, where="n>=48"), TRAIN)
    assert [series["role"] for series in document["series"]] == ["images", "labels"]
    assert scan(site, source, "--foreground", where="n>=48")["count"] == [8 * len(TRAIN)] * 3


def test_a_table_of_paths(site):
    source = put(site, "a.parquet", table(path=files_and_paths(site), split=SPLITS, fold=FRAME.k))
    assert_rows(scan(site, source, key="path", where="fold<2"), [0, 1, 2, 3, 4])
    assert f"pixstat {source} --json --key path" in failure(site, source)
    advice = {warning["kind"]: warning["advice"] for warning in scan(site, "set")["warnings"]}
    assert advice["splits_in_list"][0]["options"] == {"list": source}
    assert_rows(listed := scan(site, "set", list=source), TRAIN)
    assert listed["warnings"][0]["advice"][0]["options"] == {"where": ["fold!=0"]}


def test_a_table_and_a_list_in_s3(site, store, proxy):
    paths = [f"images/{row}.png" for row in range(12)]
    files = {"a.parquet": parquet(with_frame(image=cells(IMAGES), split=SPLITS)), **dict(zip(paths, IMAGES)),
             "paths.parquet": parquet(with_frame(path=paths, split=SPLITS))}
    place = store.put("private/rows", files)
    assert_rows(scan(site, f"{place}/a.parquet", where="k>0"), [7, 8, 9])
    assert_rows(scan(site, "--list", f"{place}/paths.parquet", where="k>0"), [7, 8, 9])


def test_scan_parquet_selects_and_groups_rows(site):
    source = site.folder / put(site, "a.parquet", table(image=cells(IMAGES), split=SPLITS))
    with pytest.warns(pixstat.PixstatWarning, match="test and val images were counted too"):
        assert_rows(pixstat.scan_parquet(source).document, list(range(12)))
    assert_rows(pixstat.scan_parquet(source, split="train").document, [0, 1, 2, 3, 4, 7, 8, 9])
    assert_rows(pixstat.scan_parquet(source, where="split=test", group_by="split").document["groups"]["test"], [6])
