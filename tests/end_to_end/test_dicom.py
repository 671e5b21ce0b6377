"""pydicom, Pillow and gdcmconv write the files. Its package also brings pydicom's own test files."""

import io
import json
import os
import tarfile
from pathlib import Path

import numpy as np
import pydicom.data
import pytest
from expected import answer, assert_is_of, pixels_of, problems, warnings
from PIL import Image
from pydicom import uid
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.encaps import encapsulate

SAMPLES = Path(pydicom.data.__file__).parent / "test_files"
PATIENT = "Secret^Patient"
REPORT, RAW_DATA = (f"1.2.840.10008.5.1.4.1.1.{number}" for number in ("88.11", "66"))
CODECS = ["--rle", "--jpeg", "--jpegls", "--j2k"]


def noise(dtype, low, high, shape=(3, 37, 41)):
    return np.random.default_rng(0).integers(low, high, shape).astype(dtype)


CT = noise("i2", -2048, 2048)
RGB = noise("u1", 0, 256, (2, 35, 38, 3))


def item(**tags):
    dataset = Dataset()
    for name, value in tags.items():
        if isinstance(value, tuple):  # With its type, where the standard allows several.
            dataset.add_new(name, *value)
        elif value is not None:
            setattr(dataset, name, value)
    return dataset


def saved(dataset, syntax=uid.ExplicitVRLittleEndian, preamble=bytes(128), meta=True):
    dataset.is_little_endian = syntax != uid.ExplicitVRBigEndian
    dataset.is_implicit_VR = syntax == uid.ImplicitVRLittleEndian
    dataset.preamble = preamble
    if meta:
        dataset.file_meta = FileMetaDataset(item(
            FileMetaInformationGroupLength=0, MediaStorageSOPClassUID=dataset.SOPClassUID,
            MediaStorageSOPInstanceUID="1.2.3", TransferSyntaxUID=syntax))
    dataset.save_as(file := io.BytesIO())
    return file.getvalue()


def dicom(frames, syntax=uid.ExplicitVRLittleEndian, preamble=bytes(128), meta=True, **tags):
    bits, order = 8 * frames.itemsize, ">" if syntax == uid.ExplicitVRBigEndian else "<"
    stored = tags.get("BitsStored") or bits
    # gdcmconv keeps the frames only of a class that may have several.
    sop_class = "1.2.840.10008.5.1.4.1.1." + ("7.4" if frames.ndim == 4 else "2.1")
    usual = dict(
        SOPClassUID=sop_class, SOPInstanceUID="1.2.3", PatientName=PATIENT, NumberOfFrames=len(frames),
        Rows=frames.shape[1], Columns=frames.shape[2], SamplesPerPixel=3 if frames.ndim == 4 else 1,
        PhotometricInterpretation="RGB" if frames.ndim == 4 else "MONOCHROME2", BitsAllocated=bits, BitsStored=bits,
        HighBit=stored - 1, PixelRepresentation=int(frames.dtype.kind == "i"),
        PlanarConfiguration=0 if frames.ndim == 4 else None,
        PixelData=("OW" if bits > 8 else "OB", frames.astype(frames.dtype.newbyteorder(order)).tobytes()))
    dataset = item(**usual | tags)
    if syntax.is_transfer_syntax and syntax.is_compressed:
        dataset["PixelData"].is_undefined_length = True
    return saved(dataset, syntax, preamble, meta)


def jpeg(frame, **options):
    Image.fromarray(frame).save(file := io.BytesIO(), "JPEG", **options)
    return file.getvalue()


def with_fragments(frames, encoded, syntax=uid.JPEGBaseline8Bit, parts=1, **tags):
    return dicom(frames, syntax, PixelData=("OB", encapsulate(encoded, parts, has_bot=False)), **tags)


def as_image(frames):
    return frames.reshape(-1, *frames.shape[2:])


def assert_values(document, values, tolerance=1e-12):
    pixels = pixels_of(as_image(values)).astype(float)
    assert (document["count"], document["problems"]) == ([len(pixels)] * pixels.shape[1], [])
    for key in ("mean", "std", "min", "max"):
        assert np.array(document[key]) * document["scale"] == pytest.approx(getattr(pixels, key)(0), abs=tolerance)


@pytest.mark.parametrize("syntax", [uid.ImplicitVRLittleEndian, uid.ExplicitVRLittleEndian, uid.ExplicitVRBigEndian])
def test_files_are_found_by_content(pixstat, syntax):
    files = {
        "IM0001": dicom(CT, syntax),
        "1.2.840.113619.2.55.3.1": dicom(CT, syntax, preamble=b"II*\0\x08".ljust(128, b"\0")),
        "1.2.840.113619.2.55.3.001": dicom(CT, syntax, preamble=None),
        "bare": dicom(CT, syntax, preamble=None, meta=False),
        "marker-first": dicom(CT, syntax)[128:],
        "counts": np.arange(8, 600, dtype="<u4").repeat(2).tobytes(),
        "eights": b"\x08\0\0\0" * 300,
        "notes": b"DICM is the marker".ljust(128) + b"DICM is at byte 128",
    }
    document = pixstat.write(files).scan()
    assert_is_of(document, *[as_image(CT)] * 5)
    assert (document["images"]["skipped"], document["problems"]) == (3, [])


@pytest.mark.parametrize("codec", [*CODECS, "--deflated"])
@pytest.mark.parametrize("frames, bits", [(CT, 16), (CT, 12), (noise("u2", 0, 4096), 12), (RGB, 8), (RGB[..., 0], 8)])
def test_lossless_compression(pixstat, codec, frames, bits):
    content = pixstat.tool(f"gdcmconv {codec} in out", dicom(frames, BitsStored=bits))
    assert pydicom.dcmread(io.BytesIO(content)).file_meta.TransferSyntaxUID != uid.ExplicitVRLittleEndian
    assert_values(pixstat.one(content), frames)


@pytest.mark.parametrize("name", ["SC_rgb_rle_16bit_2frame", "SC_rgb_rle_32bit", "rtdose_rle", "liver_1frame"])
def test_other_writers(pixstat, name):
    dataset = pydicom.dcmread(SAMPLES / f"{name}.dcm")
    values = dataset.pixel_array.reshape(1, -1, dataset.Columns, dataset.SamplesPerPixel)
    assert_values(pixstat.scan(SAMPLES / f"{name}.dcm"), values * float(dataset.get("DoseGridScaling", 1)), 1e-4)


def test_a_header_that_is_implicit_against_its_word(pixstat):
    plain = pydicom.dcmread(SAMPLES / "SC_rgb_jpeg_dcmd.dcm").pixel_array
    assert_values(pixstat.scan(SAMPLES / "SC_rgb_jpeg.dcm"), plain[None], 1e-9)


def test_jpeg_of_12_bits(pixstat):
    content = (SAMPLES / "JPGExtended.dcm").read_bytes()
    plain = pydicom.dcmread(io.BytesIO(pixstat.tool("gdcmconv --raw in out", content)))
    assert_is_of(pixstat.one(content), plain.pixel_array)


@pytest.mark.parametrize("color", ["YBR_FULL_422", "RGB"])
def test_jpeg_frames_in_several_fragments(pixstat, color):
    encoded = [jpeg(frame // 2 + np.uint8([100, 0, 50]), subsampling=0) for frame in RGB]
    content = with_fragments(RGB, encoded, parts=3, PhotometricInterpretation=color)
    assert_values(pixstat.one(content), np.array([np.array(Image.open(io.BytesIO(data))) for data in encoded]), 0.02)


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.ExplicitVRBigEndian])
@pytest.mark.parametrize("frames", [CT, noise("u2", 0, 4096)])
def test_unused_bits_are_ignored(pixstat, syntax, frames):
    garbage = noise("u2", 0, 65536)[::-1].astype(frames.dtype) >> 12 & 15
    assert_values(pixstat.one(dicom(frames & 0xFFF | garbage << 12, syntax, BitsStored=12)), frames)
    assert_values(pixstat.one(dicom(frames << 4 | garbage, syntax, BitsStored=12, HighBit=15)), frames)


@pytest.mark.parametrize("frames", [CT, noise("u2", 0, 4096)])
def test_a_high_bit_that_the_words_contradict_is_ignored(pixstat, frames):
    for words in frames, frames & 0xFFF:
        assert_values(pixstat.one(dicom(words, BitsStored=12, HighBit=15)), frames)
    flat = np.full_like(frames, 64)
    assert_values(pixstat.one(dicom(flat, BitsStored=12, HighBit=15)), flat)
    dark = frames >> 5
    assert_values(pixstat.one(dicom(dark << 4, BitsStored=12, HighBit=15)), dark)
    dark_at_first = np.stack([dark[0], frames[0]])
    assert_values(pixstat.one(dicom(dark_at_first << 4 | 1, BitsStored=12, HighBit=15)), dark_at_first)


def test_single_bits_run_across_frames(pixstat):
    bits = noise("u1", 0, 2)
    packed = np.packbits(bits, bitorder="little").tobytes()
    assert_values(pixstat.one(dicom(bits, BitsAllocated=1, BitsStored=1, PixelData=("OB", packed))), bits)


@pytest.mark.parametrize("dtype, tag", [("f4", "FloatPixelData"), ("f8", "DoubleFloatPixelData")])
def test_floats(pixstat, dtype, tag):
    frames = (CT / 7).astype(dtype)
    assert_values(pixstat.one(dicom(frames, PixelData=None, **{tag: frames.tobytes()})), frames, 1e-10)


def test_a_large_file_is_read_frame_by_frame(pixstat):
    frames = np.tile(noise("i2", -2048, 2048, (1, 512, 512)), (33, 1, 1)) + np.arange(33, dtype="i2")[:, None, None]
    assert_values(pixstat.one(dicom(frames)), frames, 1e-8)


def test_planes_and_swapped_bytes(pixstat):
    planes = RGB.transpose(0, 3, 1, 2).tobytes()
    assert_values(pixstat.one(dicom(RGB, PlanarConfiguration=1, PixelData=("OB", planes))), RGB)
    odd = RGB[:, :, :37]
    words = np.frombuffer(odd.tobytes(), "u2").byteswap().tobytes()
    assert_values(pixstat.one(dicom(odd, uid.ExplicitVRBigEndian, PixelData=("OW", words))), odd)


def test_ybr(pixstat):
    ybr = RGB.copy()
    ybr[:, :, 1::2, 1:] = ybr[:, :, ::2, 1:]
    to_ybr = np.array([[0.299, 0.587, 0.114], np.array([-0.299, -0.587, 0.886]) / 1.772,
                       np.array([0.701, -0.587, -0.114]) / 1.402])
    rgb = ((ybr - [0, 128, 128]) @ np.linalg.inv(to_ybr).T).round().clip(0, 255)
    assert_values(pixstat.one(dicom(ybr, PhotometricInterpretation="YBR_FULL")), rgb, 0.01)
    halved = ybr.reshape(-1, 6)[:, [0, 3, 1, 2]].tobytes()
    content = dicom(ybr, PhotometricInterpretation="YBR_FULL_422", PixelData=("OB", halved))
    assert_values(pixstat.one(content), rgb, 0.01)


def with_palette(indices, bits, tables, prefix=""):
    tags = {}
    for color, table in zip(("Red", "Green", "Blue"), tables):
        tags[f"{color}PaletteColorLookupTableDescriptor"] = ("US", [100, 20, bits])
        tags[f"{prefix}{color}PaletteColorLookupTableData"] = ("OW", table.tobytes())
    return dicom(indices, PhotometricInterpretation="PALETTE COLOR", **tags)


@pytest.mark.parametrize("index, entry, shift", [("u1", "u1", 0), ("u1", "u2", 8), ("u2", "u2", 0)])
def test_palette(pixstat, index, entry, shift):
    indices, tables = noise(index, 0, 140), noise(entry, 0, np.iinfo(entry).max, (3, 100))
    content = with_palette(indices, 8 * tables.itemsize, tables)
    assert_values(pixstat.one(content), tables.T[indices.clip(20, 119) - 20] >> shift, 1e-9)


def test_segmented_palette(pixstat):
    indices, steps = noise("u2", 20, 120), [1, 5, 600]
    content = with_palette(indices, 16, [np.uint16([0, 1, 0, 1, 99, 99 * step]) for step in steps], "Segmented")
    assert_values(pixstat.one(content), (indices[..., None] - 20) * steps, 1e-9)


def test_rescale_with_options(pixstat):
    pixstat.write({"a.dcm": dicom(CT, RescaleSlope="+0.5", RescaleIntercept=-1024), "b.dcm": dicom(CT)})
    values = np.concatenate([CT * 0.5 - 1024, CT])
    assert_values(pixstat.scan(), values, 1e-9)
    assert_values(pixstat.scan(".", "--stored"), np.concatenate([CT, CT]), 1e-9)
    assert_values(pixstat.scan(".", "--clip=-1000,400"), values.clip(-1000, 400), 1e-9)
    assert_values(pixstat.scan(".", "--crop", "21"), values[:, 8:29, 10:31], 1e-9)


def test_quantiles_of_rescaled_values_are_exact(pixstat):
    document = pixstat.one(dicom(CT, RescaleSlope=0.25, RescaleIntercept=-1024), "--quantiles", "0.005,0.5,0.995")
    expected = np.quantile(CT * 0.25 - 1024, [0.005, 0.5, 0.995], method="inverted_cdf")
    assert document["quantiles"]["values"] == expected[:, None].tolist()


def groups(slope, intercept):
    return item(PixelValueTransformationSequence=[item(RescaleSlope=slope, RescaleIntercept=intercept)])


@pytest.mark.parametrize("syntax", [uid.ImplicitVRLittleEndian, uid.ExplicitVRLittleEndian])
def test_enhanced_rescale(pixstat, syntax):
    shared = {"SharedFunctionalGroupsSequence": [groups(2, -7)]}
    assert_values(pixstat.one(dicom(CT, syntax, **shared)), CT * 2 - 7, 1e-9)
    content = dicom(CT, syntax, **shared, PerFrameFunctionalGroupsSequence=[groups(0.5, 1), item(), groups(3, 0)])
    assert_values(pixstat.one(content), np.array([CT[0] * 0.5 + 1, CT[1] * 2 - 7, CT[2] * 3]), 1e-9)
    assert_values(pixstat.one(content, "--stored"), CT, 1e-9)


@pytest.mark.parametrize("syntax", [uid.ImplicitVRLittleEndian, uid.ExplicitVRBigEndian])
def test_modality_lut(pixstat, syntax):
    table = noise("u2", 0, 65536, 3000)
    data = table.astype(">u2" if syntax == uid.ExplicitVRBigEndian else "<u2").tobytes()
    lookup = item(LUTDescriptor=("SS", [3000, -1000, 16]), LUTData=("OW", data))
    content = dicom(CT, syntax, ModalityLUTSequence=[lookup])
    assert_values(pixstat.one(content), table[CT.clip(-1000, 1999) + 1000], 1e-9)
    assert_values(pixstat.one(content, "--stored"), CT, 1e-9)


def test_a_mix_of_monochromes_warns_also_across_shards(pixstat):
    pixstat.write({f"white/{n}.dcm": dicom(CT, PhotometricInterpretation="MONOCHROME1") for n in range(2)})
    pixstat.write({"black/0.dcm": dicom(CT)})
    assert_values(pixstat.scan("white"), np.concatenate([CT, CT]))
    assert warnings(pixstat.scan("white")) == warnings(pixstat.scan("black")) == []
    shards = [pixstat.saved(f"{n}.json", "white", "black", "--shard", f"{n}/8") for n in range(8)]
    assert "monochrome1" in warnings(pixstat.merge(*shards))
    assert pixstat.merge(*shards)["warnings"] == pixstat.scan("white", "black")["warnings"]


@pytest.mark.parametrize("colors", ["MONOCHROME1", "MONOCHROME2"])
def test_the_monai_export_says_when_itk_would_invert(pixstat, colors):
    pixstat.write({"data/train/0.dcm": dicom(CT, PhotometricInterpretation=colors), "m.bin": b"weights"})
    pixstat.command("attach", pixstat.saved("doc.json", "data", "--group-by", "1"), "m.bin")
    for numbers in (["doc.json"], ["doc.json", "--group", "train"], ["m.bin.pixstat.json"]):
        snippet, said = pixstat.command("export", *numbers, "--to", "monai")
        compile(snippet, "snippet", "exec")
        assert ("PydicomReader" in snippet) == ("PydicomReader" in said) == (colors == "MONOCHROME1")
    assert "MONOCHROME1" not in "".join(pixstat.command("export", "doc.json", "--to", "torchvision"))


def without_image(sop_class):
    return saved(item(SOPClassUID=sop_class, SOPInstanceUID="1.2.3", PatientName=PATIENT))


def test_objects_without_pixels_are_skipped(pixstat):
    files = {name: (SAMPLES / name).read_bytes() for name in ("rtplan.dcm", "rtstruct.dcm", "dicomdirtests/DICOMDIR")}
    files |= {"report.dcm": without_image(REPORT), "raw.dcm": without_image(RAW_DATA), "raw": without_image(RAW_DATA)}
    document = pixstat.write(files | {"ct.dcm": dicom(CT)}).scan(".", "--strict")
    assert_values(document, CT)
    assert document["images"]["skipped"] == 6
    assert "non-image" in pixstat.refusal("report.dcm")


def test_an_image_cut_between_elements_is_not_taken_for_a_report(pixstat):
    for number in ("2", "66.4", "481.2"):
        pixstat.write({"cut.dcm": without_image(f"1.2.840.10008.5.1.4.1.1.{number}"), "ct.dcm": dicom(CT)})
        assert problems(pixstat.scan()) == {"cut.dcm": "truncated"}


def test_a_sample_does_not_count_reports(pixstat):
    pixstat.write({f"IM{n}": dicom(CT + n) for n in range(8)} | {f"SR{n}": without_image(REPORT) for n in range(30)})
    document = pixstat.scan(".", "--sample", "4")
    assert (document["images"]["used"], document["images"]["skipped"]) == (4, 30)


def enough_good_files(bad, content):
    """A scan fails if most images are left out."""
    return {f"good-{name}": content for name in bad}


@pytest.mark.parametrize("codec", ["--raw", "--deflated", *CODECS])
def test_cut_files_are_named(pixstat, codec):
    whole = pixstat.tool(f"gdcmconv {codec} in out", dicom(CT, SharedFunctionalGroupsSequence=[groups(1, 0)]))
    cuts = {f"{size}.dcm": whole[:size] for size in [*range(132, 1000, 23), len(whole) // 2, len(whole) - 12]}
    document = pixstat.write(cuts | enough_good_files(cuts, whole)).scan()
    # ITK's build of GDCM gives up on some cut headers before it reaches their end.
    kinds = {"truncated", "corrupt"} if "PIXSTAT_CONDA" in os.environ else {"truncated"}
    assert problems(document).keys() == cuts.keys() and set(problems(document).values()) <= kinds
    assert document["count"] == [CT.size * len(cuts)]


def test_damaged_files_are_named_without_their_tags(pixstat):
    gray = RGB[..., 0]
    first, second = map(jpeg, gray)
    slope = dicom(CT, RescaleSlope="12345678901234").replace(b"12345678901234", PATIENT.encode())
    rle = pixstat.tool("gdcmconv --rle in out", dicom(CT))
    corrupt = {
        "few": dicom(CT, NumberOfFrames=4),
        "many": dicom(CT, NumberOfFrames=2),
        "giant": dicom(CT, Rows=60000, Columns=60000, NumberOfFrames=2**31 - 1),
        "slope": slope,
        "length": dicom(CT, uid.ImplicitVRLittleEndian).replace(b"\x0e\0\0\0Secret", b"\x0e\0\0\x7fSecret"),
        "rescales": dicom(CT, PerFrameFunctionalGroupsSequence=[groups(1, 0), groups(2, 0)]),
        "palette": dicom(gray, PhotometricInterpretation="PALETTE COLOR"),
        "frame-missing": with_fragments(gray, [first]),
        "frame-size": with_fragments(gray, [first, jpeg(gray[0, :20])]),
        "frame-cut": with_fragments(gray, [first, second[:-300]]),
        "frame-padded": with_fragments(gray, [first, second[:-300] + second[-2:]]),
        "rle": rle[:-400] + b"\x80" * 392 + rle[-8:],
    }
    unsupported = {
        "color": dicom(CT, PhotometricInterpretation="SECRET"),
        "video": with_fragments(gray, [first], uid.UID("1.2.840.10008.1.2.4.102")),
        "lut": dicom(CT, SharedFunctionalGroupsSequence=[
            item(PixelValueTransformationSequence=[item(ModalityLUTSequence=[item(ModalityLUTType="US")])])]),
    }
    result = pixstat.write(corrupt | unsupported | enough_good_files(corrupt | unsupported, dicom(CT))).run()
    document = json.loads(result.stdout)
    expected = dict.fromkeys(corrupt, "corrupt") | dict.fromkeys(unsupported, "unsupported")
    if os.environ.get("PIXSTAT_SANITIZED"):  # With no cap on its memory, GDCM reads the giant element to the end.
        expected["length"] = "truncated"
    assert problems(document) == expected
    assert document["count"] == [CT.size * len(corrupt | unsupported)]
    assert b"secret" not in (result.stdout + result.stderr).lower()


def test_a_tar_and_the_cache_agree_with_the_folder(pixstat):
    files = {f"d/1.2.3.{n}": dicom(CT, RescaleSlope=n, RescaleIntercept=-1024) for n in (1, 2)}
    pixstat.write(files | {"d/raw.dcm": without_image(RAW_DATA), "d/cut.dcm": dicom(CT)[:-2]})
    with tarfile.open(pixstat.folder / "d.tar", "w") as archive:
        archive.add(pixstat.folder / "d", ".")
    document = pixstat.scan("d")
    assert document["mean"] == pytest.approx([1.5 * CT.mean() - 1024])
    assert answer(pixstat.scan("d.tar")) == answer(document)
    for _ in range(2):
        assert pixstat.scan("d", "--cache", "cache") == document
        assert pixstat.scan("d", "--cache", "cache", "--stored")["mean"] == pytest.approx([CT.mean()])


@pytest.mark.parametrize(
    "dtype, tags, padded, advised",
    [
        ("i2", {"PixelPaddingValue": ("SS", -2000)}, [-2000], -2000),
        ("i2", {"PixelPaddingValue": ("US", 63536)}, [-2000], -2000),
        ("u2", {"PixelPaddingValue": ("US", 9), "PixelPaddingRangeLimit": ("US", 0)}, [0, 4, 9], "0,9"),
        ("u1", {"PixelPaddingValue": ("US", 9)}, [9], 9),
    ],
)
def test_padding_is_counted_and_advised_in_stored_units(pixstat, dtype, tags, padded, advised):
    frames = noise(dtype, 10, 250)
    pixstat.write({"a.dcm": dicom(frames, RescaleIntercept=-1024, RescaleSlope=1, **tags)})
    assert warnings(pixstat.scan("a.dcm")) == []
    frames[:, :12] = np.resize(padded, frames[:, :12].shape)
    document = pixstat.one(dicom(frames, RescaleIntercept=-1024, RescaleSlope=1, **tags))
    assert document["count"] == [frames.size]
    assert [(each["kind"], each["options"]) for each in document["warnings"]] == [("padding", {"nodata": advised})]
    resolved = pixstat.scan("image", f"--nodata={advised}")
    assert (warnings(resolved), resolved["mean"]) == ([], [pytest.approx(frames[:, 12:].mean() - 1024, rel=1e-14)])


def test_several_paddings_get_no_command_that_leaves_one_in(pixstat):
    frames = noise("i2", 10, 250)
    for padding in (-2000, -3024):
        frames[:, :12] = padding
        pixstat.write({f"{-padding}.dcm": dicom(frames, PixelPaddingValue=("SS", padding))})
    [warning] = pixstat.scan()["warnings"]
    note = "if there are no real values between them"
    assert warning["advice"] == [{"options": {"nodata": "-3024,-2000"}, "note": note}]
