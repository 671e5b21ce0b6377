import hashlib
import json
import os
import resource
import shutil
import struct
import time
import zipfile
from pathlib import Path

import pytest
from conftest import snapshot
from models import FINGERPRINT, IMAGENET, MEAN, STD, document, read, safetensors, split_safetensors, write

OURS = {"mean": list(MEAN), "std": list(STD)}
HUGGING_FACE_IMAGENET = {"image_mean": IMAGENET["mean"], "image_std": IMAGENET["std"]}


def stated(report):
    return {key: report[key] for key in ("mean", "std")}


def limited(which, value):
    return {"preexec_fn": lambda: resource.setrlimit(which, (value, value))}


@pytest.mark.parametrize("metadata", [None, {"format": "tf", "é": "1"}])
def test_safetensors_gets_a_record_and_keeps_all_else(pixstat, metadata):
    write("m.safetensors", safetensors(__metadata__=metadata))
    before, data = split_safetensors("m.safetensors")
    pixstat("attach", "doc.json", "m.safetensors")
    header, data_after = split_safetensors("m.safetensors")
    text = header["__metadata__"].pop("pixstat")
    assert (header, data_after) == ({**before, "__metadata__": metadata or {"format": "pt"}}, data)
    assert list(header)[1:] == ["z", "a"] and (os.path.getsize("m.safetensors") - len(data)) % 8 == 0
    record = json.loads(text)
    assert stated(record) == stated(pixstat.inspect("m.safetensors")) == OURS
    assert (record["options"], record["dataset"]) == ({"color": "rgb"}, {"fingerprint": FINGERPRINT})
    assert record["weights"]["sha256"] == hashlib.sha256(data).hexdigest()
    assert "secret" not in text and "m.safetensors" not in text


@pytest.mark.parametrize("name, findings", [("m.bin", set()), ("m.pt", {"unreadable"})])
def test_a_record_of_the_first_version_opens_whole(pixstat, name, findings):
    write(name, b"weights")
    shutil.copy(Path(__file__).parent / "pixstat-release-1.json", f"{name}.pixstat.json")
    assert pixstat.inspect(name)["record"] == read(f"{name}.pixstat.json")
    assert pixstat.findings(name) == findings
    write(f"{name}.pixstat.json", {**read(f"{name}.pixstat.json"), "schema": "pixstat-release/2"})
    assert "pixstat-release/2" in pixstat.refusal("attach", "doc.json", name, "--force")


@pytest.mark.parametrize("release", ["m/model.safetensors", "m/other.bin", "m"])
def test_attaching_twice_or_dry_changes_nothing_and_new_weights_show(pixstat, release):
    write("m/model.safetensors", safetensors())
    write("m/other.bin", b"weights")
    write("m/preprocessor_config.json", {})
    before = snapshot()
    assert "would write" in pixstat("attach", "doc.json", release, "--dry-run", "--force")
    assert snapshot() == before
    pixstat("attach", "doc.json", release, "--force")
    once = snapshot()
    assert pixstat("attach", "doc.json", release, "--force") == "nothing to change\n"
    assert snapshot() == once and pixstat.findings(release) == set()
    for name in ("m/model.safetensors", "m/other.bin"):
        write(name, Path(name).read_bytes()[:-1] + b"!")
    assert pixstat.findings(release) == {"weights_changed"}


@pytest.mark.parametrize(
    "name, config, section",
    [
        ("config.json", {"architecture": "resnet18", "pretrained_cfg": {"crop_pct": 0.9}}, "pretrained_cfg"),
        ("config.json", {"architecture": "resnet18"}, None),
        ("open_clip_config.json", {"model_cfg": {"embed_dim": 8}}, "preprocess_cfg"),
    ],
)
def test_frameworks_own_keys(pixstat, name, config, section):
    write(f"m/{name}", config)
    pixstat("attach", "doc.json", "m", "--force")
    assert read(f"m/{name}") == {**config, **({section: {**config.get(section, {}), **OURS}} if section else OURS)}
    assert stated(read("m/pixstat.json")) == OURS


def test_other_numbers_are_kept_unless_forced(pixstat):
    config = {"size": 224, **HUGGING_FACE_IMAGENET, "note": "猫"}
    write("m/preprocessor_config.json", config)
    newer = {"do_rescale": False, "image_mean": 127.5, "image_std": 127.5}
    write("m/processor_config.json", {"image_processor": newer})
    before = snapshot()
    pixstat("attach", "doc.json", "m")
    assert "0.485" in pixstat.said and "0.4914" in pixstat.said
    assert snapshot() == {**before, Path("m/pixstat.json"): Path("m/pixstat.json").read_bytes()}
    assert stated(pixstat.inspect("m")) == {"mean": [127.5], "std": [127.5]}
    assert "processor_config.json and preprocessor_config.json disagree" in pixstat.said

    pixstat("attach", "doc.json", "m", "--force")
    after = read("m/preprocessor_config.json")
    assert list(after)[:4] == list(config) and after["note"] == "猫" and after["image_mean"] == OURS["mean"]
    assert read("m/processor_config.json")["image_processor"]["image_std"] == pytest.approx(255 * STD)
    assert pixstat.inspect("m")["warnings"] == [] and pixstat.findings("m") == set()


HALVES = {"mean": [0.5] * 3, "std": [0.5] * 3}
OPENAI = {"mean": [0.48145466, 0.4578275, 0.40821073], "std": [0.26862954, 0.26130258, 0.27577711]}


@pytest.mark.parametrize("files, defaults", [
    ({"preprocessor_config.json": {"image_processor_type": "ViTImageProcessor"}}, HALVES),
    ({"preprocessor_config.json": {"feature_extractor_type": "DetrFeatureExtractor", "image_mean": None}}, IMAGENET),
    ({"preprocessor_config.json": {"size": 224}, "config.json": {"model_type": "clip"}}, OPENAI),
    ({"processor_config.json": {"video_processor": {"video_processor_type": "VJEPA2VideoProcessor"}}}, IMAGENET),
    ({"config.json": {"architecture": "vit_base_patch16_224", "pretrained_cfg": {}}}, IMAGENET),
    ({"config.json": {"architecture": "resnet18"}}, IMAGENET),
    ({"open_clip_config.json": {"model_cfg": {}, "preprocess_cfg": {}}}, OPENAI),
])
def test_a_loaders_defaults_are_the_configs_numbers(pixstat, files, defaults):
    for name, config in files.items():
        write(f"m/{name}", config)
    assert pixstat.findings("m", against=document("same.json", defaults["mean"], defaults["std"])) == set()
    before = snapshot()
    pixstat("attach", "doc.json", "m")
    assert "its loader's default mean and std" in pixstat.said and "--force" in pixstat.said
    assert before.items() <= snapshot().items() and stated(read("m/pixstat.json")) == OURS
    report = pixstat.inspect("m")
    assert (stated(report), report["defaults"]) == (defaults, ["mean", "std"])
    assert pixstat.findings("m") == {"preset"} and pixstat.findings("m", "--allow", "preset") == set()

    assert "its loader's default" in pixstat("attach", "doc.json", "m", "--force")
    assert pixstat.findings("m") == set() and "defaults" not in pixstat.inspect("m")


def test_a_default_fills_in_only_what_is_missing(pixstat):
    config = {"image_processor_type": "ViTImageProcessor", "image_mean": OURS["mean"]}
    write("m/preprocessor_config.json", config)
    pixstat("attach", "doc.json", "m")
    report = pixstat.inspect("m")
    assert read("m/preprocessor_config.json") == config and report["defaults"] == ["std"]
    assert stated(report) == {"mean": OURS["mean"], "std": HALVES["std"]}


@pytest.mark.parametrize("config", [
    {},
    {"image_mean": OURS["mean"]},
    {"image_processor_type": "NovelImageProcessor"},
    {"image_processor_type": "ViTImageProcessor", "auto_map": {"AutoImageProcessor": "mine.Processor"}},
])
def test_unknown_defaults_are_kept_too(pixstat, config):
    write("m/preprocessor_config.json", config)
    pixstat("attach", "doc.json", "m")
    assert "does not know its loader's defaults" in pixstat.said and read("m/preprocessor_config.json") == config
    assert "missing" in pixstat.findings("m")


def test_numbers_that_only_python_writes_are_kept(pixstat):
    odd = {"limit": int(1e30), "range": [float("-inf"), float("inf")], "text": 'NaN \\" Infinity', "Infinity": 1}
    write("m/config.json", {"model_type": "vit", "none": float("nan")})
    write("m/preprocessor_config.json", odd)
    pixstat("attach", "doc.json", "m", "--force")
    assert odd.items() <= read("m/preprocessor_config.json").items() and pixstat.findings("m") == set()


def test_gray_numbers_for_a_processor_that_converts_to_rgb_earn_a_warning(pixstat):
    write("m/preprocessor_config.json", {"do_convert_rgb": True})
    pixstat("attach", document("gray.json", [0.1], [0.3]), "m", "--force")
    assert "--color set to rgb" in pixstat.said


def test_a_document_in_utf_16_is_named_so(pixstat):
    write("wide.json", Path("doc.json").read_text().encode("utf-16"))
    assert "UTF-16" in pixstat.refusal("export", "wide.json", "--to", "csv")


def test_a_std_of_0_is_attached_as_1_and_verifies(pixstat):
    name = document("flat.json", [0.5, 0.5, 0.5], [0, 0, 0.2])
    write("m/preprocessor_config.json", {})
    pixstat("attach", name, "m", "--force")
    assert read("m/preprocessor_config.json")["image_std"] == [1, 1, 0.2] and "so 1 is written" in pixstat.said
    assert pixstat.findings("m", against=name) == set() and pixstat.inspect("m")["warnings"] == []


@pytest.mark.parametrize("name", ["EfficientNetImageProcessor", "MobileViTImageProcessor", "VivitImageProcessor"])
def test_a_class_with_another_formula_earns_a_warning(pixstat, name):
    write("m/preprocessor_config.json", {"image_processor_type": name, **HUGGING_FACE_IMAGENET})
    assert name in pixstat.inspect("m")["warnings"][0]


def test_nothing_is_written_through_a_link(pixstat):
    blobs = {write("blobs/1", safetensors()): "model.safetensors", write("blobs/2", {}): "preprocessor_config.json"}
    before = snapshot()
    os.mkdir("m")
    for blob, name in blobs.items():
        os.symlink(f"../{blob}", f"m/{name}")
    os.symlink("../blobs/3", "m/pixstat.json")
    os.link("blobs/1", "hard.safetensors")
    for release in ("m", "m/model.safetensors", "hard.safetensors"):
        pixstat("attach", "doc.json", release, "--force")
        assert pixstat.findings(release) == set()
    assert before.items() <= snapshot().items() and sorted(os.listdir("blobs")) == ["1", "2"]


def test_a_full_disk_leaves_every_file_as_it_was(pixstat):
    write("m/model.safetensors", safetensors(bytes(5000)))
    write("m/preprocessor_config.json", {})
    for release in ("m", "m/model.safetensors"):  # The folder's config fits, and its record does not.
        small_disk = limited(resource.RLIMIT_FSIZE, 400)
        assert "cannot write" in pixstat.refusal("attach", "doc.json", release, "--force", **small_disk)


def test_a_kill_leaves_a_whole_file_and_a_large_one_takes_little_memory(pixstat):
    data = bytes(range(256)) * 300_000
    for delay_s in (0.05, 0.1, 0.15, 0.2, 0.3):
        write("m.safetensors", safetensors(data))
        process = pixstat.spawn("attach", "doc.json", "m.safetensors")
        time.sleep(delay_s)
        process.kill()
        process.communicate()
        assert split_safetensors("m.safetensors")[1] == data
    write("m.safetensors", safetensors(data))
    cap = {} if os.environ.get("PIXSTAT_SANITIZED") else limited(resource.RLIMIT_DATA, 30 << 20)
    assert "wrote" in pixstat("attach", "doc.json", "m.safetensors", **cap)


@pytest.mark.parametrize(
    "name, content, words",
    [
        ("m.safetensors", safetensors()[:-1], "truncated"),
        ("m.safetensors", safetensors()[:20], "truncated"),
        ("m.safetensors", safetensors() + b"x", "follow its last tensor"),
        ("m.safetensors", safetensors(__metadata__={"n": 1}), "damaged header"),
        ("m.safetensors", safetensors(z={"dtype": "F32", "shape": [3], "data_offsets": [0, 8]}), "match its shape"),
        ("m.safetensors", safetensors(z={"dtype": "F32", "shape": [1], "data_offsets": [0, 4]}), "gap"),
        ("m.safetensors", safetensors(__metadata__={"pixstat": "{"}), "the record in m.safetensors"),
        ("m.safetensors", b"PK\3\4 a pickle's zip", "not a safetensors file"),
        ("m.onnx", b"\x08\x07\x3a\x50", "truncated"),
        ("m.pt", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("m/preprocessor_config.json", b'{"size": 224,}', "not valid JSON"),
        ("m/preprocessor_config.json", b'{"image_mean": "imagenet"}', "must be number"),
        ("m/README.md", b"words", "contains no weights"),
    ],
    ids=range(13),
)
def test_a_damaged_or_foreign_file_is_named_and_untouched(pixstat, name, content, words):
    assert words in pixstat.refusal("attach", "doc.json", write(name, content).split("/")[0])


def test_gguf_is_read(pixstat):
    def text(word):
        return struct.pack("<Q", len(word)) + word

    pairs = [text(b"tokens") + struct.pack("<IIQ", 9, 8, 2) + text(b"a") + text(b"bc"), text(b"n") + bytes(5)]
    halves = struct.pack("<IIQ3f", 9, 6, 3, *[0.5] * 3)
    pairs += [text(b"clip.vision.image_" + key) + halves for key in (b"mean", b"std")]
    content = b"GGUF" + struct.pack("<IQQ", 3, 0, len(pairs)) + b"".join(pairs)
    assert stated(pixstat.inspect(write("m.gguf", content))) == {"mean": [0.5] * 3, "std": [0.5] * 3}
    assert "truncated" in pixstat.refusal("inspect", write("m.gguf", content[:-1]))


def test_a_release_may_say_nothing(pixstat):
    with zipfile.ZipFile("m.keras", "w") as archive:
        archive.writestr("config.json", json.dumps({"class_name": "Sequential", "config": {"layers": []}}))
    for name in ("m.keras", write("m.safetensors", safetensors())):
        assert stated(pixstat.inspect(name)) == {"mean": None, "std": None}
        assert pixstat.findings(name) == {"missing"}
