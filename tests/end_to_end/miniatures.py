"""Public datasets in miniature: their folder and file names, with a few tiny synthetic samples.

The expected roles (what is an input, a label or a training image) are model-labelled. Each docstring gives a source of
the names, as repository and path. Where it is silent, as on most samples' own names, they are a model's recollection.
"""

import uuid
from itertools import product

import numpy as np
from miniature_files import Miniature, dicom
from scenes import (HEIGHT, WIDTH, bands, blurred, cast, ct, digest, gray, ink, mixed, photo, rain, random, regions,
                    scene, volume)

S2_BANDS = "B01 B02 B03 B04 B05 B06 B07 B08 B8A B09 B10 B11 B12".split()
S2_MEANS = [1350, 1120, 1040, 950, 1200, 2000, 2370, 2300, 2600, 730, 15, 1820, 1100]
MINIATURES = {}


def miniature(function):
    MINIATURES[function.__name__] = function
    return function


def numbered(**counts):
    """(split, number) for each sample, with numbers that run on from one split to the next."""
    return [(split, at) for at, split in enumerate((name for name in counts for _ in range(counts[name])), 1)]


@miniature
def uc_merced():
    """microsoft/torchgeo, tests/data/ucmerced"""
    classes = {"agricultural": (118, 120, 104), "beach": (168, 164, 142), "forest": (84, 92, 76)}
    files = {f"UCMerced_LandUse/Images/{name}/{name}{n:02}.tif": photo(scene(name, n), means, 32)
             for name, means in classes.items() for n in range(3)}
    return Miniature(files, "right", ["tif$"])


@miniature
def coil_100():
    """tensorflow/datasets, tensorflow_datasets/datasets/coil100/coil100_dataset_builder.py"""
    y, x = np.ogrid[-1:1:HEIGHT * 1j, -1:1:WIDTH * 1j]
    files = {"coil-100/readme.txt": b"Columbia Object Image Library\n"}
    for n, angle in product((1, 2, 10), (0, 5, 10)):
        thing = photo(np.roll(scene("coil", n), angle // 5, 1), random(n).integers(60, 190, 3).tolist(), 35)
        backdrop = photo(scene("backdrop"), (26, 26, 25), 2)
        files[f"coil-100/obj{n}__{angle}.png"] = np.where((x * x + y * y < 0.7)[..., None], thing, backdrop)
    return Miniature(files, "right", ["png$"])


@miniature
def omniglot():
    """pytorch/vision, torchvision/datasets/omniglot.py"""
    files = {}
    for (alphabet, first), n, writer in product([("Greek", 393), ("Japanese_(hiragana)", 487)], (1, 2), (1, 2)):
        strokes = scene(alphabet, n) + 0.3 * scene(alphabet, n, writer)
        files[f"images_background/{alphabet}/character{n:02}/{first + n:04}_{writer:02}.png"] = abs(strokes - 1) > 0.15
    return Miniature(files, "right", ["png$"])


@miniature
def raf_db():
    """kaiwang960112/Self-Cure-Network, src/train.py"""
    names = [f"train_{n:05}" for n in range(1, 7)] + [f"test_{n:04}" for n in range(1, 4)]
    files = {f"basic/Image/aligned/{name}_aligned.jpg": photo(scene(name), (147, 115, 102)) for name in names}
    files["basic/EmoLabel/list_patition_label.txt"] = "".join(f"{name}.jpg 4\n" for name in names).encode()
    return Miniature(files, "right", ["/train_"])


@miniature
def stare():
    """open-mmlab/mmsegmentation, tools/dataset_converters/stare.py"""
    files = {}
    for n in (1, 2, 3, 44, 77, 139):
        files[f"stare-images/im{n:04}.ppm"] = photo(eye := scene("stare", n), (150, 85, 35), 30)
        for rater, width in (("ah", 0.1), ("vk", 0.16)):
            files[f"labels-{rater}/im{n:04}.{rater}.ppm"] = cast(255 * (abs(eye) < width))
    return Miniature(files, "right", ["stare-images/"])


@miniature
def caffe_glaciers():
    """microsoft/torchgeo, tests/data/caffe"""
    scenes = [("train", "Crane_2002-11-09_ERS_20_2_061"), ("train", "Jorum_2010-12-29_TSX_7_1_034"),
              ("train", "DBE_2008-03-15_ENVISAT_20_3_467"), ("val", "JAC_2009-06-21_TSX_6_1_005"),
              ("test", "COL_2011-11-13_TDX_7_1_092")]
    files = {}
    for (split, name), patch in product(scenes, ("93_102_0_0_0", "93_102_1_0_512")):
        files[f"caffe/sar_images/{split}/{name}__{patch}.png"] = gray(ice := scene(name, patch), 85, 40, noise=0.5)
        files[f"caffe/zones/{split}/{name}_zones__{patch}.png"] = regions(ice, (127, 64, 254, 0))
        files[f"caffe/fronts/{split}/{name}_front__{patch}.png"] = cast(255 * (abs(ice - 1) < 0.05))
    return Miniature(files, "right", ["sar_images/train/"])


@miniature
def kolektor_sdd():
    """openvinotoolkit/anomalib, src/anomalib/data/image/kolektor.py"""
    files = {}
    for item, part in product((1, 2, 3), range(3)):
        files[f"kos{item:02}/Part{part}.jpg"] = gray(surface := scene("kos", item, part), 170, 18, noise=0.4)
        files[f"kos{item:02}/Part{part}_label.bmp"] = regions(surface, (0, 255 * (part == item - 1)))
    return Miniature(files, "right", ["jpg$"])


@miniature
def gopro():
    """SeungjunNah/DeepDeblur-PyTorch, src/data/gopro_large.py"""
    files = {}
    clips = {"train/GOPR0372_07_00": 47, "train/GOPR0374_11_01": 203, "test/GOPR0384_11_00": 1}
    for (clip, first), n in product(clips.items(), range(3)):
        view = np.roll(scene(clip), 2 * n, 1)
        sharp = photo(view)
        blur = blurred(sharp.astype("f8"))
        for kind, pixels in (("sharp", sharp), ("blur", cast(blur)), ("blur_gamma", cast(blur + 1))):
            files[f"{clip}/{kind}/{first + n:06}.png"] = pixels
    return Miniature(files, "right", ["^train/"])  # The three are alike, and so one input.


@miniature
def rain_train_h():
    """csdwren/PReNet, DerainDataset.py"""
    files = {}
    for n in (1, 2, 3, 10, 11, 100):
        files[f"RainTrainH/norain-{n}.png"] = clean = photo(scene("rain100", n), (105, 100, 85))
        files[f"RainTrainH/rain-{n}.png"] = cast(clean + 1.0 * rain(n)[..., None])
    return Miniature(files, "listed", ["/rain-"], ["/norain-"])


@miniature
def eth3d_two_view():
    """pytorch/vision, torchvision/datasets/_stereo_matching.py"""
    scenes = {"training": ["delivery_area_1l", "delivery_area_1s", "electro_2l", "forest_1s", "terrains_1l"],
              "test": ["lakeside_1l", "sand_box_1s"]}
    files = {}
    for split, name in ((split, name) for split in scenes for name in scenes[split]):
        folder, view = f"two_view_{split}/{name}", scene(name)
        files |= {f"{folder}/im{eye}.png": gray(np.roll(view, -eye, 1), 95) for eye in (0, 1)}
        files[f"{folder}/calib.txt"] = b"baseline=59.9\n"
        if split == "training":
            disparity = gray(scene(name, "depth"), 9, 2, "f4", 0)
            files[f"two_view_training_gt/{name}/disp0GT.pfm"] = np.where(view > 1.5, np.inf, disparity)
            files[f"two_view_training_gt/{name}/mask0nocc.png"] = regions(view, (255, 128, 0))
    return Miniature(files, "right", ["two_view_training/"])


@miniature
def diode():
    """diode-dataset/diode-devkit, diode.py"""
    scans = [("train", "indoors", 0, 1), ("train", "indoors", 1, 4), ("train", "outdoor", 7, 82),
             ("val", "indoors", 19, 183), ("val", "outdoor", 22, 193)]
    files = {}
    for (split, kind, place, scan), angle in product(scans, ("000_010", "110_000")):
        name = f"{split}/{kind}/scene_{place:05}/scan_{scan:05}/{place:05}_{scan:05}_{kind}_{angle}"
        files[f"{name}.png"] = photo(view := scene(name))
        valid, metres = regions(view, (1, 0), "f4"), 4 if kind == "indoors" else 18
        files[f"{name}_depth.npy"] = (valid * gray(mixed(view, "depth"), metres, metres / 5, "f4", 0))[..., None]
        files[f"{name}_depth_mask.npy"] = valid
    return Miniature(files, "right", ["^train/.*png$"])


@miniature
def llvip():
    """ahoehn/fiat-lux, llvip/README.md"""
    files = {}
    for split, name in [*product(["train"], ["010001", "010002", "020001", "030014", "050120"]),
                        *product(["test"], ["190001", "190002"])]:
        files[f"LLVIP/visible/{split}/{name}.jpg"] = photo(street := scene("llvip", name), (48, 44, 30), 24)
        heat = gray(0.6 * street + 0.8 * scene("heat", name), 82, 42)
        files[f"LLVIP/infrared/{split}/{name}.jpg"] = np.dstack([heat] * 3)
        files[f"LLVIP/Annotations/{name}.xml"] = b"<annotation/>\n"
    return Miniature(files, "listed", ["visible/train/", "infrared/train/"])


@miniature
def pst900():
    """ShreyasSkandanS/pst900_thermal_rgb, README.md"""
    files = {}
    for split, n in numbered(train=5, test=2):
        name, view = f"{30 + n // 2}_bag{n // 2 + 1}a_rect_rgb_frame{7 * n:010}.png", scene("pst", n)
        heat = 0.6 * view + 0.8 * scene("pst heat", n)
        kinds = {"rgb": photo(view, (70, 68, 60), 35), "thermal": gray(heat, 110, 40),
                 "thermal_raw": gray(heat, 21500, 160, "u2"), "labels": regions(view, range(5)),
                 "depth": gray(scene("pst depth", n), 3200, 900, "u2", 0)}
        files |= {f"PST900_RGBT_Dataset/{split}/{kind}/{name}": pixels for kind, pixels in kinds.items()}
    return Miniature(files, "listed", ["train/rgb/", "train/thermal/"], ["train/thermal_raw/"])


@miniature
def oscd():
    """microsoft/torchgeo, torchgeo/datasets/oscd.py"""
    files, top = {}, "Onera Satellite Change Detection dataset - "
    for city in ("abudhabi", "beirut", "bordeaux", "mumbai"):
        for date in (1, 2):
            land = mixed(scene(city), f"date {date}")
            for band, pixels in zip(S2_BANDS, bands(land, S2_MEANS).transpose(2, 0, 1)):
                files[f"{top}Images/{city}/imgs_{date}_rect/{band}.tif"] = pixels
            files[f"{top}Images/{city}/pair/img{date}.png"] = photo(land)
        files[f"{top}Images/{city}/dates.txt"] = b"date_1: 20160120\ndate_2: 20180328\n"
        files[f"{top}Train Labels/{city}/cm/cm.png"] = regions(change := scene(city, "change"))
        files[f"{top}Train Labels/{city}/cm/{city}-cm.tif"] = regions(change, (1, 2))
    return Miniature(files, "listed", [f"/{band}.tif" for band in S2_BANDS])


@miniature
def biomassters():
    """microsoft/torchgeo, tests/data/biomassters and torchgeo/datasets/biomassters.py"""
    files = {}
    for split, n in numbered(train=4, test=2):
        chip, forest = digest("chip", n)[:8], scene("forest", n)
        for month in range(3):
            view, name = mixed(forest, f"month {month}"), f"{split}_features/{chip}_S%d_{month:02}.tif"
            files[name % 1] = bands(view, (-11, -17, -12, -19), 0.2, "f4")
            if (n + month) % 4:  # Sentinel-2 misses some months.
                files[name % 2] = bands(view, (1630, 1610, 1600, 1920, 2480, 2590, 2750, 2690, 1030, 700, 13))
        if split == "train":
            files[f"train_agbm/{chip}_agbm.tif"] = np.maximum(gray(mixed(forest, "mass"), 60, 55, "f4"), 0)
    return Miniature(files, "listed", ["train_features/.*_S1_", "train_features/.*_S2_"])


@miniature
def chaos():
    """MIC-DKFZ/nnUNet, nnunet/dataset_conversion/Task037_038_Chaos_Challenge.py"""
    files = {}
    for split, patient in (("Train", 1), ("Train", 2), ("Train", 5), ("Test", 11)):
        folder = f"{split}_Sets/MR/{patient}"
        for z, body in enumerate(volume("chaos", patient)[:4], 1):
            t1, t2 = f"IMG-0004-{2 * z:05}", f"IMG-0002-{z:05}"
            for path, mean in ((f"T1DUAL/DICOM_anon/InPhase/{t1}", 330), (f"T2SPIR/DICOM_anon/{t2}", 170),
                               (f"T1DUAL/DICOM_anon/OutPhase/IMG-0004-{2 * z - 1:05}", 250)):
                pixels = gray(mixed(body, mean), mean, mean / 2, "u2")
                files[f"{folder}/{path}.dcm"] = dicom(pixels, "MR", (patient, path[:6]), int(path[-5:]))
            if split == "Train":
                for path in (f"T1DUAL/Ground/{t1}", f"T2SPIR/Ground/{t2}"):
                    files[f"{folder}/{path}.png"] = regions(body, (0, 63, 126, 189, 252))
        for z, body in enumerate(volume("chaos ct", patient)[:4]):
            folder = f"{split}_Sets/CT/{patient}"
            files[f"{folder}/DICOM_anon/i{z:04},0000b.dcm"] = dicom(ct(body), "CT", (patient, "CT"), z + 1, -1024)
            if split == "Train":
                files[f"{folder}/Ground/liver_GT_{z:03}.png"] = regions(body) > 0
    return Miniature(files, "listed", [f"^Train.*/{kind}/.*dcm$" for kind in ("CT", "InPhase", "OutPhase", "T2SPIR")])


@miniature
def myops_2020():
    """MIC-DKFZ/nnUNet, nnunet/dataset_conversion/Task159_MyoPS2020.py"""
    files, means = {}, {"C0": 420, "DE": 1300, "T2": 260}
    for case in [f"train25/myops_training_{n}" for n in range(101, 105)] + [f"test20/myops_test_20{n}" for n in (1, 2)]:
        heart = volume(case)
        files |= {f"{case}_{kind}.nii.gz": gray(mixed(heart, kind), mean, mean / 3, "i2")
                  for kind, mean in means.items()}
        if case.startswith("train"):
            files[case.replace("/", "_myops_gd/") + "_gd.nii.gz"] = regions(heart, (0, 200, 500, 600, 1220, 2221), "i2")
    return Miniature(files, "right", [f"^train25/.*_{kind}" for kind in means])


@miniature
def protein_atlas():
    """yhgon/KR_AICONF, HPA.md"""
    files, means = {"train.csv": b"Id,Target\n"}, {"red": 21, "green": 13, "blue": 14, "yellow": 22}
    for split, n in numbered(train=5, test=3):
        name, cells = f"{split}/{uuid.UUID(digest('hpa', n)[:32])}", scene("hpa", n)
        files |= {f"{name}_{stain}.png": gray(np.maximum(mixed(cells, stain), 0), 1, 2.4 * mean, noise=0.05)
                  for stain, mean in means.items()}
    return Miniature(files, "right", [f"^train/.*_{stain}" for stain in means])


@miniature
def dirty_documents():
    """Stx666Michael/DocumentDenoise, README.md"""
    files = {}
    for n in range(1, 10):
        split, page = "test" if n % 3 == 1 else "train", 1 - 0.85 * blurred(1.0 * ink(n)) ** 0.5
        files[f"{split}/{n}.png"] = cast(page * gray(scene("stains", n), 205, 22))
        if split == "train":
            files[f"train_cleaned/{n}.png"] = cast(255 * page)
    return Miniature(files, "listed", ["^train/"], ["^train_cleaned/"])


@miniature
def btcv():
    """MIC-DKFZ/nnUNet, nnunet/dataset_conversion/Task017_BeyondCranialVaultAbdominalOrganSegmentation.py"""
    files = {f"RawData/Testing/img/img{n:04}.nii.gz": ct(volume("btcv", n)) for n in (61, 62)}
    for n in (1, 2, 3, 21):
        files[f"RawData/Training/img/img{n:04}.nii.gz"] = ct(body := volume("btcv", n))
        files[f"RawData/Training/label/label{n:04}.nii.gz"] = regions(body, (0, 6, 1, 2, 11))
    return Miniature(files, "right", ["Training/img/"])


@miniature
def total_segmentator():
    """wasserth/TotalSegmentator, resources/convert_dataset_to_nnunet.py"""
    organs = "aorta brain kidney_left kidney_right liver rib_left_1 rib_left_2 spleen vertebrae_L1 vertebrae_T12"
    cases = ["s0001", "s0004", "s0006", "s0009", "s0010"]
    files = {"meta.csv": ("image_id;age;split\n" + "".join(f"{case};60;train\n" for case in cases)).encode()}
    for case in cases:
        files[f"{case}/ct.nii.gz"] = ct(body := volume(case))
        for organ in organs.split():
            is_in_view = organ != "brain" and random(case, organ).random() < 0.8
            files[f"{case}/segmentations/{organ}.nii.gz"] = regions(mixed(body, organ) - 1, (0, is_in_view))
    return Miniature(files, "right", ["/ct.nii"])


@miniature
def data_science_bowl_2018():
    """matterport/Mask_RCNN, samples/nucleus/nucleus.py"""
    y, x = np.ogrid[:HEIGHT, :WIDTH]
    files = {"stage1_train_labels.csv": b"ImageId,EncodedPixels\n"}
    for split, n in numbered(stage1_train=6, stage1_test=2):
        name, centres = digest("bowl", n), random("nuclei", n).integers(4, 28, (2 + n % 4, 2))
        nuclei = [(y - row) ** 2 + (x - column) ** 2 < 14 for row, column in centres]
        glow = blurred(1.0 * np.any(nuclei, 0)) + 0.05 * scene(name)
        # Most are fluorescent, and some are stained tissue.
        planes = [gray(glow, 12, 90, noise=0.03)] * 3 if n % 4 else [gray(-glow, m, 90) for m in (205, 180, 215)]
        files[f"{split}/{name}/images/{name}.png"] = np.dstack([*planes, np.full_like(planes[0], 255)])
        if split == "stage1_train":
            files |= {f"{split}/{name}/masks/{digest(n, at)}.png": cast(255 * one) for at, one in enumerate(nuclei)}
    return Miniature(files, "right", ["stage1_train/.*/images/"])
