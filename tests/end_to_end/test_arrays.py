import gzip
import itertools
import re

import numpy as np
import pytest
import writers as w
from expected import advised, answer, assert_is_of, pillow, problems, warnings

STACK = w.noise((5, 6, 7, 3))


@pytest.mark.parametrize("dtype", "u1 i1 <u2 >i2 >u4 <i4 <f2 >f4 <f8".split())
def test_every_type(pixstat, dtype):
    stack = w.noise((5, 6, 7, 2), dtype)
    assert_is_of(pixstat.one(w.npy(stack)), *stack)


def test_the_line_to_paste_has_digits_enough_for_its_std(pixstat):
    pixstat.write({"far.npy": w.npy(np.array([1e9 + 0.25, 1e9 + 0.75]).reshape(1, 2, 1))})
    assert "Normalize(mean=[1000000000.5], std=[0.25])" in pixstat.command("far.npy")[0]


def test_booleans_are_black_and_white(pixstat):
    stack = w.noise((5, 6, 7), "?")
    assert_is_of(pixstat.one(w.npy(stack)), *(stack * np.uint8(255)))


@pytest.mark.parametrize("shape", [(5, 6, 7), (1, 6, 7), (5, 6, 7, 1), (2, 20, 20, 13), (2, 5, 5, 40), (1, 9, 8, 30)])
def test_stacks(pixstat, shape):
    assert_is_of(pixstat.one(w.npy(w.noise(shape))), *w.noise(shape))


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_one_image(pixstat, channels):
    image = w.noise((6, 7, channels))
    assert_is_of(pixstat.one(w.npy(image)), image)
    assert_is_of(pixstat.one(w.npy(image.transpose(2, 0, 1)), "--channels-first"), image)


def test_layout_and_container_change_neither_numbers_nor_fingerprint(pixstat):
    stack = w.noise((5, 6, 7, 3), "i2")
    first = stack.transpose(0, 3, 1, 2)
    expected = answer(pixstat.one(w.npy(stack)))
    for content in (w.npy(stack.astype(">i2")), w.npy(np.asfortranarray(stack)), w.npz(x=stack), w.idx(stack)):
        assert answer(pixstat.one(content)) == answer(pixstat.scan("-", stdin=content)) == expected
    for array in (np.ascontiguousarray(first), np.asfortranarray(first)):
        assert answer(pixstat.one(w.npy(array), "--channels-first")) == expected
    assert answer(pixstat.write({f"d/{i}.npy": w.npy(image) for i, image in enumerate(stack)}).scan("d")) == expected


@pytest.mark.parametrize(
    "shape",
    [(5, 3, 32, 32), (1, 3, 32, 32), (5, 13, 32, 32), (1, 13, 32, 32), (5, 28, 28, 28), (3, 32, 32), (64, 64, 13)],
)
def test_an_ambiguous_shape_gets_a_message(pixstat, shape):
    assert f"x.npy has the shape {shape}" in pixstat.write({"x.npy": w.npy(w.noise(shape))}).refusal()


def test_an_axis_of_one_tells_a_hyperspectral_scene_from_a_stack(pixstat):
    scene = w.noise((64, 64, 80))
    assert "--axes HWC" in pixstat.write({"scene.npy": w.npy(scene)}).refusal()
    assert_is_of(pixstat.one(w.npy(scene[..., None])), *scene)


def test_npz_takes_its_only_images_or_the_key(pixstat):
    assert_is_of(pixstat.one(w.npz(labels=w.noise((5, 1)), images=STACK), name="one.npz"), *STACK)
    pixstat.write({"two.npz": w.npz(train=STACK, val=STACK[:2], y=w.noise((5,)))})
    assert_is_of(pixstat.scan("two.npz"), *STACK)
    pixstat.write({"numbered.npz": w.npz(arr_0=STACK, arr_1=STACK[:2])})
    for key, shape in {"arr_0": (5, 6, 7, 3), "arr_1": (2, 6, 7, 3)}.items():
        assert f"--key {key}  # the array of the shape {shape}" in pixstat.refusal("numbered.npz")
    assert_is_of(pixstat.scan("two.npz", "--key", "val"), *STACK[:2])
    assert "no array 'test'; the arrays are train, val" in pixstat.refusal("two.npz", "--key", "test")


def test_labels_tables_and_pickles_are_skipped(pixstat):
    others = {"y.npy": w.noise((5,), "i8"), "names.npy": np.array([{}, 1]), "features.npy": w.noise((20, 20), "f4")}
    document = pixstat.write({name: w.npy(array) for name, array in {**others, "x.npy": STACK}.items()}).scan()
    assert_is_of(document, *STACK)
    assert (document["images"]["skipped"], warnings(document)) == (3, ["flat_arrays"])


def test_arrays_beside_images_are_skipped_in_a_folder_and_in_an_archive(pixstat):
    files = {"a.npy": w.npy(STACK[0]), "a.png": w.png(), "b.npy": w.npy(w.noise((3, 8, 8))), "more/c.npy": w.npy(STACK)}
    pixstat.write({f"d/{name}": content for name, content in files.items()}).write({"d.tar": w.tar(files)})
    for source in ("d", "d.tar"):
        document = pixstat.scan(source)
        assert_is_of(document, pillow(w.png()), *STACK)
        assert (document["images"]["skipped"], warnings(document)) == (2, ["arrays_skipped"])
        assert_is_of(pixstat.scan(source, "--include", "a.npy"), STACK[0])


def test_a_cut_stack_fails_and_a_cut_image_costs_itself(pixstat):
    pixstat.write({"a.npy": w.npy(STACK), "b.npy": w.npy(STACK[0])[:-1], "c.npy": w.npy(STACK.astype("c8"))})
    assert problems(pixstat.scan()) == {"b.npy": "truncated", "c.npy": "unsupported"}
    assert "a.npy is cut short" in pixstat.write({"a.npy": w.npy(STACK)[:-1]}).refusal()
    assert "a.npy holds more" in pixstat.write({"a.npy": w.npy(STACK) * 2}).refusal()


def test_mnist(pixstat):
    images = w.noise((9, 28, 28))
    pixstat.write({"train-images-idx3-ubyte.gz": gzip.compress(w.idx(images[:6]))})
    pixstat.write({"t10k-images.idx3-ubyte": w.idx(images[6:]), "train-labels-idx1-ubyte": w.idx(w.noise((6,)))})
    assert_is_of(pixstat.scan(".", "--split=all"), *images)
    assert_is_of(pixstat.scan(), *images[:6])
    assert_is_of(pixstat.write({"train-images-idx3-ubyte": w.idx(images[:6])}).scan(".", "--split=all"), *images)
    assert "t10k" in pixstat.write({"t10k-images.idx3-ubyte": w.idx(images)[:-1]}).refusal()


@pytest.mark.parametrize("name, labels", [("data_batch_1.bin", [9]), ("train.bin", [19, 99])])
def test_cifar(pixstat, name, labels):
    images = w.noise((3, 32, 32, 3))
    batch = w.cifar(images, labels)
    pixstat.write({"c.tar.gz": gzip.compress(w.tar({f"c/{name}": batch, "c/batches.meta.txt": b"cat"}))})
    assert_is_of(pixstat.scan("c.tar.gz"), *images)
    assert answer(pixstat.one(batch, name=name)) == answer(pixstat.one(w.npy(images)))
    assert f"{name} is cut short" in pixstat.write({name: batch[:-1]}).refusal(name)


def test_what_only_looks_like_cifar(pixstat):
    document = pixstat.write({"a.png": w.png(), "train.bin": b"tokens" * 9000, "data_batch_1": b"\x80\x02}."}).scan()
    assert (document["images"]["skipped"], problems(document)) == (1, {"data_batch_1": "unsupported"})


def as_images(array, axes):
    """For each index along N, an image whose rows are those of all its slices."""
    full = array.reshape(array.shape + (1,) * (6 - len(axes)))
    axes += "".join(letter for letter in "NTZHWC" if letter not in axes)
    full = full.transpose([axes.index(letter) for letter in "NTZHWC"])
    return full.reshape(full.shape[0], -1, *full.shape[-2:])


def blobs(shape):
    labels = np.zeros(shape, "u1")
    labels[..., 4:14, 6:18] = 1
    return labels


@pytest.mark.parametrize("axes", [*map("".join, itertools.permutations("NCHW")), "WH", "HWZ", "ZCHW", "CTWNZH"])
def test_any_order_of_axes(pixstat, axes):
    array = w.noise([dict(N=4, T=2, Z=5, C=3, H=6, W=7)[letter] for letter in axes], "i2")
    images = as_images(array, axes)
    document = pixstat.one(w.npy(array), "--axes", axes)
    assert_is_of(document, *images)
    assert answer(pixstat.one(w.npy(np.asfortranarray(array.astype(">i2"))), "--axes", axes)) == answer(document)
    assert answer(pixstat.one(w.npy(images), "--axes", "NHWC")) == answer(document)
    if len(axes) <= 4:
        assert answer(pixstat.scan("-", "--axes", axes, stdin=w.idx(array))) == answer(document)


def test_a_large_volume_is_not_held_in_memory(pixstat):
    volume = np.lib.format.open_memmap(pixstat.folder / "v.npy", "w+", "u1", (300, 1000, 1000))
    volume[-1] = 255
    volume.flush()
    document = pixstat.scan("v.npy", "--axes", "ZHW", memory_mb=200)
    assert (document["mean"], document["count"], document["images"]["used"]) == ([1 / 300], [volume.size], 1)


@pytest.mark.parametrize("shape", [(6, 48, 64), (48, 64, 6), (3, 9, 9), (6, 10, 8, 8), (2, 3, 4, 5, 3)])
def test_each_reading_that_a_refusal_offers_works(pixstat, shape):
    array = w.noise(shape)
    offered = re.findall(r"--axes (\w+)", pixstat.write({"d/tile_07.npy": w.npy(array)}).refusal("d"))
    assert len(offered) > 1
    for axes in offered:
        assert_is_of(pixstat.scan("d", "--axes", axes), *as_images(array, axes))


def test_slices_need_their_axes(pixstat):
    slices = w.noise((3, 20, 30))
    pixstat.write({f"d/{i}.npy": w.npy(one) for i, one in enumerate(slices)})
    assert "--axes HW  # 1 image of 20 x 30" in pixstat.write({"d/y.npy": w.npy(np.arange(3))}).refusal("d")
    assert_is_of(pixstat.scan("d", "--axes", "HW"), *slices)
    assert "axes, CHW, names 3 axes; 3 files" in (refusal := pixstat.refusal("d", "--axes", "CHW"))
    assert "--axes HW  # 1 image of 20 x 30" in refusal
    photo = w.noise((20, 30), seed=1)
    assert pixstat.write({"e/a.png": w.png_of(photo)}).scan()["warnings"][0]["options"] == {"axes": "HW"}
    assert_is_of(pixstat.scan(".", "--axes", "HW"), photo, *slices)


@pytest.mark.parametrize("write", [w.npy, lambda x: w.npy(np.asfortranarray(x)), w.idx, lambda x: w.npz(images=x)])
def test_flat_rows(pixstat, write):
    rows = w.noise((20, 192))
    offered = re.findall(r"--shape (\w+) --axes (\w+)", pixstat.write({"rows": write(rows)}).refusal("rows"))
    assert offered == [("3x8x8", "CHW"), ("8x8x3", "HWC")]
    for shape, axes in offered:
        images = as_images(rows.reshape(20, *map(int, shape.split("x"))), "N" + axes)
        assert_is_of(pixstat.scan("rows", "--shape", shape, "--axes", axes), *images)
        assert_is_of(pixstat.scan("rows", "--shape", shape), *images)
    assert "needs rows of 100 values" in pixstat.refusal("rows", "--shape", "10x10")


def test_raw_bytes(pixstat):
    images = STACK.copy()
    images[0, 0, 0] = 0x1F, 0x8B, 8  # As gzip begins.
    files = {"a.RAW": images[:2].tobytes(), "b.dat.gz": gzip.compress(images[2:].tobytes()), "y.bin": bytes(5)}
    pixstat.write({f"d/{name}": content for name, content in files.items()}).write({"d.tar": w.tar(files)})
    for source in ("d", "d.tar"):
        assert_is_of(pixstat.scan(source, "--shape", "6x7x3"), *images)
        assert "no images" in pixstat.refusal(source)
        assert "252 bytes, which is not a multiple of the 25" in pixstat.refusal(source, "--shape", "5x5")
    assert_is_of(pixstat.scan("-", "--shape", "6x7x3", "--axes", "NHWC", stdin=STACK.tobytes()), *STACK)


@pytest.mark.parametrize("wide, narrow", [("<i8", "i4"), (">i8", "i4"), ("<u8", "u4")])
def test_wide_integers_count_exactly_or_not_at_all(pixstat, wide, narrow):
    stack = w.noise((5, 6, 7), narrow)
    stored = stack.astype(wide)
    stored[4, 5, 6] = np.iinfo(narrow).max + 1
    document = pixstat.one(w.npy(stored))
    assert_is_of(document, *stack[:4])
    assert problems(document) == {"image/4": "unsupported"}


@pytest.mark.parametrize("keys", [("image", "label"), ("seg", "img"), ("Image", "y")])
def test_slices_with_their_labels(pixstat, keys):
    slices, label = w.noise((3, 20, 30), "f4"), blobs((20, 30))
    for i, one in enumerate(slices):
        pixstat.write({f"case{i}.npz": w.npz(**{key: one if key[0] in "iI" else label for key in keys})})
    document = pixstat.scan(".", "--strict")
    assert_is_of(document, *slices)
    assert "label_arrays" not in warnings(document)
    for flags in ([], ["--key", next(key for key in keys if key[0] in "iI")]):
        assert_is_of(pixstat.scan(".", "--foreground", *flags), *slices[:, 4:14, 6:18])


@pytest.mark.parametrize("axes, flags", [("NHWC", []), ("NCHW", ["--axes", "NCHW"]), ("NCHW", ["--channels-first"])])
def test_stacks_with_their_masks(pixstat, axes, flags):
    images, masks = w.noise((4, 20, 30, 3)), blobs((4, 20, 30)).astype("i8")
    stored = images.transpose(["NHWC".index(letter) for letter in axes])
    pixstat.write({"d/images.npy": w.npy(stored), "d/masks.npy": w.npy(masks), "s.npz": w.npz(x=stored, y=masks)})
    for source in ("d", "s.npz"):
        assert_is_of(pixstat.scan(source, *flags), *images)
        assert_is_of(pixstat.scan(source, "--foreground", *flags), *images[:, 4:14, 6:18])


def test_class_labels_are_skipped_and_label_maps_never_count_for_their_images(pixstat):
    images, one_hot = w.noise((20, 6, 7, 3)), np.eye(20, dtype="f4")
    pixstat.write({"d/x.npy": w.npy(images), "d/y.npy": w.npy(one_hot), "s.npz": w.npz(labels=one_hot, x=images)})
    for source in ("d", "s.npz"):
        document = pixstat.scan(source)
        assert_is_of(document, *images)
        assert warnings(document) == []
    for arrays in ({"ct": one_hot * 2 + 1, "mask": blobs((20, 20))}, {"mask": blobs((20, 20)), "ct": one_hot * 2 + 1}):
        assert "--axes HW" in pixstat.write({"c.npz": w.npz(**arrays)}).refusal("c.npz")


def test_a_label_array_that_counts_earns_a_warning(pixstat):
    images = w.noise((4, 20, 30, 3))
    assert "label_arrays" in warnings(pixstat.one(w.npz(input=images, target=images[::-1]), name="s.npz"))
    assert_is_of(pixstat.scan("s.npz", "--key", "input"), *images)


def test_cellpose_s_pickles_earn_no_warning(pixstat):
    pickle = w.npy(np.array({"masks": 1}))
    assert warnings(pixstat.write({"a.png": w.png(), "a_seg.npy": pickle, "more/b_seg.npy": pickle}).scan()) == []


@pytest.mark.parametrize("other, counted", [("a.psd", 6), ("a.png", 1)])
def test_only_images_with_a_decoder_displace_arrays(pixstat, other, counted):
    files = {f"a/{other}": b"damaged", "a/x.npy": w.npy(STACK), "b/x.npy": w.npy(STACK[:1])}
    pixstat.write({f"d/{name}": content for name, content in files.items()}).write({"d.tar": w.tar(files)})
    assert pixstat.scan("d")["images"]["used"] == pixstat.scan("d.tar")["images"]["used"] == counted


def test_the_advice_for_arrays_beside_images_works(pixstat):
    [warning] = pixstat.write({"a.png": w.png(), "x.NPY.gz": gzip.compress(w.npy(STACK))}).scan()["warnings"]
    assert_is_of(pixstat.scan(".", *advised(warning)[0]), *STACK)
