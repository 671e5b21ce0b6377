"""--classes. Expected numbers are NumPy's, of the pixels that were written or that Pillow's NEAREST leaves."""

import json

import h5py
import numpy as np
import pytest
import volume_writers as v
import writers as w
import zarr
from expected import advised, answer, flags, preprocessed, warnings
from PIL import Image, ImageOps

SIZE = (45, 70)
COLORS = w.noise((256, 3), seed=5)


def label(seed, values=range(5), shape=SIZE, dtype="u1"):
    """Blocks of 7 by 9 pixels. Each label lacks one of the values, so that the classes are in different images."""
    values = np.delete(values, seed % len(values)) if len(values) > 2 else list(values)
    blocks = np.random.default_rng(seed).choice(values, (*shape[:-2], shape[-2] // 7 + 1, shape[-1] // 9 + 1))
    return blocks.repeat(7, -2).repeat(9, -1)[..., : shape[-2], : shape[-1]].astype(dtype)


def photo(seed, channels=3):
    return w.png_of(w.noise((*SIZE, channels) if channels > 1 else SIZE, seed=seed))


def palette(indices, kind="PNG"):
    image = Image.fromarray(indices, "P")
    image.putpalette(COLORS.tobytes())
    return w.encode(image, kind)


def pairs(labels, write=w.png_of, name="masks/{}.png", first=0, folder="data"):
    files = {}
    for i, pixels in enumerate(labels, first):
        files |= {f"{folder}/images/{i}.png": photo(i), f"{folder}/{name.format(i)}": write(pixels)}
    return files


def counted(labels, is_color=False):
    classes = {}
    for pixels in labels:
        rows = np.reshape(pixels, (-1, 3 if is_color else 1)).astype("i8")
        for value, count in zip(*np.unique(rows, axis=0, return_counts=True)):
            classes[tuple(value)] = classes.get(tuple(value), 0) + np.array([count, 1, len(rows)])
    return [
        {"value": list(value) if is_color else value[0], **dict(zip(("pixels", "images", "pixels_of_images"), sums))}
        for value, sums in sorted(classes.items())
    ]


def with_classes(document):
    return {series["name"]: series for series in document["series"] if "classes" in series}


def only(document):
    [series] = with_classes(document).values()
    return series


def said(document, kind):
    [message] = [warning["message"] for warning in document["warnings"] if warning["kind"] == kind]
    return message


def weights(pixstat, document, *arguments):
    pixstat.write({"stats.json": json.dumps(document).encode()})
    output, errors = pixstat.command("export", "stats.json", "--to", "class-weights", *arguments)
    return json.loads(output), errors


LABELS = [label(seed) for seed in range(4)]
BITS = [one > 2 for one in LABELS]
SORTS = {
    "gray": ("png", LABELS, w.png_of),
    "16 bits": ("png", [one.astype("u2") * 9000 for one in LABELS], w.png_of),
    "32 bits in tiles": ("tif", [one.astype("i4") * 70_000 for one in LABELS], lambda a: w.tiff(a, tile=(16, 16))),
    "floats": ("tif", [one.astype("f4") for one in LABELS], w.tiff),
    "0 is nodata": ("tif", LABELS, lambda a: w.tiff(a, nodata="0")),
    "1 bit": ("png", BITS, w.png_of),
    "1 bit, white is zero": ("tif", BITS, lambda a: w.tiff(~a, photometric="miniswhite")),
    "gray and alpha": ("png", LABELS, lambda a: w.png_of(np.dstack([a, w.noise(SIZE) | 128]))),
    "palette": ("png", LABELS, palette),
    "palette BMP": ("bmp", LABELS, lambda a: palette(a, "BMP")),
    "colour": ("png", [COLORS[one] for one in LABELS], w.png_of),
    "colour, interlaced": ("png", [COLORS[one] for one in LABELS], w.interlaced_png),
    "colour in planes": ("tif", [COLORS[one].astype("u2") * 257 for one in LABELS],
                         lambda a: w.tiff(np.moveaxis(a, 2, 0), photometric="rgb", planarconfig="separate")),
}


@pytest.mark.parametrize("sort", SORTS)
def test_every_sort_of_label(pixstat, sort):
    ending, labels, write = SORTS[sort]
    document = pixstat.write(pairs(labels, write, "masks/{}." + ending)).scan("data", "--classes")
    assert only(document)["role"] == "labels"
    assert only(document)["classes"] == counted(labels, labels[0].ndim == 3)
    assert answer(document) == answer(pixstat.scan("data")) and warnings(document) == ["labels"]


def test_labels_without_a_word_beside_gray_photographs(pixstat):
    for i, pixels in enumerate(LABELS):
        pixstat.write({f"data/scene_{i}.png": photo(i, 1), f"data/scene_{i}_m.png": w.png_of(pixels)})
    pixels = [one["pixels"] for one in only(pixstat.scan("data", "--classes"))["classes"]]
    assert pixels == np.bincount(np.ravel(LABELS)).tolist()


def test_nan_is_no_class_and_a_fraction_is_refused(pixstat):
    labels = [np.where(one == 3, np.nan, one).astype("f4") for one in LABELS]
    document = pixstat.write(pairs(labels, w.tiff, "masks/{}.tif")).scan("data", "--classes")
    assert only(document)["classes"] == counted([one[one != 3] for one in LABELS])
    pixstat.write({"data/masks/0.tif": w.tiff(labels[0] / 2)})
    assert "not whole numbers" in pixstat.refusal("data", "--classes")


def test_masks_of_which_some_are_saved_as_rgb(pixstat):
    pixstat.write(pairs(LABELS) | {"data/masks/1.png": w.png_of(np.dstack([LABELS[1]] * 3))})
    assert only(pixstat.scan("data", "--classes"))["classes"] == counted(LABELS)


@pytest.mark.parametrize("sort", ["gray", "32 bits in tiles", "palette", "colour, interlaced"])
@pytest.mark.parametrize("resize, crop", [(20, None), ("131x17", None), (64, "51x60"), (None, 33)])
def test_labels_are_resized_by_nearest(pixstat, sort, resize, crop):
    ending, labels, write = SORTS[sort]
    pixstat.write(pairs(labels, write, "masks/{}." + ending))
    document = pixstat.scan("data", "--classes", *flags(resize=resize, crop=crop, interpolation="lanczos"))
    resized = [preprocessed(Image.fromarray(one), resize, crop, "nearest") for one in labels]
    assert only(document)["classes"] == counted(resized, labels[0].ndim == 3)


def test_padding_is_no_class(pixstat):
    document = pixstat.write(pairs(LABELS)).scan("data", "--classes", "--crop", "40x90")
    assert only(document)["classes"] == counted([one[:, 15:55] for one in LABELS])


def test_a_letterbox_adds_no_class(pixstat):
    document = pixstat.write(pairs(LABELS)).scan("data", "--classes", "--letterbox", 28)
    resized = [preprocessed(Image.fromarray(one), "28x18", None, "nearest") for one in LABELS]
    assert only(document)["classes"] == counted(resized)


@pytest.mark.parametrize("orientation", range(2, 9))
def test_the_crop_is_of_the_upright_label(pixstat, orientation):
    files = {f"masks/{i}.png": w.encode(Image.fromarray(one), "PNG", exif=w.exif(orientation))
             for i, one in enumerate(LABELS)}
    document = pixstat.write(files).scan("masks", "--classes", "--exif", "--resize", "31x20", "--crop", "16x9")
    upright = [ImageOps.exif_transpose(Image.open(pixstat.folder / name)) for name in files]
    assert only(document)["classes"] == counted([preprocessed(one, "31x20", "16x9", "nearest") for one in upright])


def test_labels_that_a_resize_blends_are_not_passed_off(pixstat):
    pixstat.write(pairs([one * 50 for one in LABELS]))
    assert pixstat.scan("data", "--resize", 30)["series"][1]["mean"] == [None]
    for source in (["data", "--input", "masks"], ["data/masks"]):
        arguments = [*source, "--resize", 30, "--histogram"]
        [warning] = pixstat.scan(*arguments)["warnings"]
        document = pixstat.scan(*arguments, *advised(warning)[0])
        assert warning["kind"] == "blended_labels" and warnings(document) == []
        assert np.flatnonzero(document["histogram"]["counts"][0]).tolist() == [0, 50, 100, 150, 200]
    assert warnings(pixstat.scan("data/images", "--resize", 30)) == []


def nnunet(pixstat, names, write=v.nifti_gz):
    volumes = [label(seed, range(4), (6, 30, 40)) for seed in range(3)]
    description = {"channel_names": {"0": "CT"}, "labels": names, "numTraining": 3, "file_ending": ".nii.gz"}
    pixstat.write({"data/dataset.json": json.dumps(description).encode()})
    for i, volume in enumerate(volumes):
        pixstat.write({f"data/imagesTr/case_00{i}_0000.nii.gz": v.nifti_gz(w.noise(volume.T.shape, "i2", i)),
                       f"data/labelsTr/case_00{i}.nii.gz": write(volume.T)})
    return counted(volumes)


@pytest.mark.parametrize("source", ["data", "data/labelsTr"])
def test_nnunet_names_the_classes_of_its_volumes(pixstat, source):
    expected = nnunet(pixstat, {"background": 0, "liver": 1, "whole": [1, 2], "tumour": [2], "ignore": 3})
    series = only(document := pixstat.scan(source, "--classes"))
    assert series["classes"] == [one | {"name": name} for one, name in zip(expected, ["background", "liver", "tumour"])]
    assert series["ignored"] == expected[3] | {"name": "ignore"}
    exported, _ = weights(pixstat, document)
    assert (exported["values"], exported["ignore_index"]) == ([0, 1, 2], 3)


def test_the_summary_speaks_of_samples_only_if_they_have_several_volumes(pixstat):
    nnunet(pixstat, {"background": 0})
    assert pixstat.command("data")[0].startswith("3 volumes with 18 slices.")
    pixstat.write({f"two/imagesTr/case_{i}_000{channel}.nii.gz": v.nifti_gz(w.noise((8, 8, 6), "i2", 2 * i + channel))
                   for i in range(3) for channel in range(2)})
    assert pixstat.command("two/imagesTr")[0].startswith("3 samples in 6 volumes.")


def test_the_decathlon_names_a_class_that_no_scaled_volume_has(pixstat):
    names = {"0": "background", "1": "edema", "4": "cyst"}
    expected = nnunet(pixstat, names, lambda volume: v.nifti_gz(volume * 85, slope=3 / 255))
    document = pixstat.scan("data", "--classes")
    assert [one.pop("name", None) for one in only(document)["classes"]] == ["background", "edema", None, None]
    assert only(document)["classes"] == expected and "4 (cyst)" in said(document, "missing_classes")


def test_arrays_of_labels(pixstat):
    images = w.noise((4, *SIZE, 3))
    pixstat.write({"a.npz": w.npz(images=images, others=images, masks=np.array(LABELS, "i8"))})
    assert only(pixstat.scan("a.npz", "--classes", "--key", "images"))["classes"] == counted(LABELS)
    with h5py.File(pixstat.folder / "a.h5", "w") as file:
        file["images"] = images
        file.create_dataset("masks", (4, *SIZE), "u1", chunks=(1, 16, 16))[:3] = LABELS[:3]
    assert only(pixstat.scan("a.h5", "--classes"))["classes"] == counted([*LABELS[:3], 0 * LABELS[3]])


def test_the_own_labels_of_ome_zarr(pixstat):
    def add(group, array):
        group["0"] = array
        group.attrs["multiscales"] = [{"axes": list("cyx"[-array.ndim:]), "datasets": [{"path": "0"}]}]

    add(store := zarr.open_group(str(pixstat.folder / "a.zarr")), w.noise((2, *SIZE), "u2"))
    add(store.create_group("labels/cells"), LABELS[0])
    document = pixstat.scan("a.zarr", "--classes")
    assert only(document)["classes"] == counted(LABELS[:1]) and answer(document) == answer(pixstat.scan("a.zarr"))


TRAIN, VAL = [label(seed) for seed in range(6)], [label(seed, [0, 1, 2, 7]) for seed in range(6, 9)]
SPLIT = pairs(TRAIN, folder="data/train") | pairs(VAL, first=6, folder="data/val")


def test_the_chosen_split_and_what_each_lacks(pixstat):
    document = pixstat.write(SPLIT | {"data/test/images/9.png": photo(9)}).scan("data", "--classes")
    assert only(document)["classes"] == counted(TRAIN)
    assert [one["value"] for one in only(document)["missing_classes"]] == [7]
    assert said(document, "missing_classes") == "in masks, train lacks 7, and val lacks 3, 4"
    pixstat.write({"stats.json": json.dumps(document).encode()})
    for split, labels in [("val", VAL), ("all", TRAIN + VAL), ("test", [])]:
        chosen = json.loads(pixstat.command("export", "stats.json", "--document", "--split", split)[0])
        assert only(chosen)["classes"] == counted(labels)
        assert chosen["series"] == pixstat.scan("data", "--classes", "--split", split)["series"]


@pytest.mark.parametrize("split, labels", [("train", TRAIN), ("val", VAL)])
def test_weights(pixstat, split, labels):
    exported, errors = weights(pixstat, pixstat.write(SPLIT).scan("data", "--classes"), "--split", split)
    assert exported["values"] == [0, 1, 2, 3, 4, 7] and "the weight 0" in errors and "not numbered" in errors
    each = np.array([np.bincount(one.ravel(), minlength=8)[exported["values"]] for one in labels])
    there = each.any(0)
    pixels, images = each.sum(0)[there], (each > 0).sum(0)[there]
    frequency = pixels / (images * np.prod(SIZE))
    for key, expected in [("inverse_frequency", pixels.mean() / pixels),
                          ("median_frequency", np.median(frequency) / frequency)]:
        np.testing.assert_allclose(np.array(exported[key])[there], expected, rtol=1e-14)
        assert not np.array(exported[key])[~there].any()


def test_weights_need_classes(pixstat):
    pixstat.write(SPLIT).saved("stats.json", "data")
    assert "--classes" in pixstat.command("export", "stats.json", "--to", "class-weights", code=1)[1]


def test_shards_a_pipe_and_the_cache_agree(pixstat):
    project = b"classes: {names: [sky, road], ignore: 2}"
    scan = ["data", "--classes", "--config=p.yaml"]
    expected = only(pixstat.write(SPLIT | {"p.yaml": project}).scan(*scan))
    assert expected["ignored"]["value"] == 2
    shards = [pixstat.saved(f"{i}.json", *scan, "--shard", f"{i}/5") for i in range(5)]
    assert only(pixstat.merge(*shards)) == expected
    archive = w.tar({name.removeprefix("data/"): content for name, content in SPLIT.items()})
    assert only(pixstat.scan("-", *scan[1:], stdin=archive)) == expected
    for source in ("data", "a.tar"):
        pixstat.write({"a.tar": archive}).scan(source, "--cache", "cache")
        for _ in range(2):
            assert only(pixstat.scan(source, *scan[1:], "--cache", "cache"))["classes"] == expected["classes"]


def test_a_sample_has_as_many_labels_as_images(pixstat):
    document = pixstat.write(pairs([LABELS[0]] * 40)).scan("data", "--classes", "--sample", 25)
    assert only(document)["classes"] == counted([LABELS[0]] * 25)


VOID = [label(seed, [0, 1, 2, 15, 255]) for seed in range(4)]


def test_voc_has_its_void_apart_and_its_objects_too(pixstat):
    objects = pairs(LABELS, palette, "SegmentationObject/{}.png")
    document = pixstat.write(pairs(VOID, palette, "SegmentationClass/{}.png") | objects).scan("data", "--classes")
    series = with_classes(document)
    assert [*series["SegmentationClass"]["classes"], series["SegmentationClass"]["ignored"]] == counted(VOID)
    assert series["SegmentationObject"]["classes"] == counted(LABELS)
    assert weights(pixstat, document)[0]["ignore_index"] == 255
    assert weights(pixstat, document, "--input", "SegmentationObject")[0]["values"] == [0, 1, 2, 3, 4]


def test_an_undeclared_255_is_a_class_and_earns_a_warning(pixstat):
    document = pixstat.write(pairs(VOID)).scan("data", "--classes")
    assert only(document)["classes"] == counted(VOID) and "ignore: 255" in said(document, "doubtful_classes")
    assert "ignore: 255" in weights(pixstat, document)[1]
    document = pixstat.scan("data", "--classes", "--project", "classes: {ignore: 255}")
    assert only(document)["ignored"] == counted(VOID)[-1] and warnings(document) == ["labels"]


def test_255_beside_nothing_but_0_is_the_object(pixstat):
    labels = [one.astype("u1") * 255 for one in BITS]
    document = pixstat.write(pairs(labels, name="ann_dir/{}.png")).scan("data", "--classes")
    assert only(document)["classes"] == counted(labels) and warnings(document) == ["labels"]


def instances(seed):
    return np.arange(23 * 18).reshape(23, 18).repeat(2, 0).repeat(4, 1)[:45, :70].astype("u2") * 5 + 3000 * seed


def test_instances_are_refused_and_the_classes_beside_them_are_kept(pixstat):
    for i, ids in enumerate(LABELS):
        place = f"{('ulm', 'bonn')[i % 2]}/{('ulm', 'bonn')[i % 2]}_00000{i}_000019"
        pixstat.write({f"data/leftImg8bit/{place}_leftImg8bit.png": photo(i),
                       f"data/gtFine/{place}_gtFine_labelIds.png": w.png_of(ids),
                       f"data/gtFine/{place}_gtFine_color.png": w.png_of(COLORS[ids]),
                       f"data/gtFine/{place}_gtFine_instanceIds.png": w.png_of(instances(i))})
    assert "gtFine/*_labelIds.png" in pixstat.scan("data")["summary"]
    pixstat.command("init", "data", "-o", "p.yaml")
    for project in ([], ["--config", "p.yaml"]):
        document = pixstat.scan("data", "--classes", *project)
        classes = {name: series["classes"] for name, series in with_classes(document).items()}
        assert classes == {"labelIds": counted(LABELS), "color": counted([COLORS[one] for one in LABELS], True)}
        assert "instanceIds has no classes: it has more than 1,024 different values" in said(document, "no_classes")
        assert weights(pixstat, document)[0]["series"] == "labelIds"
    assert "instance maps" in pixstat.refusal("data", "--classes", "--exclude=*color*", "--exclude=*labelIds*")


def test_the_labels_of_several_defects_are_one_series(pixstat):
    for i, pixels in enumerate(labels := [label(seed) for seed in range(8)]):
        place = f"{('cut', 'hole')[i // 4]}/00{i % 4}"
        pixstat.write({f"data/test/{place}.png": photo(i), f"data/ground_truth/{place}_mask.png": w.png_of(pixels)})
    assert only(pixstat.scan("data", "--classes"))["classes"] == counted(labels)


@pytest.mark.parametrize("channels", [1, 3])
def test_photographs_have_no_classes(pixstat, channels):
    pixstat.write({f"data/{animal}/{i}.png": photo(i, channels) for i, animal in enumerate(["cat", "dog"] * 2)})
    pixstat.write({f"data/maps/{i}.tif": w.tiff(one.astype("u2")) for i, one in enumerate(LABELS, 100)})
    assert "there are no labels in data" in pixstat.refusal("data", "--classes")


@pytest.mark.parametrize("folder, labels", [("tiles", LABELS), ("masks", w.noise((2, *SIZE)) % 150)])
def test_a_folder_of_masks_alone(pixstat, folder, labels):
    pixstat.write({f"{folder}/{i}.png": w.png_of(one) for i, one in enumerate(labels)})
    document = pixstat.scan(folder, "--classes")
    assert only(document)["classes"] == counted(labels)
    assert len(weights(pixstat, document)[0]["median_frequency"]) == len(np.unique(labels))


def test_a_damaged_label_is_named(pixstat):
    document = pixstat.write(pairs(LABELS) | {"data/masks/3.png": w.png_of(LABELS[3])[:-40]}).scan("data", "--classes")
    assert only(document)["classes"] == counted(LABELS[:3]) and "masks/3.png" in said(document, "unread_labels")


def test_the_project_file_names_colours(pixstat):
    colors = np.uint8([[0, 0, 0], [128, 64, 128], [255, 0, 0], [0, 0, 9], [1, 1, 1]])
    project = 'classes:\n  names: {"128,64,128": road, "#ff0000": person}\n  ignore: black\n'
    pixstat.write(pairs([colors[one] for one in LABELS]) | {"data/pixstat.yaml": project.encode()})
    series = only(pixstat.scan("data", "--classes"))
    assert [one.get("name") for one in series["classes"]] == [None, None, "road", "person"]
    assert series["ignored"]["value"] == [0, 0, 0]


def test_foreground_heeds_the_project_files_ignore_label(pixstat):
    document = pixstat.write(pairs(LABELS)).scan("data", "--foreground", "--classes", "--project=classes: {ignore: 2}")
    assert document["count"][0] == np.isin(LABELS, [1, 3, 4]).sum()
    assert only(document)["ignored"] == counted(LABELS)[2]


@pytest.mark.parametrize("text, fault", [
    ("classes: true", "belongs under the key options"),
    ("classes: {name: [a]}", "did you mean names?"),
    ("classes: {names: {road: 1}}", "not 'road'"),
    ("classes: {names: road}", "a list of names"),
    ("classes: {names: {1: a, 01: b}}", "two names"),
    ("classes: {ignore: [0, 1, 255]}", "one number"),
])
def test_faults_in_the_section(pixstat, text, fault):
    message = pixstat.write(pairs(LABELS) | {"data/pixstat.yaml": text.encode()}).refusal("data")
    assert "line 1" in message and fault in message


def test_the_table(pixstat):
    project = 'classes: {names: {0: sky, 1: "a\\eb", 9: bus}, ignore: 4}'
    table = pixstat.write(pairs(LABELS)).command("data", "--classes", "--project", project)[0]
    pixels, images = np.bincount(np.ravel(LABELS)), sum(0 in one for one in LABELS)
    row = ["0", "sky", f"{pixels[0]:,}", f"{pixels[0] / pixels[:4].sum():.2%}", str(images)]
    assert row in map(str.split, table.splitlines())
    assert f"Ignored: 4, with {pixels[4]:,} pixels" in table and "Missing: 9 (bus)." in table and "\x1b" not in table
