"""`scan_parquet`. test_tables.py has the tests of the reader itself."""

import json
import zipfile

import pixstat
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import samples
from documents import numbers

pytestmark = pytest.mark.filterwarnings("error::pixstat.PixstatWarning")

IMAGE = pa.struct([("bytes", pa.binary()), ("path", pa.string())])


def cells(files):
    return pa.array([{"bytes": content, "path": path} for path, content in files], IMAGE)


def write(file, features=None, mode=None, **columns):
    table = pa.table(columns)
    if features:
        described = {name: {"_type": kind, "mode": mode} for name, kind in features.items()}
        table = table.replace_schema_metadata({"huggingface": json.dumps({"info": {"features": described}})})
    file.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(table, file, row_group_size=100, compression="none", write_page_checksum=True)
    return file


def local(site, contents, **options):
    samples.write(site.data, {f"{number}.png": content for number, content in enumerate(contents)})
    return numbers(site.scan("data", **options))


def test_files_folders_and_globs(site):
    images, top = [samples.noise(seed, side=8) for seed in range(450)], site.folder / ".cache [1]"
    files = [
        write(top / split / "0.parquet", label=range(len(part)), image=cells((None, image) for image in part))
        for split, part in (("cats", images[:420]), ("dogs", images[420:]), ("empty", []))
    ]
    for paths in (files, top, f"{site.folder}/.cache*/*/*.parquet"):
        assert numbers(pixstat.scan_parquet(paths).document) == local(site, images)
    document = pixstat.scan_parquet(top, group_by=1, crop=4).document
    assert numbers(document) == local(site, images, crop=4)
    assert {name: group["images"]["used"] for name, group in document["groups"].items()} == {"cats": 420, "dogs": 30}


def test_a_mode_and_a_member_of_a_zip(site):
    images = [samples.noise(0), samples.noise(1)]
    with zipfile.ZipFile(site.folder / "x.zip", "w") as archive:
        archive.writestr("cat/0.png", images[0])
    rows = cells([("zip://cat/0.png::x.zip", None), (None, images[1])])
    file = write(site.folder / "a.parquet", {"image": "Image"}, "L", image=rows)
    assert numbers(pixstat.scan_parquet(file).document) == local(site, images, color="gray")
    write(file, {"image": "Image"}, "HSV", image=rows)
    with pytest.raises(pixstat.ScanError, match="HSV"):
        pixstat.scan_parquet(file)
    assert numbers(pixstat.scan_parquet(file, stored=True).document) == local(site, images)


def test_each_file_counts_once(site):
    images, top = [samples.noise(0), samples.noise(1)], site.folder / "set"
    write(top / "a.parquet", image=cells([(None, images[0])]))
    write(top / "spark.parquet/0.parquet", image=cells([(None, images[1])]))
    (top / "self").symlink_to(".")
    for paths in (top, f"{top}/*.parquet", [top, top / "a.parquet"]):
        assert numbers(pixstat.scan_parquet(paths).document) == local(site, images)


@pytest.mark.parametrize("names", [["a, b", "c, d"], ["#1", " x", 'q"q', "a;b", "a\tb", "a b 1", "caf\udce9"]])
def test_a_file_may_have_any_name(site, names):
    images = [samples.noise(seed) for seed in range(len(names))]
    for name, image in zip(names, images):
        write(site.folder / "a.parquet", image=cells([(None, image)])).rename(site.folder / f"{name}.parquet")
    assert numbers(pixstat.scan_parquet(f"{site.folder}/*.parquet").document) == local(site, images)


def test_no_other_column_stands_in(site):
    image = cells([(None, samples.noise(0))])
    files = [write(site.folder / f"{name}.parquet", **{name: image}) for name in ("image", "depth")]
    with pytest.raises(pixstat.PixstatError, match="depth.parquet"):
        pixstat.scan_parquet(files, column="image")
    labelled = write(site.folder / "l.parquet", image=image, annotation=cells([(None, samples.label())]))
    assert numbers(pixstat.scan_parquet(labelled, quiet=True).document) == local(site, [samples.noise(0)])
    nested = pa.StructArray.from_arrays([image], ["image"])
    file = write(site.folder / "n.parquet", {"frame": "Image"}, frame=nested, thumb=[b"x"])
    assert numbers(pixstat.scan_parquet(file).document) == local(site, [samples.noise(0)])


def test_no_name_loses_a_row(site):
    names = ["a.png", "a.png", ".hidden.png", "__MACOSX/a.png", "Thumbs.db", "../../a.png", "/a.png", "a/", "", None]
    names += ["a.tar", "a.npy", "a.png.gz", "a.txt", "a-ubyte", "data_batch_1.bin", "猫" * 9000, "a\0b", "a\nb.JPG"]
    images = [samples.noise(seed) for seed in range(len(names))]
    file = write(site.folder / ".hidden.parquet", image=cells(zip(names, images)))
    assert numbers(pixstat.scan_parquet(file).document) == local(site, images)


def test_rows_without_an_image_are_counted_and_named(site):
    images = [samples.noise(seed) for seed in range(8)]
    samples.write(site.folder / "set", {"near/a.png": images[0], "far.png": images[1]})
    rows = [{"path": "near/a.png"}, {"path": str(site.folder / "set/far.png")}, *({"bytes": x} for x in images[2:])]
    rows += [None, {}, {"path": "gone.png"}, {"path": "near"}, {"bytes": b"text", "path": "a.txt"}, {"bytes": b""}]
    file = write(site.folder / "set/a.parquet", image=pa.array(rows, IMAGE))
    with pytest.warns(pixstat.PixstatWarning) as caught:
        document = pixstat.scan_parquet(file).document
    assert numbers(document) == local(site, images)
    assert [document["images"][count] for count in ("used", "failed", "skipped")] == [8, 4, 2]
    named = {problem["path"].removeprefix("a.parquet/") for problem in document["problems"]}
    assert named == {"10", "11", "12", "13"}
    assert "gone.png" in str(caught[0].message)
    with pytest.raises(pixstat.ScanError, match="strict does not allow"):
        pixstat.scan_parquet(file, strict=True)


def test_the_column_is_found_or_asked_for(site):
    first, second = samples.noise(1), samples.noise(2)
    columns = {"sound": cells([("a.wav", second)]), "photo": cells([("a.png", first)])}
    declared = write(site.folder / "a.parquet", {"sound": "Audio", "photo": "Image"}, **columns)
    plain = write(site.folder / "b.parquet", **columns)
    expected = local(site, [first])
    assert numbers(pixstat.scan_parquet(declared).document) == expected
    for choice in ({"column": "photo"}, {"key": "photo"}):
        assert numbers(pixstat.scan_parquet(plain, **choice).document) == expected
    with pytest.raises(pixstat.ScanError) as caught:
        pixstat.scan_parquet(plain)
    assert [each.options for each in caught.value.advice] == [{"key": "sound"}, {"key": "photo"}]
    with pytest.raises(pixstat.PixstatError, match="no column 'image'"):
        pixstat.scan_parquet(plain, column="image")


def test_other_layouts(site):
    images = [samples.noise(seed) for seed in range(3)]
    expected, file = local(site, images), site.folder / "a.parquet"
    lists = pa.array([[{"bytes": image} for image in part] for part in (images[:2], [], images[2:])], pa.list_(IMAGE))
    paths = [f"data/{number}.png" for number in range(3)]
    for column in (images, pa.array(images, pa.large_binary()), lists, [{"bytes": None, "path": x} for x in paths]):
        assert numbers(pixstat.scan_parquet(write(file, **{"a.b": column}, text=paths)).document) == expected
    assert numbers(pixstat.scan_parquet(write(file, name=paths, label=range(3)), column="name").document) == expected
    with pytest.raises(pixstat.ScanError, match="no images") as caught:
        pixstat.scan_parquet(file)
    assert not caught.value.advice
    with pytest.raises(pixstat.PixstatError, match="label"):
        pixstat.scan_parquet(file, column="label")


@pytest.fixture
def large(site):
    return write(site.folder / "a.parquet", image=cells((None, samples.noise(seed)) for seed in range(500)))


def test_damage_midway_gives_no_result(large):
    content = bytearray(large.read_bytes())
    content[content.index(samples.noise(450)) + 100] ^= 1
    large.write_bytes(content)
    with pytest.raises(pixstat.ScanError, match=f"{large}.*checksum"):
        pixstat.scan_parquet(large)


def test_a_file_that_is_missing_or_cut_gives_no_result(site, large):
    samples.write(site.folder, {"cut.parquet": large.read_bytes()[:-100]})
    for name in ("cut.parquet", "gone.parquet", "data"):
        with pytest.raises(pixstat.ScanError, match=name):
            pixstat.scan_parquet([large, site.folder / name])


def test_a_wrong_option_is_refused(large):
    with pytest.raises(pixstat.UsageError, match="did you mean color"):
        pixstat.scan_parquet(large, colour="gray")
