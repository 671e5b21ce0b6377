"""Watches: versions, gates on the whole and on the new files, and the gauges."""

import json
import resource
import shutil
import time

import numpy as np
import pytest
import samples
from harness import ENDLESS, until
from PIL import Image

WATCH = "/v1/watches/pets"
GATES = {"max_shift": 0.1, "max_std_ratio": 1.2}


def pixels(seed, low=0, high=256, side=24):
    return np.random.default_rng(seed).integers(low, high, (side, side, 3), np.uint8)


def files(prefix, arrays):
    return {f"{prefix}{number}.png": samples.encoded(Image.fromarray(array)) for number, array in enumerate(arrays)}


def usual(count, first=0):
    return [pixels(seed) for seed in range(first, first + count)]


def dark(count):
    return [pixels(1000 + seed, high=50, side=16 + seed) for seed in range(count)]


def moments(arrays):
    values = np.concatenate([array.reshape(-1, 3) for array in arrays]) / 255
    return values.mean(0), values.std(0)


def watch(server, source="data", **settings):
    body = {"sources": [source], "interval": "1d", "gates": GATES} | settings
    assert server.request("PUT", WATCH, body).status in (200, 201)
    return check(server)


def check(server, action="check"):
    return server.post(f"{WATCH}/{action}", None).expect(200).json


def gauges(server):
    metrics = server.metrics()
    return tuple(metrics[f'watch_failed{{dataset="pets",part="{part}"}}'] for part in ("whole", "new"))


@pytest.fixture
def grown(site):
    samples.write(site.data, files("a/", usual(100)))


def test_a_release_finds_its_version_and_bad_new_files_raise_the_gauge(site, server):
    def pixstat(*arguments, **settings):
        return site.command(*arguments, "--server", server.url, **settings)[0]

    samples.write(site.data, files("a/", usual(100)))
    pixstat("data", "--save", "pets")
    samples.write(site.folder, {"model.bin": b"weights"})
    site.command("attach", f"{server.url}/v1/results/pets/1", "model.bin")
    samples.write(site.data, files("b/", usual(50, 100)))
    pixstat("data", "--save", "pets")
    assert ": ok." in pixstat("watch", "pets", "data", "--every", "1s", "--baseline", "model.bin", "--max-shift", "0.1")

    server.kill()
    server.start()
    assert [each["version"] for each in server.get("/v1/results/pets").json["versions"]] == ["2", "1"]
    found = pixstat("inspect", "model.bin")
    assert "pets@1" in found and "pets@2" not in found
    assert gauges(server) == (0, 0)
    samples.write(site.folder / "incoming", files("", dark(5))).rename(site.data / "night")
    until(lambda: gauges(server) == (0, 1))
    assert "night/0.png" in pixstat("watch", "pets", code=1)
    assert server.get("/v1/results/pets/latest").json["images"]["used"] == 155


def test_the_new_files_have_their_own_numbers(site, server, grown):
    first = watch(server)
    assert (first["status"], first["version"], first["baseline"], first["new"]) == ("ok", "1", "pets@1", None)
    assert check(server)["version"] == "1"
    samples.write(site.data, files("a/dark", dark(5)))
    second = check(server)
    mean, std = moments(usual(100))
    for part, arrays in (("whole", usual(100) + dark(5)), ("new", dark(5))):
        assert second[part]["shift"] == pytest.approx((moments(arrays)[0] - mean) / std, rel=1e-9)
        assert second[part]["std_ratio"] == pytest.approx(moments(arrays)[1] / std, rel=1e-9)
        assert second[part]["images"] == [100, len(arrays)]
    assert (second["status"], second["version"], second["whole"]["ok"]) == ("failed", "2", True)
    assert [gate["gate"] for gate in second["new"]["failed"]] == ["max_shift", "max_std_ratio"]
    assert second["new"]["files"] == sorted(files("a/dark", dark(5)))
    metrics = server.metrics()
    assert metrics['watch_shift{dataset="pets",part="new"}'] == max(map(abs, second["new"]["shift"]))
    assert metrics['watch_images{dataset="pets",part="new"}'] == 5


@pytest.mark.parametrize("change", ["files", "archive", "two sources", "edit"])
def test_files_that_came_between_the_baseline_and_the_watch_are_new(site, server, grown, change):
    samples.write(site.data, files("b/", usual(3, 100)))
    sources = ["data/a", "data/b"] if change == "two sources" else ["data"]
    server.request("PUT", "/v1/results/pets/1", site.scan(*sources)).expect(201)
    until(lambda: time.time() > (site.data / "b").stat().st_ctime + 0.05)  # The file system's clock is coarse.
    added = {f"a/{number}5{number}.png": samples.noise(200 + number, top=40) for number in range(1, 5)}
    samples.write(site.data, {"0.tar": samples.tar(added)} if change == "archive" else added)
    if change == "edit":
        samples.write(site.data, {"a/0.png": samples.noise(300)})
    new = watch(server, sources=sources, baseline="1")["new"]
    assert new is None if change == "edit" else (new["images"], new["ok"]) == ([103, 4], False)


def test_only_values_that_count_weigh(site, server, grown):
    watch(server, options={"nodata": 0})
    mostly_empty = dark(3)
    mostly_empty[0][2:] = 0
    samples.write(site.data, files("a/dark", mostly_empty))
    known, new = (np.concatenate([each[..., 0].ravel() for each in arrays]) for arrays in (usual(100), mostly_empty))
    known, new = known[known > 0], new[new > 0]
    assert check(server)["new"]["shift"][0] == pytest.approx((new.mean() - known.mean()) / known.std(), rel=1e-9)


@pytest.mark.parametrize("remedy", ["remove", "accept"])
def test_an_alert_lasts_until_it_is_dealt_with(site, server, grown, remedy):
    watch(server)
    samples.write(site.data, files("night/", dark(5)))
    check(server)
    samples.write(site.data, files("b/", usual(300, 100)))
    (site.data / "night").rename(site.data / "moved")
    assert check(server)["new"]["files"][0] == "moved/0.png"
    assert watch(server)["status"] == "failed"  # As when a deployment sends it again.
    server.kill()
    assert gauges(server.start()) == (0, 1)
    if remedy == "remove":
        shutil.rmtree(site.data / "moved")
    assert check(server, "accept" if remedy == "accept" else "check")["status"] == "ok"
    assert check(server)["status"] == "ok" and gauges(server) == (0, 0)


def test_moved_files_are_not_new_and_further_copies_are(site, server):
    black = np.zeros((24, 24, 3), np.uint8)
    samples.write(site.data, files("a/", usual(300) + [black]))
    watch(server)
    (site.data / "a").rename(site.data / "b")
    assert check(server)["new"] is None
    samples.write(site.data, files("b/black", [black] * 4))
    assert check(server)["new"]["images"] == [301, 4] and gauges(server) == (0, 1)


def test_a_few_files_raise_no_alert_by_chance_and_add_up(site, server):
    levels = np.linspace(0, 200, 100).astype(int)  # Their means have a std of 58, and all values one of 60.
    samples.write(site.data, files("a/", [pixels(seed, low, low + 50) for seed, low in enumerate(levels)]))
    watch(server, gates={"max_shift": 0.5})
    dim = [pixels(500 + seed, 0, 50) for seed in range(8)]  # They lie 100 below the mean, which is 4 * 58 / sqrt(5.4).
    for count, status in ((1, "ok"), (4, "ok"), (8, "failed")):
        samples.write(site.data, files("b/", dim[:count]))
        checked = check(server)
        assert (checked["status"], checked["new"]["undecided"], checked["new"]["images"][1]) == (
            status, status == "ok", count)


def test_files_like_the_known_ones_raise_no_alert_near_a_limit(site, server):
    def spread(levels, first):
        return [pixels(first + seed, low, low + 50) for seed, low in enumerate(levels)]

    known = spread(np.linspace(0, 200, 100).astype(int), 0)
    samples.write(site.data, files("a/", known))
    mean, std = moments(known)
    record = {"schema": "pixstat-release/1", "mean": (mean - 0.45 * std).tolist(), "std": std.tolist(), "scale": 255,
              "weights": {"sha256": ""}}
    watch(server, baseline=record, gates={"max_shift": 0.5})
    # 0.17 stds above the known ones is less than 2 standard errors of 100 such images.
    samples.write(site.data, files("b/", spread(np.linspace(20, 200, 100).astype(int), 500)))
    new = check(server)["new"]
    assert min(new["shift"]) > 0.5 and new["ok"] and new["undecided"]


def test_the_whole_has_every_gate(site, server, grown):
    watch(server, gates={"min_images": 90, "max_count_change": 0.1, "max_wasserstein": 1e-6, "same_data": True})
    for number in range(20):
        (site.data / f"a/{number}.png").unlink()
    failed = {gate["gate"] for gate in check(server)["whole"]["failed"]}
    assert failed == {"min_images", "max_count_change", "max_wasserstein", "same_data"} and gauges(server) == (1, 0)


def test_an_archive_comes_from_the_cache(site, server):
    samples.write(site.data, {"0.tar": samples.tar(files("a/", usual(100)))})
    samples.settle(site.data)
    watch(server)
    samples.write(site.data, {"1.tar": samples.tar(files("a/", dark(5)))})
    hits = server.metrics()["cache_hits_total"]
    assert check(server)["new"]["files"] == [f"1.tar/a/{number}.png" for number in range(5)]
    assert server.metrics()["cache_hits_total"] == hits + 1


def test_each_input_is_judged_in_the_training_split(site, server):
    samples.write_two_sensors(site.data)
    watch(server, gates={"max_shift": 0.5})

    def add(split, number):
        weak = samples.encoded(Image.fromarray(np.random.default_rng(number).integers(0, 900, (24, 24), np.uint16)))
        samples.write(site.data / split, {f"radar/{number}.png": weak, f"optical/{number}.png": samples.noise(number)})
        return check(server)

    in_val = add("val", 20)
    assert (in_val["status"], in_val["version"], in_val["new"]) == ("ok", "2", None)
    [failed] = add("train", 21)["new"]["failed"]
    assert failed["message"].endswith("in gray of radar")
    for split in ("train", "val"):
        shutil.rmtree(site.data / split / "radar")
    assert "radar" in check(server)["error"]["detail"]


def test_a_new_file_counts_in_its_channel(site, server):
    samples.write(site.data, samples.stains("dapi", "gfp"))
    watch(server)
    samples.write(site.data, {"1_gfp.png": samples.encoded(Image.new("L", (24, 24)))})
    new = check(server)["new"]
    assert new["channels"] == ["dapi", "gfp"] and new["shift"][0] is None and new["shift"][1] < -1 and not new["ok"]


def test_a_baseline_is_copied(site, server, grown):
    samples.write(site.folder / "night", files("", dark(5)))
    document = json.loads(site.scan("night"))
    server.request("PUT", "/v1/results/night/1", document).expect(201)
    by_document = watch(server, baseline=document)
    by_version = watch(server, baseline="night@latest")
    assert by_version["baseline"] == "night@1" and by_version["whole"] == by_document["whole"]
    server.request("DELETE", "/v1/results/night/1").expect(204)
    assert watch(server)["whole"] == by_version["whole"] and gauges(server) == (1, 0)


def test_a_change_keeps_all_that_it_does_not_name(site, server, grown):
    first = watch(server)
    samples.write(site.data, files("night/", dark(5)))
    server.request("PUT", WATCH, {"sources": ["data"], "options": {"exclude": ["a/0.png"]}}).expect(200)
    changed = check(server)
    assert [changed[key] for key in ("interval", "gates", "baseline")] == [first["interval"], GATES, "pets@1"]
    assert changed["new"]["images"] == [100, 5] and gauges(server) == (0, 1)
    server.request("PUT", WATCH, {"sources": ["data"], "gates": {"max_wasserstein": 1}}).expect(400, "histograms")


def test_a_release_may_have_other_units_and_another_order(site, server):
    tinted = [array // np.uint8([1, 2, 4]) for array in usual(20)]
    samples.write(site.data, files("a/", tinted))
    mean, std = ((values * 255).tolist()[::-1] for values in moments(tinted))
    record = {"schema": "pixstat-release/1", "channels": ["B", "G", "R"], "mean": mean, "std": std, "scale": 1,
              "dtype": "uint8", "weights": {"sha256": ""}}
    whole = watch(server, baseline=record)["whole"]
    assert whole["shift"] == pytest.approx([0] * 3, abs=1e-12) and whole["std_ratio"] == pytest.approx([1] * 3)


def test_only_the_batch_that_is_shown_is_accepted(site, server, grown):
    watch(server)
    for folder, arrays in (("dark/", dark(3)), ("bright/", [pixels(seed, 200) for seed in range(200, 203)])):
        samples.write(site.data, files(folder, arrays))
        shown = check(server)["new"]
    assert (shown["files"][0], shown["failed_batches"]) == ("bright/0.png", 2)
    shown = check(server, "accept")["new"]
    assert (shown["files"][0], shown["failed_batches"]) == ("dark/0.png", 1)
    assert check(server, "accept")["new"] is None


def test_damaged_files_have_a_gauge(site, server, grown):
    watch(server)
    samples.write(site.data, {f"a/cut{seed}.png": samples.noise(seed)[:200] for seed in range(3)})
    assert "3 files failed" in site.command("watch", "pets", "--check", "--server", server.url)[1]
    assert server.metrics()['watch_damaged_images{dataset="pets"}'] == 3


def test_an_error_is_shown_and_passes(site, server, grown):
    watch(server, "data/a")
    (site.data / "a").rename(site.data / "away")
    broken = check(server)
    server.stop()
    assert server.start().get(WATCH).json == broken and (broken["status"], broken["error"]["status"]) == ("error", 404)
    assert server.metrics()['watch_error{dataset="pets"}'] == 1
    assert "data/a" in site.command("watch", "pets", "--server", server.url, code=1)[1]
    (site.data / "away").rename(site.data / "a")
    assert check(server)["status"] == "ok" and server.metrics()['watch_error{dataset="pets"}'] == 0


def test_a_running_check_gives_way(site, server, grown):
    def start():
        server.request("PUT", WATCH, {"sources": [ENDLESS]})
        server.await_scans(1)

    start()
    assert watch(server)["status"] == "ok"
    start()
    with server.begin(f"POST {WATCH}/check") as waiting:
        site.command("watch", "pets", "--stop", "--server", server.url)
        server.answer(waiting, "POST", f"{WATCH}/check").expect(404)
    server.await_scans(0)
    assert site.sql("SELECT * FROM watch_data") == [] and server.get("/v1/results/pets/1").status == 200
    start()
    for _ in range(4):  # A stop is no crash.
        server.stop()
        server.start().await_scans(1)
    assert "waiting" in site.command("watch", "--server", server.url)[0]


def test_a_watch_of_the_labels_judges_the_new_labels(site, server):
    def write_pairs(prefix, count, first, label):
        masks = [np.tri(24, k=k % 5, dtype="u1") * label for k in range(count)]
        samples.write(site.data, files(f"images/{prefix}", usual(count, first)) | files(f"masks/{prefix}", masks))

    write_pairs("1", 40, 0, label=1)
    assert watch(server, options={"input": "masks"})["status"] == "ok"
    write_pairs("20", 2, 40, label=3)
    assert sorted(check(server)["new"]["files"]) == ["masks/200.png", "masks/201.png"]
    assert gauges(server)[1] == 1


def test_a_watch_that_crashes_the_server_waits(site, faults):
    samples.write(site.folder, {"data/good.png": samples.noise(1), "data/poison.gif": samples.noise(2, "GIF")})
    server = site.serve(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)))
    server.request("PUT", WATCH, {"sources": ["data"]}).expect(201)
    samples.write(site.folder, {"kill": b"", "go": b""})
    for _ in range(3):
        assert server.wait() < 0
        server.start()
    assert "crashed repeatedly" in server.get(WATCH).json["error"]["detail"]


def test_a_wrong_watch_is_refused(site, server, grown):
    record = {"schema": "pixstat-release/1", "mean": [0.5], "std": [0.2], "scale": 255, "weights": {"sha256": ""}}
    for settings, status, words in (
            ({"interval": "soon"}, 400, "15m"), ({"interval": 0}, 400, "1s"), ({"every": 1}, 400, "interval"),
            ({"gates": {"max_shif": 1}}, 400, "max_shift"), ({"gates": {"max_std_ratio": 0.5}}, 400, "from 1"),
            ({"baseline": "7"}, 404, "pets"), ({"baseline": "http://localhost/a"}, 400, "not a valid"),
            ({"baseline": {"mean": [1]}}, 422, "baseline"), ({"options": {"resiz": 1}}, 400, "resize"),
            ({"baseline": record, "gates": {"max_wasserstein": 1}}, 400, "histograms"),
            ({"sources": ["data/none"]}, 404, "data/none"), ({"sources": ["../x"]}, 403, "roots")):
        server.request("PUT", WATCH, {"sources": ["data"]} | settings).expect(status, words)
    server.request("PUT", "/v1/watches/a%22b", {"sources": ["data"]}).expect(400)
    for arguments in (["pets", "--every", "1h"], ["--check"], ["pets", "data", "--stop"], ["a/b", "data"]):
        site.command("watch", *arguments, "--server", server.url, code=2)
    assert server.get("/v1/watches").json == {"watches": []}
