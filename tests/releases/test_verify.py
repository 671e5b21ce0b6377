import json

import numpy as np
import pytest
from models import IMAGENET, MEAN, STD, document, safetensors, write

CLIP = [0.48145466, 0.4578275, 0.40821073], [0.26862954, 0.26130258, 0.27577711]


def typed(mean, std):
    return "--mean", ",".join(map(str, mean)), "--std", ",".join(map(str, std))


@pytest.mark.parametrize(
    "mean, std, kinds",
    [
        (MEAN + 0.0099 * STD, STD * 0.9901, ""),
        (MEAN.round(3), STD.round(3), ""),
        (MEAN + 0.0101 * STD, STD, "different"),
        (MEAN, STD * 1.0101, "different"),
        (MEAN.round(2), STD.round(2), "different"),
        (MEAN[::-1], STD[::-1], "channel_order"),
        (MEAN[::-1].round(2), STD[::-1].round(2), "channel_order"),
        ((MEAN * 255).round(), (STD * 255).round(), "units"),
        (MEAN * 255, STD, "units"),
        (MEAN / 255, STD / 255, "scaled_twice"),
        (MEAN, (STD**2).round(3), "variance_as_std"),
        (MEAN, STD**0.5, "variance_as_std"),
        (MEAN[::-1], STD, "channel_order"),
        (STD, MEAN, "swapped"),
        ([0.4914, 0.4822, 0.4465], [0.2023, 0.1994, 0.2010], "mean_of_image_stds"),
        (MEAN[::-1] * 255, (STD[::-1] * 255) ** 2, "channel_order units variance_as_std"),
        (MEAN + 0.1, STD**2, "different variance_as_std"),
        (*IMAGENET.values(), "preset"),
        (*CLIP, "preset"),
        ([0.5], [0.5], "preset"),
        ([103.53, 116.28, 123.675], [57.375, 57.12, 58.395], "preset channel_order units"),
        (MEAN, [1], ""),
        (MEAN[::-1], [1, 1, 1], "channel_order"),
        ([0.4734], [0.2516], ""),  # Of all channels' values together.
        ([0.4734] * 3, STD, ""),
        ([0.4914], [0.247], "different"),  # Red's alone.
        (MEAN, MEAN, "mean_as_std"),
        (MEAN * 255, MEAN * 255, "mean_as_std units"),
        (IMAGENET["mean"], IMAGENET["mean"], "mean_as_std preset"),
        (IMAGENET["std"], IMAGENET["mean"], "preset swapped"),
        (MEAN, IMAGENET["std"], "preset"),
        (CLIP[0], IMAGENET["std"], "preset different"),
        ([103.53, 116.28, 123.675], [1], "preset channel_order units"),
        ([0.1, 0.2, 0.3], [0.9, 0.8, 0.7], "different"),
        ([0.5, 0.5], [0.2, 0.2], "different"),
    ],
)
def test_the_mistake_is_named(pixstat, mean, std, kinds):
    assert pixstat.findings(*typed(mean, std)) == set(kinds.split())


def test_allowing_one_mistake_hides_no_other(pixstat):
    arguments = typed(MEAN + 0.02 * STD, STD**2)
    assert pixstat.findings(*arguments) == {"variance_as_std"}
    assert pixstat.findings(*arguments, "--allow", "variance_as_std") == {"different"}
    assert "fine-tuning" in pixstat("verify", *typed(*CLIP), "--against", "doc.json", "--allow", "preset")


def test_allowing_a_preset_allows_only_one_in_the_right_units(pixstat):
    deep = document("deep.json", [30000] * 3, [9000] * 3, dtype="uint16", scale=1)
    assert pixstat.findings(*typed(*CLIP), "--allow", "preset", against=deep) == {"units"}
    write("m/preprocessor_config.json", {"image_mean": CLIP[0], "image_std": CLIP[1]})
    assert pixstat.findings("m", "--allow", "preset") == set()
    write("m/processor_config.json", {"image_processor": {"image_mean": 0.5, "image_std": 0.5}})
    assert pixstat.findings("m", "--allow", "preset") == {"different"}


def test_numbers_as_people_type_them(pixstat):
    name = document("signed.json", [-1, -2], [3, 4], dtype="int16", scale=1)
    assert pixstat.findings("--mean", "-1", "-2", "--std", "[3,", "4]", against=name) == set()
    pixstat("verify", "--mean", "0.5", "--against", name, code=2)


@pytest.mark.parametrize(
    "config, factor, kinds",
    [
        ({}, 1, ""),
        ({"do_rescale": False}, 255, ""),
        ({"rescale_factor": 1 / 127.5}, 2, ""),
        ({"do_rescale": False}, 1, "units"),
        ({"rescale_factor": 1 / 255**2}, 1, "scaled_twice"),
        ({"do_normalize": False}, 1, "missing"),
        ({"image_processor_type": "EfficientNetImageProcessor"}, 1, "different"),
    ],
)
def test_a_processors_own_settings_count(pixstat, config, factor, kinds):
    write("m/preprocessor_config.json", {**config, "image_mean": list(MEAN * factor), "image_std": list(STD * factor)})
    assert pixstat.findings("m") == set(kinds.split())


def test_far_from_zero_the_std_still_sets_the_tolerance(pixstat):
    name = document("far.json", [1e9], [1], dtype="float64", scale=1)
    assert pixstat.findings(*typed([1e9 + 0.005], [1]), against=name) == set()
    assert pixstat.findings(*typed([1e9 + 900], [1]), against=name) == {"different"}


def test_a_video_processor_counts(pixstat):
    write("m/video_preprocessor_config.json", {"image_mean": 0.5, "image_std": 0.5})
    assert pixstat.findings("m") == {"preset"}


def test_gray_may_be_stated_three_times(pixstat):
    name = document("gray.json", [0.1307], [0.3081])
    assert pixstat.findings(*typed(np.full(3, 0.1307), [0.3081]), against=name) == set()


@pytest.mark.parametrize("mean, std, subject", [(MEAN + 0.1, STD, "the mean is"), (MEAN, STD * 1.3, "the std is")])
def test_findings_are_a_small_table_that_names_the_wrong_half(pixstat, mean, std, subject):
    lines = pixstat("verify", *typed(mean, std), "--against", "doc.json", code=1).splitlines()
    assert lines[0].split() == ["finding", "cause"] and subject in lines[1] and max(map(len, lines)) <= 100
    rows = [[float(cell) for cell in line.split()[1:]] for line in lines[-3:]]
    np.testing.assert_allclose(rows, np.transpose([mean, MEAN, std, STD]), rtol=1e-5)


def test_numbers_that_only_centre_are_said_to(pixstat):
    assert "only centred" in pixstat("verify", *typed(MEAN, [1]), "--against", "doc.json")


def photographs(name, count, seed, shift=0):
    """Images that differ from each other about as much as their pixels do."""
    random = np.random.default_rng(seed)
    pixels = random.normal(120 + shift, 30, (count, 1, 1, 3)) + random.normal(0, 40, (count, 8, 8, 3))
    np.save(name, pixels.clip(0, 255).astype("u1"))
    return name


def test_other_images_are_allowed_their_sampling_error(pixstat):
    pixstat(photographs("train.npy", 5000, 0), "-o", "train.json")
    write("m/model.safetensors", safetensors())
    write("m/preprocessor_config.json", {})
    pixstat("attach", "train.json", "m", "--force")
    # By chance, the first of these draws lies 3.9 standard errors out.
    alarms = [seed for seed in range(1, 21) if pixstat.findings("m", against=photographs("new.npy", 200, seed))]
    assert len(alarms) <= 1
    assert "sampling error of 200 images" in pixstat("verify", "m", "--against", "new.npy")
    assert pixstat.findings("m", "--tolerance", "0.01", against="new.npy") == {"different"}
    assert pixstat.findings("m", against=photographs("brighter.npy", 200, 1, shift=15)) == {"different"}

    # The allowance is the record's. A config that is 3% off is still wrong.
    record = json.loads(pixstat("inspect", "m/pixstat.json", "--json"))
    write("m/preprocessor_config.json", {"image_mean": record["mean"], "image_std": [1.03 * s for s in record["std"]]})
    assert pixstat.findings("m", against="new.npy") == {"different"}
