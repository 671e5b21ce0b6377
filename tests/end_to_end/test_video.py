"""Video, against the frames that the ffmpeg program gives."""

import io
import json
import socket
import struct

import numpy as np
import pytest
import writers as w
from clips import AV1, H264, HEVC, VP9, assert_is_of_clips, clip, ffmpeg, frames_of, picked
from expected import advised, assert_is_of, preprocessed, problems, warnings
from PIL import Image

# More frames than one part takes.
LONG = 2100


def png(seed):
    pixels = np.random.default_rng(seed).integers(0, 256, (8, 8, 3), "u1")
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    return file.getvalue(), pixels


def assert_each_is_right(pixstat, files, count=5):
    """Whole, and with --frames. A group for each file saves starting a helper for each."""
    pixstat.write({f"{name}/{name}": content for name, content in files.items()})
    whole, some = pixstat.scan(".", "--group-by=1"), pixstat.scan(".", "--group-by=1", f"--frames={count}")
    assert problems(whole) == problems(some) == {}
    for name, content in files.items():
        print(name)
        assert_is_of_clips(whole["groups"][name], frames_of(content))
        assert_is_of_clips(some["groups"][name], picked(frames_of(content), count))
    return whole


def test_codecs_containers_and_colours(pixstat):
    kinds = {
        "h264.mp4": H264,
        "h264.avi": H264,
        "fragmented.mp4": H264 + " -g 4 -movflags frag_keyframe+empty_moov",
        "bt709-full.mov": H264 + " -colorspace bt709 -color_range pc",
        "bt2020-10-bit.mkv": HEVC + " -pix_fmt yuv420p10le -colorspace bt2020nc",
        "vp9.webm": VP9 + " -colorspace bt709",
        "av1.mp4": AV1,
        "mpeg4.AVI": "-c:v mpeg4 -bf 2 -g 4",
        "mjpeg.avi": "-c:v mjpeg",
        "gray.mkv": "-c:v ffv1 -pix_fmt gray",
    }
    assert_each_is_right(pixstat, {name: clip(name[name.index("."):], options) for name, options in kinds.items()})


def test_a_width_that_simd_does_not_divide(pixstat):
    content = clip(".mkv", "-c:v ffv1 -pix_fmt yuv420p", size=(42, 30))
    assert_is_of_clips(pixstat.one(content), frames_of(content))


def test_long_clips_are_decoded_in_parts(pixstat):
    open_gop = H264 + " -x264-params open-gop=1:keyint=50:scenecut=0:b-adapt=0"
    files = {
        "open-gop.mp4": clip(".mp4", open_gop, LONG),
        "hevc.mkv": clip(".mkv", HEVC + " -g 60", LONG),
        "no-index.webm": clip(".webm", VP9 + " -g 100 -live 1", LONG),
        "intra-refresh.mp4": clip(".mp4", H264 + " -x264-params intra-refresh=1:keyint=50", LONG),
        "one-keyframe.mp4": clip(".mp4", H264 + " -x264-params keyint=infinite:scenecut=0", LONG),
    }
    files["edit-list.mp4"] = ffmpeg("-ss 2.5 -i IN -c copy", files["open-gop.mp4"], "out.mp4")
    files["no-order.mp4"] = ffmpeg("-f h264 -i IN -c copy", clip(".h264", open_gop, LONG), "out.mp4")
    assert len(frames_of(files["edit-list.mp4"])) < LONG - 60
    whole = assert_each_is_right(pixstat, files, count=7)
    assert pixstat.scan(".", "--group-by=1", threads=1) == pixstat.scan(".", "--group-by=1", threads=16) == whole


def test_a_short_clip_repeats_frames_and_a_merge_minds_the_option(pixstat):
    pixstat.write({"data/a.mp4": clip()})
    for count in (30, 1):
        document = pixstat.scan("data", "--frames", str(count))
        assert_is_of_clips(document, picked(frames_of(clip()), count))
    other = pixstat.write({"other/b.mp4": clip(seed=1)}).saved("b.json", "other")
    pixstat.write({"a.json": json.dumps(document).encode()})
    assert "frames is 1 in one and unset in the other" in pixstat.command("merge", "a.json", other, code=1)[1]


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_each_frame_is_turned_resized_and_cropped(pixstat, degrees):
    lossless = clip(".mp4", "-c:v libx264rgb -preset ultrafast -qp 0 -g 20", LONG if degrees == 90 else 12)
    content = ffmpeg(f"-i IN -c copy -metadata:s:v rotate={degrees}", lossless, "out.mp4")
    expected = [preprocessed(Image.fromarray(frame), 21, "10x18") for frame in frames_of(content)]
    assert_is_of_clips(pixstat.one(content, "--resize=21", "--crop=10x18"), expected)


def test_frames_of_another_size_are_scaled_with_a_warning(pixstat):
    options = H264 + " -bf 0"
    content = ffmpeg("-f h264 -i IN -c copy", clip(".h264", options) + clip(".h264", options, size=(64, 48)), "out.avi")
    document = pixstat.one(content)
    assert_is_of_clips(document, frames_of(content))
    assert (document["images"]["frames"], warnings(document)) == (24, ["frames_scaled"])


def test_sound_and_cover_art_are_not_clips(pixstat):
    sound = "-f lavfi -i sine=d=0.1"
    pixstat.write({
        "cover.mp4": ffmpeg(f"{sound} -i IN -map 0 -map 1 -c:v copy -disposition:v attached_pic", png(0)[0], "o.mp4"),
        "sound.mka": (matroska := ffmpeg(sound, name="out.mka")),
        "sound.mkv": matroska,
        "two.mkv": ffmpeg(f"{sound} -i IN -map 0 -map 1 -map 1 -c:v copy", clip(), "out.mkv"),
    })
    document = pixstat.scan(".", "--strict")
    assert_is_of_clips(document, frames_of(clip()))
    assert (document["images"]["skipped"], warnings(document)) == (3, ["video_streams"])


def test_a_damaged_clip_is_left_out_whole(pixstat):
    def spoiled(content):
        """Inside the second of two frames of equal size."""
        middle = len(content) * 3 // 4
        return content[:middle] + bytes(200) + content[middle + 200:]

    indexed = clip(".mp4", H264 + " -g 1 -qp 10 -coder vlc -movflags faststart", 2, (160, 128))
    ffv1, mjpeg = clip(".mkv", "-c:v ffv1 -level 3", 2, (160, 128)), clip(".avi", "-c:v mjpeg")
    live = clip(".webm", VP9 + " -g 100 -live 1", LONG)
    cut = {"a.mp4": clip(), "b.mp4": indexed, "c.mkv": ffv1, "d.avi": mjpeg, "e.webm": live}
    pixstat.write({name: content[:len(content) * 9 // 10] for name, content in cut.items()})
    pixstat.write({"f.mp4": spoiled(indexed), "g.mkv": spoiled(ffv1), "h.flv": b"FLV\1", "i.mp4": b"words"})
    document = pixstat.write({f"good/{i}.mp4": clip() for i in range(9)}).scan()
    assert_is_of_clips(document, *[frames_of(clip())] * 9)
    assert problems(document) == dict.fromkeys(cut, "truncated") | {
        "f.mp4": "corrupt", "g.mkv": "corrupt", "h.flv": "unsupported", "i.mp4": "not_an_image"}


FRAGMENTS = H264 + " -g 4 -movflags frag_keyframe+empty_moov"
LAYOUTS = {
    "index-last.mp4": H264,
    "index-first.mp4": H264 + " -movflags faststart",
    "fragments.mp4": FRAGMENTS,
    "no-trailer.mp4": FRAGMENTS + "+skip_trailer",
    "first-in-index.mp4": H264 + " -g 4 -movflags frag_keyframe",
    "hevc.mp4": HEVC + " -movflags faststart",
    "av1.mp4": AV1 + " -movflags faststart",
    "mjpeg.mov": "-c:v mjpeg -movflags faststart",
    "h264.mkv": H264 + " -cluster_time_limit 100",
    "live.mkv": H264 + " -live 1",
    "vp9.webm": VP9,
    "mpeg4.avi": "-c:v mpeg4",
    "raw.avi": "-c:v rawvideo -pix_fmt bgr24",
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_clip_whose_end_is_zeros_is_left_out_unless_it_lost_no_frame(pixstat, name):
    content = clip(name[name.index("."):], LAYOUTS[name])
    starts = [*range(40, len(content), len(content) // 14), len(content) - 150, len(content) - 9]
    pixstat.write({f"{at}/{name}": content[:at].ljust(len(content), b"\0") for at in starts})
    pixstat.write({f"whole/{i}-{name}": content for i in range(len(starts))})
    for options, frames in ([], frames_of(content)), (["--frames=2"], picked(frames_of(content), 2)):
        document = pixstat.scan(".", *options)
        assert_is_of_clips(document, *[frames] * (2 * len(starts) - len(document["problems"])))
        assert len(document["problems"]) >= 13 and document["images"]["skipped"] == 0
        assert all("only zeros" in problem["message"] for problem in document["problems"]), document["problems"]


def test_zeros_from_the_edge_of_a_box_and_between_fragments(pixstat):
    fragments, plain = clip(".mp4", FRAGMENTS), clip()
    last, trailer = fragments.rindex(b"moof") - 4, fragments.rindex(b"mfra") - 4
    files = {"gap.mp4": fragments[:last] + bytes(trailer - last) + fragments[trailer:]}
    for content, names in (fragments, ("moof", "mdat")), (plain, ("moov", "trak", "stsd", "stsz", "stco")):
        for name in names:
            for kept in (-4, 0, 2, 12):
                at = content.rindex(name.encode()) + kept
                files[f"{name}{kept}.mp4"] = content[:at].ljust(len(content), b"\0")
    document = pixstat.write(files).write({f"whole/{i}.mp4": plain for i in range(len(files))}).scan()
    assert problems(document) == dict.fromkeys(files, "truncated")


def test_zeros_that_belong_to_a_clip_are_no_damage(pixstat):
    to_black = "-vf fade=out:0:6 -movflags faststart "
    files = {name: clip(name[name.index("."):], LAYOUTS[name]) + bytes(5000)
             for name in ("index-last.mp4", "index-first.mp4", "fragments.mp4", "h264.mkv", "mpeg4.avi")}
    with_silence = "-i IN -f lavfi -i anullsrc=d=1 -c:v copy -c:a pcm_s16le -movflags faststart"
    files |= {
        "raw.mov": clip(".mov", to_black + "-c:v rawvideo -pix_fmt rgb24"),
        "vp9.mp4": clip(".mp4", to_black + VP9),
        "silence.mov": ffmpeg(with_silence, clip(), "o.mov"),
        "padded.mov": clip(".mov", to_black + "-c:v mpeg2video -b:v 900k -minrate 900k -maxrate 900k -bufsize 99k"),
    }
    assert_each_is_right(pixstat, files)


def with_data_in(path, movie):
    """The MOV file with an alias to `path` as its data reference. Its index is at its end, so no offset changes."""
    absolute = path.encode() + b"\0" * (len(path) % 2)
    alias = (bytes(14) + b"\0".ljust(28, b"\0") + bytes(12) + b"\x08real.mov".ljust(64, b"\0") + bytes(16)
             + struct.pack(">HH", 1, 1) + bytes(16) + struct.pack(">HH", 2, len(absolute)) + absolute + b"\xff\xff\0\0")
    entry = struct.pack(">I4s", 8 + len(alias), b"alis") + alias
    movie = bytearray(movie)
    at = movie.rindex(b"dref") + 12
    for box in (b"moov", b"trak", b"mdia", b"minf", b"dinf", b"dref"):
        size_at = movie.rindex(box, 0, at) - 4
        struct.pack_into(">I", movie, size_at, struct.unpack_from(">I", movie, size_at)[0] + len(entry) - 12)
    return bytes(movie[:at] + entry + movie[at + 12:])


def test_no_other_file_or_url_is_opened(pixstat):
    movie = clip(".mov")
    real = str(pixstat.folder / "real.mov")
    pixstat.write({"real.mov": movie, "alias.mov": with_data_in(real, movie)})
    followed = ffmpeg(f"-enable_drefs 1 -i {pixstat.folder}/alias.mov -f rawvideo -pix_fmt rgb24")
    assert followed == frames_of(movie).tobytes()

    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n".encode()
        concat = b"ffconcat version 1.0\nfile real.mov\n"
        pixstat.write({"list.m3u8": playlist, "list.mp4": playlist, "join.avi": concat})
        document = pixstat.write({"b.mov": movie, "c.mov": movie}).scan()
        server.setblocking(False)
        pytest.raises(BlockingIOError, server.accept)
    assert_is_of_clips(document, *[frames_of(movie)] * 3)
    assert problems(document) == {"alias.mov": "unsupported", "list.mp4": "not_an_image", "join.avi": "not_an_image"}


def test_a_large_clip_in_an_archive_or_a_pipe_is_not_held_in_memory(pixstat):
    padding = 100 << 20
    large = clip() + struct.pack(">I4s", 8 + padding, b"free") + bytes(padding)
    document = pixstat.scan("-", stdin=w.tar({"a.mp4": large, "b.mp4": clip(seed=1)}), memory_mb=90)
    assert_is_of_clips(document, frames_of(clip()), frames_of(clip(seed=1)))
    assert_is_of_clips(pixstat.scan("-", stdin=clip()), frames_of(clip()))


def advice_in(document):
    return advised(document["warnings"][0])[0]


@pytest.mark.parametrize("selection", [[], ["--include", "train"], ["--layout", "files"]])
def test_a_stray_clip_is_left_out_and_named(pixstat, selection):
    files, images = zip(png(0), png(1))
    pixstat.write({"train/0.png": files[0], "train/1.png": files[1], "train/demo.MP4": clip()})
    document = pixstat.scan(".", *selection)
    assert_is_of(document, *images)
    assert warnings(document) == ["stray_clips"] and "train/demo.MP4" in document["warnings"][0]["message"]
    assert_is_of_clips(pixstat.scan(".", *selection, *advice_in(document)), frames_of(clip()))


def test_a_stray_clip_costs_images_and_arrays_nothing(pixstat):
    images = np.array([png(seed)[1] for seed in range(3)])
    np.save(pixstat.folder / "x.npy", images)
    pixstat.write({"cut.mp4": clip()[:-9], "old.wmv": b"?", "no-name": clip()})
    for options in (["--strict"], ["--sample=3"]):
        assert_is_of(pixstat.scan(".", *options), *images)


def test_a_poster_among_clips_is_left_out_also_by_a_merge(pixstat):
    poster, pixels = png(0)
    document = pixstat.write({"d/poster.png": poster, "d/a.mp4": clip(), "d/b.mp4": clip(seed=1)}).scan("d")
    assert_is_of_clips(document, frames_of(clip()), frames_of(clip(seed=1)))
    assert_is_of(pixstat.scan("d", *advice_in(document)), pixels)
    merged = pixstat.merge(*[pixstat.saved(f"{i}.json", "d", "--shard", f"{i}/3") for i in range(3)])
    for key in ("mean", "std", "images", "series", "warnings"):
        assert merged[key] == document[key]


@pytest.mark.parametrize("template", ["videos/chunk-000/{}/episode_00000{}.mp4", "videos/{}/chunk-000/file-00{}.mp4"])
def test_lerobot_has_a_result_and_an_export_for_each_camera(pixstat, template):
    cameras = {"observation.images.top": [clip(), clip(seed=1)], "observation.images.target": [clip(seed=2)],
               "observation.images.depth": [clip(seed=1)]}
    for name, episodes in cameras.items():
        pixstat.write({"robot/" + template.format(name, i): content for i, content in enumerate(episodes)})
    old = {key: [[[0.5]]] * 3 for key in ("min", "max", "mean", "std", "q01")} | {"count": [1]}
    before = {"action": {"mean": [0.1, 2, 3]}, "observation.images.top": old, "observation.images.target": old,
              "observation.images.depth": {"mean": [[[900.0]]]}}
    pixstat.write({"robot/meta/stats.json": json.dumps(before, indent=4).encode()})

    document = pixstat.merge(*[pixstat.saved(f"{i}.json", "robot", f"--shard={i}/2", "--scale=2") for i in range(2)])
    assert document["inputs"] == pixstat.scan("robot", "--scale=2")["inputs"]
    pixstat.write({"doc.json": json.dumps(document).encode()})
    for name in cameras:
        row = pixstat.command("export", "doc.json", "--to", "csv", "--group", name)[0].splitlines()[1]
        red = np.concatenate([frames_of(content) for content in cameras[name]])[..., 0]
        assert float(row.split(",")[1]) == pytest.approx(red.mean() / 2)
    said = pixstat.command("export", "doc.json", "--to", "lerobot", "-o", "robot/meta/stats.json")[1]
    assert "observation.images.depth were kept" in said

    after = json.loads((pixstat.folder / "robot/meta/stats.json").read_text())
    assert list(after) == list(before)
    for name in ("observation.images.top", "observation.images.target"):
        values = np.concatenate([frames_of(content) for content in cameras[name]]).transpose(0, 3, 1, 2) / 255
        for key in ("min", "max", "mean", "std"):
            expected = getattr(np, key)(values, axis=(0, 2, 3), keepdims=True)[0]
            assert np.shape(after[name][key]) == (3, 1, 1)
            np.testing.assert_allclose(after[name].pop(key), expected, rtol=1e-9)
        assert after.pop(name) == {"q01": old["q01"], "count": [len(values)]}
    assert after == {key: before[key] for key in after}

    pixstat.write({"other.json": b'{"action": {}}'})
    assert "has no camera" in pixstat.command("export", "doc.json", "--to", "lerobot", "-o", "other.json", code=1)[1]
