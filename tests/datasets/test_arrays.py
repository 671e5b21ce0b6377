import gzip

import numpy as np
import pytest
import writers as w
from expected import answer, assert_is_of, pillow, problems, warnings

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


def test_a_stack_that_may_be_a_hyperspectral_scene_earns_a_warning(pixstat):
    scene = w.noise((64, 64, 80))
    assert warnings(pixstat.one(w.npy(scene))) == ["gray_stack"]
    assert warnings(pixstat.one(w.npy(scene[None]))) == warnings(pixstat.one(w.npy(scene[..., None]))) == []


def test_npz_takes_its_only_images_or_the_key(pixstat):
    assert_is_of(pixstat.one(w.npz(labels=w.noise((5, 1)), images=STACK), name="one.npz"), *STACK)
    pixstat.write({"two.npz": w.npz(train=STACK, val=STACK[:2], y=w.noise((5,)))})
    assert "--key: train (5, 6, 7, 3), val (2, 6, 7, 3)" in pixstat.refusal("two.npz")
    assert_is_of(pixstat.scan("two.npz", "--key", "val"), *STACK[:2])
    assert "has no array 'test'; it holds train" in pixstat.refusal("two.npz", "--key", "test")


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
    pixstat.write({"a.npy": w.npy(STACK), "b.npy": w.npy(STACK[0])[:-1], "c.npy": w.npy(STACK.astype("i8"))})
    assert problems(pixstat.scan()) == {"b.npy": "truncated", "c.npy": "unsupported"}
    assert "a.npy is cut short" in pixstat.write({"a.npy": w.npy(STACK)[:-1]}).refusal()
    assert "a.npy holds more" in pixstat.write({"a.npy": w.npy(STACK) * 2}).refusal()


def test_mnist(pixstat):
    images = w.noise((9, 28, 28))
    pixstat.write({"train-images-idx3-ubyte.gz": gzip.compress(w.idx(images[:6]))})
    pixstat.write({"t10k-images.idx3-ubyte": w.idx(images[6:]), "train-labels-idx1-ubyte": w.idx(w.noise((6,)))})
    assert_is_of(pixstat.scan(), *images)
    assert_is_of(pixstat.scan(".", "--include", "train-*"), *images[:6])
    assert warnings(pixstat.write({"train-images-idx3-ubyte": w.idx(images[:6])}).scan()) == ["unpacked_copy"]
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
    document = pixstat.write({"a.png": w.png(), "train.bin": b"tokens" * 9000, "data_batch_1": b"\x80\x02}"}).scan()
    assert (document["images"]["skipped"], problems(document)) == (1, {"data_batch_1": "unsupported"})
